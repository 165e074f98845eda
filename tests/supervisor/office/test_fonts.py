"""What the owner of a file is told about its fonts."""

import io
import subprocess
import zipfile

import pytest

from tests.offices import docx, docx_in_fonts, flat_odf, needs_libreoffice, pptx, zipped
from tests.pdfs import picture_of
from tests.supervisor.office.engine import notices_of

pytestmark = [pytest.mark.slow, needs_libreoffice]
MISSING = "Zebraquart Sans"  # As long as the name that it takes the place of.
REPLACED = [("font_replaced", MISSING)]
STYLE = (
    '<office:automatic-styles><style:style style:name="S" style:family="%s"><style:text-properties '
    f'fo:font-family="{MISSING}"/></style:style></office:automatic-styles>'
)
TABLE = "<table:table><table:table-column/><table:table-row>%s</table:table-row></table:table>"


def test_only_a_font_that_moves_lines_is_named(engine):
    quiet = ("Arial", "Calibri", "Cambria", "Times New Roman", "Courier New", "Arial CE", "Carlito")
    texts = dict.fromkeys((*quiet, MISSING), "Words") | {"Only For A Blank": " "}
    assert notices_of(engine.convert(docx_in_fonts(texts), ".docx")) == REPLACED


def test_it_is_found_in_a_table_a_sheet_a_slide_and_a_drawing(engine):
    cell = '<table:table-cell><text:p text:style-name="S">a</text:p></table:table-cell>'
    text = flat_odf(TABLE % cell, head=STYLE % "paragraph")
    cell = '<table:table-cell table:style-name="S"><text:p>a</text:p></table:table-cell>'
    book = flat_odf(TABLE % cell, "spreadsheet", STYLE % "table-cell")
    font = f'<a:r><a:rPr><a:latin typeface="{MISSING}"/></a:rPr>'.encode()
    with zipfile.ZipFile(io.BytesIO(pptx("a"))) as plain:
        slides = zipped({it: plain.read(it).replace(b"<a:r>", font) for it in plain.namelist()})
    span = '<text:span text:style-name="S">a</text:span>'
    box = f"<draw:text-box><text:p>{span}</text:p></draw:text-box>"
    page = f'<draw:page><draw:frame svg:width="5cm" svg:height="2cm">{box}</draw:frame></draw:page>'
    drawing = flat_odf(page, "drawing", STYLE % "text").replace(b".drawing", b".graphics")
    for content, suffix in (text, ".fodt"), (book, ".fods"), (slides, ".pptx"), (drawing, ".fodg"):
        assert notices_of(engine.convert(content, suffix)) == REPLACED, suffix


def test_an_embedded_font_is_used_and_does_not_reach_the_next_file(engine):
    path = subprocess.check_output(["fc-match", "--format=%{file}", "Liberation Sans"])
    with open(path, "rb") as installed:
        font = installed.read()
    for encoding in ("ascii", "utf-16-be"):
        font = font.replace("Liberation Sans".encode(encoding), MISSING.encode(encoding))
    assert engine.convert(docx_in_fonts({MISSING: "Words"}, font), ".docx").notices == ()
    assert notices_of(engine.convert(docx_in_fonts({MISSING: "Words"}), ".docx")) == REPLACED


def test_an_emoji_is_drawn_or_a_notice_says_that_it_is_not(engine):
    converted = engine.convert(docx("\N{PARTY POPPER}"), ".docx")
    is_blank = len(picture_of(converted.pdf).getcolors(2**16)) == 1
    assert notices_of(converted) == [("print_differs", "")] * is_blank
