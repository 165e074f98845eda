"""Closes the pairs that will never get a job, and deletes their files.

A pair lapses when it expires or loses its authority. It is a stray when the request that was
filling it has ended without tidying up, as after a crash.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
import trio

from ..problems import AuthorityChanged
from ..store import Store
from ..store.ledger import pairs
from ..store.ledger.pairs import DEAD, PENDING, Pair, State
from ..waiting import on_trio_clock
from . import closing
from .current_authority import confirm_authority


class PairCleanup:
    def __init__(self, store: Store) -> None:
        self._store, self._ledger, self._settings = store, store.ledger, store.settings
        self._uploads: dict[str, trio.CancelScope] = {}
        self._in_hand: set[str] = set()

    async def at_start(self) -> None:
        await self._ledger.write(closing.clear_strays, self._store.node)
        await self._store.vault.purge()

    async def sweep(self) -> None:
        """Close the pairs that have expired or lost their authority, and tidy after requests."""
        node = self._store.node

        def is_needed(conn: sa.Connection) -> bool:
            return any(
                closing.is_stray(pair, node, self._in_hand)
                or (pair.id in self._uploads if pair.state in DEAD else self._lapse(conn, pair))
                for pair in pairs.unbound(conn)
            )

        def close(conn: sa.Connection) -> list[str]:
            closing.clear_strays(conn, node, self._in_hand)
            for pair in pairs.unbound(conn):
                if pair.state in PENDING and (state := self._lapse(conn, pair)):
                    closing.close(conn, pair, state)
            return [pair.id for pair in pairs.unbound(conn) if pair.state in DEAD]

        if await self._ledger.read(is_needed):
            await self.clean(await self._ledger.write(close))

    @contextmanager
    def sparing(self, pair_or_file_id: str) -> Iterator[str]:
        """Keep the sweep from taking it for a stray, while a request is still working on it."""
        self._in_hand.add(pair_or_file_id)
        try:
            yield pair_or_file_id
        finally:
            self._in_hand.remove(pair_or_file_id)

    @contextmanager
    def upload_window(self, pair: Pair) -> Iterator[None]:
        """Leaves the block when the pair expires, or is cleaned."""
        window = self._uploads[pair.id] = trio.CancelScope(deadline=on_trio_clock(pair.expires_at))
        try:
            with window:
                yield
        finally:
            if self._uploads.get(pair.id) is window:
                del self._uploads[pair.id]

    def _lapse(self, conn: sa.Connection, pair: Pair) -> State | None:
        if pair.expires_at <= time.time():
            return "expired"
        try:
            confirm_authority(conn, self._settings, pair)
        except AuthorityChanged:
            return "revoked"
        return None

    async def clean(self, pair_ids: list[str]) -> None:
        """Cut off the uploads to pairs that have been closed, and delete their files."""
        for pair_id in pair_ids:
            if window := self._uploads.get(pair_id):
                window.cancel()
        await self._store.vault.purge()
