"""What callers may ask about jobs. Another owner's job is answered exactly like an unknown one."""

from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa
import trio
from pydantic import Field

from ..accounts.credentials import Caller
from ..logs import surviving
from ..problems import Cancelled, Conflict, Interrupted, NotFound
from ..store import Store
from ..store.ledger import events, files, jobs, trees
from ..store.ledger.jobs import OPEN, STARTED, Fenced, Job, Kind, State
from ..store.vault import Reader
from ..validation import Line, Model
from .book import Book, Ending
from .feed import Feed
from .runner import Runner

RECENT_JOBS = 100
WATCH_SECONDS = 0.25
OTHER_NODE_SECONDS = 7  # For it to notice, to confirm its kill, and to record the end.
UNDER_WAY = ("queued", "running")


class JobFilter(Model):
    kind: Kind | None = Field(None, description="Only jobs of this kind")
    state: State | None = Field(None, description="Only jobs in this state")
    owner: Line | None = Field(None, description="Only this user's jobs")
    limit: int = Field(50, ge=1, le=1000, description="Jobs in one reply")
    after: int | None = Field(None, ge=0, lt=2**63, description="A reply's `next`, or a `seq`")
    details: bool = Field(False, description="Give your own jobs with their `details`")


class Desk:
    def __init__(self, store: Store, book: Book, runner: Runner, feed: Feed) -> None:
        self._store, self._book, self._runner, self._feed = store, book, runner, feed

    async def visible(self, caller: Caller, job_id: str) -> Job:
        return await self._find(job_id, caller.sees)

    async def owned(self, caller: Caller, job_id: str) -> Job:
        return await self._find(job_id, caller.id)

    async def describe(self, caller: Caller, job_id: str) -> dict[str, Any]:
        job = await self.visible(caller, job_id)
        nonces = [job.earlier_tree, job.tree] if job.attempt > 1 else [job.tree]
        found = await self._store.ledger.read(lambda conn: [trees.get(conn, n) for n in nonces])
        return {
            **self._detailed(caller, job),
            "proof": found[-1] and found[-1].proof,
            "timeline": job.timeline,
            "attempts": [
                {"attempt": number, "processes": tree and tree.public()}
                for number, tree in enumerate(found, 1)
            ],
        }

    async def page(self, caller: Caller, wanted: JobFilter) -> dict[str, Any]:
        equal: dict[str, str | None] = {
            "owner_id": caller.sees,
            **wanted.model_dump(include={"kind", "state", "owner"}),
        }
        found = await self._store.ledger.read(jobs.newest, equal, wanted.limit + 1, wanted.after)
        shown = found[: wanted.limit]
        more = str(shown[-1].seq) if len(found) > len(shown) else None

        def records() -> list[dict[str, Any]]:
            return [
                self._detailed(caller, job) if wanted.details else job.public() for job in shown
            ]

        return {"jobs": await trio.to_thread.run_sync(records), "next": more}

    async def snapshot(self, caller: Caller) -> tuple[int, list[dict[str, Any]]]:
        """The open and the recent jobs, and the place in the event log at which they so stood."""

        def read(conn: sa.Connection) -> tuple[int, list[Job]]:
            recent = jobs.newest(conn, {"owner_id": caller.sees}, RECENT_JOBS)
            return events.head(conn), recent + jobs.in_states(conn, OPEN)

        head, found = await self._store.ledger.read(read)
        by_age = {job.seq or 0: job for job in found if caller.sees in (None, job.owner_id)}
        return head, [by_age[seq].public() for seq in sorted(by_age, reverse=True)]

    async def output(self, caller: Caller, job_id: str, name: str) -> Reader:
        job = await self.owned(caller, job_id)
        file = (await self._store.ledger.read(files.held_by, job.id)).get(name)
        if file is None:
            have = ", ".join(job.outputs) or f"none, as it is {job.state}"
            raise NotFound(f"The job has no such output. It has {have}.")
        return await self._store.vault.open(file)

    async def success(self, job: Job) -> Job:
        """Wait for a job to end, and raise its problem unless it succeeded."""
        seq = self._feed.head
        job = await self._find(job.id, job.owner_id)
        while job.state in UNDER_WAY:
            batch = await self._feed.after(seq)
            if not batch:
                raise Interrupted("The server is stopping. The job stays in the queue.", job=job.id)
            seq = batch[-1].seq
            changes = [event.job for event in batch if event.job_id == job.id]
            if any(record is None or record["state"] not in UNDER_WAY for record in changes):
                job = await self._find(job.id, job.owner_id)
        if job.state != "succeeded":
            raise self._book.problem(job)
        return job

    async def cancel(self, caller: Caller, job_id: str) -> Job:
        job = await self.visible(caller, job_id)
        if job.state not in ("queued", "running", "cancelled"):
            raise Conflict(f"The job is {job.state}, so there is nothing to cancel.")
        by = "its owner" if job.owner_id == caller.id else "an operator"
        return await self.stop(job, Cancelled(f"The job was cancelled by {by}."))

    async def abandon(self, job: Job) -> None:
        """The caller who waited for this job has gone."""
        with surviving("cancelling a job"):
            job = await self._find(job.id, job.owner_id)
            await self.stop(job, Cancelled("The caller went away before the job had ended."))

    async def stop(self, job: Job, reason: Cancelled) -> Job:
        """Returns the job as it ended, which may be otherwise if it was about to end anyway."""
        if job.state == "queued":
            with suppress(Fenced):  # It has just been started, or cancelled by someone else.
                return await self._book.end(job, Ending("cancelled", reason))
        if run := self._runner.runs.get(job.id):
            run.stop(reason)
            await run.over.wait()
        seen = self._feed.head
        job = await self._find(job.id, job.owner_id)
        if job.state != "running" or job.node == self._store.node:
            return job
        with suppress(Fenced), trio.move_on_after(OTHER_NODE_SECONDS):
            await self._store.ledger.write(partial(jobs.amend, cancellation=reason.detail), job)
            await self._feed.until(seen, lambda e: e.job_id == job.id and e.state != "running")
        return await self._find(job.id, job.owner_id)

    async def watch(self) -> None:
        """Carry out the cancellations that other nodes were asked for."""
        while self._store.ledger.shared:
            await trio.sleep(WATCH_SECONDS)
            if runs := dict(self._runner.runs):
                with surviving("looking for cancellations"):
                    for job in await self._store.ledger.read(jobs.in_states, STARTED):
                        if job.cancellation and job.id in runs:
                            runs[job.id].stop(Cancelled(job.cancellation))

    async def delete(self, caller: Caller, job_id: str) -> None:
        await self._store.ledger.write(jobs.remove, await self.owned(caller, job_id))
        await self._store.vault.purge()

    def _detailed(self, caller: Caller, job: Job) -> dict[str, Any]:
        if job.owner_id != caller.id:
            return job.public()
        return {**job.public(), "details": self._book.details(job)}

    async def _find(self, job_id: str, owner_id: str | None) -> Job:
        job = await self._store.ledger.read(jobs.get, job_id)
        if job is None or owner_id not in (None, job.owner_id):
            raise NotFound("There is no such job.")
        return job
