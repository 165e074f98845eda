"""A whole order file, read once. Any of its orders can then be taken from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from decimal import ROUND_HALF_UP
from itertools import pairwise

from ...model import CENT, Line, Order, OrderSummary
from ...money import sum_of
from ...outputs import figure
from ...refusal import Refusal, quote
from ...wording import listed
from . import labels
from .columns import Columns, choose_columns
from .currency import one_currency
from .doubts import check_spare_columns
from .entries import Entry, entries_of
from .lines import decimal_marks
from .mentions import Clues
from .naming import Named, name_of, shown
from .numbering import find_order_column
from .selection import NotChosen, check_numbered, of_one_supplier, select, unnumbered
from .sheet import MAX_ROWS, Row, Sheet, too_many_rows
from .totals import Place, lines_of
from .unread import Unread

MAX_CHOICES = 100
MAX_AVAILABLE = 500
LONGEST_NUMBER = 64


class Export:
    def __init__(self, sheet: Sheet, named: Named, clues: Clues) -> None:
        self.sheet, self.named = sheet, named
        columns, entries = _numbered_entries(sheet, named, clues)
        self._unread = Unread(sheet, columns, named, entries)
        self._unread.check_file()
        self.numbers = list(dict.fromkeys(e.order for e in entries if e.kind == "item" and e.order))
        self._items = [entry for entry in entries if entry.kind == "item"]
        self.columns = replace(columns, marks=decimal_marks(self._items, columns))
        self._orders: dict[str, list[Entry]] = defaultdict(list)  # Under "" if it has no number.
        self._places: dict[str, Place] = defaultdict(Place)
        self._lines: dict[str, list[Line]] = {}
        self._unnumbered = unnumbered(self._items) if len(self.numbers) > 1 else {}
        if len(self.numbers) > 1:
            self._group(entries)
        elif self.numbers:
            self._orders[self.numbers[0]] = entries
        else:
            self._orders[""] = of_one_supplier(entries, self.columns, clues)
            self._places[""] = Place(scattered=len(self._orders[""]) < len(entries))

    def _group(self, entries: list[Entry]) -> None:
        self._orders[entries[0].order or ""].append(entries[0])
        for above, entry in pairwise(entries):
            number = entry.order or ""
            if entry.order != above.order:
                after_total = above.kind == "foot" and labels.has_sum_label(above.row)
                self._places[number] = Place(False, after_total, number in self._orders)
            self._orders[number].append(entry)

    def order_for(self, clues: Clues) -> Order:
        try:
            chosen = select(self.numbers, clues) if self.numbers else []
        except NotChosen as failure:
            raise self._not_found(failure) from None
        try:
            order = self.order(chosen)
        except Refusal as refusal:
            if refusal.reason != "cancelled_order":
                raise
            raise self._offer(refusal.reason, refusal.refused.message, self.numbers) from None
        return replace(
            order,
            ignored_columns=self.columns.ignored(self.sheet),
            headings=tuple(shown(self.sheet.header)),
            columns=self.columns.names_by_role(self.sheet),
            available=self._available(chosen) if len(self.numbers) > 1 else (),
        )

    def order(self, chosen: list[str]) -> Order:
        """These orders as one, at a cost that does not grow with the rest of the file."""
        check_numbered(self._unnumbered, self.columns, chosen)
        entries = [entry for number in chosen or [""] for entry in self._orders[number]]
        items = [entry for entry in entries if entry.kind == "item" and not entry.cancelled]
        if self.sheet.header.sheet is None:
            _check_widths(entries, self.sheet.header)
        lines = tuple(line for number in chosen or [""] for line in self._lines_of(number))
        if not lines:
            raise _cancelled(entries[0].row, chosen)
        check_spare_columns(items, self.sheet.header, self.columns, self.named.roles)
        currency, mark = one_currency(self._currency_marks(items))
        return Order(
            lines,
            currency=currency,
            currency_mark=mark,
            tax_basis=self.columns.tax_basis,
            numbers=tuple(chosen),
            suppliers=tuple(dict.fromkeys(entry.supplier for entry in items if entry.supplier)),
        )

    def _lines_of(self, number: str) -> list[Line]:
        if number not in self._lines:
            entries, place = self._orders[number], self._places[number]
            self._unread.check_order(entries)
            self._lines[number] = lines_of(entries, self.sheet.header, self.columns, place)
        return self._lines[number]

    def _currency_marks(self, items: list[Entry]) -> Iterator[tuple[str, Row, int]]:
        columns = self.columns
        money = [column for column in (columns.price, columns.amount) if column is not None]
        for column in money:
            if mark := columns.headings[column].currency_mark:
                yield mark, self.sheet.header, column
        for entry in items:
            if entry.currency:
                row, column = entry.currency
                yield row[column], row, column
            for column in money:
                if column in entry.figures and (mark := entry.figures[column].currency_mark):
                    yield mark, entry.row, column

    def _available(self, among: Sequence[str]) -> tuple[OrderSummary, ...]:
        offered = set(list(dict.fromkeys([*among, *self.numbers]))[:MAX_AVAILABLE])
        return tuple(self.summary(number) for number in self.numbers if number in offered)

    def summary(self, number: str) -> OrderSummary:
        """An order with a fault is still offered, but without a total."""
        items = [e for e in self._orders[number] if e.kind == "item" and not e.cancelled]
        supplier = next((entry.supplier for entry in items if entry.supplier), None)
        summary = OrderSummary(number[:LONGEST_NUMBER], supplier, len(items), None, None)
        try:
            currency, mark = one_currency(self._currency_marks(items))
            summary = replace(summary, currency=currency or mark)
            lines = self._lines_of(number)
        except Refusal:
            return summary
        total = sum_of(lines).quantize(CENT, ROUND_HALF_UP)
        return replace(summary, lines=len(lines), total=total)

    def _not_found(self, failure: NotChosen) -> Refusal:
        numbers = list(dict.fromkeys([*failure.likely, *self.numbers]))
        on_offer = listed(numbers, quote, 10)
        if len(numbers) == 1:
            message = (
                f"The order file holds only the order {on_offer}, which is not the one that was "
                "asked for. Send the file that has that order, or give no order number."
            )
        else:
            column = self.columns.order
            under = "" if column is None else f" under {quote(name_of(self.sheet.header, column))}"
            message = (
                f"The order file holds {len(numbers):,} orders{under}, and {failure.problem}. "
                f"Give the order number to compare: one of {on_offer}."
            )
            if column is None or not self.columns.headings[column].kinds & {"order", "other_order"}:
                message += " If these are not order numbers, say so: 'order_number='."
        return self._offer(failure.reason, message, numbers)

    def _offer(self, reason: str, message: str, numbers: list[str]) -> Refusal:
        summaries = map(self.summary, numbers[:MAX_AVAILABLE])
        orders = [asdict(each) | {"total": figure(each.total)} for each in summaries]
        choices = [number[:LONGEST_NUMBER] for number in numbers[:MAX_CHOICES]]
        return Refusal("order_not_found", reason, message, choices=choices, orders=orders)


def _cancelled(row: Row, chosen: list[str]) -> Refusal:
    name = f"the order {quote(chosen[0])}" if chosen else "the order"
    message = (
        f"Every line of {name}, from {row.place} on, is marked as cancelled or deleted. "
        "Do not pay on it. Choose another order, or export this one again once it is restored."
    )
    return Refusal("order_not_found", "cancelled_order", message)


def _numbered_entries(sheet: Sheet, named: Named, clues: Clues) -> tuple[Columns, list[Entry]]:
    columns = choose_columns(sheet, named)
    entries = _entries(sheet, columns)
    if columns.order is None and "order_number" not in named.roles:
        stated = {entry.order for entry in entries}
        column = find_order_column(sheet, columns, entries, clues) if stated == {None} else None
        if column is not None:
            entries.clear()
            columns = choose_columns(sheet, named.with_role("order_number", column))
            entries = _entries(sheet, columns)
    return columns, entries


def _entries(sheet: Sheet, columns: Columns) -> list[Entry]:
    entries = list(entries_of(sheet, columns))
    items = sum(entry.kind == "item" for entry in entries)
    if items > MAX_ROWS:
        raise too_many_rows()
    if not items:
        header = sheet.header
        message = f"The order has no items under its header in {header.place}. Export it again."
        raise header.invalid("empty_order", message)
    return entries


def _check_widths(entries: list[Entry], header: Row) -> None:
    """A cell beyond the header means that a delimiter has split another, as in `1,50`."""
    width = len(header.cells)
    for row in (entry.row for entry in entries):
        if any(row.cells[width:]):
            raise row.refusal(
                next(column for column in range(width, len(row.cells)) if row[column]),
                "extra_cell",
                "this cell has no heading. Give it one, or put quotes around any cell that holds "
                "the delimiter.",
            )
