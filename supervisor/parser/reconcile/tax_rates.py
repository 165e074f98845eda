"""Finds tax that is billed at a higher rate than the order has."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from ..model import Finding, Invoice, Line
from ..money import ZERO, rounded, sum_of, total_of
from ..places import Places
from ..wording import named, plain_number
from .items import Item


def rates_above_the_orders(
    invoice: Invoice,
    items: list[Item],
    foot: list[Line],
    basis: str | None,
    places: Places,
    unit: Decimal,
) -> Iterator[Finding]:
    """`foot` holds the charges and discounts that belong to no item."""
    billed = [item for item in items if item.billed]
    agreed = {item: max(rates) for item in billed if (rates := _rates(item.ordered))}
    tax = invoice.totals.tax
    if not agreed or (tax and not tax.value):
        return
    if _rates(invoice.lines):
        yield from _line_by_line(agreed, basis, places)
        return
    printed = [rate.value for rate in invoice.totals.tax_rates]
    lowest, highest = min(agreed.values()), max(*agreed.values(), *printed, ZERO)
    # A tax that is not its printed rate has a finding already.
    if not tax or not printed or sum(printed) <= lowest or invoice.totals.tax_check == "failed":
        return
    # The foot does not say which rate is for which line, so the tax as a whole is held against
    # the most that the order's rates allow.
    amounts = [(sum_of(item.billed), agreed.get(item)) for item in billed]
    amounts += [(total_of(line), None) for line in foot]
    allowed = ZERO
    for amount, rate in amounts:
        if rate is None:
            rate = highest if amount > 0 else lowest
        allowed += amount * rate / (100 + rate if basis == "gross" else 100)
    if tax.value - allowed > unit * (len(invoice.lines) + len(foot) + 1) / 2 and tax.value > 0:
        yield Finding(
            "tax_mismatch",
            f"The invoice bills {tax.value:f} of tax, at {_per_cent(printed)} "
            f"({tax.cite.part}). At the order's {_per_cent([*agreed.values()])} it would be "
            f"{rounded(allowed, unit):f}.",
            overbilled=ZERO if basis == "gross" else tax.value - rounded(allowed, unit),
            cite=tax.cite,
        )


def _line_by_line(
    agreed: dict[Item, Decimal], basis: str | None, places: Places
) -> Iterator[Finding]:
    for item, rate in agreed.items():
        above = [line for line in item.billed if (line.tax_rate or ZERO) > rate and total_of(line)]
        if above:
            excess = sum((total_of(x) * ((x.tax_rate or ZERO) - rate) / 100 for x in above), ZERO)
            yield Finding(
                "tax_mismatch",
                f"The invoice taxes {named(item.key)} ({places.name(above[0].cite)}) at "
                f"{_per_cent(_rates(above))}, and the order at {_per_cent([rate])}.",
                # A price with tax in it is the same price, whatever the rate.
                overbilled=ZERO if basis == "gross" else max(excess, ZERO),
                cite=item.invoice_cite,
                subject=item.key,
            )


def _rates(lines: Iterable[Line]) -> list[Decimal]:
    return [line.tax_rate for line in lines if line.tax_rate is not None]


def _per_cent(rates: list[Decimal]) -> str:
    return " and ".join(f"{plain_number(rate)}%" for rate in sorted(set(rates))[-5:])
