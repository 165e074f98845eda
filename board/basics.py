"""Ids, times and a wake-up signal. Times are seconds since the epoch until they are shown."""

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
