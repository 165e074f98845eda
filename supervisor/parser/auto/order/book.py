"""Every order of a file, for a run that holds many invoices against it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import localcontext
from functools import cache

from ...model import Order
from ...refusal import Refusal, invalid_csv, quote
from .export import Export
from .figures import ROOMY
from .header_row import empty_order, read_sheet
from .mentions import Clues
from .naming import offering_names, resolve
from .reading import mending_column
from .tab import Tab
from .workbook import read_workbook

# By its number, each order, or why it cannot be read. A file's only order may have the number "".
Book = dict[str, Order | Refusal]


def read_book(
    data: bytes,
    is_workbook: bool,
    columns: Mapping[str, str],
    invoice_text: Sequence[str],
    invoice_orders: Sequence[str],
) -> Book:
    """A fault in one order spoils only that order. A fault of the whole file is raised.

    `data` is the file, or what the task for workbooks has made of it.
    """
    clues = Clues("", invoice_orders, ())
    with localcontext(ROOMY):
        if is_workbook:
            return _of_tabs(_tabs(data, columns, clues), clues)
        sheet = read_sheet(data, invoice_text, columns)
        with offering_names(sheet.header):
            return _of_export(Export(sheet, resolve(columns, sheet.header), clues), clues)


def check_headings(data: bytes, is_workbook: bool, columns: Mapping[str, str]) -> None:
    """Refuse a file that no invoice could make readable, without reading its orders."""
    if not is_workbook:
        read_sheet(data, (), columns)
    elif not (best := _likeliest(_tabs(data, columns, Clues("", (), ())))).likeness[0]:
        best.export()


def _tabs(sheets: bytes, columns: Mapping[str, str], clues: Clues) -> list[Tab]:
    return [Tab(name, rows, columns, clues) for name, rows in read_workbook(sheets)[0] if rows]


def _likeliest(tabs: list[Tab]) -> Tab:
    if not tabs:
        raise empty_order()
    return max(tabs, key=lambda tab: tab.likeness)


def _of_tabs(tabs: list[Tab], clues: Clues) -> Book:
    book: Book = {}
    for tab in [tab for tab in tabs if tab.looks_like_order] or [_likeliest(tabs)]:
        for stated, order in _of_export(tab.export(), clues).items():
            number = stated or next(iter(tab.numbers), "")
            book[number] = _on_several_sheets(number) if number in book else order
    return book


def _on_several_sheets(number: str) -> Refusal:
    name = f"The order {quote(number)}" if number else "An order without a number"
    message = f"{name} is on more than one sheet. Hide the sheets that do not count."
    return invalid_csv("several_sheets", message)


def _of_export(export: Export, clues: Clues) -> Book:
    @cache
    def mended(role: str, column: int) -> Export | None:
        with suppress(Refusal):
            return Export(export.sheet, export.named.with_role(role, column), clues)
        return None

    def order(chosen: list[str]) -> Order | Refusal:
        try:
            with offering_names(export.sheet.header):
                return export.order(chosen)
        except Refusal as refusal:
            if (mending := mending_column(export, refusal)) and (other := mended(*mending)):
                with suppress(Refusal):
                    return other.order(chosen)
            return refusal

    return {number: order([number]) for number in export.numbers} or {"": order([])}
