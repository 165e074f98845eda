"""Whether a delivery that was not accepted is attempted again, and when."""

import random
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from ..basics import DAY, HOUR
from ..store.ledger.deliveries import Delivery, Error

FIRST_WAIT = 1.0
LONGEST_WAIT = HOUR
JITTER = 0.25
# Gotenberg's result gets these and no more, as its error URL waits to hear of the failure.
LEAST_ATTEMPTS = 5
GIVE_UP_SECONDS = DAY


@dataclass(frozen=True)
class Outcome:
    """Of one attempt. It has no error if the receiver accepted the message."""

    error: Error | None = None
    status: int | None = None
    retry_after: str = ""


def next_attempt_at(delivery: Delivery, outcome: Outcome, now: float) -> float | None:
    if _is_final(delivery, outcome):
        return None
    usual = min(FIRST_WAIT * 2 ** min(delivery.attempts - 1, 20), LONGEST_WAIT)
    # After an outage, the deliveries that failed together do not all come back together.
    usual *= 1 + random.uniform(0, JITTER)
    due_at = now + max(usual, min(seconds_asked(outcome.retry_after, now), GIVE_UP_SECONDS))
    has_time = delivery.purpose != "result" and due_at < delivery.created_at + GIVE_UP_SECONDS
    return due_at if has_time or delivery.attempts < LEAST_ATTEMPTS else None


def seconds_asked(retry_after: str, now: float) -> float:
    """The header holds seconds or a date. Anything else asks for no wait."""
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(retry_after)
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now)
    return 0


def _is_final(delivery: Delivery, outcome: Outcome) -> bool:
    if outcome.error in (None, "output_gone") or outcome.status == HTTPStatus.GONE:
        return True
    if delivery.purpose == "job" or outcome.status in (None, HTTPStatus.TOO_MANY_REQUESTS):
        return False
    # Gotenberg repeats a request only if the fault may pass.
    return (outcome.status or 0) < 500 or outcome.status == HTTPStatus.NOT_IMPLEMENTED
