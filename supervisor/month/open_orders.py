"""The export's orders, with how much of each line is received and billed as the run goes on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from ..parser.auto.order.book import Book
from ..parser.auto.order.mentions import Index
from ..parser.model import Invoice, Line, Order
from ..parser.money import ONE, ZERO, smallest_unit, total_of
from ..parser.reconcile.charge_names import kind_of
from ..parser.reconcile.items import fold
from ..parser.refusal import Refusal


@dataclass(eq=False)
class OpenLine:
    """One line of an order. Its quantities are in the order's unit, and a lump sum counts as 1."""

    line: Line
    item: "OpenItem"
    billed_before: Decimal = ZERO
    billed: Decimal = ZERO  # That, and what this run has passed for payment or credited.

    @property
    def ordered(self) -> Decimal:
        return abs(self.line.qty or ONE)

    @property
    def left(self) -> Decimal:
        return max(self.ordered - self.billed, ZERO)


class OpenItem:
    """The lines of one order that are for the same item. Receipts and the register count these."""

    def __init__(self, order_number: str, first: Line) -> None:
        self.order_number, self.name = order_number, name_of(first)
        self.lines: list[OpenLine] = []
        self.received: Decimal | None = None  # None: nothing says.
        # What the export shows as billed beyond what the register does. The next register has it.
        self.billed_elsewhere = ZERO
        self.unregistered = ZERO  # All that was billed by invoices which the register lacks.

    @property
    def ordered(self) -> Decimal:
        return sum((each.ordered for each in self.lines), ZERO)

    @property
    def billed(self) -> Decimal:
        return sum((each.billed for each in self.lines), ZERO)

    @property
    def billed_before(self) -> Decimal:
        return sum((each.billed_before for each in self.lines), ZERO)

    @property
    def value(self) -> Decimal:
        return sum((total_of(each.line) for each in self.lines), ZERO)

    @property
    def is_goods(self) -> bool:
        """Nobody books freight, a discount or a lump sum into a warehouse."""
        lines = [each.line for each in self.lines]
        if any(line.qty is None for line in lines) or self.value < 0:
            return False
        is_single = all(line.qty == 1 for line in lines)
        return not (is_single and kind_of(lines[0]) not in (None, "installation"))

    @property
    def received_unbilled(self) -> Decimal | None:
        """How much can be paid for now. None if delivery is not checked."""
        if self.received is None or not self.is_goods:
            return None
        return max(min(self.received, self.ordered) - self.billed, ZERO)

    def add_billed(self, qty: Decimal, first: OpenLine | None = None) -> None:
        """Fill its lines in turn, or empty them for a negative quantity, but never below zero."""
        lines = sorted(self.lines, key=lambda each: each is not first)
        for each in lines:
            part = min(qty, each.left) if qty > 0 else max(qty, -each.billed)
            each.billed, qty = each.billed + part, qty - part
        lines[-1].billed += max(qty, ZERO)


class OpenOrder:
    def __init__(self, number: str, order: Order) -> None:
        self.number = number
        # The run keeps these two counts itself.
        lines = tuple(replace(line, received=None, billed_before=None) for line in order.lines)
        self.order = replace(order, lines=lines, numbers=(number,) if number else ())
        self.items: dict[str, OpenItem] = {}  # By `key_of`.
        self.lines: list[OpenLine] = []
        for line in order.lines:
            if (key := key_of(line)) not in self.items:
                self.items[key] = OpenItem(number, line)
            item = self.items[key]
            item.lines.append(OpenLine(line, item))
            self.lines.append(item.lines[-1])
            if line.received is not None:
                item.received = (item.received or ZERO) + line.received
        for each in self.lines:
            if each.line.billed_before:
                sign = -1 if each.line.qty and each.line.qty < 0 else 1
                each.item.add_billed(sign * each.line.billed_before, each)

    @cached_property
    def smallest_unit(self) -> Decimal:
        return smallest_unit(Invoice(()), self.order)

    def find(self, written: str) -> OpenItem | None:
        """The one item that has this code or description."""
        found = self.items.get(written) or self.items.get(fold(written))
        if found is None and len(named := self._by_name.get(_loosely(written), set())) == 1:
            [found] = named
        return found

    @cached_property
    def _by_name(self) -> dict[str, set[OpenItem]]:
        index = defaultdict(set)
        for each in self.lines:
            for name in (each.line.sku, *each.line.other_codes, each.line.description):
                if name:
                    index[_loosely(name)].add(each.item)
        return index


class OpenOrders:
    def __init__(self, book: Book) -> None:
        self.faulty = {number: each for number, each in book.items() if isinstance(each, Refusal)}
        self.by_number = {
            number: OpenOrder(number, each)
            for number, each in book.items()
            if isinstance(each, Order)
        }
        self.index = Index(list(book))
        self.places = {number: at for at, number in enumerate(book)}
        lines = (each.line for order in self.by_number.values() for each in order.lines)
        self.shows_billed = any(line.billed_before is not None for line in lines)
        self.is_unnumbered = list(book) == [""]  # The file is one order, and gives no number.

    def number_for(self, written: str) -> str | None:
        """The export's own number for an order that another table names."""
        if self.is_unnumbered:
            return ""
        finder = self.index.finder
        found = finder.find(written) or self._by_digits.get(_loosely(written), [])
        return found[0] if len(found) == 1 else None

    def find(self, order: str, item: str) -> OpenItem | None:
        number = self.number_for(order)
        return self.by_number[number].find(item) if number in self.by_number else None

    def items(self) -> Iterator[OpenItem]:
        return (item for order in self.by_number.values() for item in order.items.values())

    @cached_property
    def _by_digits(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for number in filter(str.isdigit, self.index.numbers):
            index[_loosely(number)].append(number)
        return index


def name_of(line: Line) -> str:
    return line.sku or " ".join((line.description or "").split()) or str(line.cite)


def key_of(line: Line) -> str:
    """Equal for the lines that a comparison takes for one item."""
    return line.sku or fold(name_of(line))


def _loosely(name: str) -> str:
    """Without case and spacing, and without the zeros that a spreadsheet drops from a number."""
    return (name.lstrip("0") or name) if name.isdigit() else fold(name)
