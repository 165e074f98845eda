"""SpreadsheetML, the XML format of Excel 2003. ERP systems often name such a file .xls."""

from datetime import datetime
from typing import IO

from .cells import EMPTY, ERROR, UNCALCULATED, boolean_cell, text_cell
from .formats import Format, read_format
from .grid import Grid
from .numbers import date_cell, number_cell
from .xml import Element, attributes, elements, events, name_of, parent_of

# Formats that have a name in place of a code. Any other such name is the plain format.
_NAMED = {
    **dict.fromkeys(("Fixed", "Standard", "Currency"), "0.00"),
    **dict.fromkeys(("General Number", "Scientific", "Yes/No", "True/False", "On/Off"), ""),
    "Euro Currency": "0.00 €",
    "Percent": "0.00%",
}


def read_xml2003(source: IO[bytes], grid: Grid) -> None:
    formats: dict[str, Format] = {}
    column_styles: list[tuple[range, str]] = []
    # Whether a sheet is hidden is said only after its rows.
    hidden = _hidden_sheets(source)
    source.seek(0)
    number, column, is_hidden = 0, 0, False
    for event, name, element in events(source, "Style", "Worksheet", "Column", "Row"):
        if (event == "start") != (name == "Worksheet"):
            continue
        given = attributes(element)
        if name == "Style":
            formats[given["ID"]] = _format(element) or formats.get(
                given.get("Parent", ""), Format()
            )
        elif name == "Worksheet":
            number, column, column_styles, is_hidden = 0, 0, [], given["Name"] in hidden
            grid.begin_sheet(given["Name"], hidden=is_hidden)
        elif name == "Column":
            first = int(given.get("Index", column + 1))
            column = first + int(given.get("Span", 0))
            column_styles.append((range(first - 1, column), given.get("StyleID", "")))
        elif not is_hidden:
            number = int(given.get("Index", number + 1))
            cells = {}
            for at, cell, own in _placed_cells(element):
                inherited = (style for columns, style in column_styles if at in columns)
                style = own.get("StyleID") or given.get("StyleID") or next(inherited, "")
                if text := _cell(cell, "Formula" in own, formats.get(style, Format())):
                    cells[at] = text
                    grid.merge_down(at, number, number + int(own.get("MergeDown", 0)))
            grid.add_row(number, cells)
            number += int(given.get("Span", 0))


def _hidden_sheets(source: IO[bytes]) -> set[str]:
    return {
        attributes(parent_of(parent_of(element))).get("Name", "")
        for name, element in elements(source, "Visible", "Row")
        if name == "Visible" and "Hidden" in (element.text or "")
    }


def _format(style: Element) -> Format | None:
    for element in style.iterchildren("{*}NumberFormat"):
        code = attributes(element).get("Format", "")
        return read_format(_NAMED.get(code, code))
    return None


def _placed_cells(row: Element) -> list[tuple[int, Element, dict[str, str]]]:
    placed, position = [], 0
    for element in row.iterchildren("{*}Cell"):
        given = attributes(element)
        position = int(given.get("Index", position + 1))
        placed.append((position - 1, element, given))
        position += int(given.get("MergeAcross", 0))
    return placed


def _cell(element: Element, is_formula: bool, shown_as: Format) -> str:
    data = next((child for child in element if name_of(child) == "Data"), None)
    kind = None if data is None else attributes(data).get("Type")
    text = "" if data is None else "".join(data.itertext()).strip()
    if not text:
        return UNCALCULATED if is_formula and kind != "String" else EMPTY
    match kind:
        case "Number":
            return number_cell(text, shown_as)
        case "DateTime":
            return date_cell(datetime.fromisoformat(text))
        case "Boolean":
            return boolean_cell(text == "1")
    return ERROR + text if kind == "Error" else text_cell(text)
