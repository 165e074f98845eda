"""Finds the fonts that a document's text asks for, and that LibreOffice has to replace."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .library import Office
from .loading import supports
from .messages import Notice
from .uno import Object, UnoError

_MOST_PIECES, _MOST_FONTS = 500, 10
# A piece of text names three fonts, each for the letters of some scripts.
_LETTERS = {
    "CharFontName": re.compile("[0-9A-Za-z\u00c0-\u052f]"),
    "CharFontNameComplex": re.compile("[\u0590-\u0eff]"),
    "CharFontNameAsian": re.compile("[\u3040-\u9fff\uac00-\ud7af]"),
}
# Each of these has letters as wide as those of the fonts that it replaces, so no line moves.
_EQUIVALENTS = {
    "Liberation Sans": "arial|helvetica|arimo|albany",
    "Liberation Sans Narrow": "arial narrow",
    "Liberation Serif": "times new roman|times|tinos|thorndale",
    "Liberation Mono": "courier new|courier|cousine|cumberland",
    "Carlito": "calibri",
    "Caladea": "cambria",
    "Gelasio": "georgia",
    "OpenSymbol": "symbol|starsymbol|wingdings|wingdings 2|wingdings 3|webdings",
}
_CODE_PAGE = re.compile(" (cyr|ce|tur|greek|baltic)$")  # Old Windows added it to a font's name.
# Before 7.5, LibreOffice embeds only a font's outlines, and a font of emoji has none.
_BLANK_EMOJI = re.compile(rb"/Subtype/TrueType/BaseFont/[A-Z]{6}\+NotoColorEmoji")
_MESSAGE = (
    "The server lacks the font {}, so another was used, and lines and pages may break elsewhere. "
    "Embed it in the file, or install it on the server."
)


def replaced(office: Office, document: Object) -> list[Notice]:
    """Only the start of a long document is searched, as all of it would take too long."""
    names: dict[str, None] = {}
    with suppress(UnoError):
        for piece in filter(None, islice(_pieces(document), _MOST_PIECES)):
            text = piece.call("text.XTextRange.getString")
            names |= {piece[font]: None for font in _LETTERS if _LETTERS[font].search(text)}
    missing = [name for name in names if name and not _can_be_shown(office, name)]
    return [Notice("font_replaced", _MESSAGE.format(name), name) for name in missing[:_MOST_FONTS]]


def undrawn(pdf: bytes) -> list[Notice]:
    if not _BLANK_EMOJI.search(pdf):
        return []
    message = "The file has coloured emoji, which this version of LibreOffice leaves blank."
    return [Notice("print_differs", message)]


def _pieces(document: Object) -> Iterator[Object | None]:
    """Stretches of text with one format each. None stands for work that found no text."""
    if document.query("text.XTextDocument"):
        yield from _in_text(document.call("text.XTextDocument.getText"))
    elif supports(document, "sheet.SpreadsheetDocument"):
        for sheet in document.call("sheet.XSpreadsheetDocument.getSheets"):
            if sheet["IsVisible"]:
                yield from _in_sheet(sheet)
    elif document.query("drawing.XDrawPagesSupplier"):
        for page in document.call("drawing.XDrawPagesSupplier.getDrawPages"):
            yield from _in_shapes(page)


def _in_text(text: Object) -> Iterator[Object | None]:
    for block in _enumerated(text):
        if block.query("text.XTextTable"):
            for name in block.call("text.XTextTable.getCellNames"):
                yield from _in_text(block.call("text.XTextTable.getCellByName", name))
        else:
            yield from _enumerated(block)


def _in_sheet(sheet: Object) -> Iterator[Object | None]:
    for alike in sheet.call("sheet.XUniqueCellFormatRangesSupplier.getUniqueCellFormatRanges"):
        yield next(_enumerated(alike.call("sheet.XSheetCellRanges.getCells")), None)


def _in_shapes(shapes: Object) -> Iterator[Object | None]:
    for shape in shapes:
        yield None
        if shape.query("drawing.XShapes"):
            yield from _in_shapes(shape)
        elif shape.query("text.XText") and not _is_empty_placeholder(shape):
            yield from _in_text(shape)


def _is_empty_placeholder(shape: Object) -> bool:
    """Its text is a prompt for the author, which is not printed."""
    kind = shape.call("drawing.XShapeDescriptor.getShapeType")
    return ".presentation." in kind and bool(shape["IsEmptyPresentationObject"])


def _enumerated(container: Object) -> Iterator[Object]:
    each = container.call("container.XEnumerationAccess.createEnumeration")
    while each and each.call("container.XEnumeration.hasMoreElements"):
        yield each.call("container.XEnumeration.nextElement")


def _can_be_shown(office: Office, name: str) -> bool:
    """A name may list several fonts, of which one is enough."""
    names = [_CODE_PAGE.sub("", each.strip().lower()) for each in name.split(";")]
    equal = (font for font, others in _EQUIVALENTS.items() if {*others.split("|")} & {*names})
    return any(map(office.has_font, (*names, *equal)))
