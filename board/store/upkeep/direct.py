"""A ledger as it lies, for the commands that look after it. Everything here blocks.

Nothing is made and nothing is migrated, so a newer program can look at an older server's ledger.
"""

import errno
import os
import sqlite3
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from pydantic import SecretStr

from ...problems import CannotStart
from ...settings import Settings
from .. import folder, no_driver, open_blobs
from ..ledger import Args, Ledger, T
from ..ledger.schema import files
from ..ledger.sqlite import NO_ROOM
from ..vault.blobs import Blobs

if TYPE_CHECKING:
    from .database import Database

BUSY_SECONDS = 10


class Direct(Ledger):
    name: str

    def ask(self, query: Callable[[sa.Connection, *Args], T], *args: *Args) -> T:
        return self.transact(lambda conn: query(conn, *args), False)[0]

    def change(self, change: Callable[[sa.Connection, *Args], T], *args: *Args) -> T:
        return self.transact(lambda conn: change(conn, *args), True)[0]

    def stored_files(self) -> set[str]:
        def ids(conn: sa.Connection) -> set[str]:
            self.take_time(conn)
            return set(conn.scalars(sa.select(files.c.id).where(files.c.state == "stored")))

        return self.ask(ids)

    def take_time(self, conn: sa.Connection) -> None:
        """Lift any bounds on a transaction that goes through the whole ledger."""

    def fence(self, conn: sa.Connection, key_version: int) -> None:
        """Keep a server that we cannot stop from adding a file under an older master key."""

    @abstractmethod
    def is_used(self) -> bool: ...

    @abstractmethod
    def scrub(self) -> list[Path | str]:
        """Rid it of deleted rows, and of the copies that migrations made. Gives those copies."""


class LedgerFile(Direct):
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, str(path)
        super().__init__(
            sa.create_engine("sqlite://", creator=self._connect, poolclass=sa.NullPool)
        )

    def transact(self, work: Callable[[sa.Connection], T], write: bool) -> tuple[T, list[object]]:
        with self._explained(), self._engine.begin() as conn:
            conn.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            return work(conn), []

    def is_used(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def check_sound(self) -> None:
        with self._explained(), closing(self._connect()) as connection:
            if (finding := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise CannotStart(
                    f"The ledger {self.path} is damaged: {' '.join(finding.split())}."
                )

    def copy_to(self, target: Path, disk: Path) -> None:
        """Unlike a copy of the pages, this leaves out the keys of deleted files."""
        with (
            folder.create_private(target),
            self._explained(disk),
            closing(self._connect()) as connection,
        ):
            connection.execute("VACUUM INTO ?", [str(target)])

    def scrub(self) -> list[Path | str]:
        snapshots = sorted(self.path.parent.glob(f"{self.path.name}.format-*"))
        for snapshot in snapshots:
            snapshot.unlink()
        folder.sync(self.path.parent)
        with self._explained(), closing(self._connect()) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise CannotStart("Another program is reading the ledger.")
        return [*snapshots]

    def _connect(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)
        try:
            connection.execute("PRAGMA synchronous=FULL")
            connection.execute("PRAGMA secure_delete=ON")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def _explained(self, disk: Path | None = None) -> Iterator[None]:
        """`disk` is the place to blame if there is no room."""
        try:
            yield
        except (sqlite3.Error, sa.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlite_errorname", None) in NO_ROOM:
                place = str(disk or self.path)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), place) from None
            raise CannotStart(f"Cannot use the ledger {self.path}: {cause}.") from None


def database(url: SecretStr) -> "Database":
    try:
        from .database import Database
    except ImportError as error:
        raise no_driver(error) from None
    return Database(url)


@contextmanager
def ledger_of(settings: Settings) -> Iterator[Direct]:
    """The one that a server with these settings has used."""
    folder.check_whole(settings.data_dir)
    if settings.database_url:
        with closing(database(settings.database_url)) as shared:
            check_used(shared)
            yield shared
    else:
        folder.check_not_moved(settings.data_dir)
        yield ledger_in(settings.data_dir)


def ledger_in(data_dir: Path) -> LedgerFile:
    if not (path := data_dir / folder.LEDGER).is_file():
        raise CannotStart(
            f"{data_dir} holds no ledger, so no server has used it. Give the same --data-dir, "
            "--database-url or --config as the server has."
        )
    return LedgerFile(path)


def check_used(shared: "Database") -> None:
    if not shared.is_used():
        raise CannotStart(
            f"The database {shared.name} holds no ledger, so no node has used it. Give the same "
            "--database-url or --config as the nodes have."
        )
    shared.check_current()


def blobs_of(settings: Settings, scratch: Path) -> Blobs:
    """A store elsewhere is opened without making a data folder."""
    spooling = {"data_dir": scratch} if settings.storage_url else {}
    return open_blobs(settings.model_copy(update=spooling))
