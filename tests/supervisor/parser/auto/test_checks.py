"""What is held against the order besides prices and quantities."""

from decimal import Decimal

import pytest

from tests.supervisor.parser.auto.joined import adjustment, cited, codes, line, result
from tympan.supervisor.parser.model import Header, Totals

PEN = [line("PEN", 2, "5.00")]


def item(*figures, sku="A", **fields):
    numbers = {k: v if k == "unit" else Decimal(v) for k, v in fields.items()}
    return line(sku, *figures, **numbers)


def taxed(tax, *rates, outcome="passed"):
    rates = tuple(cited(Decimal(rate)) for rate in rates)
    return Totals("passed", outcome, cited(Decimal(tax)), rates)


def test_a_check_that_lacks_what_it_needs_is_not_checked():
    found = result(PEN, PEN)
    assert (found["verdict"], len(found["checks"])) == ("match", 10)
    assert set(found["checks"].values()) == {"not_checked"}


@pytest.mark.parametrize("explained", ["passed", "failed", "not_checked"])
def test_an_invoice_that_prints_sums_is_payable_only_if_they_passed(explained):
    for ordered in (PEN, [*PEN, item(1, 1)]):
        found = result(PEN, ordered, total=Decimal(10), totals=Totals(explained))
        assert (found["verdict"] != "discrepancies") == (explained == "passed")
        assert codes(found) == ([] if explained == "passed" else ["unexplained_amount"])


@pytest.mark.parametrize(
    ("kind", "check", "expected"),
    [
        ("invoice", "passed", []),
        ("credit_note", "failed", ["credit_note"]),
        ("other", "failed", ["not_an_invoice"]),
    ],
)
def test_only_an_invoice_is_a_bill(kind, check, expected):
    found = result(PEN, PEN, header=Header(type=cited(kind), title="Title"))
    assert (found["checks"]["document_type"], codes(found)) == (check, expected)
    assert (found["verdict"] == "match") == (kind == "invoice")


@pytest.mark.parametrize(
    ("printed", "text", "ours", "check"),
    [
        (["PO-3301"], "", "PO-3301", "passed"),
        (["po 3301"], "", "PO-3301", "passed"),
        (["3301"], "", "PO-003301", "passed"),
        (["PO-1", "PO-2"], "", "PO-2", "passed"),
        (["SO-77"], "Your ref: PO-3301.", "PO-3301", "passed"),
        ([], "Ref PO-3301", "PO-3301", "passed"),
        ([], "Invoice", "PO-3301", "not_checked"),
        (["PO-3302"], "", "PO-3301", "failed"),
        (["SO-3301"], "", "PO-3301", "failed"),
        (["PO-33010"], "PO-33010", "PO-3301", "failed"),
        (["4712"], "Total 4711.00", "4711", "failed"),
        (["8"], "7 pens", "7", "failed"),
    ],
)
def test_the_invoice_must_not_name_only_other_orders(printed, text, ours, check):
    header = Header(order_numbers=tuple(map(cited, printed)))
    found = result(PEN, PEN, {"numbers": (ours,)}, header=header, text=(text,))
    assert found["checks"]["order_number"] == check
    assert codes(found) == (["other_order"] if check == "failed" else [])


@pytest.mark.parametrize(
    ("printed", "ours", "check"),
    [
        ("3301", "PO-3301", "passed"),
        ("PO-3555", "PO-3301", "failed"),
        ("P00555", "P00101", "failed"),
        ("4500012399", "4500012345", "failed"),
        ("SO-3555", "PO-3301", "not_checked"),
        ("8812", "4711", "not_checked"),
    ],
)
def test_a_number_that_may_be_the_sellers_fails_only_in_the_buyers_series(printed, ours, check):
    header = Header(possible_order_numbers=(cited(printed),))
    assert result(PEN, PEN, {"numbers": (ours,)}, header=header)["checks"]["order_number"] == check


@pytest.mark.parametrize(
    ("name", "printed", "stands"),
    [
        ("Fjord Fittings", "FJORD FITTINGS AS", True),
        ("Alder Supplies Ltd.", "Alder Supplies Limited", True),
        ("Mueller & Soehne GmbH & Co. KG", "Müller und Söhne", True),
        ("Smith and Sons, Inc.", "Smith & Sons", True),
        ("Societe Generale S.A.", "Société Générale", True),
        ("Łódź Stal Sp. z o.o.", "Lodz Stal", True),
        ("AB Volvo (EUR account)", "Volvo", True),
        ("OfficeMax", "Office Max", True),
        ("A.B.C. Tools", "ABC Tools", True),
        ("O'Brien's Bakery", "O’Briens Bakery", True),
        ("Birch Stationers", "Fjord Fittings AS", False),
        ("Birch Ltd", "Birchwood Ltd", False),
        ("Alder Tools Ltd", "Alder Office Ltd", False),
    ],
)
def test_the_orders_supplier_must_stand_on_the_invoice(name, printed, stands):
    found = result(PEN, PEN, {"suppliers": (name,)}, text=("Invoice", printed))
    expected = ("passed", []) if stands else ("failed", ["other_supplier"])
    assert (found["checks"]["supplier"], codes(found)) == expected


@pytest.mark.parametrize(
    ("qty", "received", "before", "expected", "overbilled"),
    [
        (10, 10, 0, {}, "0.00"),
        (4, 10, 6, {}, "0.00"),
        (10, 4, 0, {"not_received": "30.00"}, "0.00"),
        (4, 7, 6, {"not_received": "15.00"}, "0.00"),
        (6, 12, 6, {"billed_before": "10.00"}, "10.00"),
        (10, 10, 10, {"billed_before": "50.00", "not_received": None}, "50.00"),
        (12, 20, 3, {"billed_before": "15.00"}, "25.00"),
    ],
)
def test_what_was_received_and_billed_before(qty, received, before, expected, overbilled):
    found = result([item(qty, 5)], [item(10, 5, received=received, billed_before=before)])
    assert {each["code"]: each.get("amount") for each in found["findings"]} == expected
    assert found["summary"]["overbilled"] == overbilled
    assert (found["checks"]["received"] == "passed") == ("not_received" not in expected)
    assert (found["checks"]["billed_before"] == "passed") == ("billed_before" not in expected)


def test_freight_need_not_be_received_but_is_not_billed_twice():
    def found(before):
        freight = line(name="Freight", price=9, received=Decimal(0), billed_before=Decimal(before))
        return codes(result(PEN, [*PEN, freight], charges=(adjustment("Freight", 9),)))

    assert (found(0), found(1)) == ([], ["billed_before"])


@pytest.mark.parametrize(
    ("billed", "ordered", "conflicts"),
    [
        *[("ream", "box of 5", True), ("kg", "m", True), ("Karton", "Palette", True)],
        *[("box of 10", "box of 5", True), ("ream", "box of 5 reams", True), ("m²", "m", True)],
        *[("Std.", "hours", False), ("Stk", "box", False), ("Karton", "box of 5", False)],
        *[("KGM", "Kilo", False), ("m²", "sqm", False), ("Gebinde", "kg", False)],
        *[("25 kg bag", "Sack", False), ("pack of 6", "box of 6", False), ("t", "timer", False)],
    ],
)
def test_two_specific_units_that_differ_conflict(billed, ordered, conflicts):
    found = result([item(5, 2, unit=billed)], [item(5, 2, unit=ordered)])
    assert (found["verdict"], codes(found)) == (
        ("discrepancies", ["unit_conflict"]) if conflicts else ("match", [])
    )


PIECES, BOXES = item(360, "1.10", unit="pcs"), item(10, "39.60", unit="box of 36")
CASES = item(10, "1.10", "396.00", pack_size=36, unit="case")


@pytest.mark.parametrize(
    ("billed", "ordered", "verdict"),
    [
        (BOXES, PIECES, "match"),
        (PIECES, BOXES, "match"),
        (BOXES, item(10, "39.60"), "match"),
        (item(30, "13.20", unit="Dutzend"), PIECES, "match"),
        (item(3, "10.00", unit="12er Pack"), line("A", 36, "10.00", per=12), "match"),
        (line("A", 10, "39.60", name="Tape 50mm, box of 36", unit="box"), PIECES, "match"),
        (line("A", 10, "39.60", name="Klebeband 36er Pack"), PIECES, "match"),
        (PIECES, line("A", 10, "39.60", name="Tape (36 pcs/carton)"), "match"),
        (line("A", 10, "39.60", name="Tape 36 mm", unit="box"), PIECES, "discrepancies"),
        (
            line("A", 10, "39.60", name="Tape, box of 36"),
            line("A", 360, "1.10", name="Tape, box of 36"),
            "discrepancies",
        ),
        (CASES, PIECES, "match"),
        (CASES, item(360, "1.10", unit="roll"), "match"),
        (CASES, BOXES, "match"),
        (CASES, item(10, "39.60"), "match"),
        (BOXES, item(720, "1.10"), "partial"),
        (BOXES, item(360, "1.00"), "discrepancies"),
        (BOXES, item(360, "1.10", unit="roll"), "discrepancies"),
        (CASES, item(10, "1.10"), "discrepancies"),
        (CASES, item(10, "39.60", unit="box of 48"), "discrepancies"),
        (PIECES, item(10, "39.60", unit="box of 36", received=10), "match"),
        (PIECES, item(10, "39.60", unit="box of 36", received=9), "discrepancies"),
    ],
)
def test_a_pack_size_converts(billed, ordered, verdict):
    assert result([billed], [ordered])["verdict"] == verdict


BOTH = item(3, "14.99", "44.97", other_price="12.60", tax_rate=19)


@pytest.mark.parametrize(
    ("price", "basis", "verdict", "overbilled"),
    [
        ("12.60", "net", "match", "0.00"),
        ("14.99", "gross", "match", "0.00"),
        ("12.60", None, "match", "0.00"),
        ("14.99", None, "match", "0.00"),
        ("12.60", "gross", "discrepancies", "7.17"),
        ("12.00", None, "discrepancies", "1.80"),
    ],
)
def test_of_two_printed_prices_the_one_on_the_orders_basis_counts(
    price, basis, verdict, overbilled
):
    found = result([BOTH], [item(3, price)], {"tax_basis": basis}, tax_basis="gross")
    assert (found["verdict"], found["summary"]["overbilled"]) == (verdict, overbilled)


def test_a_net_price_that_tax_does_not_lead_to_the_billed_one_proves_nothing():
    billed = item(3, "19.99", "59.97", other_price="12.60", tax_rate=19)
    found = result([billed], [item(3, "12.60")], {"tax_basis": "net"}, tax_basis="gross")
    assert codes(found) == ["tax_basis_conflict"]


def test_charges_and_taxed_lines_follow_to_the_orders_basis():
    ordered = [item(3, "12.60"), line(name="Freight", price=10)]
    printed = {"charges": (adjustment("Versand", "11.90"),), "totals": taxed("9.08", 19)}
    found = result([BOTH], ordered, {"tax_basis": "net"}, tax_basis="gross", **printed)
    assert found["verdict"] == "match"
    billed = item(50, "4.20", "252.00", included_tax="42.00")
    assert result([billed], [item(50, "5.04")], {"tax_basis": "gross"})["verdict"] == "match"


@pytest.mark.parametrize(
    ("ordered", "totals", "excess"),
    [
        ((0, 0), taxed("40.00", 20), "40.00"),
        ((7, 19), taxed("38.00", 19), "12.00"),
        ((7, 19), taxed("26.00", 7, 19), None),
        ((0, 20), taxed("20.00", 20), None),
        ((18, 18), taxed("36.00", 9, 9), None),
        ((9, 9), taxed("36.00", 9, 9), "18.00"),
        ((20, 20), taxed("10.00", 5), None),
        ((0, 0), taxed("17.75", outcome="not_checked"), None),
    ],
)
def test_tax_at_the_foot_must_not_pass_what_the_orders_rates_give(ordered, totals, excess):
    rows = [item(1, 100, sku=sku, tax_rate=rate) for sku, rate in zip("AB", ordered, strict=True)]
    found = result([item(1, 100, sku=sku) for sku in "AB"], rows, totals=totals)
    assert [each["amount"] for each in found["findings"]] == ([excess] if excess else [])
    assert found["checks"]["tax"] == ("failed" if excess else totals.tax_check)


def test_a_lines_own_rate_is_held_against_its_rows():
    found = result([item(1, 100, tax_rate=19)], [item(1, 100, tax_rate=7)])
    assert (codes(found), found["summary"]["overbilled"]) == (["tax_mismatch"], "12.00")
    assert result([item(1, 100, tax_rate=7)], [item(1, 100, tax_rate=19)])["verdict"] == "match"
