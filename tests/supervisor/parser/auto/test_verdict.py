"""How the figures under one key compare, and what verdict and sums they give."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.supervisor.parser.auto.joined import adjustment, cited, codes, line, result
from tympan.supervisor.parser.model import Header

PEN = [line("PEN", 2, "5.00")]


def item(*figures, **fields):
    return line("A", *figures, **fields)


MATCHING = {
    "rounded up": ([item(3, "0.335", "1.01")], [item(3, "0.335")]),
    "rounded to whole units": ([item(3, "33.3", "100")], [item(3, "33.3")]),
    "rounded on each line": ([item(1, "0.335", "0.34")] * 4, [item(4, "0.335", "1.34")]),
    "price base": ([item(250, "12.00", "30.00", per=100)], [item(250, "0.12")]),
    "endless price": ([item(5, "10.00", "4.17", per=12)], [item(5, "5.00", per=6)]),
    "discount on the invoice": ([item(10, "10.00", "90.00")], [item(10, "9.00")]),
    "discount in the order": ([item(3, "2.997", "8.99")], [item(3, "3.33", "8.991")]),
    "discount, rounded": ([item(5, "3.33", "14.99")], [item(5, "3.33", "14.985")]),
    "two prices": ([item(2, 1), item(3, 2)], [item(1, 2), item(2, 1), item(2, 2)]),
    "lump sum": ([item(None, "500.00", "500.00")], [item(5, "100.00")]),
    "half a cent, in thirds": ([item(3, "1.25", "3.38")], [item(3, "1.125")]),
    "rounded price": ([item(2500, "0.03", "83.25", rounded_price=True)], [item(2500, "0.0333")]),
    "a padded total": ([item(7, "3.333", "23.33")], [item("7.0000", "3.3330", "23.3300")]),
    "lump sum, rounded": ([item(None, "19.98", "19.98")], [item("2.5", "7.99")]),
    "tax on the line": ([item(5, "4.20", "25.20", included_tax=Decimal("4.20"))], [item(5, "4.2")]),
    "free line": ([item(2, 5), item(1, 0)], [item(1, 0), item(2, 5)]),
}
PARTIAL = {
    "fewer": ([item(1, 5)], [item(2, 5)], "5.00"),
    "an item to come": (PEN, [*PEN, item(1, 3)], "3.00"),
    "none yet": ([item(0, 5, 0)], [item(2, 5)], "10.00"),
    "at the net price": ([item(5, "10.00", "45.00")], [item(10, 9)], "45.00"),
    "both discounted": ([item(3, "3.33", "8.99")], [item(7, "3.33", "20.98")], "11.99"),
    "one of two prices": ([item(2, 1)], [item(2, 1), item(3, 2)], "6.00"),
}
DIFFERENT = {
    "more": ([item(3, 5)], [item(2, 5)], "qty total"),
    "swapped": ([item(2, 5)], [item(5, 2)], "qty unit_price"),
    "cheaper": ([item(2, 4)], [item(2, 5)], "unit_price total"),
    "fewer but dearer": ([item(1, 6)], [item(2, 5)], "qty unit_price total"),
    "a price under the cent": ([item(1, "1.004", "1.00")], [item(1, "1.00")], "unit_price"),
    "another base": ([item(100, 2, 20, per=10)], [item(100, 2, per=100)], "unit_price total"),
    "discount left out": ([item(10, 10, "100.00")], [item(10, 10, "90.00")], "total"),
    "fewer, discount left out": ([item(5, 10, 50)], [item(10, 10, 90)], "qty unit_price total"),
    "a cent less discount": ([item(1, 10, "9.01")], [item(1, 10, "9.00")], "total"),
    "cents that a sheet hides": ([item(1, "90.40", "90.40")], [item(1, "90.40", "90")], "total"),
    "one line dearer": ([item(1, 5), item(1, 6)], [item(2, 5)], "unit_price total"),
    "too many at the higher price": (
        [item(7, 2)],
        [item(5, 1), item(5, 2)],
        "qty unit_price total",
    ),
    "free goods on top": ([item(2, 5), item(1, 0)], [item(2, 5)], "qty"),
    "free goods billed": ([item(3, 5)], [item(2, 5), item(1, 0)], "unit_price total"),
    "a smaller lump sum": ([item(None, 400, 400)], [item(5, 100)], "total"),
    "an amount for none": ([item(2, 5, 10), item(0, 5, 9)], [item(2, 5)], "total"),
    "a return": ([item(-2, 5, -10)], [item(2, 5)], "qty total"),
    "a credited amount": ([item(2, 5, -10)], [item(2, 5)], "total"),
}


@pytest.mark.parametrize("case", MATCHING)
def test_the_same_goods_at_the_same_prices_match(case):
    found = result(*MATCHING[case])
    assert (found["verdict"], found["rows"][0]["differences"]) == ("match", [])
    assert found["summary"] == {"overbilled": "0.00", "not_billed": "0.00"}


@pytest.mark.parametrize("case", PARTIAL)
def test_billing_less_at_the_right_prices_is_partial(case):
    billed, ordered, rest = PARTIAL[case]
    found = result(billed, ordered)
    assert found["verdict"] == "partial"
    assert found["summary"] == {"overbilled": "0.00", "not_billed": rest}


@pytest.mark.parametrize("case", DIFFERENT)
def test_anything_else_is_a_discrepancy(case):
    billed, ordered, differences = DIFFERENT[case]
    found = result(billed, ordered)
    assert found["verdict"] == "discrepancies"
    assert found["rows"][0]["differences"] == differences.split()


def test_neither_an_empty_invoice_nor_a_rebate_withheld_is_partial():
    assert result([], PEN)["verdict"] == "discrepancies"
    found = result(PEN, [*PEN, line("REBATE", 1, -2)])
    assert (found["verdict"], found["summary"]["overbilled"]) == ("discrepancies", "2.00")


def test_a_line_that_prints_no_price_is_compared_by_its_amount():
    billed = [item(3, "10.00", "10.00", price_is_printed=False)]
    [row] = result(billed, [item(3, "3.333")])["rows"]
    assert (row["status"], row["invoice"]["unit_price"]) == ("match", None)
    assert row["invoice"]["formula"] == "10.00"
    assert result(billed, [item(6, "3.333")])["verdict"] == "partial"
    assert result(billed, [item(3, 10)])["rows"][0]["differences"] == ["unit_price", "total"]


def test_no_price_or_quantity_is_invented():
    [row] = result([item(1, 5), item(1, 6)], [item(None, 11)])["rows"]
    assert (row["invoice"]["unit_price"], row["order"]["qty"]) == (None, None)


@pytest.mark.parametrize(
    ("invoice", "order", "expected"),
    [
        ({"currency": "USD"}, {"currency": "EUR"}, ["currency_conflict"]),
        ({"currency_mark": "$"}, {"currency": "EUR"}, ["currency_conflict"]),
        ({"currency": "EUR"}, {"currency_mark": "kr"}, ["currency_conflict"]),
        ({"currency": "USD", "currency_mark": "$"}, {"currency": "CAD"}, ["currency_conflict"]),
        ({"tax_basis": "gross"}, {"tax_basis": "net"}, ["tax_basis_conflict"]),
        ({"currency_mark": "$"}, {"currency": "CAD"}, []),
        ({"currency": "EUR", "tax_basis": "gross"}, {}, []),
        ({"tax_basis": "net"}, {"tax_basis": "net"}, []),
    ],
)
def test_a_conflict_leaves_the_money_unknown(invoice, order, expected):
    found = result(PEN, PEN, order, **invoice)
    assert (codes(found), found["verdict"]) == (expected, "discrepancies" if expected else "match")
    money = {found["rows"][0]["delta"], *found["summary"].values()}
    assert money == ({None} if expected else {"0.00"})


@pytest.mark.parametrize(
    ("row", "how"),
    [
        (line(name="FREIGHT", price=9), "description"),
        (line("F-1", 3, 3, name="Versandkosten"), "amount"),
        (line("SHIPPING", price=9), "amount"),
    ],
)
def test_a_charge_that_was_ordered_is_fine(row, how):
    found = result(PEN, [row, *PEN], charges=(adjustment("Freight:", "9.00"),))
    assert (found["verdict"], found["rows"][1]["matched_by"]) == ("match", how)
    assert found["invoice"]["charges"] == [
        {"description": "Freight:", "amount": "9.00", "page": 2, "ordinal": 9}
    ]


@pytest.mark.parametrize(
    "name", ["Coffee", "Installation", "Freight insurance", "Shipping labels", "Carriage bolts"]
)
def test_any_other_charge_is_a_finding_and_overbilled(name):
    more = [line("X-1", price=9, name=name)]
    found = result(PEN, PEN + more, charges=(adjustment("Freight", "9.00"),))
    assert (found["verdict"], codes(found)) == ("discrepancies", ["unordered_charge"])
    assert "9.00 for “Freight” (page 2)" in found["findings"][0]["message"]
    assert found["summary"]["overbilled"] == "9.00"


@pytest.mark.parametrize("name", ["Freight", "Postage"])
def test_one_row_does_not_cover_a_charge_twice(name):
    charges = (adjustment("Freight", "9.00"),) * 2
    found = result(PEN, [*PEN, line(name=name, price=9)], charges=charges)
    assert (found["verdict"], found["summary"]["overbilled"]) == ("discrepancies", "9.00")


def test_a_discount_is_shown_and_free_freight_is_no_charge():
    printed = {"charges": (adjustment("Freight", 0),), "discounts": (adjustment("Rabatt", -1),)}
    for ordered in (PEN, [*PEN, line(name="Discount", price=-1)]):
        found = result(PEN, ordered, **printed)
        assert (found["verdict"], found["invoice"]["discounts"][0]["amount"]) == ("match", "-1")


def test_a_credit_note_for_a_return_agrees_with_it_but_is_no_bill():
    returned = [item(-2, 5, -10)]
    taken_back = (adjustment("Discount", 1),)
    found = result(
        returned, returned, header=Header(type=cited("credit_note")), discounts=taken_back
    )
    assert (found["rows"][0]["status"], codes(found)) == ("match", ["credit_note"])
    assert codes(result(PEN, PEN, discounts=taken_back)) == ["unordered_charge"]


FIGURES = st.tuples(st.sampled_from("AB"), st.integers(-1, 4), st.sampled_from(["0", "1.50", "2"]))
LINES = st.lists(FIGURES, min_size=1, max_size=5)


@given(LINES, LINES)
def test_no_money_beyond_the_order_is_left_out_of_the_overbilled_sum(billed, ordered):
    found = result([line(*each) for each in billed], [line(*each) for each in ordered])
    over, under = map(Decimal, found["summary"].values())
    totals = [sum(qty * Decimal(price) for _, qty, price in side) for side in (billed, ordered)]
    assert over - under >= totals[0] - totals[1]
    assert over == sum(Decimal(row.get("overbilled", 0)) for row in found["rows"])
    assert under == sum(Decimal(row.get("not_billed", 0)) for row in found["rows"])
    assert found["verdict"] == "discrepancies" or (over, under) == (0, totals[1] - totals[0])
    assert found["verdict"] != "match" or under == 0


SUMS = {
    "fewer but dearer": ([item(2, 1999)], [item(4, 1249)], "1500.00", "2498.00"),
    "more and dearer": ([item(5, 12)], [item(4, 10)], "20.00", "0.00"),
    "more but cheaper": ([item(5, 8)], [item(4, 10)], "8.00", "0.00"),
    "cheaper": ([item(4, 8)], [item(4, 10)], "0.00", "0.00"),
    "fewer and cheaper": ([item(3, 8)], [item(4, 10)], "0.00", "10.00"),
    "the nearest price": ([item(1, 6)], [item(1, 5), item(1, 100)], "1.00", "100.00"),
    "an unordered credit": ([*PEN, item(1, 61, -61)], PEN, "0.00", "0.00"),
    "fractions": ([item("12.35", "1.19", "14.70")], [item("12.35", "1.13")], "0.74", "0.00"),
    "a hidden fraction": (
        [item(2500, "0.03", "83.25", rounded_price=True)],
        [item(2500, "0.03")],
        "8.25",
        "0.00",
    ),
}


@pytest.mark.parametrize("case", SUMS)
def test_price_and_quantity_are_reckoned_apart(case):
    billed, ordered, overbilled, not_billed = SUMS[case]
    found = result(billed, ordered)
    assert found["verdict"] == "discrepancies"
    assert found["summary"] == {"overbilled": overbilled, "not_billed": not_billed}


@pytest.mark.parametrize(
    ("currency", "excess"), [("JPY", "32"), ("EUR", "31.50"), ("KWD", "31.502"), (None, "31.50")]
)
def test_sums_are_in_the_currencys_smallest_unit(currency, excess):
    found = result([item(3, "110.5005")], [item(3, 100)], currency=currency)
    [row] = found["rows"]
    assert (found["summary"]["overbilled"], row["overbilled"], row["delta"]) == (excess,) * 3


@pytest.mark.parametrize(
    ("billed", "ordered", "marked"),
    [
        ([item(1, 5), item(1, 6), item(1, 5)], [item(3, 5)], ([2], [])),
        ([item(2, 5), item(2, 5)], [item(2, 5)], ([2], [])),
        ([item(2, 5), item(4, 5)], [item(2, 5), item(3, 5)], ([2], [3])),
        ([item(2, 5), item(3, 5)], [item(4, 5)], ([], [])),
        ([item(1, 6)], [item(1, 5)], ([], [])),
    ],
)
def test_of_several_lines_under_one_key_the_one_that_differs_is_marked(billed, ordered, marked):
    [row] = result(billed, ordered)["rows"]
    assert marked == tuple(
        [cite[part] for cite in row[side]["cites"] if cite.get("differs")]
        for side, part in (("invoice", "position"), ("order", "row"))
    )
