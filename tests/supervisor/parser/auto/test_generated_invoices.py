"""A generated invoice is read as it was generated or is refused; an altered one is refused."""

import itertools
from collections import defaultdict

import pytest

from scripts.score_invoices import has_sku
from tests.invoices import alterations
from tests.invoices.generator import generate
from tests.invoices.judging import faults, reading_of
from tympan.supervisor.parser.auto import pdf

LEAST_SHARE_READ = 0.75
LEAST_SHARE_OF_SKUS = 0.9
KINDS_OF_ALTERATION = {
    *("qty", "price", "amount", "line discount"),
    *("section subtotal", "carried sum", "total", "row lost"),
}


def sweep(quick, slow):
    long = pytest.param(slow, marks=[pytest.mark.slow, pytest.mark.timeout(600)], id="many")
    return pytest.mark.parametrize("seeds", [pytest.param(quick, id="some"), long])


def first_seeds_with(feature, count=6):
    return itertools.islice((s for s in range(1000) if feature in generate(s).features), count)


def check_readings(seeds, pages_of):
    wrong, refused, skus = defaultdict(list), [], []
    for seed in seeds:
        generated = generate(seed)
        if (invoice := reading_of(pages_of(generated))) is None:
            refused.append(seed)
            continue
        for kind, example in faults(invoice, generated).items():
            wrong[kind].append(f"seed {seed}: {example}")
        pairs = zip(invoice.lines, generated.bill.items, strict=False)
        skus += [has_sku(line, item.sku) for line, item in pairs if item.sku]
    assert dict(wrong) == {}
    assert len(refused) <= (1 - LEAST_SHARE_READ) * len(seeds), f"refused: {refused}"
    assert sum(skus) >= LEAST_SHARE_OF_SKUS * len(skus) > 0


@sweep(range(200), range(200, 1200))
def test_words_are_read_as_generated_or_refused(seeds):
    check_readings(seeds, lambda generated: generated.pages())


@sweep(range(2000, 2040), range(2040, 2400))
def test_pdfs_are_read_as_generated_or_refused(seeds):
    pdf.warm_up()
    check_readings(seeds, lambda generated: pdf.read_pages(generated.pdf()))


@sweep(range(25), range(25, 150))
def test_an_altered_figure_or_a_lost_row_is_never_accepted(seeds):
    seeds = {*seeds, *first_seeds_with("carried_sums"), *first_seeds_with("sections")}
    tried, accepted = alterations.try_out(alterations.of_seeds(sorted(seeds)))
    assert accepted == {}
    assert set(tried) == KINDS_OF_ALTERATION
