"""What the compare page says of a verdict or a refusal, on the screen and on paper."""

import io
import re
from itertools import chain

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from reportlab.pdfgen.canvas import Canvas

from tests.app.comparing import ORDERED, button, compare, heading, marked_top
from tests.app.visitors import barriers
from tests.board.comparisons.test_auto import PENS, SAMPLES, invoice, order
from tympan.supervisor.parser.messages import COLUMN_ROLES
from tympan.supervisor.parser.reconcile.checks import FAILED_BY

SAMPLE = [path.read_bytes() for path in SAMPLES]


def full_invoice(last_row=("Amount due EUR", "174.88")):
    """`PENS` with tax and an earlier balance, from a sender who says where to pay."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    rows = [
        ("Fjord Fittings AS",),
        ("VAT no. DE136695976",),
        ("Invoice",),
        ("Invoice number: 2026-0417",),
        ("Invoice date: 2026-03-12",),
        ("Due date: 2026-04-11",),
        ("SKU", "Description", "Quantity", "Unit price", "Amount"),
        *PENS,
        ("", "", "", "Subtotal", "59.90"),
        ("", "", "", "VAT 25%", "14.98"),
        ("", "", "", "Total EUR", "74.88"),
        ("", "", "", "Previous balance", "100.00"),
        ("", "", "", *last_row),
        ("IBAN: NO93 8601 1117 947",),
    ]
    canvas.setFont("Helvetica", 9)
    for at, row in enumerate(rows):
        for x, cell in zip((50, 140, 330, 400, 500), row, strict=False):
            canvas.drawString(x, 800 - 20 * at, str(cell))
    canvas.save()
    return file.getvalue()


def test_whom_to_pay_and_how_much_lead_to_their_places_on_the_page(visit, server, ada):
    page = visit(server, "compare", ada, locale="en-GB", timezone_id="America/Los_Angeles")
    compare(page, full_invoice(), order(PENS))
    expect(page.locator(".compare-summary")).to_contain_text("The sums hold down to the amount due")
    for name, value in (
        ("supplier", "Fjord Fittings AS"),
        ("tax_id", "DE136695976"),
        ("iban", "NO93 8601 1117 947"),
        ("number", "2026-0417"),
        ("date", "12 Mar 2026"),
        ("due_date", "11 Apr 2026"),
        ("tax", "14.98 EUR"),
        ("gross", "74.88 EUR"),
        ("earlier_balance", "100.00 EUR"),
        ("amount_due", ": 74.88 EUR"),
    ):
        expect(page.locator(f"[data-fact={name}] button")).to_contain_text(value)

    result = ada.get(f"/api/jobs/{ada.jobs()[0]['id']}/outputs/result.json").json()
    for name in ("iban", "amount_due"):
        opener = page.locator(f"[data-fact={name}] button")
        opener.press("Enter")
        top = result["invoice"]["cites"][name]["box"][1]
        assert abs(marked_top(page.get_by_role("dialog")) - top) < 4
        assert barriers(page) == []
        page.keyboard.press("Escape")
        expect(opener).to_be_focused()

    ada.compare().raise_for_status()
    page.get_by_label("Search earlier results").fill("fjord 2026-0417 74.88")
    expect(page.locator(".history li")).to_have_count(1)
    expect(page.locator(".history li")).to_contain_text("Fjord Fittings AS")


def test_an_amount_due_that_nothing_explains_is_not_offered_for_payment(visit, server, ada):
    page = visit(server, "compare", ada)
    compare(page, full_invoice(("Amount due EUR", "974.88")), order(PENS))
    expect(page.locator(".compare-summary")).to_contain_text("but something else is wrong")
    expect(page.locator("[data-finding=unexplained_amount]")).to_contain_text("At stake: 800.00")
    expect(page.locator("[data-fact=amount_due]")).to_have_text("In doubt")
    button(page, "Show on the invoice").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()


def test_a_rounded_price_is_mentioned(visit, server, ada):
    page = visit(server, "compare", ada)
    billed, ordered = (("W-1", "Washer", 300, price, "9.99") for price in ("0.03", "0.0333"))
    compare(page, invoice([billed, *PENS]), order([ordered, *PENS]))
    expect(heading(page, "Matches the order")).to_be_focused()
    expect(page.locator(".compare-remarks")).to_contain_text("One price is printed rounded")
    expect(page.locator(".compare-facts")).to_contain_text("compared by its amount")


def test_the_checks_are_told_apart_in_words(visit, server, ada):
    page = visit(server, "compare", ada, width=390)
    header = ("SKU", "Description", "Quantity", "Unit price", "Line total", "Currency")
    compare(page, invoice(PENS), order([(*line, "USD") for line in PENS], header))
    expect(page.locator("[data-outcome=failed]")).to_have_text("Currency")
    expect(page.locator("[data-outcome=passed]")).to_contain_text("Line arithmetic")
    expect(page.locator("[data-outcome=not_checked]")).to_contain_text("Delivery")
    expect(page.locator("[data-finding=currency_conflict]")).to_contain_text("Ask for an invoice")
    expect(page.locator("[data-fact=iban]")).to_have_text("Not found")
    assert barriers(page) == []
    button(page, "What each check means").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not say what was received")


def test_every_finding_check_and_column_role_has_words_of_its_own(visit, server):
    codes = [*chain(*FAILED_BY.values()), "unordered_charge", "unit_conflict", "tax_basis_conflict"]
    findings, checks, roles = visit(server, locale="nb").evaluate(
        """async ([codes, checks]) => {
          const load = (name) => import(`./static/app/compare/${name}.js`);
          const [{ findingList }, { checksInFull }, { columnForm }] =
            await Promise.all(["findings", "checks", "columns"].map(load));
          const all = (element, selector) => [...element.querySelectorAll(selector)];
          const findings = codes.map((code) => ({ code, message: "in English" }));
          const listed = findingList({ findings, invoice: { lines: [] }, order: {} });
          const said = ["passed", "failed", "not_checked"].flatMap((outcome) => {
            const outcomes = Object.fromEntries(checks.map((name) => [name, outcome]));
            return all(checksInFull({ checks: outcomes })[1], "dd");
          });
          return [
            all(listed, "li > :first-child").map((each) => each.textContent),
            said.map((each) => each.textContent),
            all(columnForm(["A"], { named: {} }), "option").map((each) => each.value),
          ];
        }""",
        [codes, list(FAILED_BY)],
    )
    assert len(set(findings) - {"in English"}) == len(set(codes))
    assert len({said for said in checks if " – " in said}) == 3 * len(FAILED_BY)
    assert set(roles) == {"", *COLUMN_ROLES}


@pytest.mark.parametrize("view", ["result", "report"])
def test_the_report_prints_in_the_pages_language_under_the_invoices_name(visit, server, ada, view):
    page = visit(server, "compare", ada, locale="nb-NO", color_scheme="dark", width=390)
    compare(page, *SAMPLE, "Mars 2026.pdf")
    if view == "report":
        page.get_by_role("link", name="Rapport for utskrift").click()
        expect(heading(page, "Faktura sammenlignet med ordre")).to_be_visible()
        assert barriers(page) == []
    printed = PdfReader(io.BytesIO(page.pdf(format="A4")))
    text = " ".join(" ".join(sheet.extract_text() for sheet in printed.pages).split())
    assert printed.metadata.title == "Mars 2026-report"
    for words in ("Avviker fra ordren", "112.00", "«Freight»", "Ikke kontrollert", "TYPE-WASH-5L"):
        assert words in text
    assert not re.search("Logg ut|Tidligere resultater|Last ned|Skriv ut|Ny sammenligning", text)
    assert text.count("Avviker fra ordren") == 1
    expect(page).to_have_title("Sammenlign · Tympan")


def test_a_layout_that_cannot_be_read_is_not_blamed_on_the_invoice(visit, server, ada):
    page = visit(server, "compare", ada)
    unexplained = [
        (*line[:4], amount) for line, amount in zip(PENS, ("7.13", "61.07"), strict=True)
    ]
    compare(page, invoice(unexplained), order(ORDERED))
    assert ada.jobs(details=True)[0]["details"]["problem"]["cause"] == "layout"
    expect(heading(page, "Tympan could not read this invoice.")).to_be_focused()
    expect(page.locator("[data-remedy]")).to_contain_text("Compare it with the order by hand")
    expect(page.locator(".history li")).to_contain_text("Tympan could not read")
    expect(page.locator("main")).not_to_contain_text(
        re.compile("not add up|ask the supplier", re.I)
    )
