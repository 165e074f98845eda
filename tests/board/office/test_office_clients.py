"""Gotenberg's LibreOffice route, as the unmodified gotenberg-client and paperless-ngx call it."""

import inspect
import io

import pikepdf
import pytest
from gotenberg_client import GotenbergClient
from gotenberg_client.constants import A4
from gotenberg_client.options import (
    InitialView,
    MagnificationOption,
    Measurement,
    MeasurementUnitType,
    PageLayout,
    PageMarginsType,
    PageOrientation,
    PdfAFormat,
)
from PIL import Image

from tests import offices
from tests.gotenberg import parts_of, words_by_name
from tests.pdfs import page_sizes, picture_of, text_of
from tests.verapdf import failed_rules

pytestmark = [pytest.mark.slow, offices.needs_libreoffice]

ROUTE = "/forms/libreoffice/convert"
PAGES = offices.docx("One", "Two", "Three")


@pytest.fixture
def client(ada):
    """paperless-ngx has only an address to configure, so the token is in that."""
    with GotenbergClient(host=ada.server.url.replace("//", f"//paperless:{ada.token}@")) as theirs:
        yield theirs


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def test_the_client_converts_merges_and_splits(client, saved):
    files = [saved("2 ü.docx", PAGES), saved("1.xlsx", offices.xlsx([["Cell"]]))]
    with client.libre_office.to_pdf() as route:
        apart = words_by_name(route.convert_files(files).page_ranges("1").run().content)
    assert (apart.keys(), apart["2 ü.docx.pdf"]) == ({"1.xlsx.pdf", "2 ü.docx.pdf"}, ["One"])
    with client.libre_office.to_pdf() as route:
        merged = route.convert_files(files).merge(merge=True).output_filename("all").run()
    assert text_of(merged.content).split() == ["Cell", "One", "Two", "Three"]
    assert merged.headers["Content-Disposition"] == 'attachment; filename="all.pdf"'
    with client.libre_office.to_pdf() as route:
        parts = route.convert(files[0]).split_mode("intervals").split_span("2").run().content
    assert words_by_name(parts) == {"2 ü.docx_0.pdf": ["One", "Two"], "2 ü.docx_1.pdf": ["Three"]}


def test_every_option_that_the_client_has_for_libreoffice_is_taken(client, saved):
    values = {
        "password": "open",
        "page_ranges": "2-3",
        "orient": PageOrientation.Landscape,
        "quality": 50,
        "max_image_resolution": 150,
        "open_bookmark_levels": 2,
        "zoom": 150,
        "initial_view": InitialView(2),
        "initial_page": 2,
        "page_layout": PageLayout(3),
        "magnification": MagnificationOption(4),
        "native_tiled_watermark_text": "TILE",
        "native_watermark_text": "DRAFT",
        "native_watermark_font_name": "Courier",
        **{f"native_watermark_{name}": 45 for name in ("color", "font_height", "rotate_angle")},
    }
    with client.libre_office.to_pdf() as route:
        mixins = [each for each in type(route).mro() if each.__name__.startswith("LibreOffice")]
        for name, method in (pair for each in mixins for pair in vars(each).items()):
            if inspect.isfunction(method):
                _, *switches = inspect.signature(method).parameters
                if name in values:
                    method(route, values.pop(name))
                else:
                    method(route, **dict.fromkeys(switches, True))
        reply = route.convert(saved("a.docx", offices.encrypted_ooxml("open", PAGES))).run()
    assert not values
    assert "Tympan-Ignored-Fields" not in reply.headers
    assert page_sizes(reply.content) == [(297, 210)] * 2
    assert text_of(reply.content).split() == ["Two", "DRAFT", "Three", "DRAFT"]


def test_a_file_that_cannot_be_converted_gets_gotenbergs_words(ada):
    locked = offices.encrypted_docx("right", "Secret")
    for content, fields, words in (
        (locked, {}, "The document 'a.docx' is password-protected. Provide its password in the "),
        (locked, {"password": "wrong"}, "The password for the document 'a.docx' is incorrect. "),
        (PAGES, {"password": "any"}, "The document 'a.docx' is not password-protected. Remove "),
        (PAGES, {"nativePageRanges": "9"}, "LibreOffice could not apply the page ranges '9' to "),
        (PAGES[:700], {}, "LibreOffice could not read the document 'a.docx'. Ensure the file is "),
    ):
        reply = ada.post(ROUTE, files=parts_of({"files": ("a.docx", content), **fields}))
        assert reply.status_code == 400
        assert reply.text.startswith(words)
        assert reply.text.endswith(".")


def test_gotenberg_9s_fields_are_honoured(ada):
    fields = {"nativePages": "2", "paperSize": "A5", "nativeTaggedPdf": "true"}
    stages = '[{"op": "stamp-text", "text": "COPY"}]'
    made = ada.post(ROUTE, files=parts_of({"files": ("a.docx", PAGES), "stages": stages, **fields}))
    assert text_of(made.content).split() == ["Two", "COPY"]
    assert page_sizes(made.content) == [(148, 210)]
    with pikepdf.open(io.BytesIO(made.content)) as pdf:
        assert "/StructTreeRoot" in pdf.Root


def test_paperless_archives_office_files_and_mail(client, saved):
    pdfs = {}
    for name, content in (
        ("a.docx", PAGES),
        ("a.odt", offices.odt("One")),
        ("a.rtf", offices.rtf("One")),
    ):
        with client.libre_office.to_pdf() as route:
            route.update_indexes(update_indexes=False).pdf_format(PdfAFormat.A2b)
            pdfs[name] = route.convert(saved(name, content)).run().content
        assert text_of(pdfs[name]).startswith("One")

    # A mail is printed twice. Its attachments have no suffix, and its remote pictures are blocked.
    Image.new("RGB", (300, 300), "red").save(logo := io.BytesIO(), "PNG")
    text = b'<link href="output.css" rel="stylesheet"><div class="head">Subject</div>'
    html = b'<img src="cidlogo1"><img src="https://pictures.invalid/seen.gif"><p>Body</p>'
    margins = PageMarginsType(*[Measurement(0.1, MeasurementUnitType.Inches)] * 4)
    printed = []
    for page, resources in (
        (("email_as_html.html", text), {"output.css": b".head { text-transform: uppercase }"}),
        (("index.html", html), {"cidlogo1": logo.getvalue(), "cid": PAGES}),
    ):
        with client.chromium.html_to_pdf() as route:
            route.pdf_format(PdfAFormat.A2b).index(saved(*page))
            for resource in resources.items():
                route.resource(saved(*resource))
            pdf = route.margins(margins).size(A4).scale(1.0).run().content
        printed.append(saved(f"{page[0]}.pdf", pdf))
    with client.merge.merge() as route:
        pdfs["mail"] = route.pdf_format(PdfAFormat.A2b).merge(printed[::-1]).run().content
    assert text_of(pdfs["mail"]).split() == ["Body", "SUBJECT"]
    assert picture_of(pdfs["mail"]).getpixel((100, 100)) == (255, 0, 0)
    assert failed_rules(pdfs, "2b") == {name: [] for name in pdfs}
