"""A row among an order's totals, as a label, a sum of money and a rate."""

import re
from dataclasses import dataclass
from decimal import Decimal

from ..numbers import Mark
from . import labels
from .columns import Columns
from .entries import Entry
from .figures import is_blank, read_figure
from .labels import label_of
from .lines import number_at
from .sheet import Row
from .taxes import rate_in


@dataclass(frozen=True)
class Foot:
    row: Row
    column: int  # That of its money, or else of its label.
    label: str  # As written.
    words: str
    value: Decimal | None
    rate: Decimal | None

    def says(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(self.words))

    @property
    def is_sum(self) -> bool:
        return bool(labels.SUM_OF_SOMETHING.fullmatch(self.words))

    @property
    def is_adjustment(self) -> bool:
        named = self.says(labels.DISCOUNT) or self.says(labels.CHARGE)
        return named and not self.is_sum and not self.says(labels.NO_COST)


def read_foot(entry: Entry, columns: Columns, marks: dict[int, Mark]) -> Foot:
    row = entry.row
    place = _label_column(row, columns)
    label = " ".join(row[place].split())
    money = [
        column
        for column in (columns.amount, columns.price)
        if column in entry.figures and not entry.figures[column].percent
    ]
    rated = [label, *(row[column] for column in (columns.qty, columns.price, *columns.discounts))]
    rate = next((rate for cell in rated if (rate := rate_in(cell, False)) is not None), None)
    if not money and place is not None and labels.DISCOUNT_ALONE.fullmatch(label_of(label)):
        for beside in range(place + 1, min(len(row.cells), len(columns.headings))):
            if (figure := read_figure(row[beside])) and beside != columns.qty:
                if figure.percent or columns.headings[beside].percent:
                    rate = abs(number_at(row, beside, marks))
                else:
                    money.append(beside)
    column = next((column for column in money if column is not None), None)
    value = None if column is None else number_at(row, column, marks)
    return Foot(
        row, (place or 0) if column is None else column, label, label_of(label), value, rate
    )


def _label_column(row: Row, columns: Columns) -> int | None:
    """The cell that says what the row is: one with known words, or else the last with any."""
    other = {columns.supplier, columns.currency, columns.unit, *columns.states}
    own = [columns.description, *columns.codes, columns.price, columns.qty]
    end = min(len(row.cells), labels.LABEL_COLUMNS, max(columns.price, columns.amount or 0) + 1)
    places = [c for c in own if c is not None] + [c for c in range(end)[::-1] if c not in other]
    worded = [c for c in places if not is_blank(row[c]) and label_of(row[c])]
    known = (labels.DISCOUNT, labels.CHARGE, labels.TAX, labels.SUM_OF_SOMETHING)
    return next(
        (c for c in worded[:4] if any(words.search(label_of(row[c])) for words in known)),
        next(iter(worded), None),
    )
