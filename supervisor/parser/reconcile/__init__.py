"""The auto profile's join: which lines belong together, how they differ, and what else is amiss.

`reconcile` is a pure function of an invoice and an order as they were read. Its stages:

    pairing, mentions    the lines of both sources -> items, each under one key
    tax_basis, units     each item's two sides -> the same tax basis and the same unit
    discounts, charges   what stands under the table -> into the prices, or against the order's rows
    figures, stakes      an item -> its row, with what is overbilled and what is not billed
    findings, parties,   all else that stands in the way of paying
    receipts, tax_rates
    checks               what passed, what failed, and what could not be checked
"""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal, localcontext
from itertools import chain
from typing import NamedTuple

from ..model import CENT, Finding, Invoice, Line, Order, Outcome, Row
from ..money import ROUNDING, as_lump_sum, smallest_unit, warm_up
from ..places import Places
from .charges import pair_charges
from .checks import list_checks, unproved_totals
from .discounts import spread_discounts
from .figures import compare_figures
from .findings import (
    check_currency,
    check_document_type,
    summed_up,
    tax_basis_conflict,
    unordered_charges,
)
from .hints import add_hints
from .items import Item
from .pairing import pair_lines
from .parties import check_order_number, check_supplier
from .receipts import check_billed_before, check_received
from .tax_basis import to_orders_basis
from .tax_rates import rates_above_the_orders
from .units import convert_packs, unit_conflicts

__all__ = ["Joined", "Reconciliation", "join", "reconcile", "warm_up"]


class Reconciliation(NamedTuple):
    """The last members of a `Comparison`, in their order."""

    rows: tuple[Row, ...]
    findings: tuple[Finding, ...]
    checks: dict[str, Outcome]
    confirmed: tuple[tuple[str, str], ...] = ()
    smallest_unit: Decimal = CENT


class Joined(NamedTuple):
    """The two sources' lines, paired and on equal terms, and all that was found on the way."""

    items: list[Item]
    foot: list[Line]  # The charges and discounts that belong to no item.
    tax_basis: str | None  # Of the items' billed lines.
    findings: tuple[Finding, ...]
    checks: dict[str, Outcome]
    smallest_unit: Decimal


def reconcile(
    invoice: Invoice, order: Order, same_items: Mapping[str, str] | None = None
) -> Reconciliation:
    """A row for each key, the invoice's in its own order and then those only ordered."""
    items, _, _, findings, checks, unit = join(invoice, order, same_items or {})
    rows = tuple(compare_figures(item, unit) for item in items)
    if any(finding.incomparable for finding in findings):
        rows = tuple(replace(row, delta=None) for row in rows)
    if not any(item.billed for item in items):
        rows = tuple(replace(row, outstanding=False) for row in rows)
    return Reconciliation(rows, findings, checks, tuple((same_items or {}).items()), unit)


def join(invoice: Invoice, order: Order, same_items: Mapping[str, str]) -> Joined:
    """All the stages but the one that compares each item's figures."""
    places, unit = Places(invoice), smallest_unit(invoice, order)
    items = pair_lines(invoice.lines, order.lines, same_items, places)
    with localcontext(ROUNDING):  # These stages divide, and round what they report.
        items, foot, basis = _on_equal_terms(invoice, order, items, unit)
        made = {
            "document_type": check_document_type(invoice),
            "currency": check_currency(invoice, order),
            "order_number": check_order_number(invoice, order),
            "supplier": check_supplier(invoice, order),
            "billed_before": check_billed_before(items, places),
            "received": check_received(items, places),
        }
        found = chain(
            *filter(None, made.values()),
            tax_basis_conflict(basis, order.tax_basis),
            invoice.findings,
            unproved_totals(invoice),
            unordered_charges(invoice, foot),
            rates_above_the_orders(invoice, items, foot, basis, places, unit),
            unit_conflicts(items, places),
        )
        findings = summed_up(found, unit)
    add_hints(items)
    items.sort(key=lambda item: not item.billed)
    checks = list_checks(invoice, [name for name in made if made[name] is not None], findings)
    return Joined(items, foot, basis, findings, checks, unit)


def _on_equal_terms(
    invoice: Invoice, order: Order, items: list[Item], unit: Decimal
) -> tuple[list[Item], list[Line], str | None]:
    """The items, the charges and discounts that belong to none, and the tax basis of both."""
    foot = [as_lump_sum(each) for each in (*invoice.charges, *invoice.discounts) if each.amount]
    basis, foot = to_orders_basis(invoice, order.tax_basis, items, foot, unit)
    for item in items:
        convert_packs(item)
    items, foot = spread_discounts(items, foot, unit)
    return *pair_charges(items, foot), basis
