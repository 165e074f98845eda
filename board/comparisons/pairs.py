"""A pair's life: reserved before any byte is accepted, filled, sealed, and cleaned if it fails.

A generation is one try at uploading both sources. If any part of it fails, all of it is deleted.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Annotated, Literal

import sqlalchemy as sa
import trio
from pydantic import AfterValidator, Field

from ...supervisor.parser.messages import SOURCE_LIMITS
from ..accounts.credentials import Caller
from ..basics import MIB, new_id
from ..jobs.gates import Gate
from ..logs import surviving
from ..problems import (
    AuthorityChanged,
    CompareQuotaExceeded,
    Conflict,
    DigestMismatch,
    InvalidRequest,
    NotFound,
    RequestTimeout,
    TooLarge,
)
from ..store import Store
from ..store.ledger import files, pairs
from ..store.ledger.files import File
from ..store.ledger.pairs import DEAD, PENDING, Pair, State
from ..store.vault import Source
from ..validation import Line, Model
from ..waiting import on_trio_clock
from . import authority, closing, quotas
from .goals import DEFAULT_GOAL
from .standing import confirm_standing, read_standing

Side = Literal["invoice", "order"]
SIDES: tuple[Side, ...] = ("invoice", "order")


class Announcement(Model):
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
    length: int = Field(ge=1, strict=True)


class PairChoices(Model):
    profile: Line | None = Field(None, description="auto or strict; else the server's default")
    goal: Line | None = Field(None, description="The id of the goal that the job counts under")


class NewPair(PairChoices):
    invoice: Announcement
    order: Announcement


def owned_pair(conn: sa.Connection, owner_id: str, pair_id: str) -> Pair:
    pair = pairs.find(conn, id=pair_id, owner_id=owner_id)
    if pair is None or pair.state == "deleted":
        raise NotFound("There is no such pair.")
    return pair


def usable_pair(conn: sa.Connection, caller: Caller, pair_id: str) -> Pair:
    """A pair that is still pending, in the hands of the session that reserved it."""
    pair = owned_pair(conn, caller.id, pair_id)
    if pair.state == "revoked" or pair.credential_id != caller.credential.id:
        raise AuthorityChanged("The pair was reserved under another session, token or goal.")
    if pair.state not in PENDING:
        raise Conflict(f"The pair is {pair.state}. Reserve a new one.", state=pair.state)
    if pair.expires_at <= time.time():
        raise Conflict("The pair has expired. Reserve a new one.", state="expired")
    return pair


class Pairs:
    def __init__(self, store: Store, gate: Gate) -> None:
        self._store, self._ledger, self._settings = store, store.ledger, store.settings
        self._gate = gate
        self._uploads: dict[str, trio.CancelScope] = {}
        self._in_hand: set[str] = set()

    async def reserve(self, caller: Caller, request: PairChoices, pair_id: str = "") -> Pair:
        """Without announced digests this is the one-step form, whose upload follows at once."""
        settings, offered = self._settings, self._settings.compare_profiles
        profile = request.profile or offered[0]
        if profile not in offered:
            raise InvalidRequest(f"profile: this server offers {', '.join(offered)}.")
        announced = request.model_dump(include={"invoice", "order"}) or None
        for side, announcement in (announced or {}).items():
            _check_size(profile, side, announcement["length"])
        length = sum(announcement["length"] for announcement in (announced or {}).values())
        goal_id = None if request.goal == DEFAULT_GOAL else request.goal

        def insert(conn: sa.Connection) -> Pair:
            standing = read_standing(conn, settings, caller.credential.id, goal_id)
            if standing is None:
                raise NotFound("There is no such goal.") if goal_id else AuthorityChanged()
            closes_at = authority.upload_window(standing, settings.upload_window_seconds)
            self._store.check_storage_quota(conn, caller.id, length)
            charged = pairs.charged(conn)
            quotas.check_reservation(charged, caller.id, settings)
            if announced is None:
                quotas.check_upload(charged, caller.id, settings)
            pair = Pair(
                *(pair_id or new_id(), caller.id, caller.credential.id, goal_id),
                node=self._store.node,
                profile=profile,
                announced=announced,
                terms=asdict(standing.terms),
                created_at=standing.now,
                expires_at=closes_at,
            )
            pairs.insert(conn, pair)
            return pair

        self._gate.check_open(caller.id)
        await self._store.check_disk()
        try:
            return await self._ledger.write(insert)
        except CompareQuotaExceeded:
            self._gate.count_refusal("quota", caller.id)
            raise

    async def upload(self, caller: Caller, pair_id: str, side: Side, source: Source) -> Pair:
        """Stream one source into the vault. The second one seals the pair."""
        file = self._store.vault.mint(caller.id, pair_id, side)
        await self._store.check_disk()
        with self.holding(file.id):
            pair = await self._ledger.write(self._claim, caller, file)
            return await self._receive(pair, file, _bounded(source, pair, side))

    async def _receive(self, pair: Pair, file: File, source: Source) -> Pair:
        window = self._uploads[pair.id] = trio.CancelScope(deadline=on_trio_clock(pair.expires_at))
        try:
            with window:
                file = await self._store.vault.publish_stream(file, source)
                _check_arrival(pair, file)
                return await self._ledger.write(self._accept, file)
            if pair.expires_at > time.time() + 0.1:
                raise Conflict("The pair was deleted or revoked during the upload.")
            raise RequestTimeout("The pair's upload window has closed. Reserve a new pair.")
        except BaseException:
            with trio.CancelScope(shield=True), surviving("cleaning a failed upload"):
                await self._ledger.write(closing.fail_generation, pair.id, file.id)
                await self._store.vault.purge()
            raise
        finally:
            if self._uploads.get(pair.id) is window:
                del self._uploads[pair.id]

    async def get(self, caller: Caller, pair_id: str) -> Pair:
        return await self._ledger.read(owned_pair, caller.id, pair_id)

    async def unbound(self, caller: Caller) -> list[Pair]:
        found = await self._ledger.read(pairs.unbound)
        return [pair for pair in found if pair.owner_id == caller.id and pair.state != "deleted"]

    async def delete(self, caller: Caller, pair_id: str) -> None:
        def delete(conn: sa.Connection) -> None:
            pair = owned_pair(conn, caller.id, pair_id)
            if pair.job_id:
                raise Conflict("The pair belongs to a job. Delete the job.", job=pair.job_id)
            closing.close(conn, pair, "deleted")

        await self._ledger.write(delete)
        await self._clean([pair_id])

    async def release(self, caller: Caller, pair_id: str) -> None:
        """Free a one-step pair that did not get its job, whatever stopped it."""
        with trio.CancelScope(shield=True), surviving("freeing a pair"), suppress(Conflict):
            await self.delete(caller, pair_id)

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
            await self._clean(await self._ledger.write(close))

    @contextmanager
    def holding(self, pair_or_file_id: str) -> Iterator[str]:
        """Marks it as in the hands of a request. Afterwards the sweep does what that could not."""
        self._in_hand.add(pair_or_file_id)
        try:
            yield pair_or_file_id
        finally:
            self._in_hand.remove(pair_or_file_id)

    def _lapse(self, conn: sa.Connection, pair: Pair) -> State | None:
        if pair.expires_at <= time.time():
            return "expired"
        try:
            confirm_standing(conn, self._settings, pair)
        except AuthorityChanged:
            return "revoked"
        return None

    async def _clean(self, pair_ids: list[str]) -> None:
        for pair_id in pair_ids:
            if window := self._uploads.get(pair_id):
                window.cancel()
        await self._store.vault.purge()

    def _claim(self, conn: sa.Connection, caller: Caller, file: File) -> Pair:
        pair = usable_pair(conn, caller, file.holder)
        confirm_standing(conn, self._settings, pair)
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
        standing = confirm_standing(conn, self._settings, pair)
        self._store.check_storage_quota(conn, pair.owner_id, file.length or 0)
        files.mark_stored(conn, [file])
        if len(files.held_by(conn, pair.id)) < len(SIDES):
            return pairs.update(conn, pair, arriving=None)
        expires_at = standing.now + authority.SEALED_SECONDS
        return pairs.update(conn, pair, arriving=None, state="sealed", expires_at=expires_at)


def _check_size(profile: str, side: str, length: int) -> None:
    if length > (limit := SOURCE_LIMITS[profile][side]):
        raise TooLarge(f"The {side} may be {limit // MIB} MiB at most in the {profile} profile.")


def _bounded(source: Source, pair: Pair, side: Side) -> Source:
    received = 0

    async def read() -> bytes:
        nonlocal received
        data = await source()
        received += len(data)
        if pair.announced and received > (length := pair.announced[side]["length"]):
            raise DigestMismatch(f"The {side} is longer than the {length} bytes announced.")
        _check_size(pair.profile, side, received)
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
