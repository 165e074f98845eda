"""Finds the figures that the sums do not prove, and that were not recognised beyond doubt."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from ..bill import MOVING
from ..bill.arithmetic import ONE, decimals_of
from ..bill.verifier import Flaw
from ..currencies import THREE_DECIMALS, denoted_by
from ..invoice.currency import mark_of_the_lines
from ..invoice.figures import Figure
from ..invoice.layout import Item
from ..invoice.reading import Reading
from ..invoice.rows import Row
from ..numbers import is_ambiguous
from .pages import is_sure

CENTS_GAP = 1.2  # Of the font's size. Forms have a narrow column for the cents.

Printed = tuple[Figure, Row]


def doubtful_figures(reading: Reading) -> Iterator[Flaw]:
    for figure, row in dict(_unproved(reading)).items():
        if not _is_sure(figure):
            says = f"what looks like {figure.digits} is unclear, and the sums do not prove it"
            yield Flaw("figure_unclear", says, row.cite)
    for figure, row in _sums(reading):
        if _may_lack_its_mark(figure, row):
            says = f"what looks like {figure.digits} may be part of a figure with decimals"
            yield Flaw("figure_unclear", says, row.cite)
    yield from _uneven_signs(reading.lines)
    yield from _thousandths(reading)


def _is_sure(figure: Figure) -> bool:
    """A unit or a currency that stands apart from it does not count."""
    numerals = (
        word for word in figure.words if word.text == "-" or any(map(str.isdigit, word.text))
    )
    return all(map(is_sure, numerals))


def _unproved(reading: Reading) -> Iterator[Printed]:
    total, proof = reading.total, reading.verified.total
    for line in reading.lines:
        yield from ((line.figures[role], line.row) for role in _loose_roles(line))
        if decimals_of(line.amount) != decimals_of(total.value):  # A last digit may be lost.
            yield from ((line.figures["amount"], line.row), (total.figure, total.row))
    # The allowance for rounding could hide a last digit, and the one for credit notes a sign.
    if reading.verified.of_unrounded_lines or (proof and proof.amount != total.value):
        yield from _sums(reading)
    # One figure that is merely repeated may have been misread in the same way each time.
    only, *others = reading.lines
    if not others and only.qty in (None, 1) and not _is_sure(only.figures["amount"]):
        yield total.figure, total.row
    for step, entry in reversed(reading.proposal.entries.items()):
        if step.role == "checkpoint":
            break
        if step.role in MOVING and step.amount:  # No total follows to check it.
            yield entry.figure, entry.row


def _loose_roles(line: Item) -> Iterator[str]:
    """Those of its figures that would give the same amount with another last digit."""
    working, qty, price = line.working, line.qty, line.price
    if working is None or working.rounded_price:
        yield from line.figures
        return
    is_free = not line.amount or "price" not in line.figures
    if qty is not None and (
        is_free or any(working.gives(q, price, line.amount) for q in _near(qty))
    ):
        yield "qty"
    if "price" in line.figures and any(working.gives(qty, p, line.amount) for p in _near(price)):
        yield "price"


def _near(value: Decimal) -> tuple[Decimal, Decimal]:
    step = ONE.scaleb(-decimals_of(value))
    return value - step, value + step


def _sums(reading: Reading) -> Iterator[Printed]:
    yield from ((line.figures["amount"], line.row) for line in reading.lines)
    yield reading.total.figure, reading.total.row


def _may_lack_its_mark(figure: Figure, row: Row) -> bool:
    """As each half of "192 50" does."""
    return any(
        one.text[-1].isdigit()
        and not {".", ","} & set(one.text[-3:])
        and len(other.text) == 2
        and other.text.isdigit()
        and other.left - one.right < CENTS_GAP * other.size
        for one, other in pairwise(row.words)
        if one in figure.words or other in figure.words
    )


def _uneven_signs(lines: list[Item]) -> Iterator[Flaw]:
    """A credit note puts the minus on all its quantities or prices, or on none of them."""
    if all(line.amount <= 0 for line in lines) and any(min(x.qty or 0, x.price) < 0 for x in lines):
        for line in lines:
            if line.working and line.working.negated:
                says = "the quantity or the price may have a minus sign, as other lines' have"
                yield Flaw("figure_unclear", says, line.row.cite)


def _thousandths(reading: Reading) -> Iterator[Flaw]:
    """A misread sum can make 1,200 fail as more than a thousand, and hold as a little over one."""
    total = reading.total
    if is_ambiguous(total.figure.digits) and decimals_of(total.value) == 3:
        currencies = denoted_by(mark_of_the_lines(reading.lines, reading.entries, reading.rows))
        if not currencies & THREE_DECIMALS:
            says = f"the mark in {total.figure.digits} may stand before thousands or decimals"
            yield Flaw("figure_unclear", says, total.row.cite)
