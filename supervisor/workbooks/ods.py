"""OpenDocument spreadsheets, as LibreOffice saves them.

They are read with lxml, row by row. The libraries for this format load the whole document, which
takes more memory than a task has.
"""

from datetime import datetime
from functools import lru_cache
from typing import IO

from .archive import Archive
from .cells import ERROR, UNCALCULATED, boolean_cell, text_cell
from .grid import Grid, check_width
from .numbers import date_cell, number_cell
from .refusals import encrypted, not_a_workbook
from .shown import format_shown
from .xml import Element, attributes, elements, events, name_of

MANIFEST = "META-INF/manifest.xml"
MOST_SPACES = 100  # In a run that is written as a count.

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def read_ods(archive: Archive, grid: Grid) -> None:
    if MANIFEST in archive and any(elements(archive.open(MANIFEST), "encryption-data")):
        raise encrypted()
    read_content(archive.open("content.xml"), grid)


def read_content(source: IO[bytes], grid: Grid) -> None:
    hidden_styles: set[str] = set()
    number, is_read, has_sheets = 1, False, False
    for event, name, element in events(source, "table-properties", "table", "table-row"):
        if name == "table-row":
            if event == "end" and is_read:
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                grid.add_row(number, _cells(element, number, grid), repeats)
                number += repeats
        elif name == "table-properties":
            if element.get(f"{_TABLE}display") == "false":
                hidden_styles.add(attributes(element.getparent())["name"])
        elif name_of(element.getparent()) == "spreadsheet":
            is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            number, is_read, has_sheets = 1, event == "start" and not is_hidden, True
            if event == "start":
                grid.begin_sheet(element.get(f"{_TABLE}name", ""), hidden=is_hidden)
    if not has_sheets:
        raise not_a_workbook("an OpenDocument file without sheets, such as a text document")


def _cells(row: Element, number: int, grid: Grid) -> dict[int, str]:
    column, cells = 0, dict[int, str]()
    for element in row:
        given = dict(element.items())
        repeats = int(given.get(f"{_TABLE}number-columns-repeated", 1))
        # A cell that a merged one covers may still hold a value, which nobody sees.
        if element.tag == f"{_TABLE}table-cell" and (cell := _cell(element, given)):
            check_width(column + repeats)
            for each in range(column, column + repeats):
                cells[each] = cell
            if height := given.get(f"{_TABLE}number-rows-spanned"):
                grid.merge_down(column, number, number + int(height) - 1)
        column += repeats
    return cells


def _cell(element: Element, given: dict[str, str]) -> str:
    paragraphs = [_text(child) for child in element if child.tag == f"{_TEXT}p"]
    shown, kind = "\n".join(paragraphs), given.get(f"{_OFFICE}value-type")
    is_formula = f"{_TABLE}formula" in given
    if given.get(f"{_CALC}value-type") == "error":
        return ERROR + shown
    if is_formula and shown.startswith(("#", "Err:")) and shown.strip("#0123456789"):
        return ERROR + shown  # Other programs than LibreOffice do not mark an error as such.
    if kind in ("float", "currency", "percentage") and (value := given.get(f"{_OFFICE}value")):
        return _number(value, shown, kind == "percentage", given.get(f"{_OFFICE}currency"))
    if kind == "date" and (value := given.get(f"{_OFFICE}date-value")):
        return date_cell(datetime.fromisoformat(value)) if value[0] in "12" else text_cell(value)
    if kind == "boolean" and (value := given.get(f"{_OFFICE}boolean-value")):
        return boolean_cell(value.lower() == "true")
    text = given.get(f"{_OFFICE}string-value")
    if is_formula and text is None and not (paragraphs and kind in (None, "string", "time")):
        return UNCALCULATED
    return text_cell(shown or text)


@lru_cache(4096)
def _number(value: str, shown: str, percent: bool, currency: str | None) -> str:
    shown_as = format_shown(float(value) * (100 if percent else 1), shown)
    if percent:
        shown_as = shown_as._replace(before="", after="%", percent=True)
    elif currency and not (shown_as.before or shown_as.after):
        shown_as = shown_as._replace(after=f" {currency}")
    return number_cell(value, shown_as)


def _text(element: Element) -> str:
    text: str = element.text or ""
    for child in element:
        count = min(int(child.get(f"{_TEXT}c", 1)), MOST_SPACES)
        text += _SPACES.get(name_of(child), "") * count + _text(child) + (child.tail or "")
    return text
