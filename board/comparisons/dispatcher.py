"""Starts the queued comparisons one at a time, by priority and then by age."""

from contextlib import suppress

import sqlalchemy as sa
import trio

from ...supervisor.parser.host import ParserHost
from ...supervisor.parser.messages import Request
from ...supervisor.probes import Probe
from ..jobs.book import Book
from ..jobs.custody import Custody
from ..jobs.feed import Feed
from ..jobs.runner import Runner
from ..logs import surviving
from ..problems import AuthorityChanged, DeadlineTooClose, DigestMismatch, Problem
from ..store import Store
from ..store.ledger import jobs
from ..store.ledger.jobs import Fenced, Job
from . import authority
from .attempt import Attempt, sources_of, unsuccessful
from .standing import confirm_standing

# Time passes, authority is revoked and gates reopen without an event.
LOOK_AGAIN_SECONDS = 0.5
# For each job that waits, so that minding a long queue costs no more a second than a short one.
COUNT_PAUSE_SECONDS, CHECK_PAUSE_SECONDS = 0.001, 0.03

DENIALS = (AuthorityChanged, DeadlineTooClose, DigestMismatch)


class Dispatcher:
    def __init__(
        self,
        store: Store,
        book: Book,
        runner: Runner,
        feed: Feed,
        custody: Custody,
        parsers: ParserHost,
    ) -> None:
        self._store, self._book, self._runner, self._feed = store, book, runner, feed
        self._custody, self._gate, self._parsers = custody, custody.gate, parsers
        self.probes: list[Probe] = []
        self.queue: list[Job] = []  # As it was last counted.

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Owns the parsers. It has started once the gate has its real state."""
        async with trio.open_nursery() as nursery:
            await nursery.start(self._parsers.run)
            self.probes = await self._parsers.probe()
            if not (limit := self.probes[0]).active:
                reason = f"The parser's memory limit cannot be proved: {limit.reason}."
                self._gate.close("unavailable", reason)
            nursery.start_soon(self._dispatch)
            nursery.start_soon(self._count_the_queue)
            nursery.start_soon(self._block_the_hopeless)
            task_status.started()

    async def _dispatch(self) -> None:
        while True:
            seen = self._feed.head
            with surviving("dispatching"):
                job = await self._store.ledger.read(jobs.next_in_queue)
                if job and self._gate.state == "open":
                    # Or a node without its store would fail the whole queue, job after job.
                    await self._store.vault.check_reachable()
                    await self._attempt(job)
                    continue
            await self._until_the_queue_changes(seen, [])

    async def _attempt(self, job: Job) -> None:
        details = self._book.details(job)
        request = Request(
            job.id,
            details["profile"],
            details["order_number"],
            details["previews"],
            details.get("columns", {}),
            details.get("same_items", {}),
        )
        run = self._runner.submit(Attempt(self._store, self._custody, self._parsers, job, request))
        await run.over.wait()
        # Being fenced is usual: every free node tries for the same job, and one gets it.
        if run.admitted_job is None and run.problem and not run.was_fenced:
            if not isinstance(run.problem, DENIALS):
                raise run.problem
            await self._block(job, run.problem)

    async def _count_the_queue(self) -> None:
        while True:
            seen = self._feed.head
            with surviving("counting the queue"):
                self.queue = await self._store.ledger.read(jobs.in_states, ["queued"])
                self._gate.show_waiting(len(self.queue))
            await trio.sleep(COUNT_PAUSE_SECONDS * len(self.queue))
            await self._until_the_queue_changes(seen, self.queue)

    async def _block_the_hopeless(self) -> None:
        """Tell those that can no longer run, without making them wait for their turn."""
        while True:
            await trio.sleep(LOOK_AGAIN_SECONDS)
            with surviving("minding the queue"):
                for job in self.queue:
                    try:
                        await self._store.ledger.read(self._check_prospects, job)
                    except DENIALS as denial:
                        await self._block(job, denial)
                    await trio.sleep(CHECK_PAUSE_SECONDS)

    def _check_prospects(self, conn: sa.Connection, job: Job) -> None:
        now = confirm_standing(conn, self._store.settings, sources_of(conn, job)[0]).now
        authority.check_time_for_attempt(now, job.deadline_at or job.allowed_until or now)

    async def _block(self, job: Job, denial: Problem) -> None:
        with suppress(Fenced):
            await self._book.end(job, unsuccessful(job, denial))

    async def _until_the_queue_changes(self, seen: int, queue: list[Job]) -> None:
        """Until a job is queued, or one of `queue` leaves."""
        waiting = {job.id for job in queue}
        with trio.move_on_after(LOOK_AGAIN_SECONDS):
            await self._feed.until(
                seen, lambda event: event.job_id in waiting or event.state == "queued"
            )
