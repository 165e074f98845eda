"""A row among an order's totals, as a label, a sum of money and a rate."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from ...refusal import quote
from . import labels
from .columns import Columns
from .entries import Entry
from .figures import is_blank, read_figure
from .headings import WITH_TAX, WITHOUT_TAX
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
    def is_tax(self) -> bool:
        of_total = self.is_sum and (self.says(WITH_TAX) or self.says(WITHOUT_TAX))
        return self.says(labels.TAX) and not of_total

    @property
    def is_adjustment(self) -> bool:
        named = self.says(labels.DISCOUNT) or self.says(labels.CHARGE)
        return named and not self.is_sum and not self.says(labels.NO_COST)


def read_foot(entry: Entry, columns: Columns) -> Foot:
    row = entry.row
    place = _label_column(row, columns)
    label = " ".join(row[place].split())
    filled = (column for column in (columns.amount, columns.price) if column in entry.figures)
    column = next((c for c in filled if c is not None and not entry.figures[c].percent), None)
    rated = [label, *(row[column] for column in (columns.qty, columns.price, *columns.discounts))]
    rate = next((rate for cell in rated if (rate := rate_in(cell, False)) is not None), None)
    foot = Foot(row, place or 0, label, label_of(label), None, rate)
    if column is not None:
        return replace(foot, column=column, value=number_at(row, column, columns))
    return foot if place is None or not labels.names_money(label) else _beside(foot, entry, columns)


def _beside(foot: Foot, entry: Entry, columns: Columns) -> Foot:
    """With the figure that follows the label, where that is in no column of money."""
    row, place = foot.row, foot.column
    after_colon = row[place].partition(":")[2].strip()
    later = range(place + 1, min(len(row.cells), labels.LABEL_COLUMNS))
    column = place if after_colon else next((c for c in later if row[c]), place)
    cell = after_colon or row[column]
    if not (figure := read_figure(cell)) or figure.is_ambiguous:
        if foot.says(labels.DISCOUNT) and any(map(str.isdigit, cell)) and foot.rate is None:
            complaint = f"a discount of {quote(cell)} is not clear. Write it as 10% or as 10.00."
            raise row.refusal(column, "ambiguous_discount", complaint)
        return foot
    value = figure.value(".")
    if figure.percent or (column in columns.discounts and columns.headings[column].percent):
        return replace(foot, rate=abs(value))
    # A total may be that of the quantities, or of any other column that it stands in.
    own_column = column > place + 1 or column in entry.figures
    is_money = figure.currency_mark or value.as_tuple().exponent == -2
    if foot.is_adjustment or (is_money and not own_column):
        return replace(foot, column=column, value=value)
    return foot


def _label_column(row: Row, columns: Columns) -> int | None:
    """The cell that says what the row is: one with known words, or else the nearest with any."""
    other = {columns.supplier, columns.currency, columns.unit, *columns.states}
    own = [columns.description, *columns.codes, columns.price, columns.qty]
    end = min(len(row.cells), labels.LABEL_COLUMNS)
    money = max(columns.price, columns.amount or 0)
    nearest = sorted(range(end), key=lambda c: (c > money, abs(c - money)))
    places = [c for c in own if c is not None] + [c for c in nearest if c not in other]
    worded = [c for c in places if not is_blank(row[c]) and label_of(row[c])]
    known = (labels.DISCOUNT, labels.CHARGE, labels.TAX, labels.SUM_OF_SOMETHING)
    telling = [c for c in worded[:4] if any(words.search(label_of(row[c])) for words in known)]
    return next(iter(telling or worded), None)
