"""The requests that wait in memory for a slot of one gate.

Each owner has a line of their own, and the owners take turns. So an owner who sends a hundred
requests delays another owner by one job, and not by a hundred.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field

import trio

MAX_WAITERS = 64


@dataclass(eq=False)
class _Waiter:
    owner_id: str
    holder: ExitStack  # Holds the slot from the moment it is claimed, before the waiter wakes.
    slot: int | None = None
    answered: trio.Event = field(default_factory=trio.Event)


class WaitingLine:
    def __init__(self, on_count: Callable[[int], None]) -> None:
        self._on_count = on_count
        # Owners in the order of their turns, each with their waiters in the order of arrival.
        self._turns: dict[str, list[_Waiter]] = {}

    def owners(self) -> list[str]:
        """Those who wait. The first has the next turn."""
        return list(self._turns)

    async def wait(
        self, owner_id: str, holder: ExitStack, seconds: float, first: bool
    ) -> int | None:
        """The slot that `serve` gave, or None if there was no place, or no turn came in time."""
        if not self._make_room(owner_id):
            return None
        waiter, line = _Waiter(owner_id, holder), self._turns.setdefault(owner_id, [])
        line.insert(0 if first else len(line), waiter)
        self._on_count(self._count())
        try:
            with trio.move_on_after(seconds):
                await waiter.answered.wait()
        finally:
            if not waiter.answered.is_set():
                self._dismiss(waiter)
        return waiter.slot

    def serve(self, owner_id: str, claim: AbstractContextManager[int]) -> None:
        """Give a slot to an owner's first waiter. The owner's next turn comes after all others'."""
        line = self._turns[owner_id] = self._turns.pop(owner_id)
        line[0].slot = line[0].holder.enter_context(claim)
        self._dismiss(line[0])

    def dismiss_all(self) -> None:
        for waiter in [waiter for line in self._turns.values() for waiter in line]:
            self._dismiss(waiter)

    def _count(self) -> int:
        return sum(map(len, self._turns.values()))

    def _make_room(self, owner_id: str) -> bool:
        """With every place taken, the longest line gives its last one to a shorter line."""
        if self._count() >= MAX_WAITERS:
            longest = max(self._turns.values(), key=len)
            if len(longest) > len(self._turns.get(owner_id, ())) + 1:
                self._dismiss(longest[-1])
        return self._count() < MAX_WAITERS

    def _dismiss(self, waiter: _Waiter) -> None:
        line = self._turns[waiter.owner_id]
        line.remove(waiter)
        if not line:
            del self._turns[waiter.owner_id]
        waiter.answered.set()
        self._on_count(self._count())
