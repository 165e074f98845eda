"""Findings about the invoice as a whole: its currency, its kind, and unordered charges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from ..model import Finding, Invoice, Line, Order, PageCite
from ..money import ZERO, currencies_of, rounded, sum_of, total_of
from ..wording import named

TAX_BASES = {"net": "without tax", "gross": "with tax"}
MOST_OF_ONE_CODE = 100


def check_currency(invoice: Invoice, order: Order) -> list[Finding] | None:
    """None if either source leaves its currency unsaid."""
    billed, ordered = currencies_of(invoice), currencies_of(order)
    if not billed or not ordered:
        return None
    message = (
        f"The invoice is in {_currency_name(invoice)} and the order in {_currency_name(order)}, "
        "so their amounts cannot be compared."
    )
    return [] if billed & ordered else [Finding("currency_conflict", message, incomparable=True)]


def tax_basis_conflict(billed: str | None, ordered: str | None) -> Iterator[Finding]:
    if billed and ordered and billed != ordered:
        yield Finding(
            "tax_basis_conflict",
            f"The invoice's prices are {TAX_BASES[billed]} and the order's {TAX_BASES[ordered]}, "
            "so their amounts cannot be compared.",
            incomparable=True,
        )


def check_document_type(invoice: Invoice) -> list[Finding] | None:
    """None if nothing on the document says what it is."""
    kind, title = invoice.header.type, invoice.header.title
    cite = kind.cite if kind else None
    marked = f" It is marked {named(title)}." if title else ""
    if kind and kind.value == "other":
        message = f"This is not a bill to pay.{marked} Ask the supplier for the invoice."
        return [Finding("not_an_invoice", message, cite=cite)]
    is_negative = sum_of(invoice.lines) < 0
    if is_negative or (kind and kind.value == "credit_note"):
        sign = " Its lines add up to less than zero." if is_negative else marked
        sign = sign or " Its total is less than zero."
        message = f"This is a credit note, not a bill to pay.{sign}"
        return [Finding("credit_note", message, cite=cite)]
    return [] if kind else None


def unordered_charges(invoice: Invoice, foot: list[Line]) -> Iterator[Finding]:
    # A credit note takes its discount back, which adds to the total but is no charge.
    taken_back = {each.cite for each in invoice.discounts} if sum_of(invoice.lines) < 0 else ()
    for charge in foot:
        cite, amount = charge.cite, total_of(charge)
        assert isinstance(cite, PageCite)
        if amount > 0 and cite not in taken_back:
            yield Finding(
                "unordered_charge",
                f"The invoice charges {amount:f} for {named(charge.description or '')} "
                f"({cite.part}), which the order does not have.",
                overbilled=amount,
                cite=cite,
                box=charge.box,
                subject=charge.description,
            )


def summed_up(findings: Iterable[Finding], unit: Decimal) -> tuple[Finding, ...]:
    """With their sums rounded. Of very many with one code, the last ones are told as one."""
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for each in findings:
        overbilled, held_back = rounded(each.overbilled, unit), rounded(each.held_back, unit)
        by_code[each.code].append(replace(each, overbilled=overbilled, held_back=held_back))
    for code, alike in by_code.items():
        if len(rest := alike[MOST_OF_ONE_CODE:]) > 1:
            message = f"There are {len(rest):,} more findings like the one before."
            overbilled = sum((each.overbilled for each in rest), ZERO)
            held_back = sum((each.held_back for each in rest), ZERO)
            alike[MOST_OF_ONE_CODE:] = [Finding(code, message, overbilled, held_back=held_back)]
    return tuple(each for alike in by_code.values() for each in alike)


def _currency_name(source: Invoice | Order) -> str:
    return named(source.currency or source.currency_mark or "")
