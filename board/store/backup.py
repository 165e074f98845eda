"""Copies a data folder as it stood at one moment, while its server goes on working. Blocks.

Vault files never change, but they are deleted. So most are copied first, at leisure. Then
deletions are held off for as long as it takes to copy the ledger and the files that came since.
"""

import io
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..basics import new_id, rfc3339
from ..problems import CannotStart
from ..settings import Settings
from . import direct, holds, keys
from .archive import Writer
from .blobs import OwnFolder
from .folder import KEY, LEDGER, NODE, VAULT, create_private, sync

ROUNDS = 5  # A second is needed only if the hold lapsed, and each has less to copy than the last.


@dataclass(frozen=True)
class Taken:
    files: int
    lost: int  # Named by the ledger, but gone from the vault before the backup began.
    key_version: int | None  # None: the folder has no key yet.
    holds_key: bool


def back_up(settings: Settings, target: Path, with_key: bool | None, program: str) -> Taken:
    """With no choice made, the backup holds the key exactly if the data folder does."""
    folder = settings.data_dir
    ledger = direct.ledger_in(folder)
    if target.resolve().is_relative_to(folder.resolve()):
        raise CannotStart("A backup must be kept outside the data folder.")
    _check_free(target)
    if with_key is None:
        with_key = keys.lives_in_folder(settings) and keys.path_of(settings).exists()
    if with_key:
        _key_of(ledger, settings)  # Better refused now than after all the copying.

    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tympan-unfinished-", dir=target.parent) as scratch:
        draft, snapshot = Path(scratch, "draft"), Path(scratch, LEDGER)
        with create_private(draft) as file, tarfile.open(fileobj=file, mode="w") as tar:
            archive = Writer(tar)
            taken_at, lost = _copy_one_moment(folder, snapshot, archive)
            with snapshot.open("rb") as source:
                archive.add(LEDGER, source)
            with suppress(FileNotFoundError), (folder / NODE).open("rb") as source:
                archive.add(NODE, source)
            if with_key and (key := _key_of(snapshot, settings)):
                archive.add(KEY, io.BytesIO(keys.encode(key).encode()))
            archive.finish(program, taken_at)
        with direct.transaction(snapshot) as conn:
            recorded = keys.recorded_in(conn)
        files = len(direct.stored_files(snapshot)) - lost
        _check_free(target)
        draft.rename(target)
    sync(target.parent)
    return Taken(files, lost, recorded.version if recorded else None, KEY in archive.sha256)


def _check_free(target: Path) -> None:
    if target.exists() or target.is_symlink():
        raise CannotStart(f"{target} exists already, and a backup replaces nothing.")


def _key_of(ledger: Path, settings: Settings) -> bytes | None:
    with direct.transaction(ledger) as conn:
        recorded = keys.recorded_in(conn)
    return keys.find(keys.path_of(settings), recorded).key if recorded else None


def _copy_one_moment(folder: Path, snapshot: Path, archive: Writer) -> tuple[str, int]:
    """Gives the time of the snapshot, and how many of its files the vault itself has lost."""
    ledger = folder / LEDGER
    _copy_files(folder, direct.stored_files(ledger), archive)
    for _ in range(ROUNDS):
        with _deletions_held(ledger):
            taken_at = str(rfc3339(time.time()))
            snapshot.unlink(missing_ok=True)
            with (
                create_private(snapshot),
                direct.connected(ledger, snapshot.parents[1]) as connection,
            ):
                # Unlike a copy of the pages, this leaves out the keys of deleted files.
                connection.execute("VACUUM INTO ?", [str(snapshot)])
            missing = _copy_files(folder, direct.stored_files(snapshot), archive)
        if not missing or missing <= direct.stored_files(ledger):
            return taken_at, len(missing)
    raise CannotStart("Files were deleted faster than they could be copied. Try again.")


@contextmanager
def _deletions_held(ledger: Path) -> Iterator[None]:
    """A full or read-only disk takes no hold, and is still worth a backup: it deletes little."""
    holder = new_id()
    try:
        with suppress(CannotStart, OSError), direct.transaction(ledger, write=True) as conn:
            holds.take(conn, holder)
        yield
    finally:
        with suppress(CannotStart, OSError), direct.transaction(ledger, write=True) as conn:
            holds.release(conn, holder)


def _copy_files(folder: Path, ids: set[str], archive: Writer) -> set[str]:
    """Add those that the archive lacks. Gives those that were not there to be copied."""
    wanted = sorted(name for name in ids if f"{VAULT}/{name}" not in archive.sha256)
    missing: set[str] = set()
    if not wanted:  # There may be no vault yet.
        return missing
    with closing(OwnFolder(folder / VAULT)) as blobs:
        for name in wanted:
            try:
                with blobs.open(name) as blob:
                    archive.add(f"{VAULT}/{name}", blob)
            except FileNotFoundError:
                missing.add(name)
    return missing
