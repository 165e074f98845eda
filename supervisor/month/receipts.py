"""A table of goods received: a row for each delivery of an order's line.

Such tables have few headings in common. So the column of orders and that of items are known by
holding the export's own numbers and codes. Only the quantity is known by its heading.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from ..parser.auto.order.codes import identify
from ..parser.auto.order.figures import is_blank, read_figure
from ..parser.auto.order.headings import AMOUNTS, ITEMS, PRICES, QUANTITIES, read_heading
from ..parser.auto.order.labels import has_sum_label
from ..parser.auto.order.naming import listed_headings
from ..parser.auto.order.sheet import MAX_COLUMNS, Row
from ..parser.auto.order.vocabulary import is_a, words_of
from ..parser.money import ZERO
from ..parser.refusal import Refusal, invalid_csv
from .open_orders import OpenItem, OpenOrder, OpenOrders
from .tables import TITLE_ROWS, Numbers, means

_ORDER_KINDS = {"order", "other_order"}
_FIELD = re.compile(r".*/\s*")  # Odoo writes `Operations/Quantity`.


def apply_receipts(tables: list[list[Row]], orders: OpenOrders) -> list[Row]:
    """Set what each item has received. Gives the rows whose order has no such item."""
    received: dict[OpenItem, Decimal] = defaultdict(Decimal)
    named: set[str] = set()
    strays: list[Row] = []
    found = [table for rows in tables if (table := _Table(rows, orders)).order_column is not None]
    if not found:
        raise invalid_csv(
            "missing_column",
            "The receipts file has no column with the numbers of the export's orders. Check that "
            "it is the right file, and that each row names its order.",
        )
    for table in found:
        for row, order, item, qty in table.receipts():
            named.add(order.number)
            if item:
                received[item] += qty
            elif qty:
                strays.append(row)
    for item in orders.items():
        # For an order that the table does not name, the export may still say what has arrived.
        if item.order_number in named or item.received is None:
            item.received = received.get(item, ZERO)
    return strays


class _Table:
    def __init__(self, rows: list[Row], orders: OpenOrders) -> None:
        self._orders, self._number_for = orders, cache(orders.number_for)
        top = rows[:TITLE_ROWS]
        self._header = max(top, key=_likeness_to_a_header)
        self._body = rows[top.index(self._header) + 1 :]
        self._columns = range(min(len(self._header.cells), MAX_COLUMNS))
        self.order_column = self._find_order_column()

    def receipts(self) -> Iterator[tuple[Row, OpenOrder, OpenItem | None, Decimal]]:
        rows = list(self._of_open_orders())
        if not rows:
            return
        item_columns = self._find_item_columns(rows)
        qty_column = self._find_qty_column([self.order_column, *item_columns])
        numbers = Numbers(self._body, qty_column)
        for row, order, has_arrived in rows:
            item = next(filter(None, (_item_in(row, c, order) for c in item_columns)), None)
            if item or not has_sum_label(row):
                qty = numbers.read(row, qty_column) if has_arrived else None
                yield row, order, item, qty or ZERO

    def _kinds(self, column: int) -> frozenset[str]:
        cell = self._header[column]
        return read_heading(cell).kinds or read_heading(_FIELD.sub("", cell)).kinds

    def _find_order_column(self) -> int | None:
        """Short numbers may be orders and quantities alike, so a heading counts for most."""
        if self._orders.is_unnumbered:
            return MAX_COLUMNS
        hits = {
            column: len({self._number_for(row[column]) for row in self._body} - {None})
            for column in self._columns
            if not self._kinds(column) & {*QUANTITIES, "received"}
        }
        found = [column for column, count in hits.items() if count]
        found = found or [column for column in hits if "order" in self._kinds(column)]
        return max(
            found, key=lambda c: (bool(self._kinds(c) & _ORDER_KINDS), hits[c]), default=None
        )

    def _of_open_orders(self) -> Iterator[tuple[Row, OpenOrder, bool]]:
        """A row with nothing in its first cell and no order belongs to the receipt above it."""
        states = [c for c in self._columns if "status" in self._kinds(c)]
        number, has_arrived = self._number_for(""), True
        for row in self._body:
            if row[self.order_column] or (row[0] and self.order_column):
                number, has_arrived = self._number_for(row[self.order_column]), True
            if stated := [row[column] for column in states if row[column]]:
                has_arrived = not any(is_a("cancelled", x) or means("not_done", x) for x in stated)
            if number in self._orders.by_number:
                yield row, self._orders.by_number[number], has_arrived

    def _find_item_columns(self, rows: list[tuple[Row, OpenOrder, bool]]) -> list[int]:
        others = [column for column in self._columns if column != self.order_column]
        others = [column for column in others if not self._is_qty(column)]
        hits = Counter(c for row, order, _ in rows for c in others if _item_in(row, c, order))
        if not hits:
            raise self._missing("the code or the description of an item in the row's order")
        best, _ = hits.most_common()[0]  # With a count it imports heapq, which a child cannot.
        # A line's number may equal some short code by chance, so the others need a heading.
        return [c for c, _ in hits.most_common() if c == best or self._kinds(c) & ITEMS]

    def _is_qty(self, column: int) -> bool:
        return self._rank_as_qty(column) > 1

    def _rank_as_qty(self, column: int) -> int:
        cell, kinds = _FIELD.sub("", self._header[column]), self._kinds(column)
        words = words_of(cell)
        if means("done", cell) or "received" in kinds:
            return 4
        if means("expected", cell) or (kinds and not kinds & (QUANTITIES - {"ordered"})):
            return 0
        if kinds:
            return 0 if "count" in kinds and _says_ordered(cell) else 3
        if any(is_a("received", word) or means("done", word) for word in words):
            return 2
        return int(any(is_a("qty", word) for word in words))

    def _find_qty_column(self, taken: list[int | None]) -> int:
        numeric = [c for c in self._columns if c not in taken and self._holds_counts(c)]
        ranks = {column: self._rank_as_qty(column) for column in numeric}
        if not any(ranks.values()):
            unknown = (c for c in numeric if not means("expected", self._header[c]))
            ranks = {c: 1 for c in unknown if not self._kinds(c)}
        best = [column for column, rank in ranks.items() if rank == max(ranks.values()) > 0]
        if len(best) != 1:
            raise self._missing("the quantity received", " Call that column 'Received'.")
        return best[0]

    def _holds_counts(self, column: int) -> bool:
        if self._kinds(column) & ((PRICES | AMOUNTS) - {"amount"}):
            return False
        cells = [row[column] for row in self._body if not is_blank(row[column])]
        return 2 * sum(read_figure(cell) is not None for cell in cells) > len(cells)

    def _missing(self, what: str, remedy: str = "") -> Refusal:
        header = self._header
        message = (
            f"The receipts file, {header.place}: it is not clear which of the columns "
            f"{listed_headings(header)} holds {what}.{remedy}"
        )
        return header.invalid("missing_column", message)


def _says_ordered(heading: str) -> bool:
    return "ordered" in read_heading(f"{heading} qty").kinds


def _likeness_to_a_header(row: Row) -> int:
    """The headings are the first of the rows with the most cells that hold no digit."""
    return sum(bool(cell) and not any(map(str.isdigit, cell)) for cell in row.cells)


def _item_in(row: Row, column: int, order: OpenOrder) -> OpenItem | None:
    if not (cell := row[column]):
        return None
    codes, name = identify(row, [column], None)
    return next(filter(None, map(order.find, filter(None, [*codes, name, cell]))), None)
