"""Rows that are no items: totals, discounts, freight, headings, main lines and deleted lines."""

import random
from decimal import Decimal

import pytest

from .ordered import counts, lump_sums, read, refused

ITEMS = "SKU;Description;Qty;Price;Total\nS-1;Desk;2;500,00;1000,00\nN-1;Lamp;5;30,00;150,00\n"
BOTH = [("S-1", 2), ("N-1", 5)]


@pytest.mark.parametrize(
    ("foot", "expected"),
    [
        (";;;Subtotal;1150,00\n;;;Discount 10%;-115,00\n;;;Total;1035,00", [-115]),
        (";;;Zwischensumme;1.150,00\n;;;abzgl. 10 % Rabatt;115,00\n;;;Summe;1.035,00", [-115]),
        (";Remise commerciale;;;50,00", [-50]),
        ("Korting;;;;(50,00)", [-50]),
        (";Discount;;10%;", [-115]),
        (";Sconto;10%;;-115,00", [-115]),
        (";Discount 10%;;;", [-115]),
        ("DISC;Loyalty discount;;-10.00%;-115,00", [-115]),
        (";;;Frakt;35,00\n;;;MVA 25%;296,25\n;;;Totalt;1481,25", [35]),
        ("Shipping;;;;35,00\nRabat 2%;;;;23,00\nRazem;;;;1162,00", [35, -23]),
        (";;;Total discount;50,00\n;;;Total;1100,00", [-50]),
        (";;;Pallets;20,00\n;;;VAT;234,00\n;;;Total;1404,00", [20]),
        (";;;Treuevorteil;20,00\n;;;Gesamt;1130,00", [-20]),
        (";;;Surcharge 2%;23,00\n;;;Total;1173,00", [23]),
        ("Discount;10%", [-115]),
        (";Travel allowance;;;40,00\n;Off-white paint;;;30,00", [40, 30]),
        (";Installation;;;1150,00\n;;;Total;2300,00", [1150]),
        ("Total items;2\nTotal;7", []),
        (";;;Freight;0,00\n;;;Total;1150,00", []),
        (";;;Total;1150,00\n;;;of which freight;35,00\n;;;Total due;1150,00", []),
        (";;;Net;1150,00\n;VAT 19% on 1150;;;218,50\n;;;Total incl. VAT;1368,50", []),
        (";;;Total incl. VAT;1368,50", []),
        (";;;Összesen;1150,00\n;;;ÁFA 27%;310,50\n;;;Fizetendő;1460,50", []),
        (";Összesen;;;1150,00\n;ÁFA 27%;;;310,50\n;Fizetendő;;;1460,50", []),
        (";;;Total;1150,00\n;;;Deposit paid;-150,00\n;;;Balance due;1000,00", []),
        (";;;Summe;1150,00\n;;;Skonto 2%;23,00", []),
        (";;;Net total;958,33\n;;;VAT 20%;191,67\n;;;Total;1150,00", []),
        (";2% discount if paid within 10 days;;;", []),
    ],
)
def test_discounts_and_charges_count_and_totals_and_tax_do_not(foot, expected):
    order = read(ITEMS + foot)
    assert counts(order)[:2] == BOTH
    assert [(line.qty, line.unit_price) for line in order.lines[2:]] == [
        (None, v) for v in expected
    ]


def test_a_discount_keeps_its_label_and_its_row():
    *_, line = read(ITEMS + ";;;Subtotal;1150,00\n;;;Discount 10%;-115,00").lines
    assert (line.sku, line.description, line.cite.row) == (None, "Discount 10%", 5)


@pytest.mark.parametrize(
    ("foot", "cell"),
    [
        (";;;Total;1035,00", "E4"),
        (";;;Total;1250,00", "E4"),
        (";;;;1035,00", "E4"),
        (";;;Total after discount;1035,00", "E4"),
        (";;;Pallets;20,00", "E4"),
        ("Total: 1035,00", "A4"),
        ("Total;1035,00", "B4"),
        (";;;Subtotal;1150,00\n;;;VAT 20%;230,00\n;;;Total;1280,00", "E6"),
        (";;;Total incl. VAT;1100,00", "E4"),
    ],
)
def test_a_total_that_the_rows_do_not_explain_is_refused(foot, cell):
    refusal = refused(ITEMS + foot)
    assert (refusal["reason"], refusal["cell"]) == ("unexplained_total", cell)


def test_a_discount_that_cannot_be_read_is_not_passed_over():
    assert refused(ITEMS + ";;;Discount;about 50")["reason"] == "ambiguous_discount"


def test_a_discount_above_the_items_counts_once():
    assert lump_sums(read("Discount;10%\n" + ITEMS)) == [("Discount", -115)]
    assert lump_sums(read("Discount;10%\n" + ITEMS + ";;;Rabatt;115,00")) == [("Rabatt", -115)]


def test_a_discount_row_that_sums_the_lines_discounts_is_not_taken_twice():
    rows = "SKU,Qty,Price,Discount %,Total\nA,1,100,10,90\n"
    assert not lump_sums(read(rows + "Subtotal,,,,100\nDiscount,,,,10\nTotal,,,,90"))


@pytest.mark.parametrize(
    "rows",
    [
        ";Furniture;;;1150,00\nS-1;Desk;2;500,00;1000,00\nN-1;Lamp;5;30,00;150,00",
        "1;Furniture;;;\nS-1;Desk;2;500,00;1000,00\n2;Light;;;\nN-1;Lamp;5;30,00;150,00",
        "S-1;Desk;2;500,00;1000,00\n;Subtotal desks;;;1000,00\nN-1;Lamp;5;30,00;150,00\n"
        ";Subtotal lamps;;;150,00\n;Total;;;1150,00",
    ],
)
def test_headings_and_subtotals_are_no_items(rows):
    assert counts(read("SKU;Description;Qty;Price;Total\n" + rows)) == BOTH


def test_a_main_line_is_known_by_its_sum_and_numbers_the_rows_under_it():
    rows = "PO,SKU,Memo,Qty,Rate,Amount\n7,,Restock,,,6\n,A-1,Pen,3,2,6\n8,,,,,4\n,A-1,Pen,2,2,4"
    assert [counts(read(rows, number)) for number in "78"] == [[("A-1", 3)], [("A-1", 2)]]


@pytest.mark.parametrize(
    "text",
    [
        "PO,SKU,Qty,Price,Amount\n7,,,,90\n7,A,10,10,100",
        "Order total,90.00\nSKU,Qty,Price\nA,10,10",
        "PO,Order total,SKU,Qty,Price\n7,90,A,10,10",
        "Order,Total,Lines/Product,Lines/Qty,Lines/Price\n7,90,A,10,10",
    ],
)
def test_an_orders_own_total_below_its_lines_hides_a_discount(text):
    assert refused(text)["reason"] == "unexplained_total"


@pytest.mark.parametrize(
    ("heading", "first", "second", "amount"),
    [
        ("Additional Discount Amount", "15", "", -15),
        ("Additional Discount Amount", "15", "15", -15),
        ("Discount % for Document", "10", "10", -20),
        ("Inv. Discount Amount", "5", "5", -10),
        ("Shipping", "12.50", "12.50", Decimal("12.50")),
    ],
)
def test_a_column_may_hold_the_whole_orders_discount_or_freight(heading, first, second, amount):
    order = read(f"PO,SKU,Qty,Price,{heading}\n7,A,1,100,{first}\n7,B,1,100,{second}")
    assert lump_sums(order) == [(heading, amount)]


@pytest.mark.parametrize(
    ("heading", "live", "dead"),
    [
        ("Deletion Indicator", "", "L"),
        ("Deleted", "No", "Yes"),
        ("Cancelled", "0", "9"),
        ("Storniert", "FALSCH", "WAHR"),
        ("Line status", "Open", "Cancelled"),
        ("Estado", "", "Anulada"),
        ("Type", "Item", "Comment"),
    ],
)
def test_a_deleted_line_is_no_item(heading, live, dead):
    text = f"SKU,Qty,Price,{heading}\nA,9,2,{dead}\nA,1,2,{live}\nB,9,2,{dead}\nC,3,2,{live}"
    assert counts(read(text)) == [("A", 1), ("C", 3)]


def test_a_total_may_include_the_deleted_lines_or_not():
    text = "SKU,Qty,Price,Amount,Deleted\nA,1,2,2,\nB,4,2,8,X\nTotal,,,"
    assert counts(read(text + "2")) == counts(read(text + "10")) == [("A", 1)]


def test_a_cancelled_order_is_refused_and_no_other_takes_its_place():
    text = "Order,Status,SKU,Qty,Price\nPO-11,Cancelled,A,1,2\n,,B,1,2\nPO-12,Open,A,5,2\n,,B,1,2"
    refusal = refused(text, invoice=["PO-11"])
    assert (refusal["code"], refusal["reason"]) == ("order_not_found", "cancelled_order")
    assert counts(read(text, invoice=["PO-12"])) == [("A", 5), ("B", 1)]


@pytest.mark.parametrize(
    ("cells", "amount"), [("7.0000,3.3330,23.3300", "23.33"), ("2,0.0625,  0.1250 ", "0.1250")]
)
def test_a_total_may_be_padded(cells, amount):
    assert str(read(f"SKU,Qty,Price,Total\nA,{cells}").lines[0].amount) == amount


def test_padding_hides_no_wrong_total():
    assert refused("SKU,Qty,Price,Total\nA,7,3.3330,23.3400")["reason"] == "wrong_line_total"


@pytest.mark.parametrize("seed", range(3))
def test_each_order_of_a_report_costs_what_its_own_total_says(seed):
    rng = random.Random(seed)
    for _ in range(40):
        heading = rng.choice(["Purchase order {}", "Bestellung:;{}", "{}", "Rendelés {} (3)"])
        rows, costs = ["SKU;Description;Qty;Price;Total"], {}
        for number in (f"X-{n}" for n in rng.sample(range(100, 999), rng.randint(2, 4))):
            rows.append(heading.format(number))
            cost = Decimal(0)
            for _ in range(rng.randint(1, 3)):
                qty, price = rng.randint(1, 9), Decimal(rng.randint(5000, 9999)).scaleb(-2)
                rows.append(f"A-{rng.randint(1, 3)};Pen;{qty};{price};{qty * price}")
                cost += qty * price
            for label, sign in rng.sample([("Rabatt", -1), ("Freight", 1)], rng.randint(0, 2)):
                change = Decimal(rng.randint(1, 999)).scaleb(-2)
                rows.append(f";;;{label};{change}")
                cost += sign * change
            rows.append(f";;;Total;{cost}")
            costs[number] = cost
        text = "\n".join([*rows, f";;;Grand total;{sum(costs.values())}"])
        number = rng.choice(list(costs))
        order = read(text, invoice=[f"Your order {number}"])
        assert {each.number: each.total for each in order.available} == costs, text
        altered = text.replace(f"Total;{costs[number]}", f"Total;{costs[number] - 20}")
        assert refused(altered, number)["reason"] == "unexplained_total", altered
