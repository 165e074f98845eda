"""The generator itself: a reader is judged fairly only on sound, legible and varied invoices."""

import itertools
from fractions import Fraction

import pytest

from tests.invoices.bill import WORDING
from tests.invoices.generator import generate
from tympan.supervisor.parser.auto import pdf


@pytest.fixture(scope="module")
def invoices():
    return [generate(seed) for seed in range(200)]


def test_a_seed_always_gives_the_same_file():
    assert generate(7).pdf() == generate(7).pdf() != generate(8).pdf()


def test_each_amount_is_within_half_its_last_decimal(invoices):
    for invoice in invoices:
        sign = -1 if "credit_by_amount" in invoice.features else 1
        for item in invoice.bill.items:
            exact = Fraction(item.qty or 1) * Fraction(item.price) / item.base
            exact *= 1 - Fraction(item.percent_off or 0) / 100
            exact -= Fraction(item.money_off or 0) * (-1 if exact < 0 else 1)
            error = abs(sign * exact - Fraction(item.amount))
            assert error <= Fraction(invoice.bill.cent) / 2, invoice.seed


def test_no_word_leaves_its_page_or_covers_another(invoices):
    for invoice in invoices:
        for page in invoice.pages():
            words = sorted(page.words, key=lambda word: word.top)
            for number, word in enumerate(words, 1):
                assert 0 < word.left < word.right < page.width, (invoice.seed, word)
                assert word.bottom < page.height, (invoice.seed, word)
                for other in itertools.islice(words, number, None):
                    if other.top >= word.bottom:
                        break
                    assert other.left >= word.right or other.right <= word.left, invoice.seed


def test_the_pdf_holds_the_same_words_as_the_pages(invoices):
    def spelled(pages):
        return [sorted(word.text for word in page.words) for page in pages]

    pdf.warm_up()
    for invoice in invoices[:15]:
        assert spelled(pdf.read_pages(invoice.pdf())) == spelled(invoice.pages()), invoice.seed


def test_the_first_seeds_cover_every_language_and_hard_layout(invoices):
    assert {invoice.bill.language for invoice in invoices} == set(WORDING)
    assert set().union(*(invoice.features for invoice in invoices)) >= {
        *("carried_sums", "credit_note", "free_line", "gross_prices", "group_rows", "lump_sum"),
        *("header_not_repeated", "no_header", "no_subtotal", "prepayment", "price_base"),
        *("price_first", "sections", "space_groups", "sub_cent", "tax_table", "whole_amounts"),
    }
