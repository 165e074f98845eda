"""Looking into the PDFs that come out."""

import io
import itertools
import statistics

import pypdf
import pypdfium2
from PIL import Image, ImageChops


def text_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return "\n".join(page.get_textpage().get_text_bounded() for page in document)


def page_sizes(pdf):
    """In whole millimetres."""
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [tuple(round(side * 25.4 / 72) for side in page.mediabox.upper_right) for page in pages]


def picture_of(pdf, page=0, scale=1):
    with pypdfium2.PdfDocument(pdf) as document:
        return document[page].render(scale=scale).to_pil().convert("RGB")


def bar_values(pdf, colour=(0, 128, 128)):
    """The heights of the upright bars of that colour, if the tallest is 100."""
    picture = picture_of(pdf, scale=2)
    mask = ImageChops.difference(picture, Image.new("RGB", picture.size, colour)).convert("L")
    mask = mask.point(lambda difference: 255 * (difference < 8))
    # Only the lowest rows are searched for bars, since a legend has their colour too.
    foot = mask.getbbox()[3] - 1
    runs = itertools.groupby(range(mask.width), lambda x: mask.getpixel((x, foot - 2)))
    middles = [statistics.median_low(run) for is_bar, run in runs if is_bar]
    heights = [next(n for n in range(2, foot) if not mask.getpixel((x, foot - n))) for x in middles]
    return [round(100 * height / max(heights)) for height in heights]
