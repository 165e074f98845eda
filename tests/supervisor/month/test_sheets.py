"""The receipts, the suppliers and the register, as people save them."""

import csv
import io
from itertools import count

import pytest

from tests.einvoices import IBAN, OTHER_IBAN
from tests.supervisor.month.runs import RunRefused, export, invoice, item, register_rows, run
from tests.supervisor.workbooks.books import Sheet, xlsx

ORDERS = export(("PO-1", "A-1", 10, "5.00"), ("PO-1", "0017", 10, "2.00"))
RETURNED = (("Goods in", 7), ("Returns", 3))
SIX = {"a": invoice("1", item("A-1", 6, "5.00"))}


def refusal(**sheets):
    with pytest.raises(RunRefused) as caught:
        run(SIX, **{"orders": ORDERS} | sheets)
    return caught.value.refused


@pytest.mark.parametrize(
    "receipts",
    [
        "Order,SKU,Qty\nPO-1,A-1,1\nPO-1,A-1,3\nPO-5,A-1,9\n",
        "Beleg;Datum;Bestellung;Pos;Artikel;Menge\n7;1.2.2026;PO-1;10;A-1;2,5\n8;;po 1;10;A-1;1,5",
        "Reçus\n\nBon\tCommande\tProduit\tQté commandée\tQté reçue\nB1\tPO-1\tThing A-1\t10\t4",
        "Ref,Origin,Moves/Product,Moves/Demand,Moves/Quantity\nIN/1,PO-1,17,10,1\n,,[A-1] x,10,4",
        "Order,Item,Qty,Status\nPO-1,A-1,4,Done\nPO-1,A-1,5,Cancelled\nPO-1,A-1,5,Ready",
        "Order,Item,Received\nPO-1,A-1,7\nPO-1,A-1,-3\nTotal,,4",
        "Bestellung;Material;Vorgang;Menge\nPO-1;A-1;Eingang;7\nPO-1;A-1;Rücklieferung;3",
        "Bestellung;Material;BwA;Menge\nPO-1/10;A-1;101;7,000\nPO-1/10;A-1;122;3,000",
        "Bestellung;Artikel;Menge;davon geliefert;Retourmenge\nPO-1;A-1;10;6;2",
        "Bestellung;Artikel;Menge;Storniert\nPO-1;A-1;4;\nPO-1;A-1;5;X",
        xlsx(*(Sheet(x, [["PO", "SKU", "Qty"], ["PO-1", "A-1", n]]) for x, n in RETURNED)),
        "Tilaus,Nimike,Xyz\nPO-1,A-1,4\n".encode("utf-16"),
        xlsx(Sheet("Notes", [["Hello"]]), Sheet("In", [["PO", "SKU", "Qty"], ["PO-1", "A-1", 4]])),
    ],
    ids=count(),
)
def test_receipts_are_summed_for_each_line(receipts):
    found = run(SIX, ORDERS, receipts=receipts)
    assert (found["a"]["decision"], found["a"]["at_stake"]) == ("hold", "10.00")
    assert "receipts_not_matched" not in found.notes


@pytest.mark.parametrize(("size", "at_stake"), [("12", "20.00"), ("", "30.00")])
def test_pieces_that_are_received_do_not_count_as_the_orders_boxes(size, at_stake):
    orders = export(("PO-1", "A-1", 10, "5.00", "box"), more="Unit")
    sheets = {
        "receipts": "Order,Item,Qty,Unit\nPO-1,88-1,24,pcs\nPO-999,Z,1,",
        "suppliers": f"Supplier,SKU,Their code,Pack size\nFjord,A-1,88-1,{size}",
    }
    found = run(SIX, orders, **sheets)
    assert (found["a"]["at_stake"], "receipts_not_matched" in found.notes) == (at_stake, not size)


def test_an_order_without_a_receipt_has_received_nothing_unless_the_export_says_so():
    receipts = "Order,SKU,Qty\nPO-999,Z,1\nPO-999,Y,1"
    found = run(SIX, ORDERS, receipts=receipts)
    assert (found["a"]["at_stake"], "receipts_not_matched" in found.notes) == ("30.00", True)
    orders = export(("PO-1", "A-1", 10, "5.00", 6), more="Received")
    assert run(SIX, orders, receipts=receipts)["a"]["decision"] == "pay"
    assert run(SIX, orders, receipts="Order,SKU,Qty\nPO-1,A-1,5")["a"]["decision"] == "hold"


@pytest.mark.parametrize(
    ("source", "text", "said"),
    [
        ("receipts", "", "no column with the numbers"),
        ("receipts", "Name,Town\nAda,Oslo", "no column with the numbers"),
        ("receipts", "Order,SKU,Foo,Bar\nPO-1,A-1,1,2", "the quantity received"),
        ("receipts", "Order,Pos,Qty\nPO-1,10,2", "the code or the description"),
        ("receipts", "Order,SKU,Qty\nPO-1,A-1,1\nPO-1,A-1,2\nPO-1,A-1,few", "cell C4"),
        ("receipts", "Order,SKU,Qty\nPO-1,A-1,2.000\nPO-1,Y,1.000", "may mean 1 or 1000"),
        ("receipts", b"%PDF-1.4", "The receipts file is a PDF"),
        ("suppliers", "Foo,Bar\n1,2", "needs one called 'Supplier'"),
        ("suppliers", "Supplier,IBAN\nFjord,12345", "The suppliers file, row 2, cell B2"),
        ("suppliers", "Supplier,Pack size\nFjord,12", "needs an item's code"),
        ("register", "", "The register is empty"),
        ("register", "Order,SKU\nPO-1,A-1", "Give the register.csv"),
        ("register", "supplier,number\nFjord,2.02612E+13", "has rounded this number"),
        ("orders", "Order,SKU\nPO-1,A-1", "the quantity"),
    ],
)
def test_a_sheet_that_cannot_be_followed_is_refused_by_name(source, text, said):
    refused = refusal(**{source: text})
    assert (refused.code, refused.extra["source"]) == ("csv_invalid", source)
    assert said in refused.message


def test_the_suppliers_file_gives_the_accounts():
    def codes(cell):
        return run(SIX, ORDERS, suppliers=f"Lieferant;IBAN\nFJORD FITTINGS;{cell}").codes("a")

    assert codes(OTHER_IBAN) == ["other_iban"]
    assert codes(f"{OTHER_IBAN}, de02 1203 0000 0000 2020 51") == ["part_delivery"]


@pytest.mark.parametrize(
    "headings", ["Kreditor;Name;IBAN", "Code fournisseur;Raison sociale;RIB / IBAN"]
)
def test_a_suppliers_name_may_follow_its_number_and_be_shorter_than_in_the_export(headings):
    assert run(SIX, ORDERS, suppliers=f"{headings}\n70012;Fjord;{OTHER_IBAN}").codes("a") == [
        "other_iban"
    ]


def test_a_supplier_is_one_under_all_its_names():
    suppliers = 'Supplier,Other names\nFjord Fittings AS,"Nordic Parts; FF, Bergen"'
    documents = {
        "a": invoice("7", item("A-1", 2, "5.00"), supplier="Nordic Parts Ltd"),
        "b": invoice("7", item("A-1", 3, "5.00"), day=9),
    }
    assert run(documents, ORDERS).codes("a") == ["other_supplier"]
    assert run(documents, ORDERS, suppliers=suppliers).decisions == {"a": "pay", "b": "duplicate"}


@pytest.mark.parametrize(
    "suppliers",
    [
        "Supplier,Supplier code,Our code,Pack size\nFjord Fittings,88-1,A-1,5",
        f"Supplier,IBAN,Our code,Their code,Pack size\nFjord Fittings,{IBAN},,,\n,,A-1,88-1,5",
        "Supplier,Code aliases,Pack sizes\nFjord Fittings,88-1=A-1; 88-2=B,88-1=5",
    ],
)
def test_a_suppliers_own_code_and_pack_are_turned_into_the_orders(suppliers):
    def found(packs, **sheets):
        return run({"a": invoice("1", item("88-1", packs, "25.00", "Bolts"))}, ORDERS, **sheets)

    assert found(2).codes("a") == ["unordered_item"]
    assert register_rows(found(2, suppliers=suppliers).register)[0]["quantity"] == "10"
    assert found(3, suppliers=suppliers)["a"]["at_stake"] == "25.00"


def test_an_order_of_packs_may_be_billed_in_pieces():
    suppliers = "Supplier,SKU,Pack size\nFjord Fittings,A-1,4"
    found = run({"a": invoice("1", item("A-1", 40, "1.25"))}, ORDERS, suppliers=suppliers)
    assert register_rows(found.register)[0]["quantity"] == "10"


@pytest.mark.parametrize(("billed", "decision"), [(0, "pay"), (6, "pay"), (7, "dispute")])
def test_billed_before_is_the_larger_of_the_exports_and_the_registers(billed, decision):
    register = run(SIX, ORDERS).register
    orders = export(("PO-1", "A-1", 10, "5.00", billed), more="Billed")
    found = run({"b": invoice("2", item("A-1", 4, "5.00"))}, orders, register=register)
    assert found["b"]["decision"] == decision
    five = {"b": invoice("2", item("A-1", 5, "5.00"))}
    assert run(five, orders, register=register)["b"]["decision"] == "dispute"


def test_the_register_knows_an_invoice_an_account_and_a_twin_after_their_order_has_closed():
    register = run(SIX, ORDERS).register
    again = {"a": invoice("001", item("A-1", 1, "5.00"), day=9, iban=OTHER_IBAN)}
    found = run(again, export(("PO-2", "B", 1, 1)), register=register)
    assert found.codes("a") == ["in_register", "no_order", "other_iban"]
    twin = {"a": invoice("2", item("A-1", 6, "5.00"))}
    assert run(twin, ORDERS, register=register).codes("a") == ["twin", "over_order"]


def as_a_spreadsheet_saves_it(register):
    """In a German one, with a column of the user's own."""
    rows = list(csv.reader(io.StringIO(register.decode("utf-8-sig"))))
    rows = [[*row, "Bezahlt am" if row is rows[0] else "nächste Woche"] for row in rows]
    for row in rows[1:]:
        row[4] = ".".join(reversed(row[4].split("-")))
        row[6:] = [cell.replace(".", ",") for cell in row[6:]]
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
    return text.getvalue().encode("cp1252")


@pytest.mark.parametrize("number", ["0042", "1/2026", "20260000123456", "=1+1", "'7", "-5'"])
def test_the_register_survives_a_spreadsheet_and_keeps_its_rows(number):
    bill = {"a": invoice(number, item("0017", "1.125", "2.00"))}
    first = run(bill, ORDERS).register
    assert register_rows(first)[0]["number"] == f"'{number}"
    rest = invoice("9", item("0017", "8.876", "2.00"))
    again = {"a": bill["a"] + b"\n", "b": rest}
    second = run(again, ORDERS, register=as_a_spreadsheet_saves_it(first))
    assert second.decisions == {"a": "duplicate", "b": "dispute"}
    [before], [after] = register_rows(first), register_rows(second.register)
    assert after == before | {"date": "03.11.2026", "Bezahlt am": "nächste Woche"}


def test_a_register_can_be_begun_by_hand():
    found = run(SIX, ORDERS, register="Lieferant;Rechnungsnummer\nFjord;1")
    assert (found["a"]["decision"], "no_register" in found.notes) == ("duplicate", False)
