"""Freight, other charges and discounts, in the table or at its foot."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.supervisor.parser.auto.joined import adjustment, codes, line, result
from tympan.supervisor.parser.model import Adjustment, PageCite

PEN = line("PEN", 2, "5.00")
FREIGHT = line(name="Freight", price="25.00")
NAMES = [
    *("Carriage", "Shipping & handling", "P&P", "Delivery (next day)", "Freight to Oslo"),
    *("Shipping costs DHL Paket", "Versandkosten", "Porto und Verpackung", "Frachtpauschale"),
    *("Frais de port", "Gastos de envío", "Spese di trasporto", "Portes", "Frete"),
    *("Verzendkosten", "Koszt wysyłki", "Doprava", "Fraktkostnad", "Fragt", "Toimituskulut"),
    "Sendingarkostnaður",
]


def outcome(found):
    return found["verdict"], *found["summary"].values()


def lump(name, amount):
    return line(None, None, amount, amount, name=name)


@pytest.mark.parametrize("name", NAMES)
def test_freight_matches_under_any_name_on_either_side(name):
    other = line("F-1", price="25.00", name=name)
    for ordered in (FREIGHT, other, lump(name, "25.00")):
        assert result([PEN, other], [PEN, ordered])["verdict"] == "match"
        assert result([PEN, FREIGHT], [PEN, ordered])["verdict"] == "match"
        found = result([PEN], [PEN, ordered], charges=(adjustment(name, "12.50"),))
        assert outcome(found) == ("partial", "0.00", "12.50")


@pytest.mark.parametrize(
    "name",
    [
        *("Installation", "Delivery and installation", "Montage", "Markup", "Fuel surcharge"),
        *("Freight insurance", "Packaging", "Service fee", "Mindermengenzuschlag"),
    ],
)
def test_another_kind_of_charge_is_not_the_freight_though_it_costs_the_same(name):
    found = result([PEN], [PEN, FREIGHT], charges=(adjustment(name, "25.00"),))
    assert (outcome(found), codes(found)) == (
        ("discrepancies", "25.00", "25.00"),
        ["unordered_charge"],
    )
    found = result([PEN, line(name=name, price=25)], [PEN, FREIGHT])
    assert outcome(found) == ("discrepancies", "25.00", "25.00")


@pytest.mark.parametrize("name", ["Shipping labels", "Versandtasche C4", "Transport trolley"])
def test_goods_with_such_a_word_in_their_name_are_not_freight(name):
    assert result([PEN, line("X", price=25, name=name)], [PEN, FREIGHT])["verdict"] != "match"


def test_freight_is_compared_by_its_sum():
    assert outcome(result([PEN, line(name="Freight", price=10)], [PEN, FREIGHT]))[0] == "partial"
    found = result([PEN], [PEN, FREIGHT], charges=(adjustment("Versand", "30.00"),))
    assert outcome(found) == ("discrepancies", "5.00", "0.00")
    found = result([PEN, FREIGHT], [PEN, FREIGHT], charges=(adjustment("Postage", "3.00"),))
    assert outcome(found) == ("discrepancies", "3.00", "0.00")
    two = [PEN, FREIGHT, line(name="Delivery", price=5)]
    assert result([PEN], two, charges=(adjustment("Shipping", "30.00"),))["verdict"] == "match"


def test_a_free_charge_changes_nothing_but_free_goods_do():
    free = line("F", 1, 0, 0, name="Versandkosten")
    assert result([PEN, free], [PEN])["verdict"] == "match"
    assert result([PEN], [PEN, free])["verdict"] == "match"
    assert result([free], [PEN])["verdict"] == "discrepancies"
    assert result([PEN, line("G", 1, 0, 0, name="Mug")], [PEN])["verdict"] == "discrepancies"


LISTED = [line("A", 50, "5.25", "262.50"), line("B", 4, "76.25", "305.00")]
NET = [line("A", 50, "4.20"), line("B", 4, "61.00")]
AGREED = [*LISTED, lump("Discount 20%", "-113.50")]
DISCOUNTS = {
    "gives the order's prices": (LISTED, "-113.50", NET, ("match", "0.00", "0.00")),
    "too small": (LISTED, "-56.75", NET, ("discrepancies", "56.75", "0.00")),
    "on one item": ([LISTED[0], NET[1]], "-52.50", NET, ("match", "0.00", "0.00")),
    "not on freight": ([*LISTED, FREIGHT], "-113.50", [*NET, FREIGHT], ("match", "0.00", "0.00")),
    "as a line": ([*LISTED, lump("Rabatt", "-113.50")], "0", NET, ("match", "0.00", "0.00")),
    "part delivery": (LISTED[:1], "-52.50", NET, ("partial", "0.00", "244.00")),
    "hides no dearer item": (
        [NET[0], line("B", 4, "66.00")],
        "-9.48",
        NET,
        ("discrepancies", "20.00", "0.00"),
    ),
    "as agreed": (LISTED, "-113.50", AGREED, ("match", "0.00", "0.00")),
    "agreed, and in the prices": (NET, "0", AGREED, ("match", "0.00", "0.00")),
    "agreed, on a part": (LISTED[:1], "-52.50", AGREED, ("partial", "0.00", "244.00")),
    "agreed, and halved": (LISTED, "-56.75", AGREED, ("discrepancies", "56.75", "0.00")),
    "agreed, and withheld": (LISTED, "0", AGREED, ("discrepancies", "113.50", "0.00")),
}


@pytest.mark.parametrize("case", DISCOUNTS)
def test_a_discount_on_the_whole(case):
    billed, discount, ordered, expected = DISCOUNTS[case]
    assert outcome(result(billed, ordered, discounts=(adjustment("Less", discount),))) == expected


def test_discounts_that_are_printed_on_the_lines_go_to_their_own_lines():
    discounts = tuple(
        Adjustment("Line discount", Decimal(amount), PageCite(1, at))
        for at, amount in ((3, "-52.50"), (4, "-5.00"))
    )
    found = result(LISTED, [NET[0], line("B", 4, "75.00")], discounts=discounts)
    assert found["verdict"] == "match"
    assert found["rows"][0]["invoice"]["formula"] == "50 * 5.25 - 52.50"


CENT = Decimal("0.01")
GOODS = st.lists(st.tuples(st.integers(1, 500), st.integers(100, 99_999)), min_size=1, max_size=5)


@given(GOODS, st.sampled_from(["0.02", "0.1", "0.125", "0.33"]).map(Decimal))
def test_any_rate_at_the_foot_gives_the_net_prices_and_hides_no_cent_on_each_unit(goods, rate):
    billed = [line(str(n), qty, p * CENT, qty * p * CENT) for n, (qty, p) in enumerate(goods)]
    off = (sum(each.amount for each in billed) * rate).quantize(CENT, "ROUND_HALF_UP")
    net = [line(each.sku, each.qty, each.unit_price * (1 - rate)) for each in billed]
    discounts = (adjustment("Discount", -off),)
    assert result(billed, net, discounts=discounts)["verdict"] == "match"
    cheaper = [line(each.sku, each.qty, each.unit_price - 2 * CENT) for each in net]
    assert result(billed, cheaper, discounts=discounts)["verdict"] == "discrepancies"
