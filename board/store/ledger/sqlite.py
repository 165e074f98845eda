"""The ledger of a single node: one SQLite file, in WAL mode."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ...problems import CannotStart, StorageFull
from ..folder import turn_to_open
from . import READERS, Ledger, T
from .migrate import MIGRATIONS, migrate

BUSY_SECONDS = 5
FULL_DISK_ERRORS = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}


class SqliteLedger(Ledger):
    def __init__(self, path: Path, migrations: Path = MIGRATIONS, *, upgrade: bool = True) -> None:
        """Opens the ledger, or makes it. An older one is migrated if `upgrade` is set. Blocks."""
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS},
            pool_size=READERS + 1,
            hide_parameters=True,
        )
        super().__init__(engine)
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
                    migrate(conn, path, migrations, partial(_snapshot, path) if upgrade else None)
        except (OSError, sqlite3.Error, sa.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise CannotStart(f"Cannot open the ledger {path}: {cause}") from None
        finally:
            self._engine.dispose()  # That connection checks no foreign keys.

    def transact(self, work: Callable[[sa.Connection], T], write: bool) -> tuple[T, list[object]]:
        try:
            with self._engine.begin() as conn:
                events = conn.info["events"] = []
                conn.connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                return work(conn), events
        except (sqlite3.Error, sa.exc.OperationalError) as error:
            if getattr(getattr(error, "orig", error), "sqlite_errorname", None) in FULL_DISK_ERRORS:
                raise StorageFull.of_disk() from error
            raise


def _prepare(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # We say BEGIN ourselves.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def snapshots_of(path: Path) -> list[Path]:
    """The copies that were made of the ledger before its migrations."""
    return sorted(path.parent.glob(f"{path.name}.format-*"))


def _snapshot(path: Path, its_format: str) -> None:
    copy = path.with_name(f"{path.name}.format-{its_format}")
    os.close(os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600))
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
