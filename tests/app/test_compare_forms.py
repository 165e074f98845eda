"""Mails, scans, workbooks and files of several invoices on the compare page."""

import io
import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests import einvoices
from tests.app.comparing import as_file, button, choose, compare, heading
from tests.app.visitors import MARKUP, barriers, requests_to
from tests.einvoices import SALE, cii, mail, order_csv, ubl
from tests.servers import ROOT
from tests.supervisor.workbooks.books import Formula, Sheet, xlsx

SECOND = SALE.but(number="INV-2042", order="PO-3302", items=SALE.items[:1])
HEADINGS = ("SKU", "Description", "Qty", "Unit price")
# A reason is the first text that is given to whatever makes a refusal.
RAISED = re.compile(
    r'(?:unsupported|over_limit|invalid_csv|refusal|refusing|Flaw)\([\w\s,]*"(\w+)"'
)


def workbook(*rows):
    return xlsx(Sheet("March", [HEADINGS, *rows]))


def photo():
    picture = pypdfium2.PdfDocument(einvoices.page())[0].render(scale=2.5).to_pil()
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_files_are_sorted_by_their_content_before_their_names(visit, server, ada):
    page = visit(server, "compare", ada)
    pdf, csv = einvoices.page(), order_csv()
    old_excel = b'<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:s"/>'
    pairs = [
        {"a.xml": ubl(), "a.xlsx": workbook()},
        {"b.eml": mail({"a.xml": cii()}), "b.ods": b"PK\x03\x04"},
        {"c.JPG": b"\xff\xd8\xff\xe0", "c.xls": b"MIME-Version: 1.0\r\n"},
        {"d": cii().decode().encode("utf-16"), "d.xml": old_excel},
        {"e.csv": pdf, "e.pdf": csv},
        {"f.heic": b"unknown", "f.csv": csv},
    ]
    for pair in pairs:
        files = [as_file(name, content) for name, content in pair.items()]
        page.locator("input[name=order]").set_input_files(files[::-1])
        expect(page.locator(".compare-name")).to_have_text(list(pair))

    page.locator("input[name=order]").set_input_files(as_file("g.pdf", csv))
    page.locator("input[name=invoice]").set_input_files(as_file("g.txt", ubl()))
    expect(page.locator(".compare-name")).to_have_text(["g.txt", "g.pdf"])
    page.locator("input[name=order]").set_input_files([as_file("h", pdf), as_file("h.xml", ubl())])
    expect(page.get_by_role("alert")).to_contain_text("one invoice and one order file")


def test_a_mail_says_which_attachment_was_read_and_a_workbook_which_sheet(visit, server, ada):
    page = visit(server, "compare", ada, locale="nb-NO", width=390)
    attachments = {
        f"a{MARKUP}.pdf": einvoices.page(),
        "terms.txt": b"Terms",
        "cut.pdf": b"%PDF-1.4",
    }
    rows = [(item.sku, item.name, int(item.qty), float(item.price)) for item in SALE.items]
    compare(page, mail(attachments), workbook(*rows), "March.eml")
    expect(page.locator(".compare-sides")).to_contain_text("Ark «March», rad 2")
    assert barriers(page) == []
    page.get_by_role("link", name="Rapport for utskrift").click()
    expect(page.locator(".compare-report")).to_contain_text("Rad 2 i arket «March»")
    expect(page.locator("[data-read-from] p")).to_contain_text(
        [f"«a{MARKUP}.pdf»", "«terms.txt» er hoppet over", "«cut.pdf» kunne ikke leses"]
    )


def test_a_refused_workbook_names_the_sheet_and_the_cell(visit, server, ada):
    page = visit(server, "compare", ada)
    compare(page, ubl(), workbook(("CH-2", "Chair", 3, Formula())))
    refusal = page.locator("[data-code=csv_invalid]")
    expect(refusal).to_contain_text("Sheet “March”, cell D2: A formula was saved without")
    expect(page.locator("[data-remedy]")).to_contain_text("so that it is calculated")


def test_an_order_stays_with_the_invoice_that_it_was_chosen_for(visit, server, ada):
    page = visit(server, "compare", ada, width=390)
    files = einvoices.page(SALE, SECOND), order_csv(SALE, SECOND)
    number, source = page.locator("[data-fact=number]"), page.locator(".compare-source")
    compare(page, *files, "March.pdf")
    expect(page.locator("[data-read-from]")).to_contain_text("invoice 1 of the 2 in the file")
    button(page, "Change invoice").click()
    expect(page.locator("dialog tr", has_text="Compared now")).to_contain_text("INV-2041")
    assert barriers(page) == []
    button(page, "INV-2042").press("Enter")
    expect(heading(page, "Matches the order")).to_be_focused()
    expect(page.get_by_role("link", name="Download CSV")).to_have_attribute(
        "download", "March-2-comparison.csv"
    )

    page.reload()
    button(page, "Change order").click()
    button(page, "PO-3301").click()
    choose(page.get_by_role("dialog", name="Choose the files again"), *files)
    button(page, "Compare again").click()
    expect(source).to_contain_text("Order PO-3301")
    expect(number).to_contain_text("INV-2042")

    sent = requests_to(page, "POST", "/api/comparisons")
    button(page, "Change invoice").click()
    button(page, "INV-2041").click()
    expect(number).to_contain_text("INV-2041")
    assert sent[0].url.endswith("?previews=true&invoice_number=%231")


def test_a_refusal_offers_the_files_other_invoices(visit, server, ada):
    page = visit(server, "compare", ada)
    files = einvoices.page(SALE.but(order="PO-9999"), SECOND), order_csv(SALE, SECOND)
    compare(page, *files)
    expect(page.locator("tr", has_text="Compared now")).to_contain_text("INV-2041")
    button(page, "PO-3302").click()  # The second invoice names it, but the first was asked about.
    expect(page.locator("[data-fact=number]")).to_contain_text("INV-2041")

    job = ada.compare(*files, invoice_number="INV-7").json()["job"]
    page.goto(f"{server.url}/compare?job={job}")
    expect(heading(page, "Which invoice do you want to compare?")).to_be_focused()
    expect(page.locator(".compare-invoices button")).to_have_text(["INV-2041", "INV-2042"])


def test_a_photo_is_refused_with_the_setting_that_would_read_it(visit, server, ada):
    page = visit(server, "compare", ada, locale="nb")
    compare(page, photo(), order_csv(), "photo.png")
    expect(page.locator("[data-remedy]")).to_contain_text("innstillingen «ocr»")


@pytest.mark.slow
def test_what_a_scan_does_not_prove_is_said_beside_the_payment_details(visit, serve):
    pytest.importorskip("rapidocr")
    server = serve(browser=None, ocr="on")
    page = visit(server, "compare", server.user())
    compare(page, photo(), order_csv(), "photo.png")
    expect(page.locator(".compare-mark")).to_be_visible()
    assert barriers(page) == []
    page.get_by_role("link", name="Printable report").click()
    report = page.locator(".compare-report")
    expect(report.locator("[data-not-proved]")).to_contain_text("the item codes, the invoice")
    expect(report.locator("dt", has_text="Not proved")).to_contain_text(["IBAN", "Invoice number"])


def test_every_refusal_of_a_form_has_words_of_its_own(visit, server):
    readers = ("workbooks", "recognition", "parser/auto")
    sources = (path for folder in readers for path in (ROOT / "supervisor" / folder).rglob("*.py"))
    reasons = {reason for path in sources for reason in RAISED.findall(path.read_text())}
    assert {"merged_cell", "xml_entities", "picture_too_large", "no_attachment"} <= reasons
    lacking = visit(server).evaluate(
        """async (reasons) => {
          const { why } = await import("./static/app/compare/reasons.js");
          return reasons.filter((reason) => !why(reason));
        }""",
        sorted(reasons),
    )
    assert lacking == []
