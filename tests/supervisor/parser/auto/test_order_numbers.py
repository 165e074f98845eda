"""Which orders are compared, and that rows of different orders are never summed by accident."""

import random
from decimal import Decimal

import pytest

from tympan.supervisor.parser.model import OrderSummary
from tympan.supervisor.parser.refusal import Refusal

from .ordered import counts, read, refused

THREE = """PO,Vendor,SKU,Qty,Price,Currency
PO-13,Acme,A,1,2.50,EUR
PO-11,Birch,A,2,2.50,EUR
PO-11,Birch,B,1,1.00,EUR
PO-12,Acme,A,x,2.50,USD"""


@pytest.mark.parametrize(
    "clues",
    [
        {"invoice": ["Orders PO-11 and PO-13"]},
        {"invoice": ["PO-11", "A 2", "PO-13", "A 1"]},
        {"invoice": ["see also PO-12"], "header": ["po 11", "13"]},
        {"asked": "PO-11, PO-13", "invoice": ["Order PO-12"]},
    ],
)
def test_several_orders_are_compared_in_the_files_order(clues):
    order = read(THREE, **clues)
    assert (order.numbers, order.suppliers) == (("PO-13", "PO-11"), ("Acme", "Birch"))
    assert counts(order) == [("A", 1), ("A", 2), ("B", 1)]


@pytest.mark.parametrize(
    "invoice", [["Your order PO-11", "replaces PO-13"], ["Our order PO-13", "Your order PO-11"]]
)
def test_an_order_that_is_only_mentioned_is_left_out(invoice):
    assert read(THREE, invoice=invoice).numbers == ("PO-11",)


def test_the_files_orders_are_described():
    assert read(THREE, "PO-11").available == (
        OrderSummary("PO-13", "Acme", 1, Decimal("2.50"), "EUR"),
        OrderSummary("PO-11", "Birch", 2, Decimal("6.00"), "EUR"),
        OrderSummary("PO-12", "Acme", 1, None, "USD"),
    )
    refusal = refused(THREE)
    assert refusal["choices"] == ["PO-13", "PO-11", "PO-12"]
    assert refusal["orders"][1:] == [
        {"number": "PO-11", "supplier": "Birch", "lines": 2, "total": "6.00", "currency": "EUR"},
        {"number": "PO-12", "supplier": "Acme", "lines": 1, "total": None, "currency": "USD"},
    ]


def test_of_very_many_orders_the_chosen_one_is_always_listed():
    text = "PO,SKU,Qty,Price\n" + "".join(f"P{n},A,1,2\n" for n in range(600))
    numbers = [each.number for each in read(text, "P599").available]
    assert (len(numbers), numbers[-1]) == (500, "P599")


def test_an_order_that_was_asked_for_must_be_the_files_unless_that_has_no_number():
    one = "PO,SKU,Qty,Price\nPO-5,A,1,2"
    assert (refused(one, "PO-6")["reason"], read(one, "5").numbers) == ("unknown_order", ("PO-5",))
    assert refused(THREE, "PO-11, PO-14")["reason"] == "unknown_order"
    assert counts(read("SKU,Qty,Price\nA,1,2", "PO-6")) == [("A", 1)]


def unknown(heading="Vorgang", first="4711", second="4712"):
    return f"{heading};SKU;Qty;Price\n{first};A;6;2\n{second};B;1;2\n{second};A;4;2"


@pytest.mark.parametrize(
    ("text", "clues"),
    [
        (unknown(), {"invoice": ["Your order: 4712"]}),
        (unknown(), {"header": ["4712"]}),
        (unknown(), {"asked": "4712"}),
        (unknown("Customer order"), {"header": ["4712"]}),
        (unknown(), {"asked": "4712", "order_number": "A"}),
        (unknown("", "17", "18"), {"invoice": ["Commande n° 18"]}),
        (unknown("ID", "X-2026-1", "X-2026-2"), {"invoice": ["Re: X-2026-2"]}),
        (unknown("Tétel", "20260101", "20260102"), {"header": ["20260102"]}),
        ("Nr;SKU;Qty;Price\n4711;A;6;2\n4712;B;1;2\n;A;4;2", {"header": ["4712"]}),
    ],
)
def test_the_number_that_is_named_shows_which_column_holds_the_orders(text, clues):
    assert counts(read(text, **clues)) == [("B", 1), ("A", 4)]


def test_a_column_that_may_number_orders_is_asked_about():
    refusal = refused(unknown())
    assert (refusal["reason"], refusal["cell"]) == ("unclear_column", "A1")
    assert "order_number=Vorgang" in refusal["message"]
    assert len(read(unknown(), ignore="Vorgang").lines) == len(
        read(unknown(), order_number="").lines
    )


@pytest.mark.parametrize(
    ("text", "clues", "reason"),
    [
        (unknown("Bestellvorgang"), {}, "order_not_named"),
        (unknown(first="PO-1", second="PO-2"), {}, "order_not_named"),
        (unknown(), {"header": ["4713"]}, "order_not_named"),
        (unknown(), {"asked": "4713"}, "unknown_order"),
        ("SKU;Qty;Price\nAkte 4711\nA;6;2\nAkte 4712\nA;4;2", {}, "order_not_named"),
    ],
)
def test_orders_that_are_known_by_their_look_are_offered(text, clues, reason):
    refusal = refused(text, **clues)
    assert (refusal["reason"], len(refusal["choices"])) == (reason, 2)


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (unknown("Project"), ["4712"]),
        ("Vorgang;SKU;Qty;Price\nA-26-0101;A;6;2\nA-26-0102;B;1;2\nA-26-0102;C;4;2", []),
    ],
)
def test_other_signs_of_order_numbers_are_asked_about(text, header):
    assert refused(text, header=header)["reason"] == "unclear_column"


def test_codes_that_the_invoice_prints_are_not_taken_for_orders():
    text = "Kat;Description;Qty;Price\nPC-1001;Pen;1;2\nPC-1002;Ink;1;2"
    order = read(text, invoice=["PC-1001 Pen 1 2.00"])
    assert (order.numbers, len(order.lines)) == ((), 2)


@pytest.mark.parametrize(
    "text",
    [
        "SKU,Qty,Price\nOrder 4711 - Birch AS\nA,6,2\nOrder 4712 - Acme Ltd\nA,4,2",
        "Supplier: Birch AS\nPO: 4711\nSKU,Qty,Price\nA,6,2\n"
        "Supplier: Acme Ltd\nPO: 4712\nSKU,Qty,Price\nA,4,2",
        "PO,Vendor,SKU,Qty,Price\n4711,Birch AS,,,\n,,A,6,2\n4711 Total,,,6,12\n"
        "4712,Acme Ltd,,,\n,,A,4,2\n4712 Total,,,4,8\nGrand Total,,,10,20",
        "PO,Vendor,SKU,Qty,Price\n4711 (1),,,,\n4711,Birch AS,A,6,2\n4712 (1),,,,\n"
        "4712,Acme Ltd,A,4,2",
        "PO,Vendor,SKU,Qty,Price,Total\n4711 (1),,,6,2,12\n4711,Birch AS,A,6,2,12\n"
        "4712 (1),,,4,2,8\n4712,Acme Ltd,A,4,2,8",
        "SKU,Qty,Price,Total\nOrder no.,4711,Vendor:,Birch AS\nA,6,2,12\n"
        "Order no.,4712,Vendor:,Acme Ltd\nA,4,2,8",
    ],
)
def test_orders_in_sections(text):
    order = read(text, invoice=["Order 4712"])
    assert (counts(order), order.suppliers) == ([("A", 4)], ("Acme Ltd",))
    assert [each.number for each in order.available] == ["4711", "4712"]


def test_sections_of_one_order_stay_together():
    text = "SKU,Qty,Price\nRoom 101\nA,6,2\nRoom 102\nA,4,2"
    assert counts(read(text)) == [("A", 6), ("A", 4)]


def test_unnumbered_rows_for_two_suppliers_are_two_orders():
    text = "Supplier,SKU,Qty,Price\nBirch AS,A,6,2\nAcme Ltd,A,4,2"
    assert counts(read(text, invoice=["ACME Limited"])) == [("A", 4)]
    assert refused(text)["reason"] == "missing_order_number"


@pytest.mark.parametrize("seed", range(3))
def test_two_orders_for_one_item_are_never_summed(seed):
    rng, picked = random.Random(seed), 0
    for _ in range(150):
        form = rng.choice(["{}", "K{}", "2026/{}", "45000{}", "REQ {}", "AB-26-{}"])
        numbers = [form.format(n) for n in rng.sample(range(101, 999), rng.randint(2, 4))]
        heading = rng.choice(["Vorgang", "Ref", "ID", "Nr.", "#", "Rendelés", "", "Beleg", "注文"])
        rows = []
        for qty, number in enumerate(numbers, 1):
            repeated = number if seed else ""
            rows += [f"{number};A;{qty};2", *[f"{repeated};B{qty};1;2"] * rng.randint(0, 2)]
        if seed == 2:
            rng.shuffle(rows)
        text = "\n".join([f"{heading};SKU;Qty;Price", *rows])
        invoice = rng.choice([[], [f"Your order {numbers[-1]}"], [numbers[-1]]])
        try:
            order = read(text, invoice=invoice)
        except Refusal:
            assert not invoice or "order" not in invoice[0], text
        else:
            assert [qty for sku, qty in counts(order) if sku == "A"] == [len(numbers)], text
            picked += 1
    assert picked > 50
