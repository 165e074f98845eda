"""Whether scans can be read, for an operator who has set `ocr`."""

from ...supervisor.children import is_frozen
from ...supervisor.recognition.messages import RECOGNISE, is_installed
from ..services import Services
from .findings import Finding

_INSTALL = "Run scripts/install-extra ocr, or pip install Tympan with [ocr], or set ocr=off."
_NO_BINARY = "The binary cannot have it. Install Tympan with pip and [ocr], or set ocr=off."
_MEND = (
    f"Check that `ulimit -Hv` is at least {RECOGNISE.memory_mb * 1024}. "
    "If it is, install the extra again."
)


async def examine_recognition(services: Services) -> list[Finding]:
    """Loads the models, and has a child of that process prove its limits."""
    if services.settings.ocr != "on":
        return []
    if not is_installed():
        remedy = _NO_BINARY if is_frozen() else _INSTALL
        return [Finding("FAIL", "ocr", "It is on, but its extra is not installed.", remedy)]
    trees = services.comparisons.parts.trees[services.comparisons.gate.name]
    limit, *_ = await services.tasks.host.probe(RECOGNISE, trees)
    if not limit.active:
        return [Finding("FAIL", "ocr", f"Recognition cannot start: {limit.reason}.", _MEND)]
    proved = f"The models are loaded, and a child proved its limit of {RECOGNISE.memory_mb} MiB."
    return [Finding("ok", "ocr", proved)]
