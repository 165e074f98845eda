"""Each stage of the invoice reader, on words that are placed by hand."""

import io
from decimal import Decimal

import pytest
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from tests.supervisor.parser.auto.typewriter import (
    HEADER,
    INK,
    PENS,
    figures_of,
    page,
    refused,
    summed,
    words,
)
from tests.supervisor.parser.outcomes import ITEMS, TEXT, cause
from tympan.supervisor.parser.auto import pdf
from tympan.supervisor.parser.auto.bill.arithmetic import Change, explain
from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.auto.invoice.columns import find_columns
from tympan.supervisor.parser.auto.invoice.figures import figures_in
from tympan.supervisor.parser.auto.invoice.headers import find_headers
from tympan.supervisor.parser.auto.invoice.rows import find_rows
from tympan.supervisor.parser.auto.words import Page


@pytest.mark.parametrize(
    ("text", "value", "currency", "unit"),
    [
        ("1,234.50", "1234.50", None, ""),
        ("1 234,50 €", "1234.50", "€", ""),
        ("-$5.00", "-5.00", "$", ""),
        ("5,00-", "-5.00", None, ""),
        ("(5.00)", "-5.00", None, ""),
        ("12,-", "12", None, ""),
        ("3 pcs", "3", None, "pcs"),
        ("9.90 / 100", "9.90", None, "/ 100"),
    ],
)
def test_a_figure_takes_its_sign_currency_and_unit(text, value, currency, unit):
    (figure,) = figures_in(words(text), join_groups=True)
    assert (figure.value("."), figure.currency, figure.unit) == (Decimal(value), currency, unit)


@pytest.mark.parametrize("text", ["PEN-01", "2026-03-05", "5.3.2026", "1:30", "9" * 40])
def test_codes_dates_and_times_are_not_figures(text):
    assert figures_in(words(text), join_groups=True) == []


def test_a_space_groups_thousands_only_if_asked():
    assert [figure.value(".") for figure in figures_in(words("2 150"), False)] == [2, 150]
    assert [figure.value(".") for figure in figures_in(words("2 150"), True)] == [2150]


def test_rows_follow_baselines_and_not_the_order_of_drawing():
    drawn = (*words("below", 14), *words("        raised", -2), *words("Blue pen"))
    rows = find_rows([Page(1, 595, 842, drawn), page("", "overleaf", number=2)])
    assert [(row.cite.page, row.cite.ordinal) for row in rows] == [(1, 1), (1, 2), (2, 1)]
    assert {word.text for word in rows[0].words} == {"Blue", "pen", "raised"}


def test_gaps_part_phrases_and_neither_a_rate_nor_a_size_is_a_number():
    (row,) = find_rows([page("Monitor 24 inch black    2    19 %    300.00")])
    assert [phrase.text for phrase in row.phrases] == [
        "Monitor 24 inch black",
        "2",
        "19 %",
        "300.00",
    ]
    assert [figure.digits for figure in row.numbers] == ["2", "300.00"]


def test_a_header_joins_its_rows_and_leaves_the_address():
    lines = [
        "Delivery: 1 Mill Lane",
        "Description      Qty    Unit          Amount",
        "                        price",
    ]
    (header,) = find_headers(find_rows([page(*lines, PENS)]))
    assert (header.start, header.end) == (1, 3)
    assert [each.text for each in header.headings] == ["Description", "Qty", "Unit price", "Amount"]


def test_a_tax_table_has_no_header_of_items():
    rows = find_rows(
        [page("VAT rate    Net amount    VAT amount", "19 %        100.00      19.00")]
    )
    assert find_headers(rows) == []


def test_columns_keep_the_order_of_headings_that_do_not_stand_above_them():
    rows = find_rows([page("Description   Qty     Price       Amount", PENS, INK)])
    columns = find_columns(rows[1:], find_headers(rows)[0].headings)
    assert {each.heading.text: [f.digits for f in each.figures] for each in columns} == {
        "Description": [],
        "Qty": ["3", "2"],
        "Price": ["1.50", "12.00"],
        "Amount": ["4.50", "24.00"],
    }


TENTH_OFF, FIVE_OFF = Change(Decimal(-10), percent=True), Change(Decimal(-5), percent=False)


@pytest.mark.parametrize(
    ("figures", "printed", "formula"),
    [
        ("3 0.333 1.00", {}, "3 * 0.333"),
        ("3 0.33 1.00", {}, None),
        ("50 12.00 6.00", {}, None),
        ("50 12.00 6.00", {"bases": [Decimal(100)]}, "50 * 12.00 / 100"),
        ("2 50.00 -100.00", {}, "-(2 * 50.00)"),
        ("2 50.00 85.00", {"changes": [[TENTH_OFF], [FIVE_OFF]]}, "2 * 50.00 * (1 - 10%) - 5"),
        ("2 50.00 95.00", {"changes": [[TENTH_OFF], [FIVE_OFF]]}, None),
    ],
)
def test_an_amount_follows_only_from_what_is_printed(figures, printed, formula):
    working = explain(*map(Decimal, figures.split()), **printed)
    assert (working and working.formula(*map(Decimal, figures.split()[:2]))) == formula


def test_the_total_proves_the_lines_and_a_charge():
    invoice = read_invoice(
        [page(HEADER, PENS, INK, summed("Freight", "5.00"), summed("Total", "33.50"))]
    )
    assert figures_of(invoice) == ["3 x 1.50 = 4.50", "2 x 12.00 = 24.00"]
    assert [charge.amount for charge in invoice.charges] == [5]


@pytest.mark.parametrize(
    ("lines", "reason", "ordinal"),
    [
        ([PENS.replace("3", "4"), INK, summed("Total", "28.50")], "line_arithmetic", 2),
        ([PENS, summed("Total", "28.50")], "total_mismatch", 3),
        ([PENS, INK], "total_missing", 3),
        ([PENS, summed("Subtotal", "4.60"), INK, summed("Total", "28.50")], "subtotal_mismatch", 3),
        ([PENS, summed("Discount", "-1.00"), summed("Total", "4.50")], "adjustment_unused", 3),
        ([PENS, summed("Subtotal", "9.00"), summed("Total", "4.50")], "total_mismatch", 3),
        ([PENS, summed("Subtotal", "4.50"), summed("Subtotal", "28.50")], "total_mismatch", 4),
    ],
)
def test_what_does_not_prove_is_cited_and_keeps_its_rows(lines, reason, ordinal):
    extra = refused(page(HEADER, *lines))
    assert (extra["reason"], extra["ordinal"]) == (reason, ordinal)
    assert extra["unproven_rows"][0]["amount"] == "4.50"


def test_without_headings_only_the_printing_tells_quantity_from_price():
    invoice = read_invoice([page(PENS, INK, summed("Total", "28.50"))])
    assert figures_of(invoice) == ["3 x 1.50 = 4.50", "2 x 12.00 = 24.00"]
    whole = "Fountain pen       3             5        15"
    assert refused(page(whole, summed("Total", "15")))["reason"] == "ambiguous_columns"


def with_an_embedded_font(lines):
    registerFont(TTFont("Vera", "Vera.ttf"))  # It comes with ReportLab.
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont("Vera", 11)
    for at, line in enumerate(lines):
        canvas.drawString(72, 770 - 16 * at, line)
    canvas.save()
    return file.getvalue()


def test_the_strict_wording_is_read_by_its_grammar_whoever_wrote_it():
    data = with_an_embedded_font(TEXT)
    assert b"/FontFile2" in data
    assert cause(data)[0] == "invoice_unsupported"
    invoice = read_invoice(pdf.read_pages(data))
    assert [(line.sku, line.qty, str(line.unit_price)) for line in invoice.lines] == ITEMS
    assert (invoice.currency, [line.cite.ordinal for line in invoice.lines]) == ("USD", [3, 4])
    extra = refused(*pdf.read_pages(with_an_embedded_font([*TEXT, "PAD 1 2.5"])))
    assert (extra["reason"], extra["ordinal"]) == ("invalid_price", 5)
