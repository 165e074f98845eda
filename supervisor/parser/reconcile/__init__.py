"""The auto profile's join: which lines belong together, how they differ, and what else is amiss."""

from dataclasses import replace

from ..model import Finding, Invoice, Order, Row
from .adjustments import pair_adjustments
from .figures import compare_figures
from .findings import conflicts, credit_note, unordered_charge
from .hints import add_hints
from .pairing import pair_lines

__all__ = ["reconcile"]


def reconcile(invoice: Invoice, order: Order) -> tuple[tuple[Row, ...], tuple[Finding, ...]]:
    """A row for each key, the invoice's in its own order and then those only ordered."""
    items = pair_lines(invoice.lines, order.lines)
    unordered = pair_adjustments(invoice, items)
    add_hints(items)
    items.sort(key=lambda item: not item.billed)
    rows = tuple(map(compare_figures, items))
    findings = (
        *conflicts(invoice, order),
        *credit_note(invoice, order),
        *map(unordered_charge, unordered),
    )
    if any(finding.incomparable for finding in findings):
        rows = tuple(replace(row, delta=None) for row in rows)
    if not invoice.lines:
        rows = tuple(replace(row, outstanding=False) for row in rows)
    return rows, findings
