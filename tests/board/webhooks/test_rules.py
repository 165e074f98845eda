"""The decisions that need no server."""

from collections import Counter
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tympan.board.basics import DAY, HOUR
from tympan.board.store.ledger.deliveries import Delivery
from tympan.board.webhooks import sender
from tympan.board.webhooks.backoff import Outcome, next_attempt_at, seconds_asked
from tympan.board.webhooks.gotenberg import attachment

NOW = 1_800_000_000


def attempt(number, purpose="job"):
    return Delivery("id", "owner", "job", purpose, b"", NOW, NOW, attempts=number)


def waits(purpose, outcome):
    found, now = [], NOW
    while due := next_attempt_at(attempt(len(found) + 1, purpose), outcome, now):
        found.append(due - now)
        now = due
    return found


def test_the_waits_double_up_to_an_hour_and_end_within_a_day():
    found = waits("job", Outcome("refused", 404))
    for number, wait in enumerate(found):
        assert 1 <= wait / min(2**number, HOUR) <= 1.25
    assert DAY - 1.25 * HOUR < sum(found) < DAY
    assert found != waits("job", Outcome("refused", 404))


@pytest.mark.parametrize(
    ("status", "retries"), [(None, 4), (429, 4), (500, 4), (503, 4), (501, 0), (404, 0), (302, 0)]
)
def test_gotenbergs_result_is_repeated_only_for_a_fault_that_may_pass(status, retries):
    assert len(waits("result", Outcome("refused", status))) == retries


def test_retry_after_is_seconds_or_a_date_and_never_shortens_the_wait():
    assert seconds_asked("120", NOW) == seconds_asked(formatdate(NOW + 120), NOW) == 120
    assert next_attempt_at(attempt(5), Outcome("refused", 503, "0"), NOW) >= NOW + 16


@given(st.text() | st.from_regex(r"[0-9]{1,400}|(Mon, )?[0-9]+ Jan [0-9]+ [0-9:]+ [-+][0-9]+"))
def test_no_retry_after_puts_an_attempt_off_for_more_than_a_day(text):
    assert NOW + 1 <= next_attempt_at(attempt(1), Outcome("refused", 503, text), NOW) <= NOW + DAY


@given(st.lists(st.integers(0, 99), max_size=300))
def test_an_owner_with_no_attempt_under_way_has_room_whatever_the_others_hold(arrivals):
    under_way = Counter()
    for owner in arrivals:
        under_way[owner] += sender.room_for(owner, under_way)
    assert max(under_way.values(), default=0) <= sender.MOST_FOR_OWNER
    assert under_way.total() <= sender.BUSY + len(under_way)
    assert sender.room_for("new", under_way) >= 1
    assert sender.room_for("new", Counter(range(sender.MOST))) == 0


@pytest.mark.parametrize(
    ("stem", "keeps_name", "output", "name"),
    [
        ("a.pdf", False, "document.pdf", "a.pdf.pdf"),
        ("a", True, "documents.zip", "a.zip"),
        ("a", False, "screenshot.webp", "a.webp"),
        ("", True, "document.pdf", "own.docx.pdf"),
        ("請求書", False, "document.pdf", "請求書.pdf"),
    ],
)
def test_a_result_is_named_as_gotenberg_names_it(stem, keeps_name, output, name):
    assert attachment(stem, keeps_name, output, "own.docx").split('"')[1] == name


@given(st.text(min_size=1))
def test_no_name_breaks_out_of_its_header(name):
    offer = attachment("", True, "document.pdf", name)
    assert offer.isprintable()
    assert (offer.count('"'), offer.count("\\"), offer.count("/")) == (2, 0, 0)
