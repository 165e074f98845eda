"""Shows one document of a finished run: as it was read, as a page, or as it was sent.

Nothing is drawn during the run, since few documents are ever opened. Each is made on demand, in a
child that needs no slot.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import trio

from ...supervisor.month.messages import FILE, INVOICE, PAGE, READING
from ...supervisor.tasks.messages import Payload
from ..accounts.credentials import Caller
from ..jobs.gates import Gate
from ..jobs.tasks import Pace, Step, Tasks, outputs_of
from ..problems import NotFound
from .blocks import Slice
from .contents import Contents, Entry
from .results import Finished, Results
from .steps import DRAWING, SHOWING, UNPACKING, file_of

LOADS_AT_ONCE = 2


@dataclass(frozen=True)
class _Document:
    run: Finished
    entry: Entry
    position: int

    def content(self) -> Slice:
        if self.entry.content is None:
            raise NotFound(f"The run does not have this file. {self.entry.problem}")
        return self.entry.content


class RunDocuments:
    def __init__(self, results: Results, tasks: Tasks, gate: Gate) -> None:
        self._results, self._tasks, self._gate = results, tasks, gate
        self._loading = trio.CapacityLimiter(LOADS_AT_ONCE)

    async def invoice(self, caller: Caller, job_id: str, number: int) -> bytes:
        """JSON, which is null if the document could not be read."""
        document = await self._find(caller, job_id, number)
        if (reading := document.entry.reading) is None:
            return b"null\n"
        values = {"position": document.position}
        reply = await self._ask(document, SHOWING, values, READING, reading)
        return file_of(SHOWING, reply, INVOICE)

    async def page(self, caller: Caller, job_id: str, number: int, page: int) -> bytes:
        document = await self._find(caller, job_id, number)
        entry = document.entry
        if entry.pictures is not None:  # Its cites point into the straightened pages.
            if (picture := entry.pictures.get(f"page-{page}.png")) is None:
                raise NotFound("There is no picture of that page.")
            return await self._load(document, picture)
        values = {"packed": entry.packed, "position": document.position, "page": page}
        reply = await self._ask(document, DRAWING, values, FILE, document.content())
        return file_of(DRAWING, reply, PAGE)

    async def original(self, caller: Caller, job_id: str, number: int) -> tuple[str, bytes]:
        """The file's name, without its folders, and its content."""
        document = await self._find(caller, job_id, number)
        name, content = document.entry.name.rpartition("/")[2] or FILE, document.content()
        if (packed := document.entry.packed) is None:
            return name, await self._load(document, content)
        reply = await self._ask(document, UNPACKING, {"packed": packed}, FILE, content)
        return name, file_of(UNPACKING, reply, FILE)

    async def _find(self, caller: Caller, job_id: str, number: int) -> _Document:
        async with self._loading:
            run = await self._results.finished(caller, job_id)
            entry, position = await run.place_of(number)
            return _Document(run, (await Contents.load(run.files)).entries[entry], position)

    async def _load(self, document: _Document, place: Slice) -> bytes:
        async with self._loading:
            return await document.run.files.read(place)

    async def _ask(
        self, document: _Document, step: Step, values: Mapping[str, Any], name: str, place: Slice
    ) -> Payload:
        async def load() -> Payload:
            return Payload(values, {name: await document.run.files.read(place)})

        pace: Pace = "quick_check" if step is SHOWING else "slow_check"
        owner_id = document.run.job.owner_id
        return outputs_of(await self._tasks.check(self._gate, owner_id, pace, step, load))
