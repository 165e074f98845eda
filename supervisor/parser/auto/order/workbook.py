"""From `sheets.json` to the rows of each sheet."""

import json

from ....workbooks import cells
from .sheet import Row, unwrap
from .stored import NOT_CALCULATED, MergedBlank, NoValue, StoredNumber


def read_workbook(sheets: bytes) -> tuple[list[tuple[str, list[Row]]], list[str]]:
    """The name and the filled rows of each visible sheet, and the names of the hidden ones."""
    book = json.loads(sheets)
    known = [_cell(cell[:1], cell[1:]) for cell in book.pop("cells")]
    visible, hidden = [], []
    for sheet in book["sheets"]:
        name = sheet["name"]
        if sheet["hidden"]:
            hidden.append(name)
        else:
            rows = (Row(at, [known[p] for p in places], name) for at, *places in sheet.pop("rows"))
            visible.append((name, [row for row in rows if any(row.cells)]))
    return visible, hidden


def _cell(kind: str, text: str) -> str:
    match kind:
        case cells.NUMBER:
            return StoredNumber(text)
        case cells.ERROR:
            return NoValue(text or "#ERROR")
        case cells.UNCALCULATED:
            return NOT_CALCULATED
        case cells.MERGED:
            return MergedBlank()
    return unwrap(text)
