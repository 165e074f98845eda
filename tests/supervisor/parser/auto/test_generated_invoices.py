"""A sound invoice is read rightly and never doubted. An altered or dearer one never passes."""

import itertools

import pytest

from tests.invoices import alterations, judging, overcharges
from tests.invoices.generator import generate
from tympan.supervisor.parser.auto import pdf

LEAST_SHARE_READ = 0.75
# Of the invoices that are read and have the member.
LEAST_SHARES_FOUND = {"sku": 0.9, "amount_due": 0.95, "number": 0.85}
KINDS_OF_ALTERATION = {
    *("qty", "price", "amount", "line discount"),
    *("section subtotal", "carried sum", "total", "row lost"),
    *alterations.AFTER_THE_PROOF,
}


def sweep(quick, slow):
    long = pytest.param(slow, marks=[pytest.mark.slow, pytest.mark.timeout(600)], id="many")
    return pytest.mark.parametrize("seeds", [pytest.param(quick, id="some"), long])


def first_seeds_with(features, count=2):
    for feature in features:
        yield from itertools.islice(
            (s for s in range(999) if feature in generate(s).features), count
        )


def check_readings(seeds, pages_of):
    failures, found, printed = judging.try_out(seeds, pages_of)
    unread = failures.examples.pop(judging.UNREAD, [])
    assert dict(failures.examples) == {}
    assert len(unread) <= (1 - LEAST_SHARE_READ) * len(seeds), unread
    for member, share in LEAST_SHARES_FOUND.items():
        assert found[member] >= share * printed[member] > 0, member


@sweep(range(100), range(100, 1200))
def test_words_are_read_as_generated_and_never_doubted(seeds):
    check_readings(seeds, lambda generated: generated.pages())


@sweep(range(2000, 2030), range(2030, 2400))
def test_pdfs_are_read_as_generated_and_never_doubted(seeds):
    pdf.warm_up()
    check_readings(seeds, lambda generated: pdf.read_pages(generated.pdf()))


@sweep(range(18), range(18, 200))
def test_an_invoice_that_asks_for_too_much_is_never_payable(seeds):
    failures, telling = overcharges.try_out(seeds)
    assert dict(failures.examples) == {}
    # A reader that stopped every invoice would otherwise pass.
    assert min(telling[place] for place in overcharges.PLACES) >= len(seeds) / 3


@sweep(range(12), range(12, 90))
def test_an_altered_figure_or_a_lost_row_never_passes(seeds):
    rare = first_seeds_with(["carried_sums", "sections", "payment_slip", "rounded_price"])
    tried, passed = alterations.try_out(alterations.of_seeds(sorted({*seeds, *rare})))
    assert passed == {}
    assert set(tried) >= KINDS_OF_ALTERATION
