"""Reserving, finding and deleting pairs.

A pair is an invoice and an order on their way to one comparison. It is reserved before any byte is
accepted, so that the quotas are checked first and every uploaded byte already has an owner.
"""

import time
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Literal

import sqlalchemy as sa
import trio
from pydantic import AfterValidator, Field

from ...supervisor.parser.messages import SOURCE_LIMITS
from ..accounts.credentials import Caller
from ..basics import MIB, new_id
from ..failure_points import reach_in_thread
from ..jobs.gates import Gate
from ..logs import surviving
from ..problems import (
    AuthorityChanged,
    CompareQuotaExceeded,
    Conflict,
    InvalidRequest,
    NotFound,
    TooLarge,
)
from ..store import Store
from ..store.ledger import pairs
from ..store.ledger.pairs import PENDING, Pair
from ..validation import Line, Model
from . import authority, closing, quotas
from .cleanup import PairCleanup
from .current_authority import read_authority
from .goals import DEFAULT_GOAL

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


def check_size(profile: str, side: str, length: int) -> None:
    if length > (limit := SOURCE_LIMITS[profile][side]):
        raise TooLarge(f"The {side} may be {limit // MIB} MiB at most in the {profile} profile.")


class Pairs:
    def __init__(self, store: Store, gate: Gate, cleanup: PairCleanup) -> None:
        self._store, self._ledger, self._settings = store, store.ledger, store.settings
        self._gate, self._cleanup = gate, cleanup

    async def reserve(self, caller: Caller, request: PairChoices, pair_id: str = "") -> Pair:
        """Without announced digests this is the one-step form, whose upload follows at once."""
        settings, offered = self._settings, self._settings.compare_profiles
        profile = request.profile or offered[0]
        if profile not in offered:
            raise InvalidRequest(f"profile: this server offers {', '.join(offered)}.")
        announced = request.model_dump(include={"invoice", "order"}) or None
        for side, announcement in (announced or {}).items():
            check_size(profile, side, announcement["length"])
        length = sum(announcement["length"] for announcement in (announced or {}).values())
        goal_id = None if request.goal == DEFAULT_GOAL else request.goal

        def insert(conn: sa.Connection) -> Pair:
            current = read_authority(conn, settings, caller.credential.id, goal_id)
            if current is None:
                raise NotFound("There is no such goal.") if goal_id else AuthorityChanged()
            closes_at = authority.upload_window(current, settings.upload_window_seconds)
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
                terms=asdict(current.terms),
                created_at=current.now,
                expires_at=closes_at,
            )
            pairs.insert(conn, pair)
            reach_in_thread("reservation uncommitted")
            return pair

        self._gate.check_open(caller.id)
        await self._store.check_disk()
        try:
            return await self._ledger.write(insert)
        except CompareQuotaExceeded:
            self._gate.count_refusal("quota", caller.id)
            raise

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
        await self._cleanup.clean([pair_id])

    async def release(self, caller: Caller, pair_id: str) -> None:
        """Free a one-step pair that did not get its job, whatever stopped it."""
        with trio.CancelScope(shield=True), surviving("freeing a pair"), suppress(Conflict):
            await self.delete(caller, pair_id)
