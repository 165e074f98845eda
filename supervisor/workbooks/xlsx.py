"""Excel's workbooks since 2007.

They are read with lxml, because a cell's value, format and formula are all needed. calamine gives
no formats, and openpyxl gives either values or formulas, and no merged cells when it streams.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from .archive import Archive
from .cells import EMPTY, ERROR, UNCALCULATED, boolean_cell, text_cell
from .formats import Format, read_format
from .grid import Grid
from .numbers import DAY_ZERO, DAY_ZERO_1904, number_cell
from .refusals import damaged, not_a_workbook
from .xml import Element, attributes, elements, name_of, parent_of

# The formats that a file need not spell out. Their currency is the viewer's own, so it is left out.
_BUILT_IN = {
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00"),
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)), "d"),
}
_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


def read_xlsx(archive: Archive, grid: Grid) -> None:
    path = next((to for _, kind, to in _relations(archive, "") if kind == "officeDocument"), "")
    if path.endswith(".bin"):
        raise not_a_workbook("a binary Excel workbook (.xlsb)")
    book = _Book(archive, path)
    if not book.sheets:
        raise not_a_workbook("an Office document without sheets, such as a Word file")
    for name, is_hidden, part in book.sheets:
        grid.begin_sheet(name, hidden=is_hidden)
        if not is_hidden:
            _read_sheet(elements(archive.open(part), "row", "mergeCell"), book, grid)


def _relations(archive: Archive, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, the kind and the path of each part that this one refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing in archive:
        for _, relation in elements(archive.open(listing), "Relationship"):
            target = posixpath.normpath(posixpath.join(folder, relation.get("Target", "")))
            yield relation.get("Id", ""), posixpath.basename(relation.get("Type", "")), target


class _Book:
    """What a workbook's sheets share."""

    def __init__(self, archive: Archive, path: str) -> None:
        relations = list(_relations(archive, path))
        parts = {key: target for key, _, target in relations}
        self.sheets: list[tuple[str, bool, str]] = []
        self._day_zero, self._is_calculated = DAY_ZERO, True
        for name, element in elements(archive.open(path), "sheet", "workbookPr", "calcPr"):
            given = attributes(element)
            if name == "sheet":
                is_hidden = given.get("state", "visible") != "visible"
                self.sheets.append((_unescaped(given["name"]), is_hidden, parts[given["id"]]))
            elif given.get("date1904") in _TRUE:
                self._day_zero = DAY_ZERO_1904
            elif given.get("fullCalcOnLoad") in _TRUE:
                self._is_calculated = False
        self._strings: list[str] = []
        self._formats: dict[str, Format] = {}
        for _, kind, part in relations:
            if kind == "sharedStrings" and part in archive:
                self._strings = [_string(each) for _, each in elements(archive.open(part), "si")]
            elif kind == "styles" and part in archive:
                self._formats = _formats(elements(archive.open(part), "numFmts", "cellXfs"))

    def cell(self, element: Element) -> str:
        kind, value, has_formula = element.get("t", "n"), None, False
        for child in element:
            name = name_of(child)
            if name == "is":
                return _string(child)
            if name == "v":
                value = child.text or ""
            has_formula = has_formula or name == "f"
        if has_formula:
            # A library that cannot calculate writes a stand-in, and asks Excel to do it.
            stand_in = not self._is_calculated and value in ("", "0", "0.0")
            if stand_in or value is None or (not value and kind != "str"):
                return UNCALCULATED
        if not value or value.isspace():
            return EMPTY
        if kind == "n":
            shown_as = self._formats.get(element.get("s", "0"), Format())
            return number_cell(value, shown_as, self._day_zero)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return boolean_cell(value in _TRUE)
        return ERROR + value if kind == "e" else text_cell(_unescaped(value))


def _formats(lists: Iterator[tuple[str, Element]]) -> dict[str, Format]:
    """By the number of the style that has each."""
    codes, used = dict(_BUILT_IN), []
    for name, children in lists:
        for child in children:
            number = int(child.get("numFmtId", "0"))
            if name == "numFmts":
                codes[number] = child.get("formatCode", "")
            else:
                used.append(number)
    return {str(style): read_format(codes.get(number, "")) for style, number in enumerate(used)}


def _string(element: Element) -> str:
    """Its runs of text, without the hints on how to pronounce them."""
    runs = (run for run in element.iter("{*}t") if name_of(parent_of(run)) != "rPh")
    return text_cell(_unescaped("".join(run.text or "" for run in runs)))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _read_sheet(found: Iterator[tuple[str, Element]], book: _Book, grid: Grid) -> None:
    number = 0
    for name, element in found:
        if name == "mergeCell":
            corners = _REFERENCE.findall(element.get("ref", ""))
            grid.merge_down(_column(corners[0][0]), int(corners[0][1]), int(corners[-1][1]))
            continue
        number, column, cells = int(element.get("r", number + 1)), -1, {}
        for child in element.iterchildren("{*}c"):
            letters = child.get("r", "").rstrip("0123456789")
            column = _column(letters) if letters else column + 1
            if len(child) and (cell := book.cell(child)):
                cells[column] = cell
        grid.add_row(number, cells)


@lru_cache(1024)
def _column(letters: str) -> int:
    if len(letters) > 3 or not letters.isalpha():
        raise damaged()
    before, last = letters[:-1], letters[-1].upper()
    return (_column(before) + 1 if before else 0) * 26 + ord(last) - ord("A")
