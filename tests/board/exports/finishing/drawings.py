"""Small PDFs and pictures to draw on, and ways to see where a colour is."""

import io

import pikepdf
from PIL import Image, ImageChops

from tests.pdfs import picture_of

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def saved(pdf):
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def opened(content):
    return pikepdf.open(io.BytesIO(content))


def sheets(content=b"", size=(400, 600), count=1, **members):
    pdf = pikepdf.new()
    for _ in range(count):
        page = pdf.add_blank_page(page_size=size)
        page.obj.Contents = pdf.make_stream(content)
        for name, value in members.items():
            page.obj[f"/{name}"] = value
    return pdf


def file_of(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def box_of(pdf, colour, page=0, scale=1):
    """Left, top, right and bottom of all pixels that are near that colour, or None."""
    picture = picture_of(pdf, page, scale)
    red, green, blue = ImageChops.difference(
        picture, Image.new("RGB", picture.size, colour)
    ).split()
    furthest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return furthest.point(lambda difference: 255 * (difference < 40)).getbbox()


def ink_of(pdf, page=0):
    """The box around all that is not white."""
    return ImageChops.invert(picture_of(pdf, page)).getbbox()


def has_transparency(content):
    with opened(content) as pdf:
        pdf.save(
            file := io.BytesIO(), qdf=True, object_stream_mode=pikepdf.ObjectStreamMode.disable
        )
    return any(sign in file.getvalue() for sign in (b"/Transparency", b"/Multiply", b"/SMask"))
