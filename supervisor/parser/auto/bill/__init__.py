"""A bill as plain figures, with no words to interpret and no positions on a page.

A reader guesses what an invoice's figures mean, and proposes a `Bill`. The verifier then checks
that proposal by arithmetic alone. Nothing reaches a verdict in any other way, so a rule that is
added to read more invoices cannot weaken the proof.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ...model import Box, PageCite
from .arithmetic import Working

Role = Literal[
    # These change what is owed.
    "charge",
    "discount",
    "tax",
    "rounding",
    "payment",  # Also a deposit, or tax that the buyer withholds.
    "earlier",  # What is owed for other invoices.
    # These do not.
    "checkpoint",  # Says what is owed at this point, as a subtotal or the amount due does.
    "included_tax",  # Tax that the prices already hold.
    "restatement",  # Repeats or adds up other figures, as a section's subtotal does.
    "left_over",  # The reader found no place for it.
]
MOVING: frozenset[Role] = frozenset({"charge", "discount", "tax", "rounding", "payment", "earlier"})


@dataclass(frozen=True, slots=True)
class BillLine:
    qty: Decimal | None
    price: Decimal
    amount: Decimal
    working: Working
    cite: PageCite

    @property
    def net(self) -> Decimal:
        """The amount, less any tax that was added on the line itself."""
        return self.amount - self.working.tax


@dataclass(frozen=True, eq=False)
class Step:
    """One figure of the running account."""

    role: Role
    amount: Decimal  # With the sign under which it counts, so a discount is negative.
    label: str
    cite: PageCite
    box: Box | None = None
    unrounded: Decimal | None = None  # Of an amount that was worked out from a rate.
    share: tuple[Decimal, Decimal] | None = None  # A printed rate, and the sum that it is of.
    parts: tuple[Decimal, ...] = ()  # The figures that a restatement adds up.
    is_total: bool = False  # A checkpoint for the whole invoice, and not for a part of it.
    may_be_for_earlier: bool = False  # A payment that could as well settle an earlier balance.


@dataclass(frozen=True)
class RatedTax:
    """The tax at one printed rate."""

    name: str  # Two taxes of one name, such as VAT, are never levied on the same money.
    rate: Decimal
    base: Decimal  # Without the tax.
    amount: Decimal
    cite: PageCite
    box: Box | None = None


@dataclass(frozen=True)
class Bill:
    lines: tuple[BillLine, ...]
    steps: tuple[Step, ...]  # In the order in which they count, which may not be the printed one.
    taxes: tuple[RatedTax, ...] = ()
