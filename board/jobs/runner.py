"""The one way that every job goes, whatever its kind and whichever door it came by:

    gate -> ledger: running -> child works -> vault -> ledger: ended -> slot free -> reply

Jobs are tasks of the runner's nursery and not of a request, so nothing that a client does can cut
that way short. Stopping a job only cancels the part in which its child works.
"""

from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

import sqlalchemy as sa
import trio

from ..logs import as_problem, surviving
from ..problems import Cancelled, Interrupted, Problem, TerminationUnconfirmed, Unreachable
from ..store import Store
from ..store.ledger import files, jobs
from ..store.ledger.files import File
from ..store.ledger.jobs import STARTED, Fenced, Job
from ..waiting import on_trio_clock
from .allowance import Allowance
from .book import Book, Ending
from .custody import Custody
from .gates import Gate

LAST_COMMIT_SECONDS = 1
RECORD_AGAIN_SECONDS = 1
EXTRAS_MARGIN_SECONDS = 2


@dataclass(frozen=True)
class Product:
    outputs: Mapping[str, bytes]
    details: Mapping[str, Any]
    # Stored if that can be done. The job succeeds without them.
    extras: Mapping[str, bytes] = field(default_factory=dict)


class Work(Protocol):
    """What is particular to one job."""

    job: Job  # As it last stood in the ledger, or as it is about to.
    custody: Custody
    timeout: type[Problem]
    reserved: dict[str, File]

    async def begin(self, slot: int) -> None:
        """Commit the job as running, with its lease and the identities of its outputs."""

    def has_begun(self, job: Job) -> bool:
        """Whether it was this `begin` that started the job, which is as the ledger has it."""

    async def perform(self, slot: int) -> Product:
        """However this ends, any child that it abandons is dead, or doubted by the custody."""

    def failure(self, problem: Problem) -> Ending: ...


class Run:
    """A handle on a job that is on its way."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.patience, self.scope = trio.CancelScope(), trio.CancelScope()
        self.begun, self.over = trio.Event(), trio.Event()
        self.admitted_job: Job | None = None
        self.stopped_by: Problem | None = None
        self.problem: Problem | None = None
        self.product: Product | None = None
        self.slot: int | None = None
        self.is_storing = self.is_ending = self.was_fenced = False

    def stop(self, reason: Problem) -> None:
        if not self.scope.cancel_called:
            self.stopped_by = reason
            self.patience.cancel()
            self.scope.cancel()

    async def admitted(self) -> Job:
        """A caller who stops waiting gives up their place at the gate, but not a job once begun."""
        try:
            await self.begun.wait()
        finally:
            self.patience.cancel()
            with trio.CancelScope(shield=True):  # A repeat must find the job, or its refusal.
                await self.begun.wait()
        return self.admission()

    def admission(self) -> Job:
        """Once `begun` is set: the job as it was admitted, or the refusal."""
        if self.admitted_job is None:
            raise self.problem or Interrupted()
        return self.admitted_job

    async def result(self) -> Product:
        """Wait until the slot is free again. A caller who stops waiting cancels the job."""
        try:
            await self.over.wait()
        finally:
            self.stop(Cancelled("The caller went away before the job had ended."))
        if self.problem or self.product is None:
            raise self.problem or Interrupted()
        return self.product


class Runner:
    def __init__(self, store: Store, book: Book, allowance: Allowance | None = None) -> None:
        """`allowance` is for a node that is one of several."""
        self._store, self._book, self._allowance = store, book, allowance
        self.runs: dict[str, Run] = {}
        self._unrecorded: Counter[str] = Counter()

    def has(self, job_id: str) -> bool:
        return job_id in self.runs or job_id in self._unrecorded

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as self._nursery:
            task_status.started()
            await trio.sleep_forever()

    def submit(self, work: Work, waited: float = 0) -> Run:
        """The seconds that its caller has `waited` already count towards the gate's limit."""
        run = self.runs[work.job.id] = Run(work)
        self._nursery.start_soon(self._carry, run, waited)
        return run

    def interrupt_all(self, reason: str) -> None:
        for run in self.runs.values():
            run.stop(Interrupted(reason))

    async def wait_until_idle(self) -> None:
        for run in list(self.runs.values()):
            await run.over.wait()

    async def _carry(self, run: Run, waited: float) -> None:
        work, gate = run.work, run.work.custody.gate
        unrecorded = None
        try:
            await self._let_endings_finish(gate, work.job.owner_id)
            async with self._admitted(run, waited) as slot:
                run.admitted_job = work.job
                run.begun.set()
                unrecorded = ending = await self._attempt(run, slot)
                run.is_ending, run.problem = True, ending.problem
                try:
                    work.job = await self._book.end(work.job, ending)
                except Fenced:
                    work.job = await self._end_as_it_stands(work, ending)
                unrecorded = None
        except Fenced:
            run.problem, unrecorded = Interrupted("The job was taken over."), None
            run.was_fenced = True
        except Unreachable as problem:
            # Its admission may have been committed, and outputs that are stored are not given up.
            run.problem, unrecorded = (
                problem,
                unrecorded or work.failure(Interrupted(problem.detail)),
            )
        except Exception as error:
            run.problem = as_problem(error, "job")
            if unrecorded and unrecorded.problem is None:
                unrecorded = work.failure(run.problem)  # What the caller is about to be told.
        finally:
            if run.problem and run.admitted_job:
                run.problem = Problem.from_json({**run.problem.to_json(), "job": work.job.id})
            if self.runs.get(work.job.id) is run:
                del self.runs[work.job.id]
            run.begun.set()
            run.over.set()
        if unrecorded:
            await self._record_when_possible(work, unrecorded)

    @asynccontextmanager
    async def _admitted(self, run: Run, waited: float) -> AsyncIterator[int]:
        async def begin(slot: int) -> None:
            run.slot = slot
            try:
                await run.work.begin(slot)
            except Problem:
                run.slot = None
                raise

        gate, owner_id = run.work.custody.gate, run.work.job.owner_id
        if self._allowance and gate.name == "export":
            async with self._allowance.admitted(gate, owner_id, run, waited, begin) as slot:
                yield slot
        else:
            async with gate.claim_in_turn(owner_id, run.patience, waited) as slot:
                await begin(slot)
                yield slot

    async def _let_endings_finish(self, gate: Gate, owner_id: str) -> None:
        # A job's end can be read from the ledger an instant before its task has let go of the
        # slot. Whoever has read it must not be refused because of that job.
        if gate.max_wait >= LAST_COMMIT_SECONDS:
            return  # Waiting at the gate does as much, and keeps the order of arrival.
        with trio.move_on_after(LAST_COMMIT_SECONDS):
            for run in list(self.runs.values()):
                ours = run.work.custody.gate is gate
                if ours and run.is_ending and gate.limit_in_the_way(owner_id):
                    await run.over.wait()

    async def _attempt(self, run: Run, slot: int) -> Ending:
        work = run.work
        assert work.job.lease_until is not None
        run.scope.deadline = on_trio_clock(work.job.lease_until)
        problem: Problem | None = None
        try:
            with run.scope:
                product = await work.perform(slot)
                run.is_storing = True
                published = [
                    await self._store.vault.publish(file, product.outputs[name])
                    for name, file in work.reserved.items()
                ]
                with trio.move_on_at(run.scope.deadline - EXTRAS_MARGIN_SECONDS):
                    await self._publish_extras(work.job, product.extras, published)
                await trio.lowlevel.checkpoint_if_cancelled()
                run.product = product
                return Ending("succeeded", outputs=published, details=product.details)
        except Fenced:
            problem = Interrupted("The job was taken for lost.")
        except Exception as error:
            problem = as_problem(error, "job")
        if isinstance(problem, Unreachable):
            problem = Interrupted(problem.detail)
        if work.custody.doubts(work.job.tree):
            return Ending("unknown", TerminationUnconfirmed())
        if run.scope.cancel_called:  # Whatever else went wrong came of that.
            problem = run.stopped_by
        if isinstance(problem, Cancelled):
            return Ending("cancelled", problem)
        return work.failure(problem or work.timeout())

    async def _publish_extras(
        self, job: Job, extras: Mapping[str, bytes], published: list[File]
    ) -> None:
        """Add each to `published`. The job's end dooms those that were only reserved."""
        if not extras:
            return
        vault = self._store.vault
        reserved = [vault.mint(job.owner_id, job.id, name) for name in extras]

        def reserve(conn: sa.Connection) -> bool:
            current = jobs.get(conn, job.id)
            is_ours = current is not None and current.revision == job.revision
            files.reserve(conn, reserved if is_ours else ())
            return is_ours

        with surviving("storing a job's extra outputs"):
            if await self._store.ledger.write(reserve):
                for file in reserved:
                    published.append(await vault.publish(file, extras[file.name]))

    async def _record_when_possible(self, work: Work, ending: Ending) -> None:
        """The slot does not wait for a ledger that is full, locked or away, but the record must."""
        mark = Counter([work.job.id])
        self._unrecorded += mark
        try:
            while True:
                await trio.sleep(RECORD_AGAIN_SECONDS)
                with surviving("recording a job's end"):
                    with suppress(Fenced):
                        await self._end_as_it_stands(work, ending)
                    return
        finally:
            self._unrecorded -= mark

    async def _end_as_it_stands(self, work: Work, ending: Ending) -> Job:
        """A write that failed may have happened, and others may have marked the job `unknown`.

        Raises `Fenced` if the job has ended, or was never this work's.
        """
        while True:
            # As a write, it comes after any of ours that is still being committed.
            job = await self._store.ledger.write(jobs.get, work.job.id)
            if job is None or job.state not in STARTED or not work.has_begun(job):
                raise Fenced
            if job.state == "unknown" and ending.state == "unknown":
                return job
            if job.state == "unknown" and ending.state == "cancelled":  # There is no such move.
                ending = work.failure(Interrupted("It was cancelled while its node was silent."))
            with suppress(Fenced):
                return await self._book.end(job, ending)
