"""The rows of webhook deliveries. Each is one request, which is repeated until it is accepted.

A node claims a delivery before each attempt, by writing its name into `sender` and moving `due_at`
past the attempt's end. So no other node sends it meanwhile, unless the sender stops serving.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import sqlalchemy as sa

from . import rows
from .schema import deliveries, jobs, nodes, users

State = Literal["pending", "delivered", "failed"]
# `job` is Tympan's own message. The other three are Gotenberg's.
Purpose = Literal["job", "result", "error", "event"]
Error = Literal["refused", "not_allowed", "unreachable", "timeout", "output_gone", "internal"]


@dataclass(frozen=True)
class Delivery:
    id: str
    owner_id: str
    job_id: str  # The job may have been deleted, or refused before it was recorded.
    purpose: Purpose
    sealed_message: bytes | None
    created_at: float
    due_at: float | None
    state: State = "pending"
    sender: str | None = None
    attempts: int = 0
    attempted_at: float | None = None
    status: int | None = None  # These two are of the last attempt that ended.
    error: Error | None = None


class Backlog(NamedTuple):
    """One owner's pending deliveries."""

    owner_id: str
    size: int
    due_at: float


_column = deliveries.c
_is_pending = _column.state == "pending"
_serving = sa.select(nodes.c.name).where(nodes.c.state == "serving")
_is_abandoned = (_column.sender != sa.bindparam("node")) & _column.sender.not_in(_serving)
_due_at = sa.case((_is_abandoned, _column.created_at), else_=_column.due_at)
_backlogs = (
    sa.select(_column.owner_id, sa.func.count(), sa.func.min(_due_at))
    .where(_is_pending)
    .group_by(_column.owner_id)
)
_of_owner = _is_pending & (_column.owner_id == sa.bindparam("owner_id"))
# A receiver that has failed often must not keep the owner's other receivers waiting.
_due = (
    deliveries.select()
    .where(_of_owner, _due_at <= sa.bindparam("now"))
    .order_by(_column.attempts, _column.due_at)
    .limit(sa.bindparam("limit"))
)
_count = sa.select(sa.func.count()).where(_of_owner)


def add(conn: sa.Connection, new: Iterable[Delivery]) -> None:
    """Nothing is sent for an owner who has been removed."""
    for delivery in new:
        if conn.scalar(sa.select(users.c.id).filter_by(id=delivery.owner_id)):
            rows.insert(conn, deliveries, delivery)


def of_job(conn: sa.Connection, job_id: str) -> list[Delivery]:
    found = rows.select(conn, Delivery, deliveries, job_id=job_id)
    return sorted(found, key=lambda delivery: (delivery.created_at, delivery.purpose))


def count_pending(conn: sa.Connection, owner_id: str) -> int:
    return conn.execute(_count, {"owner_id": owner_id}).scalar_one()


def backlogs(conn: sa.Connection, node: str) -> list[Backlog]:
    """As that node sees them."""
    return [Backlog(*row) for row in conn.execute(_backlogs, {"node": node})]


def claim(
    conn: sa.Connection, node: str, owner_id: str, limit: int, now: float, until: float
) -> list[Delivery]:
    due = rows.all_of(conn, Delivery, _due, node=node, owner_id=owner_id, now=now, limit=limit)
    claimed = [
        replace(each, sender=node, due_at=until, attempts=each.attempts + 1, attempted_at=now)
        for each in due
    ]
    for delivery in claimed:
        rows.update(conn, deliveries, vars(delivery), id=delivery.id)
    return claimed


def release_claims(conn: sa.Connection, node: str, now: float) -> None:
    rows.update(conn, deliveries, {"sender": None, "due_at": now}, state="pending", sender=node)


def record(conn: sa.Connection, attempted: Delivery, following: Iterable[Delivery]) -> None:
    """Store how an attempt ended, unless a later attempt has taken the delivery over."""
    as_claimed = {"id": attempted.id, "state": "pending", "attempts": attempted.attempts}
    if rows.update(conn, deliveries, vars(attempted), **as_claimed):
        add(conn, following)
        if not conn.scalar(sa.select(jobs.c.id).filter_by(id=attempted.job_id)):
            forget_ended(conn, attempted.job_id)


def forget_ended(conn: sa.Connection, job_id: str) -> None:
    """A delivery that has ended is kept only to be shown with its job."""
    conn.execute(deliveries.delete().where(_column.job_id == job_id, ~_is_pending))
