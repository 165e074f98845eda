"""Job rows. Each change that shows in the public record commits together with its event."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from ...basics import rfc3339
from ...problems import Conflict, Problem
from . import events, files, rows
from .schema import jobs, pairs, users

Kind = Literal["export", "compare"]
State = Literal["queued", "running", "succeeded", "failed", "cancelled", "blocked", "unknown"]

STARTED: tuple[State, ...] = ("running", "unknown")  # Its child may live.
OPEN: tuple[State, ...] = ("queued", *STARTED)


@dataclass(frozen=True)
class Job:
    id: str
    kind: Kind
    owner_id: str
    owner: str
    node: str
    state: State
    created_at: float
    sealed_details: bytes
    seq: int | None = None
    attempt: int = 1
    revision: int = 1
    priority: int = 0
    started_at: float | None = None
    ended_at: float | None = None
    allowed_until: float | None = None  # Fixed at admission; the first attempt caps it.
    deadline_at: float | None = None
    lease_until: float | None = None
    error: str | None = None
    retryable: bool = False
    outputs: Sequence[str] = ()
    tree: str | None = None  # The nonce of the process tree that was given its documents.
    earlier_tree: str | None = None  # That of the first attempt, once the job is retried.
    timeline: Sequence[dict[str, Any]] = ()
    idempotency_key: str | None = None
    request_digest: str | None = None
    cancellation: str | None = None  # Why another node wants it stopped.

    def public(self) -> dict[str, Any]:
        error = self.error and {
            "code": self.error,
            "title": Problem.by_code[self.error].title,
            "retryable": self.retryable,
        }
        return {
            "id": self.id,
            "seq": self.seq,
            "kind": self.kind,
            "owner": self.owner,
            "node": self.node,
            "attempt": self.attempt,
            "revision": self.revision,
            "state": self.state,
            "created_at": rfc3339(self.created_at),
            "started_at": rfc3339(self.started_at),
            "ended_at": rfc3339(self.ended_at),
            "deadline_at": rfc3339(self.deadline_at),
            "error": error,
            "outputs": list(self.outputs),
        }


class Fenced(Exception):
    """The job has changed since it was read, so the reader no longer speaks for it."""


_insert = jobs.insert().returning(jobs.c.seq)


def insert(conn: sa.Connection, job: Job) -> Job:
    if job.idempotency_key and with_key(conn, job.owner_id, job.idempotency_key):
        raise Conflict("Another node has just made a job with this idempotency key.")
    job = replace(job, timeline=_timeline_until(job, job.created_at))
    values = {name: value for name, value in vars(job).items() if name != "seq"}
    job = replace(job, seq=conn.scalar(_insert, values))
    events.append(conn, job.owner_id, job.id, job.public())
    return job


def revise(conn: sa.Connection, job: Job, **changes: Any) -> Job:
    changes["revision"] = job.revision + 1
    changes["timeline"] = _timeline_until(replace(job, **changes), time.time())
    job = amend(conn, job, **changes)
    events.append(conn, job.owner_id, job.id, job.public())
    return job


def _timeline_until(job: Job, now: float) -> list[dict[str, Any]]:
    """Kept in the job's row, because the event log is pruned long before the job is."""
    step = {"at": rfc3339(now), "state": job.state, "attempt": job.attempt, "error": job.error}
    return [*job.timeline, step]


def amend(conn: sa.Connection, job: Job, **changes: Any) -> Job:
    """Change what the public record does not show."""
    if rows.update(conn, jobs, changes, id=job.id, revision=job.revision) != 1:
        raise Fenced
    return replace(job, **changes)


def remove(conn: sa.Connection, job: Job) -> None:
    """Remove an ended job and its pair, and discard their files."""
    if conn.execute(jobs.delete().where(jobs.c.id == job.id, ~_is_open)).rowcount != 1:
        raise Conflict("The job has not ended. Cancel it first.")
    pair_ids = conn.scalars(pairs.delete().where(pairs.c.job_id == job.id).returning(pairs.c.id))
    for holder in (job.id, *pair_ids):
        files.discard(conn, holder)
    events.append(conn, job.owner_id, job.id, None)


_is_open = jobs.c.state.in_(OPEN)


def get(conn: sa.Connection, job_id: str) -> Job | None:
    return rows.find(conn, Job, jobs, id=job_id)


def with_key(conn: sa.Connection, owner_id: str, key: str) -> Job | None:
    return rows.find(conn, Job, jobs, owner_id=owner_id, idempotency_key=key)


def newest(
    conn: sa.Connection, equal: dict[str, str | None], limit: int, before: int | None = None
) -> list[Job]:
    """`equal` maps columns to the values that they must have; None is any."""
    query = jobs.select().order_by(jobs.c.seq.desc()).limit(limit)
    query = query.filter_by(**{name: value for name, value in equal.items() if value is not None})
    return rows.all_of(conn, Job, query if before is None else query.where(jobs.c.seq < before))


_in_states = jobs.select().where(jobs.c.state.in_(sa.bindparam("states")))
_in_turn = _in_states.order_by(jobs.c.priority.desc(), jobs.c.seq)
_first_in_turn = _in_turn.limit(1)


def in_states(conn: sa.Connection, states: Collection[str]) -> list[Job]:
    """In the order in which they are to be served."""
    return rows.all_of(conn, Job, _in_turn, states=list(states))


_started = sa.select(sa.func.count()).where(
    jobs.c.state.in_(STARTED),
    jobs.c.kind == sa.bindparam("kind"),
    jobs.c.owner_id == sa.bindparam("owner_id"),
)


def count_started(conn: sa.Connection, kind: Kind, owner_id: str) -> int:
    return conn.execute(_started, {"kind": kind, "owner_id": owner_id}).scalar_one()


def next_in_queue(conn: sa.Connection) -> Job | None:
    return rows.first_of(conn, Job, _first_in_turn, states=["queued"])


def ended_before(conn: sa.Connection, kind: Kind, moment: float, limit: int) -> list[Job]:
    query = jobs.select().where(jobs.c.kind == kind, jobs.c.ended_at < moment)
    return rows.all_of(conn, Job, query.limit(limit))


def ownerless(conn: sa.Connection, limit: int) -> list[Job]:
    query = jobs.select().where(jobs.c.owner_id.not_in(sa.select(users.c.id)))
    return rows.all_of(conn, Job, query.limit(limit))
