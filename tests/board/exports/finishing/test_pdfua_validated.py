"""veraPDF finds no fault in anything that is labelled PDF/UA-1."""

import json
import re
from contextlib import suppress

import pytest

from tests import samples
from tests.board.exports.finishing.steps_here import run_steps
from tests.board.exports.finishing.tagged import drawn
from tests.board.exports.finishing.test_pdfua import PDFUA, RED, RED_URL, REPAIRS, letter
from tests.board.exports.templates.support import export, sample
from tests.pdfs import picture_of, text_of
from tests.verapdf import failed_rules
from tympan.board.problems import PdfNonconforming

pytestmark = pytest.mark.slow

ACCESSIBLE = samples.OWN / "accessible"
SLOW_CASES = ("busy-loop", "stalled-resource", "long-table")
PAGES = """<html lang="de"><p style="hyphens: auto; width: 4em">Silbentrennung
    <a href="#end">weiter</a><h2 id="end" style="break-before: page">Zwei</h2>
    <ul><li>Punkt</ul><h3 style="break-before: page">Drei</h3>"""
FOOTER = '<p><a href="https://example.com/">Seite</a> <span class="pageNumber"></span>'


def print_file(user, page, **options):
    assets = [it for it in page.parent.rglob("*") if it.is_file() and it.suffix != ".html"]
    files = [("assets", (str(it.relative_to(page.parent)), it.read_bytes())) for it in assets]
    if page.parent == ACCESSIBLE:
        files = [("assets", ("red.png", RED))]
    files.append(("file", (page.name, page.read_bytes())))
    return user.post("/api/exports", files=files, data=options)


def faults(pdfs, flavour="ua1"):
    return {name: rules for name, rules in failed_rules(pdfs, flavour).items() if rules}


def test_templates_markdown_and_pages_pass_or_are_refused_for_a_picture(ada, tmp_path):
    pdfs = {}
    for file in samples.files("resumes", "*.json"):
        data = json.loads(file.read_bytes())
        data["basics"]["image"] = RED_URL
        pdfs[file.name] = export(ada, "cv", data, options={"pdfua": True})
    invoice = sample("invoice-data.json")
    pdfs["invoice"] = export(ada, "invoice", invoice, options={"pdfua": True, "factur_x": True})
    pdfs["mail merge"] = export(ada, "invoice", [invoice] * 3, options={"pdfua": True})
    for page in ACCESSIBLE.iterdir():
        pdfs[page.name] = print_file(ada, page, pdfua=True)
        before, after = print_file(ada, page).content, pdfs[page.name].raise_for_status().content
        assert picture_of(after, scale=2) == picture_of(before, scale=2)
        assert text_of(after) == text_of(before)
    collections = samples.collections_with("pages")
    pages = [it for name in collections for it in samples.pages_of(name, tmp_path).rglob("*.html")]
    cases = samples.folder_of(samples.collections_with("cases")[-1], "cases").glob("*.html")
    for page in (*pages, *(case for case in cases if case.stem not in SLOW_CASES)):
        if (response := print_file(ada, page, pdfua=True)).is_success:
            pdfs[str(page)] = response
            continue
        for cause in response.json()["causes"]:
            source = cause.partition("has no description: “")[2].partition("”")[0]
            [tag] = re.findall(f'<img[^>]*src="{re.escape(source)}"[^>]*>', page.read_text())
            assert "alt=" not in tag
    assert faults({name: it.raise_for_status().content for name, it in pdfs.items()}) == {}


def test_uploads_and_other_steps_pass_also_as_pdfa(ada):
    def printed(*steps, **options):
        options |= {"footer_html": FOOTER, "outline": True, "finish": json.dumps(steps)}
        return ada.export(PAGES, pdfua=True, **options).raise_for_status().content

    marks = {"op": "stamp", "text": "KOPIE"}, {"op": "watermark", "text": "Entwurf"}
    files = {"a.pdf": printed(), "b.pdf": drawn(letter)}
    attach = {"op": "attach", "file": "a.txt"}
    pdfs = {
        "first page bare": printed(header_from=2),
        "last pages": printed(page_ranges="2-3"),
        "marked": printed(*marks),
        "repeated": printed({"op": "select", "pages": "3,1,1"}),
        "archival": printed(pdfa="1b"),
        "archival merge": run_steps(
            files, {"op": "merge"}, PDFUA, {"op": "pdfa", "level": "1b"}
        ).content,
        "attached": run_steps(files["a.pdf"], attach, assets={"a.txt": b"a"}).content,
        "flattened": run_steps(REPAIRS["a field"][0], {"op": "flatten"}, PDFUA).content,
        **run_steps(files["a.pdf"], {"op": "split"}).files,
        **{name: run_steps(content, PDFUA).content for name, (content, _) in REPAIRS.items()},
    }
    for file in samples.files("invoices", "*__1.pdf"):
        with suppress(PdfNonconforming):
            pdfs[file.name] = run_steps(file.read_bytes(), PDFUA).content
    assert faults(pdfs) == {}
    assert faults({name: pdfs[name] for name in pdfs if "archival" in name}, "1b") == {}
