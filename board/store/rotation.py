"""Replaces the master key, by wrapping every key that it wraps anew. Blocks.

1. The new key is written beside the old one.
2. One transaction rewraps everything. Before it the old key opens the folder, and after it the new.
3. What the old key wrapped is scrubbed from the folder.
4. The new key takes the old one's place.

A key is on disk for every state of the ledger, and a start tries both. A rotation that finds
step 2 done goes on from step 3.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from ..problems import CannotStart
from ..settings import Settings
from . import direct, folder, keys
from .schema import files, master_keys
from .sqlite import SqliteLedger


@dataclass(frozen=True)
class Rotated:
    version: int
    key_file: Path
    resumed: bool
    retired: Path | None
    snapshots: list[Path]  # Those that were deleted.


def rotate(settings: Settings, new_key_file: Path | None = None) -> Rotated:
    """With `new_key_file` the old file is only read, and the new one is used as it is, or made."""
    ledger = direct.ledger_in(settings.data_dir)
    busy = (
        f"A server, or another rotation, holds the data folder {settings.data_dir}. Stop the "
        "server, rotate, and start it again. Nothing was changed."
    )
    with folder.held(settings.data_dir, busy):
        SqliteLedger(ledger).close()  # A format that we do not know may wrap keys in other places.
        with direct.transaction(ledger) as conn:
            recorded = keys.recorded_in(conn)
        if recorded is None:
            raise CannotStart("This data folder has no key yet. The first start makes one.")
        current = Path(os.path.realpath(keys.path_of(settings)))
        coming = new_key_file or keys.successor_of(current)

        resumed = coming.exists() and recorded.opens_with(keys.read(coming))
        if (
            resumed
            and new_key_file
            and current.exists()
            and keys.read(current) == keys.read(coming)
        ):
            raise CannotStart(f"{new_key_file} holds the present key, and not a new one.")
        if not resumed:
            old = keys.find(current, recorded)
            _write_new_key(old, coming, replacing=new_key_file is None)
            recorded = _rewrap(ledger, recorded, old.key, keys.read(coming))
        snapshots = _scrub(ledger)
        retired = None
        if new_key_file is None:
            if not keys.lives_in_folder(settings):
                retired = _retire(current, recorded.version - 1)
            coming.replace(current)
            folder.sync(current.parent)
    return Rotated(recorded.version, new_key_file or current, resumed, retired, snapshots)


def _write_new_key(old: keys.Found, path: Path, replacing: bool) -> None:
    like = old.path.stat()
    try:
        if replacing:
            # A file that is mounted by itself cannot be replaced, which must show before step 2.
            folder.write_durably(old.path, keys.encode(old.key), like)
            for unfinished in (old.path, path):
                folder.remove_drafts(unfinished)
        if not path.exists():
            folder.write_durably(path, keys.encode(os.urandom(keys.KEY_BYTES)), like)
    except OSError as error:
        place = old.path if replacing else path
        raise CannotStart(
            f"Cannot write the key file {place}: {error.strerror}. Nothing was changed. Name a "
            "file that holds a new key, or one that can be made, with --new-key-file."
        ) from None
    folder.sync(path)  # One that was given to us may not have reached the disk.
    folder.sync(path.parent)


def _rewrap(ledger: Path, recorded: keys.Recorded, old: bytes, new: bytes) -> keys.Recorded:
    """We hold the folder, so no file comes or goes between the reading and the writing."""

    def rewrapped(wrapped: bytes) -> bytes:
        return aes_key_wrap(new, aes_key_unwrap(old, wrapped))

    renewed = keys.Recorded(recorded.version + 1, rewrapped(recorded.wrapped_ledger_key))
    changes = []
    with direct.transaction(ledger) as conn:
        for file_id, wrapped in conn.execute(sa.select(files.c.id, files.c.wrapped_key)):
            with suppress(InvalidUnwrap):  # No key opens a damaged row, before or after.
                changes.append({"file": file_id, "wrapped_key": rewrapped(wrapped)})
    with direct.transaction(ledger, write=True) as conn:
        if changes:
            change = files.update().where(files.c.id == sa.bindparam("file"))
            conn.execute(change.values(key_version=renewed.version), changes)
        conn.execute(master_keys.delete())
        conn.execute(master_keys.insert(), vars(renewed))
    return renewed


def _scrub(ledger: Path) -> list[Path]:
    """Old wrapped keys linger in free pages, in the log, and in the copies that migrations made."""
    snapshots = sorted(ledger.parent.glob(f"{ledger.name}.format-*"))
    try:
        for snapshot in snapshots:
            snapshot.unlink()
        folder.sync(ledger.parent)
        with direct.connected(ledger) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise CannotStart("Another program is reading the ledger.")
    except (CannotStart, OSError) as error:
        raise CannotStart(
            f"{error}\nThe new key is in use and nothing is lost, but traces of the old one "
            "remain. Run the same command again."
        ) from None
    return snapshots


def _retire(current: Path, version: int) -> Path | None:
    """A key that is kept apart may be the only one to old backups, or to another data folder."""
    if not current.exists():
        return None
    key, path = keys.read(current), current.with_name(f"{current.name}.retired-{version}")
    while path.exists() and keys.read(path) != key:
        path = path.with_name(f"{path.name}+")
    folder.write_durably(path, keys.encode(key), current.stat())
    return path
