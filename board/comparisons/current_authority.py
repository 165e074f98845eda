"""Reads from the ledger how a session and a goal stand now, for the rules in `authority`."""

import time

import sqlalchemy as sa

from ..accounts.credentials import absolute_expiry, expiry, idle_limit
from ..settings import Settings
from ..store.ledger import goals, users
from ..store.ledger.pairs import Pair
from .authority import Authority, Terms, check_unchanged


def read_authority(
    conn: sa.Connection, settings: Settings, credential_id: str, goal_id: str | None
) -> Authority | None:
    """None if the credential or the goal is gone."""
    now = time.time()
    held = users.by_ids(conn, [credential_id])
    if not held or expiry(held[0][0], settings) <= now:
        return None
    credential, user = held[0]
    session = (absolute_expiry(credential, settings), idle_limit(credential, settings))
    if goal_id is None:
        return Authority(now, Terms(*session), credential.seen_at)
    if goal := goals.get(conn, user.id, goal_id):
        terms = Terms(*session, goal.due_at, goal.budget_ends_at, goal.budget_jobs)
        return Authority(now, terms, credential.seen_at, goal.jobs_used)
    return None


def confirm_authority(conn: sa.Connection, settings: Settings, pair: Pair) -> Authority:
    """Raises unless the pair's session and goal still stand on the terms that it was given."""
    current = read_authority(conn, settings, pair.credential_id, pair.goal_id)
    return check_unchanged(Terms(**pair.terms), current)
