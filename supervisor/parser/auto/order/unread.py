"""Cells of a workbook whose value is not known. They are refused wherever they could matter."""

from collections.abc import Iterable, Iterator

from ...refusal import Refusal
from . import labels
from .columns import Columns
from .doubts import may_matter
from .entries import Entry
from .naming import Named
from .sheet import MAX_COLUMNS, Row, Sheet
from .stored import NOT_CALCULATED, MergedBlank, NoValue


class Unread:
    def __init__(self, sheet: Sheet, columns: Columns, named: Named, entries: list[Entry]) -> None:
        self._sheet, self._columns, self._entries = sheet, columns, entries
        is_workbook = sheet.header.sheet is not None
        self._rows = {r.number: r for r in sheet.body if is_workbook and _has_no_value(r)}
        found = {column for _, column in without_value(self._rows.values())}
        self._harmless = named.ignored | set(filter(self._is_harmless, found))

    def check_file(self) -> None:
        """The cells that could change which rows an order has, or what its columns mean."""
        sheet, of_orders = self._sheet, {entry.row.number for entry in self._entries}
        for row, column in without_value(filter(_may_state, sheet.titles)):
            raise no_value(row, column)
        for row, column in without_value([sheet.header, *self._rows.values()]):
            decides = row.number not in of_orders or column == self._columns.order
            if decides and column not in self._harmless:
                raise no_value(row, column)

    def check_order(self, entries: list[Entry]) -> None:
        rows = (entry.row for entry in entries if entry.row.number in self._rows)
        for row, column in without_value(rows):
            if column not in self._harmless:
                raise no_value(row, column)
        if self._sheet.header.sheet is not None:
            _check_merged([entry.row for entry in entries if entry.kind == "item"], self._columns)

    def _is_harmless(self, column: int) -> bool:
        """Whether the column would be passed over, whatever values it held."""
        columns = self._columns
        if column not in columns.spare or columns.headings[column].kinds:
            return False
        items = [entry for entry in self._entries if entry.kind == "item"]
        may_number_orders = columns.order is None and items[0].row[column] is NOT_CALCULATED
        if may_number_orders and not labels.NO_ORDER.search(columns.headings[column].phrase):
            return False
        return not may_matter(items, columns, column)


def without_value(rows: Iterable[Row]) -> Iterator[tuple[Row, int]]:
    for row in rows:
        cells = enumerate(row.cells[:MAX_COLUMNS])
        yield from ((row, column) for column, cell in cells if isinstance(cell, NoValue))


def no_value(row: Row, column: int) -> Refusal:
    if row[column] is NOT_CALCULATED:
        return row.refusal(
            column,
            "formula_without_value",
            "this formula was saved without its value. Open the workbook in a spreadsheet "
            "program, have it calculated, and save it again.",
        )
    complaint = f"this cell shows the error {row[column][:20]}. Correct it, or clear it."
    return row.refusal(column, "cell_error", complaint)


def _has_no_value(row: Row) -> bool:
    return NoValue in map(type, row.cells)


def _may_state(title: Row) -> bool:
    """A formula beside a label such as `Printed` is harmless. One alone may say anything."""
    words = [cell for cell in title.cells if cell and not isinstance(cell, NoValue)]
    return not words or any(labels.names_money(w) or labels.introduces_statement(w) for w in words)


def _check_merged(items: list[Row], columns: Columns) -> None:
    """In these columns an empty cell is zero, while the sheet seems to show a value for the row."""
    progress = columns.progress
    counts = (progress.received, progress.billed, progress.to_receive, progress.to_bill)
    for column in (*columns.discounts, columns.base, *counts, progress.billed_amount):
        for row in items:
            if column is not None and isinstance(row[column], MergedBlank):
                raise row.refusal(
                    column,
                    "merged_cell",
                    "this cell is merged with the one above, so it is not clear what holds for "
                    "each item. Unmerge them, and give each row its own value.",
                )
