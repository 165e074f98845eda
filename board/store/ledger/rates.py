"""Rate limits that hold for all nodes together.

Each node counts attempts in its own memory. When nodes share a ledger, they also count them there.
"""

import time
from collections.abc import Callable

import sqlalchemy as sa
import trio

from ...throttle import WINDOW, Throttle
from . import Ledger
from .schema import rate_counts

Moment = tuple[float, float]  # On trio's clock, and on the one that nodes share.

_recent = sa.select(rate_counts.c.at).where(
    rate_counts.c.key == sa.bindparam("key"), rate_counts.c.at > sa.bindparam("since")
)


class RateLimit:
    """`hide` turns a name or an address into what the ledger may hold."""

    def __init__(
        self, ledger: Ledger, hide: Callable[[str], str], per_minute: int, what: str
    ) -> None:
        self._ledger, self._hide = ledger, hide
        self._local = Throttle(per_minute, what)

    async def count(self, *keys: str) -> Moment:
        """Count once against every key, or against none if one of them is at its limit."""
        here, now = trio.current_time(), time.time()
        self._local.count(here, *keys)  # First, so that a flood stays out of the ledger.
        if self._ledger.shared:
            try:
                hidden = [self._hide(key) for key in keys]
                await self._ledger.read(self._check, hidden, now)
                await self._ledger.write(self._count, hidden, now)
            except Exception:
                self._local.forgive(here, *keys)
                raise
        return here, now

    async def forgive(self, moment: Moment, *keys: str) -> None:
        self._local.forgive(moment[0], *keys)
        if self._ledger.shared:
            hidden = [self._hide(key) for key in keys]
            counted = rate_counts.c.key.in_(hidden) & (rate_counts.c.at == moment[1])
            await self._ledger.write(lambda conn: conn.execute(rate_counts.delete().where(counted)))

    def _check(self, conn: sa.Connection, keys: list[str], now: float) -> None:
        recent = [conn.scalars(_recent, {"key": key, "since": now - WINDOW}) for key in keys]
        self._local.check(now, [sorted(moments) for moments in recent])

    def _count(self, conn: sa.Connection, keys: list[str], now: float) -> None:
        self._check(conn, keys, now)
        conn.execute(rate_counts.insert(), [{"key": key, "at": now} for key in keys])


def prune(conn: sa.Connection, now: float) -> None:
    conn.execute(rate_counts.delete().where(rate_counts.c.at <= now - WINDOW))
