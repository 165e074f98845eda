"""A table of goods received: a row for each delivery of an order's line, or for each return."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from ..parser.auto.order.codes import identify
from ..parser.auto.order.figures import is_blank
from ..parser.auto.order.labels import has_sum_label
from ..parser.auto.order.sheet import Row
from ..parser.auto.order.vocabulary import is_a
from ..parser.money import ZERO
from ..parser.reconcile.units import read_unit
from ..parser.refusal import invalid_csv
from .open_orders import OpenItem, OpenOrder, OpenOrders
from .receipt_columns import NOWHERE, ReceiptColumns
from .suppliers import Supplier, Suppliers
from .tables import Numbers, means

MOST_TIMES_ORDERED = 10  # A quantity beyond this is not what an ambiguous number means.

_LINE_NUMBER = re.compile(r"(?<=\w)\s*[/-]\s*\d{1,5}$")  # As in `4500000101/10`.
# SAP's reversal of a receipt and its two kinds of return, and its mark of a negative posting.
_OUTGOING = {"movement": ("102", "122", "161"), "debit_or_credit": ("H",)}


class _Receipt(NamedTuple):
    row: Row
    order: OpenOrder
    counts: bool  # False if it is cancelled, or has yet to arrive.


def apply_receipts(tables: list[list[Row]], orders: OpenOrders, suppliers: Suppliers) -> list[Row]:
    """Set what each item has received. Gives the rows that fit no item of their order."""
    received: dict[OpenItem, Decimal] = defaultdict(Decimal)
    named: set[str] = set()
    strays: list[Row] = []
    readers = [_Reader(rows, orders, suppliers) for rows in tables]
    if all(reader.order_column is None for reader in readers):
        raise invalid_csv(
            "missing_column",
            "The receipts file has no column with the numbers of the export's orders. Check that "
            "it is the right file, and that each row names its order.",
        )
    for reader in readers:
        for receipt, item, qty in reader.read():
            named.add(receipt.order.number)
            if item:
                received[item] += qty
            elif qty:
                strays.append(receipt.row)
    for item in orders.items():
        # For an order that the table does not name, the export may still say what has arrived.
        if item.order_number in named or item.received is None:
            item.received = received.get(item, ZERO)
    return strays


class _Reader:
    def __init__(self, rows: list[Row], orders: OpenOrders, suppliers: Suppliers) -> None:
        self._orders, self._suppliers = orders, suppliers
        self._columns = columns = ReceiptColumns(rows)
        self._number_for = cache(self._find_number)
        self.order_column = NOWHERE if orders.is_unnumbered else columns.of_orders(self._number_for)

    def read(self) -> Iterator[tuple[_Receipt, OpenItem | None, Decimal]]:
        if self.order_column is None or not (receipts := list(self._of_open_orders())):
            return
        columns = self._columns
        of_items = columns.of_items(
            self.order_column, lambda c: sum(self._item_in(x, c) is not None for x in receipts)
        )
        of_qty, of_returns = (
            columns.of_quantity([self.order_column, *of_items]),
            columns.of_returns(),
        )
        of_unit = next(iter(columns.of_kind("unit")), None)
        outgoing = {c: values for key, values in _OUTGOING.items() for c in columns.headed(key)}
        numbers = Numbers(columns.body, of_qty, *of_returns)
        for receipt in receipts:
            row = receipt.row
            item = next(filter(None, (self._item_in(receipt, c) for c in of_items)), None)
            if not receipt.counts or (not item and has_sum_label(row)):
                yield receipt, item, ZERO
                continue
            most = item.ordered * MOST_TIMES_ORDERED if item else None
            qty = numbers.read(row, of_qty, most) or ZERO
            if _is_a_return(row, outgoing):
                qty = -abs(qty)
            else:
                qty -= sum((abs(numbers.read(row, c, most) or ZERO) for c in of_returns), ZERO)
            factor = item and self._factor(row[of_unit], item, receipt.order)
            yield (receipt, item, qty * factor) if factor else (receipt, None, qty)

    def _find_number(self, cell: str) -> str | None:
        found = self._orders.number_for(cell)
        return self._orders.number_for(_LINE_NUMBER.sub("", cell)) if found is None else found

    def _of_open_orders(self) -> Iterator[_Receipt]:
        """A row with nothing in its first cell and no order belongs to the receipt above it."""
        states, flags = self._columns.of_kind("status"), self._columns.of_kind("deleted")
        number, counts = self._number_for(""), True
        for row in self._columns.body:
            if row[self.order_column] or (row[0] and self.order_column):
                number, counts = self._number_for(row[self.order_column]), True
            if stated := [row[column] for column in states if row[column]]:
                counts = not any(is_a("cancelled", x) or means("not_done", x) for x in stated)
            if number in self._orders.by_number:
                is_deleted = any(is_a("yes", row[column]) for column in flags)
                yield _Receipt(row, self._orders.by_number[number], counts and not is_deleted)

    def _supplier_of(self, order: OpenOrder) -> Supplier:
        return next(filter(None, map(self._suppliers.find, order.order.suppliers)), Supplier([]))

    def _item_in(self, receipt: _Receipt, column: int) -> OpenItem | None:
        if not (cell := receipt.row[column]):
            return None
        codes, name = identify(receipt.row, [column], None)
        aliases = sorted(self._supplier_of(receipt.order).same_codes.get(cell, ()))
        names = filter(None, [*codes, name, cell, *aliases])
        return next(filter(None, map(receipt.order.find, names)), None)

    def _factor(self, written: str, item: OpenItem, order: OpenOrder) -> Decimal | None:
        """How many of the order's units one of the receipt's is. None if that is not known."""
        line = item.lines[0].line
        ours, theirs = read_unit(line.unit), read_unit(written)
        is_same = ours.is_generic == theirs.is_generic and (
            ours.is_generic or ours.kinds & theirs.kinds
        )
        if is_blank(written) or not line.unit or ours == theirs or is_same:
            return Decimal(1)
        size = ours.size or theirs.size or self._supplier_of(order).pack_size_of(line)
        if size is None or not (ours.is_generic or theirs.is_generic):
            return None
        return size if ours.is_generic else 1 / size


def _is_a_return(row: Row, outgoing: dict[int, tuple[str, ...]]) -> bool:
    """By a code, by a cell that says so, or by the name of its sheet."""
    is_coded = any(row[column] in values for column, values in outgoing.items())
    return is_coded or any(means("returned", cell) for cell in (row.sheet or "", *row.cells))
