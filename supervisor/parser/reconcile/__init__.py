"""The auto profile's join: which lines belong together, how they differ, and what else is amiss."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..model import Finding, Invoice, Order, Outcome, Row
from .adjustments import pair_adjustments
from .checks import list_checks
from .figures import compare_figures
from .findings import conflicts, credit_note, unordered_charge
from .hints import add_hints
from .pairing import pair_lines

__all__ = ["Reconciliation", "reconcile"]


class Reconciliation(NamedTuple):
    rows: tuple[Row, ...]
    findings: tuple[Finding, ...]
    checks: dict[str, Outcome]
    confirmed: tuple[tuple[str, str], ...]


def reconcile(
    invoice: Invoice, order: Order, same_items: Mapping[str, str] | None = None
) -> Reconciliation:
    """A row for each key, the invoice's in its own order and then those only ordered."""
    items = pair_lines(invoice.lines, order.lines, same_items or {})
    unordered = pair_adjustments(invoice, items)
    add_hints(items)
    items.sort(key=lambda item: not item.billed)
    rows = tuple(map(compare_figures, items))
    findings = (
        *invoice.findings,
        *conflicts(invoice, order),
        *credit_note(invoice, order),
        *map(unordered_charge, unordered),
    )
    if any(finding.incomparable for finding in findings):
        rows = tuple(replace(row, delta=None) for row in rows)
    if not invoice.lines:
        rows = tuple(replace(row, outstanding=False) for row in rows)
    made = {"document_type": invoice.header.type, "currency": invoice.currency and order.currency}
    checks = list_checks(invoice, [name for name in made if made[name]], findings)
    return Reconciliation(rows, findings, checks, tuple((same_items or {}).items()))
