"""Writes and unpacks a backup, which is a plain tar file.

The last member is a manifest with the digest of every other member. A backup that was cut short
has no whole manifest, and so it is refused.
"""

import hashlib
import io
import os
import re
import shutil
import tarfile
import time
from pathlib import Path
from typing import IO, BinaryIO

import pydantic

from ...basics import MIB
from ...problems import CannotStart
from ..folder import KEY, LEDGER, NODE, VAULT, create_private

FORMAT = 1
MANIFEST = "backup.json"
_MEMBER = re.compile("|".join([*map(re.escape, (LEDGER, NODE, KEY)), f"{VAULT}/[0-9a-f]{{1,64}}"]))


class Manifest(pydantic.BaseModel):
    format: int
    program: str
    taken_at: str
    sha256: dict[str, str]


class _Digesting:
    def __init__(self, source: IO[bytes]) -> None:
        self._source, self.digest = source, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self.digest.update(data := self._source.read(size))
        return data


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self.sha256: dict[str, str] = {}

    def add(self, name: str, source: BinaryIO) -> None:
        member = tarfile.TarInfo(name)
        member.mode, member.mtime = 0o600, int(time.time())
        member.size = source.seek(0, os.SEEK_END)
        source.seek(0)
        self._tar.addfile(member, reader := _Digesting(source))
        self.sha256[name] = reader.digest.hexdigest()

    def finish(self, program: str, taken_at: str) -> None:
        manifest = Manifest(format=FORMAT, program=program, taken_at=taken_at, sha256=self.sha256)
        self.add(MANIFEST, io.BytesIO(manifest.model_dump_json(indent=1).encode()))


def unpack(archive: Path, folder: Path) -> Manifest:
    """Write the members into `folder`, durably, and raise unless they are all there and right."""
    found: dict[str, str] = {}
    manifest = None
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                source = tar.extractfile(member) if member.isreg() else None
                if source and member.name == MANIFEST:
                    manifest = Manifest.model_validate_json(source.read())
                elif source and _MEMBER.fullmatch(member.name) and member.name not in found:
                    found[member.name] = _copy(source, folder / member.name)
                else:
                    raise _unfit(archive, "it holds a member that this version does not know")
    except (tarfile.TarError, EOFError, pydantic.ValidationError):
        raise _unfit(archive, "it is cut short, damaged, or some other kind of file") from None
    if manifest is None:
        raise _unfit(archive, "its end is missing")
    if manifest.format > FORMAT:
        raise CannotStart(f"{archive} has a newer format. Use Tympan {manifest.program} or later.")
    for name in sorted({LEDGER, *found, *manifest.sha256}):
        if name not in found or found[name] != manifest.sha256.get(name):
            raise _unfit(archive, f"{name} is missing from it, or does not match its digest")
    return manifest


def _copy(source: IO[bytes], path: Path) -> str:
    reader = _Digesting(source)
    with create_private(path) as file:
        shutil.copyfileobj(reader, file, MIB)
    return reader.digest.hexdigest()


def _unfit(archive: Path, reason: str) -> CannotStart:
    return CannotStart(f"{archive} is not a whole backup: {reason}.")
