"""Admission. Nothing here awaits, so nothing can come between a check and its claim."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import trio

from ..basics import Signal
from ..logs import log
from ..problems import CapacityExceeded, GateClosed, Interrupted
from ..store.jobs import Kind

Closure = Literal["stopping", "disabled", "unavailable", "paused"]

# A gate can be closed for several reasons at once. It shows the gravest.
GRAVITY: tuple[Closure, ...] = ("stopping", "disabled", "unavailable", "paused")
RETRY_AFTER = 3


class Gate:
    def __init__(self, name: Kind, limit: int, per_owner: int, changed: Signal) -> None:
        self.name, self.limit, self.changed = name, limit, changed
        self.waiting = self.refused = 0
        self._per_owner = per_owner
        self._limiter = trio.CapacityLimiter(limit)
        self._running: Counter[str] = Counter()
        # Free slots, longest idle first, each with the owner that it last served.
        self._free: dict[int, str | None] = dict.fromkeys(range(limit))
        self._closures: dict[Closure, str] = {}
        self._impounded = 0

    @property
    def state(self) -> Closure | Literal["open"]:
        return next((closure for closure in GRAVITY if closure in self._closures), "open")

    def public(self) -> dict[str, Any]:
        state = self.state
        return {
            "state": state,
            "reason": None if state == "open" else self._closures[state],
            "limit": self.limit,
            "active": min(self.limit, self._limiter.borrowed_tokens + self._impounded),
            "waiting": self.waiting,
            "refused": self.refused,
        }

    def close(self, closure: Closure, reason: str) -> None:
        if self._closures.get(closure) != reason:
            self._closures[closure] = reason
            self.changed.notify()

    def reopen(self, closure: Closure) -> None:
        if self._closures.pop(closure, None):
            self.changed.notify()

    def impound(self, slots: int, reason: str = "") -> None:
        """Keep that many slots for children that may live. While any is kept, admit nothing."""
        self._impounded = slots
        if slots:
            self.close("disabled", reason)
        else:
            self.reopen("disabled")

    def show_waiting(self, count: int) -> None:
        if count != self.waiting:
            self.waiting = count
            self.changed.notify()

    def check_open(self) -> None:
        if (state := self.state) == "open":
            return
        self.count_refusal(state)
        if state == "stopping":
            raise Interrupted(self._closures[state])
        raise GateClosed(
            f"The {self.name} gate is {state}. {self._closures[state]}", gate=self.name, state=state
        )

    def limit_in_the_way(self, owner_id: str) -> Literal["slots", "owner"] | None:
        if not self._limiter.available_tokens:
            return "slots"
        return "owner" if self._running[owner_id] >= self._per_owner else None

    @contextmanager
    def claim(self, owner_id: str) -> Iterator[int]:
        """Hold a slot, whose number this gives, or raise at once."""
        self.check_open()
        if limit := self.limit_in_the_way(owner_id):
            self.count_refusal(limit)
            detail = (
                "Every export slot is in use."
                if limit == "slots"
                else "You already have as many exports running as one owner may."
            )
            raise CapacityExceeded(
                f"{detail} Try again shortly.", limit=limit, retry_after=RETRY_AFTER
            )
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
            self.changed.notify()

    def count_refusal(self, why: str) -> None:
        self.refused += 1
        self.changed.notify()
        log.info(
            "refused gate=%s why=%s active=%d limit=%d refused=%d",
            *(self.name, why, self._limiter.borrowed_tokens, self.limit, self.refused),
        )
