"""Finds a caller's own run, and the files that a finished one has kept."""

from dataclasses import dataclass

from ..accounts.credentials import Caller
from ..jobs.queries import JobQueries
from ..problems import Conflict, NotFound
from ..store import Store
from ..store.ledger import files
from ..store.ledger.jobs import Job
from .blocks import RunFiles
from .deciding import Index
from .kind import Reconciliations
from .live_rows import RunSoFar


@dataclass(frozen=True)
class Finished:
    job: Job
    files: RunFiles

    async def place_of(self, document: int) -> tuple[int, int]:
        """The number of the document's entry, and its position in that file."""
        places = (await Index.load(self.files)).places
        if not 1 <= document <= len(places):
            raise NotFound(f"There is no such document. The run has {len(places)}.")
        return places[document - 1]


class Results:
    """An operator gets no more from these than any other stranger."""

    def __init__(self, store: Store, kind: Reconciliations, queries: JobQueries) -> None:
        self._store, self._kind, self._queries = store, kind, queries

    async def owned(self, caller: Caller, job_id: str) -> Job:
        job = await self._queries.owned(caller, job_id)
        if job.kind != self._kind.name:
            raise NotFound("That job is not a month-end run.")
        return job

    async def so_far(self, caller: Caller, job_id: str, after: int) -> RunSoFar:
        await self.owned(caller, job_id)
        return self._kind.live_rows.page(await self._queries.describe(caller, job_id), after)

    async def finished(self, caller: Caller, job_id: str) -> Finished:
        job = await self.owned(caller, job_id)
        if job.state != "succeeded":
            raise Conflict(f"The run is {job.state}, so it has no result.")
        held = await self._store.ledger.read(files.held_by, job.id)
        if not held:
            raise NotFound("The run has just been deleted.")
        return Finished(job, RunFiles(self._store.vault, held))
