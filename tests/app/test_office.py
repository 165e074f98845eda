"""The export page converts office files."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.exporting import (
    as_file,
    choose,
    controls_shown,
    save_as,
    saved,
    stored_by,
    submit,
    unzipped,
)
from tests.app.visitors import MARKUP, barriers, drop
from tests.offices import docx, encrypted_docx, needs_libreoffice, pptx, xlsx
from tympan.board.office.options import OfficeOptions
from tympan.board.office_formats import OFFICE_SUFFIXES, OTHER_SUFFIXES

PASSWORD = " blåbær-7319 "


def pages_of(pdf):
    return [page.extract_text().strip() for page in PdfReader(io.BytesIO(pdf)).pages]


def test_the_page_knows_the_same_endings_as_the_server(visit, server):
    known = visit(server).evaluate(
        """async () => {
          const { FAMILIES, COMPANIONS } = await import("./static/app/export/office-files.js");
          return [Object.values(FAMILIES).flatMap((family) => [...family]), [...COMPANIONS]];
        }"""
    )
    assert [{f".{name}" for name in names} for names in known] == [OFFICE_SUFFIXES, OTHER_SUFFIXES]


@pytest.mark.slow
def test_a_server_without_libreoffice_says_so(visit, connected):
    page = visit(connected, "export", connected.user("writer"))
    expect(page.locator(".dropzone:visible")).not_to_contain_text("Office files")
    choose(page, "a.docx", docx("One"))
    expect(page.get_by_role("alert")).to_contain_text("scripts/install-extra office")

    # Another node may be the one that told what is offered.
    def claim_office(route):
        status = route.fetch().json()
        route.fulfill(json=status | {"offers": status["offers"] | {"office": True}})

    page.route("**/api/status", claim_office)
    page.reload()
    choose(page, "a.docx", docx("One"))
    expect(page.locator(".export-chosen")).to_be_visible()
    submit(page)
    expect(page.locator(".export-foot [role=alert]")).to_contain_text("it has no LibreOffice")


@pytest.mark.slow
@needs_libreoffice
def test_a_file_gets_its_own_options_and_is_asked_for_its_password(visit, server, ada):
    page = visit(server, "export", ada, width=390)
    page.get_by_label("Margins").select_option("30mm")
    save_as(page, "png")
    choose(page, f"{MARKUP}.DOCX", encrypted_docx(PASSWORD, "One", "Two"))
    expect(page.get_by_role("radiogroup", name="Save as")).to_be_hidden()
    assert controls_shown(page) == {"paper", "landscape", "page_ranges"}
    password = page.get_by_label("The file's password")
    expect(password).to_be_hidden()
    page.locator("[name=page_ranges]").fill("2")
    submit(page)
    expect(password).to_be_focused()
    expect(password).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_contain_text(f"password of “{MARKUP}.DOCX”")
    assert barriers(page) == []
    password.fill("wrong")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("does not open")
    password.fill(PASSWORD)
    submit(page)
    expect(page.locator(".pdf h2")).to_have_text(f"{MARKUP}.pdf")
    assert pages_of(
        page.request.get(page.locator("a[download]").evaluate("a => a.href")).body()
    ) == ["Two"]
    assert "7319" not in stored_by(page)
    expect(page.locator("main img")).to_have_count(0)

    choose(page, "short.docx", docx("One"))
    expect(password).to_be_hidden()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("“short.docx” has none of the pages")
    choose(page, "cut.docx", docx("One")[:-30])
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("“cut.docx” is empty or damaged")

    page.locator("[name=files]").set_input_files([as_file(n, b"x") for n in ("a.pdf", "b.odt")])
    assert controls_shown(page) == {"page_ranges"}
    page.locator("[name=files]").set_input_files([as_file(n, b"x") for n in ("a.md", "b.odt")])
    expect(page.locator(".export-omitted")).to_contain_text("on their own: b.odt")
    expect(page.locator(".export-actions .primary")).to_have_text("Make the picture")


@pytest.mark.slow
@needs_libreoffice
def test_a_folder_becomes_a_zip_or_one_pdf(visit, server, ada, tmp_path):
    (folder := tmp_path / "Møte").mkdir()
    files = {
        "10 Slides.pptx": pptx("Slide"),
        "2 Sums.xlsx": xlsx([["Sum"]]),
        "1 Agenda.docx": docx("Agenda"),
        "~$1 Agenda.docx": b"lock",
        "film.mp4": b"x",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    page = visit(server, "export", ada, locale="nb-NO", color_scheme="dark")
    drop(page, folder)
    expect(page.locator(".export-names li")).to_have_text([*files][2::-1])
    expect(page.locator(".export-omitted")).to_contain_text("konverteres: film.mp4")
    page.locator(".export-more summary").click()
    assert {"single_page_sheets", "notes_pages"} < controls_shown(page)
    assert controls_shown(page) <= OfficeOptions.model_fields.keys()
    page.locator("[name=paper]").select_option("A5")
    page.locator("[name=single_page_sheets]").check()
    expect(page.locator("[name=paper]")).to_be_hidden()
    submit(page)
    assert [*unzipped(saved(page, "Møte.zip"))] == ["1 Agenda.pdf", "2 Sums.pdf", "10 Slides.pdf"]

    page.get_by_label("Filene blir til").select_option("true")
    page.locator("[name=pdfa]").check()
    submit(page)
    agenda, sums, slide = pages_of(merged := saved(page, "Møte.pdf"))
    assert (agenda, "Sum" in sums, slide) == ("Agenda", True, "Slide")
    assert b"pdfaid" in merged
    assert barriers(page) == []

    page.get_by_role("navigation").get_by_role("link", name="Oversikt").click()
    page.locator(".jobs [data-job-id] a").first.click()
    page.get_by_role("link", name="Åpne resultatet").click()
    expect(page.locator(".pdf h2")).to_have_text("Møte.pdf")
