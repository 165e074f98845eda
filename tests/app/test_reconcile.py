"""A month-end run in the web app: while it goes, when it is done, and when it is overruled."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.app.closing import (
    INBOX,
    ORDERS,
    choose,
    expect_done,
    from_month,
    held,
    open_row,
    row,
    start,
    submit,
)
from tests.app.comparing import button
from tests.app.visitors import MARKUP, barriers, drop
from tympan.supervisor.month.messages import MOST_FILES

TWO_PARTS = from_month("03-part1.pdf", "04-part2-over.pdf")


def finished(visit, user, documents, **options):
    job = user.ended(submit(user, documents))["id"]
    page = visit(user.server, f"reconcile?job={job}", user, **options)
    expect_done(page)
    return page


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def expect_picture(opened):
    opened.locator(".compare-paper img").evaluate("picture => picture.decode()")


@pytest.mark.slow
def test_from_a_folder_to_the_marked_page_and_the_downloads(visit, server, ada):
    page = visit(server, "reconcile", ada, permissions=["clipboard-read", "clipboard-write"])
    drop(page, INBOX, ORDERS)
    expect(held(page, "orders")).to_have_text(["orders.csv"])
    page.get_by_label("Price tolerance").fill("2")
    page.keyboard.press("Enter")
    expect_done(page)

    result = json.loads(downloaded(page, "Download JSON")[1])
    counts, rows = result["counts"], page.locator("[data-document]")
    expect(page.locator("[data-headline]")).to_have_text("10 of 25 documents need attention")
    expect(page.locator("[data-currency=EUR] [data-total=payable]")).to_have_text(
        result["totals"]["EUR"]["payable"]
    )
    decisions = rows.evaluate_all("rows => rows.map((row) => row.dataset.decision)")
    assert set(decisions[10:]) == {"pay", "credit"}
    name, workbook = downloaded(page, "Download workbook")
    assert (name, workbook[:2]) == ("reconciliation.xlsx", b"PK")
    assert downloaded(page, "Download register")[0] == "register.csv"
    page.locator(".month-note").first.get_by_role("button").click()
    assert page.evaluate("navigator.clipboard.readText()") == result["supplier_notes"][0]["text"]
    assert barriers(page) == []

    page.locator("[data-filter=dispute]").press("Enter")
    expect(rows).to_have_count(counts["dispute"])
    rows.first.get_by_role("button").press("ArrowDown")
    page.keyboard.press("Enter")
    opened = page.get_by_role("dialog", name="04-part2-over.pdf")
    expect(opened.locator("[data-reason=over_order]")).to_contain_text("298.00")
    expect(opened.locator(".month-lines")).to_contain_text("Left on the order4")
    expect(opened.locator("[data-outcome=not_checked]")).to_contain_text("Pages and XML")
    expect(opened.locator(".compare-mark.bad")).to_be_in_viewport()
    expect_picture(opened)
    original = ("04-part2-over.pdf", TWO_PARTS["04-part2-over.pdf"])
    assert downloaded(page, "Download the original") == original
    assert barriers(page) == []

    button(page.get_by_role("dialog"), "Previous").press("Enter")
    page.keyboard.press("Escape")
    expect(rows.first.get_by_role("button")).to_be_focused()


@pytest.mark.slow
def test_each_form_of_document_is_shown_on_a_dark_phone_in_norwegian(visit, ada):
    documents = from_month("18-ubl.xml", "20-scan.pdf", "22-two-invoices.pdf")
    page = finished(visit, ada, documents, width=360, locale="nb-NO", color_scheme="dark")
    expect(page.locator("[data-headline]")).to_have_text("2 av 4 dokumenter må følges opp")
    assert barriers(page) == []

    opened = open_row(page, "20-scan.pdf")
    expect(opened).to_contain_text("Denne filen kunne ikke leses.")
    expect(opened.get_by_role("img", name="Side 1 av fakturaen")).to_be_visible()
    button(opened, "Neste").click()
    expect(opened.locator("h2").first).to_have_text("22-two-invoices.pdf, dokument\xa02")
    expect(opened.locator("[data-reason] [lang=en]").first).to_be_visible()
    expect(opened.get_by_role("img", name="Side 2 av fakturaen")).to_be_attached()
    expect_picture(opened)
    assert barriers(page) == []

    page.keyboard.press("Escape")
    open_row(page, "18-ubl.xml").locator("[data-fact=amount_due] button").click()
    expect(opened.locator(".compare-xml .compare-cited")).to_be_in_viewport()
    assert barriers(page) == []


@pytest.mark.slow
def test_an_overruling_changes_everything_and_can_be_taken_back(visit, ada):
    page = finished(visit, ada, TWO_PARTS)
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect_done(other_tab)
    payable = page.locator("[data-total=payable]")
    before = payable.inner_text()
    page.locator("[data-filter=pay]").click()
    opened = open_row(page, "03-part1.pdf")
    button(opened, "Overrule the decision").press("Enter")
    expect(opened.get_by_label("New decision")).to_be_focused()
    opened.get_by_label("New decision").select_option("hold")
    button(opened, "Overrule").press("Enter")
    expect(opened.get_by_role("alert")).to_have_text("Say why you overrule it.")
    page.keyboard.type(MARKUP)
    assert barriers(page) == []
    button(opened, "Overrule").press("Enter")

    outcome = opened.locator("[data-outcome-of-ruling]")
    expect(outcome).to_be_focused()
    expect(outcome).to_contain_text("04-part2-over.pdf: from “Dispute” to “Pay”")
    record = opened.locator("[data-overruled]")
    expect(record).to_contain_text(f"Overruled by {ada.get('/api/session').json()['user']}")
    expect(record).to_contain_text(MARKUP)
    assert barriers(page) == []
    page.keyboard.press("Escape")
    expect(row(page, "04-part2-over.pdf").get_by_role("button")).to_be_focused()
    other_tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(row(other_tab, "03-part1.pdf")).to_have_attribute("data-decision", "hold")
    first, _ = json.loads(downloaded(page, "Download JSON")[1])["documents"]
    assert (first["decision"], first["overruled"]["reason"]) == ("hold", MARKUP)

    page.locator("[data-filter=hold]").click()
    button(open_row(page, "03-part1.pdf"), "Take it back").press("Enter")
    expect(outcome).to_contain_text("04-part2-over.pdf: from “Pay” to “Dispute”")
    expect(payable).to_have_text(before)
    page.keyboard.press("Escape")
    expect(page.locator("[data-filter=hold]")).to_be_focused()

    button(page, "2 All").click()
    button(open_row(page, "04-part2-over.pdf"), "Overrule the decision").click()
    opened.get_by_label("Reason", exact=True).fill("Agreed by telephone")
    button(opened, "Overrule").click()
    expect(payable).not_to_have_text(before)
    expect(page.locator(".history-open")).to_contain_text("Nothing needs attention")


@pytest.mark.slow
def test_a_run_is_watched_found_again_and_cancelled(visit, serve):
    server = serve(browser=None)
    ada, operator = server.user(), server.operator()
    page = visit(server, "reconcile", ada)
    choose(page, "documents", {f"{at}.pdf": TWO_PARTS["03-part1.pdf"] for at in range(300)})
    choose(page, "orders", {"orders.csv": ORDERS.read_bytes()})
    operator.post("/api/gates/compare/pause").raise_for_status()
    start(page)
    expect(page.get_by_role("alert")).to_have_attribute("data-code", "gate_closed")

    operator.post("/api/gates/compare/resume").raise_for_status()
    start(page)
    read = page.locator(".month-read tbody tr").first
    expect(read).to_contain_text("Alder Office Supplies")
    operator.post("/api/gates/compare/pause").raise_for_status()  # The run stays where it is.
    page.reload()
    expect(read).to_contain_text("Alder Office Supplies")
    expect(page.locator("[data-run]")).to_contain_text(re.compile(r"\d+ of 300 files are read"))
    assert barriers(page) == []

    page.goto(server.url)
    job = page.locator(".jobs [data-job-id]")
    expect(job.locator(".jobs-progress")).to_contain_text("of 300")
    job.get_by_role("link").click()
    page.get_by_role("link", name="Follow it").click()
    button(page.locator("[data-run]"), "Cancel").click()
    button(page, "Stop the job").click()
    expect(page.get_by_role("heading", name="The run was cancelled.")).to_be_focused()
    expect(page.locator(".month-form")).to_be_visible()


def test_the_sample_month_is_run_and_found_in_the_history(visit, server, ada):
    page = visit(server, "reconcile", ada)
    button(page, "Try a sample month").click()
    expect_done(page)
    expect(page.locator("[data-run]")).to_contain_text("Price tolerance: 2%.")
    address, headline = page.url, page.locator("[data-headline]").inner_text()
    button(page, "New run").click()
    expect(page.locator(".month-form")).to_be_visible()
    page.locator(".history-open", has_text=headline).click()
    expect_done(page)
    assert page.url == address


def test_the_largest_run_is_shown_a_part_at_a_time(visit, ada):
    page = finished(visit, ada, TWO_PARTS)

    def enlarge(route):
        result = route.fetch().json()
        like = result["documents"][0]
        numbers = range(1, MOST_FILES + 1)
        result["documents"] = [like | {"id": at, "file": f"n{at}.pdf"} for at in numbers]
        route.fulfill(json=result)

    page.route("**/reconciliation.json", enlarge)
    page.reload()
    expect(page.locator("[data-document]")).to_have_count(100)
    button(page, "n1.pdf").press("End")
    expect(button(page, f"n{MOST_FILES}.pdf")).to_be_focused()
    page.get_by_label("Find a document").fill("N1234.")
    expect(page.locator("[data-document] button")).to_have_text(["n1234.pdf"])
