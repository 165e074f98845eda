"""Other people's invoices, from many producers, and altered copies of them."""

import pytest

from scripts.score_invoices import judge
from tests.invoices import alterations
from tests.invoices.judging import SHARED, shared_pages, shared_reading, shared_truths
from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.refusal import Refusal

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the sample invoices are absent")


def named(*kinds):
    return [name for name, truth in shared_truths().items() if truth["arithmetic"] in kinds]


@pytest.fixture(scope="module")
def scores():
    """Of the invoices that are not refused."""
    readings = {name: shared_reading(name) for name in shared_truths()}
    return {name: judge(read, shared_truths()[name]) for name, read in readings.items() if read}


def test_none_is_wrong(scores):
    assert {name: score.reason for name, score in scores.items() if score.outcome != "right"} == {}


def test_all_that_can_be_read_are_right(scores):
    readable = set(named("plain", "adjusted"))
    right = readable & {name for name, score in scores.items() if score.outcome == "right"}
    assert (len(right), readable - right) == (31, set())


def test_nine_in_ten_printed_skus_are_found(scores):
    readable = named("plain", "adjusted")
    printed = [line for name in readable for line in shared_truths()[name]["lines"] if line["sku"]]
    assert sum(scores[name].skus_found for name in readable if name in scores) >= 0.9 * len(printed)


@pytest.mark.parametrize("name", named("fails"))
def test_failing_arithmetic_is_refused_unless_a_price_is_only_rounded(name):
    if shared_truths()[name].get("rounded_price"):
        assert sum(line.rounded_price for line in shared_reading(name).lines) == 1
        return
    with pytest.raises(Refusal) as raised:
        read_invoice(shared_pages(name))
    refused = raised.value.refused
    assert refused.code == "invoice_unproven"
    assert refused.extra["findings"]
    assert refused.extra["unproven_rows"]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_an_altered_copy_is_never_accepted():
    tried, accepted = alterations.try_out(alterations.of_shared(range(3)))
    assert accepted == {}
    assert min(tried[kind] for kind in ("qty", "price", "amount", "total", "row lost")) >= 25
