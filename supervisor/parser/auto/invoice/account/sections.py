"""The figures that stand among the lines, and the sums that the lines alone can explain."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, product

from ...bill.arithmetic import ZERO, half_unit, total_of
from ...numbers import Mark
from ..entries import Entry, Kind, has_unknown_words
from ..layout import Item, figure_in, net_by_rate
from ..rows import Row, place
from ..vocabulary import Tags
from .course import Course, Parts

MOST_PARTS = 9  # Among more, some selection adds up to almost any figure.


class Known:
    """What is known before the search begins."""

    def __init__(self, lines: Sequence[Item], among: Sequence[Entry], mark: Mark) -> None:
        self._lines, self._mark = lines, mark
        self._places = [place(line.row) for line in lines]
        self._sums = [ZERO, *accumulate(line.net for line in lines)]
        self._reached = {value: at for at, value in enumerate(self._sums)}
        self.direction = -1 if self._sums[-1] < 0 else 1
        self.adjustments = {entry: size for entry in among if (size := self._adjustment(entry))}
        self._sections: dict[Decimal, Parts] = {}
        self.subtotals: dict[Entry, Parts] = {}
        self._with_tax = [ZERO, *accumulate(line.amount for line in lines)]
        self._reached_with_tax = set(self._with_tax) if self._with_tax != self._sums else set()
        for entry in among:
            if entry not in self.adjustments and (parts := self._stretch(entry)):
                self.subtotals[entry] = self._sections[entry.value] = parts

    def _adjustment(self, entry: Entry) -> Decimal | None:
        """A discount is often printed without its sign. It shrinks a credit as it does a debt."""
        if entry.kind == "discount" and "charge" not in entry.tags:
            return -self.direction * abs(entry.value)
        is_carried = "freight_or_carry" in entry.tags and entry.value == self._above(entry.row)
        if entry.priced or is_carried:
            return None
        lowers = entry.kind == "unknown" and entry.value * self.direction < 0
        is_an_adjustment = entry.kind in ("charge", "discount") or lowers
        return entry.value if is_an_adjustment and not (lowers and self._plain(entry)) else None

    def _above(self, row: Row) -> Decimal:
        return self._sums[bisect(self._places, place(row))]

    def _plain(self, entry: Entry) -> Parts | None:
        """Lines just above it, as under a section, or just below, as in a section's title."""
        here = self._above(entry.row)
        if here - entry.value in self._reached:
            return here, entry.value - here
        return (here + entry.value, -here) if here + entry.value in self._reached else None

    def _stretch(self, entry: Entry) -> Parts | None:
        """With or without the discounts and charges that stand among those lines."""
        if parts := self._plain(entry):
            return parts
        here = self._above(entry.row)
        above = [size for e, size in self.adjustments.items() if place(e.row) < place(entry.row)]
        rest = here - entry.value
        for count, size in enumerate(reversed(above), 1):
            if (rest := rest + size) in self._reached:
                return here, -rest, *above[-count:]
        return None

    def parts_of(self, entry: Entry) -> Parts | None:
        """A figure after the lines may sum the last section, or repeat the sum of another.

        With no section before it, a total sums the last few lines only by chance.
        """
        rates = {line.tax_rate for line in self._lines}
        if entry.by_rate and len(rates) == 1 and None not in rates:
            return None  # The base of the only rate is all of the lines.
        if self._sections or not entry.in_column or not entry.names_a_total:
            return self._sections.get(entry.value) or self._stretch(entry)
        return None

    def is_of_another_column(self, entry: Entry) -> bool:
        """Such as the sum of the quantities, of the lines' discounts or of their taxes."""
        size = abs(entry.value)
        named = (tags for tags, total in self._column_sums if total == size)
        if any(_may_sum(entry, tags) for tags in named) or self.sums_amounts_with_tax(entry):
            return True
        slack = 2 * half_unit(self._lines[0].amount) * len(self._lines)
        discounts = self._line_discounts
        if discounts and abs(size - discounts) <= slack and entry.kind in ("discount", "unknown"):
            return True
        return bool(discounts) and abs(size - discounts - abs(self._sums[-1])) <= slack

    def sums_amounts_with_tax(self, entry: Entry) -> bool:
        """Where each amount holds its own tax, so does a section's sum."""
        here = self._with_tax[bisect(self._places, place(entry.row))]
        return not self._reached_with_tax.isdisjoint((here - entry.value, here + entry.value))

    @cached_property
    def _line_discounts(self) -> Decimal:
        return abs(total_of(line.full_price - line.net for line in self._lines))

    @cached_property
    def _column_sums(self) -> list[tuple[Tags, Decimal]]:
        """Each with what its heading says."""
        sums: dict[tuple[int, Tags], Decimal] = defaultdict(Decimal)
        qty, amount, tax = ((-1, frozenset({tag})) for tag in ("qty", "amount", "tax"))
        for line in self._lines:
            sums[qty] += line.qty or 0
            sums[amount] += line.amount
            sums[tax] += line.tax
            for at, column in enumerate(line.layout.others):
                if column.figures and (figure := figure_in(line.row, column)):
                    sums[at, column.tags] += figure.value(self._mark)
        return [(tags, abs(total)) for (_, tags), total in sums.items()]

    def breakdowns(self, figures: dict[int, Entry], course: Course) -> Iterator[int]:
        """Figures that each give a part of a known sum, as bases and instalments do."""
        alike = defaultdict(list)
        for at, entry in figures.items():
            words = frozenset() if entry.may_be_partial or entry.kind != "total" else entry.tags
            alike[entry.kind, entry.may_be_partial, words | entry.tags & {"gross"}].append(at)
        for (kind, is_partial, _), group in alike.items():
            left = {at: figures[at].value for at in group if _may_be_a_part(figures[at])}
            yield from _runs(left, _sums_with_parts(kind, course))
            if kind == "total" and is_partial:
                yield from self._bases({at: figures[at] for at in left}, course)

    def _bases(self, figures: dict[int, Entry], course: Course) -> Iterator[int]:
        """They leave out what is free of tax. One that is printed twice counts once."""
        taxes = course.amounts("tax", "included_tax")
        inside = total_of(course.amounts("included_tax"))

        def is_a_part(size: Decimal) -> bool:
            if self.is_taxable(size + abs(inside), ZERO, course) is not False:
                return True
            shifted = (size + sign * tax for tax in (total_of(taxes), *taxes) for sign in (1, -1))
            return any(self.is_taxable(abs(each), ZERO, course) for each in shifted)

        sizes = {abs(entry.value) for entry in figures.values()}
        is_one_kind = not any(one + tax in sizes for one in sizes for tax in map(abs, taxes) if tax)
        whole = abs(self._sums[-1] + total_of(course.amounts("charge", "discount")))
        total = abs(total_of({entry.value for entry in figures.values()}))
        if is_one_kind and len(sizes) > 1 and total < 2 * whole:
            together = is_a_part(total)
            yield from (at for at in figures if together)
        else:
            yield from (at for at, entry in figures.items() if is_a_part(abs(entry.value)))

    def is_taxable(self, size: Decimal, slack: Decimal, course: Course) -> bool | None:
        """Whether some of the lines and charges add up to it. None: there are too many to tell."""
        discounts, whole = total_of(course.amounts("discount")), self._sums[-1]
        by_rate = net_by_rate(self._lines)
        has_rates = len(by_rate) > 1 or None not in by_rate
        lines = list(by_rate.values()) if has_rates else [line.net for line in self._lines]
        others = course.amounts("charge", "discount")
        if len(lines) + len(others) > MOST_PARTS:
            parts = [abs(part) for part in (*lines, *others) if part]
            return None if size <= abs(whole + total_of(others)) - min(parts) + slack else False
        sums = _selections([*lines, *others])
        if any(abs(abs(each) - size) <= slack for each in sums):
            return True
        if not discounts or not whole:
            return False
        spread = [line * (1 + discounts / whole) for line in lines]
        sums = _selections([*spread, *course.amounts("charge")])
        return any(abs(abs(each) - size) <= slack + 2 * half_unit(size) for each in sums)


def _may_sum(entry: Entry, column: Tags) -> bool:
    """A charge of 6.00 is not explained by quantities that happen to add up to 6."""
    if entry.kind in ("charge", "discount", "tax"):
        return entry.kind in column or not column
    is_money = entry.in_column and entry.figure.looks_like_money and entry.kind == "unknown"
    return not is_money or not column & {"qty", "position", "price", "time"}


def _may_be_a_part(entry: Entry) -> bool:
    """A plain total is for everything. One for a section or an instalment says which."""
    says_which = has_unknown_words(entry.label) or any(map(str.isdigit, entry.label))
    return not entry.names_a_total or entry.may_be_partial or says_which


def _sums_with_parts(kind: Kind, course: Course) -> set[Decimal]:
    """What figures of this kind may be adding up to. Parts that could count must have counted."""
    summed = {abs(move.amount) for move in course.moves if move.entry.sums_others}
    if kind in ("total", "unknown"):
        return {*map(abs, course.balances), *course.wholes, *summed}
    return {*summed, *course.groups(kind)} if kind in ("tax", "paid") else summed


def _runs(sizes: dict[int, Decimal], sums: set[Decimal]) -> Iterator[int]:
    """Takes out each run of figures, or of every other figure, that adds up to one of the sums."""
    order = list(sizes)
    for step, start in product((1, 2), range(len(order))):
        run = [at for at in order[start::step] if at in sizes]
        totals = enumerate(accumulate(sizes[at] for at in run), 1)
        length = next((count for count, total in totals if count > 1 and abs(total) in sums), 0)
        for at in run[:length]:
            del sizes[at]
            yield at


def _selections(parts: Sequence[Decimal]) -> set[Decimal]:
    sums = {ZERO}
    for part in parts:
        sums |= {each + part for each in sums}
    return sums
