"""Counts of the requests that one gate has turned away.

A refusal makes no job, so these counts live in memory and start again with the server.
"""

import time
from collections import Counter, OrderedDict

TICK_SECONDS = 10
MAX_ENTRIES = 20_000  # One for each owner and tick. The oldest go first.
QUIET_SECONDS = 1  # Between log lines about one reason. Each line has the running total.


class Refusals:
    def __init__(self) -> None:
        self.by_reason: Counter[str] = Counter()
        self._counts: OrderedDict[tuple[int, str | None], int] = OrderedDict()
        self._quiet_until: dict[str, float] = {}

    def add(self, why: str, owner_id: str | None) -> None:
        self.by_reason[why] += 1
        key = (int(time.time()) // TICK_SECONDS * TICK_SECONDS, owner_id)
        self._counts[key] = self._counts.get(key, 0) + 1
        if len(self._counts) > MAX_ENTRIES:
            self._counts.popitem(last=False)

    def is_time_to_log(self, why: str) -> bool:
        if is_time := (now := time.monotonic()) >= self._quiet_until.get(why, now):
            self._quiet_until[why] = now + QUIET_SECONDS
        return is_time

    def by_period(self, start: int, step: int, owner_id: str | None) -> Counter[int]:
        """Counts by the number of steps after `start`. An owner of None is everyone."""
        found: Counter[int] = Counter()
        for (tick, owner), count in reversed(self._counts.items()):
            if tick < start:
                break
            if owner_id in (None, owner):
                found[(tick - start) // step] += count
        return found
