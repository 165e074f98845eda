"""Each form of invoice and order from end to end: a real server, and real confined children."""

import io
import json
import sys
from contextlib import closing
from decimal import Decimal

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.einvoices import SALE, changed, cii, hybrid, mail, message, order_csv, page, ubl
from tests.samples import OWN
from tests.servers import ROOT, Server, refusal
from tympan.board import cli
from tympan.board.client import Client, DocumentRefused

MONTH = OWN / "month"
ORDERS, WORKBOOK = ((MONTH / name).read_bytes() for name in ("orders.csv", "orders.xlsx"))
POLISH = SALE.but(supplier="Łódź Śruby")


def from_inbox(number):
    (path,) = MONTH.glob(f"inbox/{number}-*")
    return path.read_bytes()


@pytest.mark.parametrize(
    ("invoice", "read_from"),
    [
        (ubl(), "xml"),
        (cii().decode().encode("utf-16"), "xml"),
        (ubl(POLISH).decode().replace("UTF-8", "ISO-8859-2").encode("iso8859_2"), "xml"),
        (hybrid(page(), cii()), "text+xml"),
        (mail({"old.eml": message({"März.pdf": page(), "e.xml": ubl()})}), "text+xml"),
    ],
    ids=["ubl", "utf-16", "code page", "hybrid", "mail"],
)
def test_a_child_that_can_open_no_file_reads_each_form(ada, invoice, read_from):
    result = ada.compare(invoice, order_csv()).json()
    assert (result["verdict"], result["invoice"]["read_from"]) == ("match", read_from)


def test_the_sample_matches_its_order(ada):
    sources = (
        (ROOT / "static/samples" / name).read_bytes() for name in ("e-invoice.xml", "order.csv")
    )
    assert ada.compare(*sources).json()["verdict"] == "match"


def test_a_workbook_gives_what_its_csv_gives_and_cites_its_sheet(ada):
    results = [ada.compare(from_inbox(18), order).json() for order in (ORDERS, WORKBOOK)]
    assert [result["verdict"] for result in results] == ["match", "match"]
    in_csv, in_workbook = (result["rows"][0]["order"]["cites"][0] for result in results)
    assert in_workbook.pop("sheet")
    assert in_workbook == in_csv


@pytest.mark.parametrize(
    ("invoice", "order", "code"),
    [(ubl(), order_csv(), "invoice_unsupported"), (None, WORKBOOK, "csv_invalid")],
    ids=["xml", "workbook"],
)
def test_the_strict_profile_takes_none_of_them(ada, invoice, order, code):
    files = {"order": order} | ({"invoice": invoice} if invoice else {})
    assert refusal(ada.compare(**files, profile="strict")) == (422, code)


def test_previews_show_the_attachment_and_xml_has_none(ada):
    def outputs(invoice):
        job = ada.compare(invoice, order_csv(), previews="true").headers["Tympan-Job"]
        return ada.get(f"/api/jobs/{job}").json()["outputs"][4:]

    assert outputs(mail({"invoice.pdf": page()})) == ["page-1.png"]
    assert outputs(ubl()) == []


def test_xml_that_fills_the_memory_is_refused(ada):
    reply = ada.compare(changed(ubl(), "<cbc:ID>", "<b/>" * 2_000_000 + "<cbc:ID>"), order_csv())
    assert (*refusal(reply), reply.json()["reason"]) == (422, "limit_exceeded", "memory")


def test_the_client_chooses_among_several_invoices(ada):
    with Client(ada.server.url, token=ada.token) as client:
        both = from_inbox(22)
        listed = client.compare(both, WORKBOOK).invoice.available
        second = client.compare(both, WORKBOOK, invoice_number=listed[1].number)
        assert (second.invoice.position, second.summary.overbilled) == (2, Decimal("20.00"))
        assert second.rows[0].order.cites[0].sheet
        with pytest.raises(DocumentRefused) as refused:
            client.compare(both, ORDERS, invoice_number="C-1")
    assert (refused.value.code, refused.value.invoices) == ("invoice_not_found", listed)


def test_the_command_lists_them_and_takes_one(ada):
    def run(*flags):
        paths = [str(MONTH / "inbox/22-two-invoices.pdf"), str(MONTH / "orders.xlsx")]
        env = {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": ada.token}
        return CliRunner().invoke(cli.tympan, ["compare", *paths, *flags], env=env)

    listing = run().stdout.partition("Choose an invoice with --invoice-number")[2]
    assert "C-774" in listing
    chosen = run("--invoice-number", "C-773", "--json")
    assert (chosen.exit_code, json.loads(chosen.stdout)["verdict"]) == (0, "match")


@pytest.mark.parametrize("number", [19, 20], ids=["photo", "scan"])
def test_a_scan_is_refused_with_the_setting_that_reads_it(ada, number):
    reply = ada.compare(from_inbox(number), ORDERS)
    assert (*refusal(reply), reply.json()["reason"]) == (422, "invoice_unsupported", "scan")
    assert "ocr=on" in reply.json()["detail"]


def test_without_the_extra_the_refusal_says_how_to_get_it(tmp_path):
    hidden = "import sys; sys.modules['rapidocr'] = None"
    command = [sys.executable, "-c", f"{hidden}; from tympan.board.__main__ import main; main()"]
    with closing(Server(tmp_path, ocr="on", chromium="none").start(command)) as server:
        reply = server.user().compare(from_inbox(19), ORDERS)
    assert "scripts/install-extra ocr" in reply.json()["detail"]


@pytest.mark.slow
def test_scans_and_photos_are_read_when_the_operator_allows_it(serve):
    ada = serve(browser=None, ocr="on").user()
    for invoice in (from_inbox(19), from_inbox(20), mail({"photo.jpg": from_inbox(19)})):
        reply = ada.compare(invoice, WORKBOOK, previews="true")
        read = reply.json()["invoice"]
        assert (reply.json()["verdict"], read["read_from"]) == ("match", "scan")
        assert read["not_proved"] == ["sku", "number", "iban"]
        outputs = f"/api/jobs/{reply.headers['Tympan-Job']}/outputs"
        assert "are not proved" in ada.get(f"{outputs}/report.md").text
        picture, size = (
            Image.open(io.BytesIO(ada.get(f"{outputs}/page-1.png").content)),
            read["pages"][0],
        )
        assert picture.width / picture.height == pytest.approx(size["width"] / size["height"], 0.01)
