"""A PDF's pages, held against the XML that it carries."""

import re

import pytest

from tests.einvoices import (
    IBAN,
    OTHER_IBAN,
    SALE,
    Item,
    changed,
    cii,
    codes_of,
    hybrid,
    page,
    page_rows,
    pdf_of,
    refusal_of,
    result_of,
    ubl,
)
from tests.samples import SHARED
from tympan.supervisor.parser.auto import pdf

CHAIRS, LAMPS = SALE.items
UNREADABLE = ["Fjord Fittings AS", "Invoice", "Invoice no.: INV-2041", "Furniture, as agreed."]


def differences(result):
    found = (each for each in result["findings"] if each["code"] == "xml_differs")
    return [(each.get("member"), each.get("on_page"), each.get("in_xml")) for each in found]


@pytest.mark.parametrize("syntax", [cii, ubl])
def test_pages_and_xml_that_agree_pass(syntax):
    result = result_of(hybrid(page(), syntax()))
    invoice = result["invoice"]
    assert (result["verdict"], result["checks"]["xml"]) == ("match", "passed")
    assert (invoice["read_from"], invoice["lines"][0]["page"]) == ("text+xml", 1)
    # Only the XML gives the due date.
    assert (invoice["due_date"], invoice["cites"]["due_date"]["page"]) == ("2026-12-03", 0)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (SALE.but(number="INV-20411"), [("number", "INV-2041", "INV-20411")]),
        (SALE.but(number="INV-204"), [("number", "INV-2041", "INV-204")]),
        (SALE.but(currency="USD"), [("currency", "EUR", "USD")]),
        (SALE.but(iban=OTHER_IBAN), [("iban", IBAN, OTHER_IBAN)]),
        (SALE.but(type_code=381), [("type", "invoice", "credit_note")]),
        (SALE.but(prepaid="100.00"), [("amount_due", "544.80", "444.80")]),
        (
            SALE.but(items=(CHAIRS, LAMPS, Item("SV-1", "Service", "1", "610.00"))),
            [("amount_due", "544.80", "1276.80"), ("lines", None, "610.00")],
        ),
        (SALE.but(items=(CHAIRS, Item("LA-7", "Desk lamp", "1", "70.00"))), [("lines", "2", "1")]),
        (
            SALE.but(items=(CHAIRS, Item("LA-9", "Desk lamp", "2", "35.00"))),
            [("lines", "LA-7", "LA-9")],
        ),
        (
            SALE.but(
                items=(Item("CH-2", "Chair", "3", "130.00"), Item("LA-7", "Lamp", "2", "32.00"))
            ),
            [("lines", "384.00", "390.00"), ("lines", "70.00", "64.00")],
        ),
        (
            SALE.but(items=(Item("CH-2", "Chair", "3", "128.00", changes=("70.00",)),)),
            [("lines", "384.00", "454.00"), ("lines", "70.00", None)],
        ),
    ],
)
def test_a_real_difference_is_told_with_both_values(other, expected):
    result = result_of(hybrid(page(), cii(other)))
    assert differences(result) == expected
    assert (result["verdict"], result["checks"]["xml"]) == ("discrepancies", "failed")
    assert result["invoice"]["amount_due"] == "544.80"


def test_a_price_that_only_the_xml_has_wrong_is_a_difference():
    result = result_of(hybrid(page(), changed(cii(), ">128.00<", ">182.00<")))
    assert differences(result) == [("lines", "128.00", "182.00")]


def test_xml_whose_own_sums_fail_is_a_finding_though_it_asks_for_the_same():
    result = result_of(hybrid(page(), changed(cii(), "TotalAmount>454.00", "TotalAmount>44.00")))
    assert "total_mismatch" in codes_of(result)
    assert (differences(result), result["summary"]["overbilled"]) == ([], "0.00")


FREIGHT = Item("FR", "Freight", "1", "12.00")


@pytest.mark.parametrize(
    ("printed", "stated"),
    [
        (page(gross=True), SALE),
        (page(), SALE.but(items=(LAMPS, CHAIRS))),
        (page(), SALE.but(number="inv 2041", iban="DE02 1203 0000 0000 2020 51")),
        (page(), SALE.but(items=(*SALE.items, Item("GI-1", "Gift", "1", "0")))),
        (page(SALE.but(items=(*SALE.items, FREIGHT))), SALE.but(changes=(("Carriage", "12.00"),))),
        (
            page(SALE.but(changes=(("Discount", "-10.00"),))),
            SALE.but(items=(CHAIRS, Item("LA-7", "Desk lamp", "2", "35.00", changes=("-10",)))),
        ),
        (
            page(SALE.but(changes=(("Discount", "-10.00"),))),
            SALE.but(changes=(("Discount", "-4.00"), ("Discount", "-6.00"))),
        ),
        (pdf_of(page_rows()[:-1]), SALE),
        (pdf_of([*page_rows(), f"IBAN: {OTHER_IBAN}"]), SALE.but(iban=OTHER_IBAN)),
    ],
    ids=[
        *("gross lines", "other order", "spelling", "a free line", "freight as an item"),
        *("a discount set apart", "a split discount", "no IBAN printed", "two IBANs printed"),
    ],
)
def test_another_layout_is_no_difference(printed, stated):
    result = result_of(hybrid(printed, cii(stated)))
    assert (differences(result), result["invoice"]["read_from"]) == ([], "text+xml")


def test_a_code_that_only_the_xml_has_matches_the_order():
    xml = changed(cii(), "<Name>Desk", "<BuyerAssignedID>OURS-55</BuyerAssignedID><Name>Desk")
    order = b"SKU,Qty,Price\nCH-2,3,128.00\nOURS-55,2,35.00\n"
    assert result_of(hybrid(page(), xml), order)["verdict"] == "match"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*UNREADABLE, "Please pay 544,80 EUR."], []),
        ([*UNREADABLE, "Please pay 1,544.80 EUR."], [("amount_due", None, "544.80")]),
        ([*UNREADABLE[:2], "Please pay 544.80 EUR."], [("number", None, "INV-2041")]),
        (
            [*UNREADABLE, "Please pay 544.80 EUR.", f"IBAN: {OTHER_IBAN}"],
            [("iban", OTHER_IBAN, IBAN)],
        ),
        ([*UNREADABLE, "Please pay $544.80."], [("currency", "$", "EUR")]),
        (
            [UNREADABLE[0], "Credit note", "No.: INV-2041", "We refund 544.80."],
            [("type", "credit_note", "invoice")],
        ),
        (
            [*UNREADABLE, "Please pay 544.80.", "IBAN: DE12 1234 4321 9876 00"],
            [("iban", "DE1212344321987600", IBAN)],
        ),
        ([], [("number", None, "INV-2041"), ("amount_due", None, "544.80")]),
        ([row.replace("|70.00", "|90.00") for row in page_rows()], [("lines", None, "70.00")]),
    ],
)
def test_the_xml_of_unreadable_pages_must_stand_on_them(rows, expected):
    result = result_of(hybrid(pdf_of(rows), cii()))
    assert (result["invoice"]["read_from"], differences(result)) == ("xml", expected)
    assert result["verdict"] == ("discrepancies" if expected else "match")


@pytest.mark.parametrize(
    ("xml", "members"),
    [
        (cii(with_lines=False), []),
        (cii(SALE.but(items=(CHAIRS,)), with_lines=False), ["amount_due"]),
        (changed(cii(with_lines=False), "20261103", "20261104"), ["date"]),
    ],
    ids=["agrees", "total", "date"],
)
def test_xml_without_lines_is_held_against_the_header_and_totals(xml, members):
    result = result_of(hybrid(page(), xml))
    assert [member for member, *_ in differences(result)] == members
    assert (len(result["invoice"]["lines"]), len(result["findings"])) == (2, len(members))


def without(xml, name):
    assert name.encode() in xml
    return re.sub(f"<{name}>.*?</{name}>".encode(), b"", xml)


def test_what_a_small_profile_has_no_place_for_is_no_fault_of_the_xml():
    sale = SALE.but(prepaid="100.00")
    minimum = without(cii(sale, with_lines=False), "TotalPrepaidAmount")
    printed = pdf_of([*page_rows()[:-2], "|||Deposit paid|100.00", "|||Amount due|444.80"])
    assert codes_of(result_of(hybrid(printed, minimum))) == []
    assert "unexplained_amount" in codes_of(result_of(without(cii(sale), "TotalPrepaidAmount")))

    sale = SALE.but(changes=(("Discount", "-20.00"),))
    total = "<AllowanceTotalAmount>20.00</AllowanceTotalAmount><TaxBasis"
    basic = changed(without(cii(sale), "SpecifiedTradeAllowanceCharge"), "<TaxBasis", total)
    assert codes_of(result_of(hybrid(page(sale), basic))) == []


def test_an_embedded_invoice_that_is_broken_counts_and_other_xml_does_not():
    assert codes_of(result_of(hybrid(page(), cii()[:-30]))) == ["xml_differs"]
    result = result_of(hybrid(page(), b"<hours/>", "timesheet.xml"))
    assert (result["verdict"], result["checks"]["xml"]) == ("match", "not_checked")


def test_xml_does_not_make_up_for_a_damaged_pdf():
    assert refusal_of(hybrid(page(), cii())[:-200]).extra["reason"] == "damaged_pdf"


# The first carries another invoice's XML. The second prints only a part of its XML's number.
TRULY_DIFFERENT = {"konik-word__1", "ferd1-insurance__1"}


@pytest.mark.skipif(not SHARED.is_dir(), reason="other people's samples are not in the repository")
def test_public_samples_differ_from_their_xml_only_where_they_really_do():
    samples = {path.stem: path.read_bytes() for path in SHARED.glob("invoices/*.pdf")}
    results = {name: result_of(data) for name, data in samples.items() if pdf.embedded_xml(data)}
    assert {each["invoice"]["read_from"] for each in results.values()} == {"text+xml", "xml"}
    assert {name for name, result in results.items() if differences(result)} == TRULY_DIFFERENT
