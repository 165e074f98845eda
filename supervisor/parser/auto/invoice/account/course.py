"""The balances and other sums that follow from one choice of meanings."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product

from ...bill import MOVING, Role
from ...bill.arithmetic import total_of
from ..entries import Entry

Parts = tuple[Decimal, ...]

GROUPS: tuple[tuple[Role, ...], ...] = (
    *(("tax",), ("included_tax",), ("charge",), ("discount",), ("charge", "discount")),
    *(("payment",), ("earlier",), ("payment", "discount"), ("payment", "earlier")),
    ("tax", "charge"),
)
# The order in which sums are usually reckoned, whatever the order in which they are printed.
LATER_STAGES: tuple[Role, ...] = ("tax", "rounding", "payment")


@dataclass(frozen=True, eq=False)
class Move:
    """A figure that counts. As a checkpoint it sets the balance, and `amount` is that balance."""

    entry: Entry
    at: int  # The figure's place among the candidates.
    role: Role
    amount: Decimal
    unrounded: Decimal | None = None
    is_optional: bool = False  # The account need not have explained it.
    holds: bool = True  # False for a checkpoint that nothing explains.


@dataclass(frozen=True, eq=False)
class Course:
    moves: tuple[Move, ...]
    balances: tuple[Decimal, ...]  # The sum of the lines, and the balance after each move.
    unrounded: Decimal

    @property
    def balance(self) -> Decimal:
        return self.balances[-1]

    def then(self, *moves: Move) -> "Course":
        balances, unrounded = list(self.balances), self.unrounded
        for move in moves:
            balance = balances[-1]
            if move.role == "checkpoint":
                balance, unrounded = move.amount, unrounded if move.holds else move.amount
            elif move.role in MOVING:
                balance += move.amount
                unrounded += move.amount if move.unrounded is None else move.unrounded
            balances.append(balance)
        return Course((*self.moves, *moves), tuple(balances), unrounded)

    def amounts(self, *roles: Role) -> Parts:
        return tuple(move.amount for move in self.moves if move.role in roles)

    @cached_property
    def opening(self) -> Decimal:
        """The sum of the lines, as the invoice rounds it."""
        is_rounded = self.moves and self.moves[0].role == "checkpoint" and self.moves[0].holds
        return self.balances[1 if is_rounded else 0]

    @cached_property
    def wholes(self) -> dict[Decimal, Parts]:
        """The balances that there would be if the figures had been printed in another order."""
        return {abs(total_of(parts)): parts for parts in reversed(list(self._wholes()))}

    def _wholes(self) -> Iterator[Parts]:
        included = tuple(-amount for amount in self.amounts("included_tax"))
        choices = (((), self.amounts("discount")), ((), self.amounts("charge")), ((), included))
        for discounts, charges, inside in product(*map(dict.fromkeys, choices)):
            parts = (self.opening, *discounts, *charges, *inside)
            yield parts
            for role in () if inside else LATER_STAGES:
                yield (parts := (*parts, *self.amounts(role)))

    @cached_property
    def groups(self) -> dict[Decimal, Parts]:
        """The size of each move, and of the sum of all moves of a kind."""
        singles = [(move.amount,) for move in self.moves if move.role != "checkpoint"]
        found = [*singles, *(self.amounts(*roles) for roles in GROUPS)]
        return {abs(total_of(parts)): parts for parts in found}
