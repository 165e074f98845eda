"""Finds the likeliest account, by going down the figures and keeping the best few so far."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from ...bill import MOVING
from ...bill.arithmetic import HUNDRED, ZERO, decimals_of, rounds_to, total_of
from ..tax_rows import HIGHEST_RATE
from .course import Course, Move, Parts
from .meanings import (
    LIKELY,
    POSSIBLE,
    UNLIKELY,
    UNUSUAL,
    Candidate,
    Meaning,
    is_surely_paid,
)
from .sections import Known

KEPT = 48  # Accounts, after each figure.
FINALISTS = 8
OUT_OF_ORDER = 0.25
FAILING_TOTAL, LEFT_OVER, NEARLY_IMPOSSIBLE = 7.0, 8.0, 18.0
NOT_YET_EXPLAINED, NOT_YET_SUMMED = 1.5, 1.0
LARGEST_OFFER = Decimal("0.1")  # Of the amount due, for paying early.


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
    confirmed: int = 0  # How many of the moves a total has taken up.

    @property
    def outlook(self) -> float:
        """The cost so far, and something for each figure that a later one has yet to bear out."""
        unconfirmed = sum(bool(move.amount) for move in self.course.moves[self.confirmed :])
        return self.cost + NOT_YET_EXPLAINED * len(self.unexplained) + NOT_YET_SUMMED * unconfirmed


@dataclass
class Account:
    course: Course
    cost: float
    places: dict[int, Place] = field(default_factory=dict)
    left_over: list[int] = field(default_factory=list)


class Search:
    def __init__(self, candidates: Sequence[Candidate], known: Known, cash: Decimal | None) -> None:
        """`cash` is the coin to which the currency is rounded without a word, if it has one."""
        self._candidates, self._known, self._cash = candidates, known, cash

    def run(self, starts: list[Draft], cost_of_taxes: Callable[[Course], float]) -> Account:
        drafts = starts
        for at in range(len(self._candidates)):
            following = [after for draft in drafts for after in self._extend(draft, at)]
            following.sort(key=lambda each: each.outlook)
            drafts = following[:KEPT]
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
        if not place and _is_an_offer(candidate, course.balance):
            yield draft
            return
        if candidate.need == "never" or place:
            cost = place.cost if place and candidate.need != "never" else 0
            confirmed = max(draft.confirmed, (place and place.after) or 0)
            yield Draft(course, draft.cost + cost, draft.unexplained, confirmed)
        else:
            yield Draft(course, draft.cost, (*draft.unexplained, at), draft.confirmed)
        options = [self._move(at, meaning, course) for meaning in candidate.meanings]
        if not place and candidate.need != "never":
            options += self._as_new_balance(at, course)
        for moves, cost in options:
            if moves:
                moved = course.then(*moves)
                places = {each: self._place(each, moved) for each in draft.unexplained}
                still = tuple(each for each, found in places.items() if not found)
                reached = [found.after or 0 for found in places.values() if found]
                reached += [len(moved.moves)] if moves[-1].role == "checkpoint" else []
                cost += OUT_OF_ORDER * (len(draft.unexplained) - len(still))
                yield Draft(moved, draft.cost + cost, still, max([draft.confirmed, *reached]))

    def _move(self, at: int, meaning: Meaning, course: Course) -> tuple[list[Move], float]:
        entry, amount, unrounded = self._candidates[at].entry, meaning.amount, None
        if entry.figure.percent:
            unrounded = course.unrounded * amount / HUNDRED
            places = max(decimals_of(course.balance), 2)
            amount = unrounded.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        elif meaning.role != "included_tax":
            shares = [(row.base, row.rate) for row in entry.tax_rows] or [
                (None, entry.rate or ZERO)
            ]
            for whole in (course.unrounded, course.balance):
                exact = total_of((base or whole) * rate / HUNDRED for base, rate in shares)
                exact = exact.copy_sign(amount)
                if unrounded is None and exact and rounds_to(exact, amount):
                    unrounded = exact
        is_unrated = meaning.role == "tax" and not entry.tax_rows and not entry.derived
        taxable = max(map(abs, course.balances))
        if is_unrated and abs(amount) * HUNDRED > HIGHEST_RATE * taxable:
            return [], 0  # Nothing could check it, and no tax is that high.
        role = meaning.role
        if amount and role in ("tax", "included_tax"):
            if any(course.amounts("tax" if role == "included_tax" else "included_tax")):
                return [], 0  # Prices are with tax or without.
        elif role == "discount" and entry.kind == "unknown" and course.amounts("tax"):
            role = "payment"  # A discount would have lowered the tax.
        is_optional = self._candidates[at].need != "always" and role not in ("tax", "included_tax")
        return [Move(entry, at, role, amount, unrounded, is_optional)], meaning.cost

    def _as_new_balance(self, at: int, course: Course) -> Iterator[tuple[list[Move], float]]:
        """A total that is not the balance may be a rounding of it. If not, it is wrong."""
        entry, balance = self._candidates[at].entry, course.balance
        if entry.kind not in ("total", "unknown", "rounding"):
            return
        value = entry.value.copy_sign(balance) if self._known.direction < 0 else entry.value
        keeps_cents = decimals_of(value) >= min(decimals_of(balance), 2)
        coin = Decimal(1) if "rounding" in entry.tags else self._cash
        if keeps_cents and rounds_to(course.unrounded, value):
            yield [Move(entry, at, "checkpoint", value)], OUT_OF_ORDER
        elif coin and course.moves and not value % coin and 2 * abs(value - balance) <= coin:
            rounding = Move(entry, at, "rounding", value - balance)
            yield [rounding, Move(entry, at, "checkpoint", value)], UNUSUAL
        elif entry.kind == "total" and not entry.may_be_partial:
            yield [Move(entry, at, "checkpoint", value, holds=False)], FAILING_TOTAL

    def _place(self, at: int, course: Course) -> Place | None:
        candidate = self._candidates[at]
        entry, size, cost = candidate.entry, abs(candidate.entry.value), candidate.cost_as_sum
        if entry.figure.percent:
            return None
        here = sum(move.at < at for move in course.moves)
        first = here if candidate.asks_for_payment else 0
        while first and course.moves[first - 1].role in ("earlier", "included_tax"):
            first -= 1
        # A total may be printed above the figures that lead to it, if they are plain to see.
        last = here
        if "subtotal" not in entry.tags or entry.tabular:
            while last < len(course.moves) and (
                candidate.asks_for_payment or not course.moves[last].is_optional
            ):
                last += 1
        for after in (*range(here, first - 1, -1), *range(here + 1, last + 1)):
            balance = course.balances[after]
            if balance == entry.value or (entry.kind == "total" and balance == -entry.value):
                return Place(cost + (OUT_OF_ORDER if after != here else 0), after)
        if candidate.asks_for_payment:
            earlier = tuple(-amount for amount in course.amounts("earlier"))
            parts = (*course.amounts("checkpoint")[-1:], *earlier)
            return Place(POSSIBLE) if earlier and total_of(parts) == entry.value else None
        is_a_sum = entry.kind in ("total", "unknown", "carry")
        for sums, extra in ((course.wholes, not is_a_sum), (course.groups, is_a_sum)):
            if (found := sums.get(size)) is not None and not (
                entry.names_a_total and self._is_optional(found, course)
            ):
                return Place(cost + OUT_OF_ORDER + POSSIBLE * extra, parts=found)
        if (found := self._known.parts_of(entry)) is not None:
            return Place(cost + POSSIBLE, parts=found)
        return Place(cost + POSSIBLE) if self._known.is_of_another_column(entry) else None

    def _is_optional(self, parts: Parts, course: Course) -> bool:
        return any(move.is_optional and move.amount in parts for move in course.moves)

    def _finish(self, draft: Draft) -> Account:
        course = draft.course
        account = Account(course, draft.cost)
        moved = {move.at for move in course.moves}
        for at, candidate in enumerate(self._candidates):
            is_an_offer = "condition" in candidate.entry.tags and candidate.need == "never"
            if at not in moved and not is_an_offer and (place := self._place(at, course)):
                account.places[at] = place
        checked = [(p.after, at) for at, p in account.places.items() if p.after is not None]
        checked += [(k, m.at) for k, m in enumerate(course.moves, 1) if m.role == "checkpoint"]
        confirmed, last_total = max(checked, default=(0, len(self._candidates)))
        account.cost += sum(map(self._cost_if_in_no_total, course.moves[confirmed:]))
        if not checked:
            account.cost += FAILING_TOTAL

        unexplained = [
            at for at in draft.unexplained if not self._asks_for_less(at, course, last_total)
        ]
        for at, parts in self._known.breakdowns(
            [(at, self._candidates[at].entry) for at in unexplained], course
        ):
            account.places[at] = Place(LIKELY, parts=parts)
            account.cost += OUT_OF_ORDER
        account.left_over = [at for at in unexplained if at not in account.places]
        account.cost += LEFT_OVER * len(account.left_over)
        return account

    def _asks_for_less(self, at: int, course: Course, last_total: int) -> bool:
        """It is a way of paying less, which no total takes up."""
        candidate = self._candidates[at]
        is_untaken = at > last_total and candidate.entry.kind in ("discount", "rounding")
        return is_untaken or _is_an_offer(candidate, course.balance)

    def _cost_if_in_no_total(self, move: Move) -> float:
        if move.role not in MOVING or not move.amount or move.role == "earlier":
            return LIKELY
        is_needed = move.at < 0 or self._candidates[move.at].need == "always"
        if move.role == "payment" and is_needed and is_surely_paid(move.entry):
            return POSSIBLE
        totals = (
            c for c in self._candidates[move.at + 1 :] if c.follows_lines and c.need != "never"
        )
        is_last = not any(total.entry.names_a_total for total in totals)
        is_possible = is_needed and is_last and move.role in ("charge", "tax")
        return UNLIKELY if is_possible else NEARLY_IMPOSSIBLE


def _is_an_offer(candidate: Candidate, due: Decimal) -> bool:
    """For paying early: a little less than what is due, or what that would save."""
    size, most = abs(candidate.entry.value), LARGEST_OFFER * abs(due)
    return candidate.need == "unless_lower" and (0 < abs(due) - size <= most or size <= most)
