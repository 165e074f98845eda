"""Converts one file, in a child that is confined."""

import errno
import os
import re
from contextlib import suppress
from pathlib import Path

from ..tasks.messages import MIB
from . import fonts, links, pages, plain_text, uno
from .library import HERE, Office
from .loading import load, supports
from .messages import PDF_LIMIT, Conversion, Converted, FilterValue, NotConverted, Notice
from .uno import Object, Typed, UnoError

# The more special kinds come first, since they are also of the general kind.
_FILTERS = {
    "text.WebDocument": "writer_web_pdf_Export",
    "text.GlobalDocument": "writer_globaldocument_pdf_Export",
    "text.TextDocument": "writer_pdf_Export",
    "sheet.SpreadsheetDocument": "calc_pdf_Export",
    "presentation.PresentationDocument": "impress_pdf_Export",
    "drawing.DrawingDocument": "draw_pdf_Export",
    "formula.FormulaProperties": "math_pdf_Export",
}
# The filter's other options are each one of LibreOffice's settings too.
_OPTIONS_WITHOUT_SETTING = re.compile(
    r"PageRange|(Tiled)?Watermark\w*|EncryptFile|RestrictPermissions|\w+Password|SinglePageSheets"
)
_RANGE = re.compile(r"([0-9]{1,9})?(?:-([0-9]{1,9})?)?")
_OUTPUT = "output.pdf"
_LEAST_ROOM = MIB


def convert_with(office: Office, request: Conversion) -> Converted:
    _check_ranges(request.page_ranges)
    try:
        converted = _convert(office, request)
    except NotConverted:
        _check_room()
        raise
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise _no_room() from None
    _check_room()
    return converted


def _convert(office: Office, request: Conversion) -> Converted:
    text = plain_text.prepare(request)
    document = load(office, request, text)
    export_filter = next((_FILTERS[kind] for kind in _FILTERS if supports(document, kind)), None)
    if export_filter is None:
        raise NotConverted("unreadable", "LibreOffice cannot print this kind of file.")
    notices = [
        *(text.notices if text else fonts.replaced(office, document)),
        *links.notices(request, document),
        *pages.arrange(document, request),
        *_unknown_options(office, request),
    ]
    if request.update_indexes:
        _update_indexes(document)
    pdf = _export(document, export_filter, request)
    return Converted(pdf, (*notices, *fonts.undrawn(pdf)))


def _check_ranges(ranges: str) -> None:
    for part in ranges.replace(" ", "").split(",") if ranges else ():
        found = _RANGE.fullmatch(part)
        numbers = [int(each) for each in found.groups() if each] if found else []
        if not numbers or 0 in numbers:
            raise NotConverted("page_range", "Write page ranges as in 1-3,5, counting from 1.")


def _unknown_options(office: Office, request: Conversion) -> list[Notice]:
    known = office.settings("Office.Common/Filter/PDF/Export")
    return [
        Notice("option_unused", "This version of LibreOffice does not have that option.", name)
        for name, value in request.export.items()
        if value
        and not _OPTIONS_WITHOUT_SETTING.fullmatch(name)
        and not known.call("container.XNameAccess.hasByName", name)
    ]


def _update_indexes(document: Object) -> None:
    if not document.query("text.XDocumentIndexesSupplier"):
        return
    indexes = list(document.call("text.XDocumentIndexesSupplier.getDocumentIndexes"))
    # An index that grows moves the pages that it points to, so it takes a second round.
    for index in indexes * 2:
        with suppress(UnoError):  # Updating one index can remove another that was inside it.
            index.call("text.XDocumentIndex.update")


def _export(document: Object, export_filter: str, request: Conversion) -> bytes:
    options: dict[str, FilterValue] = dict(request.export)
    if request.page_ranges:
        options["PageRange"] = request.page_ranges
    data = Typed(f"[]{uno.PREFIX}beans.PropertyValue", uno.properties(options))
    arguments = uno.properties({"FilterName": export_filter, "FilterData": data})
    try:
        document.call("frame.XStorable.storeToURL", f"file://{HERE}/{_OUTPUT}", arguments)
    except UnoError:
        if request.page_ranges:
            raise NotConverted("page_range", "The page ranges select no page.") from None
        raise NotConverted(
            "not_exported", "LibreOffice read the file, but could not make a PDF of it."
        ) from None
    if os.path.getsize(_OUTPUT) > PDF_LIMIT:
        raise NotConverted("too_large", f"The PDF is larger than {PDF_LIMIT // MIB} MiB.")
    return Path(_OUTPUT).read_bytes()


def _check_room() -> None:
    """With a full folder LibreOffice may leave out pictures, or fail as if the file were bad."""
    space = os.statvfs(".")
    if space.f_blocks and space.f_bavail * space.f_frsize < _LEAST_ROOM:
        raise _no_room()


def _no_room() -> NotConverted:
    return NotConverted("too_large", "The file unpacks to more than one job may hold in memory.")
