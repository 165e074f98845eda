"""The event log, from which clients learn what happens to jobs.

Each event holds a job's public record after one change. Events are numbered in the order of their
commits, so a client can go on from the last number that it saw.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ...basics import new_id
from . import announce, facts, rows
from .schema import events


@dataclass(frozen=True, eq=False)
class Event:
    seq: int
    at: float
    owner_id: str
    job_id: str
    job: Mapping[str, Any] | None  # None: the job was removed.

    @property
    def state(self) -> str | None:
        return self.job.get("state") if self.job else None


_insert = events.insert().returning(events.c.seq)
_later = events.select().where(events.c.seq > sa.bindparam("seq")).order_by(events.c.seq)
_next_batch = _later.limit(sa.bindparam("limit"))


def append(conn: sa.Connection, owner_id: str, job_id: str, job: Mapping[str, Any] | None) -> None:
    row: dict[str, Any] = {"at": time.time(), "owner_id": owner_id, "job_id": job_id, "job": job}
    announce(conn, Event(conn.execute(_insert, row).scalar_one(), **row))


def epoch(conn: sa.Connection) -> str:
    """Names this log, so that a cursor from another one is not taken for a place in it."""
    return facts.put_if_missing(conn, "events.epoch", new_id()[:8])


def new_epoch(conn: sa.Connection) -> None:
    """A restored log goes on differently from the one that clients have cursors into."""
    facts.put(conn, "events.epoch", None)


def pruned_through(conn: sa.Connection) -> int:
    return int(facts.get(conn, "events.pruned") or 0)


def head(conn: sa.Connection) -> int:
    return conn.scalar(sa.select(sa.func.max(events.c.seq))) or pruned_through(conn)


def after(conn: sa.Connection, seq: int, limit: int) -> list[Event] | None:
    """None if some of them are gone."""
    if seq < pruned_through(conn):
        return None
    return rows.all_of(conn, Event, _next_batch, seq=seq, limit=limit)


def prune(conn: sa.Connection, before: float) -> None:
    if last := conn.scalar(sa.select(sa.func.max(events.c.seq)).where(events.c.at < before)):
        conn.execute(events.delete().where(events.c.seq <= last))
        facts.put(conn, "events.pruned", str(last))
