"""Choosing the files of a month-end run, and what happens when they are refused."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.app.closing import (
    INBOX,
    MONTH,
    ORDERS,
    choose,
    expect_done,
    from_month,
    held,
    open_row,
    row,
    start,
)
from tests.app.comparing import button
from tests.app.visitors import MARKUP, barriers, drop, requests_to
from tympan.supervisor.month import messages

ONE_INVOICE = from_month("01-clean.pdf")


def test_what_is_dropped_together_is_sorted_and_can_be_corrected(visit, server, ada, tmp_path):
    (folder := tmp_path / "March").mkdir()
    for name in ("a.pdf", "goods invoice.xlsx", "Varemottak.csv", ".DS_Store"):
        (folder / name).write_text("x")
    (export := tmp_path / "export (3).csv").write_text("x")
    page = visit(server, "reconcile", ada)
    start(page)
    expect(page.get_by_role("alert")).to_have_text("Choose the invoices first.")

    drop(page, folder, export)
    expect(held(page, "orders")).to_have_text(["export (3).csv"])
    expect(held(page, "receipts")).to_have_text(["Varemottak.csv"])
    expect(held(page, "documents")).to_have_text(["March", "goods invoice.xlsx"])
    expect(page.locator("[data-role=documents]")).to_contain_text("March 2 files")

    page.get_by_label("Use Varemottak.csv as").select_option("orders")
    button(page, "Move Varemottak.csv").press("Enter")
    expect(held(page, "orders")).to_have_text(["Varemottak.csv"])
    expect(held(page, "receipts")).to_have_text(["export (3).csv"])
    choose(page, "orders", ONE_INVOICE)
    expect(page.get_by_role("alert")).to_contain_text("01-clean.pdf is not a CSV file")
    assert barriers(page) == []

    button(page, "Remove Varemottak.csv").press("Enter")
    expect(page.locator("input[name=orders]")).to_be_focused()
    start(page)
    expect(page.get_by_role("alert")).to_have_text("Choose the export of orders first.")


def test_every_chosen_file_gets_a_row_even_if_it_cannot_be_sent(visit, server, ada, tmp_path):
    (folder := tmp_path / "March" / "week 1").mkdir(parents=True)
    shutil.copy(INBOX / "01-clean.pdf", folder / f"{MARKUP}.pdf")
    (folder / "huge.tif").write_bytes(bytes(messages.FILE_BYTES + 1))
    (folder / "gone.xml").write_text("x")
    shutil.make_archive(tmp_path / "March" / "mailed", "zip", INBOX, "18-ubl.xml")
    page = visit(server, "reconcile", ada)
    page.locator("input[name=folder]").set_input_files(tmp_path / "March")
    for content in (b"one", b"another"):
        choose(page, "documents", {"same.pdf": content})
    choose(page, "orders", {"orders.csv": ORDERS.read_bytes()})
    expect(held(page, "documents")).to_have_text(["March", "same.pdf", "same (2).pdf"])
    (folder / "gone.xml").unlink()
    start(page)

    expect_done(page)
    expect(page.locator("[data-document]")).to_have_count(6)
    expect(row(page, MARKUP)).to_contain_text("March/week 1/")
    expect(row(page, "18-ubl.xml")).to_contain_text("March/mailed.zip/")
    for name, said in (("huge.tif", "so it was not sent"), ("gone.xml", "could not open the file")):
        opened = open_row(page, name)
        expect(opened.locator("[data-reason=unreadable]")).to_contain_text(said)
        expect(opened).to_contain_text("This file could not be read.")
        page.keyboard.press("Escape")


def test_a_run_past_a_limit_is_refused_before_anything_is_sent(visit, server, ada):
    page = visit(server, "reconcile", ada)
    sent = requests_to(page, "POST", "/api/reconciliations")
    limits = page.evaluate("import('./static/app/reconcile/sender.js').then((it) => it.LIMITS)")
    assert limits == {
        "files": messages.MOST_FILES,
        "bytes": messages.MOST_BYTES,
        "fileBytes": messages.FILE_BYTES,
        "sheetBytes": messages.SHEET_BYTES,
        "reason": messages.LONGEST_REASON,
    }
    choose(page, "orders", {"orders.csv": ORDERS.read_bytes()})
    choose(page, "documents", ONE_INVOICE)
    page.get_by_label("Price tolerance").fill("two")
    start(page)
    expect(page.get_by_role("alert")).to_contain_text("Give a percentage")
    page.get_by_label("Price tolerance").fill("1,5 %")
    expect(page.get_by_role("alert")).to_have_count(0)

    choose(page, "documents", {f"{at}.pdf": b"x" for at in range(messages.MOST_FILES)})
    expect(page.get_by_role("alert")).to_contain_text("That is 2,501 files")
    start(page)
    expect(page.locator("input[name=documents]")).to_be_focused()
    assert sent == []


@pytest.mark.slow
def test_a_refused_sheet_is_named_and_the_files_are_kept(visit, server, ada):
    page = visit(server, "reconcile", ada)
    unusual = b"Order,SKU,Zq,Zp\nP00101,OF-100,50,4.20\nP00101,OF-210,4,61.00\n"
    choose(page, "documents", ONE_INVOICE)
    choose(page, "orders", {"orders.csv": unusual})
    choose(page, "receipts", {"receipts.csv": b"Colour,Shape\nred,round\n"})
    start(page)
    headline = page.locator("[data-headline]")
    expect(headline).to_have_text("The order file cannot be read.")
    expect(headline).to_be_focused()
    assert barriers(page) == []

    page.get_by_label("Zq").select_option("qty")
    page.get_by_label("Zp").select_option("unit_price")
    button(page, "Check the month with these columns").click()
    expect(headline).to_have_text("The file of receipts cannot be read.")
    expect(held(page, "documents")).to_have_text(["01-clean.pdf"])

    choose(page, "receipts", {"receipts.csv": (MONTH / "receipts.csv").read_bytes()})
    start(page)
    expect_done(page)
    expect(headline).to_have_text("Nothing needs attention")


def test_an_upload_shows_its_progress_and_can_be_stopped(visit, server, ada):
    page = visit(server, "reconcile", ada)
    choose(page, "documents", {"slow.pdf": bytes(2_000_000)})
    choose(page, "orders", {"orders.csv": ORDERS.read_bytes()})
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    line = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    devtools.send("Network.emulateNetworkConditions", line)
    start(page)
    page.wait_for_function("() => document.querySelector('.month-sending progress').value > 0")
    assert barriers(page) == []
    button(page, "Cancel").press("Enter")
    expect(button(page, "Check the month")).to_be_focused()
    expect(page.locator(".month-sending")).to_be_hidden()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert ada.jobs() == []
