"""The data folder: private, and held by one server at a time."""

import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..basics import new_id
from ..problems import CannotStart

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


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The kernel frees the lock however the process ends."""
    with _locked(
        folder / "server.lock", 0, f"Another server already holds the data folder {folder}."
    ):
        yield


@contextmanager
def turn_to_open(folder: Path) -> Iterator[None]:
    """SQLite does not wait when two programs turn a new file to WAL at once: one of them fails."""
    busy = f"Another program has been opening the ledger in {folder} for {TURN_SECONDS} s."
    with _locked(folder / "opening.lock", TURN_SECONDS, busy):
        yield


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


def write_durably(path: Path, text: str) -> None:
    """Make a private file that a crash leaves either whole or absent."""
    draft = path.with_name(f".{path.name}.{new_id()}")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(path)
    parent = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(parent)
    finally:
        os.close(parent)


def node_name(folder: Path, wanted: str | None) -> str:
    """Open jobs and processes are found by node, so the name is fixed by the first start."""
    path = folder / "node"
    if not path.exists():
        write_durably(path, f"{wanted or new_id()[:8]}\n")
    name = path.read_text().strip()
    if wanted not in (None, name):
        raise CannotStart(f"Setting node: the data folder {folder} belongs to the node {name}.")
    return name
