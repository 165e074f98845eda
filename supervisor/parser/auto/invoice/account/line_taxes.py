"""The tax that the table itself gives, for an invoice whose totals do not print it again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from ...bill.arithmetic import HUNDRED, total_of
from ...numbers import Mark
from ..entries import Entry
from ..layout import Item, figure_in
from .meanings import UNUSUAL, Candidate, Meaning
from .needs import Need


def taxes_of_the_lines(lines: Sequence[Item], mark: Mark) -> Iterator[Candidate]:
    if amounts := [amount for amount in dict.fromkeys(_amounts(lines, mark)) if amount]:
        line = lines[-1]
        entry = Entry(line.row, line.figures["amount"], amounts[0], "", "tax", derived=True)
        meanings = tuple(Meaning("tax", amount, UNUSUAL) for amount in amounts)
        yield Candidate(entry, Need.NEVER, meanings, follows_lines=False)


def _amounts(lines: Sequence[Item], mark: Mark) -> Iterator[Decimal]:
    """From a column of taxes, from one of amounts with tax, or from the lines' rates."""
    yield total_of(line.tax for line in lines)
    gross = [
        figure_in(line.row, column)
        for line in lines
        for column in line.layout.of_role("amount")[-1:]
        if "gross" in column.tags and column.left > line.layout.amount.left
    ]
    if len(gross) == len(lines) and all(gross):
        yield total_of(each.value(mark) for each in gross if each) - total_of(
            line.net for line in lines
        )
    if any(line.tax_rate for line in lines):
        like = lines[0].amount + Decimal("0.00")
        by_rate: dict[Decimal, Decimal] = defaultdict(Decimal)
        for line in lines:
            by_rate[line.tax_rate or Decimal(0)] += line.net
        for shares in (by_rate.items(), ((line.tax_rate or 0, line.net) for line in lines)):
            yield total_of(
                (rate * net / HUNDRED).quantize(like, ROUND_HALF_UP) for rate, net in shares
            )
