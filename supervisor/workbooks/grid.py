"""Collects the cells that a reader finds, within limits, and writes `sheets.json`."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..tasks.messages import MIB
from .cells import EMPTY, MERGED
from .messages import SHEETS_LIMIT
from .refusals import damaged, too_large

MAX_SHEETS = 500
MAX_FILLED_ROWS = 100_000
MAX_CELLS = 2_000_000  # With the empty ones to their left. The largest CSV can hold as many.
MAX_CHARACTERS = 12_000_000
LAST_COLUMN = 16_383


@dataclass
class _Sheet:
    name: str
    hidden: bool
    rows: dict[int, list[str]] = field(default_factory=dict)
    merges: list[tuple[int, int, int]] = field(default_factory=list)


class Grid:
    """Rows count from 1 and columns from 0. Cells go to the sheet that was begun last."""

    def __init__(self) -> None:
        self._sheets: list[_Sheet] = []
        self._known: dict[str, str] = {EMPTY: EMPTY}  # So that equal cells share their memory.
        self._rows = self._cells = self._characters = 0

    def begin_sheet(self, name: str, *, hidden: bool = False) -> None:
        if len(self._sheets) == MAX_SHEETS:
            raise too_large(f"has more than {MAX_SHEETS} sheets")
        self._sheets.append(_Sheet(name, hidden))

    def add_row(self, number: int, cells: Mapping[int, str], repeats: int = 1) -> None:
        """`cells` are those that are not empty, by column."""
        if not cells:
            return
        if number < 1 or repeats < 1 or min(cells) < 0:
            raise damaged()
        width = max(cells) + 1
        check_width(width)
        self._count(repeats, repeats * width, repeats * sum(map(len, cells.values())))
        rows = self._sheets[-1].rows
        for at in range(number, number + repeats):
            row = rows.setdefault(at, [])  # Some programs write a row in several pieces.
            row += [EMPTY] * (width - len(row))
            for column, cell in cells.items():
                row[column] = self._known.setdefault(cell, cell)

    def merge_down(self, column: int, top: int, bottom: int) -> None:
        if bottom > top:
            self._sheets[-1].merges.append((column, top, bottom))

    def as_json(self) -> bytes:
        for sheet in self._sheets:
            self._mark_merged(sheet)
        places = {cell: place for place, cell in enumerate(dict.fromkeys([*self._known, MERGED]))}
        sheets = [
            {
                "name": sheet.name,
                "hidden": sheet.hidden,
                "rows": [[at, *map(places.get, sheet.rows[at])] for at in sorted(sheet.rows)],
            }
            for sheet in self._sheets
        ]
        whole = {"cells": list(places), "sheets": sheets}
        data = json.dumps(whole, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        if len(data) > SHEETS_LIMIT:
            raise too_large(f"holds more than {SHEETS_LIMIT // MIB} MiB of text")
        return data

    def _mark_merged(self, sheet: _Sheet) -> None:
        numbers = sorted(sheet.rows)
        for column, top, bottom in sheet.merges:
            if any(sheet.rows.get(top, [])[column : column + 1]):
                for at in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                    row = sheet.rows[at]
                    missing = max(0, column + 1 - len(row))
                    self._count(0, missing + 1, 0)
                    row += [EMPTY] * missing
                    row[column] = row[column] or MERGED

    def _count(self, rows: int, cells: int, characters: int) -> None:
        self._rows += rows
        self._cells += cells
        self._characters += characters
        if self._rows > MAX_FILLED_ROWS:
            raise too_large(f"has more than {MAX_FILLED_ROWS:,} rows that are not empty")
        check_cells(self._cells)
        if self._characters > MAX_CHARACTERS:
            raise too_large(f"holds more than {MAX_CHARACTERS:,} characters")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large(f"has more than {MAX_CELLS:,} cells")


def check_width(columns: int) -> None:
    if columns > LAST_COLUMN + 1:
        raise too_large(f"has more than {LAST_COLUMN + 1:,} columns")
