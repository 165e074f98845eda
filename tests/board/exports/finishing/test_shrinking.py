import random

import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageChops, ImageCms, ImageStat

from tests.board.exports.finishing.drawings import opened
from tests.board.exports.finishing.forms import photo, stored, with_picture
from tests.board.exports.finishing.steps_here import run_steps
from tests.pdfs import picture_of

PHOTO, GREY = photo(400), photo(400, "L")


def shrunk(pdf, **fields):
    return run_steps(pdf, {"op": "shrink", **fields}).content


def facts(content):
    """The picture's width, its filter and its bytes."""
    with opened(content) as pdf:
        picture = pdf.pages[0].Resources.XObject.I
        return picture.Width, str(picture.Filter), picture.read_raw_bytes()


def difference(before, after):
    one, other = (picture_of(pdf).crop((0, 0, 72, 72)) for pdf in (before, after))
    return max(ImageStat.Stat(ImageChops.difference(one, other)).mean)


def in_icc(pdf, picture):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture.ColorSpace = [Name.ICCBased, pdf.make_stream(profile, N=3)]


def with_mask(pdf, picture):
    picture.SMask = stored(pdf, GREY)


KINDS = {
    "rgb": with_picture(PHOTO),
    "grey": with_picture(GREY),
    "jpeg": with_picture(PHOTO, jpeg=True),
    "icc": with_picture(PHOTO, in_icc),
    "inverted": with_picture(PHOTO, Decode=[1, 0] * 3),
    "soft mask": with_picture(PHOTO, with_mask),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_photo_becomes_a_small_jpeg_that_looks_the_same(kind):
    result = shrunk(pdf := KINDS[kind])
    assert facts(result)[:2] == (150, "/DCTDecode")
    assert len(result) < len(pdf) / 4
    assert difference(pdf, result) < 3


def test_without_dpi_the_pixels_stay_and_quality_decides_the_size():
    fine, coarse = (shrunk(KINDS["rgb"], dpi=None, quality=quality) for quality in (80, 30))
    assert facts(fine)[0] == facts(coarse)[0] == 400
    assert len(coarse) < len(fine) < len(KINDS["rgb"]) / 4


def in_a_form(pdf, picture):
    resources = pdf.pages[0].Resources
    content = b"0 72 -72 0 72 0 cm /I Do"
    resources.XObject.F = pdf.make_stream(
        content, Subtype=Name.Form, BBox=[0, 0, 72, 72], Matrix=[4, 0, 0, 4, 0, 0]
    )
    pdf.pages[0].contents_add(b" .5 0 0 .5 0 0 cm /F Do")


def in_a_pattern(pdf, picture):
    own = Dictionary(XObject=Dictionary(J=picture))
    tile = pdf.make_stream(b"144 0 0 144 0 0 cm /J Do", PatternType=1, Resources=own)
    pdf.pages[0].Resources.Pattern = Dictionary(P=tile)
    pdf.pages[0].contents_add(b" .1 0 0 .1 0 0 cm /Pattern cs /P scn 0 0 999 999 re f")


def in_large_units(pdf, picture):
    pdf.pages[0].UserUnit = 2


def in_an_annotation(pdf, picture):
    look = pdf.make_stream(b"/J Do", Resources=Dictionary(XObject=Dictionary(J=picture)))
    pdf.pages[0].Annots = [Dictionary(Subtype=Name.Stamp, AP=Dictionary(N=look))]


@pytest.mark.parametrize(
    ("change", "width"),
    [(in_a_form, 300), (in_a_pattern, 300), (in_large_units, 300), (in_an_annotation, 400)],
)
def test_the_largest_size_at_which_it_is_drawn_counts(change, width):
    assert facts(shrunk(with_picture(PHOTO, change)))[0] == width


def test_unseen_colours_do_not_run_into_the_edge():
    alpha = Image.frombytes("L", (40, 40), random.Random(1).randbytes(1600))
    alpha = alpha.point(lambda level: 255 * (level > 127)).resize((400, 400), Image.NEAREST)

    def masked(pdf, picture):
        picture.SMask = stored(pdf, alpha)

    result = shrunk(with_picture(alpha.convert("RGB"), masked))  # White where it is seen.
    assert facts(result)[0] == 150
    assert picture_of(result, scale=2).convert("L").getextrema()[0] > 230


def test_a_drawing_does_not_become_a_jpeg():
    chart = PHOTO.point(lambda level: level & 0xC0)
    assert facts(shrunk(with_picture(chart), dpi=None))[1] == "/FlateDecode"
    assert facts(shrunk(with_picture(chart), dpi=50))[:2] == (50, "/FlateDecode")


def with_matte(pdf, picture):
    picture.SMask = stored(pdf, GREY, Matte=[0, 0, 0])


LEFT_ALONE = {
    "cmyk": with_picture(photo(400, "CMYK"), jpeg=True),
    "indexed": with_picture(GREY, ColorSpace=[Name.Indexed, Name.DeviceGray, 255, bytes(256)]),
    "16 bits": with_picture(GREY, BitsPerComponent=16, Width=200),
    "bilevel": with_picture(GREY, BitsPerComponent=1, Width=3200),
    "two colours": with_picture(GREY.convert("1").convert("L")),
    "colour key": with_picture(PHOTO, Mask=Array([0, 99] * 3)),
    "matte": with_picture(PHOTO, with_matte),
    "too few samples": with_picture(GREY, Height=500),
    "wrong size": with_picture(PHOTO, jpeg=True, Width=800),
    "enormous": with_picture(GREY, Width=90_000, Height=90_000),
}


@pytest.mark.parametrize("kind", LEFT_ALONE)
def test_a_picture_that_could_come_out_wrong_is_left_alone(kind):
    result = shrunk(pdf := LEFT_ALONE[kind])
    assert facts(result) == facts(pdf)
    assert len(result) <= len(pdf)


def test_shrinking_again_costs_no_more_quality():
    once = shrunk(KINDS["rgb"])
    assert facts(shrunk(once)) == facts(once)
