"""Decides how the invoice writes its numbers, by what it shows and by which way proves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..bill.verifier import Flaw
from ..currencies import THREE_DECIMALS, denoted_by
from ..numbers import MARKS, Mark, is_ambiguous, readings
from ..words import Page
from .currency import mark_of_the_lines
from .reading import Reading, read
from .rows import Row, find_rows

CLEAR_MAJORITY = 4  # How many times more often one decimal mark must be seen than the other.


def best_reading(pages: Sequence[Page], rows: Sequence[Row]) -> Reading:
    """The one that is proven, or else the one that got furthest."""
    attempts = [read(rows, mark) for mark in _possible_marks(rows)]
    grouped = {word for row in rows for f in row.figures if "'" in f.digits for word in f.words[1:]}
    if grouped and not any(attempt.is_proven for attempt in attempts):
        # What was taken for a space between thousands may be one between columns, but not in
        # a total, which has no neighbour.
        apart = find_rows(pages, join_groups=False)
        again = (read(apart, mark) for mark in _possible_marks(apart))
        proving = (attempt for attempt in again if attempt.is_proven)
        attempts += [each for each in proving if grouped.isdisjoint(each.total.row.words)]
    proven = [attempt for attempt in attempts if attempt.is_proven]
    match [attempt for attempt in proven if attempt.is_sound] or proven:
        case [one, other] if one.figures != other.figures:
            return _by_currency(one, other)
        case [one, *_]:
            return one
    return max(attempts, key=lambda each: sum(bool(line.working) for line in each.lines))


def _possible_marks(rows: Sequence[Row]) -> list[Mark]:
    figures = [figure for row in rows for figure in row.numbers]
    if not any(is_ambiguous(figure.digits) for figure in figures):
        return ["."]  # Either gives the same.
    moneys = (readings(f.digits) for f in figures if f.digits[-3:-2] in MARKS or f.currency)
    seen = Counter(mark for found in moneys if len(found) == 1 for mark in found)
    rivals = zip(MARKS, reversed(MARKS), strict=True)
    return [mark for mark, other in rivals if seen[other] <= CLEAR_MAJORITY * seen[mark]]


def _by_currency(one: Reading, other: Reading) -> Reading:
    """1.000 proves as one and as a thousand, but few currencies have three decimals."""

    def has_thousandths(reading: Reading) -> bool:
        return any(line.amount.as_tuple().exponent == -3 for line in reading.lines)

    currencies = denoted_by(mark_of_the_lines(one.lines, one.entries, one.rows))
    if currencies and has_thousandths(one) != has_thousandths(other):
        return one if has_thousandths(one) == (currencies <= THREE_DECIMALS) else other
    message = "the figures hold with a decimal point and with a decimal comma alike"
    return replace(one, doubts=(Flaw("ambiguous_numbers", message, one.lines[0].row.cite),))
