"""Proposes an XML invoice's stated sums as a running account, and has the verifier check it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from ...model import NO_MONEY, Finding, Totals, XmlSum
from ...wording import named, plain_number
from ..bill import Bill, BillLine, RatedTax, Role, Step
from ..bill.arithmetic import HUNDRED, ONE, PLAIN, ZERO, total_of
from ..bill.totals import totals_of
from ..bill.verifier import lines_total, verify
from .codes import name_of
from .content import AllowanceOrCharge, Content, Sum
from .items import Money, XmlLine

# What each kind of sum does in the account, and what a finding calls it.
KINDS: dict[str, tuple[Role, str]] = {
    "lines": ("checkpoint", "Sum of the lines"),
    "allowance": ("discount", "Discounts"),
    "charge": ("charge", "Charges"),
    "net": ("checkpoint", "Total without tax"),
    "tax": ("tax", "Tax"),
    "gross": ("checkpoint", "Total with tax"),
    "prepaid": ("payment", "Already paid"),
    "withheld": ("payment", "Tax withheld"),
    "rounding": ("rounding", "Rounding"),
    "amount_due": ("checkpoint", "Amount due"),
}


@dataclass(frozen=True)
class Account:
    sums: list[XmlSum]
    steps: tuple[Step, ...]
    totals: Totals
    findings: list[Finding]


def verified_account(content: Content, lines: list[XmlLine], money: Money) -> Account:
    """By the standard's order of sums, unless only an older one holds."""
    accounts = (_verified(content, lines, sums, money) for sums in _orders_of_sums(content, money))
    return min(accounts, key=lambda account: len(account.findings))


def _orders_of_sums(content: Content, money: Money) -> Iterator[list[XmlSum]]:
    stated = content.sums

    def one(kind: str, cited: Sum, sign: int = 1) -> list[XmlSum]:
        is_there = cited and (cited.value or KINDS[kind][0] == "checkpoint")
        return [XmlSum(kind, money(sign * cited.value), cited.cite)] if cited and is_there else []

    def changed(changes: tuple[AllowanceOrCharge, ...]) -> list[XmlSum]:
        return [
            XmlSum("charge" if x.signed > 0 else "allowance", money(x.signed), x.cite, name_of(x))
            for x in changes
        ]

    taxes = [
        XmlSum("tax", money(x.amount), x.cite, x.name, x.rate, x.base and money(x.base))
        for x in content.taxes
    ]
    start = [
        *one("lines", stated.lines),
        # The smallest profiles give only the totals of these.
        *(changed(content.changes) or one("allowance", stated.allowances, -1)),
        *([] if content.changes else one("charge", stated.charges)),
        *one("net", stated.net),
        *(taxes or one("tax", stated.tax)),
    ]
    gross, rounding = one("gross", stated.gross), one("rounding", stated.rounding)
    paid = one("prepaid", stated.prepaid, -1)
    if paid and gross and paid[0].amount > 0 <= gross[0].amount:
        paid = [replace(paid[0], kind="charge", description="A prepayment below zero")]
    paid += changed(stated.for_third_parties)
    due = one("amount_due", stated.due)
    yield [*start, *gross, *paid, *rounding, *due]
    if gross and due and gross[0].amount < due[0].amount == 0:
        yield [*start, *gross]  # A credit may say that nothing is due.
    if gross and due and not (content.items or paid) and 0 <= due[0].amount < gross[0].amount:
        yield [*start, *gross]  # The smallest profile has no place for what was paid before.
    if rounding:
        yield [*start, *rounding, *gross, *paid, *due]
    if withheld := one("withheld", stated.withheld, -1):
        yield [*start, *gross, *withheld, *paid, *rounding, *due]


def _verified(content: Content, lines: list[XmlLine], sums: list[XmlSum], money: Money) -> Account:
    steps = (*map(_step, sums), *_restatements(content, money))
    taxes = tuple(
        RatedTax(each.description or "", each.rate, each.base, each.amount, each.cite)
        for each in sums
        if each.rate is not None and each.base is not None
    )
    findings = [finding for line in lines for finding in _line_findings(line, money)]
    first = next((at for at, step in enumerate(steps) if step.role == "checkpoint"), None)
    if first is None:
        says = "The XML states no total, so nothing confirms its lines."
        findings.append(Finding("total_mismatch", says, cite=content.root))
        return Account(sums, steps, Totals(), findings)
    bill = Bill(tuple(line.figures for line in lines), steps, taxes)
    verified = verify(bill) if lines else None
    if verified is None or verified.total is None:
        # Go on from the total that is stated, so that the later sums are checked too.
        opening = steps[first].amount - total_of(step.amount for step in steps[:first])
        if lines and (billed := lines_total(bill.lines)) != opening:
            says = f"The lines add up to {billed:f}, but the XML states {opening:f} as their sum."
            excess = max(opening - billed, NO_MONEY)
            findings.append(Finding("total_mismatch", says, excess, cite=steps[first].cite))
        lump = BillLine(None, opening, opening, PLAIN, steps[first].cite)
        verified = verify(bill := replace(bill, lines=(lump,)))
    else:
        findings += _wrong_bases(content, lines, money)
    return Account(sums, steps, totals_of(bill, verified), findings + verified.findings)


def _step(each: XmlSum) -> Step:
    role, label = KINDS[each.kind]
    return Step(role, each.amount, each.description or label, each.cite, is_total=True)


def _restatements(content: Content, money: Money) -> Iterator[Step]:
    """The stated totals of the discounts, the charges and the taxes."""
    stated, changes = content.sums, content.changes
    for kind, total, parts in (
        ("allowance", stated.allowances, [x.amount for x in changes if not x.is_charge]),
        ("charge", stated.charges, [x.amount for x in changes if x.is_charge]),
        ("tax", stated.tax, [tax.amount for tax in content.taxes]),
    ):
        if total and (content.taxes if kind == "tax" else changes):
            label = f"{KINDS[kind][1]} in all"
            yield Step("restatement", money(total.value), label, total.cite, parts=tuple(parts))


def _line_findings(line: XmlLine, money: Money) -> Iterator[Finding]:
    figures, parts = line.figures, line.item.parts
    qty, price, amount, working = figures.qty, figures.price, figures.amount, figures.working
    item = f"Item {figures.cite.ordinal}"
    item += f" ({named(line.item.name)})" if line.item.name else ""
    if not line.holds:
        right = round(working.result(qty, price), money.decimals)
        says = f"{item}: {working.formula(qty, price)} is {right:f}, but the XML has {amount:f}."
        yield Finding("line_arithmetic", says, cite=figures.cite)
    if parts and (summed := money(total_of(parts))) != amount:
        says = f"{item}: its sub-lines add up to {summed:f}, but the XML has {amount:f}."
        yield Finding("line_arithmetic", says, cite=figures.cite)


def _wrong_bases(content: Content, lines: list[XmlLine], money: Money) -> Iterator[Finding]:
    """A rate may be levied only on what the lines and charges say is taxed at it."""
    rated = [(line.item.tax_rate, line.figures.amount) for line in lines]
    rated += [(each.tax_rate, each.signed) for each in content.changes]
    if not content.changes:  # Their totals alone do not say at which rate they are taxed.
        rated += [(None, x.value) for x in (content.sums.allowances, content.sums.charges) if x]
    is_one_tax = len({tax.name for tax in content.taxes}) == 1
    has_bases = all(tax.base is not None for tax in content.taxes)
    if not (is_one_tax and has_bases) or any(rate is None and amount for rate, amount in rated):
        return
    excesses: dict[Decimal | None, Decimal] = defaultdict(Decimal)
    for tax in content.taxes:
        excesses[tax.rate] += tax.base or ZERO
    bases = dict(excesses)
    for rate, amount in rated:
        excesses[rate] -= amount
    leeway = len(rated) * ONE.scaleb(-money.decimals) / 2
    too_much = total_of((rate or ZERO) * excess / HUNDRED for rate, excess in excesses.items())
    for tax in content.taxes:
        if tax.rate and abs(excess := excesses.pop(tax.rate, ZERO)) > leeway:
            says = (
                f"Tax of {plain_number(tax.rate)}% is reckoned on {money(bases[tax.rate]):f}, but "
                f"what the XML bills at that rate comes to {money(bases[tax.rate] - excess):f}."
            )
            yield Finding("tax_mismatch", says, max(too_much, NO_MONEY), cite=tax.cite)
            return
