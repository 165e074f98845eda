"""PDFs that have a form field, or a picture."""

import random
import zlib

from pikepdf import Dictionary, Name
from PIL import Image

from tests.board.exports.finishing.drawings import file_of, saved, sheets


def form(**members):
    """One field without an appearance. It covers 100 to 300 across, and 80 to 100 from the top."""
    pdf = sheets()
    usual = {"Subtype": Name.Widget, "FT": Name.Tx, "T": "name", "Rect": [100, 500, 300, 520]}
    field = pdf.make_indirect(Dictionary(**usual | members))
    pdf.pages[0].Annots = [field]
    pdf.Root.AcroForm = Dictionary(Fields=[field], DA="/Helv 12 Tf 0 g")
    return pdf


def photo(side, mode="RGB"):
    """Smooth shades with some grain."""
    noise, bands = random.Random(side).randbytes, Image.getmodebands(mode)
    shades = Image.frombytes(mode, (6, 6), noise(36 * bands)).resize((side, side))
    return Image.blend(shades, Image.frombytes(mode, (side, side), noise(side**2 * bands)), 0.05)


def stored(pdf, image, jpeg=False, **members):
    space = {"L": Name.DeviceGray, "RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}[image.mode]
    usual = {"Width": image.width, "Height": image.height, "BitsPerComponent": 8}
    usual |= {"ColorSpace": space, "Filter": Name.DCTDecode if jpeg else Name.FlateDecode}
    data = file_of(image, "JPEG", quality=95) if jpeg else zlib.compress(image.tobytes(), 1)
    return pdf.make_stream(data, Subtype=Name.Image, **usual | members)


def with_picture(image, change=None, **members):
    """It is drawn one inch wide. `change` gets the PDF and the picture's stream."""
    pdf = sheets(b"q 72 0 0 72 0 528 cm /I Do Q")
    picture = stored(pdf, image, **members)
    pdf.pages[0].Resources = Dictionary(XObject=Dictionary(I=picture))
    if change:
        change(pdf, picture)
    return saved(pdf)
