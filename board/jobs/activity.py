"""How many of each gate's jobs ended in which way, and how long they took, period by period."""

import time
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ..basics import rfc3339
from ..store.ledger import Ledger, activity
from ..validation import Model
from .gates import Gate
from .kinds import kinds_on
from .refusals import TICK_SECONDS

NOTHING_ENDED = {
    **dict.fromkeys(("succeeded", "failed", "cancelled", "blocked"), 0),
    **dict.fromkeys(("mean_seconds", "longest_seconds")),
}


class Periods(Model):
    step: int = Field(60, ge=TICK_SECONDS, le=3600, multiple_of=TICK_SECONDS)
    count: int = Field(60, ge=1, le=120)


async def recent_activity(
    ledger: Ledger, gates: Mapping[str, Gate], wanted: Periods, owner_id: str | None
) -> dict[str, Any]:
    """The last period is the one under way. Periods begin at whole steps, so answers line up."""
    now, step = time.time(), wanted.step
    start = (int(now) // step - wanted.count + 1) * step
    result: dict[str, Any] = {"now": rfc3339(now), "start": rfc3339(start), "step": step}
    for name, gate in gates.items():
        refused = gate.refusals.by_period(start, step, owner_id)
        periods = [{**NOTHING_ENDED, "refused": refused[n]} for n in range(wanted.count)]
        for tally in await ledger.read(activity.tallies, kinds_on(gate), start, step, owner_id):
            if tally.period < wanted.count:  # The next period may have begun meanwhile.
                periods[tally.period][tally.state] = tally.count
                if tally.state == "succeeded":
                    periods[tally.period]["mean_seconds"] = tally.mean_seconds
                    periods[tally.period]["longest_seconds"] = tally.longest_seconds
        result[name] = periods
    return result
