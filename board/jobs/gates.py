"""Admission. Nothing awaits between a check and its claim.

That holds for those who wait, too: whoever frees a slot claims it for the next waiter in the same
step. So no slot is ever free that a waiter could use, and a newcomer has nothing to snatch.
"""

import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import trio

from ..logs import log
from ..problems import Cancelled, CapacityExceeded, GateClosed, Interrupted
from ..store.ledger.jobs import Kind
from ..waiting import Signal
from .refusals import Refusals

State = Literal["open", "stopping", "disabled", "unavailable", "paused"]
# `cut_off` shows as `unavailable`, but ends by itself, when the database answers again.
Closure = Literal["stopping", "disabled", "unavailable", "cut_off", "paused"]

# A gate can be closed for several reasons at once. It shows the gravest.
GRAVITY: tuple[Closure, ...] = ("stopping", "cut_off", "disabled", "unavailable", "paused")
CLOSED_STATES = [closure for closure in GRAVITY if closure != "cut_off"]
OWNER_IS_BUSY = "You already have as many exports running as one owner may. Try again shortly."
SLOTS_ARE_BUSY = "Every export slot is in use. Try again shortly."
RETRY_AFTER = 3
MAX_WAITERS = 64
QUIET_SECONDS = 1  # Between log lines about one kind of refusal. Each line has the running total.


@dataclass(eq=False)
class _Waiter:
    owner_id: str
    lease: ExitStack  # Holds the slot from the moment it is claimed, before the waiter wakes.
    slot: int | None = None
    answered: trio.Event = field(default_factory=trio.Event)


class Gate:
    def __init__(
        self, name: Kind, limit: int, per_owner: int, changed: Signal, max_wait: float = 0
    ) -> None:
        self.name, self.limit, self.changed, self.max_wait = name, limit, changed, max_wait
        self.waiting = 0
        self.refused_for: Counter[str] = Counter()
        self.refusals = Refusals()
        self._quiet_until: dict[str, float] = {}
        self._per_owner = per_owner
        self._limiter = trio.CapacityLimiter(limit)
        self._running: Counter[str] = Counter()
        self._held_back: set[str] = set()  # Owners whose exports on other nodes are in the way.
        # Free slots, longest idle first, each with the owner that it last served.
        self._free: dict[int, str | None] = dict.fromkeys(range(limit))
        self._closures: dict[Closure, str] = {}
        self.impounded = 0
        # Owners in the order of their turns, each with their waiters in the order of arrival.
        self._turns: dict[str, list[_Waiter]] = {}

    @property
    def state(self) -> State:
        gravest = self._gravest()
        return "unavailable" if gravest == "cut_off" else gravest or "open"

    @property
    def reason(self) -> str | None:
        return self._closures[gravest] if (gravest := self._gravest()) else None

    @property
    def refused(self) -> int:
        return self.refused_for.total()

    def _gravest(self) -> Closure | None:
        return min(self._closures, key=GRAVITY.index, default=None)

    def public(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "reason": self.reason,
            "limit": self.limit,
            "active": min(self.limit, self._limiter.borrowed_tokens + self.impounded),
            "waiting": self.waiting,
            "refused": self.refused,
        }

    def close(self, closure: Closure, reason: str) -> None:
        if self._closures.get(closure) != reason:
            self._closures[closure] = reason
            for waiter in [waiter for line in self._turns.values() for waiter in line]:
                self._dismiss(waiter)
            self.changed.notify()

    def reopen(self, closure: Closure) -> None:
        if self._closures.pop(closure, None):
            self.changed.notify()

    def impound(self, slots: int, reason: str = "") -> None:
        """Keep that many slots for children that may live. While any is kept, admit nothing."""
        self.impounded = slots
        if slots:
            self.close("disabled", reason)
        else:
            self.reopen("disabled")

    def show_waiting(self, count: int) -> None:
        if count != self.waiting:
            self.waiting = count
            self.changed.notify()

    def check_open(self, owner_id: str | None = None) -> None:
        if (state := self.state) == "open":
            return
        self.count_refusal(state, owner_id)
        if state == "stopping":
            raise Interrupted(self.reason)
        raise GateClosed(
            f"The {self.name} gate is {state}. {self.reason}", gate=self.name, state=state
        )

    def limit_in_the_way(self, owner_id: str) -> Literal["slots", "owner"] | None:
        if not self._limiter.available_tokens:
            return "slots"
        is_busy = self._running[owner_id] >= self._per_owner or owner_id in self._held_back
        return "owner" if is_busy else None

    def hold_back(self, owner_id: str) -> bool:
        """Treat an owner as being at the limit, until `let_go`. False if that is so already."""
        is_new = owner_id not in self._held_back
        self._held_back.add(owner_id)
        return is_new

    def let_go(self, owner_id: str) -> None:
        self._held_back.discard(owner_id)
        self._serve_waiters()

    @contextmanager
    def claim(self, owner_id: str) -> Iterator[int]:
        """Hold a slot, whose number this gives, or raise at once."""
        self.check_open(owner_id)
        if limit := self.limit_in_the_way(owner_id):
            self.count_refusal(limit, owner_id)
            detail = SLOTS_ARE_BUSY if limit == "slots" else OWNER_IS_BUSY
            raise CapacityExceeded(detail, limit=limit, retry_after=RETRY_AFTER)
        # The slot that last served this owner has a page that it may use again.
        slot = min(self._free, key=lambda slot: self._free[slot] != owner_id)
        self._limiter.acquire_on_behalf_of_nowait(slot)
        del self._free[slot]
        self._running[owner_id] += 1
        try:
            self.changed.notify()
            log.debug("admitted gate=%s active=%d", self.name, self._limiter.borrowed_tokens)
            yield slot
        finally:
            self._running -= Counter([owner_id])  # Subtraction drops a count that reaches zero.
            self._free[slot] = owner_id
            self._limiter.release_on_behalf_of(slot)
            self._serve_waiters()
            self.changed.notify()

    @asynccontextmanager
    async def claim_in_turn(
        self, owner_id: str, patience: trio.CancelScope, waited: float = 0, first: bool = False
    ) -> AsyncIterator[int]:
        """As `claim`, after waiting for what is left of `max_wait`.

        Cancelling `patience` ends only the wait. `first` is for one who has had a turn in vain.
        """
        with ExitStack() as lease:
            slot = None
            may_wait = waited < self.max_wait and self.state == "open"
            if may_wait and self.limit_in_the_way(owner_id) and self._make_room(owner_id):
                waiter, line = _Waiter(owner_id, lease), self._turns.setdefault(owner_id, [])
                line.insert(0 if first else len(line), waiter)
                slot = await self._wait(waiter, patience, self.max_wait - waited)
            # For a waiter who ran out of time or lost their place, this raises the usual refusal.
            yield lease.enter_context(self.claim(owner_id)) if slot is None else slot

    def _make_room(self, owner_id: str) -> bool:
        """With every place taken, the longest line gives its last one to a shorter line."""
        if self.waiting >= MAX_WAITERS:
            longest = max(self._turns.values(), key=len)
            if len(longest) > len(self._turns.get(owner_id, ())) + 1:
                self._dismiss(longest[-1])
        return self.waiting < MAX_WAITERS

    async def _wait(
        self, waiter: _Waiter, patience: trio.CancelScope, seconds: float
    ) -> int | None:
        self.show_waiting(self.waiting + 1)
        try:
            with patience, trio.move_on_after(seconds):
                await waiter.answered.wait()
        finally:
            if not waiter.answered.is_set():
                self._dismiss(waiter)
        self.check_open(waiter.owner_id)
        if patience.cancel_called:
            raise Cancelled("The caller went away before a slot was free.")
        return waiter.slot

    def _serve_waiters(self) -> None:
        for owner_id in list(self._turns):
            if not self.limit_in_the_way(owner_id):
                line = self._turns[owner_id] = self._turns.pop(owner_id)  # To the back.
                line[0].slot = line[0].lease.enter_context(self.claim(owner_id))
                self._dismiss(line[0])

    def _dismiss(self, waiter: _Waiter) -> None:
        line = self._turns[waiter.owner_id]
        line.remove(waiter)
        if not line:
            del self._turns[waiter.owner_id]
        waiter.answered.set()
        self.show_waiting(self.waiting - 1)

    def count_refusal(self, why: str, owner_id: str | None) -> None:
        self.refused_for[why] += 1
        self.refusals.add(owner_id)
        self.changed.notify()
        if (now := time.monotonic()) >= self._quiet_until.get(why, now):
            self._quiet_until[why] = now + QUIET_SECONDS
            log.info(
                "refused gate=%s why=%s active=%d limit=%d refused=%d",
                *(self.name, why, self._limiter.borrowed_tokens, self.limit, self.refused),
            )
