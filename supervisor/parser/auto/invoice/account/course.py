"""The balances and other sums that follow from one choice of meanings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import product

from ...bill import MOVING, Role
from ...bill.arithmetic import total_of
from ..entries import Entry, Kind

Parts = tuple[Decimal, ...]
Family = tuple[tuple[Role, ...], ...]  # Groups of roles that an invoice may add up.

ADJUSTMENTS: Family = (("charge",), ("discount",), ("charge", "discount"))
TAXES: Family = (("tax",), ("included_tax",))
PAYMENTS: Family = (("payment",), ("earlier",), ("payment", "discount"), ("payment", "earlier"))
EVERYTHING: Family = (*ADJUSTMENTS, *TAXES, *PAYMENTS, ("tax", "charge"), ("rounding",))
# What a figure can be repeating or adding up, by what its label says.
FAMILIES: dict[Kind, Family] = {
    "charge": ADJUSTMENTS,
    "discount": ADJUSTMENTS,
    "tax": TAXES,
    "paid": PAYMENTS,
    "earlier": PAYMENTS,
}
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
    _groups: dict[Family, dict[Decimal, Parts]] = field(default_factory=dict)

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

    def moves_before(self, at: int) -> int:
        return sum(move.at < at for move in self.moves)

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

    def groups(self, kind: Kind) -> dict[Decimal, Parts]:
        """The size of each move that a figure of this kind can repeat, and of their sums."""
        family = FAMILIES.get(kind, EVERYTHING)
        if family not in self._groups:
            sums = [self.amounts(*roles) for roles in family]
            found = [*((amount,) for parts in sums for amount in parts), *sums]
            self._groups[family] = {abs(total_of(parts)): parts for parts in found}
        return self._groups[family]
