"""Picks the tax, the gross and the amount due out of a verified account."""

from collections.abc import Sequence
from decimal import Decimal

from ...model import Cited, Totals
from . import MOVING, Bill, Step
from .arithmetic import total_of
from .verifier import Verified


def totals_of(bill: Bill, verified: Verified) -> Totals:
    """A sum is left unknown where anything on the way to it is unexplained."""
    is_explained = not any(each.code == "unexplained_amount" for each in verified.findings)
    steps, rates = bill.steps, {tax.rate: tax.cite for tax in bill.taxes if tax.amount}
    return Totals(
        explained="passed" if is_explained else "failed",
        tax_check=verified.tax_check,
        tax=_sum(steps, "tax", "included_tax"),
        tax_rates=tuple(Cited(rate, cite) for rate, cite in rates.items()),
        gross=_gross(steps) if is_explained else None,
        amount_due=_amount_due(steps, verified.balance) if is_explained else None,
        earlier_balance=_sum(steps, "earlier"),
        of_unrounded_lines=verified.of_unrounded_lines,
    )


def _cited(value: Decimal, step: Step) -> Cited[Decimal]:
    return Cited(value + 0, step.cite, step.box)  # Adding 0 mends a -0.


def _sum(steps: Sequence[Step], *roles: str) -> Cited[Decimal] | None:
    """Cited where it is printed as one figure, or else at the first of its parts."""
    parts = [step for step in steps if step.role in roles]
    if not parts:
        return None
    amounts = tuple(step.amount for step in parts)
    is_printed = len(parts) == 1 and parts[0].label
    whole = next((step for step in steps if step.parts == amounts and not is_printed), parts[0])
    return _cited(total_of(amounts), whole)


def _gross(steps: Sequence[Step]) -> Cited[Decimal] | None:
    """The first total that holds every charge, discount and tax, if it holds no payment."""
    gross, is_paid = None, False
    for step in steps:
        if step.role in ("charge", "discount", "tax") and step.amount:
            gross = None
        is_paid = is_paid or step.role in ("payment", "earlier")
        if step.role == "checkpoint" and not is_paid and (not gross or gross.value == step.amount):
            gross = _cited(step.amount, step)
    return gross


def _amount_due(steps: Sequence[Step], balance: Decimal) -> Cited[Decimal] | None:
    """What is owed for this invoice alone."""
    counted = [s for s in steps if s.role == "checkpoint" or (s.role in MOVING and s.amount)]
    if counted[-1].role == "charge":
        return None  # No total includes it, so the invoice does not say what it wants.
    earlier = [step for step in steps if step.role == "earlier"]
    payments = [step for step in steps if step.role == "payment"]
    if earlier and any(step.may_be_for_earlier for step in payments):
        return None
    due = balance - total_of(step.amount for step in earlier)
    checkpoints = (step for step in reversed(counted) if step.role == "checkpoint")
    return _cited(due, next((step for step in checkpoints if step.amount == due), counted[-1]))
