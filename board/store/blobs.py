"""Where the vault's ciphertext lives: one private folder, reached through a held descriptor.

Every method blocks.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..basics import KIB
from ..problems import CannotStart
from .folder import make_private

PIECE = 256 * KIB


class Blobs:
    def __init__(self, path: Path) -> None:
        if path.is_symlink():
            raise CannotStart(f"The vault {path} is a link. It must be a real folder.")
        make_private(path)
        self._folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)

    def close(self) -> None:
        os.close(self._folder)

    def create(self, name: str) -> BinaryIO:
        """Never overwrites. A half-written blob is harmless, as it does not decrypt."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
        return open(os.open(name, flags, 0o600, dir_fd=self._folder), "wb")

    def make_durable(self, name: str) -> None:
        with self.open(name) as blob:
            os.fsync(blob.fileno())
        os.fsync(self._folder)

    def pieces(self, name: str) -> Iterator[bytes]:
        with self.open(name) as blob:
            while piece := blob.read(PIECE):
                yield piece

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                os.unlink(name, dir_fd=self._folder)
        os.fsync(self._folder)

    def free_bytes(self) -> int:
        disk = os.fstatvfs(self._folder)
        return disk.f_bavail * disk.f_frsize

    def open(self, name: str) -> BinaryIO:
        # O_NONBLOCK, or a pipe put in a blob's place would hang the thread.
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        descriptor = os.open(name, flags, dir_fd=self._folder)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileNotFoundError("not a regular file")
        return open(descriptor, "rb")
