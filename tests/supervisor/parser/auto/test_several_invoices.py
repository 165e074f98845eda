"""Files that hold more than one invoice."""

import random
import re

import pytest

from tests.einvoices import (
    SALE,
    Item,
    cii,
    codes_of,
    hybrid,
    order_csv,
    page,
    page_rows,
    pdf_of,
    refusal_of,
    result_of,
)

SECOND = SALE.but(number="INV-2042", order="PO-3302", items=SALE.items[:1])
THIRD = SALE.but(number="7001", order="PO-3303", supplier="Elm Safety Ltd", items=SALE.items[1:])
ORDERS = order_csv(SALE, SECOND, THIRD)
TERMS = ["Fjord Fittings AS", "Terms of sale", "Payment is due within 30 days."]


def listing(invoices):
    return [(each["number"], each["pages"], each["amount_due"]) for each in invoices]


def test_they_are_listed_unless_one_is_asked_for():
    file = pdf_of(page_rows(), TERMS, page_rows(SECOND), page_rows(THIRD))
    result = result_of(file, ORDERS)
    assert (result["verdict"], codes_of(result)) == ("discrepancies", ["several_invoices"])
    assert "“INV-2042” on page 3" in result["findings"][0]["message"]
    assert listing(result["invoice"]["available"]) == [
        ("INV-2041", [1, 2], "544.80"),
        ("INV-2042", [3], "460.80"),
        ("7001", [4], "84.00"),
    ]


@pytest.mark.parametrize(
    "choice",
    [
        {"invoice_number": "INV-2042"},
        {"invoice_number": "inv 2042"},
        {"invoice_number": "#2"},
        {"order_number": "PO-3302"},
    ],
    ids=str,
)
def test_the_one_that_is_asked_for_is_compared(choice):
    result = result_of(page(SALE, SECOND, THIRD), ORDERS, **choice)
    invoice = result["invoice"]
    assert (result["verdict"], invoice["number"], invoice["position"]) == ("match", "INV-2042", 2)
    assert (invoice["lines"][0]["page"], len(invoice["pages"])) == (2, 3)


def test_an_order_that_two_of_them_bill_picks_neither():
    file = page(THIRD, SALE, SALE.but(number="INV-2042"))
    result = result_of(file, ORDERS, order_number="PO-3301")
    assert (result["invoice"]["number"], codes_of(result)) == ("INV-2041", ["several_invoices"])


@pytest.mark.parametrize("sales", [(SALE,), (SALE, SECOND)])
def test_asking_for_one_that_is_not_there_lists_those_that_are(sales):
    refused = refusal_of(page(*sales), ORDERS, invoice_number="INV-9")
    assert refused.code == "invoice_not_found"
    assert [each["number"] for each in refused.extra["invoices"]] == [x.number for x in sales]


def test_one_that_cannot_be_read_does_not_hide_the_others():
    wrong = [row.replace("|384.00", "|348.00") for row in page_rows()]
    file = pdf_of(wrong, page_rows(SECOND))
    refused = refusal_of(file, ORDERS)
    assert (refused.code, refused.extra["position"]) == ("invoice_unproven", 1)
    assert [each["readable"] for each in refused.extra["invoices"]] == [False, True]
    assert result_of(file, ORDERS, invoice_number="INV-2042")["verdict"] == "match"


def test_a_refusal_of_the_order_lists_them_too():
    refused = refusal_of(page(SALE, SECOND), order_csv(SECOND, THIRD))
    assert (refused.code, len(refused.extra["invoices"])) == ("order_not_found", 2)


def test_those_without_numbers_are_told_apart_by_their_sums():
    pages = ([row for row in page_rows(x) if "no.:" not in row] for x in (SALE, SECOND, THIRD))
    file = pdf_of(*pages)
    assert [x[1:] for x in listing(result_of(file, ORDERS)["invoice"]["available"])] == [
        ([1], "544.80"),
        ([2], "460.80"),
        ([3], "84.00"),
    ]
    assert result_of(file, ORDERS, invoice_number="#3")["verdict"] == "match"


LUMP_SUMS = ["Elm Safety Ltd", "Invoice", "Invoice no.: 7001", "", "|Description|||Amount"]
LUMP_SUMS += ["|Inspection|||300.00", "|Report|||85.00", "", "|||Total|385.00"]
COMMAS = [re.sub(r"(\d)\.(\d\d)", r"\1,\2", row) for row in page_rows(THIRD) if "no.:" not in row]


@pytest.mark.parametrize("other", [LUMP_SUMS, COMMAS], ids=["amounts only", "decimal commas"])
@pytest.mark.parametrize("step", [1, -1], ids=["after", "before"])
def test_one_in_another_layout_is_not_overlooked(other, step):
    result = result_of(pdf_of(*[page_rows(), other][::step]), order_csv())
    assert "several_invoices" in codes_of(result)
    assert [each["readable"] for each in result["invoice"]["available"]] == [True, True]


def test_a_summary_before_the_items_is_no_other_invoice():
    summary = [*page_rows()[:6], "|Description|||Amount", "|Furniture|||454.00", "|VAT|||90.80"]
    result = result_of(pdf_of([*summary, "", "|||Total|544.80"], page_rows()))
    assert "available" not in result["invoice"]


def test_each_is_held_against_its_own_xml():
    file = hybrid(hybrid(page(SALE, SECOND), cii(SECOND), "b.xml"), cii(SALE.but(prepaid="1")))
    first, second = (result_of(file, ORDERS, invoice_number=at) for at in ("#1", "#2"))
    assert (first["checks"]["xml"], second["checks"]["xml"]) == ("failed", "passed")


@pytest.mark.parametrize("seed", range(8))
def test_any_stack_of_invoices_and_copies_is_told_apart(seed):
    dice = random.Random(seed)
    sales = [
        SALE.but(
            number=f"R-{700 + at}",
            items=(Item("CH-2", "Chair", str(dice.randint(2, 4)), "128.00"),),
        )
        for at in range(dice.randint(2, 7))
    ]
    stack = sales + dice.choices(sales, k=2)
    available = result_of(page(*stack))["invoice"]["available"]
    assert [(x["number"], x["amount_due"]) for x in available] == [
        (x.number, str(x.due)) for x in sales
    ]
