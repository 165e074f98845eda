import re
from decimal import Decimal

import pytest
from lxml import etree, html

from tests.board.exports.templates import en16931
from tests.board.exports.templates.invoice_variants import (
    FREIGHT,
    GERMAN,
    NORWEGIAN,
    SAMPLE,
    VARIANTS,
    lines,
    random_invoice,
    untaxed,
)
from tympan.board.exports.content import INVOICE_XML
from tympan.board.exports.conversion.templates import Templates
from tympan.board.exports.conversion.templates.invoice import data, requirements, units
from tympan.board.problems import InvalidRequest

TEMPLATES = Templates({})


def xml_of(invoice):
    return TEMPLATES.render("invoice", invoice, factur_x=True)[INVOICE_XML]


def page_of(invoice):
    page = html.fromstring(TEMPLATES.render("invoice", invoice)["index.html"].decode("utf-8-sig"))
    return " ".join(" ".join(page.xpath("//text()[not(parent::style)]")).split())


def found(invoice, path):
    """The texts at a path, which is written without namespaces."""
    root = etree.fromstring(xml_of(invoice))
    for element in root.iter():
        element.tag = etree.QName(element).localname
    return [getattr(each, "text", each) for each in root.xpath(f"//{path}")]


def fields_refused(invoice, **options):
    with pytest.raises(InvalidRequest) as refusal:
        TEMPLATES.render("invoice", invoice, **options)
    return [error["field"].removeprefix("data.") for error in refusal.value.members["errors"]]


def without(party, *names):
    return {party: SAMPLE[party] | dict.fromkeys(names)}


@pytest.mark.parametrize("name", VARIANTS)
def test_the_xml_fits_the_schema(name):
    assert en16931.schema_faults(xml_of(VARIANTS[name])) == []


def test_the_schema_finds_a_misplaced_element():
    assert en16931.schema_faults(xml_of(SAMPLE).replace(b"ram:CityName", b"ram:LineOne"))


@pytest.mark.slow
def test_the_xml_keeps_the_rules_which_find_what_is_broken():
    sellers = [
        {"name": "Owl LLC", "country": "US", "tax_id": "12-3456789", "address": [*"abcde"]},
        {"name": "Bufi", "country": "XK", "tax_id": "600000000"},
        NORWEGIAN["seller"] | {"tax_id": "123456785"},
    ]
    invoices = VARIANTS | {f"seed {seed}": random_invoice(seed) for seed in range(60)}
    invoices |= {each["name"]: SAMPLE | {"seller": each, "buyer": each} for each in sellers}
    for means in ("transfer", "direct_debit", "card", "cash", "cheque"):
        invoices[means] = SAMPLE | {"payment": SAMPLE["payment"] | {"means": means}}
    good = {name: xml_of(invoice) for name, invoice in invoices.items()}
    bad = {
        "BR-CO-15": good["sample"].replace(b"GrandTotalAmount>1053", b"GrandTotalAmount>1054"),
        "BR-AE-02": re.sub(b'<ram:ID schemeID="VA">DE.*', b"", good["reverse charge"]),
        "unitCode": good["sample"].replace(b'"XTN"', b'"tin"'),
    }
    faults = en16931.broken_rules(good | bad)
    assert {name: faults[name] for name in good if faults[name]} == {}
    assert [name for name in bad if name not in " ".join(faults[name])] == []


def test_every_code_that_we_can_write_is_in_the_standards_lists():
    assert units.CODES - en16931.code_list("XTN") == set()
    assert data.countries() - {"XK"} == en16931.code_list("ZW") - {"1A", "XI"}
    assert requirements.current_currencies() - en16931.code_list("NOK") == set()


@pytest.mark.parametrize("seed", range(30))
def test_the_page_shows_each_amount_of_the_xml(seed):
    invoice = random_invoice(seed) | {"language": "en"}
    assert en16931.schema_faults(xml_of(invoice)) == []
    page = page_of(invoice).replace(",", "")
    sign = -1 if found(invoice, "ExchangedDocument/TypeCode") == ["381"] else 1
    assert page.startswith("Credit note" if sign < 0 else "Invoice")
    amounts = "SpecifiedTradeSettlementLineMonetarySummation/*|//DuePayableAmount"
    amounts += "|//ApplicableTradeTax[RateApplicablePercent]/CalculatedAmount"
    for amount in found(invoice, amounts):
        assert f" {sign * Decimal(amount) + 0} " in page


def test_a_credit_note_has_positive_amounts_and_names_its_invoice():
    credit = VARIANTS["credit note"]
    assert found(credit, "ExchangedDocument/TypeCode") == ["381"]
    assert found(credit, "BilledQuantity")[0] == "40"
    assert found(credit, "SpecifiedTradeAllowanceCharge/ActualAmount") == ["25.00", "18.50"]
    assert found(credit, "Indicator") == ["false", "false"]  # The freight lessens the credit.
    assert found(credit, "DuePayableAmount") == ["940.52"]
    assert found(credit, "InvoiceReferencedDocument/IssuerAssignedID") == ["2026-0142"]
    assert "EUR -940.52" in page_of(credit)


def test_a_negative_price_gives_its_sign_to_the_quantity():
    invoice = VARIANTS["returned line"]
    assert found(invoice, "BilledQuantity")[:2] == ["-3", "-10"]
    assert found(invoice, "ChargeAmount")[:2] == ["6.25", "2.50"]


@pytest.mark.parametrize(
    ("name", "language", "texts"),
    [
        ("sample", "en", ["3511 CD Utrecht Netherlands", "Tax ID NL111222333B01"]),
        ("reverse charge", "en", ["Reverse charge", "Tax ID DE 136695976"]),
        ("reverse charge", "nb", ["Omvendt avgiftsplikt", "Mainz Tyskland", "DE 136695976"]),
        ("exempt", "en", ["Exempt from VAT. Article 132"]),
        ("export", "en", ["Delivered to Canada"]),
        ("several categories", "en", ["0% (exempt) 250.00", "0% of 285.00 (reverse charge)"]),
        ("credit note", "nb", ["Kreditnota", "Gjelder faktura 2026-0142"]),
        ("prepaid", "en", ["paid -500.00 Total due EUR 553.00", "Pressroom", "Method Card"]),
    ],
)
def test_the_page_says_what_the_xml_says(name, language, texts):
    invoice = VARIANTS[name] | {"language": language}
    page = page_of(invoice)
    assert [text for text in texts + found(invoice, "ExemptionReason") if text not in page] == []


@pytest.mark.parametrize(
    ("country", "tax_id", "expected"),
    [
        ("NO", "123 456 785 MVA", {"VA": "NO123456785MVA", "0192": "123456785"}),
        ("NO", "NO123456785MVA, Foretaksregisteret", {"VA": "NO123456785MVA", "0192": "123456785"}),
        ("NO", "123 456 785", {"FC": "123 456 785", "0192": "123456785"}),
        ("GR", "el 094259216", {"VA": "EL094259216"}),
        ("US", "IE6388047V", {"VA": "IE6388047V"}),
        ("DE", "201/113/40209", {"FC": "201/113/40209"}),
        ("IT", "RSSMRA85T10A562S", {"FC": "RSSMRA85T10A562S"}),
    ],
)
def test_a_tax_id_is_told_by_its_form(country, tax_id, expected):
    invoice = SAMPLE | {"seller": {"name": "A", "country": country, "tax_id": tax_id}}
    path = "SellerTradeParty//ID[@schemeID]"
    ids = zip(found(invoice, f"{path}/@schemeID"), found(invoice, path), strict=True)
    assert dict(ids) == expected


def test_a_unit_without_a_code_is_counted_and_keeps_its_word():
    given = lines(*({"unit": unit} for unit in ("Stk.", "timer", "sq m", "KGM", "t", None)))
    invoice = SAMPLE | {"lines": given}
    assert found(invoice, "@unitCode") == ["H87", "HUR", "MTK", "KGM", "C62", "C62"]
    assert found(invoice, "ApplicableProductCharacteristic/Value") == ["t"]


def test_text_stays_text():
    invoice = SAMPLE | {"notes": "</ram:Content>&amp;\x00\x1b\ufffe ]]>\vEnd"}
    assert found(invoice, "Content") == ["</ram:Content>&amp; ]]>\nEnd"]


def test_all_that_is_missing_is_named_at_once():
    least = {"lines": [{"sku": "A", "unit_price": 1}] * 3}
    assert fields_refused(least, factur_x=True) == [
        *("number", "date", "currency", "seller.name", "seller.country", "buyer.name"),
        *("buyer.country", "seller.tax_id", "due_date", "tax_rate"),
    ]


@pytest.mark.parametrize(
    ("change", "fields"),
    [
        ({"number": "\x01"}, ["number"]),
        ({"currency": "KWD"}, ["currency"]),
        ({"currency": "DEM"}, ["currency"]),
        ({"tax_rate": "0.21"}, ["tax_rate"]),
        ({"tax_rate": None, "lines": lines(*[{"tax_rate": 9}] * 5)}, ["lines.5.tax_rate"]),
        ({"charges": [FREIGHT | {"description": "\x07"}]}, ["charges.0.description"]),
        ({"payment": {"iban": "1234.56.78903"}}, ["payment.iban"]),
        ({"payment": {"means": "transfer"}}, ["payment.iban"]),
        (untaxed("exempt"), ["exemption_reason"]),
        (untaxed("reverse_charge") | without("buyer", "tax_id"), ["buyer.tax_id"]),
        (
            untaxed("intra_community", buyer=GERMAN | {"tax_id": "136695976"}),
            ["buyer.tax_id", "delivery_date"],
        ),
        (untaxed("export", seller=GERMAN | {"tax_id": "201/113/40209"}), ["seller.tax_id"]),
        (untaxed("outside_scope") | without("seller", "tax_id"), ["seller.legal_id"]),
        ({"lines": lines({"tax_category": "outside_scope"})}, ["lines.0.tax_category"]),
    ],
)
def test_what_only_the_xml_cannot_use_is_refused_only_for_it(change, fields):
    assert fields_refused(SAMPLE | change, factur_x=True) == fields
    assert INVOICE_XML not in TEMPLATES.render("invoice", SAMPLE | change)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"tax_category": "reverse_charge"}, "tax_rate"),
        (untaxed("export", lines=lines({}, {"tax_rate": 9})), "lines.1.tax_rate"),
        (untaxed("standard"), "tax_rate"),
        ({"prepaid": -500}, "prepaid"),
        ({"exemption_reason": "Article 132"}, "exemption_reason"),
        ({"buyer": GERMAN | {"country": "UK"}}, "buyer.country"),
    ],
)
def test_data_that_contradicts_itself_is_refused_for_the_page_too(change, field):
    assert fields_refused(SAMPLE | change) == [field]


@pytest.mark.parametrize("name", ["cv", "invoice"])
def test_no_other_template_has_xml(name):
    templates = Templates({"invoice.html": {"index.html": b"<p>Ours"}})
    with pytest.raises(InvalidRequest, match="only the built-in invoice"):
        templates.render(name, SAMPLE, factur_x=True)
