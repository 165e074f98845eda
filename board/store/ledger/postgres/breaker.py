"""A circuit breaker, which keeps requests from queuing for a database that does not answer.

Once one transaction has timed out, the others are refused at once. Meanwhile a single thread tries
the database, and transactions are let through again when it gets an answer.
"""

import threading
import time
from collections.abc import Callable

# Those who queued behind the failure are refused for this long, and a probe is awaited as long.
MOMENT_SECONDS = 0.25


class Breaker:
    def __init__(self, answers: Callable[[], bool]) -> None:
        self._answers = answers
        self._tripped_at: float | None = None
        self._probing: tuple[threading.Thread, float] | None = None
        self._lock = threading.Lock()

    def trip(self) -> None:
        self._tripped_at = time.monotonic()

    def lets_through(self) -> bool:
        """Blocks for a moment at most."""
        if (tripped_at := self._tripped_at) is None:
            return True
        if time.monotonic() < tripped_at + MOMENT_SECONDS:
            return False
        with self._lock:
            if not (self._probing and self._probing[0].is_alive()):
                probe = threading.Thread(target=self._probe, daemon=True)
                self._probing = probe, time.monotonic() + MOMENT_SECONDS
                probe.start()
            probe, awaited_until = self._probing
        probe.join(awaited_until - time.monotonic())
        return self._tripped_at is None

    def _probe(self) -> None:
        if self._answers():
            self._tripped_at = None
