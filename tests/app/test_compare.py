"""Comparing in the web app."""

import json
import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.app.visitors import MARKUP, barriers, drop, requests_to
from tests.board.comparisons.test_auto import PENS, invoice, order
from tests.board.jobs.test_fail_closed import rig  # noqa: F401
from tests.servers import until
from tests.stepping import LIMIT_PROVED

ORDERED = [("PEN-01", "Fountain pen", 3, "1.50", "4.50"), ("INK-02", "Ink", 20, "2.50", "50.00")]


def choose(page, pdf, csv, name="invoice.pdf"):
    """Both at once, on the order's zone, so that they must be sorted."""
    files = [
        {"name": "order.csv", "mimeType": "text/csv", "buffer": csv},
        {"name": name, "mimeType": "application/pdf", "buffer": pdf},
    ]
    page.locator("input[name=order]").set_input_files(files)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def marked_top(page):
    """In points from the top of an A4 page, as it is drawn."""
    mark = page.locator(".compare-mark").bounding_box()
    picture = page.locator(".compare-paper img").bounding_box()
    return (mark["y"] - picture["y"]) / picture["height"] * 841.9


def test_from_two_files_to_the_marked_line_and_the_downloads(visit, server, ada, tmp_path):
    page = visit(server, "compare", ada)
    sent = requests_to(page, "POST", "/api/comparisons")
    button(page, "Compare").click()
    expect(page.get_by_role("alert")).to_have_text("Choose the invoice first.")
    (tmp_path / "March.PDF").write_bytes(invoice(PENS))
    (tmp_path / "order.csv").write_bytes(order(ORDERED))
    drop(page, tmp_path / "order.csv", tmp_path / "March.PDF")
    expect(page.locator(".compare-name")).to_have_text(["March.PDF", "order.csv"])
    button(page, "Compare").dblclick()

    expect(page.get_by_role("heading", name="Differs from the order")).to_be_focused()
    expect(page.locator("[data-figure=overbilled]")).to_have_text("5.40 EUR")
    expect(page.locator(".compare-key")).to_have_text(["INK-02", "PEN-01"])
    expect(page.locator(".compare-sides mark")).to_have_text(["2.77", "2.50", "55.40", "50.00"])
    assert 85 < marked_top(page) < 92
    button(page, "INK-02").press("ArrowDown")
    expect(button(page, "PEN-01")).to_be_focused()
    expect(page.locator(".compare-sides")).to_contain_text("Row 2")
    assert 72 < marked_top(page) < 79
    assert (len(sent), barriers(page)) == (1, [])

    for link, text in (("Download report", "# Discrepancies"), ("Download CSV", "key,status")):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.path().read_text().startswith(text)


def test_a_refusal_is_explained_with_what_was_read_and_can_be_reopened(visit, server, ada):
    page = visit(server, "compare", ada, locale="nb-NO", width=390, color_scheme="dark")
    choose(page, invoice([PENS[0], ("INK-02", "Blue ink", 20, "2.77", "55.46")]), order(ORDERED))
    button(page, "Sammenlign").click()
    for _ in range(2):
        refusal = page.locator("[data-code=invoice_unproven]")
        expect(refusal).to_contain_text(re.compile("stemmer ikke med antall og pris.*55.40"))
        expect(refusal).to_contain_text("ber du leverandøren rette den")
        expect(page.locator(".compare-read tbody tr")).to_have_count(2)
        expect(page.locator(".compare-read tr.bad")).to_contain_text("INK-02")
        page.reload()
    expect(refusal).to_be_visible()
    assert barriers(page) == []


def test_busy_and_timeout_are_sentences_and_the_files_are_kept(visit, rig):  # noqa: F811
    page = visit(rig.server, "compare", rig.ada)
    sent = requests_to(page, "POST", "/api/comparisons")
    choose(page, invoice(PENS), order(ORDERED))

    def expect_in_both_languages(place, english, bokmal):
        for language, sentence in (("nb", bokmal), ("en", english)):
            page.locator("select.language").select_option(language)
            expect(place).to_contain_text(sentence)
        expect(page.locator(".compare-name")).to_have_text(["invoice.pdf", "order.csv"])

    pending = [rig.ada.reserve().json()["id"] for _ in range(2)]
    button(page, "Compare").click()
    expect_in_both_languages(page.get_by_role("alert"), "Too many", "For mange")
    assert len(sent) == 1

    rig.ada.delete(f"/api/pairs/{pending[0]}").raise_for_status()
    rig.stepper.arm(LIMIT_PROVED, "wait")
    button(page, "Compare").click()
    until(rig.stepper.reached.exists)
    [(record,)] = rig.server.sql("SELECT record FROM trees JOIN jobs ON nonce = tree")
    os.kill(json.loads(record)["child"]["pid"], signal.SIGALRM)
    rig.stepper.release()
    refusal = page.locator("[data-code=compare_timeout]")
    expect_in_both_languages(refusal, "took too long", "tok for lang tid")
    expect(refusal.locator("[lang=en]")).to_have_count(0)
    assert len(sent) == 2


def test_one_of_several_orders_is_chosen_without_choosing_the_files_again(visit, server, ada):
    lines = [("PO-1", *line) for line in ORDERED] + [("PO-2", *line) for line in PENS]
    header = ("Order number", "SKU", "Description", "Quantity", "Unit price", "Line total")
    page = visit(server, "compare", ada)
    choose(page, invoice(PENS), order(lines, header))
    button(page, "Compare").click()
    expect(page.locator(".compare-choices button")).to_have_text(["PO-1", "PO-2"])
    button(page, "PO-2").click()
    expect(page.get_by_role("heading", name="Matches the order")).to_be_focused()
    expect(page.locator(".compare-source")).to_contain_text("Order PO-2")


def test_an_earlier_result_is_reopened_and_deleted_and_its_markup_stays_text(visit, server, ada):
    page = visit(server, "compare", ada)
    choose(page, invoice(PENS), order([*PENS, (MARKUP, MARKUP, 1, "1.00", "1.00")]), MARKUP)
    button(page, "Compare").click()
    button(page, "New comparison").click()
    button(page, "Try a sample").click()
    expect(page.locator("[data-figure=overbilled]")).to_have_text("112.00 EUR")

    earlier = page.locator(".history li", has_text=MARKUP)
    expect(earlier).to_contain_text("Partly billed")
    earlier.get_by_role("button").first.click()
    expect(page.locator(".compare-key").first).to_have_text(MARKUP)
    expect(page.locator(".compare-source")).to_contain_text(MARKUP)
    assert page.locator("main b, img[src=x]").count() == 0

    earlier.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("[data-verdict]")).to_have_count(0)
    expect(page).to_have_url(f"{server.url}/compare")
    assert len(ada.jobs()) == 1


@pytest.mark.slow
def test_a_long_result_without_pictures_is_shown_a_part_at_a_time(visit, server, ada):
    lines = [(f"A-{at}", "Pen", 2, "1.50", "3.00") for at in range(250)]
    ordered = [*lines[:-1], ("A-249", "Pen", 1, "1.50", "1.50")]
    job = ada.compare(invoice(lines), order(ordered)).headers["Tympan-Job"]
    page = visit(server, f"compare?job={job}", ada)
    expect(page.locator(".compare-key")).to_have_count(100)
    expect(page.locator(".compare-frame")).to_contain_text("the line on page 5 of the PDF")
    button(page, "A-249").press("End")
    expect(button(page, "A-248")).to_be_focused()
    page.get_by_role("searchbox").fill("a-123")
    expect(page.locator(".compare-key")).to_have_text(["A-123"])
