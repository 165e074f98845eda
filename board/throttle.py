"""A limit on how often something may happen in any minute, for each of many keys."""

import math
from collections import OrderedDict
from collections.abc import Iterable

from .problems import RateLimited

WINDOW = 60


class Throttle:
    def __init__(self, per_minute: int, what: str) -> None:
        self._per_minute, self._what = per_minute, what
        # Least recently counted first, so that idle keys are cheap to forget.
        self._moments: OrderedDict[str, list[float]] = OrderedDict()

    def count(self, now: float, *keys: str) -> None:
        """Count once against every key, or against none if one of them is spent."""
        while self._moments and max(next(iter(self._moments.values())), default=0) <= now - WINDOW:
            self._moments.popitem(last=False)
        recent = {
            key: [moment for moment in self._moments.get(key, ()) if moment > now - WINDOW]
            for key in keys
        }
        self.check(now, recent.values())
        for key, moments in recent.items():
            self._moments[key] = [*moments, now]
            self._moments.move_to_end(key)

    def check(self, now: float, recent: Iterable[list[float]]) -> None:
        """`recent` has each key's moments within the window, oldest first."""
        if spent := [moments[0] for moments in recent if len(moments) >= self._per_minute]:
            wait = math.ceil(max(spent) + WINDOW - now)
            raise RateLimited(f"Too many {self._what}. Try again in {wait} s.", retry_after=wait)

    def forgive(self, now: float, *keys: str) -> None:
        """Take back what was counted at `now`."""
        for key in keys:
            if now in (moments := self._moments.get(key, [])):
                moments.remove(now)
