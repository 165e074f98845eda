"""How many of each gate's jobs ended in which way, and how long they took, period by period."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from ..basics import rfc3339
from ..shapes import Shape, Time
from ..store.ledger import Ledger, activity
from ..validation import Model
from .gates import Gate
from .kinds import kinds_on
from .refusals import TICK_SECONDS


class Periods(Model):
    step: int = Field(60, ge=TICK_SECONDS, le=3600, multiple_of=TICK_SECONDS)
    count: int = Field(60, ge=1, le=120)


class Period(Shape):
    succeeded: int
    failed: int
    cancelled: int
    blocked: int
    refused: int
    mean_seconds: Annotated[float | None, "Of the jobs that succeeded"]
    longest_seconds: float | None


class Activity(Shape):
    now: Time
    start: Time
    step: int
    export: list[Period]
    compare: list[Period]


async def recent_activity(
    ledger: Ledger, gates: Mapping[str, Gate], wanted: Periods, owner_id: str | None
) -> Activity:
    """The last period is the one under way. Periods begin at whole steps, so answers line up."""
    now, step = time.time(), wanted.step
    start = (int(now) // step - wanted.count + 1) * step

    async def periods(gate: Gate) -> list[Period]:
        refused = gate.refusals.by_period(start, step, owner_id)
        ended: defaultdict[int, dict[str, activity.Tally]] = defaultdict(dict)
        for tally in await ledger.read(activity.tallies, kinds_on(gate), start, step, owner_id):
            ended[tally.period][tally.state] = tally
        return [_period(ended[number], refused[number]) for number in range(wanted.count)]

    export, compare = await periods(gates["export"]), await periods(gates["compare"])
    return Activity(
        now=rfc3339(now), start=rfc3339(start), step=step, export=export, compare=compare
    )


def _period(by_state: Mapping[str, activity.Tally], refused: int) -> Period:
    counts = Counter({state: tally.count for state, tally in by_state.items()})
    succeeded = by_state.get("succeeded")
    return {
        "succeeded": counts["succeeded"],
        "failed": counts["failed"],
        "cancelled": counts["cancelled"],
        "blocked": counts["blocked"],
        "mean_seconds": succeeded.mean_seconds if succeeded else None,
        "longest_seconds": succeeded.longest_seconds if succeeded else None,
        "refused": refused,
    }
