"""Draws each page of a PDF as a viewer would. Whatever text the file holds is never read."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from pypdfium2 import PdfDocument, PdfiumError, raw

from ..parser.auto.pdf import refusals as pdf_refusals
from ..parser.auto.pdf.sheets import open_document, open_sheet
from ..parser.auto.pdf.streams import check_streams
from .grey import WORKING_PIXELS, Picture, scale_for
from .messages import LONGEST_PAGE_SIDE, MOST_PAGES, MOST_PIXELS
from .refusals import refusal


def pages_of(data: bytes) -> Iterator[Picture]:
    with open_document(data) as document:
        if len(document) > MOST_PAGES:
            raise refusal("too_many_scanned_pages")
        numbers = range(1, len(document) + 1)
        for number in numbers:
            _check_sizes(document, number)
        check_streams(document)
        for number in numbers:
            yield _draw(document, number)


def _check_sizes(document: PdfDocument, number: int) -> None:
    try:
        with closing(document[number - 1]) as page:
            width, height = map(math.ceil, page.get_size())
            sizes = [image.get_px_size() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    except PdfiumError:
        raise pdf_refusals.refusal("damaged_pdf", number) from None
    if max(width, height) > LONGEST_PAGE_SIDE:
        raise refusal("page_too_large", number, width=width, height=height)
    for width, height in sizes:
        if width * height > MOST_PIXELS:
            raise refusal("picture_too_large", number, width=width, height=height)


def _draw(document: PdfDocument, number: int) -> Picture:
    with open_sheet(document, number) as sheet:
        scale = scale_for(sheet.width, sheet.height, WORKING_PIXELS)
        with closing(sheet.page.render(scale, grayscale=True)) as bitmap:
            pixels = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
        return Picture(pixels, sheet.width * sheet.height)
