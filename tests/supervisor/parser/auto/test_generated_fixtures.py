"""The generator itself: a reader is judged fairly only on sound, legible and varied invoices."""

import itertools
from fractions import Fraction

import pytest

from tests.invoices.bill import WORDING
from tests.invoices.generator import generate
from tests.invoices.overcharges import PLACES_OF_CHARGES, overcharged
from tympan.supervisor.parser.auto import pdf


@pytest.fixture(scope="module")
def invoices():
    return [generate(seed) for seed in range(300)]


def test_a_seed_always_gives_the_same_file():
    assert generate(7).pdf() == generate(7).pdf() != generate(8).pdf()


def test_each_amount_is_within_half_its_last_decimal(invoices):
    for invoice in invoices:
        for item in invoice.bill.items:
            price = Fraction(item.exact_price or item.price)
            assert abs(price - Fraction(item.price)) <= Fraction(1, 200), invoice.seed
            exact = Fraction(item.qty or 1) * item.pack * price / item.base
            exact *= 1 - Fraction(item.percent_off or 0) / 100
            exact -= Fraction(item.money_off or 0) * (-1 if exact < 0 else 1)
            exact += Fraction(item.charge or 0)
            amount = Fraction(item.amount - item.included_tax)
            if invoice.features & {"credit_by_amount", "credited_line"}:
                exact, amount = abs(exact), abs(amount)
            assert abs(exact - amount) <= Fraction(invoice.bill.cent) / 2, invoice.seed


def test_the_taxes_are_their_rates_and_lead_to_the_gross(invoices):
    for invoice in invoices:
        bill, account = invoice.bill, invoice.account
        for tax in account.taxes:
            error = abs(tax.base * tax.rate / 100 - tax.amount)
            assert error < account.rounding_allowance, invoice.seed
        billed = bill.subtotal + sum(amount for _, amount in bill.adjustments)
        added = 0 if account.tax_inside else account.tax or 0
        assert account.gross == billed + added, invoice.seed
        if account.taxes:
            net = sum(tax.base for tax in account.taxes) / (len(bill.two_taxes) or 1)
            assert net + account.tax == account.gross, invoice.seed


def test_an_overcharge_is_printed_on_an_invoice_with_the_same_lines(invoices):
    for sound in (invoice for invoice in invoices[:40] if "credit_note" not in invoice.features):
        for _, overcharge, changed in overcharged(sound):
            assert changed.bill == sound.bill
            assert changed.particulars == sound.particulars
            account, printed = changed.account, " ".join(t.text for t in changed.sheet.texts)
            if overcharge.place == "tax":
                assert account.tax == sound.account.tax + overcharge.amount
            elif overcharge.place in PLACES_OF_CHARGES:
                assert overcharge.label in printed
                assert account.gross > sound.account.gross or overcharge.place == "after the total"
            else:
                assert account.on_slip == sound.account.asked + overcharge.amount
                assert account.style.number(account.on_slip) in printed, sound.seed


def test_every_language_has_every_wording():
    assert all(words.keys() == WORDING["en"].keys() for words in WORDING.values())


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
        *("tax_in_amount", "net_and_gross_prices", "rate_beside_price", "line_charge", "packs"),
        *("per_c_or_m", "rounded_price", "four_decimals", "credited_line", "lump_sums_only"),
        *("tax_by_line", "base_rows", "total_of_tax", "tax_without_rate", "two_taxes", "zero_tax"),
        *("net_sum_first", "unsigned_rounding", "withheld_tax", "earlier_balance", "offer_rows"),
        *("offer_sentence", "tax_in_second_currency", "tax_table_beside", "payment_slip"),
        *("due_in_sentence", "foreign_bank_accounts", "zero_rows", "original_and_copy"),
    }
