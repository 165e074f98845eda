"""Finds the likeliest account, by going down the figures and keeping the best few so far."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal

from ...bill import MOVING
from ...bill.arithmetic import HUNDRED, ZERO, decimals_of, rounds_to, total_of
from ...bill.verifier import is_rounding_of
from ..entries import HIGHEST_RATE, LOWEST_RATE, Entry
from .course import Course, Move, Parts
from .meanings import LIKELY, POSSIBLE, UNLIKELY, UNUSUAL, Candidate, Meaning
from .needs import Need, is_surely_paid
from .sections import Known

KEPT_AT_FIRST, KEPT = 3, 48  # Accounts, after each figure.
OBVIOUS = 2.0  # The most that an account may cost without being in doubt.
FINALISTS = 8
OUT_OF_ORDER = 0.25
FAILING_TOTAL, LEFT_OVER, NEARLY_IMPOSSIBLE = 7.0, 8.0, 18.0
NOT_YET_EXPLAINED, NOT_YET_SUMMED = 1.5, 1.0

Option = tuple[list[Move], float]  # With its cost.


@dataclass(frozen=True)
class Place:
    """How a figure that does not count is explained: as a balance, as a sum, or as neither."""

    cost: float
    after: int | None = None  # It is the balance after this many moves.
    parts: Parts | None = None


@dataclass(frozen=True)
class Draft:
    course: Course
    cost: float = 0
    unexplained: tuple[int, ...] = ()
    confirmed: int = -1  # How many of the moves a total has taken up, if any total has.

    @property
    def outlook(self) -> float:
        """The cost so far, and something for each figure that a later one has yet to bear out."""
        unconfirmed = sum(bool(move.amount) for move in self.course.moves[max(self.confirmed, 0) :])
        return self.cost + NOT_YET_EXPLAINED * len(self.unexplained) + NOT_YET_SUMMED * unconfirmed


@dataclass
class Account:
    course: Course
    cost: float
    places: dict[int, Place] = field(default_factory=dict)
    left_over: list[int] = field(default_factory=list)

    @property
    def checkpoints(self) -> dict[int, int]:
        """For each figure that gives a balance, the number of moves before it."""
        found = {at: place.after for at, place in self.places.items() if place.after is not None}
        moves = enumerate(self.course.moves, 1)
        return found | {move.at: count for count, move in moves if move.role == "checkpoint"}


class Search:
    def __init__(self, candidates: Sequence[Candidate], known: Known, cash: Decimal | None) -> None:
        """`cash` is the coin to which the currency is rounded without a word, if it has one."""
        self._candidates, self._known, self._cash = candidates, known, cash

    def run(self, starts: list[Draft], cost_of_taxes: Callable[[Course], float]) -> Account:
        """Most invoices have an obvious account, which a narrow search finds far sooner."""
        obvious = self._best(starts, cost_of_taxes, KEPT_AT_FIRST, math.inf)
        if obvious.cost <= OBVIOUS:
            return obvious
        rival = self._best(starts, cost_of_taxes, KEPT, obvious.cost + POSSIBLE)
        return min(rival, obvious, key=lambda account: account.cost)

    def _best(
        self, drafts: list[Draft], cost_of_taxes: Callable[[Course], float], kept: int, most: float
    ) -> Account:
        """A draft's cost only grows, so one that costs more than `most` need not be kept."""
        for at in range(len(self._candidates)):
            following = [after for draft in drafts for after in self._extend(draft, at)]
            following.sort(key=lambda each: each.outlook)
            drafts = [each for each in following if each.cost <= most][:kept] or following[:1]
        accounts = sorted(map(self._finish, drafts), key=lambda account: account.cost)
        best = accounts[0]
        best.cost += cost_of_taxes(best.course)
        for rival in accounts[1:FINALISTS]:
            if rival.cost < best.cost:
                rival.cost += cost_of_taxes(rival.course)
                best = min(best, rival, key=lambda account: account.cost)
        return best

    def _extend(self, draft: Draft, at: int) -> Iterator[Draft]:
        candidate, course = self._candidates[at], draft.course
        place = self._place(at, course)
        is_waived = candidate.need.is_waived(candidate.entry.value, course.balance)
        if place:
            cost = draft.cost + (LIKELY if is_waived else place.cost)
            confirmed = max(draft.confirmed, -1 if place.after is None else place.after)
            yield Draft(course, cost, draft.unexplained, confirmed)
        else:
            yield draft if is_waived else replace(draft, unexplained=(*draft.unexplained, at))
        options: list[Option] = []
        for meaning in candidate.meanings:
            options += self._moves(at, meaning, course)
        if not place and not is_waived:
            options += self._as_a_new_balance(at, draft)
        for moves, cost in options:
            moved = course.then(*moves)
            places = {each: self._place(each, moved) for each in draft.unexplained}
            still = tuple(each for each, found in places.items() if not found)
            reached = [found.after for found in places.values() if found and found.after]
            reached += [len(moved.moves)] if moves[-1].role == "checkpoint" else []
            cost += OUT_OF_ORDER * (len(draft.unexplained) - len(still))
            yield Draft(moved, draft.cost + cost, still, max([draft.confirmed, *reached]))

    def _moves(self, at: int, meaning: Meaning, course: Course) -> Iterator[Option]:
        candidate = self._candidates[at]
        entry, role, amount = candidate.entry, meaning.role, meaning.amount
        if entry.figure.percent:
            unrounded: Decimal | None = (exact := course.unrounded * amount / HUNDRED)
            places = max(decimals_of(course.balance), 2)
            amount = exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        else:
            unrounded = _before_rounding(entry, meaning, course)
        is_tax = role in ("tax", "included_tax")
        if is_tax and amount and any(course.amounts("included_tax" if role == "tax" else "tax")):
            return  # Prices are with tax or without.
        of_lines = (m.amount for m in course.moves if m.role == "tax" and not m.entry.label)
        if role == "tax" and any(0 < abs(each) <= abs(amount) for each in of_lines):
            return  # It is the lines' tax, which has been counted.
        if is_tax and amount and not (entry.tax_rows or entry.figure.percent):
            # With no rate to check it by, its size at least must be that of a tax.
            whole, size = max(map(abs, course.balances)), abs(amount) * HUNDRED
            is_unsaid = role == "included_tax" and "with" not in entry.tags
            if size > HIGHEST_RATE * whole or (is_unsaid and size < LOWEST_RATE * whole):
                return
        if role == "discount" and entry.kind == "unknown" and course.amounts("tax"):
            role = "payment"  # A discount would have lowered the tax.
        is_optional = candidate.need is not Need.ALWAYS and not is_tax
        yield [Move(entry, at, role, amount, unrounded, is_optional)], meaning.cost

    def _as_a_new_balance(self, at: int, draft: Draft) -> Iterator[Option]:
        """A total that is not the balance may be a rounding of it. If not, it is wrong."""
        entry, course = self._candidates[at].entry, draft.course
        if entry.kind not in ("total", "unknown", "rounding"):
            return
        balance = course.balance
        value = entry.value.copy_sign(balance) if self._known.direction < 0 else entry.value
        # Once a total has added up the rounded figures, the next cannot go back behind them.
        is_fresh = draft.confirmed < 0 or any(m.unrounded for m in course.moves[draft.confirmed :])
        coin = Decimal(1) if "rounding" in entry.tags else self._cash
        is_rounded = "rounding" in (move.role for move in course.moves)
        if is_fresh and is_rounding_of(course.unrounded, balance, value):
            yield [Move(entry, at, "checkpoint", value)], OUT_OF_ORDER
        elif coin and course.moves and not is_rounded and _is_cash_for(balance, value, coin):
            rounding = Move(entry, at, "rounding", value - balance)
            yield [rounding, Move(entry, at, "checkpoint", value)], UNUSUAL
        elif entry.kind == "total" and not entry.may_be_partial:
            yield [Move(entry, at, "checkpoint", value, holds=False)], FAILING_TOTAL

    def _place(self, at: int, course: Course) -> Place | None:
        candidate = self._candidates[at]
        entry, cost = candidate.entry, candidate.cost_as_sum
        if entry.figure.percent:
            return None
        here = course.moves_before(at)
        for after in _balances_to_try(candidate, here, course):
            balance = course.balances[after]
            if balance == entry.value or (entry.kind == "total" and balance == -entry.value):
                return Place(cost + (OUT_OF_ORDER if after != here else 0), after)
        if candidate.asks_for_payment:  # Perhaps for this invoice alone.
            earlier = course.amounts("earlier")
            is_own = earlier and course.balance - total_of(earlier) == entry.value
            return Place(POSSIBLE) if is_own else None
        is_a_sum = entry.kind in ("total", "unknown", "carry")
        for sums, is_odd in ((course.wholes, not is_a_sum), (course.groups(entry.kind), is_a_sum)):
            parts = sums.get(abs(entry.value))
            if parts is not None and self._may_restate(at, parts, course):
                return Place(cost + OUT_OF_ORDER + POSSIBLE * is_odd, parts=parts)
        if (parts := self._known.parts_of(entry)) is not None:
            return Place(cost + POSSIBLE, parts=parts)
        if not self._known.is_of_another_column(entry):
            return None
        # The sum of a column with tax is better explained by counting that tax.
        is_higher = entry.kind == "total" and abs(entry.value) > abs(course.balance)
        return Place(cost + (UNLIKELY if is_higher else POSSIBLE))

    def _may_restate(self, at: int, parts: Parts, course: Course) -> bool:
        """Among a few small figures, one often equals another or the sum of two by chance."""
        entry = self._candidates[at].entry
        moves = [move for move in course.moves if move.amount in parts]
        if entry.names_a_total:
            is_too_soon = entry.in_column and len(parts) > 1 and course.opening not in parts
            is_too_soon = is_too_soon and entry.tags == {"total"} and any(m.at > at for m in moves)
            return not is_too_soon and not any(move.is_optional for move in moves)
        if entry.kind not in ("charge", "discount") or entry.sums_others or not entry.in_column:
            return True
        if entry.share and all(move.entry.share != entry.share for move in moves):
            return False
        # One row of a list of charges does not repeat its neighbour.
        first = min((move.at for move in moves), default=at)
        between = self._candidates[min(first, at) : max(first, at)] if first >= 0 else None
        is_apart = between is None or any(each.entry.names_a_total for each in between)
        return is_apart or (len(parts) > 1 and parts == course.amounts(entry.kind))

    def _finish(self, draft: Draft) -> Account:
        course = draft.course
        account = Account(course, draft.cost)
        moved = {move.at for move in course.moves}
        for at, candidate in enumerate(self._candidates):
            is_an_offer = "condition" in candidate.entry.tags and candidate.need is Need.NEVER
            if at not in moved and not is_an_offer and (place := self._place(at, course)):
                account.places[at] = place
        checkpoints = [(after, at) for at, after in account.checkpoints.items()]
        confirmed, last_total = max(checkpoints, default=(0, len(self._candidates)))
        first_total = min(account.checkpoints, default=last_total)
        account.cost += sum(map(self._cost_if_in_no_total, course.moves[confirmed:]))
        account.cost += LIKELY if checkpoints else FAILING_TOTAL

        unexplained = {
            at: self._candidates[at].entry
            for at in draft.unexplained
            if not self._asks_for_no_more(at, course, last_total)
        }
        for at, place in list(account.places.items()):
            entry = self._candidates[at].entry
            is_listed = entry.names_a_total and entry.in_column and not entry.may_be_partial
            if at > first_total and is_listed and place.after is None and place.parts is None:
                unexplained[at] = entry  # Among the totals, it is no mere sum of a column.
                del account.places[at]
        parts = set(self._known.breakdowns(unexplained, course))
        account.left_over = [at for at in unexplained if at not in parts]
        account.cost += OUT_OF_ORDER * len(parts) + LEFT_OVER * len(account.left_over)
        return account

    def _asks_for_no_more(self, at: int, course: Course, last_total: int) -> bool:
        """As a discount does that no total takes off."""
        candidate = self._candidates[at]
        is_untaken = at > last_total and candidate.entry.kind in ("discount", "rounding")
        return is_untaken or candidate.need.is_waived(candidate.entry.value, course.balance)

    def _cost_if_in_no_total(self, move: Move) -> float:
        if move.role not in MOVING or not move.amount or move.role == "earlier":
            return LIKELY
        is_needed = move.at < 0 or self._candidates[move.at].need is Need.ALWAYS
        if move.role == "payment" and is_needed and is_surely_paid(move.entry):
            return POSSIBLE
        is_last = not any(
            each.follows_lines and each.need is not Need.NEVER and each.entry.names_a_total
            for each in self._candidates[move.at + 1 :]
        )
        is_possible = is_needed and is_last and move.role in ("charge", "tax")
        return UNLIKELY if is_possible else NEARLY_IMPOSSIBLE


def _balances_to_try(candidate: Candidate, here: int, course: Course) -> list[int]:
    """A total may repeat an earlier balance, or stand above the figures that lead to it.

    The amount due is never an earlier one, or a payment would have no effect.
    """
    moves, entry = course.moves, candidate.entry
    first, last = here if candidate.asks_for_payment else 0, here
    while first and moves[first - 1].role in ("earlier", "included_tax"):
        first -= 1
    if "subtotal" not in entry.tags or entry.tabular:
        while last < len(moves) and (candidate.asks_for_payment or not moves[last].is_optional):
            last += 1
    return [*range(here, first - 1, -1), *range(here + 1, last + 1)]


def _before_rounding(entry: Entry, meaning: Meaning, course: Course) -> Decimal | None:
    """What a tax, a discount or a charge comes to by its rate, if that rounds to its amount."""
    if meaning.role not in ("tax", "discount", "charge") or not (entry.tax_rows or entry.rate):
        return None
    shares = [(row.base, row.rate) for row in entry.tax_rows] or [(None, entry.rate or ZERO)]
    for whole in (course.unrounded, course.balance):
        exact = total_of((base or whole) * rate / HUNDRED for base, rate in shares)
        if exact and rounds_to(exact := exact.copy_sign(meaning.amount), meaning.amount):
            return exact
    return None


def _is_cash_for(balance: Decimal, value: Decimal, coin: Decimal) -> bool:
    return not value % coin and 2 * abs(value - balance) <= coin
