"""PDF/A through a real server, whose children can open no file."""

import base64
import json

import pypdfium2
import pytest
from PIL import Image

from tests import samples
from tests.board.exports.finishing.drawings import file_of, opened
from tests.board.exports.finishing.flawed import REPAIRABLE, is_same_picture, version_4_profile
from tests.board.exports.finishing.steps_here import run_steps
from tests.servers import refusal
from tests.verapdf import failed_rules
from tympan.board.exports.finishing import metadata
from tympan.board.problems import PdfNonconforming


def picture(mode, colour, kind, **options):
    content = base64.b64encode(file_of(Image.new(mode, (30, 30), colour), kind, **options))
    return f"<img src='data:image/{kind.lower()};base64,{content.decode()}'>"


ANCHOR = "n" * 200
OPAQUE = f"""<!doctype html><meta charset=utf-8><title>Årsrapport</title>
<style>@page {{ size: 100mm 4000mm }}</style>
<h1>日本語 <i>مرحبا</i></h1><a href=#{ANCHOR}>down</a> <a href=https://example.com>out</a>
<p style="color: transparent">unseen
<div style="height: 3000mm; background: linear-gradient(red, blue)"></div><p id={ANCHOR}>end
{picture("CMYK", (200, 30, 30, 10), "JPEG")}{picture("RGBA", (0, 99, 0, 255), "PNG")}
{picture("RGB", "teal", "JPEG", icc_profile=version_4_profile())}"""
TRANSPARENT = f"""<!doctype html><meta charset=utf-8><p>😀<p style="opacity: .5">faint
<p style="box-shadow: 0 0 9px red; mix-blend-mode: multiply">{picture("LA", (9, 99), "PNG")}"""


def test_a_print_is_labelled_or_refused_with_its_cause(ada):
    labelled = ada.export("<title>Note</title><p>hello", pdfa="2b", strict=True).raise_for_status()
    found = metadata.read(opened(labelled.content))
    assert (found["pdfa"], found["title"]) == ("2b", "Note")
    refused = ada.export("<p>a<p style='break-before: page'>\u0378", pdfa="2b")
    assert refusal(refused) == (422, "pdf_nonconforming")
    [cause] = refused.json()["causes"]
    assert cause.startswith("On page 2, the font ")
    assert "lacks a character" in cause


def test_every_repair_works_in_confinement(ada):
    files = [("files", (f"{name}.pdf", bytes(make()))) for name, make in REPAIRABLE.items()]
    finish = json.dumps([{"op": "pdfa", "level": "1b"}])
    response = ada.post("/api/pdfs", files=files, data={"finish": finish})
    assert response.status_code == 200, response.text
    assert response.content.count(b"<pdfaid:part>1</pdfaid:part>") == len(files)


@pytest.fixture(scope="module")
def prints(server, tmp_path_factory):
    ada = server.user()
    pdfs = {
        "opaque": ada.export(OPAQUE, tagged=True, outline=True),
        "transparent": ada.export(TRANSPARENT),
    }
    for collection in samples.collections_with("pages"):
        for page in samples.pages_of(collection, tmp_path_factory.mktemp("pages")).rglob("*.html"):
            others = [f for f in page.parent.rglob("*") if f.is_file() and f.suffix != ".html"]
            files = {str(f.relative_to(page.parent)): f.read_bytes() for f in others}
            files["index.html"] = page.read_bytes()
            parts = [("files", each) for each in files.items()]
            pdfs[f"{collection} {page.parent.name} {page.name}"] = ada.post(
                "/api/exports", files=parts
            )
    return {name: response.raise_for_status().content for name, response in pdfs.items()}


@pytest.mark.slow
@pytest.mark.parametrize("level", ["1b", "2b", "3b"])
def test_verapdf_passes_prints_and_they_look_the_same(prints, level):
    labelled, causes = {}, {}
    for name, before in prints.items():
        try:
            result = run_steps(before, {"op": "pdfa", "level": level}, is_printed=True)
        except PdfNonconforming as refused:
            causes[name] = refused.members["causes"]
            continue
        labelled[name] = result.content
        with pypdfium2.PdfDocument(before) as document:
            last = len(document) - 1
        assert all(is_same_picture(before, result.content, page) for page in {0, last}), name
        assert result.warnings == []
    assert "opaque" in labelled
    assert bool(causes) == ("transparent" in causes) == (level == "1b")
    assert all("transparen" in cause for each in causes.values() for cause in each)
    assert {name: rules for name, rules in failed_rules(labelled, level).items() if rules} == {}
