"""Takes the snapshot that the rules of authority are applied to."""

import time

import sqlalchemy as sa

from ..accounts.credentials import absolute_expiry, expiry, idle_limit
from ..settings import Settings
from ..store.ledger import goals, users
from ..store.ledger.pairs import Pair
from .authority import Standing, Terms, check_unchanged


def read_standing(
    conn: sa.Connection, settings: Settings, credential_id: str, goal_id: str | None
) -> Standing | None:
    """None if the credential or the goal is gone."""
    now = time.time()
    held = users.by_ids(conn, [credential_id])
    if not held or expiry(held[0][0], settings) <= now:
        return None
    credential, user = held[0]
    session = (absolute_expiry(credential, settings), idle_limit(credential, settings))
    if goal_id is None:
        return Standing(now, Terms(*session), credential.seen_at)
    if goal := goals.get(conn, user.id, goal_id):
        terms = Terms(*session, goal.due_at, goal.budget_ends_at, goal.budget_jobs)
        return Standing(now, terms, credential.seen_at, goal.jobs_used)
    return None


def confirm_standing(conn: sa.Connection, settings: Settings, pair: Pair) -> Standing:
    """Raises unless the pair's session and goal still stand on the terms that it was given."""
    standing = read_standing(conn, settings, pair.credential_id, pair.goal_id)
    return check_unchanged(Terms(**pair.terms), standing)
