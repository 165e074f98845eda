"""The ways in which the lines, with what is printed beside them, can come to a total.

Discounts and charges are used all together or not at all. A free choice among them could make up
for a line that is missing.
"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, product

from ..currencies import denoted_by
from .arithmetic import HUNDRED, rounds_to
from .entries import Entry
from .layout import Item
from .rows import Row

ZERO = Decimal(0)
MAX_ENTRIES = 60
MAX_UNNAMED = 3

Adjustments = tuple[tuple[Entry, Decimal], ...]  # Each with the sign under which it is added.


@dataclass(frozen=True)
class Way:
    value: Decimal
    adjustments: Adjustments = ()
    tax: Decimal = ZERO
    with_line_discounts: bool = False

    def uses(self, entry: Entry) -> bool:
        return any(entry is used for used, _ in self.adjustments)


def total_of(values: Iterable[Decimal]) -> Decimal:
    return sum(values, ZERO)


def place(row: Row) -> tuple[int, int]:
    return row.cite.page, row.cite.ordinal


class _Run:
    """Running sums down the invoice."""

    def __init__(self, steps: Iterable[tuple[Row, Decimal]]) -> None:
        ordered = sorted((place(row), value) for row, value in steps)
        self._places = [at for at, _ in ordered]
        self._sums = [ZERO, *accumulate(value for _, value in ordered)]
        self._reached = set(self._sums)

    def above(self, row: Row) -> Decimal:
        return self._sums[bisect(self._places, place(row))]

    def has_stretch(self, entry: Entry) -> bool:
        """Of lines just above it, as under a section, or just below, as in a section's title."""
        here = self.above(entry.row)
        return not self._reached.isdisjoint((here - entry.value, here + entry.value))


class Sums:
    def __init__(self, lines: Sequence[Item], entries: Sequence[Entry]) -> None:
        self.of_lines = total_of(line.amount for line in lines)
        self.line_discounts = total_of(line.pending for line in lines)
        self._line_taxes = total_of(line.tax for line in lines)
        steps = [(line.row, line.amount) for line in lines]
        self._plain = _Run(steps)

        currency = denoted_by(lines[0].figures["amount"].currency or "")
        first, last = place(lines[0].row), place(lines[-1].row)
        ours = [
            self._as_discount(self._as_carried(entry, last))
            for entry in entries
            if place(entry.row) > first and _may_be_in(currency, entry)
        ]
        self.among = [entry for entry in ours if place(entry.row) < last and entry.in_column]
        self.after = [entry for entry in ours if place(entry.row) > last][:MAX_ENTRIES]
        self.inline = list(filter(self.adjusts, self.among))
        self._adjusted = _Run(steps + [(entry.row, self.signed(entry)) for entry in self.inline])

    def _as_carried(self, entry: Entry, last_line: tuple[int, int]) -> Entry:
        """In several languages, freight and a carried sum are both called transport."""
        carried = entry.kind == "charge" and entry.label.lower().startswith("transport")
        return (
            replace(entry, kind="carry")
            if carried
            and entry.value == self._plain.above(entry.row)
            and (place(entry.row) < last_line or entry.like_an_item)
            else entry
        )

    def _as_discount(self, entry: Entry) -> Entry:
        """Only its sign tells whether "total discounted" is what is left or what was taken off."""
        is_either = entry.kind == "total" and "discount" in entry.tags and "due" not in entry.tags
        is_taken_off = is_either and entry.value * self.of_lines < 0
        return replace(entry, kind="discount") if is_taken_off else entry

    def adjusts(self, entry: Entry) -> bool:
        if not entry.value or entry.in_a_sentence:
            return False
        if entry.kind == "unknown":
            return entry.in_column and not entry.priced and entry.value * self.of_lines < 0
        return entry.kind == "discount" or (entry.kind == "charge" and not self._is_lump_sum(entry))

    def _is_lump_sum(self, entry: Entry) -> bool:
        """A row of the table with a price is never a charge, even if its arithmetic fails."""
        earlier = (each for each in self.after if place(each.row) < place(entry.row))
        return entry.priced and not any(each.kind == "total" for each in earlier)

    def signed(self, entry: Entry) -> Decimal:
        """A discount is often printed without its sign. It shrinks a credit as it does a debt."""
        if entry.kind == "discount" and "charge" not in entry.tags:
            return abs(entry.value) if self.of_lines < 0 else -abs(entry.value)
        return entry.value

    def sums_its_neighbours(self, entry: Entry) -> bool:
        return self._plain.has_stretch(entry) or self._adjusted.has_stretch(entry)

    def is_tax(self, entry: Entry) -> bool:
        unnamed = entry.kind == "unknown" and entry.has_rate and entry.value * self.of_lines > 0
        return entry.kind == "tax" or (unnamed and not (entry.priced or entry.like_an_item))

    def taxes(self, entries: Sequence[Entry]) -> list[Decimal]:
        """What the tax may be in all, given that it is often printed twice."""
        printed = list(filter(self.is_tax, entries))
        single = [entry.value for entry in printed if not entry.sums_others]
        options = [
            total_of(single),
            total_of(set(single)),
            total_of(entry.value for entry in printed if entry.has_rate),
            *(entry.value for entry in printed if entry.sums_others),
            self._line_taxes,
        ]
        return [tax for tax in dict.fromkeys(options) if tax]

    def ways_to(self, at: int) -> list[Way]:
        """To the entry at that place after the lines. The simplest come first."""
        total, before, later = self.after[at], self.after[:at], self.after[at + 1 :]
        # A total that comes first may be broken down after it, unless it is one on the way.
        is_last = "subtotal" not in total.tags and not any(
            entry.names_a_total and abs(entry.value) > abs(total.value) for entry in later
        )
        sets = [(), *self._adjustment_sets(before)]
        if is_last:
            sets += self._adjustment_sets(before + [e for e in later if e.figure.alone])
        ways = [
            Way(
                self.of_lines + pending + total_of(size for _, size in used),
                used,
                ZERO,
                bool(pending),
            )
            for pending in dict.fromkeys([self.line_discounts, ZERO])
            for used in dict.fromkeys(sets)
        ]
        if total.is_a_bare_subtotal:
            return ways + _with_rated_tax(ways, list(filter(self.is_tax, before)))
        if total.tags & {"net", "taxable"} and not total.tags & {"gross", "due"}:
            return ways
        taxes = self.taxes(before) + (self.taxes(self.after) if is_last else [])
        return ways + [
            replace(way, value=way.value + tax, tax=tax) for way in ways for tax in taxes
        ]

    def _adjustment_sets(self, entries: Sequence[Entry]) -> list[Adjustments]:
        """All of them; or, where some only sum up or restate the others, either kind alone."""
        named = self.inline + list(filter(self.adjusts, entries))
        kinds = [
            named,
            [entry for entry in named if not entry.sums_others],
            [entry for entry in named if entry.sums_others],
            [entry for entry in named if entry.in_column],
            [entry for entry in named if entry.in_column and not entry.sums_others],
        ]
        unnamed = self._unnamed(entries)[:MAX_UNNAMED]
        either_sign = product(*(((entry, entry.value), (entry, -entry.value)) for entry in unnamed))
        return [
            (*((entry, self.signed(entry)) for entry in kind), *extra)
            for extra in ((), *either_sign)
            for kind in kinds
        ]

    def _unnamed(self, entries: Sequence[Entry]) -> list[Entry]:
        """Roundings, and sums whose label is not known but that cannot be items."""
        found, after_a_total = [], False
        for entry in entries:
            after_a_total = after_a_total or entry.kind == "total"
            unknown = (
                entry.kind == "unknown"
                and (entry.in_column or entry.tabular)
                and not self.adjusts(entry)
            )
            no_item = after_a_total or not (entry.like_an_item or entry.priced)
            if entry.value and (entry.kind == "rounding" or (unknown and no_item and entry.label)):
                found.append(entry)
        return found


def _with_rated_tax(ways: list[Way], taxes: list[Entry]) -> list[Way]:
    """A subtotal may include the tax above it. The rate shows that this is no missing line."""
    if len(taxes) != 1 or not (rate := taxes[0].rate):
        return []
    tax = taxes[0].value
    return [
        replace(way, value=way.value + tax, tax=tax)
        for way in ways
        if tax and rounds_to(way.value * rate / HUNDRED, tax)
    ]


def _may_be_in(currency: frozenset[str], entry: Entry) -> bool:
    other = denoted_by(entry.figure.currency or "")
    return not (currency and other and currency.isdisjoint(other))
