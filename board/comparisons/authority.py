"""When a comparison may run, and until when. These functions use no clock and no ledger.

Work is allowed by a session and a goal. Their limits, as they were when the pair was reserved, are
its terms. If the terms are no longer the same, the work is denied, even when the new ones are more
generous.
"""

from dataclasses import dataclass

from ..problems import AuthorityChanged, BudgetSpent, DeadlineTooClose

LEASE_SECONDS = 35
ALL_ATTEMPTS_SECONDS = 70
WARDEN_MARGIN_SECONDS = 5
MAX_ATTEMPTS = 2
SEALED_SECONDS = 3600


@dataclass(frozen=True)
class Terms:
    """None is no limit: a token has no expiry, and the default goal no due date."""

    session_ends_at: float | None = None
    idle_limit: float | None = None
    goal_due_at: float | None = None
    budget_ends_at: float | None = None
    budget_jobs: int | None = None


@dataclass(frozen=True)
class Authority:
    """A session and a goal, as they are at one moment."""

    now: float
    terms: Terms
    last_active_at: float
    jobs_used: int = 0

    @property
    def idle_ends_at(self) -> float | None:
        return self.terms.idle_limit and self.last_active_at + self.terms.idle_limit

    def earliest(self, latest: float, *others: float | None) -> float:
        """The first of these moments and of all at which the session or the goal runs out."""
        terms = self.terms
        ends = (terms.session_ends_at, self.idle_ends_at, terms.goal_due_at, terms.budget_ends_at)
        return min([latest, *(end for end in (*ends, *others) if end is not None)])


def check_unchanged(granted: Terms, current: Authority | None) -> Authority:
    """`current` is None if the session or the goal no longer exists."""
    if current is None:
        raise AuthorityChanged("The session, token or goal that allowed this has been revoked.")
    terms = current.terms
    if terms.session_ends_at != granted.session_ends_at:
        raise AuthorityChanged("The session's expiry has changed.")
    if (terms.idle_limit or 0) < (granted.idle_limit or 0):
        raise AuthorityChanged("The session's idle limit has been shortened.")
    if (terms.goal_due_at, terms.budget_ends_at) != (granted.goal_due_at, granted.budget_ends_at):
        raise AuthorityChanged("The goal's due date or budget period has changed.")
    return current


def check_budget(current: Authority) -> None:
    terms = current.terms
    if terms.budget_jobs is not None and current.jobs_used >= terms.budget_jobs:
        raise BudgetSpent(f"The goal's budget of {terms.budget_jobs} jobs is spent.")
    if terms.budget_ends_at is not None and terms.budget_ends_at <= current.now:
        raise BudgetSpent("The goal's budget period has ended.")


def upload_window(current: Authority, seconds: float) -> float:
    check_budget(current)
    closes_at = current.earliest(current.now + seconds)
    if closes_at <= current.now:
        raise DeadlineTooClose("The goal is past its due date.")
    return closes_at


def admission_deadline(current: Authority, pair_expiry: float, requested: float | None) -> float:
    """Fixed once. Nothing that happens later moves it out."""
    check_budget(current)
    deadline = current.earliest(pair_expiry, requested)
    check_time_for_attempt(current.now, deadline)
    return deadline


def attempts_deadline(now: float, allowed_until: float, already_set: float | None) -> float:
    return already_set or min(allowed_until, now + ALL_ATTEMPTS_SECONDS)


def check_time_for_attempt(now: float, deadline: float) -> None:
    if deadline - now < LEASE_SECONDS:
        raise DeadlineTooClose(
            f"An attempt needs {LEASE_SECONDS} s, and {max(deadline - now, 0):.0f} s remain before "
            "the earliest of the requested deadline and the pair's, session's and goal's ends."
        )
