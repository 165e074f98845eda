"""An order as an ERP system, a shop or a spreadsheet exports it.

The stages: `sheet` finds the rows and the header, `columns` what each column holds, `entries` the
rows that are items, `selection` those of the order in question, and `lines` their figures.
"""

import codecs
from collections.abc import Iterator, Sequence
from decimal import localcontext
from itertools import islice

import charset_normalizer

from ...model import Order
from ...refusal import invalid_csv
from .columns import Columns, choose_columns
from .currency import one_currency
from .entries import Entry, entries_of
from .figures import ROOMY
from .lines import decimal_marks, read_line
from .selection import select
from .sheet import CODE_PAGES, MAX_ROWS, UNICODE, Row, Sheet, read_sheet, too_many_rows

__all__ = ["VERSIONS", "read_order", "warm_up"]

VERSIONS = {"charset-normalizer": charset_normalizer.__version__}


def read_order(data: bytes, order_number: str | None, invoice_text: Sequence[str]) -> Order:
    """Read the file's only order, or that of `order_number`, or the one that the invoice names."""
    with localcontext(ROOMY):
        sheet = read_sheet(data, invoice_text)
        columns = choose_columns(sheet)
        entries = list(islice(entries_of(sheet, columns), MAX_ROWS + 1))
        if len(entries) > MAX_ROWS:
            raise too_many_rows()
        if not entries:
            row = sheet.header.number
            message = f"The order has no items under its header in row {row}. Export it again."
            raise invalid_csv("empty_order", message, row=row)
        chosen = select(entries, columns, order_number, invoice_text)
        _check_widths(chosen, sheet)
        marks = decimal_marks(entries, columns)
        lines = tuple(read_line(entry, columns, marks) for entry in chosen)
    currency, mark = one_currency(_currency_marks(chosen, sheet, columns))
    return Order(
        lines,
        currency=currency,
        currency_mark=mark,
        tax_basis=columns.tax_basis,
        numbers=tuple({entry.order for entry in chosen if entry.order}),
        ignored_columns=columns.ignored(sheet),
    )


def warm_up() -> None:
    """Load all that `read_order` would load on first use."""
    for encoding in (
        *UNICODE,
        *CODE_PAGES,
        "utf_8_sig",
        "utf_16_be",
        "utf_16_le",
        "utf_32_be",
        "utf_32_le",
    ):
        codecs.lookup(encoding)
    for encoding in (*UNICODE, CODE_PAGES[0]):
        read_order("SKU;Qty;Price\né;1;1,50 €\n".encode(encoding), None, ())


def _check_widths(entries: list[Entry], sheet: Sheet) -> None:
    """A cell beyond the header means that a delimiter has split another, as in `1,50`."""
    width = len(sheet.header.cells)
    for row in (entry.row for entry in entries):
        if any(row.cells[width:]):
            raise row.refusal(
                next(column for column in range(width, len(row.cells)) if row[column]),
                "extra_cell",
                "this cell has no heading. Give it one, or put quotes around any cell that holds "
                "the delimiter.",
            )


def _currency_marks(
    entries: list[Entry], sheet: Sheet, columns: Columns
) -> Iterator[tuple[str, Row, int]]:
    money = [column for column in (columns.price, columns.amount) if column is not None]
    for column in money:
        if mark := columns.headings[column].currency_mark:
            yield mark, sheet.header, column
    for entry in entries:
        if entry.currency:
            row, column = entry.currency
            yield row[column], row, column
        for column in money:
            if column in entry.figures and (mark := entry.figures[column].currency_mark):
                yield mark, entry.row, column
