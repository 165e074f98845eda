"""Reads a table's rows as items, given which columns are quantity, price and amount."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from ..numbers import Mark
from .arithmetic import HUNDRED, Change, Working, explain, rounds_to
from .columns import Column
from .figures import Figure
from .rows import Row, overlap
from .vocabulary import Tags, tags_of

REACH = 1.8  # How many lines of space may lie between an amount and its quantity or price.
NOTE_ROWS = 20  # How far under an item its own discounts are looked for.

_PER = re.compile(r"(?:/|\b(?:per|pro|je|par|por|pr|za)\b\.?) ?(10+)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    columns: Sequence[Column]
    qty: Column | None  # None: a table of lump sums.
    price: Column
    amount: Column

    def of_role(self, role: str) -> list[Column]:
        chosen = (self.qty, self.price, self.amount)
        return [c for c in self.columns if c not in chosen and c.fit(role)]

    @property
    def left(self) -> float:
        return min(self.price.left, (self.qty or self.price).left)

    @property
    def right(self) -> float:
        return self.amount.right


@dataclass(eq=False)
class Item:
    """A row with a price and an amount. It is a line of the invoice unless the proof sees more."""

    row: Row
    layout: Layout
    figures: dict[str, Figure]
    qty: Decimal | None
    price: Decimal
    amount: Decimal
    under_other_header: bool
    working: Working | None = None
    band: list[Row] = field(default_factory=list)  # The rows that its figures stand on.
    spent: list[Row] = field(default_factory=list)  # Rows of discounts that its amount includes.
    pending: Decimal = Decimal(0)  # Its discount, if that is left for the total.
    tax: Decimal = Decimal(0)

    @cached_property
    def label(self) -> str:
        return " ".join(
            p.text for p in self.row.phrases if p.is_text and p.left < self.layout.right
        )

    @property
    def tags(self) -> Tags:
        return tags_of(self.label)


def read_items(rows: Sequence[Row], layout: Layout, mark: Mark) -> list[Item]:
    amounts = {at: f for at, row in enumerate(rows) if (f := _figure_in(row, layout.amount))}
    found: list[tuple[int, Item]] = []
    for at, amount in amounts.items():
        band = _band(rows, at, amounts)
        price = _price(band, layout, amount)
        if price is None:
            continue
        figures = {"price": price, "amount": amount}
        qty = layout.qty and _nearest(band, layout.qty, (price, amount))
        if qty:
            figures["qty"] = qty
        values = (qty.value(mark) if qty else None, price.value(mark), amount.value(mark))
        found.append((at, Item(rows[at], layout, figures, *values, False, band=band)))

    ends = [at for at, item in found[1:]] + [len(rows)]
    foreign, previous = False, 0
    for (at, item), end in zip(found, ends, strict=False):
        _work_out(item, rows[at + 1 : min(end, at + NOTE_ROWS)], mark)
        foreign = foreign or any(_is_other_header(row, layout) for row in rows[previous:at])
        foreign = foreign and not (item.working and item.qty and item.amount)
        item.under_other_header, previous = foreign, at
    return [item for _, item in found]


def _figure_in(row: Row, column: Column, taken: Sequence[Figure] = ()) -> Figure | None:
    held = [f for f in row.numbers if column.holds(f) and f not in taken]
    return max(held, key=lambda figure: overlap(column, figure), default=None)


def _band(rows: Sequence[Row], at: int, amounts: dict[int, Figure]) -> list[Row]:
    """The amount's row, and then those near it that are no nearer to another amount."""
    anchor = rows[at]

    def distance(index: int, other: int) -> float:
        upper, lower = sorted((index, other))
        return rows[upper].gap_to(rows[lower])

    near = []
    for step in (-1, 1):
        index = at + step
        while 0 <= index < len(rows) and index not in amounts and distance(index, at) <= REACH:
            rival = next((i for i in range(index, index + 4 * step, step) if i in amounts), None)
            # At equal distances a row belongs to the amount above it.
            if rival is not None and distance(index, rival) < distance(index, at) - 0.2 * step:
                break
            near.append(index)
            index += step
    return [anchor, *(rows[index] for index in sorted(near, key=lambda i: distance(i, at)))]


def _nearest(band: list[Row], column: Column, taken: Sequence[Figure]) -> Figure | None:
    for row in band:
        figure = _figure_in(row, column, taken)
        if figure and (
            figure.alone or row is band[0] or len(figure.label.split()) <= 2 and not column.figures
        ):
            return figure
    return None


def _price(band: list[Row], layout: Layout, amount: Figure) -> Figure | None:
    """Of several prices in one cell, the one that is marked as net."""
    if not layout.price.figures:
        for row in band:
            figure = _figure_in(row, layout.price, [amount])
            if figure and "net" in tags_of(figure.label):
                return figure
    return _nearest(band, layout.price, [amount])


def _is_other_header(row: Row, layout: Layout) -> bool:
    over_numbers = [phrase for phrase in row.phrases if overlap(phrase, layout) > 0]
    return len(over_numbers) >= 2 and not row.numbers


def _work_out(item: Item, below: Sequence[Row], mark: Mark) -> None:
    layout = item.layout
    if item.qty is None and layout.qty and _has_unread_quantity(item, layout.qty):
        return
    for column in layout.of_role("tax"):
        if (
            (tax := _figure_in(item.row, column))
            and not item.tax
            and column.tags & {"amount", "total"} | {tax.currency} != {None}
        ):
            item.tax = tax.value(mark)
    own = _column_changes(item, mark)
    bases = _bases(item, below, mark)
    numbers = (item.qty, item.price, item.amount)
    item.working = explain(*numbers, bases, own, at_least=len(own))
    if item.working:
        return
    if own and (plain := explain(*numbers, bases)):
        item.working = plain
        if not _price_is_net_of(own[0], item, mark):
            item.pending = sum((_in_money(ways, item.amount) for ways in own), Decimal(0))
        return
    noted = _noted_changes(item, below, mark)
    item.working = explain(
        *numbers, bases, own + [ways for _, ways in noted], at_least=len(own) + 1
    )
    if item.working:
        item.spent = [row for row, _ in noted[: item.working.changes_used - len(own)]]


def _has_unread_quantity(item: Item, column: Column) -> bool:
    """A quantity such as 1:30 must not pass for a lump sum's lack of one."""
    read = [
        word
        for figure in item.row.figures
        if figure.alone
        for word in figure.words
        if not column.holds(figure)
    ]
    return any(
        overlap(word, column) > -word.size and word not in read and any(map(str.isdigit, word.text))
        for word in item.row.words
    )


def _bases(item: Item, below: Sequence[Row], mark: Mark) -> list[Decimal]:
    layout = item.layout
    printed = [_nearest(item.band, column, ()) for column in layout.of_role("base")]
    printed += [
        f
        for row in (*item.band, *below)
        for f in row.figures
        if f.label and "per" in tags_of(f.label)
    ]
    beside = [p.text for row in item.band for p in row.phrases if overlap(p, layout) > 0]
    beside += [
        p.text
        for row in (item.row, *below[:2])
        for p in row.phrases
        if len(p.words) < 7 and "price" in p.tags
    ]
    heading = layout.price.heading.text if layout.price.heading else ""
    bases = [figure.value(mark) for figure in printed if figure]
    bases += [Decimal(base[:15]) for base in _PER.findall(" ".join([heading, *beside]))]
    for column in layout.columns:  # "Per" alone heads units, or price bases.
        if column.tags == {"each"} and column not in (layout.qty, layout.price):
            bases += [f.value(mark) for f in item.row.numbers if column.holds(f)]
    return [base for base in dict.fromkeys(bases) if base > 1][:3]


def _ways(figures: Sequence[Figure], tags: Tags, mark: Mark) -> list[Change]:
    ways = []
    for figure in figures:
        size = figure.value(mark)
        if not {"discount", "charge"} <= tags:  # Under both, the sign tells which it is.
            size = abs(size) if "charge" in tags else -abs(size)
        if size and not figure.percent:
            ways.append(Change(size, percent=False))
        if size and not figure.currency and abs(size) <= HUNDRED:
            ways.append(Change(size, percent=True))
    return ways


def _column_changes(item: Item, mark: Mark) -> list[list[Change]]:
    """One for each discount. A rate and an amount beside or above each other are one discount."""
    changes: list[list[Change]] = []
    previous: Figure | None = None
    for column in item.layout.of_role("discount"):
        held = (f for row in item.band for f in row.figures if column.holds(f) and f.alone)
        for figure in (f for f in held if f not in item.figures.values()):
            ways = _ways([figure], column.tags, mark)
            if column.heading and "%" in column.heading.text and not figure.currency:
                ways = [way for way in ways if way.percent] or ways
            if ways and previous and changes and _restates(changes[-1], ways, item):
                changes[-1] += ways
            elif ways:
                changes.append(ways)
            previous = figure
    return changes


def _restates(one: list[Change], other: list[Change], item: Item) -> bool:
    full = abs(item.price * (item.qty or 1))
    return any(
        rate.percent
        and not money.percent
        and any(
            abs(base * rate.size / HUNDRED - money.size) <= base / 10000 + Decimal("0.01")
            for base in (full, item.price)
        )
        for rate, money in [(a, b) for a in one for b in other]
        + [(b, a) for a in one for b in other]
    )


def _noted_changes(item: Item, below: Sequence[Row], mark: Mark) -> list[tuple[Row, list[Change]]]:
    """Discounts that are named in the item's text, or stand in a column with no known heading."""
    noted = []
    own = item.figures.values()
    for row in dict.fromkeys((*item.band, *below)):
        tags = tags_of(" ".join(phrase.text for phrase in row.phrases))
        if row is not item.row and tags & {"total", "subtotal"}:
            break
        figures = [f for f in row.figures if f not in own]
        if row is item.row:
            unknown = [c for c in item.layout.columns if not c.tags]
            named = [f for f in figures if not f.alone and "discount" in tags]
            figures = named + [
                f for f in figures if (f.percent or f.negative) and any(c.holds(f) for c in unknown)
            ]
            tags = frozenset({"discount"})
        if tags & {"discount", "charge"}:
            kind = tags - {"charge"} if "discount" in tags else tags
            if ways := _ways(figures[-3:], kind, mark):
                noted.append((row, ways))
    return noted


def _price_is_net_of(ways: list[Change], item: Item, mark: Mark) -> bool:
    """Whether the row also prints the price from which the discount leads to this one."""
    others = [
        f.value(mark) for row in item.band for f in row.numbers if f not in item.figures.values()
    ]
    return any(
        rounds_to(
            before * (1 + way.size / HUNDRED) if way.percent else before + way.size, item.price
        )
        for before in others
        for way in ways
    )


def _in_money(ways: list[Change], amount: Decimal) -> Decimal:
    way = min(ways, key=lambda way: way.percent)
    return (amount * way.size / HUNDRED).quantize(amount) if way.percent else way.size
