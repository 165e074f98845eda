"""Reads each page's visible words, and refuses a document whose pages cannot be trusted."""

from dataclasses import replace

from ..words import Page
from .glyphs import UNMAPPED, read_runs
from .ink import contents_of, keep_visible
from .refusals import refusal
from .sheets import Sheet, open_document, open_sheet
from .spelling import spell
from .stamps import named_stamps, slanted_stamps, without_watermarks
from .streams import check_streams

SCAN_COVERS = 0.5  # Of the page.
STAMP_WORDS = 5  # What a scanner may print on its picture.
MOST_UNMAPPED = 0.3  # Of a page's characters. Icons and bullets stay far below it.


def read_pages(data: bytes) -> list[Page]:
    """Every page, blank ones too. Raises `Refusal`."""
    pages: list[Page] = []
    first_picture = None
    with open_document(data) as document:
        check_streams(document)
        for number in range(1, len(document) + 1):
            with open_sheet(document, number) as sheet:
                page, pictured = _read(sheet, number)
            page = replace(page, is_pictured=pictured >= SCAN_COVERS)
            _check(page, follows_text=any(earlier.words for earlier in pages))
            pages.append(page)
            if pictured and first_picture is None:
                first_picture = number
    if not any(page.words for page in pages):
        raise refusal("scan", first_picture) if first_picture else refusal("no_text", 1)
    return pages


def _read(sheet: Sheet, number: int) -> tuple[Page, float]:
    """The page, and the share of it that images cover."""
    runs, slanted = read_runs(sheet)
    contents = contents_of(sheet)
    upright = contents.texts - {glyph.source for glyph in slanted}
    shown, hidden = keep_visible(sheet, runs, upright)
    shown, watermarks = without_watermarks(shown)
    stamps = (*watermarks, *slanted_stamps(sheet, slanted), *named_stamps(sheet))
    page = Page(number, sheet.width, sheet.height, tuple(spell(shown)), len(spell(hidden)), stamps)
    return page, contents.image_area / (sheet.width * sheet.height)


def _check(page: Page, *, follows_text: bool) -> None:
    is_mostly_hidden = page.hidden_words > 3 * len(page.words)
    if page.is_pictured and (len(page.words) <= STAMP_WORDS or is_mostly_hidden):
        if follows_text:  # An attachment. Were it to hold items, the total would not prove.
            return
        raise refusal("scan", page.number)
    if page.hidden_words and not page.words:
        raise refusal("hidden_text", page.number)
    text = "".join([word.text for word in page.words])
    if text.count(UNMAPPED) > MOST_UNMAPPED * len(text):
        raise refusal("unmapped_text", page.number)
