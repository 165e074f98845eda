"""What stands in the way of paying, however well the rows agree."""

import re
from collections.abc import Iterator

from ..auto.currencies import denoted_by
from ..model import Adjustment, Finding, Invoice, Order, PageCite
from ..wording import named
from .figures import total_of

TAX_BASES = {"net": "without tax", "gross": "with tax"}
HEADING_ROWS = 60

# `avoir` in lower case is an everyday verb.
_CREDIT_NOTE = re.compile(
    r"\b(?:credit[ -]?(?:note|memo|invoice|nota|factuur)|gutschrift|stornorechnung"
    r"|rechnungskorrektur|korrekturrechnung|(?-i:Avoir|AVOIR)|facture d['’]avoir|note de crédit"
    r"|nota d[ei] (?:cr[eé]dito|abono)|factura rectificativa|faktura koryguj[aą]ca|dobropis"
    r"|opravný daňový doklad|kredit+(?:nota|faktura|reikningur)|hyvityslasku)\b",
    re.IGNORECASE,
)


def conflicts(invoice: Invoice, order: Order) -> Iterator[Finding]:
    """What a source leaves unsaid conflicts with nothing."""
    billed, ordered = _currencies(invoice), _currencies(order)
    if billed and ordered and billed.isdisjoint(ordered):
        yield Finding(
            "currency_conflict",
            f"The invoice is in {_currency_name(invoice)} and the order in "
            f"{_currency_name(order)}, so their amounts cannot be compared.",
            incomparable=True,
        )
    if {invoice.tax_basis, order.tax_basis} == TAX_BASES.keys():
        yield Finding(
            "tax_basis_conflict",
            f"The invoice's prices are {TAX_BASES[str(invoice.tax_basis)]} and the order's "
            f"{TAX_BASES[str(order.tax_basis)]}, so their amounts cannot be compared.",
            incomparable=True,
        )


def credit_note(invoice: Invoice, order: Order) -> Iterator[Finding]:
    """Many credit notes print no minus, and would otherwise pass for the invoice that they undo."""
    if sum(map(total_of, order.lines)) <= 0:
        return
    title = next(filter(None, map(_CREDIT_NOTE.search, _heading(invoice))), None)
    if title or sum(map(total_of, invoice.lines)) < 0:
        sign = f"It is headed {named(title[0])}" if title else "Its lines add up to less than zero"
        yield Finding("credit_note", f"This looks like a credit note, not a bill to pay. {sign}.")


def unordered_charge(charge: Adjustment) -> Finding:
    return Finding(
        "unordered_charge",
        f"The invoice charges {charge.amount:f} for {named(charge.description)} ({charge.cite}), "
        "which the order does not have.",
        overbilled=charge.amount,
        cite=charge.cite,
    )


def _currencies(source: Invoice | Order) -> frozenset[str]:
    return (
        frozenset({source.currency}) if source.currency else denoted_by(source.currency_mark or "")
    )


def _currency_name(source: Invoice | Order) -> str:
    return named(source.currency or source.currency_mark or "")


def _heading(invoice: Invoice) -> tuple[str, ...]:
    """The rows above the first item. Further down, the words are as likely terms of sale."""
    match invoice.lines[0].cite if invoice.lines else None:
        case PageCite(page=1, ordinal=ordinal):
            return invoice.text[: ordinal - 1]
    return invoice.text[:HEADING_ROWS]
