"""Starts the jobs that wait in one gate's queue, one at a time.

The queue is the gate's `queued` rows in the ledger, so it survives a restart. The owners take
turns: the next job is that of the owner who has gone longest without one. Among one owner's jobs,
a higher priority goes first, and then the oldest. So nobody can get ahead of another owner, either
by sending many jobs or by giving them a high priority.
"""

import itertools
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus

import sqlalchemy as sa
import trio

from ..failure_points import reach
from ..logs import surviving
from ..problems import Problem
from ..store.ledger import jobs
from ..store.ledger.jobs import Fenced, Job
from .feed import Feed
from .gates import Gate
from .kinds import JobParts, Kind, kinds_on
from .runner import Runner, TakenOver

# Time passes, authority is revoked and gates reopen without an event.
LOOK_AGAIN_SECONDS = 0.5
# For each job that waits, so that minding a long queue costs no more a second than a short one.
COUNT_PAUSE_SECONDS, CHECK_PAUSE_SECONDS = 0.001, 0.03


class Dispatcher:
    def __init__(
        self, gate: Gate, parts: JobParts, kinds: Mapping[str, Kind], runner: Runner, feed: Feed
    ) -> None:
        self._store, self._records = parts.store, parts.records
        self._gate, self._kinds, self._runner, self._feed = gate, kinds, runner, feed
        self._turns = itertools.count(1)
        self._last_turn: dict[str, int] = {}  # By owner.
        self.queue: list[Job] = []  # As it was last counted.

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._dispatch)
            nursery.start_soon(self._count_the_queue)
            nursery.start_soon(self._block_those_that_cannot_run)

    async def _dispatch(self) -> None:
        while True:
            seen = self._feed.head
            with surviving("dispatching"):
                job = await self._store.ledger.read(self._next_in_turn)
                if job and self._gate.state == "open":
                    await reach("queued")
                    # Or a node without its store would fail the whole queue, job after job.
                    await self._store.vault.check_reachable()
                    await self._attempt(job)
                    continue
            await self._until_the_queue_changes(seen, [])

    def _next_in_turn(self, conn: sa.Connection) -> Job | None:
        kinds = kinds_on(self._gate)
        if not (owners := jobs.owners_in_queue(conn, kinds)):
            return None
        return jobs.first_in_queue(conn, kinds, min(owners, key=self._turn_of))

    def _turn_of(self, owner_id: str) -> int:
        return self._last_turn.get(owner_id, 0)

    async def _attempt(self, job: Job) -> None:
        self._last_turn[job.owner_id] = next(self._turns)
        run = self._runner.start(job)
        await run.over.wait()
        # Being taken over is usual: every free node tries for the same job, and one gets it.
        if run.admitted_job is None and run.problem and not isinstance(run.problem, TakenOver):
            await self._block(job, run.problem)

    async def _count_the_queue(self) -> None:
        while True:
            seen = self._feed.head
            with surviving("counting the queue"):
                self.queue = await self._store.ledger.read(jobs.in_queue, kinds_on(self._gate))
                self._gate.show_waiting(len(self.queue))
            await trio.sleep(COUNT_PAUSE_SECONDS * len(self.queue))
            await self._until_the_queue_changes(seen, self.queue)

    async def _block_those_that_cannot_run(self) -> None:
        """Tell those that can no longer run, without making them wait for their turn."""
        while True:
            await trio.sleep(LOOK_AGAIN_SECONDS)
            with surviving("minding the queue"):
                for job in self.queue:
                    try:
                        await self._store.ledger.read(self._kinds[job.kind].check_queued, job)
                    except Problem as problem:
                        await self._block(job, problem)
                    await trio.sleep(CHECK_PAUSE_SECONDS)

    async def _block(self, job: Job, problem: Problem) -> None:
        """End a job that may not start. If the trouble is the server's, the job stays queued."""
        if problem.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise problem
        ending = self._kinds[job.kind].unsuccessful(job, problem)
        with suppress(Fenced):
            await self._records.end(job, replace(ending, state="blocked"))

    async def _until_the_queue_changes(self, seen: int, queue: list[Job]) -> None:
        """Until a job is queued, or one of `queue` leaves."""
        waiting = {job.id for job in queue}
        with trio.move_on_after(LOOK_AGAIN_SECONDS):
            await self._feed.until(
                seen, lambda event: event.job_id in waiting or event.state == "queued"
            )
