"""When a gate turned whom away. A refusal makes no job, so only memory holds these."""

import time
from collections import Counter, OrderedDict

TICK_SECONDS = 10
MAX_ENTRIES = 20_000  # One for each owner and tick. The oldest go first.


class Refusals:
    def __init__(self) -> None:
        self._counts: OrderedDict[tuple[int, str | None], int] = OrderedDict()

    def add(self, owner_id: str | None) -> None:
        key = (int(time.time()) // TICK_SECONDS * TICK_SECONDS, owner_id)
        self._counts[key] = self._counts.get(key, 0) + 1
        if len(self._counts) > MAX_ENTRIES:
            self._counts.popitem(last=False)

    def by_period(self, start: int, step: int, owner_id: str | None) -> Counter[int]:
        """Counts by the number of steps after `start`. An owner of None is everyone."""
        found: Counter[int] = Counter()
        for (tick, owner), count in reversed(self._counts.items()):
            if tick < start:
                break
            if owner_id in (None, owner):
                found[(tick - start) // step] += count
        return found
