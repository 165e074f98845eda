"""While a backup copies the files that its ledger names, none of them is deleted.

A hold lapses by itself, so a backup that is killed delays deletions only briefly.
"""

import time

import sqlalchemy as sa

from ...basics import rfc3339
from . import facts
from .schema import facts as table

HOLD_SECONDS = 60
PREFIX = "hold."

_is_hold = table.c.name.startswith(PREFIX)
_in_force = sa.select(table.c.name).where(_is_hold, table.c.value > sa.bindparam("now"))


def take(conn: sa.Connection, holder: str) -> None:
    now = time.time()
    conn.execute(table.delete().where(_is_hold, table.c.value <= rfc3339(now)))
    facts.put(conn, PREFIX + holder, rfc3339(now + HOLD_SECONDS))


def release(conn: sa.Connection, holder: str) -> None:
    facts.put(conn, PREFIX + holder, None)


def release_all(conn: sa.Connection) -> None:
    conn.execute(table.delete().where(_is_hold))


def in_force(conn: sa.Connection) -> bool:
    return conn.scalar(_in_force, {"now": rfc3339(time.time())}) is not None
