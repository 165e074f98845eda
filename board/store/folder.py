"""The data folder: private, and held by one server at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..basics import new_id
from ..problems import CannotStart


def make_private(path: Path) -> None:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o077:
            path.chmod(0o700)
    except OSError as error:
        raise CannotStart(f"Cannot use the folder {path}: {error.strerror}.") from None


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The kernel frees the lock however the process ends."""
    descriptor = os.open(folder / "server.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotStart(f"Another server already holds the data folder {folder}.") from None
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
