from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tympan.board.comparisons import authority
from tympan.board.comparisons.authority import Authority, Terms
from tympan.board.problems import AuthorityChanged, BudgetSpent, DeadlineTooClose

NOW = 1000
TERMS = Terms(
    session_ends_at=9000, idle_limit=1800, goal_due_at=8000, budget_ends_at=7000, budget_jobs=2
)
STANDING = Authority(NOW, TERMS, last_active_at=900)
ends = st.none() | st.integers(NOW + 1, NOW + 300)


@given(st.integers(NOW + 1, NOW + 300), ends, ends, ends, ends, ends)
def test_the_deadline_is_the_earliest_end_or_a_refusal(pair, session, idle, goal, budget, asked):
    standing = Authority(NOW, Terms(session, idle and idle - 900, goal, budget), last_active_at=900)
    earliest = min(end for end in (pair, session, idle, goal, budget, asked) if end)
    if earliest < NOW + 35:
        with pytest.raises(DeadlineTooClose):
            authority.admission_deadline(standing, pair, asked)
    else:
        assert authority.admission_deadline(standing, pair, asked) == earliest


def test_the_first_attempt_caps_the_deadline_once():
    assert authority.attempts_deadline(NOW, 5000, None) == NOW + 70
    assert authority.attempts_deadline(NOW, NOW + 40, None) == NOW + 40
    assert authority.attempts_deadline(NOW + 30, 5000, NOW + 70) == NOW + 70


def test_an_attempt_needs_a_whole_lease():
    authority.check_time_for_attempt(NOW, NOW + 35)
    with pytest.raises(DeadlineTooClose):
        authority.check_time_for_attempt(NOW + 0.01, NOW + 35)


@pytest.mark.parametrize(
    "change",
    [
        {"session_ends_at": 8999},
        {"session_ends_at": 9001},
        {"idle_limit": 1799},
        {"goal_due_at": 8001},
        {"goal_due_at": None},
        {"budget_ends_at": 6999},
    ],
)
def test_changed_terms_deny_even_if_they_are_better(change):
    with pytest.raises(AuthorityChanged):
        authority.check_unchanged(TERMS, replace(STANDING, terms=replace(TERMS, **change)))


def test_activity_and_a_longer_idle_limit_deny_nothing_and_a_revocation_does():
    later = replace(STANDING, last_active_at=NOW, terms=replace(TERMS, idle_limit=3600))
    assert authority.check_unchanged(TERMS, later) == later
    with pytest.raises(AuthorityChanged):
        authority.check_unchanged(TERMS, None)


@pytest.mark.parametrize("change", [{"jobs_used": 2}, {"now": 7000, "last_active_at": 7000}])
def test_a_spent_budget_allows_neither_a_pair_nor_a_job(change):
    with pytest.raises(BudgetSpent):
        authority.upload_window(replace(STANDING, **change), 300)
    with pytest.raises(BudgetSpent):
        authority.admission_deadline(replace(STANDING, **change), 99999, None)


def test_the_upload_window_is_capped_by_session_and_goal():
    assert authority.upload_window(STANDING, 300) == NOW + 300
    assert authority.upload_window(Authority(NOW, Terms(session_ends_at=1100), NOW), 300) == 1100
    assert authority.upload_window(Authority(NOW, Terms(goal_due_at=1050), NOW), 300) == 1050
    with pytest.raises(DeadlineTooClose):
        authority.upload_window(Authority(NOW, Terms(goal_due_at=NOW), NOW), 300)
