"""A CSV file as its headings and rows. It is decoded as an order file is."""

import csv
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from ...supervisor.parser.auto.order.sheet import DELIMITERS, column_name, read_lines
from ...supervisor.parser.refusal import Refusal
from ..problems import InvalidRequest

_SAMPLE_ROWS = 50
_PADDING = " \t\r\n\x1a\u00a0\u200b\ufeff"


@dataclass(frozen=True, slots=True)
class Cell:
    row: int  # As a spreadsheet numbers it.
    column: int
    heading: str
    text: str

    def __str__(self) -> str:
        return f"row {self.row}, column {column_name(self.column)} ({self.heading})"

    def refusal(self, complaint: str) -> InvalidRequest:
        return InvalidRequest(f"{self}: {complaint}")


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[dict[str, Cell]]  # By heading. Blank rows are left out.
    titles: list[int]  # The numbers of the rows above the headings that were passed over.


def read_table(data: bytes, encoding: str | None, spelled: Callable[[str], str]) -> Table:
    """`spelled` gives each heading the spelling that it is to go by."""
    lines, delimiters = _lines(data, encoding)
    # One that `sep=` names is used. Else the comma loses a tie, as it is the likeliest in a text.
    declared = delimiters.removesuffix(DELIMITERS)
    delimiter = declared or max(reversed(DELIMITERS), key=lambda each: _fit(lines, each))
    rows = list(_filled_rows(lines, delimiter))
    titles, rows = rows[: (start := _header_index(rows))], rows[start:]
    if len(rows) < 2:
        raise InvalidRequest("It needs a row of headings, and under that a row for each record.")
    (header_row, written), *body = rows
    headings = list(map(spelled, written))
    for column, heading in enumerate(headings):
        if heading and (first := headings.index(heading)) != column:
            twice = f"columns {column_name(first)} and {column_name(column)}"
            raise InvalidRequest(f"row {header_row}: {twice} are both headed {heading!r}.")
    return Table(
        list(filter(None, headings)),
        [_by_heading(number, texts, headings) for number, texts in body],
        [number for number, _ in titles],
    )


def _lines(data: bytes, encoding: str | None) -> tuple[list[str], str]:
    try:
        return read_lines(data.decode(encoding).encode() if encoding else data, ())
    except (LookupError, ValueError):
        raise InvalidRequest(f"It cannot be read as {encoding}. Check --encoding.") from None
    except Refusal as refusal:
        what = "a CSV file" if refusal.reason == "not_csv" else "in a known encoding"
        raise InvalidRequest(f"It is not {what}. Save it as CSV UTF-8.") from None


def _fit(lines: list[str], delimiter: str) -> tuple[bool, float, int]:
    """How well the delimiter makes a table: with columns, and no row wider than the headings."""
    try:
        sample = list(islice(_filled_rows(lines, delimiter, strict=False), _SAMPLE_ROWS))
    except InvalidRequest:
        return False, 0, 0
    widths = [len(texts) for _, texts in sample] or [0]
    header = widths[_header_index(sample)]
    fitting = sum(min(2, header) <= width <= header for width in widths)
    return header > 1, fitting / len(widths), header


def _header_index(rows: list[tuple[int, list[str]]]) -> int:
    """A title is a lone cell above a row that is full, in a table of several columns."""
    for index, (_, texts) in enumerate(rows[:-1]):
        if (filled := sum(map(bool, texts))) > 1:
            is_full = all(filled >= sum(map(bool, later)) for _, later in rows[index:])
            # Under a lone heading, a wider row among narrow ones is a fault and no header.
            is_table = all(len(later) > 1 for _, later in rows[index : index + 2])
            return index if is_full and is_table else 0
    return 0


def _filled_rows(
    lines: list[str], delimiter: str, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    # The reader of orders is not used here: it drops a leading apostrophe, as in 's-Hertogenbosch.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = start = 0
    try:
        for cells in reader:
            if strict and reader.line_num > start + 1:  # A stray quote would swallow rows.
                record = lines[start : reader.line_num]
                next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
            number, start = number + 1, reader.line_num
            if any(texts := [_text_of(cell) for cell in cells]):
                yield number, texts
    except csv.Error as error:
        complaint = f"this is not valid CSV ({error}). Check its quotes."
        raise InvalidRequest(f"row {number + 1}: {complaint}") from None


def _text_of(cell: str) -> str:
    text = cell.strip(_PADDING).replace("\r\n", "\n").replace("\r", "\n")
    text = unicodedata.normalize("NFC", text)  # Two cells that look the same must be equal.
    # Programs write ="007", so that a spreadsheet keeps the zeros.
    is_wrapped = text[:2] == '="' and text[2:].endswith('"') and '"' not in text[2:-1]
    return text[2:-1] if is_wrapped else text


def _by_heading(number: int, texts: list[str], headings: list[str]) -> dict[str, Cell]:
    for column, text in enumerate(texts):
        if text and not (column < len(headings) and headings[column]):
            raise InvalidRequest(
                f"row {number}: column {column_name(column)} holds {text[:60]!r}, and has no "
                "heading. Give it one, or put quotes around a cell that holds the delimiter."
            )
    texts = texts + [""] * (len(headings) - len(texts))
    return {
        heading: Cell(number, column, heading, texts[column])
        for column, heading in enumerate(headings)
        if heading
    }
