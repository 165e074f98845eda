"""The rows of goals. A goal groups an owner's comparisons, and may have a due date and a budget."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from . import rows
from .schema import goals


@dataclass(frozen=True)
class Goal:
    id: str
    owner_id: str
    sealed_name: bytes
    created_at: float
    due_at: float | None = None
    budget_jobs: int | None = None
    budget_ends_at: float | None = None
    jobs_used: int = 0


def insert(conn: sa.Connection, goal: Goal) -> None:
    rows.insert(conn, goals, goal)


def get(conn: sa.Connection, owner_id: str, goal_id: str) -> Goal | None:
    return rows.find(conn, Goal, goals, id=goal_id, owner_id=owner_id)


def owned_by(conn: sa.Connection, owner_id: str) -> list[Goal]:
    query = goals.select().filter_by(owner_id=owner_id).order_by(goals.c.created_at)
    return rows.all_of(conn, Goal, query)


def update(conn: sa.Connection, goal_id: str, **changes: Any) -> None:
    conn.execute(goals.update().filter_by(id=goal_id), changes)


def remove(conn: sa.Connection, goal_id: str) -> None:
    conn.execute(goals.delete().filter_by(id=goal_id))
