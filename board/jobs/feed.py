"""Follows the event log, for any number of readers that each go at their own pace."""

import re
from collections import deque
from collections.abc import Callable
from itertools import islice

import trio

from ..logs import surviving
from ..problems import CursorExpired, Unreachable
from ..store.ledger import Ledger, events
from ..store.ledger.events import Event
from ..waiting import Signal

RECENT = 1024
BATCH = 256
# Events are announced as they commit. This is for after a read or an announcement that failed.
LOOK_AGAIN_SECONDS = 1


class Feed:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # Readers that keep up are served from here, so the log is read once for them all.
        self._recent: deque[Event] = deque(maxlen=RECENT)
        self._grown, self._behind = Signal(), Signal()
        self._catching_up = trio.Lock()
        self.finished = trio.Event()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        self._epoch = await self._ledger.write(events.epoch)
        self.head = await self._ledger.read(events.head)
        self._ledger.on_events = self._take
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._ledger.listen, self._behind.notify)
            task_status.started()
            while True:
                behind = self._behind.next
                await self._catch_up()
                with trio.move_on_after(LOOK_AGAIN_SECONDS):
                    await behind.wait()

    async def finish(self) -> None:
        """Readers get what is left, and then an empty batch."""
        await self._catch_up()
        self.finished.set()
        self._grown.notify()

    def cursor(self, seq: int) -> str:
        return f"{self._epoch}-{seq}"

    async def place_of(self, cursor: str) -> int:
        if found := re.fullmatch(rf"{self._epoch}-([0-9]{{1,18}})", cursor):
            first, last = await self._ledger.read(
                lambda conn: (events.pruned_through(conn), events.head(conn))
            )
            if first <= int(found[1]) <= last:
                return int(found[1])
        raise CursorExpired

    async def after(self, seq: int) -> list[Event]:
        """The next events, waiting until there is one. Empty only when the server stops."""
        while self.head <= seq:
            if self.finished.is_set():
                return []
            await self._grown.next.wait()
        if self._recent and self._recent[0].seq <= seq + 1:
            newer = islice(reversed(self._recent), self.head - seq)
            return [event for event in newer if event.seq > seq][::-1]
        batch = await self._ledger.read(events.after, seq, BATCH)
        if batch is None:
            raise CursorExpired
        return batch

    async def until(self, seq: int, is_wanted: Callable[[Event], object]) -> None:
        """Wait for such an event after `seq`, or until one may have been missed. Has no bound."""
        try:
            while batch := await self.after(seq):
                if any(map(is_wanted, batch)):
                    return
                seq = batch[-1].seq
        except (Unreachable, CursorExpired):
            return
        await trio.sleep_forever()

    def _take(self, committed: list[Event]) -> None:
        """Events that follow on the head need not be read back."""
        if committed[0].seq <= self.head + 1:
            self._extend(committed)
        else:
            self._behind.notify()

    def _extend(self, batch: list[Event]) -> None:
        if batch := [event for event in batch if event.seq > self.head]:
            self._recent.extend(batch)
            self.head = batch[-1].seq
            self._grown.notify()

    async def _catch_up(self) -> None:
        async with self._catching_up:
            with surviving("reading events"):
                while batch := await self._ledger.read(events.after, self.head, BATCH):
                    self._extend(batch)
                    if len(batch) < BATCH:
                        break
                if batch is None:  # Cut off for longer than events are kept. Its readers are told.
                    self.head = await self._ledger.read(events.head)
                    self._recent.clear()
                    self._grown.notify()
