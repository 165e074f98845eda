"""Checks a bill's arithmetic, from its first line to the amount due.

It reads the bill as a bookkeeper would. Each line's amount must follow from its quantity and
price. The amounts are added up, and that sum is the opening balance of a running account. Each
step after the lines then either changes the balance, or says something that must be true of it.

The first total that equals the balance proves the lines. Whatever goes wrong before that point is
a flaw: the lines may have been misread, so there is no result. Whatever goes wrong after it is a
finding: the lines are right, but the invoice asks for money that it does not explain.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_UP, Decimal
from itertools import accumulate, takewhile

from ...model import NO_MONEY, Finding, Outcome, PageCite
from ...wording import named
from . import MOVING, Bill, BillLine, RatedTax, Step
from .arithmetic import HUNDRED, ONE, ZERO, decimals_of, half_unit, rounds_to, total_of


@dataclass(frozen=True)
class Flaw:
    """A place at which the lines are not proved."""

    code: str
    message: str
    cite: PageCite
    excess: Decimal = NO_MONEY  # How much more is printed than the figures give.


@dataclass
class Verified:
    flaws: list[Flaw] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    total: Step | None = None  # The one that proves the lines.
    of_unrounded_lines: bool = False
    balance: Decimal = ZERO  # At the end of the account.
    tax_check: Outcome = "not_checked"


def verify(bill: Bill) -> Verified:
    verified = Verified(flaws=list(_line_flaws(bill)))
    _run_account(bill, verified)
    if verified.total is None and not any(f.code == "total_mismatch" for f in verified.flaws):
        says = f"the lines add up to {lines_total(bill.lines):f}, and no total after them says so"
        verified.flaws.append(Flaw("total_missing", says, bill.lines[-1].cite))

    verified.findings += _wrong_shares(bill)
    wrong_taxes = list(_wrong_taxes(bill))
    verified.findings += wrong_taxes
    billed = total_of(step.amount for step in bill.steps if step.role in ("tax", "included_tax"))
    if wrong_taxes:
        verified.tax_check = "failed"
    elif bill.taxes and total_of(tax.amount for tax in bill.taxes) == billed:
        verified.tax_check = "passed"
    return verified


def lines_total(lines: tuple[BillLine, ...]) -> Decimal:
    return total_of(line.net for line in lines)


def unrounded_total(lines: tuple[BillLine, ...]) -> Decimal:
    """With a rounded price it is not known, and two kinds of rounding must not add up."""
    if any(line.working.rounded_price for line in lines):
        return lines_total(lines)
    return total_of(line.working.result(line.qty, line.price) for line in lines)


def _line_flaws(bill: Bill) -> Iterator[Flaw]:
    for line in bill.lines:
        if not line.working.gives(line.qty, line.price, line.amount):
            exact = (ONE if line.qty is None else line.qty) * line.price
            shown = exact.quantize(line.amount) if exact == exact.quantize(line.amount) else exact
            says = f"the price is {line.price:f}"
            if line.qty is not None:
                says = f"{line.qty:f} x {line.price:f} is {shown:f}"
            says = f"{says}, the invoice prints {line.amount:f}"
            yield Flaw("line_arithmetic", says, line.cite, line.amount - exact)


def _run_account(bill: Bill, verified: Verified) -> None:
    balance, unrounded = lines_total(bill.lines), unrounded_total(bill.lines)
    restatable = _restatable(bill)
    for step in bill.steps:
        if step.role == "checkpoint":
            if step.amount != balance and not is_rounding_of(unrounded, balance, step.amount):
                _report_difference(step, balance, verified)
                if verified.total is None:
                    return
            elif step.is_total and verified.total is None:
                verified.total = step
                verified.of_unrounded_lines = not rounds_to(balance, step.amount)
            balance = step.amount  # Go on from what is printed, so that a fault is told once.
            if not rounds_to(unrounded, balance):
                unrounded = balance  # This invoice adds up rounded figures.
        elif not _is_possible(step, restatable):
            _report_left_over(step, verified)
        elif step.role in MOVING:
            balance += step.amount
            unrounded += step.amount if step.unrounded is None else step.unrounded
    verified.balance = balance
    for step in takewhile(lambda step: step.role != "checkpoint", reversed(bill.steps)):
        if step.role == "tax" and step.amount:  # The total that includes it is missing.
            _report_left_over(step, verified)


def is_rounding_of(unrounded: Decimal, balance: Decimal, printed: Decimal) -> bool:
    """Dropping the cents is no such rounding, although 90 is 90.40 to the nearest unit."""
    keeps_cents = decimals_of(printed) >= min(decimals_of(balance), 2)
    return keeps_cents and rounds_to(unrounded, printed)


def _restatable(bill: Bill) -> set[Decimal]:
    """The sizes of each line, of the sum after each line, and of the account's other figures."""
    nets = [line.net for line in bill.lines]
    steps = (step.amount for step in bill.steps if step.role not in ("restatement", "left_over"))
    return {abs(value) for value in (ZERO, *nets, *accumulate(nets), *steps)}


def _is_possible(step: Step, restatable: set[Decimal]) -> bool:
    if step.unrounded is not None and not rounds_to(step.unrounded, step.amount):
        return False
    match step.role:
        case "restatement":
            adds_up = abs(total_of(step.parts)) == abs(step.amount)
            return adds_up and restatable.issuperset(map(abs, step.parts))
        case "rounding":
            return abs(step.amount) < ONE
    return step.role != "left_over"


def _report_difference(step: Step, balance: Decimal, verified: Verified) -> None:
    printed = f"the invoice prints {step.amount:f} as {_name(step)}"
    if verified.total is None:
        says = f"the lines and what follows them add up to {balance:f}, {printed}"
        verified.flaws.append(Flaw("total_mismatch", says, step.cite, step.amount - balance))
        return
    difference = step.amount - balance
    says = f"The sums come to {balance:f}, but {printed}. Nothing explains {abs(difference):f}."
    verified.findings.append(_unexplained(step, says, max(difference, NO_MONEY)))


def _report_left_over(step: Step, verified: Verified) -> None:
    printed = f"{step.amount:f}, which is printed as {_name(step)}"
    if verified.total is not None:
        says = f"None of the invoice's sums accounts for {printed}."
        verified.findings.append(_unexplained(step, says))
    elif step.role == "restatement":
        says = f"the lines do not add up to {printed}"
        verified.flaws.append(Flaw("subtotal_mismatch", says, step.cite))
    else:
        verified.flaws.append(Flaw("adjustment_unused", f"no total holds {printed}", step.cite))


def _wrong_shares(bill: Bill) -> Iterator[Finding]:
    """A discount or a charge that prints its rate and its base must follow from them."""
    for step in bill.steps:
        if step.share is None:
            continue
        rate, base = step.share
        expected = abs(base * rate / HUNDRED)
        if abs(expected - abs(step.amount)) > len(bill.lines) * half_unit(step.amount):
            right = expected.quantize(step.amount)
            says = f"{rate:f}% of {base:f} is {right:f}, but {_name(step)} is {step.amount:f}."
            yield _unexplained(step, says)


def _wrong_taxes(bill: Bill) -> Iterator[Finding]:
    """Each tax must be its rate of its base, and its base must be money that the bill has."""
    adjustments = [step.amount for step in bill.steps if step.role in ("charge", "discount")]
    roundings = len(bill.lines) + len(adjustments)
    bases: dict[str, Decimal] = defaultdict(Decimal)
    for tax in bill.taxes:
        expected = tax.base * tax.rate / HUNDRED
        leeway = tax_leeway(tax.rate, tax.base, tax.amount, roundings)
        bases[tax.name] += tax.base
        if abs(tax.amount - expected) > leeway:
            right = expected.quantize(tax.amount)
            says = f"{tax.rate:f}% of {tax.base:f} is {right:f}, but the tax is {tax.amount:f}."
            excess = max(tax.amount - right, NO_MONEY)
            yield Finding("tax_mismatch", says, excess, cite=tax.cite, box=tax.box)
    for name, base in bases.items():
        taxes = [tax for tax in bill.taxes if tax.name == name]
        most = _most_taxable(bill, adjustments, taxes)
        if abs(base) > most + len(taxes) * half_unit(taxes[0].amount):
            says = f"Tax is reckoned on {abs(base):f}, but the invoice bills only {most:f}."
            last = taxes[-1]
            excess = ((abs(base) - most) * last.rate / HUNDRED).quantize(last.amount)
            yield Finding("tax_mismatch", says, excess, cite=last.cite, box=last.box)


def tax_leeway(rate: Decimal, base: Decimal, amount: Decimal, roundings: int) -> Decimal:
    """Tax may be rounded line by line, and a rate such as 8.875% may be printed as 8.88%."""
    of_the_rate = abs(base) * half_unit(rate) / HUNDRED if rate * 20 % 1 else ZERO
    return roundings * half_unit(amount) * (1 + rate / HUNDRED) + of_the_rate


def _most_taxable(bill: Bill, adjustments: list[Decimal], taxes: list[RatedTax]) -> Decimal:
    """Tax may be reckoned before a discount or a free-of-tax credit, and on top of another tax."""
    others = (tax.amount for tax in bill.taxes if tax not in taxes)
    parts = [*(line.net for line in bill.lines), *adjustments, *others]
    rounded = abs(unrounded_total(bill.lines) - lines_total(bill.lines))
    sides = (total_of(p for p in parts if p > 0), -total_of(p for p in parts if p < 0))
    return max(sides) + rounded.quantize(taxes[0].amount, ROUND_UP)


def _unexplained(step: Step, says: str, excess: Decimal = NO_MONEY) -> Finding:
    return Finding("unexplained_amount", says, excess, cite=step.cite, box=step.box)


def _name(step: Step) -> str:
    return named(step.label.rstrip(": ")) if step.label.strip(": ") else "a figure with no label"
