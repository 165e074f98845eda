"""Writes an account out as the verifier's steps, and says which total is to prove the lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from ...bill import Role, Step
from ...bill.arithmetic import total_of
from ...words import box_of
from ..entries import Entry
from ..rows import place
from .course import Course, Move
from .meanings import Candidate
from .needs import Need
from .search import Account

SUMS = frozenset({"total", "subtotal"})

# By the number of moves before it, then by whether it is that move, then by its place on the page.
Position = tuple[int, int, int]


def step_of(entry: Entry, role: Role, amount: Decimal) -> Step:
    words = entry.figure.words if entry.tabular else entry.row.words
    label = entry.label
    if entry.in_a_sentence and entry.kind == "total" and entry.figure.words[0].text not in label:
        label = next(p.text for p in entry.row.phrases if entry.figure in p.figures)
    return Step(role, amount, label, entry.row.cite, box_of(words))


def steps_of(
    account: Account, candidates: Sequence[Candidate], taxes_hold: bool
) -> dict[Step, Entry]:
    proof = _proof(account, candidates, taxes_hold)
    placed = sorted(_placed(account, candidates, proof), key=lambda each: each[0])
    return {step: entry for _, step, entry in placed}


def _placed(
    account: Account, candidates: Sequence[Candidate], proof: int | None
) -> Iterator[tuple[Position, Step, Entry]]:
    course, end = account.course, len(account.course.moves)
    for count, move in enumerate(course.moves, 1):
        step = step_of(move.entry, move.role, move.amount)
        is_total = move.role == "checkpoint" and move.at == proof
        share = move.entry.share if move.role in ("charge", "discount") else None
        step = replace(step, unrounded=move.unrounded, share=share, is_total=is_total)
        yield (count, 0, move.at), _of_payment(step, move, course), move.entry
    for at, found in account.places.items():
        entry = candidates[at].entry
        if found.after is not None:
            step = step_of(entry, "checkpoint", course.balances[found.after])
            yield (found.after, 1, at), replace(step, is_total=at == proof), entry
        elif found.parts is not None:
            step = step_of(entry, "restatement", entry.value)
            yield (end, 2, at), replace(step, parts=found.parts), entry
    for at in account.left_over:
        entry = candidates[at].entry
        if proof is not None:
            yield (end, 3, at), step_of(entry, "left_over", entry.value), entry
        elif _is_a_whole_total(candidates[at]):  # Shown as what it claims to be.
            yield (course.moves_before(at), 1, at), step_of(entry, "checkpoint", entry.value), entry
        elif _is_of_the_table(entry):
            role: Role = "restatement" if entry.kind == "carry" else "left_over"
            yield (course.moves_before(at), 1, at), step_of(entry, role, entry.value), entry


def _of_payment(step: Step, move: Move, course: Course) -> Step:
    """A payment that is printed under an earlier balance, and is no deposit, may be for that."""
    if move.role != "payment" or move.entry.tags & {"deposit", "withheld"}:
        return step
    above = [each for each in course.moves if place(each.entry.row) <= place(move.entry.row)]
    owed = total_of(each.amount for each in above if each.role == "earlier")
    is_part, follows_tax = abs(move.amount) < abs(owed), any(m.role == "tax" for m in above)
    if -move.amount == owed or (is_part and not follows_tax):
        return replace(step, role="earlier")
    return replace(step, may_be_for_earlier=is_part)


def _proof(account: Account, candidates: Sequence[Candidate], taxes_hold: bool) -> int | None:
    """In a sound account any total will do. Otherwise the first one that is printed must hold.

    That keeps a total that fails from being passed over for a later figure that happens to fit.
    """
    course, checkpoints = account.course, account.checkpoints
    is_sound = not account.left_over and all(move.holds for move in course.moves)
    able = [
        at
        for at, after in sorted(checkpoints.items())
        if _can_prove(candidates[at], at, course.moves[:after], is_sound, taxes_hold)
    ]
    printed = sorted([*checkpoints, *account.left_over])
    claims = [at for at in printed if _is_a_whole_total(candidates[at])]
    proof = next((at for at in (claims if is_sound else claims[:1]) if at in able), None)
    if proof is None and (is_sound or not claims):
        proof = next(iter(able), None)
    if proof is None:
        return None
    total, later = candidates[proof].entry, course.moves[checkpoints[proof] :]
    for at in account.left_over:
        if _casts_doubt(candidates[at].entry, total, is_above=at < proof):
            return None
    if later and later[0].at > proof and _rivals(later[0], total):
        return None
    is_passed_over = any(move.at < proof and move.role in ("charge", "discount") for move in later)
    return None if is_passed_over and not is_sound else proof


def _is_a_whole_total(candidate: Candidate) -> bool:
    entry = candidate.entry
    is_named = entry.names_a_total and not entry.may_be_partial
    return is_named and candidate.follows_lines and candidate.need is not Need.NEVER


def _can_prove(
    candidate: Candidate, at: int, before: Sequence[Move], is_sound: bool, taxes_hold: bool
) -> bool:
    entry = candidate.entry
    is_a_sum = entry.kind in ("total", "unknown") or entry.tags & SUMS
    if not (is_a_sum and candidate.follows_lines) or entry.derived:
        return False
    # Some figure somewhere on the page can make up any difference.
    if not all(move.holds and (not move.is_optional or _is_plain(move, at)) for move in before):
        return False
    says_net = entry.tags & {"subtotal", "net"} and not entry.tags & {"due", "gross"}
    if says_net and any(move.role == "tax" and move.amount for move in before):
        return is_sound and taxes_hold  # Else what passes for tax may be a line that was not read.
    if is_sound and entry.kind == "total":
        return True
    is_in_order = is_sound or all(move.at <= at for move in before)
    return candidate.need is not Need.NEVER and not entry.may_be_partial and is_in_order


def _is_plain(move: Move, total_at: int) -> bool:
    """It stands above the total, and its label or its place says that it belongs to it."""
    is_named = move.entry.kind in ("charge", "discount", "rounding") or move.entry.in_column
    return move.at < total_at and move.role != "payment" and is_named


def _is_of_the_table(entry: Entry) -> bool:
    return entry.in_column and not entry.by_rate and entry.kind not in ("tax", "paid")


def _casts_doubt(stray: Entry, total: Entry, *, is_above: bool) -> bool:
    """Whether a figure that is left over puts the lines in doubt, and not only the sums."""
    if not _is_of_the_table(stray):
        return False
    is_a_line = stray.priced and stray.like_an_item and stray.kind == "unknown"
    return is_above or is_a_line or ("subtotal" in stray.tags and _is_named_alike(stray, total))


def _rivals(move: Move, total: Entry) -> bool:
    """Whether a charge, or a total that does not hold, is named as this total is."""
    adds_more = move.role == "charge" or (move.role == "checkpoint" and not move.holds)
    return adds_more and _is_named_alike(move.entry, total)


def _is_named_alike(entry: Entry, total: Entry) -> bool:
    """Then both may be the sums of sections, and the lines of the second were not read."""
    if not entry.names_a_total or entry.may_be_partial or entry.tags & {"gross", "due"}:
        return False
    return "subtotal" in entry.tags or entry.tags & SUMS == total.tags & SUMS
