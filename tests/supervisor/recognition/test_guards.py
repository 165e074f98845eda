"""What is refused, although the sums hold, because it was recognised and not read."""

import json
import re
from decimal import Decimal

import pytest

from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.auto.scan import pages_from, read_scanned
from tympan.supervisor.parser.refusal import Refusal

CELL, SIZE, LEADING = 5, 9, 14
UNREAD, DOUBTFUL = "#", "?"

INVOICE = """
Invoice no. 2041

Description            Qty       Price       Amount
Hex bolt                20        2.50        50.00
Torque wrench            1       40.00        40.00
Sample pack              3        0.00         0.00

                              Subtotal        90.00
                               VAT 20%        18.00
                             Total EUR       108.00
"""
LUMP_SUMS = """
Invoice no. 2041

Description                                  Amount
Design of the logo                           300.00
Hosting for a year                            75.00

                             Total EUR       375.00
"""


def pages_of(text, number=1):
    """Each character fills a cell. # is unread ink, and ? follows a doubtful word."""
    words, unread = [], []
    for row, line in enumerate(text.splitlines(), 3):
        for found in re.finditer(r"([^\s?]+)(\??)", line):
            box = [found.start() * CELL, row * LEADING, found.end(1) * CELL, row * LEADING + SIZE]
            if set(found[1]) == {UNREAD}:
                unread.append(box)
            else:
                words.append([found[1], *box, 0.6 if found[2] else 0.99])
    page = {"width": 595, "height": 842, "words": words, "unread": unread, "stamps": []}
    return pages_from(json.dumps({"pages": [{"number": number, **page}]}).encode())


def changed(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def refused(text):
    with pytest.raises(Refusal) as caught:
        read_scanned(pages_of(text))
    return caught.value.refused


def figures(invoice):
    return [(line.qty, line.unit_price, line.amount) for line in invoice.lines]


def test_a_clear_scan_is_read_on_whatever_page_it_stands():
    invoice = read_scanned(pages_of(INVOICE, number=3))
    assert figures(invoice) == [(20, Decimal("2.50"), 50), (1, 40, 40), (3, 0, 0)]
    assert (invoice.totals.tax.value, invoice.totals.amount_due.value) == (18, 108)
    assert {line.cite.page for line in invoice.lines} == {3}
    assert invoice.findings == ()


def test_doubtful_figures_are_taken_where_the_sums_prove_them():
    text = changed(
        INVOICE, "20  ", "20? ", "2.50 ", "2.50?", "50.00", "50.00?", "108.00", "108.00?"
    )
    assert figures(read_scanned(pages_of(text))) == figures(read_scanned(pages_of(INVOICE)))


def test_a_table_of_amounts_alone_is_read_as_lump_sums():
    assert [line.qty for line in read_scanned(pages_of(LUMP_SUMS)).lines] == [None, None]


TAX_TABLE = """
Category    Taxable amount                Tax amount
Exempt               90.00                     0.00

                              Subtotal        90.00
                             Total EUR        90.00
"""


def test_a_table_of_taxes_that_come_to_nothing_is_not_taken_for_a_free_line():
    invoice = read_scanned(pages_of(INVOICE.partition("Subtotal")[0].rstrip() + "\n" + TAX_TABLE))
    assert (len(invoice.lines), invoice.totals.amount_due.value) == (3, 90)


CREDIT = """
Credit note no. 2041

Description            Qty       Price       Amount
Hex bolt               -20        2.50       -50.00
Torque wrench            2       20.00       -40.00

                             Total EUR       -90.00
"""
ONE_LINE = """
Invoice no. 2041

Description            Qty       Price       Amount
Torque wrench            1       48.00?       48.00?

                             Total EUR        48.00?
"""
CENTS_APART = """
Invoice no. 2041

Description            Qty       Price       Amount
Torque wrench            1       48 50        48 50

                             Total EUR        48 50
"""
NET_SPOILT = """
Invoice no. 2041

Description      Qty     Price     Net amount    VAT %    Total with VAT
Torque wrench      3     40.00        1.2O.00?     20%            144.00

                                             Total EUR            144.00
"""
ROUNDED = changed(INVOICE, "  20        2.50", "3000?       0.02", "50.00", "50.01")
AFTER_TOTAL = "108.00\n                               Freight {:>12}\n{:>38} {:>12}"
NOTE = "Discount: none         Net price      Amount billed\n"
PAID = "108.00\n                          Deposit paid        30.00"

MISREADINGS = {
    "a missed 1": ("quantity_unread", changed(INVOICE, "   1   ", "       ")),
    "a 1 taken for a letter": ("quantity_unread", changed(INVOICE, "   1   ", "   l   ")),
    "ink beside a lump sum": ("quantity_unread", changed(LUMP_SUMS, "logo       ", "logo      #")),
    "a heading over nothing": (
        "quantity_unread",
        changed(LUMP_SUMS, "Description            ", "Description         Net"),
    ),
    "a free line's quantity": ("figure_unclear", changed(INVOICE, "  3  ", "  8? ")),
    "a price's last digit": (
        "figure_unclear",
        changed(INVOICE, "     40.00     ", "   40.0008?    "),
    ),
    "a rounded price": (
        "figure_unclear",
        changed(ROUNDED, "90.00", "90.01", "108.00", "108.01"),
    ),
    "one figure three times": ("figure_unclear", ONE_LINE),
    "a lost decimal mark": ("figure_unclear", CENTS_APART),
    "a lost minus": ("figure_unclear", CREDIT),
    "a minus on the total alone": (
        "figure_unclear",
        changed(ONE_LINE, "?", " ", "EUR        48.00 ", "EUR       -48.00?"),
    ),
    "a payment with no total after it": ("figure_unclear", changed(INVOICE, "108.00", PAID + "?")),
    "a free line's price": ("row_unread", changed(INVOICE, "  3        0.00", "  #        O.0O")),
    "a free line's amount": ("row_unread", changed(INVOICE, "         0.00\n", "         O.OO\n")),
    "a free line's quantity, under a note like a heading": (
        "row_unread",
        changed(INVOICE, "Sample pack", NOTE + "Sample pack", "     3  ", "3,'00?  "),
    ),
    "a net amount beside the one with tax": ("row_unread", NET_SPOILT),
    "spoilt sums after the total": (
        "row_unread",
        changed(INVOICE, "108.00", AFTER_TOTAL.format("1O.00", "Amount due", "1l8.00")),
    ),
    "unread sums after the total": (
        "row_unread",
        changed(INVOICE, "108.00", "108.00\n" + "######".rjust(51)),
    ),
    "an end that is cut off": ("total_missing", INVOICE[: INVOICE.index("VAT")]),
}


@pytest.mark.parametrize("name", MISREADINGS)
def test_a_misreading_that_leaves_the_sums_intact_is_refused(name):
    reason, text = MISREADINGS[name]
    assert read_invoice(pages_of(text)).lines  # As text, it would have passed.
    said = refused(text)
    assert (said.code, said.extra["reason"], said.extra["cause"]) == (
        "invoice_unproven",
        reason,
        "layout",
    )
    assert said.extra["page"] == 1
    assert said.extra["unproven_rows"]


def test_the_strict_wording_has_no_sums_to_prove_a_scan():
    text = "INVOICE USD\nSKU QTY UNIT_PRICE\nA-1 2 3.50"
    assert read_invoice(pages_of(text)).lines
    assert refused(text).extra == {"reason": "scan_without_sums", "cause": "layout"}


def test_sums_that_fail_are_neither_repaired_nor_blamed_on_the_invoice():
    text = changed(INVOICE, "2.50", "2.60?")
    with pytest.raises(Refusal) as as_text:
        read_invoice(pages_of(text))
    assert as_text.value.refused.extra["cause"] == "invoice"

    said = refused(text)
    assert (said.extra["reason"], said.extra["cause"]) == ("line_arithmetic", "layout")
    assert "the invoice may well be right" in said.message
    assert "the invoice prints" not in json.dumps([said.message, said.extra])


def test_wrong_tax_is_a_suspicion_and_its_money_is_only_held_back():
    text = changed(INVOICE, "18.00", "28.00", "108.00", "118.00")
    invoice = read_scanned(pages_of(text))
    [finding] = invoice.findings
    assert (finding.code, finding.overbilled, finding.held_back) == ("tax_mismatch", 0, 10)
    assert "may have been misread" in finding.message
    assert (invoice.totals.tax_check, invoice.totals.tax) == ("failed", None)


def test_a_misread_amount_due_is_never_given():
    invoice = read_scanned(pages_of(changed(INVOICE, "108.00", "168.00")))
    assert invoice.totals.amount_due is None
    assert [finding.code for finding in invoice.findings] == ["unexplained_amount"]


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("Oty?", "Qty"),
        ("Tota1?", "Total"),
        ("Oty", "Oty"),  # It was recognised beyond doubt.
        ("1O.00?", "1O.00"),
        ("T0TAL1?", "T0TAL1"),
        ("bolt?", "bolt"),
    ],
)
def test_only_doubtful_labels_are_respelled(seen, meant):
    assert [word.text for word in pages_of(seen)[0].words] == [meant]
