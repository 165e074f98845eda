"""What the compare page says of a verdict or a refusal, on the screen and on paper."""

import io
import re
from itertools import chain

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.comparing import button, compare, heading
from tests.app.visitors import barriers
from tests.board.comparisons.test_auto import PENS, SAMPLES, invoice, order
from tympan.supervisor.parser.messages import COLUMN_ROLES
from tympan.supervisor.parser.reconcile.checks import FAILED_BY

SAMPLE = [path.read_bytes() for path in SAMPLES]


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
