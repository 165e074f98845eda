"""A ledger as it lies, for the commands that look after a data folder. Everything here blocks.

Nothing is made and nothing is migrated, so a newer program can look at an older server's ledger.
"""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from ..problems import CannotStart
from .folder import LEDGER, check_whole
from .schema import files
from .sqlite import NO_ROOM

BUSY_SECONDS = 10


def ledger_in(folder: Path) -> Path:
    check_whole(folder)
    if not (path := folder / LEDGER).is_file():
        raise CannotStart(
            f"{folder} holds no ledger, so no server has used it. Give the same --data-dir or "
            "--config as the server has."
        )
    return path


@contextmanager
def connected(path: Path, writing: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Outside a transaction, as VACUUM must be. `writing` is the place to blame for a full disk."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        connection = sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)
        with closing(connection):
            connection.execute("PRAGMA synchronous=FULL")
            connection.execute("PRAGMA secure_delete=ON")
            yield connection
    except (sqlite3.Error, sa.exc.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        if getattr(cause, "sqlite_errorname", None) in NO_ROOM:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(writing or path)) from None
        raise CannotStart(f"Cannot use the ledger {path}: {cause}.") from None


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sa.Connection]:
    with connected(path) as connection:
        engine = sa.create_engine("sqlite://", creator=lambda: connection, poolclass=sa.NullPool)
        with engine.begin() as conn:
            conn.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield conn


def check_sound(path: Path) -> None:
    with connected(path) as connection:
        if (finding := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise CannotStart(f"The ledger {path} is damaged: {' '.join(finding.split())}.")


def stored_files(path: Path) -> set[str]:
    with transaction(path) as conn:
        return set(conn.scalars(sa.select(files.c.id).where(files.c.state == "stored")))
