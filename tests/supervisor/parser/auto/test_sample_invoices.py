"""Invoices that the generator did not make, and altered copies of them."""

from collections import Counter

import pytest

from scripts.score_invoices import judge
from tests import samples
from tests.invoices import alterations
from tests.invoices.judging import sample_pages, sample_reading, sample_truths
from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.refusal import Refusal

COLLECTIONS = samples.collections_with("invoices")
READABLE = {"own": 3, "shared": 31}
LEAST_COPIES_OF_A_KIND = {"own": 4, "shared": 25}
LEAST_WITH_EACH_SUM = {"own": 1, "shared": 14}

each_collection = pytest.mark.parametrize("collection", COLLECTIONS)
# Altering the many shared invoices takes long.
each_collection_altered = pytest.mark.parametrize(
    "collection",
    [
        pytest.param(name, marks=[pytest.mark.slow, pytest.mark.timeout(600)] * (name == "shared"))
        for name in COLLECTIONS
    ],
)


def truths_of(collection, *kinds):
    truths = sample_truths(collection).items()
    return {path: truth for path, truth in truths if truth["arithmetic"] in kinds}


def scores_of(collection):
    """Of the invoices that are not refused."""
    return {
        path: judge(reading, truth)
        for path, truth in sample_truths(collection).items()
        if (reading := sample_reading(path))
    }


@each_collection
def test_none_is_wrong(collection):
    scores = scores_of(collection).items()
    assert {path: score.reason for path, score in scores if score.outcome != "right"} == {}


@each_collection
def test_all_that_can_be_read_are_right(collection):
    readable, scores = set(truths_of(collection, "plain", "adjusted")), scores_of(collection)
    right = readable & {path for path, score in scores.items() if score.outcome == "right"}
    assert (len(right), readable - right) == (READABLE[collection], set())


@each_collection
def test_nine_in_ten_printed_skus_are_found(collection):
    readable, scores = truths_of(collection, "plain", "adjusted"), scores_of(collection)
    printed = [line for truth in readable.values() for line in truth["lines"] if line["sku"]]
    assert sum(scores[path].skus_found for path in readable if path in scores) >= 0.9 * len(printed)


@pytest.mark.parametrize(
    ("path", "truth"),
    [
        pytest.param(path, truth, id=path.stem)
        for collection in COLLECTIONS
        for path, truth in truths_of(collection, "fails").items()
    ],
)
def test_failing_arithmetic_is_refused_unless_a_price_is_only_rounded(path, truth):
    if truth.get("rounded_price"):
        assert sum(line.rounded_price for line in sample_reading(path).lines) == 1
        return
    with pytest.raises(Refusal) as raised:
        read_invoice(sample_pages(path))
    refused = raised.value.refused
    assert refused.code == "invoice_unproven"
    assert refused.extra["findings"]
    assert refused.extra["unproven_rows"]


@each_collection_altered
def test_an_altered_copy_is_never_accepted(collection):
    seeds = range(3 if collection == "shared" else 1)
    tried, accepted = alterations.try_out(alterations.of_samples(collection, seeds))
    assert accepted == {}
    fewest = min(tried[kind] for kind in ("qty", "price", "amount", "total", "row lost"))
    assert fewest >= LEAST_COPIES_OF_A_KIND[collection]


@each_collection_altered
def test_the_sums_under_the_lines_are_found_and_altered(collection):
    altered = {(copy.kind, name) for name, _, copy in alterations.of_samples(collection, [0])}
    invoices = Counter(kind for kind, _ in altered)
    fewest = min(invoices[kind] for kind in ("tax", "tax base", "gross", "amount due"))
    assert fewest >= LEAST_WITH_EACH_SUM[collection]
