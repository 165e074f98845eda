"""Replaces the master key. Every key that the old one wrapped is wrapped with the new one. Blocks.

1. The new key is written to a file beside the old one.
2. One transaction wraps all keys again. From its commit on, only the new key opens the ledger.
3. What the old key had wrapped is removed from the ledger's free pages and snapshots.
4. The new key file replaces the old one.

A crash loses nothing, because both keys are on disk until the end and a start tries both. If the
command is run again and finds step 2 done, it goes on from step 3.
"""

import os
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from ...basics import new_id
from ...problems import CannotStart, Problem
from ...settings import Settings
from .. import folder, keys
from ..ledger import nodes
from ..ledger.nodes import Node
from ..ledger.schema import files, master_keys
from . import locate
from .blocking_ledger import BlockingLedger

LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class Rotated:
    version: int
    key_file: Path
    resumed: bool
    retired: Path | None
    snapshots: list[Path | str]  # Those that were deleted.


def rotate(settings: Settings, new_key_file: Path | None = None) -> Rotated:
    """With `new_key_file` the old file is only read, and the new one is used as it is, or made."""
    busy = (
        f"A server, or another rotation, holds the data folder {settings.data_dir}. Stop the "
        "server, rotate, and start it again. Nothing was changed."
    )
    with (
        locate.ledger_of(settings) as ledger,
        folder.held(settings.data_dir, busy) if settings.data_dir.exists() else nullcontext(),
    ):
        if (recorded := ledger.ask(keys.recorded_in)) is None:
            raise CannotStart("This ledger has no key yet. The first start makes one.")
        current = Path(os.path.realpath(keys.path_of(settings)))
        coming = new_key_file or keys.successor_of(current)

        resumed = coming.exists() and recorded.opens_with(keys.read(coming))
        given_key_opens = resumed and new_key_file is not None
        if given_key_opens and current.exists() and keys.read(current) == keys.read(coming):
            raise CannotStart(f"{new_key_file} holds the present key, and not a new one.")
        if not resumed:
            old = keys.find(current, recorded)
            quiet = _stopped_nodes(ledger, settings.node_silence_seconds)
            _write_new_key(old, coming, replacing=new_key_file is None)
            recorded = _rewrap(ledger, quiet, recorded, old.key, keys.read(coming))
        snapshots = _erase_old_keys(ledger)
        retired = None
        if new_key_file is None:
            if ledger.shared or not keys.lives_in_folder(settings):
                retired = _retire(current, recorded.version - 1)
            coming.replace(current)
            folder.sync(current.parent)
    return Rotated(recorded.version, new_key_file or current, resumed, retired, snapshots)


def _stopped_nodes(ledger: BlockingLedger, patience: float) -> list[Node]:
    """Raises if a node is serving. A dead one may be listed so too, but its heartbeat has ended."""
    listed, give_up = ledger.ask(nodes.everyone), time.monotonic() + patience
    while any(node.state == "serving" for node in listed) and time.monotonic() < give_up:
        time.sleep(LOOK_SECONDS)
        listed = ledger.ask(_check_still_stopped, listed)
    return listed


def _check_still_stopped(conn: sa.Connection, before: list[Node]) -> list[Node]:
    listed = nodes.everyone(conn)
    if any(node.state == "serving" and node not in before for node in listed):
        serving = ", ".join(node.name for node in listed if node.state == "serving")
        raise CannotStart(
            f"These nodes are serving: {serving}. Stop every node, rotate, and start them again "
            "with the new key. The key was not changed."
        )
    return listed


def _write_new_key(old: keys.FoundKey, path: Path, replacing: bool) -> None:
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


def _rewrap(
    ledger: BlockingLedger, quiet: list[Node], recorded: keys.RecordedKey, old: bytes, new: bytes
) -> keys.RecordedKey:
    def rewrapped(wrapped: bytes) -> bytes:
        try:
            return aes_key_wrap(new, aes_key_unwrap(old, wrapped))
        except InvalidUnwrap:  # No key opens a damaged row, before or after.
            return wrapped

    def wrapped_keys(conn: sa.Connection) -> dict[str, bytes]:
        ledger.lift_time_limits(conn)
        return dict(conn.execute(sa.select(files.c.id, files.c.wrapped_key)).all())

    renewed = keys.RecordedKey(recorded.version + 1, rewrapped(recorded.wrapped_ledger_key))
    found = ledger.ask(wrapped_keys)
    changes = [{"file": name, "wrapped_key": rewrapped(key)} for name, key in found.items()]

    def replace_all(conn: sa.Connection) -> None:
        for node in _check_still_stopped(conn, quiet):
            if node.state in ("serving", "silent"):  # If it lives, its next beat makes it exit.
                nodes.put(conn, replace(node, run=new_id()))
        if keys.recorded_in(conn) != recorded or wrapped_keys(conn) != found:
            raise CannotStart("A node, or another rotation, is at work. The key was not changed.")
        if changes:
            change = files.update().where(files.c.id == sa.bindparam("file"))
            conn.execute(change.values(key_version=renewed.version), changes)
        conn.execute(master_keys.delete())
        conn.execute(master_keys.insert(), vars(renewed))
        ledger.refuse_older_keys(conn, renewed.version)

    ledger.change(replace_all)
    return renewed


def _erase_old_keys(ledger: BlockingLedger) -> list[Path | str]:
    """Old wrapped keys linger in free pages, in the log, and in the copies that migrations made."""
    try:
        return ledger.erase_old_data()
    except (CannotStart, OSError, Problem) as error:
        raise CannotStart(
            f"{error}\nThe new key is in use and nothing is lost, but traces of the old one "
            "remain. Run the same command again."
        ) from None


def _retire(current: Path, version: int) -> Path | None:
    """Keep a copy of the old key. Old backups, or another data folder, may still need it."""
    if not current.exists():
        return None
    key, path = keys.read(current), current.with_name(f"{current.name}.retired-{version}")
    while path.exists() and keys.read(path) != key:
        path = path.with_name(f"{path.name}+")
    folder.write_durably(path, keys.encode(key), current.stat())
    return path
