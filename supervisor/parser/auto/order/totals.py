"""An order's lines, with the discounts and charges among its totals, which must all add up."""

import operator
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from ...model import CENT, Line
from ...money import ZERO, sum_of, total_of
from ...refusal import Refusal, quote
from . import labels
from .columns import Columns
from .entries import Entry, has_code, is_lump_sum
from .figures import read_figure
from .foot import Foot, read_foot
from .headings import WITH_TAX
from .lines import number_at, read_line, rounding_of, with_tax
from .naming import name_of
from .sheet import Row
from .taxes import HIGHEST_RATE

MOST_SECTIONS = 20  # How far back a subtotal can reach, unless it reaches to the start.
MOST_EXTRAS = 5  # Taxes and payments that one total can include.
LOOK_AHEAD = 8


@dataclass(frozen=True)
class Place:
    """Where an order stands in its file. A total under it may also cover other orders' rows."""

    first: bool = True
    after_total: bool = False
    scattered: bool = False


def lines_of(entries: list[Entry], header: Row, columns: Columns, place: Place) -> list[Line]:
    """The lines of one order."""
    items = {
        entry.row.number: read_line(entry, columns)
        for entry in entries
        if entry.kind == "item" and not entry.cancelled
    }
    lines = list(items.values())
    if lines and any(entry.kind == "foot" or _is_bare(entry, columns) for entry in entries):
        rows = _adjustments_last(entries, columns)
        try:
            lines = _Account(columns, place, items, True).read(rows)
        except Refusal:  # A lump sum may equal the sum of its neighbours by chance.
            lines = _Account(columns, place, items, False).read(rows)
    if lines:
        lines += _order_wide_lines(entries, header, columns, sum_of(lines))
        _check_order_total(entries, columns, lines)
    return lines


def _above_items(entries: list[Entry]) -> list[Entry]:
    return list(takewhile(lambda entry: entry.kind != "item", entries))


def _adjustments_last(entries: list[Entry], columns: Columns) -> list[Entry]:
    """A discount or a charge that is stated above the items applies to them all."""
    above = _above_items(entries)
    moved = [e for e in above if e.kind == "foot" and read_foot(e, columns).is_adjustment]
    rest = entries[len(above) :]
    end = max(at for at, entry in enumerate(rest, 1) if entry.kind == "item")
    # If the foot has adjustments too, those above only repeat them.
    repeated = moved and any(read_foot(e, columns).is_adjustment for e in rest[end:])
    return rest if repeated else [*rest[:end], *moved, *rest[end:]]


def _is_bare(entry: Entry, columns: Columns) -> bool:
    """Whether an item has only words and one sum of money, as a heading or a total has."""
    return (
        entry.kind == "item"
        and len(entry.figures) == 1
        and columns.qty not in entry.figures
        and not has_code(entry.row, columns)
        and not is_lump_sum(entry.row, columns)
    )


def _lump_sum(label: str, amount: Decimal, row: Row) -> Line:
    return Line(None, None, amount, row.cite, label, amount, text=label)


def _share(rate: Decimal, whole: Decimal) -> Decimal:
    return (rate * whole / 100).quantize(CENT, ROUND_HALF_UP)


class _Sums(NamedTuple):
    """All that a printed total may be the sum of."""

    cost: Decimal = ZERO  # What the order costs, before tax.
    items: Decimal = ZERO
    printed: Decimal = ZERO  # The line totals as they stand, those of cancelled lines too.
    prices: Decimal = ZERO
    before_discounts: Decimal = ZERO
    # A line's tax may be a rate or a sum.
    with_tax_rates: Decimal = ZERO
    with_tax_sums: Decimal = ZERO


class _Account:
    """Follows an order's rows from top to bottom."""

    def __init__(
        self, columns: Columns, place: Place, items: dict[int, Line], finds_sums: bool
    ) -> None:
        self.columns, self.place, self.items = columns, place, items
        self.finds_sums = finds_sums  # Whether a lump sum that equals a sum is taken for one.
        self.lines: list[Line] = []
        self.counted = 0  # Lines with a quantity.
        self.sums = _Sums()
        self.starts: deque[_Sums] = deque(maxlen=MOST_SECTIONS)
        self.extras: deque[Decimal] = deque(maxlen=MOST_EXTRAS)
        self.slack = ZERO  # What rounding line by line can add up to.
        self.totals_seen = 0

    def read(self, entries: list[Entry]) -> list[Line]:
        headings, last_row = self._headings(entries) if self.finds_sums else set(), 0
        for is_item, run in groupby(entries, key=self._is_plain_item):
            if not is_item:
                rows = [e for e in run if e.kind != "main" and e.row.number not in headings]
                feet = [read_foot(entry, self.columns) for entry in rows]
                for at, (entry, foot) in enumerate(zip(rows, feet, strict=True)):
                    if not entry.cancelled:
                        self._take_foot(entry, foot, feet[at + 1 : at + LOOK_AHEAD])
                continue
            for entry in run:
                if entry.row.number != last_row + 1:
                    self.starts.append(self.sums)
                last_row = entry.row.number
                self._take_item(entry)
        return self.lines

    def _is_plain_item(self, entry: Entry) -> bool:
        return entry.kind == "item" and not _is_bare(entry, self.columns)

    def _headings(self, entries: list[Entry]) -> set[int]:
        """The rows that give the sum of the items under them, such as an order's main line."""
        found, below, count, coded = set(), ZERO, 0, False
        for entry in reversed(entries):
            line = self.items.get(entry.row.number)
            if line and _is_bare(entry, self.columns):
                main_line = entry is entries[0] and self.columns.order is not None and coded
                if count > (not main_line) and abs(total_of(line)) == below:
                    found.add(entry.row.number)
                below, count = ZERO, 0
            elif line:
                below, count, coded = below + total_of(line), count + 1, bool(line.sku)
        return found

    def _take_item(self, entry: Entry) -> None:
        columns, line = self.columns, self.items.get(entry.row.number)
        price, amount, qty = (
            entry.figures[c].value(columns.marks.get(c, ".")) if c in entry.figures else ZERO
            for c in (columns.price, columns.amount, columns.qty)
        )
        total = total_of(line) if line else ZERO
        taxed = [total, *with_tax(total, entry, columns)]
        self._add(total, total, amount or qty * price, price, qty * price, taxed[-1], taxed[:2][-1])
        self.slack += CENT / 2 if total % CENT or len(taxed) > 1 else 0
        if line:
            self.lines.append(line)
            self.counted += line.qty is not None

    def _add(self, *parts: Decimal) -> None:
        self.sums = _Sums(*map(operator.add, self.sums, parts))

    def _adjust(self, foot: Foot, amount: Decimal) -> None:
        self._add(amount, ZERO, amount, ZERO, ZERO, amount, amount)
        self.lines.append(_lump_sum(foot.label or f"row {foot.row.number}", amount, foot.row))

    def _take_foot(self, entry: Entry, foot: Foot, later: Sequence[Foot]) -> None:
        value = foot.value
        if foot.is_adjustment and entry.kind == "foot":
            if value is None:
                value = _share(foot.rate or ZERO, self.sums.cost)
            value = -abs(value) if foot.says(labels.DISCOUNT) else value
            # A row such as `of which freight` is in the total already.
            if value and (self._leads_on(value, later) or not self._leads_on(ZERO, later)):
                self._adjust(foot, value)
        elif entry.kind == "item":
            if value and self.finds_sums and self.counted > 1 and self._is_running_total(value):
                self.totals_seen += 1
            elif value and self.totals_seen and self._is_rate_of_total(foot):
                self.extras.append(value)  # Tax, under a name that is not known.
            else:
                self._take_item(entry)
        elif value and (foot.says(labels.NO_COST) or foot.is_tax):
            self.extras.append(value)
        elif value:
            self._take_total(foot, value, later)

    def _take_total(self, foot: Foot, value: Decimal, later: Sequence[Foot]) -> None:
        """A row that is a total unless the arithmetic shows that it is something else."""
        cost = self.sums.cost
        taxed = foot.says(WITH_TAX) and 0 < value - cost <= cost * HIGHEST_RATE / 100
        if taxed or self._is_explained(value, later):
            self.totals_seen += 1
        elif value > 0 and self._is_rate_of_total(foot) and not self._leads_on(-value, later):
            self.extras.append(value)
        elif change := next((v for v in (value, -value) if self._leads_on(v, later)), None):
            self._adjust(foot, change)
        elif not self._may_cover_others(value):
            raise _unexplained(foot.row, foot.column, cost)

    def _is_rate_of_total(self, foot: Foot) -> bool:
        share = _share(foot.rate, self.sums.cost) if foot.rate else None
        return foot.value is not None and share is not None and abs(share - foot.value) <= CENT

    def _close(self, one: Decimal, printed: Decimal) -> bool:
        return abs(one - printed) <= self.slack + rounding_of(printed)

    def _is_running_total(self, value: Decimal) -> bool:
        sections = [self.sums.cost - start.cost for start in self.starts][-1:]
        whole = (self.sums.cost, self.sums.cost + sum(self.extras))
        return value in whole or (value in sections and value != total_of(self.lines[-1]))

    def _is_explained(self, value: Decimal, later: Sequence[Foot]) -> bool:
        tolerance = self.slack + rounding_of(value)
        return any(abs(total - value) <= tolerance for total in self._possible_totals(later))

    def _possible_totals(self, later: Sequence[Foot]) -> Iterator[Decimal]:
        """The likeliest come first."""
        sums = self.sums
        yield from sums
        yield from (sums.cost + sum(self.extras), sums.cost + sum(list(self.extras)[-1:]))
        for start in reversed(self.starts):
            yield from map(operator.sub, sums, start)
        yield from (abs(sums.cost - sums.items), sums.before_discounts - sums.items)
        # Prices that include tax come to more than the net total, by a tax that is printed later.
        extras = [*self.extras, *(f.value for f in later if f.value and f.is_tax)][:MOST_EXTRAS]
        section = sums.cost - self.starts[-1].cost if self.starts else sums.cost
        for extra in _sums_of(extras):
            yield from (base + extra for base in (sums.cost, section, sums.printed))

    def _leads_on(self, change: Decimal, later: Sequence[Foot]) -> bool:
        """Whether the next total bears out this change to what the order costs."""
        reach = self.sums.cost + change
        extras = list(self.extras)
        for foot in later:
            if not foot.value:
                continue
            if foot.is_adjustment:
                reach += -abs(foot.value) if foot.says(labels.DISCOUNT) else foot.value
            elif any(self._close(reach + extra, foot.value) for extra in {ZERO, sum(extras, ZERO)}):
                return True
            elif foot.is_sum and not foot.is_tax:
                return False
            else:
                extras.append(foot.value)
        return False

    def _may_cover_others(self, value: Decimal) -> bool:
        place = self.place
        own = place.first or (place.after_total and not self.totals_seen)
        return place.scattered or (not own and value > self.sums.cost)


def _sums_of(extras: Sequence[Decimal]) -> set[Decimal]:
    """All that some of these come to, each added or taken off."""
    sums = {ZERO}
    for extra in extras:
        sums |= {before + change for before in sums for change in (extra, -extra)}
    return sums


def _unexplained(row: Row, column: int, cost: Decimal) -> Refusal:
    return row.refusal(
        column,
        "unexplained_total",
        f"the order prints {quote(row[column])} here, but its rows come to "
        f"{cost.quantize(CENT, ROUND_HALF_UP):f}. Give any discount, charge or tax a row of its "
        "own, or correct the figure.",
    )


def _order_wide_lines(
    entries: list[Entry], header: Row, columns: Columns, cost: Decimal
) -> Iterator[Line]:
    """The discount and the freight that columns give for the whole order."""
    rows = [entry.row for entry in entries if entry.kind != "foot" and not entry.cancelled]
    # A rate is preferred, since the sum beside it may be taken off the total with tax.
    discounts = sorted(columns.whole.discounts, key=lambda c: not _holds_rates(c, rows, columns))
    filled = ((column, _filled(rows, column)) for column in discounts)
    for column, own in islice(((column, own) for column, own in filled if own), 1):
        heading, first = columns.headings[column], own[0]
        if _holds_rates(column, own, columns):
            amount = _share(abs(number_at(first, column, columns)), cost)
        elif heading.kinds & {"order_discount", "discount"} and not heading.currency_mark:
            raise first.refusal(
                column,
                "ambiguous_discount",
                f"it is not clear whether the order's discount of {quote(first[column])} is a rate "
                "or a sum. Write a rate with %, and a sum under a heading with its currency.",
            )
        else:
            amount = abs(_once_or_summed(own, column, columns, "spread_discount" in heading.kinds))
        yield _lump_sum(name_of(header, column), -amount, first)
    for column in columns.whole.freight:
        if own := _filled(rows, column):
            amount = _once_or_summed(own, column, columns, False)
            yield _lump_sum(name_of(header, column), amount, own[0])


def _filled(rows: list[Row], column: int) -> list[Row]:
    """The rows with a number other than zero in this column."""
    figures = ((row, read_figure(row[column])) for row in rows)
    return [row for row, figure in figures if figure and not figure.is_zero]


def _holds_rates(column: int, rows: list[Row], columns: Columns) -> bool:
    heading = columns.headings[column]
    by_heading = heading.percent or bool(heading.kinds & {"discount_rate", "order_discount_rate"})
    return by_heading or any("%" in row[column] for row in rows)


def _once_or_summed(rows: list[Row], column: int, columns: Columns, spread: bool) -> Decimal:
    """An export repeats an order's figure on each of its rows. Different figures are the rows'."""
    values = [number_at(row, column, columns) for row in rows]
    return sum(values, ZERO) if spread or len(set(values)) > 1 else values[0]


def _check_order_total(entries: list[Entry], columns: Columns, lines: list[Line]) -> None:
    """Tax, or lines left out of an export, can raise it. Only a discount can lower it."""
    with_tax_only = columns.tax_basis == "gross"
    net = [c for c in columns.whole.totals if with_tax_only and columns.headings[c].basis == "net"]
    first = next(entry.row for entry in entries if entry.kind != "foot")
    cells = [(first, column) for column in columns.whole.totals if column not in net]
    money = columns.price if columns.amount is None else columns.amount
    cells += [(entry.row, money) for entry in entries if entry.kind == "main"]
    marks = columns.marks
    printed = [
        (abs(value), row, column)
        for row, column in cells
        if (figure := read_figure(row[column]))
        for value in ([figure.value(marks[column])] if column in marks else figure.values.values())
        if value
    ]
    above = (read_foot(e, columns) for e in _above_items(entries) if e.kind == "foot")
    printed += [(f.value, f.row, f.column) for f in above if f.value and f.is_sum and not f.is_tax]
    if printed:
        value, row, column = max(printed, key=lambda each: each[0])
        cost = sum_of(lines)
        if cost - value > rounding_of(value) + len(lines) * CENT / 2:
            raise _unexplained(row, column, cost)
