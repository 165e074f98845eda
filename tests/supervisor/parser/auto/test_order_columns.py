"""What each column is taken for, when Tympan asks, and how the user names the columns."""

import random

import pytest

from tympan.supervisor.parser.messages import COLUMN_ROLES
from tympan.supervisor.parser.refusal import Refusal

from .ordered import counts, read, refused


@pytest.mark.parametrize(
    ("headings", "cells", "received", "billed"),
    [
        ("Received,Invoiced", "8,3", 8, 3),
        ("Quantity (received),Billed (value)", "8,6.00", 8, 3),
        ("Billing status", "Fully billed", None, 10),
        ("Outstanding quantity", "2", 8, None),
        ("Qty not invoiced", "7", None, 3),
        ("Open qty", "7", None, 3),
        ("Received,Open qty", "8,2", 8, None),
        ("Received,Open qty", "8,7", 8, 3),
        ("Billed,Remaining", "3,7", None, 3),
        ("Billed,Remaining", "3,2", 8, 3),
        ("Geliefert,Berechnet", "Ja,Nein", 10, 0),
        ("Received,Billed", "02.01.2026,", None, None),
        ("% Received", "80", None, None),
    ],
)
def test_received_billed_and_open_quantities(headings, cells, received, billed):
    (line,) = read(f"{headings},SKU,Qty,Price\n{cells},A,10,2").lines
    assert (line.qty, line.received, line.billed_before) == (10, received, billed)


def test_a_blank_among_receipts_is_nothing_received():
    order = read("SKU,Qty,Price,Received\nA,1,2,1\nB,1,2,")
    assert [line.received for line in order.lines] == [1, 0]


def test_the_open_quantity_stands_in_only_for_a_missing_one():
    (line,) = read("SKU,Open qty,Price\nA,7,2").lines
    assert (line.qty, line.billed_before) == (7, None)
    assert refused("SKU,Rendelt,Open qty,Price\nA,10,7,2")["reason"] == "unclear_column"
    assert refused("SKU,Received,Open qty,Price\nA,3,7,2")["reason"] == "missing_column"


def test_a_price_that_has_had_its_discount_does_not_get_it_again():
    text = "SKU,Qty,List price,Discount %,Price\nA,1,400,10,"
    assert [read(text + price).lines[0].amount for price in ("360", "380")] == [None, 342]


@pytest.mark.parametrize(
    ("headings", "cells", "codes", "description"),
    [
        ("Item code,Vendor item no,EAN,Description", "A,V,400,Pen", ("V", "A", "400"), "Pen"),
        ("Product,Description", "[A-1] Pen,[V-9] Blue pen", ("A-1", "V-9"), "Blue pen"),
        ("Product", "[A 1] Pen", ("A 1",), "Pen"),
        ("Product,Description", "Blue pen,Blue pen", (None,), "Blue pen"),
        ("Item", "Office : A-1", ("A-1", "Office : A-1"), None),
        ("SKU", "10:20", ("10:20",), None),
        ("No.,Description", "1896-S,Desk", ("1896-S",), "Desk"),
        ("Item,Material", "30,M-7", ("M-7",), None),
    ],
)
def test_an_item_has_all_its_codes(headings, cells, codes, description):
    order = read(f"{headings},Qty,Price\n{cells},1,2")
    (line,) = order.lines
    assert ((line.sku, *line.other_codes), line.description) == (codes, description)
    assert order.numbers == ()


@pytest.mark.parametrize(
    ("heading", "cells", "rates"),
    [
        ("VAT %", ("19", "0"), [19, 0]),
        ("Tax rate", ("0.19", "0.07"), [19, 7]),
        ("Taxes", ("Tax 15% (goods)", "5% + 7%"), [15, None]),
        ("MwSt", ("19", "19"), [19, 19]),
        ("VAT", ("2.00", "4.00"), [None, None]),
        ("Tax amount", ("0", "0"), [None, None]),
        ("Tax code", ("1", "1"), [None, None]),
    ],
)
def test_a_tax_rate_is_told_from_a_sum_of_tax(heading, cells, rates):
    order = read(f"SKU,Qty,Price,{heading}\nA,1,10,{cells[0]}\nB,2,10,{cells[1]}")
    assert [line.tax_rate for line in order.lines] == rates


def test_the_unit_is_in_its_column_or_beside_the_quantity():
    order = read("SKU,Qty,Unit,Price\nA,1,box of 5,2\nB,3 kg,,2\nC,1,,2")
    assert [line.unit for line in order.lines] == ["box of 5", "kg", None]


@pytest.mark.parametrize(
    ("heading", "cell", "suppliers"),
    [
        ("Vendor", "3M", ("3M",)),
        ("Vendor", "V00010", ()),
        ("Lieferant", "70012 - Würth", ("Würth",)),
        ("Supplier", '"Acme, Inc."', ("Acme, Inc.",)),
        ("Name", "Acme GmbH", ("Acme GmbH",)),
        *[(heading, "Ann Lee", ()) for heading in ("Name", "Contact name", "Vendor contact")],
        *[(heading, "Buyer Ltd", ()) for heading in ("Company", "Customer", "Ship to")],
    ],
)
def test_the_supplier_is_no_buyer_person_or_item(heading, cell, suppliers):
    assert read(f"PO,{heading},Description,Qty,Price\n7,{cell},Pen,1,2").suppliers == suppliers


def test_the_name_beside_the_suppliers_number_is_the_suppliers():
    text = "PO,Vendor no.,Name,Description,Qty,Price\n7,100,Acme,Pen,1,2"
    assert read(text).suppliers == ("Acme",)


@pytest.mark.parametrize(
    ("titles", "suppliers"),
    [("Supplier:,Acme", ("Acme",)), ("Buyer Ltd", ()), ("Supplier,Ship to\nAcme,Depot", ())],
)
def test_a_title_names_the_supplier_only_after_a_label(titles, suppliers):
    assert read(f"{titles}\nSKU,Qty,Price\nA,1,2").suppliers == suppliers


def test_line_totals_give_the_prices_that_a_file_lacks():
    order = read("SKU,Qty,Amount\nA,4,10.00\nB,3,10.00")
    found = [(line.unit_price, line.price_base, line.amount) for line in order.lines]
    assert found == [(2.5, None, 10), (10, 3, 10)]


@pytest.mark.parametrize(
    ("cells", "role", "formula"),
    [("10,18", "discount", "10 * 2 * (1 - 10%)"), ("100,0.20", "price_base", "10 * 2 / 100")],
)
def test_the_line_totals_show_what_an_unknown_column_holds(cells, role, formula):
    order = read(f"SKU,Qty,Price,Plant,Kond,Total\nA,10,2,1000,{cells}")
    assert (order.columns[role], order.lines[0].formula) == ("Kond", formula)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Framework discount", "10"),
        ("Kedvezmény", "10"),
        ("Kond.", "10%"),
        ("Qty accepted", "4"),
        ("Invoiced earlier", "10"),
        ("Qty cancelled", "4"),
        ("Qty to invoice", "0"),
    ],
)
def test_a_column_that_may_change_the_answer_is_asked_about(heading, cell):
    text = f"SKU,Qty,Price,{heading}\nA,10,2,{cell}"
    refusal = refused(text)
    assert (refusal["reason"], refusal["cell"]) == ("unclear_column", "D2")
    assert f"ignore={heading}" in refusal["message"]
    assert refusal["headings"] == ["SKU", "Qty", "Price", heading]
    assert read(text, ignore=heading).ignored_columns == (heading,)


def test_a_doubtful_column_matters_only_in_the_chosen_order():
    text = "PO,SKU,Qty,Price,Framework discount\n7,A,1,2,0\n8,A,1,2,5"
    assert counts(read(text, "7")) == [("A", 1)]
    assert refused(text, "8")["reason"] == "unclear_column"


HARMLESS = {
    "Order date": ["2026-01-02", "2026-01-02", "2026-02-03"],
    "Wunschtermin": ["02.01.2026", "02.01.2026", "03.02.2026"],
    "Needed": ["20260102", "20260102", "20260203"],
    "Cost centre": ["4100", "4100", "4200"],
    "Kostenstelle": ["4100", "4200", "4300"],
    "Line ID": ["88123", "88124", "88129"],
    "#": ["1", "2", "3"],
    "Sorsz.": ["2", "5", "7"],
    "Warehouse": ["WH-100", "WH-100", "WH-200"],
    "GL account": ["6000", "6000", "6010"],
    "Project": ["PRJ-2026-01", "PRJ-2026-01", "PRJ-2026-02"],
    "Notes": ["10% extra free", "", "see order 4711"],
    "Requested by": ["Ann", "Ann", "Bo"],
    "Weight": ["1.5", "120", "300"],
    "Lead time (days)": ["5", "5", "14"],
    "Qty on hand": ["0", "3", "1"],
    "Min. order qty": ["1", "1", "1"],
    "Tolerance %": ["5", "5", "10"],
    "Discount group": ["1", "1", "2"],
    "Status": ["Open", "Approved", "Closed"],
    "Order type": ["101", "101", "102"],
    "Delivery week": ["W12", "W12", "W14"],
}


def test_harmless_columns_raise_no_question():
    rng = random.Random(0)
    for _ in range(200):
        extra = rng.sample(list(HARMLESS), rng.randint(1, 5))
        table = {"SKU": ["A-1", "B-2", "A-1"], "Qty": ["5", "7", "9"], "Price": ["2", "3", "2"]}
        table |= {heading: HARMLESS[heading] for heading in extra}
        headings = rng.sample(list(table), len(table))
        rows = [headings, *zip(*(table[heading] for heading in headings), strict=True)]
        text = "\n".join(map(",".join, rows))
        order = read(text, invoice=["Cost centre 4100", "Order 4711"], header=["4711"])
        assert (counts(order), order.numbers) == ([("A-1", 5), ("B-2", 7), ("A-1", 9)], ()), text


FOREIGN = "Rendelések;2026\n\nCikk;Név;Db;Ár, Ft;Kapott\nA;Toll;10;2;8\nB;Tinta;4;3;0\n;;;32;"


def test_unknown_headings_are_offered_for_naming():
    refusal = refused(FOREIGN)
    assert (refusal["reason"], refusal["row"]) == ("missing_column", 3)
    assert refusal["headings"] == ["Cikk", "Név", "Db", "Ár, Ft", "Kapott"]


@pytest.mark.parametrize(
    "columns",
    [
        {"sku": " cikk ", "qty": "DB", "unit_price": "Ár, Ft", "received": "Kapott"},
        {"sku": "A", "qty": "c", "unit_price": "D", "received": "E"},
    ],
)
def test_columns_are_named_by_heading_or_letter(columns):
    order = read(FOREIGN, **columns)
    assert [(line.sku, line.qty, line.received) for line in order.lines] == [
        ("A", 10, 8),
        ("B", 4, 0),
    ]
    assert order.headings == ("Cikk", "Név", "Db", "Ár, Ft", "Kapott")
    assert order.columns == {
        "sku": "Cikk",
        "qty": "Db",
        "unit_price": "Ár, Ft",
        "received": "Kapott",
    }


def test_a_file_without_a_header_is_read_by_letters():
    order = read("A,1,2\nB,3,4", sku="A", qty="B", unit_price="C")
    assert [(line.sku, line.cite.row) for line in order.lines] == [("A", 1), ("B", 2)]
    assert order.columns == {"sku": "A", "qty": "B", "unit_price": "C"}


def test_a_name_outranks_a_known_heading_and_an_empty_one_turns_a_role_off():
    text = "PO,SKU,Qty,Confirmed,Price,Total,Received\n7,A,10,8,2,20,0\n8,A,1,1,2,2,0"
    order = read(text, qty="Confirmed", total="", received="", order_number="")
    assert [(line.qty, line.received) for line in order.lines] == [(8, None), (1, None)]


def test_several_columns_can_be_ignored_though_a_heading_has_a_comma():
    order = read("SKU;Qty;Price;Price;Rabatt, alt\nA;1;2;3;5", ignore="c, Rabatt, alt")
    assert (order.lines[0].unit_price, order.columns["unit_price"]) == (3, "D")


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"qty": "Menge"}, "no column is called 'Menge'"),
        ({"ignore": "Qty,Z"}, "no column is called 'Z'"),
        ({"colour": "A"}, "'colour' is no role"),
        ({"qty": "B", "unit_price": "Qty"}, "both as qty and as unit_price"),
    ],
)
def test_a_wrong_name_is_refused(columns, words):
    refusal = refused("Title\nSKU,Qty,Price\nA,1,2", **columns)
    assert (refusal["reason"], refusal["headings"]) == ("unknown_column", ["SKU", "Qty", "Price"])
    assert words in refusal["message"]


def test_the_offered_headings_are_bounded():
    headings = refused(",".join(["x" * 999] * 600) + "\n1")["headings"]
    assert (len(headings), len(headings[0])) == (500, 80)


def test_any_naming_is_followed_or_refused_and_never_crashes():
    rng, refusals = random.Random(1), []
    text = "PO,Vendor,Item,Name,Amount,Qty,Price,Total,Open\n7,Acme,A,Pen,1,2,3,6,1\n,,Total,,,,,6,"
    for _ in range(1500):
        columns = {role: rng.choice([*"ABCDEFGHI", ""]) for role in rng.sample(COLUMN_ROLES, 3)}
        try:
            order = read(text, **columns)
        except Refusal as refusal:
            refusals.append(refusal.refused.extra)
        else:
            assert not any(role in order.columns for role, name in columns.items() if not name)
    assert all(extra["headings"] for extra in refusals)
    assert {"unknown_column", "missing_column", "not_a_number"} <= {e["reason"] for e in refusals}
