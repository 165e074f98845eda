"""What the ledger says of jobs: their private details, their moves and their endings."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ..basics import new_id
from ..logs import log, surviving
from ..problems import Problem
from ..store import Store
from ..store.ledger import files, jobs
from ..store.ledger.files import File
from ..store.ledger.jobs import OPEN, Job, Kind, State
from ..store.ledger.users import User
from .outcomes import Outcomes
from .states import FIRST, check_move


@dataclass(frozen=True)
class Ending:
    state: State
    problem: Problem | None = None
    retryable: bool = False
    outputs: Sequence[File] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


def move(conn: sa.Connection, job: Job, state: State, **changes: Any) -> Job:
    check_move(job.kind, job.state, state)
    return jobs.revise(conn, job, state=state, **changes)


class Book:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.outcomes = {kind: Outcomes() for kind in FIRST}

    def draft(self, kind: Kind, owner: User, details: Mapping[str, Any], **fields: Any) -> Job:
        """A job that is not in the ledger yet."""
        job_id, node = new_id(), self._store.node
        sealed = self._store.keys.seal(details, job_id)
        return Job(
            job_id, kind, owner.id, owner.name, node, FIRST[kind], time.time(), sealed, **fields
        )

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
        details = {**self.details(job), **ending.details}
        if ending.problem:
            details["problem"] = ending.problem.to_json()
        sealed = self._store.keys.seal(details, job.id)
        now, is_open = time.time(), ending.state in OPEN

        def write(conn: sa.Connection) -> Job:
            files.mark_stored(conn, ending.outputs)
            if not is_open:  # Otherwise what was written may yet be adopted.
                files.discard(conn, job.id, only="reserved")
            return move(
                conn,
                job,
                ending.state,
                ended_at=None if is_open else now,
                error=ending.problem and ending.problem.code,
                retryable=ending.retryable,
                outputs=[file.name for file in ending.outputs],
                sealed_details=sealed,
            )

        ended = await self._store.ledger.write(write)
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
