"""Ways of setting out an invoice that the generator does not make."""

import pytest

from tests.supervisor.parser.auto import typewriter
from tests.supervisor.parser.auto.typewriter import HEADER, INK, PENS, figures_of, page, refused
from tympan.supervisor.parser.auto.invoice import read_invoice

BOTH = ["3 x 1.50 = 4.50", "2 x 12.00 = 24.00"]


def read(*lines):
    return read_invoice([page(*lines)])


def reason(*lines):
    return refused(page(*lines))["reason"]


def sums(*rows):
    return [typewriter.summed(*row.rsplit(" ", 1)) for row in rows]


def test_a_subtotal_may_include_the_tax_above_it():
    totals = sums("VAT 20% 5.70", "Subtotal 34.20", "Freight 5.00", "Total 39.20")
    invoice = read(HEADER, PENS, INK, *totals)
    assert (figures_of(invoice), invoice.tax_basis) == (BOTH, "net")
    assert [charge.amount for charge in invoice.charges] == [5]


def test_the_total_after_a_subtotal_with_tax_is_still_checked():
    totals = sums("VAT 20% 5.70", "Subtotal 34.20", "Total 39.20")
    assert reason(HEADER, PENS, INK, *totals) == "total_mismatch"


def test_a_tax_does_not_make_up_for_a_line_that_a_subtotal_lacks():
    totals = sums("VAT 20% 24.00", "Subtotal 120.00")
    assert reason(HEADER, *[INK] * 4, *totals) == "total_missing"


def test_a_bare_rate_links_a_total_to_the_subtotal_under_it():
    totals = sums("Total 34.20", "VAT 20%", "Subtotal 28.50")
    invoice = read(HEADER, PENS, INK, *totals)
    assert (figures_of(invoice), invoice.tax_basis) == (BOTH, "net")
    assert reason(HEADER, INK, *totals) == "total_mismatch"
    assert reason(HEADER, PENS, INK, *sums("Total 34.30"), *totals[1:]) == "total_mismatch"


@pytest.mark.parametrize("tax", [" 20%", "4.80"])
def test_an_amount_may_hold_the_tax_that_its_line_prints(tax):
    header = "Description      Qty    Unit price     Tax     Total"
    line = f"Bottled ink        2         12.00    {tax}     28.80"
    total = f"{'Total':>42}     28.80"
    invoice = read(header, line, total)
    assert (figures_of(invoice), invoice.tax_basis) == (["2 x 12.00 = 28.80"], "net")
    assert (str(invoice.lines[0].included_tax), invoice.findings) == ("4.80", ())
    assert reason(header, line.replace(tax, " 10%"), total) == "line_arithmetic"


@pytest.mark.parametrize(
    ("qty", "discount", "amount"), [("Qty", "", "24.00"), ("Quan.", "%10", "21.60")]
)
def test_a_column_of_discounts_may_be_blank_or_put_the_sign_first(qty, discount, amount):
    header = f"{qty:>5}  Description   Unit  Discount   Total"
    line = f"    2  Bottled ink  12.00  {discount:>8}   {amount}"
    invoice = read(header, line, f"{'Total':>35}   {amount}")
    assert figures_of(invoice) == [f"2 x 12.00 = {amount}"]


def test_a_price_on_a_row_of_its_own_is_no_charge():
    amount, rest = f"{'24.00':>44}", "Packing tape       2         12.00"
    invoice = read(HEADER, PENS, amount, rest, *sums("Total 28.50"))
    assert (figures_of(invoice), invoice.charges) == (BOTH, ())


@pytest.mark.parametrize(("heading", "gap"), [("Concept", " "), ("Description", "   ")])
def test_a_name_far_left_of_its_centred_heading_is_the_description(heading, gap):
    invoice = read(
        f"{' Ref':40}{heading:30}Qty    Unit price    Amount",
        f"{'PEN-01' + gap + 'Fountain pen':70}  3          1.50      4.50",
        f"{'INK-02' + gap + 'Bottled ink':70}  2         12.00     24.00",
        f"{'Total':>87}     28.50",
    )
    named = [(line.sku, line.description) for line in invoice.lines]
    assert named == [("PEN-01", "Fountain pen"), ("INK-02", "Bottled ink")]


def test_a_figure_in_brackets_in_a_label_is_not_the_tax():
    totals = sums("Subtotal 28.50", "Coupon -1.00", "Bottle tax (0.50) 2.50", "Total 30.00")
    invoice = read(HEADER, PENS, INK, *totals)
    assert [discount.amount for discount in invoice.discounts] == [-1]


@pytest.mark.parametrize(
    "rows", [["Total discounted -3.50"], ["Discount -3.50", "Total discounted 25.00"]]
)
def test_its_sign_tells_a_total_of_discounts_from_a_discounted_total(rows):
    totals = sums(*rows, "Net total 25.00")
    invoice = read(HEADER, PENS, INK, *totals)
    assert [str(discount.amount) for discount in invoice.discounts] == ["-3.50"]
    assert reason(HEADER, INK, *totals) == "total_mismatch"
