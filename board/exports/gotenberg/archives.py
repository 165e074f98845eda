"""The field `archives`: ZIP files whose entries count as uploads. A confined child opens them."""

from collections.abc import Mapping, Sequence

from ....supervisor.tasks.messages import Payload, Refused, Task
from ...basics import MIB
from ...jobs.gates import Gate
from ...jobs.tasks import Step, Tasks, outputs_of
from ...problems import InvalidRequest, RenderTimeout, TooLarge
from ..bundles import MAX_BYTES, clean_path
from ..task_refusals import restricted
from .files import Upload, flat_name
from .form import GotenbergForm

_TASK = Task(
    f"{__name__.rsplit('.', 2)[0]}.conversion.tasks",
    "unpack",
    memory_mb=1024,
    cpu_seconds=10,
    reply_bytes=MAX_BYTES + 4 * MIB,
    needs_memory_limit=False,
)
_STEP = Step(_TASK, "converting", RenderTimeout, TooLarge, InvalidRequest)


async def entries_of(
    archives: Sequence[Upload], tasks: Tasks, gate: Gate, owner_id: str
) -> Mapping[str, bytes]:
    """By their paths. This is a check and not a job's step, since the entries decide the job."""

    async def load() -> Payload:
        files = {str(place): archive.content for place, archive in enumerate(archives)}
        return Payload({"names": [archive.name for archive in archives]}, files)

    reply = await tasks.check(gate, owner_id, "quick_check", _STEP, load)
    if isinstance(reply, Refused):
        reply = restricted(reply, (InvalidRequest.code, TooLarge.code), InvalidRequest.code, ())
    return outputs_of(reply).files


def add_entries(form: GotenbergForm, entries: Mapping[str, bytes]) -> None:
    """Each goes by its name alone. A page may also load one by its path from the page's folder."""
    pages = (path for path in entries if flat_name(path) == "index.html")
    root = min(pages, key=len, default="")[: -len("index.html")]
    # Of files with one name the last counts, and that should be the one beside the page.
    for path in sorted(entries, key=lambda path: (path.startswith(root), -path.count("/"))):
        form.add_file("files", path, entries[path])
        if form.route.startswith("chromium/") and "/" in (below := path.removeprefix(root)):
            form.files.append(Upload(clean_path(below), entries[path]))
