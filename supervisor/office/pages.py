"""Changes the pages of an open document as the request asks."""

from . import plain_text
from .loading import filter_of, supports
from .messages import Conversion, Notice
from .uno import Object

_UNITS_PER_INCH = 2540
_WIDEST_COLUMN, _COLUMN_SLACK = 8000, 150
_AT_THE_TOP, _COUNT = 1, 3  # As LibreOffice numbers an alignment and a function.


def arrange(document: Object, request: Conversion) -> list[Notice]:
    if supports(document, "text.WebDocument"):
        # Laid out for a screen, its first page is exported blank.
        view = document.call("frame.XModel.getCurrentController")
        view.call("view.XViewSettingsSupplier.getViewSettings")["ShowOnlineLayout"] = False
    is_workbook = supports(document, "sheet.SpreadsheetDocument")
    if is_workbook and filter_of(document) == plain_text.CSV_FILTER:
        for style in _page_styles(document):
            style["HeaderIsOn"] = False  # It would show a sheet's name, and a CSV file has none.
        _wrap_cells(document)
    if is_workbook and request.export.get("SinglePageSheets"):
        reason = "Each sheet is one page, which is as large as its content."
        return _unused(request, reason) + _scrolling(document, request) + _whole_sheets(document)
    if not request.landscape and not request.paper:
        return []
    if is_workbook or document.query("text.XTextDocument"):
        for style in _page_styles(document):
            _resize(style, request)
        return []
    notices = _unused(request, "Slides and drawings keep the size that they were made in.")
    if _is_wide(document):
        return [notice for notice in notices if notice.target != "landscape"]
    return notices


def _page_styles(document: Object) -> list[Object]:
    families = document.call("style.XStyleFamiliesSupplier.getStyleFamilies")
    return list(families.call("container.XNameAccess.getByName", "PageStyles"))


def _used_cells(sheet: Object) -> Object:
    used: Object = sheet.call("sheet.XSpreadsheet.createCursor")
    used.call("sheet.XUsedAreaCursor.gotoEndOfUsedArea", True)
    return used


def _whole_sheets(document: Object) -> list[Notice]:
    """Gives an empty sheet a blank cell, or its page would have no height. Names hidden ones."""
    notices = []
    for sheet in document.call("sheet.XSpreadsheetDocument.getSheets"):
        shown = _used_cells(sheet).call("sheet.XSheetOperation.computeFunction", _COUNT)
        first = sheet.call("table.XCellRange.getCellByPosition", 0, 0)
        if not shown and not first.call("table.XCell.getFormula"):
            first.call("text.XTextRange.setString", " ")
        if not sheet["IsVisible"]:
            message = "This sheet is hidden, but is printed, as each sheet becomes one page."
            notices.append(Notice("print_differs", message, sheet.call("container.XNamed.getName")))
    return notices


def _wrap_cells(document: Object) -> None:
    """A cell that is wider than its column or than the page would be cut off."""
    used = _used_cells(next(iter(document.call("sheet.XSpreadsheetDocument.getSheets"))))
    for column in used.call("table.XColumnRowRange.getColumns"):
        column["Width"] = min(column["Width"] + _COLUMN_SLACK, _WIDEST_COLUMN)
    used["IsTextWrapped"], used["VertJustify"] = True, _AT_THE_TOP


def _resize(style: Object, request: Conversion) -> None:
    width, height = style["Width"], style["Height"]
    if request.paper:
        width, height = (round(inches * _UNITS_PER_INCH) for inches in request.paper)
    if request.landscape:
        width, height = max(width, height), min(width, height)
    style["IsLandscape"] = width > height
    style["Width"], style["Height"] = width, height


def _is_wide(document: Object) -> bool:
    if not document.query("drawing.XDrawPagesSupplier"):
        return False
    pages = document.call("drawing.XDrawPagesSupplier.getDrawPages")
    return all(page["Width"] >= page["Height"] for page in pages)


def _scrolling(document: Object, request: Conversion) -> list[Notice]:
    """An encrypted workbook could not be scrolled back before it was loaded."""
    if not request.password or not filter_of(document).endswith("XML"):
        return []
    reason = "In an encrypted workbook, a sheet that was saved scrolled starts where it was left."
    return [Notice("option_unused", reason, "SinglePageSheets")]


def _unused(request: Conversion, reason: str) -> list[Notice]:
    asked = {"landscape": request.landscape, "paper": request.paper}
    return [Notice("option_unused", reason, name) for name, value in asked.items() if value]
