"""Opening a document and its pages in PDFium, and drawing them."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, PdfTextPage, raw

from .annotations import NamedStamp, survey
from .refusals import refusal

MAX_PAGES = 100
HEADER_WITHIN = 1024
PIXEL_BYTES = 4
DIRECTION_SAMPLES = 100
# With less of its text upright than this, as when only a footer is, a page lies on its side.
LEAST_UPRIGHT = 0.1
# The direction that is to the right on display, in the page's own space, by quarter turns.
RIGHTWARD = ((1, 0), (0, 1), (-1, 0), (0, -1))


@dataclass(frozen=True)
class Sheet:
    """An open page, turned so that its text is upright."""

    page: PdfPage
    text: PdfTextPage
    width: float
    height: float
    named_stamps: tuple[NamedStamp, ...]

    def axes(self) -> tuple[int, int, float, float]:
        """(c, s, x0, y0): the point (x, y) shows at (cx + sy - x0, sx - cy - y0)."""
        c, s = RIGHTWARD[self.page.get_rotation() // 90]
        left, bottom, right, top = self.page.get_bbox()
        corners = ((left, bottom), (right, top))
        return c, s, min(c * x + s * y for x, y in corners), min(s * x - c * y for x, y in corners)

    def pixels(self, scale: float, most: int) -> tuple[int, int]:
        """A picture's width and height at `scale` pixels a point, or less to stay within `most`."""
        scale = min(scale, math.sqrt(most / (self.width * self.height)))
        return math.ceil(self.width * scale), math.ceil(self.height * scale)

    def draw(self, width: int, height: int) -> bytearray:
        """Rows of red, green, blue and an unused byte, on white paper."""
        canvas = bytearray(b"\xff") * (width * height * PIXEL_BYTES)
        memory = ctypes.byref(ctypes.c_char.from_buffer(canvas))
        bitmap = raw.FPDFBitmap_CreateEx(
            width, height, raw.FPDFBitmap_BGRx, memory, width * PIXEL_BYTES
        )
        flags = raw.FPDF_REVERSE_BYTE_ORDER
        raw.FPDF_RenderPageBitmap(bitmap, self.page, 0, 0, width, height, 0, flags)
        raw.FPDFBitmap_Destroy(bitmap)
        return canvas


@contextmanager
def open_document(data: bytes) -> Iterator[PdfDocument]:
    if b"%PDF-" not in data[:HEADER_WITHIN]:
        raise refusal("not_pdf")
    # PDFium would make do with the objects that it finds, or with an earlier revision.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise refusal("damaged_pdf")
    try:
        document = PdfDocument(data)
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise refusal("password" if locked else "damaged_pdf") from None
    with closing(document):
        if len(document) > MAX_PAGES:
            raise refusal("too_many_pages", count=len(document), limit=MAX_PAGES)
        _draw_fields_afresh(document)
        yield document


def _draw_fields_afresh(document: PdfDocument) -> None:
    """Have each page redraw, as it is opened, the form fields that a viewer would redraw.

    PDFium runs a form's scripts only if it is given a platform for them, and this gives it none.
    """
    if document.get_formtype() != raw.FORMTYPE_NONE:
        document.init_forms(raw.FPDF_FORMFILLINFO(version=2, xfa_disabled=True))


@contextmanager
def open_sheet(document: PdfDocument, number: int) -> Iterator[Sheet]:
    try:
        page, named_stamps = _with_annotations(document, number - 1)
        with closing(page):
            text = page.get_textpage()
            if (rotation := _upright_rotation(page, text)) != page.get_rotation():
                text.close()
                page.set_rotation(rotation)
                text = page.get_textpage()
            width, height = page.get_size()
            if min(width, height) < 1:
                raise refusal("damaged_pdf", number)
            yield Sheet(page, text, width, height, named_stamps)
    except PdfiumError:
        raise refusal("damaged_pdf", number) from None


def _with_annotations(document: PdfDocument, index: int) -> tuple[PdfPage, tuple[NamedStamp, ...]]:
    """Filled fields, and notes that show or cover text, become part of the page's content."""
    page = document[index]
    has_more_than_links, stamps = survey(page)
    if not has_more_than_links:
        return page, stamps
    with closing(page):
        # Flattening takes a page that inherits its boxes for a Letter page.
        box = page.get_bbox()
        page.set_mediabox(*box)
        page.set_cropbox(*box)
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return document[index], stamps


def _upright_rotation(page: PdfPage, text: PdfTextPage) -> int:
    count, matrix = text.count_chars(), raw.FS_MATRIX()
    rotations: Counter[int] = Counter()
    for index in range(0, count, count // DIRECTION_SAMPLES + 1):
        if not raw.FPDFText_IsGenerated(text, index):
            raw.FPDFText_GetMatrix(text, index, matrix)
            sign = math.copysign(1, raw.FPDFText_GetFontSize(text, index))
            angle = math.degrees(math.atan2(sign * matrix.b, sign * matrix.a))
            rotations[round(angle / 10) * 10 % 360] += 1
    shown: int = page.get_rotation()
    if rotations[shown] >= LEAST_UPRIGHT * rotations.total():
        return shown
    return max((shown, 0, 90, 180, 270), key=rotations.__getitem__)
