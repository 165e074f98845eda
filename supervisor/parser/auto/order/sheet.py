"""From bytes to rows of cells, as a spreadsheet would show them."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, islice
from typing import Any

from ...model import RowCite, SheetCite
from ...refusal import Refusal, invalid_csv, malformed_csv, over_limit, quote
from ..decoding import decode

CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257"]
DELIMITERS = ",;\t|"
MAX_ROWS = 20_000
MAX_FILLED_ROWS = 3 * MAX_ROWS  # Titles, notes and totals are not items, but take time too.
MAX_COLUMNS = 500

_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook (XLSX or ODS) or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive",
}
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_BLANKS = " \t\r\n\x1a\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: list[str]
    sheet: str | None = None  # None in a CSV. The one sheet of an HTML table has an empty name.

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def cite(self) -> RowCite:
        return SheetCite(self.number, self.sheet) if self.sheet else RowCite(self.number)

    @property
    def place(self) -> str:
        """For a message."""
        row = f"row {self.number}"
        return f"sheet {quote(self.sheet)}, {row}" if self.sheet else row

    def ends_before(self, column: int) -> bool:
        """A line of a CSV can be short. A workbook's row has every column."""
        return self.sheet is None and len(self.cells) <= column

    def invalid(self, reason: str, message: str, **extra: Any) -> Refusal:
        sheet = {"sheet": self.sheet} if self.sheet else {}
        return invalid_csv(reason, message, **sheet, row=self.number, **extra)

    def refusal(self, column: int, reason: str, complaint: str) -> Refusal:
        cell = f"{column_name(column)}{self.number}"
        return self.invalid(reason, f"The order, {self.place}, cell {cell}: {complaint}", cell=cell)


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty."""

    titles: list[Row]
    header: Row
    body: list[Row]

    @cached_property
    def filled_columns(self) -> frozenset[int]:
        found: set[int] = set()
        for row in self.body:
            found.update(compress(count(), row.cells))
        return frozenset(found)

    def row(self, number: int) -> Row:
        return self.body[bisect_left(self.body, number, key=lambda row: row.number)]

    def filled(self, column: int) -> list[str]:
        """A column's cells that are not empty."""
        cells = (row.cells[column] for row in self.body if column < len(row.cells))
        return list(filter(None, cells)) if column in self.filled_columns else []


def column_name(column: int) -> str:
    before, letter = divmod(column, 26)
    return (column_name(before - 1) if before else "") + chr(ord("A") + letter)


def too_many_rows() -> Refusal:
    return over_limit("too_many_rows", f"The order has more than {MAX_ROWS:,} rows. Split it.")


def read_lines(data: bytes, invoice_text: Sequence[str]) -> tuple[list[str], str]:
    """The file's lines, and the delimiters to try on them."""
    text, delimiters = _decode(data, _code_page(invoice_text)), DELIMITERS
    if declared := _DECLARED_DELIMITER.match(text):
        # Excel hides this line, so it is not counted as a row.
        text, delimiters = text[declared.end() :], declared[1] + DELIMITERS
    return io.StringIO(text, newline="").readlines(), delimiters


def sheet_under(header: Row, filled: Iterable[Row]) -> Sheet:
    rows = list(islice(filled, MAX_FILLED_ROWS + 1))
    if len(rows) > MAX_FILLED_ROWS:
        raise too_many_rows()
    titles = [row for row in rows if row.number < header.number]
    return Sheet(titles, header, [row for row in rows if row.number > header.number])


def _code_page(invoice_text: Sequence[str]) -> str:
    """The one that spells the invoice's letters, since it is to those that the order's are held.

    An order has too little prose to choose among them: Spanish passes for Czech.
    """
    letters = "".join(filter(str.isalpha, set("".join(invoice_text))))
    return max(CODE_PAGES, key=lambda page: len(letters.encode(page, "ignore")))


def _decode(data: bytes, code_page: str) -> str:
    for signature, name in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise invalid_csv("not_csv", f"The order is {name}. Save its table as CSV UTF-8.")
    text = decode(data, code_page)
    if text is None:
        message = "The order is not text in a known encoding. Save it as CSV UTF-8."
        raise invalid_csv("not_text", message)
    return text


def filled_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = start = 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                # A stray quote does no harm within a line, but across lines it swallows rows.
                record = lines[start : reader.line_num]
                next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
            number, start = number + 1, reader.line_num
            if any(cells) and any(cells := [cell and unwrap(cell) for cell in cells]):
                yield Row(number, cells)
    except csv.Error as error:
        raise malformed_csv(number + 1, error) from None


def unwrap(cell: str) -> str:
    """A cell without its padding, or what made a spreadsheet keep it as text."""
    cell = cell.strip(_BLANKS)
    if cell[:2] == '="' and cell[2:].endswith('"') and '"' not in cell[2:-1]:
        return cell[2:-1].strip(_BLANKS)
    return cell[1:] if cell[:1] == "'" and "'" not in cell[1:] else cell
