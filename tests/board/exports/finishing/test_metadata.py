"""What a PDF says of itself: setting it, reading it, and the labels of standards."""

import json
import random

import pydantic
import pytest

from tests.board.exports.finishing.drawings import opened
from tests.board.exports.finishing.flawed import REPAIRABLE, Draft
from tests.board.exports.finishing.steps_here import run_steps
from tests.verapdf import failed_rules
from tympan.board.exports.finishing import metadata
from tympan.board.exports.finishing.attachments import add_file
from tympan.board.exports.finishing.xmp import Xmp
from tympan.board.exports.steps.metadata import Metadata

EVERYTHING = {
    "title": "Årsrapport <2026> & 日本語",
    "author": "Ada",
    "subject": "Two\nlines",
    "keywords": ["first", "second word"],
    "creator": "Editor",
    "producer": "Press",
    "copyright": "© Ada",
    "marked": True,
    "language": "nb-NO",
    "created": "2006-09-18T16:27:50-04:00",
    "modified": "2020-02-29T00:00:00+05:30",
    "trapped": "Unknown",
    "pdf_version": "1.7",
    "custom": {"Case.Number": "17 </x>"},
}
FACTUR_X = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
PDFA_1B = {"op": "pdfa", "level": "1b"}


def written(pdf=None, *steps, **values):
    return run_steps(bytes(pdf or Draft()), {"op": "metadata", **values}, *steps).content


def read(content):
    [described] = json.loads(run_steps(content, {"op": "describe"}).content)["pdfs"]
    return described["metadata"]


def test_all_that_is_set_is_read_back_and_outlives_pdfa():
    assert read(written(**EVERYTHING)) == {**EVERYTHING, "pdfa": None, "pdfua": None}
    assert read(written(None, PDFA_1B, **EVERYTHING)) == {**EVERYTHING, "pdfa": "1b", "pdfua": None}


def test_both_places_have_each_value():
    pdf = opened(written(**EVERYTHING))
    xmp = pdf.open_metadata()
    assert pdf.docinfo.Title == xmp["dc:title"] == EVERYTHING["title"]
    assert pdf.docinfo.Keywords == xmp["pdf:Keywords"] == "first, second word"
    assert pdf.docinfo["/Case.Number"] == xmp["pdfx:Case.Number"] == "17 </x>"
    assert str(pdf.docinfo.CreationDate).startswith("D:20060918162750-04'00")
    assert (xmp["xmp:CreateDate"], xmp["dc:creator"]) == (EVERYTHING["created"], ["Ada"])
    assert pdf.Root.Lang == "nb-NO"


def test_an_empty_text_removes_a_value_and_the_others_stay():
    emptied = {"title": "", "keywords": [], "language": "", "custom": {"Case.Number": ""}}
    content = written(written(**EVERYTHING), **emptied)
    left = {name: value for name, value in EVERYTHING.items() if name not in emptied}
    assert read(content) == {**left, "custom": {}, "pdfa": None, "pdfua": None}
    assert b"rsrapport" not in content


def test_a_date_without_a_zone_is_in_utc():
    assert (
        read(written(created="2026-01-02T03:04:05.678"))["created"] == "2026-01-02T03:04:05+00:00"
    )


def test_what_another_program_wrote_is_read_and_kept():
    content = run_steps(bytes(REPAIRABLE["odd metadata"]()), PDFA_1B).content
    found, xmp = read(content), Xmp(pdf := opened(content))
    assert (found["title"], found["subject"], found["author"]) == ("Plain", "Gut", "A; B")
    assert (found["created"], "modified" in found) == ("2020-01-02T00:00:00+00:00", False)
    assert (xmp.text("{urn:example:own#}Shelf"), pdf.docinfo["/Odd key"]) == ("7", "1")


def test_an_entity_in_xmp_is_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    draft = Draft().with_metadata("<dc:title>a&e;</dc:title>")
    declaration = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    draft.pdf.Root.Metadata.write(declaration + draft.pdf.Root.Metadata.read_bytes())
    assert read(written(draft, author="Ada"))["title"] == "a"


@pytest.mark.parametrize("name", ["Title", "ModDate", "GTS_PDFXVersion", "a b", "a:b"])
def test_a_custom_name_cannot_stand_for_something_else(name):
    with pytest.raises(pydantic.ValidationError):
        Metadata(op="metadata", custom={name: "x"})


def test_taking_the_labels_leaves_none():
    claims = "<id:part>2</id:part><id:conformance>U</id:conformance><ua:part>1</ua:part>"
    draft = Draft().with_metadata(
        f"{claims}<px:GTS_PDFXVersion>PDF/X-4</px:GTS_PDFXVersion><dc:source>Kept</dc:source>",
        "/GTS_PDFXVersion (PDF/X-4) /ISO_PDFEVersion (PDF/E-1)",
    )
    assert metadata.take_labels(draft.pdf) == metadata.Labels("2u", "1", ("PDF/X-4", "PDF/E-1"))
    assert metadata.take_labels(draft.pdf) == metadata.Labels()
    assert b"Kept" in bytes(draft)
    assert b"PDF/X" not in bytes(draft)


def invoice(file_name="factur-x.xml"):
    draft = Draft()
    add_file(draft.pdf, file_name, b"<a/>", "text/xml", "Data", "The invoice")
    properties = {"DocumentFileName": "factur-x.xml", "ConformanceLevel": "EN 16931"}
    metadata.label_invoice(draft.pdf, FACTUR_X, properties)
    return run_steps(bytes(draft), {"op": "pdfa", "level": "3b"}).content


def test_an_invoice_stays_one_for_as_long_as_it_has_its_xml():
    turned = run_steps(invoice(), {"op": "rotate", "angle": 90})
    assert (turned.warnings, read(turned.content)["pdfa"]) == ([], "3b")
    assert b"<fx:ConformanceLevel>EN 16931</fx:ConformanceLevel>" in turned.content
    assert turned.content.count(f"<pdfaSchema:namespaceURI>{FACTUR_X}".encode()) == 1
    assert not metadata.is_invoice(opened(invoice("other.xml")))


def odd_text(seed):
    letters = ["a", " ", "\t", "\r\n", "<", "&amp;", "]]>", "\\", "(", "é", "þÿ", "˘", "😀", "\xad"]
    return "".join(random.Random(seed).choices(letters, k=1 + seed % 6))


@pytest.mark.parametrize("seed", range(20))
def test_any_text_stays_text(seed):
    text = odd_text(seed)
    found = read(written(title=text, copyright=text, custom={"Own": text}))
    assert (found["title"], found["copyright"], found["custom"]) == (text, text, {"Own": text})


@pytest.mark.slow
def test_verapdf_finds_that_the_two_places_agree():
    pdfs = {"everything": written(None, PDFA_1B, **EVERYTHING)}
    for seed in range(60):
        values = dict.fromkeys(("title", "author", "keywords"), odd_text(seed))
        pdfs[repr(values["title"])] = written(None, PDFA_1B, **values)
    assert {name: rules for name, rules in failed_rules(pdfs, "1b").items() if rules} == {}
