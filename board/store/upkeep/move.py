"""Moves a data folder's ledger to a database, its files to a shared store, or both. Blocks.

1. The targets are checked. A note is put in the folder, so that no server starts on it.
2. The database is claimed for this move, so that no server starts on that either.
3. The files are copied and read back, and the store is marked as this ledger's.
4. One transaction fills the database and ends the claim.
5. The note is renamed. From then on it keeps servers off the outdated ledger in the folder.

An interrupted move can be run again, because each step can be repeated. The note holds an id, by
which the second run recognises the half-done work of the first.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from ...basics import new_id
from ...database_url import shown
from ...problems import CannotStart
from ...settings import Settings
from ...storage_urls import parse_storage_url
from .. import folder, keys, open_blobs, store_mark
from ..folder import LEDGER, MOVED, MOVING, VAULT
from ..ledger import facts
from ..ledger.sqlite import SqliteLedger
from ..store_mark import LEDGER_ID, STORE_MARK
from ..vault.blobs import MARK, Blobs, OwnFolder, copy_blob
from . import locate
from .blocking_ledger import BlockingLedger, LedgerFile

if TYPE_CHECKING:
    from .database import LedgerDatabase

COPIERS = 8


@dataclass(frozen=True)
class Moved:
    ledger: bool  # Whether this run took the ledger to the database.
    files: int | None  # None: they stayed where they were.
    lost: int = 0  # Named by the ledger, but gone from the vault before the move began.


def move(settings: Settings) -> Moved:
    path = settings.data_dir
    if not (settings.database_url or settings.storage_url):
        raise CannotStart("Say where to: give --database-url, --storage-url or both.")
    if not path.is_dir():
        raise CannotStart(f"There is no data folder {path}. Give the server's --data-dir.")
    _check_apart(settings)
    busy = f"A server, or another command, holds the data folder {path}. Stop it first."
    with folder.held(path, busy), ExitStack() as stack:
        folder.check_restored(path)
        database = None
        if settings.database_url:
            database = stack.enter_context(closing(locate.database(settings.database_url)))
        source = _source(path, database)
        vault: Blobs = stack.enter_context(closing(OwnFolder(path / VAULT)))
        store = vault
        if settings.storage_url:
            store = stack.enter_context(closing(open_blobs(settings)))
        with store_mark.faults_explained(store):
            return _Move(settings, source, database, vault, store).run()


def _check_apart(settings: Settings) -> None:
    place = settings.storage_url and parse_storage_url(settings.storage_url)
    if isinstance(place, Path) and place.resolve().is_relative_to(settings.data_dir.resolve()):
        raise CannotStart("Setting storage_url: the store must be outside the data folder.")


def _source(path: Path, database: "LedgerDatabase | None") -> BlockingLedger:
    """An earlier move, or the first start, may have put the ledger in the database already."""
    has_own = (path / LEDGER).exists() and not (path / MOVED).exists()
    if database and not has_own and database.is_used():
        return database
    folder.check_not_moved(path)
    ledger = locate.ledger_in(path)
    SqliteLedger(ledger.path).close()  # Brings it to the format that the database will have.
    ledger.check_sound()
    return ledger


class _Move:
    def __init__(
        self,
        settings: Settings,
        source: BlockingLedger,
        database: "LedgerDatabase | None",
        vault: Blobs,
        store: Blobs,
    ) -> None:
        self._settings, self._source, self._vault, self._store = settings, source, vault, store
        self._database = database if isinstance(source, LedgerFile) else None
        self._note = settings.data_dir / MOVING

    def run(self) -> Moved:
        source, database, store = self._source, self._database, self._store
        move_id = self._id()
        self._check_key()
        is_due = database is not None and database.ask(database.check_room_for, move_id)
        files = self._files_to_copy()
        if files is not None:
            with store_mark.errors_explained(store):
                self._check_store_is_free(files)
                store.prepare()
                store_mark.probe(store)

        if not self._note.exists():
            folder.write_durably(self._note, f"{move_id}\n{self._destination()}\n")
        ledger_id = source.change(facts.put_if_missing, LEDGER_ID, new_id())
        if database:
            database.change(database.claim, move_id, ledger_id)
        present = set(self._vault.names()) & set(files or ())
        if is_due or not database:  # Otherwise nodes may have worked there since.
            self._copy(present)
            trio.run(partial(store_mark.assign, database or source, store, replace=True))
        if database:
            source.ask(lambda rows: database.change(database.fill, rows, move_id))
        self._release_folder()
        if files is None:
            return Moved(database is not None, None)
        return Moved(database is not None, len(present), len(source.file_ids("stored") - present))

    def _release_folder(self) -> None:
        if self._database:
            self._note.rename(self._note.with_name(MOVED))
        else:
            self._note.unlink()
        folder.sync(self._note.parent)

    def _destination(self) -> str:
        url, store = self._settings.database_url, self._settings.storage_url
        places = [url and f"the database {shown(url)}", store and f"the store {store}"]
        return " and ".join(place for place in places if place)

    def _id(self) -> str:
        if not self._note.exists():
            return new_id()
        move_id, destination = folder.read_note(self._note)
        if destination != self._destination():
            folder.check_whole(self._note.parent)
        return move_id

    def _check_key(self) -> None:
        """The settings that we print must work. It also shows that the database is this node's."""
        key_file = keys.path_of(self._settings)
        recorded = self._source.ask(keys.recorded_in)
        if recorded and keys.find(key_file, recorded).path != key_file:
            raise CannotStart("A key rotation is unfinished. Run tympan key rotate first.")

    def _files_to_copy(self) -> set[str] | None:
        """None if no file must move. Half-written ones are included, as recovery may adopt them."""
        recorded = self._source.ask(facts.get, STORE_MARK)
        mark = recorded.encode() if recorded else None
        if mark and self._store.read_mark() == mark:
            return None
        if mark and self._vault.read_mark() != mark:
            raise CannotStart(
                "This ledger's files are neither in the data folder nor in "
                f"{self._store.place}. Give the storage_url that the server has. To change from "
                "one store to another, restore a backup to it."
            )
        return None if self._store is self._vault else self._source.file_ids("stored", "reserved")

    def _check_store_is_free(self, ours: set[str]) -> None:
        """Refuse a store that is in use. It may hold our own files, left by an abandoned move."""
        if mark := self._store.read_mark():
            if is_free := self._note.exists():
                store_mark.check_whose(mark, self._source.ask(facts.get, LEDGER_ID), self._store)
        else:
            is_free = ours.issuperset(store_mark.blobs_in(self._store))
        if not is_free:
            raise CannotStart(
                f"The store {self._store.place} is in use: it has a {MARK}, or files that are not "
                "this folder's. A move replaces nothing. Name an empty folder or prefix."
            )

    def _copy(self, names: Iterable[str]) -> None:
        def copy(name: str) -> None:
            try:
                copy_blob(self._vault, self._store, name)
            except FileExistsError:
                raise CannotStart(
                    f"The store {self._store.place} has another file named {name}. Delete that, "
                    "and run this again."
                ) from None
            self._store.make_durable(name)  # It may be one that an interrupted move has left.

        with store_mark.errors_explained(self._store), ThreadPoolExecutor(COPIERS) as copiers:
            list(copiers.map(copy, names))
