"""Printing a template from a JSON file, on the export page."""

import io
import json
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.exporting import INVOICE, as_file, choose, saved, submit, unzipped, use_source
from tests.app.visitors import MARKUP, barriers, requests_to
from tests.pdfs import text_of

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def invoices(count):
    return [INVOICE | {"number": f"F-{number}"} for number in range(1, count + 1)]


def choose_data(page, data, name="March.json"):
    use_source(page, "data")
    choose(page, name, json.dumps(data).encode(), "data")
    expect(page.locator(".export-chosen")).to_contain_text(name)


def test_a_list_is_refused_by_its_bad_record_and_then_printed_both_ways(visit, server, ada):
    page = visit(server, "export", ada, width=390)
    records = invoices(3)
    choose_data(page, [*records[:2], records[2] | {"lines": [{"quantity": "many"}]}])
    expect(page.locator(".export-chosen")).to_contain_text("3 records")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("Record 3 › lines no. 1 › quantity: ")
    assert barriers(page) == []

    choose_data(page, records, "April.json")
    submit(page)
    numbers = re.findall(r"F-\d", text_of(saved(page, "April.pdf")))
    assert list(dict.fromkeys(numbers)) == ["F-1", "F-2", "F-3"]

    page.get_by_label("The records become").select_option(label="A PDF for each, in a ZIP")
    (name := page.get_by_label("Name of each PDF")).fill("{number")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("“Name of each PDF”")
    expect(name).to_be_focused()
    name.fill("Invoice {number}")
    submit(page)
    assert list(unzipped(saved(page, "April.zip"))) == [f"Invoice F-{n}.pdf" for n in (1, 2, 3)]
    expect(page.locator(".history-label")).to_have_text(["April.zip", "April.pdf"])


def test_a_file_that_is_no_data_is_refused_before_it_is_sent(visit, server, ada):
    page = visit(server, "export", ada)
    sent = requests_to(page, "POST", "/api/exports")
    choose(page, "a.json", b"{}")
    expect(page.get_by_role("alert")).to_contain_text("Choose “Data” above")
    use_source(page, "data")
    for name, content, said in (
        (f"{MARKUP}.csv", b"number\n1", f"{MARKUP}.csv” is not a JSON file"),
        ("a.json", b'{\n"a": 1\n"b": 2}', "on line 3"),
        ("a.json", b"[]", "holds no record"),
        ("a.json", '{"a": "å"}'.encode("latin-1"), "Save it as UTF-8"),
    ):
        choose(page, name, content, "data")
        expect(page.get_by_role("alert")).to_contain_text(said)
    submit(page)
    expect(page.get_by_role("alert")).to_have_text("Choose a JSON file first.")
    assert sent == []


@pytest.mark.slow
def test_the_data_goes_as_it_was_written_with_its_pictures(visit, server, ada):
    page = visit(server, "export", ada)
    use_source(page, "data")
    number = 12345678901234567891
    text = json.dumps(INVOICE | {"number": number, "logo": "logo.svg"})
    files = [as_file("One.json", text.encode("utf-16")), as_file("logo.svg", LOGO)]
    page.locator("[name=data]").set_input_files(files)
    expect(page.locator(".export-chosen")).to_contain_text("1 record · 1 picture")
    submit(page)
    assert str(number) in text_of(saved(page, "One.pdf"))
    expect(page.locator(".pdf-warnings")).to_have_count(0)

    page.get_by_role("checkbox", name="Electronic invoice").check()
    choose_data(page, {"basics": {"name": "Ada Lovelace"}}, "Ada.json")
    expect(page.get_by_label("Template")).to_have_value("cv")
    expect(page.locator("[name=factur_x]")).to_be_hidden()
    submit(page)
    assert "Ada Lovelace" in text_of(saved(page, "Ada.pdf"))


@pytest.mark.slow
def test_electronic_invoices_get_a_file_each_and_no_password(visit, server, ada):
    page = visit(server, "export", ada, locale="nb-NO")
    use_source(page, "data")
    for name in ("Elektronisk faktura", "Arkivkopi"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.get_by_label("Versjon")).to_have_value("3b")
    expect(page.get_by_role("checkbox", name="Beskytt med passord")).to_be_disabled()
    page.get_by_role("button", name="Prøv et eksempel").click()
    assert "factur-x.xml" in PdfReader(io.BytesIO(saved(page, "Eksempel.pdf"))).attachments

    choose_data(page, invoices(2))
    expect(page.get_by_label("Postene blir til")).to_be_disabled()
    submit(page)
    for number, pdf in enumerate(unzipped(saved(page, "March.zip")).values(), 1):
        assert f">F-{number}<".encode() in PdfReader(io.BytesIO(pdf)).attachments["factur-x.xml"][0]
    assert number == 2
    assert barriers(page) == []

    page.get_by_role("checkbox", name="Elektronisk faktura").uncheck()
    expect(page.get_by_label("Versjon")).to_have_value("2b")
    expect(page.get_by_label("Postene blir til")).to_have_value("")


@pytest.mark.slow
def test_a_merge_shows_its_progress_and_is_cancelled(visit, server, ada):
    page = visit(server, "export", ada)
    choose_data(page, invoices(40))
    page.locator(".export-more summary").click()
    page.get_by_label("Wait, in seconds").fill("20")
    sent = requests_to(page, "POST", "/api/exports")
    submit(page)
    bar = page.get_by_role("progressbar", name="Records printed")
    expect(bar).to_have_attribute("max", "40")
    page.reload()
    expect(page.locator(".export-meter")).to_have_text(re.compile(r"\d+ of 40 records"))
    cockpit = page.context.new_page()
    cockpit.goto(server.url)
    expect(cockpit.locator(".jobs-progress")).to_have_text(re.compile(r"\d+ of 40"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_have_text("The export was cancelled.")
    assert ([job["state"] for job in ada.jobs()], len(sent)) == (["cancelled"], 1)
