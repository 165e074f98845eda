"""Exports in the shapes of common systems, and the choice of one order among many."""

import pytest

from tympan.supervisor.parser.auto.order import read_order
from tympan.supervisor.parser.refusal import Refusal

EXPORTS = {
    "sap": """Purchasing Document;Item;Material;Short Text;Order Quantity;Order Unit;Net Price;\
Currency;Price Unit;Net Order Value
4500000001;10;X;Other;1,000;EA;9,00;EUR;1;9,00
4500000002;10;A-1;Pen;2,000;EA;1,50;EUR;1;3,00
4500000002;20;B-2;Ink;4,000;EA;12,00;EUR;1;48,00
;;;;;;;EUR;;60,00""",
    "odoo": """Order Reference,Vendor,Total,Order Lines/Product,Order Lines/Quantity,\
Order Lines/Unit Price
P00001,Acme,9.0,[X] Other,1.0,9.0
4500000002,Acme,51.0,[A-1] Pen,2.0,1.5
,,,[B-2] Ink,4.0,12.0""",
    "business central": """Document No.,Type,No.,Description,Quantity,Quantity (Base),\
Direct Unit Cost Excl. VAT,Line Discount %,Line Discount Amount,Line Amount Excl. VAT
4500000002,Item,A-1,Pen,2,20,1.50,0,0,3.00
4500000002,,,Leave at the gate,0,0,0,0,0,0
4500000002,Item,B-2,Ink,4,4,12.00,25,12.00,36.00""",
    "quickbooks": """Acme Ltd
Open Purchase Order Detail

,Date,Num,Product/Service,Memo/Description,Qty,Rate,Amount
Supplies Inc,,,,,,,
,01/02/2026,4500000002,A-1,Pen,2.00,1.50,3.00
,01/02/2026,4500000002,B-2,Ink,4.00,12.00,48.00
,01/02/2026,7,X,Other,1.00,9.00,9.00
Total for Supplies Inc,,,,,7.00,,$60.00
"Monday, Feb 2, 2026 - Accrual Basis\"""",
    "xero": """PurchaseOrderNumber,Reference,Total,InventoryItemCode,Description,Quantity,\
UnitAmount,Discount,LineAmount,TaxAmount
4500000002,Spring,46.80,A-1,Pen,2.0000,1.5000,,3.0000,0.6000
4500000002,Spring,46.80,B-2,Ink,4.0000,12.0000,25,36.0000,7.2000""",
    "shopify": """Name,Currency,Subtotal,Total,Discount Amount,Lineitem quantity,Lineitem name,\
Lineitem price,Lineitem sku,Id,Lineitem discount
#4500000002,USD,51.00,56.00,0.00,2,Pen,1.50,A-1,77,0.00
#4500000002,,,,,4,Ink,12.00,B-2,,2.00
#1003,CAD,9.00,9.00,0.00,1,Other,9.00,X,78,0.00""",
    "coupa": """PO Number (Header),Line,Item,Supplier Part Num,Quantity,UOM,Price,Line Total
4500000002,1,Pen,A-1,2,Each,1.50 USD,3.00 USD
4500000002,2,Ink,B-2,4,Each,12.00 USD,48.00 USD
9,1,Other,X,1,Each,9.00 EUR,9.00 EUR""",
    "a block for each order": """PO number: 1
SKU,Name,Qty,Price
X,Other,1,to be agreed

PO number,4500000002
SKU,Name,Qty,Price
A-1,Pen,2,1.50
B-2,Ink,4,12""",
}


@pytest.mark.parametrize("system", EXPORTS)
def test_an_export_gives_the_order_that_the_invoice_names(system):
    order = read_order(EXPORTS[system].encode(), None, ["Your order 4500000002"])
    found = [(line.sku, line.description, line.qty, line.unit_price) for line in order.lines]
    assert found == [("A-1", "Pen", 2, 1.5), ("B-2", "Ink", 4, 12)]
    assert [number.lstrip("#") for number in order.numbers] == ["4500000002"]


def test_columns_that_are_not_used_are_listed():
    order = read_order(b"Plant,SKU,Qty,Price,VAT,,\nX,A,1,2,19,y,", None, [])
    assert order.ignored_columns == ("Plant", "VAT", "column F")


NUMBERS = ["1", "2026", "1001", "1002", "PO-7", "PO-77", "PO 2026/3", "450001"]
MANY = ("Order,SKU,Qty,Price\n" + "".join(f"{number},A,1,2\n" for number in NUMBERS)).encode()


@pytest.mark.parametrize(
    ("invoice", "number"),
    [
        (["1 Pen 1.50", "2 March 2026", "Ref po-7."], "PO-7"),
        (["(PO-77)"], "PO-77"),
        (["see PO 2026/3"], "PO 2026/3"),
        (["Ihre Bestell-Nr.: 1"], "1"),
        (["P.O. #2026"], "2026"),
        (["Date PO number Terms", "2 March 2026 1001 1 month"], "1001"),
        (["Invoice no. 450001", "Order 1001"], "1001"),
    ],
)
def test_the_invoice_names_its_order(invoice, number):
    assert read_order(MANY, None, invoice).numbers == (number,)


@pytest.mark.parametrize(
    ("wanted", "invoice", "reason"),
    [
        (None, ["Page 1", "Order date 2026", "1001 Main Street", "PO Box 1"], "order_not_named"),
        (None, ["PO-777 XPO-7 PO-7-B", "Order 1.50"], "order_not_named"),
        (None, ["Date PO number", "March 1001 1002"], "several_orders_named"),
        ("PO-8", ["PO-7"], "unknown_order"),
    ],
)
def test_without_one_order_the_choices_are_listed(wanted, invoice, reason):
    with pytest.raises(Refusal) as caught:
        read_order(MANY, wanted, invoice)
    refused = caught.value.refused
    assert (refused.code, refused.extra["reason"]) == ("order_not_found", reason)
    assert sorted(refused.extra["choices"]) == sorted(NUMBERS)


def test_a_given_number_outranks_the_invoice():
    assert read_order(MANY, " po-77", ["PO-7"]).numbers == ("PO-77",)


def test_a_file_with_one_order_is_used_as_it_is():
    order = read_order(b"PO,SKU,Qty,Price\n5,A,1,2\n,B,1,2", None, ["Order 7"])
    assert (order.numbers, len(order.lines)) == (("5",), 2)


def test_a_gap_among_repeated_numbers_is_not_filled_by_guessing():
    with pytest.raises(Refusal) as caught:
        read_order(b"PO,SKU,Qty,Price\n5,A,1,2\n5,B,1,2\n,C,1,2\n6,D,1,2", "5", [])
    assert caught.value.refused.extra["cell"] == "A4"
