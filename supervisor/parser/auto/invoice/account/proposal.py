"""Puts the lines and the likeliest account together as a `Bill`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product

from ...bill import Bill, BillLine, Step
from ...bill.arithmetic import PLAIN, half_unit, total_of
from ...bill.verifier import Flaw, lines_total, unrounded_total
from ...currencies import cash_coin
from ...numbers import Mark
from ..entries import Entry
from ..layout import Item
from ..rows import Row, place
from ..sentences import requests_for_more
from .course import Course, Move
from .meanings import LIKELY, UNUSUAL, Candidate, Setting, candidates_after, candidates_before
from .needs import Need
from .search import Draft, Search
from .sections import Known
from .steps import step_of, steps_of
from .taxes import Taxes, taxes_of_the_lines

MOST_CANDIDATES = 80
WRONG_TAX = 4.0
LINE_DISCOUNTS = "Line discount"


@dataclass(frozen=True)
class Proposal:
    """A bill, with what the reader knows about it. It is empty where no lines were found."""

    bill: Bill = field(default_factory=lambda: Bill((), ()))
    entries: dict[Step, Entry] = field(default_factory=dict)  # What each step was read from.
    # Reasons not to trust the lines, which the figures alone do not show.
    doubts: list[Flaw] = field(default_factory=list)
    foreign: list[Entry] = field(default_factory=list)  # Sums in another currency.


def propose(
    lines: Sequence[Item],
    entries: Sequence[Entry],
    rows: Sequence[Row],
    currency: frozenset[str],
    mark: Mark,
) -> Proposal:
    first, last = place(lines[0].row), place(lines[-1].row)
    after = [entry for entry in entries if place(entry.row) > last]
    among = [e for e in entries if first < place(e.row) < last and e.in_column and e.value]
    known = Known(lines, among, mark)
    setting = Setting(lines[-1], known.direction, currency)
    # Some print their totals on every page, or the payment slip on the first.
    before = [e for e in entries if place(e.row) < last and e not in known.subtotals]
    above = {(entry.value, entry.label): entry for entry in before}
    candidates = [
        *taxes_of_the_lines(lines, mark),
        *_the_most_needed(list(candidates_after(after, setting))),
        *_the_most_needed(list(candidates_before(list(above.values()), setting))),
    ]
    billed = tuple(
        BillLine(line.qty, line.price, line.amount, line.working or PLAIN, line.row.cite)
        for line in lines
    )
    opening = Course((), (lines_total(billed),), unrounded_total(billed))
    unread = [e for e in among if e not in known.subtotals and e not in known.adjustments]
    unread = [entry for entry in unread if not known.sums_amounts_with_tax(entry)]
    taxes = Taxes(lines, candidates, known)
    account = Search(candidates, known, cash_coin(currency)).run(
        list(_starts(opening, lines, known, unread)),
        lambda course: LIKELY if taxes.hold(taxes.of(course), course) else WRONG_TAX,
    )
    rated = taxes.of(account.course)
    repeated = {entry.value for entry in after}
    steps = {
        **dict(_steps_among(known, unread, repeated, account.course)),
        **steps_of(account, candidates, taxes.hold(rated, account.course)),
    }
    closing = [row for row in rows if place(row) > last]
    steps |= dict(_steps_in_sentences(closing, steps, account.course, setting, mark))
    return Proposal(
        Bill(billed, tuple(steps), tuple(rated)),
        steps,
        list(_doubts(lines, unread, account.course)),
        [candidate.entry for candidate in candidates if candidate.is_foreign],
    )


def _the_most_needed(candidates: list[Candidate]) -> list[Candidate]:
    """Of very many figures, those that ask for payment are kept first, and then the nearest."""
    ranked = sorted(candidates, key=lambda c: (not c.asks_for_payment, c.need is Need.NEVER))
    kept = set(ranked[:MOST_CANDIDATES])
    return [candidate for candidate in candidates if candidate in kept]


def _starts(
    opening: Course, lines: Sequence[Item], known: Known, unread: Sequence[Entry]
) -> Iterator[Draft]:
    """What stands among the lines counts all together or not at all.

    A free choice could make up for a line that is missing.
    """
    rows = [_among(entry, size, known) for entry, size in known.adjustments.items()]
    apart = [_among(_discount_of(line), line.pending, known) for line in lines if line.pending]
    lumps = [_among(e, e.value, known) for e in unread if may_be_a_lump_sum(e)]
    choices = product({True, not rows}, {True, not apart}, {False, bool(lumps)})
    for with_rows, with_apart, with_lumps in choices:
        moves = rows * with_rows + apart * with_apart + lumps * with_lumps
        cost = UNUSUAL * (with_lumps + (not with_rows) + (not with_apart))
        yield Draft(opening.then(*moves), cost)


def _discount_of(line: Item) -> Entry:
    """The discount that a line prints, but leaves for the total to take off."""
    return Entry(line.row, line.figures["amount"], line.pending, LINE_DISCOUNTS, "discount")


def may_be_a_lump_sum(entry: Entry) -> bool:
    is_named_as_an_item = entry.like_an_item and bool(entry.label)
    return entry.kind in ("unknown", "other") and is_named_as_an_item and not entry.priced


def _among(entry: Entry, amount: Decimal, known: Known) -> Move:
    return Move(entry, -1, "charge" if amount * known.direction > 0 else "discount", amount)


def _steps_among(
    known: Known, unread: Sequence[Entry], repeated: set[Decimal], course: Course
) -> Iterator[tuple[Step, Entry]]:
    counted = {move.entry for move in course.moves}
    is_apart = bool(known.adjustments) and counted.isdisjoint(known.adjustments)
    for entry, parts in known.subtotals.items():
        if not (is_apart and parts[2:]):
            yield replace(step_of(entry, "restatement", entry.value), parts=parts), entry
    for entry in unread:
        is_a_subtotal = entry.kind == "total" and entry.tags & {"total", "subtotal"}
        is_otherwise = entry.may_be_partial or entry.value in repeated or "due" in entry.tags
        if (entry.kind == "carry" or is_a_subtotal) and not is_otherwise:
            yield step_of(entry, "restatement", entry.value), entry
    if is_apart:
        total = total_of(known.adjustments.values())
        first = next(iter(known.adjustments))
        summed = replace(first, value=total)
        if abs(total) not in course.groups("charge") and not known.is_of_another_column(summed):
            yield step_of(first, "left_over", first.value), first


def _steps_in_sentences(
    rows: Sequence[Row], steps: dict[Step, Entry], course: Course, setting: Setting, mark: Mark
) -> Iterator[tuple[Step, Entry]]:
    """A sentence that repeats one of the account's own figures asks for nothing new."""
    known = {abs(step.amount) for step in steps} | set(map(abs, course.balances))
    for entry, role in requests_for_more(rows, course.balance, mark) if course.balance > 0 else ():
        if entry.value not in known and not setting.is_foreign(entry):
            known.add(entry.value)
            yield step_of(entry, role, entry.value), entry


def _doubts(lines: Sequence[Item], unread: Sequence[Entry], course: Course) -> Iterator[Flaw]:
    for entry in unread:  # If the total holds without it, what was read may be rows that group it.
        if entry.kind == "unknown" and entry.priced:
            message = f"no quantity and price in the row give its amount, {entry.value:f}"
            yield Flaw("line_arithmetic", message, entry.row.cite)
    if apart := [line for line in lines if line.pending]:
        total = total_of(line.pending for line in apart)
        slack = 2 * half_unit(apart[0].amount) * len(lines)
        taken = course.amounts("discount", "charge")
        is_taken = any(move.entry.label == LINE_DISCOUNTS for move in course.moves)
        is_in_a_sum = any(abs(size - total) <= slack for size in (*taken, total_of(taken)))
        if not is_taken and not is_in_a_sum:
            message = "the line's discount is neither in its amount nor in the total"
            yield Flaw("adjustment_unused", message, apart[0].row.cite)
