"""An owner's limit on running exports, where a gate sees only its own node's share of them."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Protocol

import sqlalchemy as sa
import trio

from ..problems import CapacityExceeded
from ..store import Store
from ..store.ledger import jobs
from .feed import Feed
from .gates import OWNER_IS_BUSY, RETRY_AFTER, Gate

LOOK_AGAIN_SECONDS = 1


class _BusyElsewhere(CapacityExceeded):
    def __init__(self) -> None:
        super().__init__(OWNER_IS_BUSY, limit="owner", retry_after=RETRY_AFTER)


class Waiting(Protocol):
    patience: trio.CancelScope


def check(conn: sa.Connection, store: Store, owner_id: str) -> None:
    """For the transaction that admits the job. An `unknown` job keeps its charge."""
    limit = store.settings.export_per_owner
    if store.ledger.shared and jobs.count_started(conn, "export", owner_id) >= limit:
        raise _BusyElsewhere


class Allowance:
    def __init__(self, store: Store, feed: Feed) -> None:
        self._store, self._feed = store, feed

    @asynccontextmanager
    async def admitted(
        self,
        gate: Gate,
        owner_id: str,
        caller: Waiting,
        waited: float,
        begin: Callable[[int], Awaitable[None]],
    ) -> AsyncIterator[int]:
        """Hold a slot for which `begin`, and with it `check`, has succeeded."""
        since, is_again = trio.current_time() - waited, False
        while True:
            seen = self._feed.head
            try:
                # Asked without a slot first, or an owner's refusals could keep one from others.
                if not is_again and gate.state == "open" and not gate.limit_in_the_way(owner_id):
                    await self._store.ledger.read(check, self._store, owner_id)
            except _BusyElsewhere as busy:
                self._hold_back(gate, owner_id, caller, since, seen, busy)
            waited = trio.current_time() - since
            async with gate.claim_in_turn(owner_id, caller.patience, waited, is_again) as slot:
                seen = self._feed.head
                try:
                    await begin(slot)
                except _BusyElsewhere as busy:
                    self._hold_back(gate, owner_id, caller, since, seen, busy)
                    is_again = True
                    continue
                yield slot
                return

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as self._nursery:
            task_status.started()
            await trio.sleep_forever()

    def _hold_back(
        self, gate: Gate, owner_id: str, caller: Waiting, since: float, seen: int, busy: Exception
    ) -> None:
        """Have the owner's requests wait at the gate, or refuse this one if it may not."""
        if trio.current_time() - since >= gate.max_wait or caller.patience.cancel_called:
            gate.count_refusal("owner", owner_id)
            raise busy
        caller.patience = trio.CancelScope()  # A scope serves for one wait.
        if gate.hold_back(owner_id):
            self._nursery.start_soon(self._let_go, gate, owner_id, seen)

    async def _let_go(self, gate: Gate, owner_id: str, seen: int) -> None:
        with trio.move_on_after(LOOK_AGAIN_SECONDS):
            await self._feed.until(seen, lambda event: event.owner_id == owner_id)
        gate.let_go(owner_id)
