"""A strict order: a CSV with one exact header, and an item on every row that is not empty."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from ..model import Order, RowCite
from ..refusal import invalid_csv, malformed_csv, over_limit, quote
from .items import HEADER, read_items

ENCODING = "utf-8-sig"
MAX_ROWS = 2000


def read_order(data: bytes) -> Order:
    rows = _filled_rows(_decode(data))
    expected = ",".join(HEADER)
    first = next(rows, None)
    if first is None:
        raise invalid_csv("empty_order", f"The order is empty. Begin it with the row {expected}.")
    cite, header = first
    if header != HEADER:
        raise invalid_csv(
            "wrong_header",
            f"The order, {cite}: the header is {quote(','.join(header))}. Make it exactly "
            f"{expected}: three cells, separated by commas.",
            row=cite.row,
        )
    records = list(islice(rows, MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        message = f"The order has more than {MAX_ROWS:,} rows of data. Split it."
        raise over_limit("too_many_rows", message)
    return Order(read_items(records, "order", invalid_csv))


def _decode(data: bytes) -> str:
    try:
        return data.decode(ENCODING)
    except UnicodeDecodeError as error:
        row = len(error.object[: error.start + 1].splitlines())
        message = f"The order, row {row}: this is not UTF-8 text. Save the file as CSV UTF-8."
        raise invalid_csv("not_utf8", message, row=row) from None


def _filled_rows(text: str) -> Iterator[tuple[RowCite, list[str]]]:
    row = 0
    try:
        for row, cells in enumerate(csv.reader(io.StringIO(text, newline=""), strict=True), 1):
            if any(cell.strip() for cell in cells):
                yield RowCite(row), cells
    except csv.Error as error:
        raise malformed_csv(row + 1, error) from None
