"""The rows of pairs. A pair is an invoice and an order that are uploaded for one comparison."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import sqlalchemy as sa

from ...basics import rfc3339
from ...settings import Profile
from ...shapes import Shape, Time
from . import rows
from .jobs import OPEN
from .schema import files, jobs, pairs

State = Literal[
    "reserved", "receiving", "sealed", "bound", "failed", "expired", "revoked", "deleted"
]

PENDING: tuple[State, ...] = ("reserved", "receiving", "sealed")
DEAD: tuple[State, ...] = ("failed", "expired", "revoked", "deleted")


class PublicPair(Shape):
    """An invoice and an order on their way to one comparison."""

    id: str
    state: State
    profile: Profile
    goal: str
    generation: Annotated[int, "Which try at uploading this is, of two at most"]
    created_at: Time
    expires_at: Time
    job: str | None


@dataclass(frozen=True)
class Pair:
    id: str
    owner_id: str
    credential_id: str
    goal_id: str | None  # None: the owner's default goal.
    node: str
    profile: Profile
    announced: dict[str, dict[str, Any]] | None  # Digests and lengths. None: the one-step form.
    terms: dict[str, Any]
    created_at: float
    expires_at: float
    state: State = "reserved"
    generation: int = 0
    arriving: str | None = None  # The id of the file that is being uploaded now.
    job_id: str | None = None

    def public(self) -> PublicPair:
        return {
            "id": self.id,
            "state": self.state,
            "profile": self.profile,
            "goal": self.goal_id or "default",
            "generation": self.generation,
            "created_at": rfc3339(self.created_at),
            "expires_at": rfc3339(self.expires_at),
            "job": self.job_id,
        }


def insert(conn: sa.Connection, pair: Pair) -> None:
    rows.insert(conn, pairs, pair)


def update(conn: sa.Connection, pair: Pair, **changes: Any) -> Pair:
    rows.update(conn, pairs, changes, id=pair.id)
    return replace(pair, **changes)


def find(conn: sa.Connection, **equal: str) -> Pair | None:
    return rows.find(conn, Pair, pairs, **equal)


_has_files = sa.exists().where(files.c.holder == pairs.c.id)


def unbound(conn: sa.Connection) -> list[Pair]:
    query = pairs.select().where(pairs.c.state.in_(PENDING + DEAD))
    return rows.all_of(conn, Pair, query.order_by(pairs.c.created_at.desc()))


_charged = pairs.select().where(
    pairs.c.state.in_(PENDING)
    | (pairs.c.state.in_(DEAD) & _has_files)
    | pairs.c.job_id.in_(sa.select(jobs.c.id).where(jobs.c.state.in_(OPEN)))
)


def charged(conn: sa.Connection) -> list[Pair]:
    """Those that count under the quotas: pending, not yet cleaned, or with an open job."""
    return rows.all_of(conn, Pair, _charged)


def prune(conn: sa.Connection, before: float) -> None:
    gone = (pairs.c.expires_at < before) | (pairs.c.state == "deleted")
    conn.execute(pairs.delete().where(pairs.c.state.in_(DEAD), gone, ~_has_files))
