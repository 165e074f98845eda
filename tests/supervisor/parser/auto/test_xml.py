"""Electronic invoices in UBL and CII."""

import codecs
import random
import re
from decimal import Decimal

import pytest

from tests.einvoices import (
    IBAN,
    SALE,
    Item,
    changed,
    cii,
    codes_of,
    order_csv,
    refusal_of,
    result_of,
    tag,
    ubl,
)
from tests.samples import SHARED

both = pytest.mark.parametrize("syntax", [ubl, cii])
ELABORATE = SALE.but(
    items=(
        Item("SC-4", "Screws", "2500", "3.20", base=100),
        Item("BK-1", "Handbook", "4", "19.99", rate=7, changes=("-8.00", "1.50")),
        Item("RT-9", "Returned crate", "-2", "6.00", changes=("-1.00",)),
    ),
    changes=(("Freight", "12.00"), ("Loyalty discount", "-5.00")),
    prepaid="50.00",
    rounding="-0.40",
)


def as_stated(result):
    """The invoice without what tells the syntaxes apart."""

    def plain(value):
        if isinstance(value, dict):
            return {k: plain(v) for k, v in value.items() if k not in ("path", "sha256", "xml")}
        return [plain(each) for each in value] if isinstance(value, list) else value

    return plain(result["invoice"])


@both
def test_an_invoice_is_read_and_each_figure_is_cited(syntax):
    result = result_of(syntax())
    invoice = result["invoice"]
    assert (result["verdict"], invoice["read_from"], invoice["type"]) == ("match", "xml", "invoice")
    said = [invoice[name] for name in ("number", "date", "due_date", "tax", "gross", "amount_due")]
    assert said == ["INV-2041", "2026-11-03", "2026-12-03", "90.80", "544.80", "544.80"]
    assert invoice["supplier"] == {"name": "Fjord Fittings AS", "tax_id": None, "iban": IBAN}
    checks = [result["checks"][name] for name in ("lines", "totals", "tax", "order_number", "xml")]
    assert checks == ["passed"] * 4 + ["not_checked"]
    (cite,) = result["rows"][1]["invoice"]["cites"]
    assert (cite["page"], cite["ordinal"]) == (0, 2)
    assert re.fullmatch(r"/Invoice/InvoiceLine\[2]|/Cross.*LineItem\[2]", cite["path"])
    assert invoice["cites"]["amount_due"]["path"].endswith("PayableAmount")


@both
def test_allowances_bases_rates_prepayment_and_rounding_are_followed(syntax):
    result = result_of(syntax(ELABORATE), order_csv(ELABORATE))
    invoice = result["invoice"]
    assert codes_of(result) == ["unordered_charge"]
    assert [line["amount"] for line in invoice["lines"]] == ["80.00", "73.46", "-13.00"]
    assert [x["amount"] for x in invoice["charges"] + invoice["discounts"]] == ["12.00", "-5.00"]
    assert (invoice["gross"], invoice["amount_due"]) == ("167.40", "117.00")
    assert [each["kind"] for each in invoice["xml"]["sums"]] == [
        *("lines", "charge", "allowance", "net", "tax", "tax", "gross"),
        *("prepaid", "rounding", "amount_due"),
    ]
    assert result["rows"][0]["invoice"]["formula"] == "2500 * 3.20 / 100"


def random_sale(dice):
    def amount(most):
        return str(Decimal(dice.randint(1, most * 100)).scaleb(-2))

    items = (
        Item(
            f"A-{at}",
            f"Article {at}",
            str(dice.randint(1, 40)),
            amount(900),
            rate=dice.choice([0, 7, 19]),
            base=dice.choice([1, 1, 10]),
            changes=dice.choice([(), (f"-{amount(1)}",), (amount(9),)]),
        )
        for at in range(dice.randint(1, 6))
    )
    changes = dice.choice([(), (("Discount", f"-{amount(1)}"),)])
    return SALE.but(items=tuple(items), changes=changes, prepaid=dice.choice(["0", amount(5)]))


@pytest.mark.parametrize("seed", range(25))
def test_both_syntaxes_agree_and_no_altered_amount_passes(seed):
    sale = random_sale(dice := random.Random(seed))
    results = [result_of(syntax(sale), order_csv(sale)) for syntax in (ubl, cii)]
    assert as_stated(results[0]) == as_stated(results[1])
    assert codes_of(results[0]) == []
    assert results[0]["invoice"]["amount_due"] == str(sale.due)
    for xml in (ubl(sale), cii(sale)):
        stated = list(re.finditer(rb"Amount[^>]*>(\d+\.\d\d)<", xml))
        for one in dice.sample(stated, 4):
            altered = xml[: one.start(1)] + str(Decimal(one[1].decode()) + 7).encode()
            assert codes_of(result_of(altered + xml[one.end(1) :], order_csv(sale))), one[0]


@both
@pytest.mark.parametrize(
    ("old", "new", "code", "check", "says"),
    [
        (">128.00<", ">120.00<", "line_arithmetic", "lines", "3 * 120.00 is 360.00"),
        (">544.80<", ">554.80<", "unexplained_amount", "totals", "Nothing explains 10.00"),
    ],
)
def test_arithmetic_that_fails_is_a_finding(syntax, old, new, code, check, says):
    result = result_of(changed(syntax(), old, new))
    assert (result["verdict"], result["checks"][check]) == ("discrepancies", "failed")
    assert any(x["code"] == code and says in x["message"] for x in result["findings"])


@both
def test_lines_that_do_not_give_their_stated_sum_are_a_finding_with_the_excess(syntax):
    result = result_of(re.sub(rb"454(?=.00</(cbc:LineExtension|LineTotal))", b"464", syntax()))
    finding = result["findings"][0]
    assert (finding["code"], finding["amount"]) == ("total_mismatch", "10.00")
    assert (result["checks"]["lines"], result["checks"]["totals"]) == ("failed", "failed")


@both
def test_tax_must_be_at_the_rate_that_its_lines_give(syntax):
    xml = syntax()
    last = xml.rindex(b">20<", 0, xml.index(b"70.00") if syntax is cii else len(xml))
    result = result_of(xml[:last] + b">7<" + xml[last + 4 :])
    assert (codes_of(result), result["summary"]["overbilled"]) == (["tax_mismatch"], "9.10")


def test_tax_in_a_second_currency_is_no_part_of_the_account():
    in_kroner = tag("cac:TaxTotal/cbc:TaxAmount", "1062.36", currencyID="NOK")
    repeated = tag("TaxTotalAmount", "1062.36", currencyID="NOK")
    for xml in (
        changed(ubl(), "<cac:TaxTotal>", f"{in_kroner}<cac:TaxTotal>"),
        changed(cii(), "<TaxTotalAmount", f"{repeated}<TaxTotalAmount"),
    ):
        result = result_of(xml)
        assert (result["verdict"], result["invoice"]["tax"]) == ("match", "90.80")


@pytest.mark.parametrize(
    ("xml", "kind", "code"),
    [
        (ubl(SALE.but(type_code=381), root="CreditNote"), "credit_note", "credit_note"),
        (cii(SALE.but(type_code=381)), "credit_note", "credit_note"),
        (
            ubl(SALE.but(items=(Item("CH-2", "Chair", "-3", "128.00"),))),
            "credit_note",
            "credit_note",
        ),
        (cii(SALE.but(type_code=325)), "other", "not_an_invoice"),
    ],
    ids=["root", "code", "sign", "pro forma"],
)
def test_what_is_no_bill_says_so(xml, kind, code):
    result = result_of(xml)
    assert (result["invoice"]["type"], codes_of(result)) == (kind, [code])


@pytest.mark.parametrize(("second", "codes"), [("84.00", []), ("94.00", ["line_arithmetic"])])
def test_sub_lines_in_ubl_must_add_up_to_their_line(second, codes):
    parts = "".join(tag("cac:SubInvoiceLine/cbc:LineExtensionAmount", x) for x in ("300", second))
    result = result_of(changed(ubl(), "</cac:InvoiceLine>", f"{parts}</cac:InvoiceLine>"))
    assert (len(result["invoice"]["lines"]), codes_of(result)) == (2, codes)


@pytest.mark.parametrize("kind", ["GROUP", "INFORMATION"])
def test_a_line_in_cii_that_only_groups_or_informs_is_not_summed(kind):
    line = tag(
        "IncludedSupplyChainTradeLineItem",
        tag("AssociatedDocumentLineDocument/LineStatusReasonCode", kind),
        tag(
            "SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation",
            tag("LineTotalAmount", "454.00"),
        ),
    )
    start = "<IncludedSupplyChainTradeLineItem>"
    assert result_of(changed(cii(), start, line + start))["verdict"] == "match"


def test_zugferd_1_is_read_under_its_older_names():
    xml = cii(ELABORATE).decode()
    for old, new in {
        "CrossIndustryInvoice": "CrossIndustryDocument",
        "rsm:ExchangedDocument": "rsm:HeaderExchangedDocument",
        "rsm:SupplyChain": "rsm:SpecifiedSupplyChain",
        "ApplicableHeaderTrade": "ApplicableSupplyChainTrade",
        "SpecifiedLineTrade": "SpecifiedSupplyChainTrade",
        "HeaderMonetary": "Monetary",
        "LineMonetary": "Monetary",
        "RateApplicablePercent": "ApplicablePercent",
        "IssuerAssignedID": "ID",
    }.items():
        xml = xml.replace(old, new)
    assert as_stated(result_of(xml.encode())) == as_stated(result_of(cii(ELABORATE)))


def test_xml_without_lines_gives_a_result_that_cannot_be_paid_on():
    result = result_of(cii(with_lines=False))
    assert (result["verdict"], codes_of(result)) == ("discrepancies", ["unexplained_amount"])
    assert (result["invoice"]["amount_due"], result["checks"]["lines"]) == ("544.80", "not_checked")


def test_forints_may_be_rounded_to_whole_ones_and_euros_may_not():
    sale = SALE.but(items=(Item("DI-1", "Diesel", "64", "361.09", rate=0),))
    for currency, codes in (("HUF", []), ("EUR", ["line_arithmetic"])):
        xml = cii(sale.but(currency=currency)).replace(b"23109.76", b"23110.00")
        xml = xml.replace(b">361.09<", b">361.090001<")
        assert codes_of(result_of(xml, order_csv(sale))) == codes


def encoded(text, encoding, mark=b""):
    return mark + text.replace("UTF-8", encoding).encode(encoding)


SAVED = {
    "bom": lambda text: encoded(text, "UTF-8", codecs.BOM_UTF8),
    "utf-16": lambda text: encoded(text, "UTF-16"),
    "utf-16 big-endian": lambda text: encoded(text, "UTF-16BE", codecs.BOM_UTF16_BE),
    "utf-16 with no bom": lambda text: encoded(text, "UTF-16LE"),
    "utf-16 declared as utf-8": lambda text: text.encode("utf-16"),
    "utf-8 declared as utf-16": lambda text: text.replace("UTF-8", "utf-16").encode(),
    "latin-1": lambda text: encoded(text, "ISO-8859-1"),
    "windows": lambda text: encoded(text.replace("><", ">\r\n<"), "windows-1252"),
    "windows declared as utf-8": lambda text: text.encode("windows-1252"),
    "utf-8 declared as latin-1": lambda text: text.replace("UTF-8", "ISO-8859-1").encode(),
    "no declaration": lambda text: text.partition("\n")[2].encode(),
    "empty lines first": lambda text: f"\r\n\n{text}".encode(),
    "bom and empty lines first": lambda text: f"\ufeff\r\n{text}".encode(),
    "zeros last": lambda text: f"{text}\n\0\0".encode(),
    "other prefixes": lambda text: re.sub(r"\b(cbc|cac|rsm)\b", r"ns\1", text).encode(),
    "padded values": lambda text: re.sub(r">([^<>\n]+)</", r">\n  \1\n</", text).encode(),
    "padded decimals": lambda text: re.sub(r"(\.\d\d)<", r"\g<1>0000<", text).encode(),
    "no decimals": lambda text: text.replace(".00<", "<").encode(),
    "a float's noise": lambda text: text.replace("90.80<", "90.80000000000001<").encode(),
    "comments": lambda text: text.replace(">128.", "><!-- net -->128<!-- -->.").encode(),
    "cdata": lambda text: text.replace("Desk lamp", "<![CDATA[Desk lamp]]>").encode(),
    "a doctype": lambda text: text.replace("\n", "\n<!DOCTYPE a SYSTEM 'a.dtd'>", 1).encode(),
    "an envelope": lambda text: tag("Envelope", tag("Head"), text.partition("\n")[2]).encode(),
}


@both
@pytest.mark.parametrize("how", SAVED)
def test_it_does_not_matter_how_the_xml_was_saved(syntax, how):
    clean = syntax(SALE.but(supplier="Bjørn Müller AS"))
    assert as_stated(result_of(SAVED[how](clean.decode()))) == as_stated(result_of(clean))


def test_a_declared_code_page_is_honoured():
    xml = encoded(ubl(SALE.but(supplier="Łódź Śruby")).decode(), "ISO-8859-2")
    assert result_of(xml)["invoice"]["supplier"]["name"] == "Łódź Śruby"


def with_entities(declarations):
    return changed(
        changed(ubl(), "\n", f"<!DOCTYPE Invoice [{declarations}]>"), "Desk lamp", "&e9;"
    )


BOMB = '<!ENTITY e0 "lol">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        (with_entities(BOMB), "xml_entities"),
        (with_entities('<!ENTITY e9 "Desk lamp">'), "xml_entities"),
        (ubl()[:-40], "malformed_xml"),
        (b"<a>" * 5000, "xml_too_deep"),
        (ubl(root="Order"), "unknown_xml"),
        (changed(ubl(), ">128.00<", ">128,00<"), "invalid_xml_number"),
        (changed(ubl(), ">128.00<", ">NaN<"), "invalid_xml_number"),
        (changed(ubl(), ">128.00<", ">1e99<"), "invalid_xml_number"),
        (b"<!doctype html><p>Invoice", "not_pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(xml, reason):
    assert refusal_of(xml).extra["reason"] == reason


def test_an_external_entity_is_not_resolved(tmp_path):
    (secret := tmp_path / "secret").write_text("the secret")
    refused = refusal_of(with_entities(f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'))
    assert (refused.extra["reason"], "secret" in refused.message) == ("xml_entities", False)


@pytest.mark.parametrize("path", sorted(SHARED.glob("e-invoices/*_ubl.xml")), ids=lambda x: x.stem)
def test_the_xrechnung_suite_reads_alike_in_both_syntaxes(path):
    twin = path.with_name(path.name.replace("_ubl", "_uncefact"))
    results = [result_of(each.read_bytes()) for each in (path, twin)]
    assert {x["checks"][name] for x in results for name in ("lines", "totals", "tax")} == {"passed"}
    one, other = map(as_stated, results)
    if path.name.startswith("01.21a"):  # The two files state different VAT numbers.
        assert one["supplier"].pop("tax_id") != other["supplier"].pop("tax_id")
    assert one == other
