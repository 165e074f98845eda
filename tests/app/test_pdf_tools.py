"""The PDF tools, from dropped PDFs to a download."""

import io
import json
import typing

import pikepdf
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.exporting import INVOICE, as_file, choose, saved, submit, unzipped
from tests.app.visitors import MARKUP, barriers, drop, requests_to
from tests.pdfs import picture_of
from tympan.board.exports.steps import AnyStep


def pdf_of(*widths, **saving):
    """Its pages are told apart by their widths."""
    pdf = pikepdf.new()
    for width in widths:
        pdf.add_blank_page(page_size=(width, 500))
    pdf.save(file := io.BytesIO(), **saving)
    return file.getvalue()


def widths_of(pdf):
    return [page.mediabox.width for page in PdfReader(io.BytesIO(pdf)).pages]


def tick(page, *ops):
    for op in ops:
        page.locator(f"[name={op}]").check()


def test_pdfs_are_put_in_order_merged_and_found_again(visit, server, ada, tmp_path):
    for name, widths in {"10.pdf": [310], "2.pdf": [302, 303], "9.pdf": [309], "x": [300]}.items():
        (tmp_path / name).write_bytes(pdf_of(*widths))
    (tmp_path / "notes.pdf").write_text("Words")
    page = visit(server, "export", ada)
    page.get_by_role("link", name="PDF tools").click()
    expect(page).to_have_title("PDF tools · Tympan")
    expect(page.locator("nav [aria-current]")).to_have_text("Export")
    drop(page, tmp_path)
    names = page.locator(".pdf-list strong")
    expect(names).to_have_text(["2.pdf", "9.pdf", "10.pdf", "x"])
    expect(page.get_by_role("alert")).to_contain_text("notes.pdf” is not a PDF")

    page.get_by_role("button", name="Move 10.pdf up").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(page.get_by_text("10.pdf is now number 1 of 4.")).to_be_attached()
    page.get_by_role("button", name="Remove x").press("Enter")
    expect(page.get_by_role("button", name="Remove 9.pdf")).to_be_focused()
    names.nth(2).drag_to(names.nth(1))
    expect(names).to_have_text(["10.pdf", "9.pdf", "2.pdf"])

    submit(page)
    expect(page.get_by_role("alert")).to_have_text("Tick what should be done with the PDFs.")
    tick(page, "merge", "select", "rotate")
    (pages := page.get_by_label("Pages to keep")).fill("3-1")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("Write the pages like this")
    expect(pages).to_be_focused()
    pages.fill("1–2, last")
    page.locator("[name=rotate_pages]").fill("3")
    submit(page)
    merged = saved(page, "Merged.pdf")
    assert widths_of(merged) == [310, 309, 303]
    assert [each.rotation for each in PdfReader(io.BytesIO(merged)).pages] == [0, 0, 90]
    assert barriers(page) == []

    address = page.url
    page.goto(f"{server.url}/?job={ada.jobs()[0]['id']}")
    expect(page.get_by_role("dialog").locator("h2")).to_have_text("PDF tools · Merged.pdf")
    page.get_by_role("link", name="Open the result").click()
    expect(page.locator(".pdf h2")).to_have_text("Merged.pdf")
    assert page.url == address


@pytest.mark.slow
def test_a_split_is_a_zip_and_an_encrypted_upload_is_explained(visit, server, ada):
    page = visit(server, "pdf", ada, locale="nb-NO", width=320, color_scheme="dark")
    sent = requests_to(page, "POST", "/api/pdfs")
    choose(page, f"{MARKUP}.pdf", pdf_of(300, encryption=pikepdf.Encryption(user="a", owner="b")))
    tick(page, "split")
    submit(page)
    refusal = page.locator("[data-code=pdf_unsupported]")
    expect(refusal).to_contain_text("En PDF har passord eller begrensninger.")
    expect(refusal).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)

    page.locator(".pdf-remove").click()
    choose(page, "Bok.pdf", pdf_of(301, 302, 303))
    page.get_by_label("Hver PDF får").select_option("parts")
    page.get_by_label("Sidene i hver PDF").fill("1, 2-siste")
    submit(page)
    parts = unzipped(saved(page, "Bok.zip"))
    assert [widths_of(part) for part in parts.values()] == [[301], [302, 303]]
    expect(page.locator(".history-label").first).to_have_text("Bok.zip")
    assert (barriers(page), len(sent)) == ([], 2)


@pytest.mark.slow
def test_every_step_has_a_control_whose_value_the_server_takes(visit, server, ada):
    page = visit(server, "pdf", ada, width=390)
    ops = {typing.get_args(step.model_fields["op"].annotation)[0] for step in AnyStep.__args__}
    offered = page.locator(".finish-step > label input")
    expect(offered).to_have_count(len(ops))
    assert {each.get_attribute("name") for each in offered.all()} == ops

    choose(page, "Book.pdf", pdf_of(400, 400))
    tick(page, "flatten", "stamp", "metadata", "bookmarks", "attach", "shrink", "pdfa")
    Image.new("RGB", (40, 40), "blue").save(logo := io.BytesIO(), "PNG")
    page.locator("[name=stamp_kind]").select_option("file")
    page.locator("[name=stamp_position]").select_option("center")
    choose(page, 'a "b".png', logo.getvalue(), "stamp_file")
    attached = [as_file('a "b".png', b"one"), as_file("10\u202fAM.txt", b"two")]
    page.locator("[name=attach_file]").set_input_files(attached)
    page.get_by_label("Title", exact=True).fill(MARKUP)
    (bookmarks := page.locator("[name=bookmarks_items]")).fill("First")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("a page number and a title")
    bookmarks.fill("1 First\n  2 Inside\n2 Second")
    submit(page)
    reader = PdfReader(io.BytesIO(pdf := saved(page, "Book.pdf")))
    assert reader.metadata.title == MARKUP
    assert dict(reader.attachments) == {'a "b".png': [b"one"], "10 AM.txt": [b"two"]}
    first, [inside], second = reader.outline
    assert [each.title for each in (first, inside, second)] == ["First", "Inside", "Second"]
    assert picture_of(pdf).getpixel((200, 250)) == pytest.approx((0, 0, 255), abs=40)
    assert barriers(page) == []

    page.reload()
    choose(page, "Archive.pdf", pdf)
    tick(page, "encrypt")
    page.get_by_label("Readers may print it").uncheck()
    page.get_by_label("Password that lifts these limits").fill("owner")
    submit(page)
    with pikepdf.open(io.BytesIO(saved(page, "Archive.pdf"))) as limited:
        assert (limited.allow.print_highres, limited.allow.extract) == (False, True)
    expect(page.locator(".pdf-warnings")).to_contain_text("The PDF met a standard")

    page.locator("[name=encrypt]").uncheck()
    tick(page, "factur_x")
    source = {"template": "invoice", "data": INVOICE, "options": {"factur_x": True}}
    invoice = ada.post("/api/exports", json=source).content
    [xml] = PdfReader(io.BytesIO(invoice)).attachments["factur-x.xml"]
    choose(page, "mine.xml", xml, "factur_x_file")
    submit(page)
    expect(page.locator(".pdf-warnings")).to_contain_text("says the same as the pages")
    assert PdfReader(io.BytesIO(saved(page, "Archive.pdf"))).attachments["factur-x.xml"] == [xml]

    tick(page, "describe")
    submit(page)
    assert len(json.loads(saved(page, "description.json"))["pdfs"]) == 1
