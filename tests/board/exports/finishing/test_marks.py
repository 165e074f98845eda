"""Pictures and pages of other PDFs as stamps and watermarks."""

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image, ImageStat

from tests.board.exports.finishing.drawings import (
    BLUE,
    RED,
    WHITE,
    box_of,
    file_of,
    has_transparency,
    ink_of,
    opened,
    saved,
    sheets,
)
from tests.board.exports.finishing.steps_here import run_steps
from tests.pdfs import picture_of
from tympan.board.exports.steps.marks import Stamp
from tympan.board.problems import InvalidRequest, PdfUnsupported, TooLarge
from tympan.board.validation import validate

BLANK = saved(sheets())
BLACK = (0, 0, 0)
# A red band at the top, on white paper that is painted.
LETTERHEAD = saved(sheets(b"1 g 0 0 400 600 re f 1 0 0 rg 0 500 400 100 re f"))
# A white background as Chromium paints it, and a black square that stands for text.
LETTER = saved(sheets(b"q 2 0 0 2 0 0 cm 1 g 0 0 200 300 re f 0 g 10 260 10 10 re f Q"))
SCAN = file_of(picture_of(LETTER), "PDF")
PDFA_1B = {"op": "pdfa", "level": "1b"}


def flag(mode="RGB"):
    """Blue, with a red quarter at the top left."""
    image = Image.new(mode, (80, 40), BLUE)
    image.paste(RED, (0, 0, 40, 20))
    return image


FLAG = file_of(flag())


def marked(pdf, file, *then, op="stamp", **fields):
    return run_steps(pdf, {"op": op, "file": "mark", **fields}, *then, assets={"mark": file})


def near(*box):
    return pytest.approx(box, abs=2)


@settings(max_examples=30)
@given(
    rotate=st.sampled_from([0, 90, 180, 270, -90, 450]),
    origin=st.tuples(st.integers(-300, 300), st.integers(-300, 300)),
    crop=st.sampled_from([0, 30, -30]),
    unit=st.sampled_from([1, 2]),
    is_inherited=st.booleans(),
    content=st.sampled_from(
        [b"", b"2 0 0 2 9 9 cm", b"q 0 0 1 1 re W n q", b"Q Q 3 0 0 3 0 0 cm", b"BT /X BMC % end"]
    ),
)
def test_a_stamp_lands_upright_in_the_corner_that_is_seen(
    rotate, origin, crop, unit, is_inherited, content
):
    pdf, (x, y) = sheets(content, UserUnit=unit), origin
    page = pdf.pages[0].obj
    del page.MediaBox, page.Resources
    holder = pdf.Root.Pages if is_inherited else page
    holder.MediaBox, holder.Rotate = [x + 400, y + 600, x, y], rotate
    holder.CropBox, holder.Resources = [x + crop, y + crop, x + 350, y + 500], Dictionary()
    result = marked(saved(pdf), FLAG, zoom=1).content
    # PDFium ignores UserUnit, so the scale stands in for it.
    right = picture_of(result, scale=unit).width - 18
    assert box_of(result, BLUE, scale=unit) == near(right - 80, 18, right, 58)
    assert box_of(result, RED, scale=unit) == near(right - 80, 18, right - 40, 38)


def test_content_with_a_stray_restore_looks_as_before():
    pdf = saved(sheets(b"0 g 2 0 0 2 0 0 cm Q 10 10 10 10 re f"))
    assert box_of(marked(pdf, FLAG).content, BLACK) == box_of(pdf, BLACK) == (20, 560, 40, 580)


@pytest.mark.parametrize(
    ("fields", "box"),
    [
        ({"position": "bottom-left", "zoom": 1, "margin": 0}, (0, 560, 80, 600)),
        ({"position": "center", "scale": 0.5}, (100, 250, 300, 350)),
        ({"position": "left", "zoom": 1, "offset_x": 10, "offset_y": 100}, (28, 180, 108, 220)),
        ({"position": "top", "zoom": 1, "rotation": 90}, (180, 18, 220, 98)),
        ({"position": "center", "zoom": 100}, (0, 200, 400, 400)),
    ],
)
def test_the_fields_place_a_mark(fields, box):
    assert ink_of(marked(BLANK, FLAG, **fields).content) == near(*box)


def test_a_mark_beside_the_page_is_warned_of():
    assert marked(BLANK, FLAG, offset_x=900).codes == ["mark_differs"]


def test_pages_of_mixed_sizes_share_one_picture_and_only_those_asked_for_get_it():
    pdf = sheets(count=3)
    pdf.pages[2].MediaBox = [0, 0, 800, 400]
    shared = pdf.make_indirect(pikepdf.Array([pdf.make_stream(b"")]))
    for page in pdf.pages:
        page.Contents, page.Resources = shared, pdf.make_indirect(pdf.pages[0].Resources)
    result = marked(saved(pdf), FLAG, pages="1,3,3", zoom=1).content
    assert [ink_of(result, page) for page in range(3)] == [
        near(302, 18, 382, 58),
        None,
        near(702, 18, 782, 58),
    ]
    assert result.count(b"/Image") == 1


def sideways_photo():
    (exif := Image.Exif())[0x0112] = 6
    return file_of(flag().rotate(90, expand=True), "JPEG", exif=exif, quality=95, subsampling=0)


@pytest.mark.parametrize(
    "file",
    [
        sideways_photo(),
        file_of(flag().convert("CMYK"), "JPEG", quality=95),
        file_of(flag(), "GIF"),
        file_of(flag(), "WEBP", lossless=True),
    ],
    ids=["exif", "cmyk", "gif", "webp"],
)
def test_each_kind_of_picture_is_known_by_its_content(file):
    assert box_of(marked(BLANK, file, zoom=1).content, RED) == near(302, 18, 342, 38)


def test_sixteen_bits_keep_their_shade():
    result = marked(BLANK, file_of(Image.new("I;16", (8, 8), 0x8000)), position="center").content
    assert picture_of(result).getpixel((200, 300)) == near(127, 127, 127)


@pytest.mark.parametrize("then", [(), (PDFA_1B,)], ids=["plain", "1b"])
def test_the_page_shows_through_a_transparent_picture(then):
    (image := flag("RGBA")).paste((0, 0, 0, 0), (40, 0, 80, 40))
    green = saved(sheets(b"0 1 0 rg 0 0 400 600 re f"))
    result = marked(green, file_of(image), *then, zoom=1).content
    assert [picture_of(result).getpixel((x, 25)) for x in (320, 360)] == [RED, (0, 255, 0)]
    assert has_transparency(result) == (not then)


@pytest.mark.parametrize(
    ("file", "problem", "words"),
    [
        (b"BM not a picture", InvalidRequest, "mark is not a PNG"),
        (FLAG[:-40], InvalidRequest, "mark is a damaged picture"),
        (file_of(Image.new("1", (8000, 7000))), TooLarge, "8,000 by 7,000"),
        (LETTERHEAD[:200], PdfUnsupported, "mark is damaged"),
    ],
    ids=["other", "cut", "enormous", "cut PDF"],
)
def test_a_file_that_cannot_be_a_mark_is_named(file, problem, words):
    with pytest.raises(problem, match=words):
        marked(BLANK, file)


@pytest.mark.parametrize("pdf", [LETTER, SCAN], ids=["background", "scan"])
@pytest.mark.parametrize("opacity", [None, 1])
def test_a_letterhead_lands_one_to_one_and_seems_to_lie_under_the_text(pdf, opacity):
    result = marked(pdf, LETTERHEAD, op="watermark", opacity=opacity).content
    assert box_of(result, RED) == near(0, 0, 400, 100)
    assert box_of(result, BLACK) == near(20, 60, 40, 80)


def test_an_opaque_mark_uses_no_transparency():
    assert not has_transparency(marked(LETTER, LETTERHEAD, op="watermark", opacity=1).content)
    assert not has_transparency(marked(LETTER, FLAG).content)
    assert has_transparency(marked(LETTER, FLAG, opacity=0.5).content)


def test_under_1b_a_letterhead_goes_below_the_text_and_a_scan_gets_stripes():
    letter = marked(LETTER, LETTERHEAD, PDFA_1B, op="watermark")
    assert (letter.codes, box_of(letter.content, BLACK)) == ([], near(20, 60, 40, 80))
    scan = marked(SCAN, LETTERHEAD, PDFA_1B, op="watermark")
    assert scan.codes == ["mark_differs"]
    band = ImageStat.Stat(picture_of(scan.content, scale=8).crop((800, 80, 2400, 720))).mean
    assert band == pytest.approx([255, 178, 178], abs=25)
    assert not has_transparency(letter.content)
    assert not has_transparency(scan.content)


def test_a_mark_is_the_page_as_a_viewer_shows_it():
    pdf = sheets(b"1 0 0 rg 0 0 100 400 re f /OC /L BDC 0 g 0 0 600 400 re f EMC", (600, 400), 2)
    layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Guides"))
    pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    pdf.pages[1].Resources, pdf.pages[1].Rotate = Dictionary(Properties=Dictionary(L=layer)), 90
    result = marked(BLANK, saved(pdf), file_page=2).content
    assert box_of(result, RED) == near(0, 0, 400, 100)
    assert picture_of(result).getpixel((200, 300)) == WHITE
    with pytest.raises(InvalidRequest, match="mark has no page 3"):
        marked(BLANK, saved(pdf), file_page=3)


def test_marking_a_marked_file_keeps_the_first_mark():
    once = marked(BLANK, FLAG, zoom=1).content
    twice = marked(once, file_of(Image.new("RGB", (9, 9))), position="bottom").content
    assert box_of(twice, RED) == box_of(once, RED)
    assert box_of(twice, BLACK)
    with opened(twice) as pdf:
        tags = pikepdf.parse_content_stream(pdf.pages[0], "BDC")
        assert [each.operands[0] for each in tags] == [Name.Artifact] * 2


@pytest.mark.parametrize(
    "fields",
    [
        {"color": "red; background: url(x)"},
        {"color": "rgba(0, 0, 0, 0.5)"},
        {"color": "currentColor"},
        {"font": 'a"</style>'},
        {"text": " \u200b "},
        {"text": "a\0"},
        {"text": "a\n" * 50},
        {"file": "a.png"},
    ],
)
def test_a_wrong_field_is_refused(fields):
    with pytest.raises(InvalidRequest, match=next(iter(fields))):
        validate(Stamp, {"op": "stamp", "text": "COPY", **fields})
