"""Writes jobs to the ledger: a new job, each move to another state, and the end.

A job has a public record, which operators see, and details, which only its owner sees. The details
may quote a document, so they are encrypted before they reach the ledger.
"""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ..basics import new_id
from ..failure_points import reach, reach_in_thread
from ..logs import log, surviving
from ..problems import Problem
from ..store import Store
from ..store.ledger import files, jobs
from ..store.ledger.files import File
from ..store.ledger.jobs import OPEN, Job, State
from ..store.ledger.users import User
from .outcomes import Outcomes
from .states import check_move


@dataclass(frozen=True)
class Ending:
    state: State
    problem: Problem | None = None
    retryable: bool = False
    outputs: Sequence[File] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


def move(conn: sa.Connection, job: Job, state: State, **changes: Any) -> Job:
    check_move(job.state, state, job.retryable)
    return jobs.revise(conn, job, state=state, **changes)


class JobRecords:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.outcomes: defaultdict[str, Outcomes] = defaultdict(Outcomes)  # By kind.

    def draft(self, kind: str, state: State, owner: User, details: Mapping[str, Any]) -> Job:
        """A job that is not in the ledger yet."""
        job_id, node = new_id(), self._store.node
        sealed = self._store.keys.seal(details, job_id)
        return Job(job_id, kind, owner.id, owner.name, node, state, time.time(), sealed)

    def add(self, conn: sa.Connection, job: Job) -> Job:
        self._store.check_storage_quota(conn, job.owner_id)
        job = jobs.insert(conn, job)
        reach_in_thread("admission uncommitted")
        return job

    def sealed_with(self, job: Job, more: Mapping[str, Any]) -> bytes:
        """The job's details and more, encrypted."""
        return self._store.keys.seal({**self.details(job), **more}, job.id)

    def details(self, job: Job) -> dict[str, Any]:
        """For the owner's eyes only."""
        details: dict[str, Any] = self._store.keys.unseal(job.sealed_details, job.id)
        if job.error is None:
            details.pop("problem", None)  # That of an earlier attempt.
        return details

    def problem(self, job: Job) -> Problem:
        """Why a job did not succeed, for its owner."""
        return Problem.from_json({**self.details(job)["problem"], "job": job.id})

    async def end(self, job: Job, ending: Ending) -> Job:
        """Raises `Fenced` if the job has moved on since it was read."""
        problem = {"problem": ending.problem.to_json()} if ending.problem else {}
        sealed = self.sealed_with(job, {**ending.details, **problem})
        now, is_open = time.time(), ending.state in OPEN

        def write(conn: sa.Connection) -> Job:
            files.mark_stored(conn, ending.outputs)
            if not is_open:  # Otherwise what was written may yet be adopted.
                files.discard(conn, job.id, only="reserved")
            moved = move(
                conn,
                job,
                ending.state,
                ended_at=None if is_open else now,
                error=ending.problem and ending.problem.code,
                retryable=ending.retryable,
                outputs=[file.name for file in ending.outputs],
                sealed_details=sealed,
            )
            reach_in_thread("end uncommitted")
            return moved

        ended = await self._store.ledger.write(write)
        await reach("ended")
        seconds = max(0, now - (job.started_at or now))
        self.outcomes[job.kind].add(ended, seconds)
        log.info(
            "job ended job=%s kind=%s state=%s error=%s seconds=%.3f",
            *(job.id, job.kind, ended.state, ended.error, seconds),
        )
        if ending.problem:
            with surviving("deleting partial output"):
                await self._store.vault.purge()
        return ended
