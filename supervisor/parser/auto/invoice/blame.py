"""Whose fault a refusal is: the invoice's, only when nothing else could explain the figures."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, takewhile
from typing import Literal

from ..bill import MOVING
from ..bill.arithmetic import HUNDRED, ONE, half_unit, total_of
from ..bill.verifier import Flaw
from .headers import NAMED
from .layout import Item
from .reading import Reading
from .rows import Row, place

Cause = Literal["invoice", "layout"]

MOST_FIGURES = 40
MOST_FAILING = 3  # More failing lines than this look like a habit that was not understood.
# Price bases, hours, dozens and gross, which an invoice may take for granted.
USUAL_FACTORS = tuple(map(Decimal, (10, 12, 60, 100, 144, 1000)))


def cause_of(reading: Reading) -> Cause:
    flaw, lines = reading.flaws[0], reading.lines
    if not reading.verified.flaws or not all(map(_has_certain_columns, lines)):
        return "layout"
    failing = [line for line in lines if not line.working]
    if flaw.code == "line_arithmetic":
        is_an_exception = len(failing) <= min(MOST_FAILING, max(1, len(lines) // 2))
        is_certain = is_an_exception and not any(_may_hold(line, reading) for line in failing)
    else:
        is_a_sum = flaw.code in ("total_mismatch", "subtotal_mismatch")
        is_certain = is_a_sum and _sum_is_wrong(flaw, reading)
    return "invoice" if is_certain else "layout"


def _has_certain_columns(line: Item) -> bool:
    layout = line.layout
    is_named = layout.qty and layout.qty.fit("qty") >= NAMED and layout.price.fit("price") >= NAMED
    return bool(is_named and layout.amount.heading and layout.price is not layout.amount)


def _may_hold(line: Item, reading: Reading) -> bool:
    """Whether anything else that is printed could take part in the line's amount."""
    if not (line.qty and line.price and line.amount) or not line.figures["amount"].alone:
        return True
    if not all(figure.alone for figure in line.figures.values()) or line.figures["qty"].currency:
        return True
    layout, plain = line.layout, abs(line.qty * line.price)
    if abs(plain - abs(line.amount)) <= abs(line.qty) * half_unit(line.price + Decimal("0.00")):
        return True
    unread = [
        figure
        for figure in line.row.figures
        if figure not in line.figures.values()
        and figure.left > layout.left
        and figure.value(reading.mark)
        if not any(c.holds(figure) for role in ("tax", "discount") for c in layout.of_role(role))
        if not any(c.holds(figure) for c in layout.of_role("amount") if "gross" in c.tags)
    ]
    near = _near(line.row, reading)
    return bool(unread) or _is_explicable(plain, abs(line.amount), near, reading, abs(line.price))


def _near(row: Row, reading: Reading) -> list[Row]:
    """The few rows under a line, down to the next line."""
    at, lines = reading.rows.index(row), {line.row for line in reading.lines}
    return [row, *takewhile(lambda each: each not in lines, reading.rows[at + 1 : at + 4])]


def _sum_is_wrong(flaw: Flaw, reading: Reading) -> bool:
    """Every sum of money from the table's head down to the total must have been understood."""
    lines, read_from = reading.lines, reading.proposal.entries
    cited = (entry for step, entry in read_from.items() if step.cite == flaw.cite)
    total = next((entry for entry in cited if entry.kind in ("total", "carry")), None)
    if total is None or not (total.in_column and (total.names_a_total or total.kind == "carry")):
        return False
    if total.kind == "total" and total.like_an_item and total.priced:
        return False  # An item may be called "Total care".
    headers = {id(table.header) for table in reading.tables if table.items and table.header}
    if total.may_be_partial or len(headers) > len({line.row.cite.page for line in lines}):
        return False
    used = {row for line in lines for row in (*line.rows, *line.spent)}
    counted = (entry for step, entry in read_from.items() if step.role != "left_over")
    used |= {entry.row for entry in counted if entry.kind != "unknown"}
    first = next(table for table in reading.tables if table.items).rows[0]
    between = [row for row in reading.rows if place(first) <= place(row) < place(total.row)]
    unread = (figure for row in between if row not in used for figure in row.figures)
    if any(figure.looks_like_money and figure.right > lines[0].layout.left for figure in unread):
        return False
    start = reading.rows.index(lines[-1].row) + 1
    after = [row for row in reading.rows[start : start + MOST_FIGURES] if row is not total.row]
    of_lines = abs(total_of(line.net for line in lines if place(line.row) < place(total.row)))
    difference = abs(of_lines - abs(total.value))
    if difference <= len(lines) * half_unit(total.value) * 2:
        return False  # It may be rounded in a way that is not known here.
    steps = takewhile(lambda step: read_from[step] is not total, read_from)
    balance = of_lines + total_of(step.amount for step in steps if step.role in MOVING)
    parts = [each / n for each in (difference, abs(balance - abs(total.value))) for n in (1, 2)]
    if any(abs(line.amount) in parts for line in lines):
        return False  # A line may be optional, a credit, or the sum of others.
    return not _is_explicable(of_lines, abs(total.value), after, reading)


def _is_explicable(
    ours: Decimal, printed: Decimal, rows: list[Row], reading: Reading, *used: Decimal
) -> bool:
    """By a usual factor, by a whole rate of tax or discount, or by one or two printed sums.

    `used` are the sums that have gone into `ours` already.
    """
    slack = 2 * half_unit(printed)
    factors = [*USUAL_FACTORS, *_rates(reading)]
    either_way = ((ours, printed), (printed, ours))
    if any(abs(a * f - b) <= slack * f for f in factors for a, b in either_way):
        return True
    values = {abs(f.value(reading.mark)) for row in rows for f in row.figures if f.looks_like_money}
    sums = sorted(values - {ours, printed, *used})[:MOST_FIGURES]
    pairs = (abs(one + sign * other) for one, other in combinations(sums, 2) for sign in (1, -1))
    return abs(ours - printed) in {*sums, *pairs}


def _rates(reading: Reading) -> Iterator[Decimal]:
    printed = {abs(f.value(reading.mark)) for row in reading.rows for f in row.figures if f.percent}
    printed |= {line.tax_rate for line in reading.lines if line.tax_rate}
    for rate in printed:
        if 0 < rate < HUNDRED:
            yield from (ONE + rate / HUNDRED, ONE - rate / HUNDRED)
