"""What each column of a table of receipts holds.

Such tables have few headings in common. So the column of orders and that of items are known by
holding the export's own numbers and codes. The quantities are known by their headings.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from ..parser.auto.order.figures import is_blank, read_figure
from ..parser.auto.order.headings import AMOUNTS, ITEMS, PRICES, QUANTITIES, read_heading
from ..parser.auto.order.naming import listed_headings
from ..parser.auto.order.sheet import MAX_COLUMNS, Row
from ..parser.auto.order.vocabulary import is_a, words_of
from ..parser.refusal import Refusal
from .tables import TITLE_ROWS, has_word, means

NOWHERE = MAX_COLUMNS  # A column whose cells are all empty.

_FIELD = re.compile(r".*/\s*")  # Odoo writes `Operations/Quantity`.
_NOT_RECEIVED, _MAY_BE, _QUANTITY, _SPEAKS_OF_RECEIVING, _RECEIVED = range(5)


class ReceiptColumns:
    def __init__(self, rows: list[Row]) -> None:
        top = rows[:TITLE_ROWS]
        self.header = max(top, key=_likeness_to_a_header)
        self.body = rows[top.index(self.header) + 1 :]
        self.all = range(min(len(self.header.cells), MAX_COLUMNS))

    def of_kind(self, kind: str) -> list[int]:
        return [column for column in self.all if kind in self._kinds(column)]

    def headed(self, key: str) -> list[int]:
        return [column for column in self.all if means(key, self.header[column])]

    def of_orders(self, number_for: Callable[[str], str | None]) -> int | None:
        """Short numbers may be orders and quantities alike, so a heading counts for most."""
        hits = {
            column: len({number_for(row[column]) for row in self.body} - {None})
            for column in self.all
            if not self._kinds(column) & {*QUANTITIES, "received"}
        }
        headed = self.of_kind("order") + self.of_kind("other_order")
        found = [column for column, count in hits.items() if count] or self.of_kind("order")
        return max(found, key=lambda column: (column in headed, hits.get(column, 0)), default=None)

    def of_items(self, taken: int, count: Callable[[int], int]) -> list[int]:
        """`count` says in how many rows a column names an item of the row's order."""
        free = (c for c in self.all if c != taken and self._rank(c) < _QUANTITY)
        ranked = [
            column for column, hits in Counter({c: count(c) for c in free}).most_common() if hits
        ]
        if not ranked:
            raise self._missing("the code or the description of an item in the row's order")
        # A line's number may equal some short code by chance, so the others need a heading.
        return [column for column in ranked if column == ranked[0] or self._kinds(column) & ITEMS]

    def of_quantity(self, taken: Iterable[int]) -> int:
        free = set(self.all) - {*taken, *self.of_returns()}
        ranks = {
            column: self._rank(column) for column in sorted(free) if self._holds_counts(column)
        }
        if not any(ranks.values()):
            unknown = (c for c in ranks if not self._kinds(c) and c not in self.headed("expected"))
            ranks = dict.fromkeys(unknown, _MAY_BE)
        best = [column for column, rank in ranks.items() if rank == max(ranks.values()) > 0]
        if len(best) != 1:
            raise self._missing("the quantity received", " Call that column 'Received'.")
        return best[0]

    def of_returns(self) -> list[int]:
        """Those that count what was rejected or sent back."""
        named = [c for c in self.all if has_word("returned", self.header[c])]
        counting = [
            c for c in dict.fromkeys(named + self.of_kind("withdrawn")) if self._holds_counts(c)
        ]
        return [c for c in counting if c in named or "deleted" not in self._kinds(c)]

    def _kinds(self, column: int) -> frozenset[str]:
        cell = self.header[column]
        return read_heading(cell).kinds or read_heading(_FIELD.sub("", cell)).kinds

    def _rank(self, column: int) -> int:
        """How surely its heading says that it holds the quantity received."""
        cell, kinds = _FIELD.sub("", self.header[column]), self._kinds(column)
        if means("done", cell) or "received" in kinds:
            return _RECEIVED
        if means("expected", cell) or "ordered" in read_heading(f"{cell} qty").kinds | kinds:
            return _NOT_RECEIVED
        if kinds:
            return _QUANTITY if kinds & QUANTITIES else _NOT_RECEIVED
        words = words_of(cell)
        counts = any(is_a("qty", word) or means("quantity", word) for word in words)
        receives = any(is_a("received", word) or means("done", word) for word in words)
        # `Received on` and `Goods receipt no.` also speak of receiving.
        is_alone = counts or is_a("received", words[-1] if words else "")
        return (
            _SPEAKS_OF_RECEIVING if receives and is_alone else _MAY_BE if counts else _NOT_RECEIVED
        )

    def _holds_counts(self, column: int) -> bool:
        if self._kinds(column) & ((PRICES | AMOUNTS) - {"amount"}):
            return False
        cells = [row[column] for row in self.body if not is_blank(row[column])]
        return 2 * sum(read_figure(cell) is not None for cell in cells) >= len(cells) > 0

    def _missing(self, what: str, remedy: str = "") -> Refusal:
        message = (
            f"The receipts file, {self.header.place}: it is not clear which of the columns "
            f"{listed_headings(self.header)} holds {what}.{remedy}"
        )
        return self.header.invalid("missing_column", message)


def _likeness_to_a_header(row: Row) -> int:
    """The headings are the first of the rows with the most cells that hold no digit."""
    return sum(bool(cell) and not any(map(str.isdigit, cell)) for cell in row.cells)
