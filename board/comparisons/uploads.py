"""Streams a pair's two sources into the vault.

One try at uploading both is called a generation. If any part of it fails, all of it is deleted.
When both sources have been read back and match what was announced, the pair is sealed.
"""

import time

import sqlalchemy as sa
import trio

from ..accounts.credentials import Caller
from ..failure_points import reach, reach_in_thread
from ..logs import surviving
from ..problems import Conflict, DigestMismatch, RequestTimeout
from ..store import Store
from ..store.ledger import files, pairs
from ..store.ledger.files import File
from ..store.ledger.pairs import Pair
from ..store.vault import Source
from . import authority, closing, quotas
from .cleanup import PairCleanup
from .current_authority import confirm_authority
from .pairs import SIDES, Side, check_size, usable_pair


class PairUploads:
    def __init__(self, store: Store, cleanup: PairCleanup) -> None:
        self._store, self._ledger, self._settings = store, store.ledger, store.settings
        self._cleanup = cleanup

    async def upload(self, caller: Caller, pair_id: str, side: Side, source: Source) -> Pair:
        file = self._store.vault.mint(caller.id, pair_id, side)
        await self._store.check_disk()
        with self._cleanup.sparing(file.id):
            pair = await self._ledger.write(self._claim, caller, file)
            await reach(f"{side} claimed")
            try:
                pair = await self._receive(pair, file, _bounded(source, pair, side))
            except BaseException:
                with trio.CancelScope(shield=True), surviving("cleaning a failed upload"):
                    await self._ledger.write(closing.fail_generation, pair.id, file.id)
                    await self._store.vault.purge()
                raise
        await reach(f"{side} accepted")
        return pair

    async def _receive(self, pair: Pair, file: File, source: Source) -> Pair:
        with self._cleanup.upload_window(pair):
            file = await self._store.vault.publish_stream(file, source)
            await reach(f"{file.name} published")
            _check_arrival(pair, file)
            return await self._ledger.write(self._accept, file)
        if pair.expires_at > time.time() + 0.1:
            raise Conflict("The pair was deleted or revoked during the upload.")
        raise RequestTimeout("The pair's upload window has closed. Reserve a new pair.")

    def _claim(self, conn: sa.Connection, caller: Caller, file: File) -> Pair:
        pair = usable_pair(conn, caller, file.holder)
        confirm_authority(conn, self._settings, pair)
        held = files.roles_of(conn, pair.id)
        if (file.name, "stored") in held:
            raise Conflict(f"The {file.name} has been uploaded already, and cannot change.")
        if (file.name, "reserved") in held:
            raise Conflict(f"The {file.name} is being uploaded already.")
        if pair.announced:
            quotas.check_upload(pairs.charged(conn), caller.id, self._settings)
        if pair.arriving or (pair.state == "reserved" and held):
            raise Conflict("An earlier upload to this pair has not ended yet. Try again shortly.")
        files.reserve(conn, [file])
        generation = pair.generation + (pair.state == "reserved")
        claim = {"generation": generation, "arriving": file.id, "node": self._store.node}
        return pairs.update(conn, pair, state="receiving", **claim)

    def _accept(self, conn: sa.Connection, file: File) -> Pair:
        pair = pairs.find(conn, id=file.holder, arriving=file.id, state="receiving")
        if pair is None:
            raise Conflict("The pair expired, or was deleted or revoked, during the upload.")
        current = confirm_authority(conn, self._settings, pair)
        self._store.check_storage_quota(conn, pair.owner_id, file.length or 0)
        files.mark_stored(conn, [file])
        if len(files.held_by(conn, pair.id)) < len(SIDES):
            return pairs.update(conn, pair, arriving=None)
        expires_at = current.now + authority.SEALED_SECONDS
        pair = pairs.update(conn, pair, arriving=None, state="sealed", expires_at=expires_at)
        reach_in_thread("seal uncommitted")
        return pair


def _bounded(source: Source, pair: Pair, side: Side) -> Source:
    received = 0

    async def read() -> bytes:
        nonlocal received
        data = await source()
        received += len(data)
        if pair.announced and received > (length := pair.announced[side]["length"]):
            raise DigestMismatch(f"The {side} is longer than the {length} bytes announced.")
        check_size(pair.profile, side, received)
        return data

    return read


def _check_arrival(pair: Pair, file: File) -> None:
    if pair.announced is None:
        return
    announced = pair.announced[file.name]
    if file.length != announced["length"]:
        raise DigestMismatch(
            f"The {file.name} has {file.length} bytes, and {announced['length']} were announced."
        )
    if file.sha256 != announced["sha256"]:
        raise DigestMismatch(f"The {file.name}'s SHA-256 is not the one that was announced.")
