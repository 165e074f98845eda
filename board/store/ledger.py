"""Transactions on the ledger, run in worker threads.

A transaction is a plain function of a connection. It holds SQL and pure checks only, so that the
write lock is never held across file, crypto or network work. Once begun it runs to its end, even
if its caller is cancelled.
"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import sqlalchemy as sa
import trio

from ..problems import CannotStart, StorageFull
from .folder import turn_to_open
from .migrate import MIGRATIONS, migrate

T = TypeVar("T")
Args = TypeVarTuple("Args")

READERS = 4
BUSY_SECONDS = 5
NO_ROOM = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}


def announce(conn: sa.Connection, event: object) -> None:
    """Have the ledger's `on_events` told of this, once it is committed."""
    conn.info["events"].append(event)


def _prepare(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # We say BEGIN ourselves.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


class Ledger:
    shared = False  # Whether other nodes may write to it too.

    def __init__(self, path: Path, migrations: Path = MIGRATIONS) -> None:
        """Opens and migrates the ledger. Blocks."""
        self.on_events: Callable[[list[Any]], None] = lambda _: None
        self._readers = trio.CapacityLimiter(READERS)
        self._writer = trio.CapacityLimiter(1)
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS},
            pool_size=READERS + 1,
            hide_parameters=True,
        )
        sa.event.listen(self._engine, "connect", _prepare)
        try:
            with turn_to_open(path.parent):
                if not path.is_file() or path.is_symlink():
                    # SQLite gives its side files the mode of the main one.
                    os.close(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600))
                with self._engine.begin() as conn:
                    # SQLite alters a table by copying and dropping it, and the drop would cascade.
                    conn.exec_driver_sql("PRAGMA foreign_keys=OFF")
                    conn.exec_driver_sql("BEGIN IMMEDIATE")
                    migrate(conn, path, migrations)
        except (OSError, sqlite3.Error, sa.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise CannotStart(f"Cannot open the ledger {path}: {cause}") from None
        finally:
            self._engine.dispose()  # That connection checks no foreign keys.

    def close(self) -> None:
        self._engine.dispose()

    async def listen(self, heard: Callable[[], None]) -> None:
        """Call `heard` whenever another node may have added events. Runs until cancelled."""
        await trio.sleep_forever()

    async def read(self, query: Callable[[sa.Connection, *Args], T], *args: *Args) -> T:
        """All that `query` reads is of one moment."""
        result, _ = await trio.to_thread.run_sync(
            lambda: self._transact("BEGIN", query, *args), limiter=self._readers
        )
        return result

    async def write(self, change: Callable[[sa.Connection, *Args], T], *args: *Args) -> T:
        """No other write comes between what `change` reads and what it writes."""
        result, events = await trio.to_thread.run_sync(
            lambda: self._transact("BEGIN IMMEDIATE", change, *args), limiter=self._writer
        )
        if events:
            self.on_events(events)
        return result

    def _transact(
        self, begin: str, work: Callable[[sa.Connection, *Args], T], *args: *Args
    ) -> tuple[T, list[object]]:
        try:
            with self._engine.begin() as conn:
                events = conn.info["events"] = []
                conn.connection.execute(begin)
                return work(conn, *args), events
        except (sqlite3.Error, sa.exc.OperationalError) as error:
            if getattr(getattr(error, "orig", error), "sqlite_errorname", None) in NO_ROOM:
                raise StorageFull.of_disk() from error
            raise
