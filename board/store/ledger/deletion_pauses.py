"""Lets a backup pause the deletion of stored files, while it copies those that the ledger names.

A pause ends by itself after a minute, so a backup that is killed delays deletions only briefly.
"""

import time

import sqlalchemy as sa

from ...basics import rfc3339
from . import facts
from .schema import facts as table

PAUSE_SECONDS = 60
PREFIX = "hold."  # Each pause is a fact, whose value is the time at which it ends.

_is_pause = table.c.name.startswith(PREFIX)
_in_force = sa.select(table.c.name).where(_is_pause, table.c.value > sa.bindparam("now"))


def begin(conn: sa.Connection, pause_id: str) -> None:
    now = time.time()
    conn.execute(table.delete().where(_is_pause, table.c.value <= rfc3339(now)))
    facts.put(conn, PREFIX + pause_id, rfc3339(now + PAUSE_SECONDS))


def end(conn: sa.Connection, pause_id: str) -> None:
    facts.put(conn, PREFIX + pause_id, None)


def end_all(conn: sa.Connection) -> None:
    conn.execute(table.delete().where(_is_pause))


def in_force(conn: sa.Connection) -> bool:
    return conn.scalar(_in_force, {"now": rfc3339(time.time())}) is not None
