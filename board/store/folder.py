"""The data folder: the names of its files, its locks, and how to write to it durably.

Only the server's account may read the folder, and only one server may use it at a time. A restore
or a move leaves a note in the folder while it works, and nothing starts until that note is gone.
"""

import errno
import fcntl
import glob
import os
import stat
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..basics import new_id
from ..problems import CannotStart

LEDGER, VAULT, KEY, NODE = "ledger.sqlite3", "vault", "master.key", "node"
SERVER_LOCK, OPENING_LOCK = "server.lock", "opening.lock"
UNFINISHED = "restore.unfinished"
MOVING, MOVED = "move.unfinished", "moved"

TURN_SECONDS = 60


def make_private(path: Path) -> None:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = path.stat().st_mode
        if mode & stat.S_ISVTX:  # Making /tmp private would break every other program.
            raise CannotStart(f"The folder {path} is shared. Name a folder of its own inside it.")
        if mode & 0o077:
            path.chmod(0o700)
    except OSError as error:
        raise CannotStart(f"Cannot use the folder {path}: {error.strerror}.") from None


def check_whole(folder: Path) -> None:
    check_restored(folder)
    if os.path.exists(note := folder / MOVING):
        raise CannotStart(
            f"A move of {folder} to {read_note(note)[1]} has not finished. If it was interrupted, "
            f"run the same command again. To give it up, delete {note} and empty the targets."
        )


def check_restored(folder: Path) -> None:
    if os.path.exists(folder / UNFINISHED):
        raise CannotStart(
            f"A restore into {folder} has not finished. If it was interrupted, run it again."
        )


def check_not_moved(folder: Path) -> None:
    if os.path.exists(note := folder / MOVED):
        raise CannotStart(
            f"{folder} was moved to {read_note(note)[1]}, so a ledger in it is out of date. Give "
            "the settings that the move printed."
        )


def read_note(path: Path) -> tuple[str, str]:
    """A move's id, and where it leads."""
    move_id, _, destination = path.read_text().strip().partition("\n")
    return move_id, destination


def held(folder: Path, busy: str | None = None) -> AbstractContextManager[None]:
    """Lock the folder against other servers. The kernel frees the lock if the process dies."""
    busy = busy or f"Another server already holds the data folder {folder}."
    return _locked(folder / SERVER_LOCK, 0, busy)


def turn_to_open(folder: Path) -> AbstractContextManager[None]:
    """SQLite does not wait when two programs turn a new file to WAL at once: one of them fails."""
    busy = f"Another program has been opening the ledger in {folder} for {TURN_SECONDS} s."
    return _locked(folder / OPENING_LOCK, TURN_SECONDS, busy)


@contextmanager
def _locked(path: Path, patience: float, busy: str) -> Iterator[None]:
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    except OSError as error:
        raise CannotStart(f"Cannot use the folder {path.parent}: {error.strerror}.") from None
    give_up = time.monotonic() + patience
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= give_up:
                    raise CannotStart(busy) from None
                time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def create_private(path: Path) -> Iterator[BinaryIO]:
    """A new file, whose content is on the disk when the block ends."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_durably(
    path: Path, text: str, like: os.stat_result | None = None, *, replace: bool = True
) -> None:
    """Make a private file that a crash leaves either whole or absent.

    It takes the owner and the readers of `like`, so that a server can read what root has written.
    """
    draft = path.with_name(f".{path.name}.{new_id()}")
    try:
        with create_private(draft) as file:
            if like:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), like.st_uid, like.st_gid)
                    os.fchmod(file.fileno(), like.st_mode & 0o640)
            file.write(text.encode())
        if replace:
            draft.rename(path)
        else:
            path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def remove_drafts(path: Path) -> None:
    """Delete the half-written copies of a file that a crash in `write_durably` has left."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * len(new_id())}"):
        draft.unlink()


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EINVAL):  # Those have nothing to write.
            raise
    finally:
        os.close(descriptor)


def node_name(folder: Path, wanted: str | None) -> str:
    """This node's name. The first start fixes it, because open jobs are found by that name."""
    path = folder / NODE
    if not path.exists():
        write_durably(path, f"{wanted or new_id()[:8]}\n")
    name = path.read_text().strip()
    if wanted not in (None, name):
        raise CannotStart(f"Setting node: the data folder {folder} belongs to the node {name}.")
    return name
