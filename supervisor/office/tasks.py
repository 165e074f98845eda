"""The family of tasks that converts office files."""

from pathlib import Path

from ..tasks.messages import MIB, Payload, Refused, Task
from . import confinement, memory, plain_text
from .converting import convert_with
from .messages import NO_NETWORK, Conversion, NotConverted
from .standby import Standby
from .uno import UnoError

_standby: Standby | str = "LibreOffice was not looked for"  # Or why there is none.


def warm_up(setup: Payload) -> None:
    """A failure is kept for the children to report, since starting again would not mend it."""
    global _standby
    plain_text.warm_up()
    if setup.values:
        try:
            _standby = Standby(Path(setup.values["program"]), setup.values["environment"])
        except (OSError, AttributeError, UnoError) as error:
            _standby = f"LibreOffice could not be started: {error}"


def restrict(task: Task) -> tuple[str | None, dict[str, str | None]]:
    if isinstance(_standby, str):
        return _standby, {NO_NETWORK: _standby}
    _standby.reopen_files()
    memory.watch(task.memory_mb * MIB)
    return confinement.restrict(task, _standby.readable)


def convert(inputs: Payload) -> Payload | Refused:
    assert isinstance(_standby, Standby)
    try:
        return convert_with(_standby.resume(), Conversion.from_payload(inputs)).to_payload()
    except NotConverted as refusal:
        if refusal.failure in ("unreadable", "not_exported") and memory.has_run_short():
            raise MemoryError from None
        return Refused(refusal.failure, refusal.message)
