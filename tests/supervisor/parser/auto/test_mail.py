"""Invoices that arrive in a mail."""

import codecs
import random

import pytest

from tests.einvoices import (
    SALE,
    changed,
    cii,
    codes_of,
    hybrid,
    mail,
    message,
    order_csv,
    page,
    page_rows,
    pdf_of,
    refusal_of,
    result_of,
    ubl,
)
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import NeedsRecognition, Request

LOGO = b"\x89PNG\r\n\x1a\n" + bytes(3000)
PHOTO = b"\xff\xd8\xff\xe0" + random.Random(1).randbytes(90_000)
TERMS = pdf_of(["Fjord Fittings AS", "Terms of sale", "1. Payment is due within 30 days."])
SECOND = SALE.but(number="INV-2042", order="PO-3302", items=SALE.items[:1])


def read(result):
    invoice = result["invoice"]
    return result["verdict"], invoice["read_from"], invoice["attachment"]


def test_logos_terms_and_other_documents_are_passed_over_and_listed():
    attachments = {
        "logo.png": LOGO,
        "terms.pdf": TERMS,
        "quote.pdf": page(SECOND, title="Quotation"),
        "Rechnung für März.pdf": page(),
        "prices.csv": b"a,b\n",
        "cut.pdf": page()[:-300],
    }
    result = result_of(mail(attachments))
    assert read(result) == ("match", "text", "Rechnung für März.pdf")
    assert [tuple(each.values()) for each in result["invoice"]["passed_over"]] == [
        ("logo.png", "picture"),
        ("terms.pdf", "no_invoice"),
        ("quote.pdf", "no_invoice"),
        ("prices.csv", "other_format"),
        ("cut.pdf", "unreadable"),
    ]


CLEAN = mail({"invoice.pdf": page()})
SAVED = {
    "forwarded": mail({"first.eml": message({"second.eml": message({"invoice.pdf": page()})})}),
    "attached as a file": mail({"saved.eml": CLEAN}),
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "spaces at the ends of lines": CLEAN.replace(b"base64\n", b"base64  \n"),
    "bom": codecs.BOM_UTF8 + CLEAN,
    "mbox": b"From billing@fjord.example Tue Nov  3 09:00:00 2026\n" + CLEAN,
    "sent twice": mail({"invoice.pdf": page(), "again.eml": message({"copy.pdf": page()})}),
}


@pytest.mark.parametrize("how", SAVED)
def test_it_does_not_matter_how_the_mail_was_saved_or_forwarded(how):
    assert read(result_of(SAVED[how])) == ("match", "text", "invoice.pdf")


@pytest.mark.parametrize(
    "written", ['="März.pdf"', '="=?utf-8?B?TcOkcnoucGRm?="', "*=iso-8859-1''M%E4rz.pdf"]
)
def test_an_attachments_name_is_decoded(written):
    assert read(result_of(changed(CLEAN, '="invoice.pdf"', written)))[2] == "März.pdf"


def test_xml_alone_is_an_invoice():
    assert read(result_of(mail({"terms.pdf": TERMS, "e.xml": ubl()}))) == ("match", "xml", "e.xml")


@pytest.mark.parametrize(
    ("stated", "members"),
    [
        (SALE, []),
        (SALE.but(prepaid="44.80"), ["amount_due"]),
        (SALE.but(number="INV-9"), ["number"]),
    ],
)
def test_a_pdf_and_the_xml_beside_it_are_held_against_each_other(stated, members):
    result = result_of(mail({"e.xml": ubl(stated), "e.pdf": page()}))
    assert result["invoice"]["read_from"] == "text+xml"
    assert [finding.get("member") for finding in result["findings"]] == members


def test_a_pdf_is_held_against_both_the_xml_in_it_and_the_xml_beside_it():
    files = {"e.pdf": hybrid(page(), cii()), "e.xml": ubl(SALE.but(prepaid="44.80"))}
    assert codes_of(result_of(mail(files))) == ["xml_differs"]


def test_two_invoices_are_each_held_against_their_own_xml():
    files = {"1.pdf": page(), "2.pdf": page(SECOND), "2.xml": ubl(SECOND), "1.xml": cii()}
    both, order = mail(files), order_csv(SALE, SECOND)
    result = result_of(both, order)
    assert codes_of(result) == ["several_invoices"]
    assert [each["attachment"] for each in result["invoice"]["available"]] == ["1.pdf", "2.pdf"]
    assert read(result_of(both, order, invoice_number="INV-2042")) == ("match", "text+xml", "2.pdf")


def test_a_second_invoice_that_cannot_be_read_is_not_passed_over():
    wrong = pdf_of([row.replace("|384.00", "|348.00", 1) for row in page_rows(SECOND)[:8]])
    result = result_of(mail({"1.pdf": page(), "2.pdf": wrong}))
    assert codes_of(result) == ["several_invoices"]
    assert [each["readable"] for each in result["invoice"]["available"]] == [True, False]


def test_an_attachment_that_is_no_bill_is_read_if_there_is_no_other():
    result = result_of(mail({"terms.pdf": TERMS, "quote.pdf": page(title="Quotation")}))
    assert codes_of(result) == ["not_an_invoice"]


@pytest.mark.parametrize(
    ("attachments", "reason", "named"),
    [
        ({}, "no_attachment", None),
        ({"logo.png": LOGO, "terms.pdf": TERMS}, "no_attachment", None),
        ({"terms.pdf": TERMS, "cut.pdf": page()[:-300]}, "damaged_pdf", "cut.pdf"),
        ({"cut.xml": ubl()[:-30]}, "malformed_xml", "cut.xml"),
        ({"logo.png": LOGO, "photo.jpg": PHOTO}, "scan", "photo.jpg"),
        ({f"{n}.pdf": TERMS for n in range(31)}, "too_many_attachments", None),
    ],
)
def test_a_mail_without_a_readable_invoice_is_refused_with_the_cause(attachments, reason, named):
    extra = refusal_of(mail(attachments)).extra
    assert (extra["reason"], extra.get("attachment")) == (reason, named)


def test_a_photo_is_recognised_only_if_the_mail_has_no_other_invoice():
    request = Request("job", "auto", ocr="on")
    alone = mail({"logo.png": LOGO, "photo.jpg": PHOTO})
    assert compare(request, alone, order_csv()) == NeedsRecognition(PHOTO)
    assert result_of(mail({"photo.jpg": PHOTO, "e.pdf": page()}), ocr="on")["verdict"] == "match"


@pytest.mark.parametrize(
    "level",
    [
        b"From: a@b.example\nContent-Type: message/rfc822\n\n",
        b"From: a@b.example\nContent-Type: multipart/mixed; boundary=b%(n)d\n\n--b%(n)d\n",
        b"From: a@b.example\nContent-Type: application/octet-stream\n\n",
    ],
    ids=["forwarded", "multipart", "attached"],
)
def test_a_mail_nested_a_thousand_deep_is_refused(level):
    levels = (level % {b"n": n} for n in range(1000))
    assert refusal_of(b"".join(levels) + CLEAN).extra["reason"] == "too_many_parts"


@pytest.mark.parametrize("filler", ['"' + ";" * 900_000, "(" * 5000], ids=["semicolons", "nested"])
def test_a_header_without_end_costs_only_the_attachments_name(filler):
    headers = f"From: a@b.example\nContent-Type: application/pdf; name={filler}\n\n"
    assert result_of(headers.encode() + page())["verdict"] == "match"
