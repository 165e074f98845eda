"""Ids, times and ways to wait. Times are seconds since the epoch until they are shown."""

import secrets
import time
from datetime import UTC, datetime

import trio

KIB = 1024
MIB = 1024 * KIB


def new_id() -> str:
    return secrets.token_hex(12)


def rfc3339(moment: float | None) -> str | None:
    if moment is None:
        return None
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def on_trio_clock(moment: float) -> float:
    return trio.current_time() + moment - time.time()


class Signal:
    """Wakes all who wait. Take `next` before looking at the state, and no change is missed."""

    def __init__(self) -> None:
        self.next = trio.Event()

    def notify(self) -> None:
        fired, self.next = self.next, trio.Event()
        fired.set()


class Digest:
    """Passes a signal on late, and so once for a whole burst."""

    def __init__(self, source: Signal, lag: float, rest: float) -> None:
        self.changed = Signal()
        self._source, self._lag, self._rest = source, lag, rest

    async def run(self) -> None:
        news = self._source.next
        while True:
            await news.wait()
            await trio.sleep(self._lag)
            news = self._source.next
            self.changed.notify()
            await trio.sleep(self._rest)


class EagerLock:
    """Fair, but no checkpoint while it is free. For paths where that would be most of the cost."""

    def __init__(self) -> None:
        self._lock = trio.StrictFIFOLock()

    async def __aenter__(self) -> None:
        try:
            self._lock.acquire_nowait()
        except trio.WouldBlock:
            await self._lock.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()
