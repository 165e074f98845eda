"""Keeps many files end to end, in vault files of one size that are called blocks.

Each vault file costs two writes to the ledger and a sync of the disk, which would be most of the
cost of a small invoice. And a vault file can only be read whole, whereas a large archive must be
read in slices. Blocks serve both.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..basics import MIB
from ..problems import OutputLost
from ..store.ledger.files import File
from ..store.vault import Vault
from .drafts import Drafts

BLOCK_BYTES = MIB

# Each is a row of blocks: what was uploaded, what was read from it, and the pages of its scans.
Series = Literal["upload", "readings", "pictures"]


class Slice(NamedTuple):
    series: Series
    start: int
    length: int

    def part(self, start: int, length: int) -> "Slice":
        return Slice(self.series, self.start + start, length)


class BlockWriter:
    def __init__(self, drafts: Drafts, series: Series) -> None:
        self._drafts, self._series = drafts, series
        self._pending, self._blocks = bytearray(), 0
        self.length = 0

    async def append(self, data: bytes) -> Slice:
        place = Slice(self._series, self.length, len(data))
        self.length += len(data)
        self._pending += data
        while len(self._pending) >= BLOCK_BYTES:
            await self._store_block()
        return place

    async def finish(self) -> None:
        if self._pending:
            await self._store_block()

    async def _store_block(self) -> None:
        block = bytes(self._pending[:BLOCK_BYTES])
        del self._pending[:BLOCK_BYTES]
        await self._drafts.put(f"{self._series}-{self._blocks}", block)
        self._blocks += 1


class RunFiles:
    """Reads a run's files. It keeps the last block, so slices that follow each other are cheap."""

    def __init__(self, vault: Vault, held: Mapping[str, File]) -> None:
        self._vault, self.held = vault, dict(held)
        self._last_name, self._last_block = "", b""

    async def whole(self, name: str) -> bytes:
        if name not in self.held:
            raise OutputLost(f"The run's stored file {name} is missing.")
        return await self._vault.read(self.held[name])

    async def read(self, wanted: Slice) -> bytes:
        pieces, at, end = [], wanted.start, wanted.start + wanted.length
        while at < end:
            number, offset = divmod(at, BLOCK_BYTES)
            if (name := f"{wanted.series}-{number}") != self._last_name:
                self._last_name, self._last_block = name, await self.whole(name)
            pieces.append(self._last_block[offset : offset + end - at])
            at += BLOCK_BYTES - offset
        return b"".join(pieces)
