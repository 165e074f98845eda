"""OpenDocument spreadsheets, as LibreOffice saves them.

They are read with lxml, row by row. Loading the whole document, as the libraries for this format
do, takes more memory than a task has.
"""

from datetime import datetime
from typing import IO

from .archive import Archive
from .cells import EMPTY, ERROR, UNCALCULATED, boolean_cell, text_cell
from .formats import Format
from .grid import LAST_COLUMN, Grid, check_width
from .numbers import date_cell, number_cell
from .ods_styles import STYLES, Styles
from .refusals import encrypted, not_a_workbook
from .xml import Element, elements, events, name_of, parent_of

MANIFEST = "META-INF/manifest.xml"
MOST_SPACES = 100  # In a run that is written as a count.

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def read_ods(archive: Archive, grid: Grid) -> None:
    if MANIFEST in archive and list(elements(archive.open(MANIFEST), "encryption-data")):
        raise encrypted()
    styles = Styles()
    if "styles.xml" in archive:
        for _, style in elements(archive.open("styles.xml"), *STYLES):
            styles.add(style)
    read_content(archive.open("content.xml"), styles, grid)


def read_content(source: IO[bytes], styles: Styles, grid: Grid) -> None:
    table, has_sheets = None, False
    for event, name, element in events(source, *STYLES, "table", "table-column", "table-row"):
        if name == "table" and name_of(parent_of(element)) == "spreadsheet":
            table, has_sheets = None, True
            if event == "start":
                is_hidden = element.get(f"{_TABLE}style-name") in styles.of_hidden_sheets
                grid.begin_sheet(element.get(f"{_TABLE}name", ""), hidden=is_hidden)
                table = None if is_hidden else _Table(styles, grid)
        elif event == "end" and name in STYLES:
            styles.add(element)
        elif event == "end" and table and name == "table-column":
            table.add_columns(element)
        elif event == "end" and table and name == "table-row":
            table.add_rows(element)
    if not has_sheets:
        raise not_a_workbook("an OpenDocument file without sheets, such as a text document")


class _Table:
    """One element may stand for many rows or columns that are alike."""

    def __init__(self, styles: Styles, grid: Grid) -> None:
        self._styles, self._grid = styles, grid
        self._column_styles: dict[int, str] = {}
        self._number = 1

    def add_columns(self, element: Element) -> None:
        first = len(self._column_styles)
        end = first + int(element.get(f"{_TABLE}number-columns-repeated", 1))
        style = element.get(f"{_TABLE}default-cell-style-name", "")
        self._column_styles |= dict.fromkeys(range(first, min(end, LAST_COLUMN + 1)), style)

    def add_rows(self, row: Element) -> None:
        column, cells, number = 0, dict[int, str](), self._number
        row_style = row.get(f"{_TABLE}default-cell-style-name")
        for element in row:
            given = dict(element.items())
            end = column + int(given.get(f"{_TABLE}number-columns-repeated", 1))
            # A cell that a merged one covers may still hold a value, which nobody sees.
            is_seen = element.tag == f"{_TABLE}table-cell"
            if is_seen and (cell := _cell(element, given)) != EMPTY:
                check_width(end)
                style = given.get(f"{_TABLE}style-name", row_style)
                for at in range(column, end):
                    cells[at] = cell or self._number_at(at, style, element, given)
                if height := given.get(f"{_TABLE}number-rows-spanned"):
                    self._grid.merge_down(column, number, number + int(height) - 1)
            column = end
        repeats = int(row.get(f"{_TABLE}number-rows-repeated", 1))
        self._grid.add_row(number, cells, repeats)
        self._number += repeats

    def _number_at(
        self, column: int, style: str | None, cell: Element, given: dict[str, str]
    ) -> str:
        value = given[f"{_OFFICE}value"]
        shown_as = self._styles.format_of(style or self._column_styles.get(column, ""))
        if shown_as is None:  # A program that writes no styles may still show a code's zeros.
            shown = _shown(cell) or ""
            is_padded = value.isdecimal() and shown.lstrip("0") == value
            shown_as = Format(digits=len(shown) if is_padded else 1)
        if given[f"{_OFFICE}value-type"] == "percentage":
            shown_as = shown_as._replace(before="", after="%", percent=True)
        elif not (shown_as.before or shown_as.after) and f"{_OFFICE}currency" in given:
            shown_as = shown_as._replace(after=f" {given[f'{_OFFICE}currency']}")
        return number_cell(value, shown_as)


def _cell(element: Element, given: dict[str, str]) -> str | None:
    """None for a number, whose format may depend on its column."""
    kind, is_formula = given.get(f"{_OFFICE}value-type"), f"{_TABLE}formula" in given
    if given.get(f"{_CALC}value-type") == "error" or (is_formula and _shows_error(element)):
        return ERROR + (_shown(element) or "")
    if kind in ("float", "currency", "percentage") and given.get(f"{_OFFICE}value"):
        return None
    if kind == "date" and (value := given.get(f"{_OFFICE}date-value")):
        return date_cell(datetime.fromisoformat(value)) if value[0] in "12" else text_cell(value)
    if kind == "boolean" and (value := given.get(f"{_OFFICE}boolean-value")):
        return boolean_cell(value.lower() == "true")
    shown, stored = _shown(element), given.get(f"{_OFFICE}string-value")
    if is_formula and stored is None and (shown is None or kind not in (None, "string", "time")):
        return UNCALCULATED
    return text_cell(shown or stored)


def _shows_error(formula: Element) -> bool:
    """Only LibreOffice marks an error as such. `###` and `#17` are none."""
    shown = _shown(formula) or ""
    return shown.startswith(("#", "Err:")) and bool(shown.strip("#0123456789"))


def _shown(cell: Element) -> str | None:
    """Its own paragraphs, and not those of a comment on it."""
    paragraphs = [_text(child) for child in cell if child.tag == f"{_TEXT}p"]
    return "\n".join(paragraphs) if paragraphs else None


def _text(element: Element) -> str:
    text: str = element.text or ""
    for child in element:
        count = min(int(child.get(f"{_TEXT}c", 1)), MOST_SPACES)
        text += _SPACES.get(name_of(child), "") * count + _text(child) + (child.tail or "")
    return text
