"""Puts the lines and the likeliest account together as a `Bill`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from ...bill import Bill, BillLine, Role, Step
from ...bill.arithmetic import PLAIN, half_unit, total_of
from ...bill.verifier import Flaw, lines_total, unrounded_total
from ...currencies import cash_coin
from ...numbers import Mark
from ..entries import Entry
from ..layout import Item
from ..rows import box_of, place
from .course import Course, Move
from .line_taxes import taxes_of_the_lines
from .meanings import LIKELY, UNUSUAL, Candidate, candidates_after, candidates_before
from .search import Account, Draft, Search
from .sections import Known
from .taxes import Taxes

MOST_CANDIDATES = 80
WRONG_TAX = 4.0
LINE_DISCOUNTS = "Line discount"


@dataclass(frozen=True)
class Proposal:
    bill: Bill
    entries: dict[Step, Entry]  # What each step was read from.
    doubts: list[Flaw]  # Reasons not to trust the lines, which the figures alone do not show.
    foreign: list[Entry]  # Sums in another currency.


def propose(
    lines: Sequence[Item], entries: Sequence[Entry], currency: frozenset[str], mark: Mark
) -> Proposal:
    first, last = place(lines[0].row), place(lines[-1].row)
    after = [entry for entry in entries if place(entry.row) > last]
    among = [e for e in entries if first < place(e.row) < last and e.in_column and e.value]
    known = Known(lines, among, mark)
    last_line = Entry(lines[-1].row, lines[-1].figures["amount"], lines[-1].amount, "", "other")
    setting = (last_line, known.direction, currency)
    # Some print their totals on every page, or the payment slip on the first.
    above = {
        (e.value, e.label): e for e in entries if place(e.row) < last and e not in known.subtotals
    }
    candidates = [
        *taxes_of_the_lines(lines, mark),
        *_the_most_needed(candidates_after(after, *setting)),
        *_the_most_needed(list(candidates_before(list(above.values()), *setting))),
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
        **_steps_after(account, candidates, taxes_hold=taxes.hold(rated, account.course)),
    }
    return Proposal(
        Bill(billed, tuple(steps), tuple(rated)),
        steps,
        list(_doubts(lines, unread, account.course)),
        [candidate.entry for candidate in candidates if candidate.is_foreign],
    )


def _the_most_needed(candidates: list[Candidate]) -> list[Candidate]:
    """Of very many figures, those that ask for payment are kept first, and then the nearest."""
    ranked = sorted(candidates, key=lambda each: (not each.asks_for_payment, each.need == "never"))
    kept = set(ranked[:MOST_CANDIDATES])
    return [candidate for candidate in candidates if candidate in kept]


def _starts(
    opening: Course, lines: Sequence[Item], known: Known, unread: Sequence[Entry]
) -> Iterator[Draft]:
    """What stands among the lines counts all together or not at all.

    A free choice could make up for a line that is missing.
    """
    rows = [_among(entry, size, known) for entry, size in known.adjustments.items()]
    apart = [
        _among(
            Entry(line.row, line.figures["amount"], line.pending, LINE_DISCOUNTS, "discount"),
            line.pending,
            known,
        )
        for line in lines
        if line.pending
    ]
    lumps = [_among(e, e.value, known) for e in unread if may_be_a_lump_sum(e)]
    for with_rows, with_apart, with_lumps in (
        (a, b, c) for a in {True, not rows} for b in {True, not apart} for c in {False, bool(lumps)}
    ):
        moves = rows * with_rows + apart * with_apart + lumps * with_lumps
        yield Draft(
            opening.then(*moves), UNUSUAL * (with_lumps + (not with_rows) + (not with_apart))
        )


def may_be_a_lump_sum(entry: Entry) -> bool:
    return (
        entry.kind in ("unknown", "other")
        and entry.like_an_item
        and not entry.priced
        and bool(entry.label)
    )


def _among(entry: Entry, amount: Decimal, known: Known) -> Move:
    return Move(entry, -1, "charge" if amount * known.direction > 0 else "discount", amount)


def _step(entry: Entry, role: Role, amount: Decimal) -> Step:
    words = entry.figure.words if entry.tabular else entry.row.words
    return Step(role, amount, entry.label, entry.row.cite, box_of(words))


def _steps_among(
    known: Known, unread: Sequence[Entry], repeated: set[Decimal], course: Course
) -> Iterator[tuple[Step, Entry]]:
    counted = {move.entry for move in course.moves}
    is_apart = bool(known.adjustments) and counted.isdisjoint(known.adjustments)
    for entry, parts in known.subtotals.items():
        if not (is_apart and parts[2:]):
            yield replace(_step(entry, "restatement", entry.value), parts=parts), entry
    for entry in unread:
        is_a_subtotal = entry.kind == "total" and entry.tags & {"total", "subtotal"}
        is_otherwise = entry.may_be_partial or entry.value in repeated or "due" in entry.tags
        if (entry.kind == "carry" or is_a_subtotal) and not is_otherwise:
            yield _step(entry, "restatement", entry.value), entry
    if is_apart:
        total = total_of(known.adjustments.values())
        first = next(iter(known.adjustments))
        if abs(total) not in course.groups and not known.is_of_another_column(
            replace(first, value=total)
        ):
            yield _step(first, "left_over", first.value), first


def _steps_after(
    account: Account, candidates: Sequence[Candidate], *, taxes_hold: bool
) -> dict[Step, Entry]:
    course = account.course
    is_sound = not account.left_over and all(move.holds for move in course.moves)
    # By the number of moves before it, then by its place on the page.
    placed: list[tuple[tuple[int, int, int], Step, Entry]] = []

    def checkpoint(at: int, after: int) -> Step:
        candidate, before = candidates[at], course.moves[:after]
        entry = candidate.entry
        is_taxed = any(move.role == "tax" and move.amount for move in before)
        says_net = entry.tags & {"subtotal", "net"} and not entry.tags & {"due", "gross"}
        is_a_sum = entry.kind in ("total", "unknown") or bool(entry.tags & {"total", "subtotal"})
        is_total = candidate.follows_lines and is_a_sum and not entry.derived
        if any(move.is_optional and (move.at > at or move.role == "payment") for move in before):
            is_total = False  # Some figure somewhere on the page can make up any difference.
        if is_taxed and says_net and not (taxes_hold and is_sound):
            is_total = False  # What passes for tax may be a line that was not read.
        if not is_sound or entry.kind != "total":
            is_total = is_total and candidate.need != "never" and not entry.may_be_partial
            is_total = is_total and (is_sound or all(move.at <= at for move in before))
        return replace(_step(entry, "checkpoint", course.balances[after]), is_total=is_total)

    for count, move in enumerate(course.moves):
        step = replace(_step(move.entry, move.role, move.amount), unrounded=move.unrounded)
        if move.role == "checkpoint":
            step = checkpoint(move.at, count + 1)
        elif move.role == "payment":
            step = _payment(step, move, course)
        placed.append(((count + 1, 0, move.at), step, move.entry))
    for at, found in account.places.items():
        entry = candidates[at].entry
        if found.after is not None:
            placed.append(((found.after, 1, at), checkpoint(at, found.after), entry))
        elif found.parts is not None:
            step = replace(_step(entry, "restatement", entry.value), parts=found.parts)
            placed.append(((len(course.moves), 2, at), step, entry))
    placed.sort(key=lambda each: each[0])
    steps = {step: entry for _, step, entry in placed}
    steps = _with_one_proof(steps)
    proof = next((entry for step, entry in steps.items() if step.is_total), None)
    strays = [candidates[at].entry for at in account.left_over]
    early = {_stray(e): e for e in strays if _contests(e, proof)}
    late = {_step(e, "left_over", e.value): e for e in strays if not _contests(e, proof)}
    return early | steps | late


def _payment(step: Step, move: Move, course: Course) -> Step:
    """One that is printed under an earlier balance, and is no deposit, may be for that balance."""
    earlier = [
        each
        for each in course.moves
        if each.role == "earlier" and place(each.entry.row) <= place(move.entry.row)
    ]
    if not earlier or move.entry.tags & {"deposit", "withheld"}:
        return step
    owed = total_of(each.amount for each in earlier)
    own_total = [
        each
        for each in course.moves
        if each.role == "tax" and place(each.entry.row) < place(move.entry.row)
    ]
    if -move.amount == owed or (not own_total and abs(move.amount) < abs(owed)):
        return replace(step, role="earlier")
    return replace(step, may_be_for_earlier=abs(move.amount) < abs(owed))


def _with_one_proof(steps: dict[Step, Entry]) -> dict[Step, Entry]:
    """The first total that is named as one, unless a later one with its name disagrees."""
    totals = [step for step in steps if step.is_total]
    named = [
        step for step in totals if steps[step].names_a_total and not steps[step].may_be_partial
    ]
    first = next(iter(named or totals), None)
    rivals = [
        step
        for step, entry in steps.items()
        if first
        and step.role in ("checkpoint", "charge")
        and _is_named_alike(entry, steps[first])
        and step.amount != first.amount
        and _follows_directly(step, first, steps)
    ]
    return {
        (step if step is first and not rivals else replace(step, is_total=False)): entry
        for step, entry in steps.items()
    }


def _follows_directly(step: Step, first: Step, steps: dict[Step, Entry]) -> bool:
    """With no other figure of the account between them."""
    counted = [each for each in steps if each.role != "checkpoint" or each in (step, first)]
    return counted.index(step) == counted.index(first) + 1


def _is_named_alike(entry: Entry, proof: Entry) -> bool:
    """Then both may be the sums of sections, and the lines of the second were not read."""
    if not entry.names_a_total or entry.may_be_partial or entry.tags & {"gross", "due"}:
        return False
    sums = frozenset({"total", "subtotal"})
    return "subtotal" in entry.tags or entry.tags & sums == proof.tags & sums


def _contests(stray: Entry, proof: Entry | None) -> bool:
    """Whether a figure that is left over casts doubt on the lines, and not only on the sums."""
    if (
        stray.by_rate
        or stray.kind in ("tax", "paid")
        or (stray.may_be_partial and not stray.in_column)
    ):
        return False
    if proof is None or (stray.priced and stray.like_an_item and stray.kind == "unknown"):
        return True
    is_a_subtotal = "subtotal" in stray.tags and stray.in_column and _is_named_alike(stray, proof)
    return is_a_subtotal or (
        place(stray.row) < place(proof.row) and (stray.in_column or stray.names_a_total)
    )


def _stray(entry: Entry) -> Step:
    """A total is shown to the verifier as what it claims to be, so that the message says so."""
    role: Role = (
        "checkpoint"
        if entry.names_a_total
        else "restatement"
        if entry.kind == "carry"
        else "left_over"
    )
    return _step(entry, role, entry.value)


def _doubts(lines: Sequence[Item], unread: Sequence[Entry], course: Course) -> Iterator[Flaw]:
    for entry in unread:  # If the total holds without it, what was read may be rows that group it.
        if entry.kind == "unknown" and entry.priced:
            message = f"no quantity and price in the row give its amount, {entry.value:f}"
            yield Flaw("line_arithmetic", message, entry.row.cite)
    if apart := [line for line in lines if line.pending]:
        total, slack = (
            total_of(line.pending for line in apart),
            2 * half_unit(apart[0].amount) * len(lines),
        )
        taken = course.amounts("discount", "charge")
        is_taken = any(move.entry.label == LINE_DISCOUNTS for move in course.moves)
        if not is_taken and not any(
            abs(size - total) <= slack for size in (*taken, total_of(taken))
        ):
            message = "the line's discount is neither in its amount nor in the total"
            yield Flaw("adjustment_unused", message, apart[0].row.cite)
