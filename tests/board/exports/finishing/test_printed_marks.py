"""Marks that the browser prints, and the other steps that draw, in a confined task."""

import json
import subprocess

import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageCms

from tests.board.exports.finishing.drawings import (
    RED,
    box_of,
    file_of,
    ink_of,
    opened,
    saved,
    sheets,
)
from tests.board.exports.finishing.forms import form, photo, with_picture
from tests.pdfs import picture_of, text_of
from tests.servers import refusal
from tests.verapdf import failed_rules

BLANK = saved(sheets())
SVG = b"""<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1">
<linearGradient id="g"><stop offset=".5" stop-color="red"/><stop offset=".5" stop-color="blue"/>
</linearGradient><rect width="2" height="1" fill="url(#g)"/></svg>"""


def post(client, pdf, *steps, assets=None, **options):
    files = [("files", ("a.pdf", pdf)), *(("assets", each) for each in (assets or {}).items())]
    return client.post("/api/pdfs", files=files, data={"finish": json.dumps(steps), **options})


def finished(client, pdf, *steps, assets=None):
    response = post(client, pdf, *steps, assets=assets, strict=True)
    assert response.status_code == 200, response.text
    return response.content


def test_a_stamp_stays_text_and_a_watermark_is_seen_on_a_painted_page(ada):
    painted = saved(sheets(b"1 g 0 0 400 600 re f"))
    stamp = {"op": "stamp", "text": "<b>COPY &amp;"}
    result = finished(ada, painted, stamp, {"op": "watermark", "text": "DRAFT"})
    assert text_of(result).split() == ["<b>COPY", "&amp;", "DRAFT"]
    assert box_of(result, (179, 20, 28))[1:3] == pytest.approx((18, 382), abs=2)
    shades = picture_of(result).crop((100, 200, 300, 400)).convert("L").histogram()
    assert sum(shades[200:230]) > 5000
    assert not any(shades[:200])


def test_page_numbers_count_each_page(ada):
    result = finished(ada, saved(sheets(count=11)), {"op": "stamp", "text": "{page} of {pages}"})
    assert text_of(result).splitlines() == [f"{number} of 11" for number in range(1, 12)]
    left, top, right, _ = ink_of(result, 10)
    assert ((left + right) / 2, top) == pytest.approx((200, 573), abs=3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("op", "text"),
    [
        ("watermark", "Strictly confidential"),
        ("watermark", "機密"),
        ("stamp", "مسودة"),
        ("stamp", "प्रतिलिपि"),
    ],
)
def test_any_script_can_be_extracted(ada, op, text):
    result = finished(ada, BLANK, {"op": op, "text": text})
    extracted = subprocess.run(["pdftotext", "-", "-"], input=result, capture_output=True).stdout
    assert text in extracted.decode()


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Many words. " * 80, "W" * 1000, "line\n" * 40], ids=len)
def test_a_long_text_fits_the_page(ada, text):
    result = finished(ada, BLANK, {"op": "stamp", "text": text, "font_size": 90, "rotation": 20})
    left, top, right, bottom = ink_of(result)
    assert min(left, top, 400 - right, 600 - bottom) >= 17
    with pypdfium2.PdfDocument(result) as document:
        assert document[0].get_textpage().get_text_range().split() == text.split()


@pytest.mark.slow
def test_a_character_that_no_font_has_is_warned_of(ada):
    response = post(ada, BLANK, {"op": "stamp", "text": "a\U0010fff0"}, strict=True)
    assert [warning["code"] for warning in response.json()["warnings"]] == ["glyph_missing"]


@pytest.mark.slow
def test_an_svg_is_drawn_and_a_broken_one_is_refused(ada):
    stamp = {"op": "stamp", "file": "logo", "position": "center", "scale": 0.5}
    result = finished(ada, BLANK, stamp, assets={"logo": SVG})
    assert box_of(result, RED) == pytest.approx((100, 250, 200, 350), abs=2)
    assert refusal(post(ada, BLANK, stamp, assets={"logo": SVG[:-9]})) == (400, "invalid_request")


def test_a_task_that_can_open_no_file_reads_pictures_flattens_and_shrinks(ada):
    (exif := Image.Exif())[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    kinds, red = ("PNG", "JPEG", "GIF", "WEBP"), Image.new("RGB", (9, 9), RED)
    assets = {kind: file_of(red, kind, exif=exif, icc_profile=profile) for kind in kinds}
    assets |= {"photo.pdf": with_picture(photo(600), jpeg=True), "head.pdf": BLANK}
    steps = [{"op": "stamp", "file": name} for name in (*kinds, "head.pdf")]
    steps += [{"op": "flatten"}, {"op": "merge", "after": ["photo.pdf"]}, {"op": "shrink"}]
    result = finished(ada, saved(form(V="Příliš €")), *steps, assets=assets)
    assert "Příliš €" in text_of(result)
    assert box_of(result, RED)
    assert len(result) < len(assets["photo.pdf"]) / 3


@pytest.mark.slow
def test_marks_and_flattened_comments_keep_the_standards(ada):
    page = '<html lang="en"><title>A</title><body style="background: #ffd"><h1>Hello</h1>'
    letter = ada.export(page, tagged=True).content
    with opened(letter) as pdf:
        pdf.pages[0].Annots = [{"/Subtype": pikepdf.Name.Square, "/Rect": [9, 9, 90, 90]}]
        letter = saved(pdf)
    head = ada.export("<h1>ACME</h1>", tagged=True).content
    assets = {"head.pdf": head, "logo": file_of(Image.new("RGBA", (9, 9), (*RED, 128)))}
    steps = [
        {"op": "flatten"},
        {"op": "watermark", "file": "head.pdf"},
        {"op": "watermark", "text": "DRAFT"},
        {"op": "watermark", "text": "مسودة", "opacity": 1},
        {"op": "stamp", "text": "{page}/{pages}"},
        {"op": "stamp", "text": "COPY 写し"},
        {"op": "stamp", "file": "logo"},
        {"op": "pdfua"},
    ]
    results = {
        level: finished(ada, letter, *steps, {"op": "pdfa", "level": level}, assets=assets)
        for level in ("1b", "2b")
    }
    for level, result in results.items():
        assert failed_rules({level: result}, level) == {level: []}
    assert failed_rules(results, "ua1") == {"1b": [], "2b": []}
