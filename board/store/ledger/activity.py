"""Counts the jobs that ended lately, for the charts. Older rows are not read."""

from dataclasses import dataclass

import sqlalchemy as sa

from . import rows
from .jobs import State
from .schema import jobs


@dataclass(frozen=True)
class Tally:
    period: int
    state: State
    count: int
    mean_seconds: float | None
    longest_seconds: float | None


def tallies(
    conn: sa.Connection, kinds: list[str], start: int, step: int, owner_id: str | None
) -> list[Tally]:
    """By state, and by the number of steps after `start`. An owner of None is everyone."""
    seconds = jobs.c.ended_at - jobs.c.started_at
    query = sa.select(
        sa.cast(sa.func.floor((jobs.c.ended_at - start) / step), sa.Integer).label("period"),
        jobs.c.state,
        sa.func.count().label("count"),
        sa.func.avg(seconds).label("mean_seconds"),
        sa.func.max(seconds).label("longest_seconds"),
    ).where(jobs.c.kind.in_(kinds), jobs.c.ended_at >= start)
    if owner_id is not None:
        query = query.where(jobs.c.owner_id == owner_id)
    return rows.all_of(conn, Tally, query.group_by("period", jobs.c.state))
