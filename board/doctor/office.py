"""Whether office files can be converted, and how LibreOffice is confined."""

from ...supervisor.office.messages import (
    LANDLOCK,
    MOUNT_NAMESPACE,
    Conversion,
    conversion_task,
)
from ...supervisor.tasks.host import ChildDied, LimitUnproven
from ...supervisor.tasks.messages import Refused
from ...supervisor.trees import LaunchFailed
from ...supervisor.witness import Binding
from ..services import Services
from .findings import Finding

_SECONDS = 60
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_SLIDE = (
    f'<?xml version="1.0"?><office:document xmlns:office="{_ODF}:office:1.0" '
    f'xmlns:draw="{_ODF}:drawing:1.0" '
    'office:mimetype="application/vnd.oasis.opendocument.presentation"><office:body>'
    "<office:presentation><draw:page/></office:presentation></office:body></office:document>"
)
# A file for each of LibreOffice's programs, by the name of its package.
_SAMPLES = {
    "writer": Conversion(rb"{\rtf1 A text}", ".rtf"),
    "calc": Conversion(b"a,table\n", ".csv"),
    "impress": Conversion(_SLIDE.encode(), ".fodp"),
}
_LAYER_NAMES = {LANDLOCK: "Landlock", MOUNT_NAMESPACE: "a mount namespace"}
_MEND = (
    "It needs seccomp filters, a /dev/shm that this account can write to, and either Landlock "
    "(kernel 5.13 or later) or a mount namespace. If the host has those, install LibreOffice again."
)


async def examine_office(services: Services) -> Finding:
    """Converts a text, a table and a slide. A host may do without the extra."""
    if missing := services.office.missing:
        if services.settings.libreoffice:
            return Finding("FAIL", "office", missing)
        return Finding("ok", "office", f"Office files are refused. {missing}")
    task, lacking = conversion_task(services.settings.office_memory_mb), []
    trees = services.office.parts.trees[services.office.gate_name]
    for program, sample in _SAMPLES.items():
        launch = services.tasks.host.launch(task, Binding("doctor", 0), trees, kill_after=_SECONDS)
        try:
            async with launch as child:
                if isinstance(await child.call(sample.to_payload()), Refused):
                    lacking.append(program)
        except (LimitUnproven, LaunchFailed) as error:
            return Finding("FAIL", "office", f"No file can be converted: {error}.", _MEND)
        except ChildDied as death:
            return Finding("FAIL", "office", f"A conversion failed: {death.reason}.", _MEND)
    if lacking:
        detail = f"LibreOffice cannot convert files for {', '.join(map(str.title, lacking))}."
        remedy = f"apt install {' '.join(f'libreoffice-{program}' for program in lacking)}"
        return Finding(
            "FAIL" if len(lacking) == len(_SAMPLES) else "warn", "office", detail, remedy
        )
    active = (layer.name for layer in child.layers if layer.active)
    layers = " and ".join(_LAYER_NAMES[name] for name in active if name in _LAYER_NAMES)
    converted = "LibreOffice converted a text, a table and a slide, with no network"
    return Finding("ok", "office", f"{converted}. It is kept from this host's files by {layers}.")
