"""Reads a table's rows as items, given which columns are quantity, price and amount."""

from collections.abc import Sequence

from ..numbers import Mark
from .columns import Column
from .figures import Figure
from .grids import beside_each_other
from .layout import Item, Layout, figure_in
from .rows import Row, overlap
from .vocabulary import tags_of
from .working import work_out

REACH = 1.8  # How many lines of space may lie between an amount and its quantity or price.
NOTE_ROWS = 20  # How far under an item its own discounts are looked for.


def read_items(rows: Sequence[Row], layout: Layout, mark: Mark) -> list[Item]:
    amounts = {at: found for at, row in enumerate(rows) if (found := figure_in(row, layout.amount))}
    items: dict[int, Item] = {}
    for at, amount in amounts.items():
        band = _band(rows, at, amounts)
        if price := _price(band, layout.price, amount):
            qty = _nearest(band, layout.qty, (price, amount)) if layout.qty else None
            figures = {"price": price, "amount": amount} | ({"qty": qty} if qty else {})
            values = (qty.value(mark) if qty else None, price.value(mark), amount.value(mark))
            items[at] = Item(rows[at], band, layout, figures, *values)

    foreign, previous = False, 0
    for (at, item), end in zip(items.items(), [*list(items)[1:], len(rows)], strict=False):
        work_out(item, rows[at + 1 : min(end, at + NOTE_ROWS)], mark)
        above = rows[previous + bool(previous) : at]
        foreign = foreign or any(_heads_another_table(row, layout) for row in above)
        foreign = foreign and not (item.working and item.qty and item.amount)
        item.under_other_header, previous = foreign, at
    return list(items.values())


def _band(rows: Sequence[Row], at: int, amounts: dict[int, Figure]) -> list[Row]:
    """The amount's row, and then those near it that are no nearer to another amount."""

    def distance(one: int, other: int) -> float:
        return rows[min(one, other)].gap_to(rows[max(one, other)])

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
    return [rows[at], *(rows[index] for index in sorted(near, key=lambda i: distance(i, at)))]


def _nearest(band: list[Row], column: Column, taken: Sequence[Figure]) -> Figure | None:
    for row in band:
        figure = figure_in(row, column, taken)
        # On another row, a number at the end of a text is most likely part of a note.
        if figure and (figure.alone or row is band[0] or not column.figures):
            return figure
    return None


def _price(band: list[Row], column: Column, amount: Figure) -> Figure | None:
    """Of several labelled prices in one cell, the one that is marked as net."""
    for row in () if column.figures else band:
        figure = figure_in(row, column, [amount])
        if figure and "net" in tags_of(figure.label):
            return figure
    return _nearest(band, column, [amount])


def _heads_another_table(row: Row, layout: Layout) -> bool:
    """Such as a table of taxes, which may well use the items' columns."""
    left = beside_each_other(row, None)[0]  # A list of totals may stand beside it.
    return left.is_wordy and (
        left is not row
        or sum(overlap(phrase, layout) > 0 and bool(phrase.tags) for phrase in row.phrases) >= 2
    )
