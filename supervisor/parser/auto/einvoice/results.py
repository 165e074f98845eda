"""Turns what an XML invoice states into the same record that a printed invoice gives."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from ...model import Adjustment, Cited, DocumentType, Finding, Header, Invoice, Totals, XmlDetails
from ...refusal import over_limit
from .account import Account, verified_account
from .codes import document_type
from .content import Content, Party, Sum
from .items import Money, XmlLine, lines_of

MOST_LINES = 5000
MOST_NOTES = 20
NO_ORDER = re.compile(r"n/?a|none|[-0.]*", re.IGNORECASE)
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")


@dataclass(frozen=True)
class XmlInvoice:
    """The invoice, and what only a comparison with its pages needs."""

    invoice: Invoice
    lines: list[XmlLine]
    ibans: list[Cited[str]]
    faults: list[Finding]  # In the sums that follow its lines.


def as_invoice(content: Content) -> XmlInvoice:
    if len(content.items) > MOST_LINES:
        message = f"The invoice has {len(content.items):,} lines, and the limit is {MOST_LINES:,}."
        raise over_limit("too_many_lines", f"{message} Ask the supplier to split it.")
    money = Money.of(content)
    lines = lines_of(content, money)
    account = verified_account(content, lines, money)
    totals, ibans = _totals(content, account, money), _ibans(content)
    first = next((step.amount for step in account.steps if step.role == "checkpoint"), None)
    invoice = Invoice(
        tuple(each.line for each in lines),
        currency=content.currency,
        currency_mark=content.currency,
        tax_basis="net",
        total=first if lines else None,
        charges=_adjustments(account, "charge"),
        discounts=_adjustments(account, "discount"),
        text=(
            *(name.value for name in content.seller.names),
            *content.notes,
            *(each.line.text for each in lines),
        ),
        header=_header(content, totals, ibans),
        totals=totals if lines else replace(totals, explained="not_checked"),
        findings=(*account.findings, *([] if lines else [_no_lines(content)])),
        read_from="xml",
        xml=XmlDetails(
            content.syntax,
            content.type_code.value if content.type_code else None,
            _name_and_address(content.seller),
            _name_and_address(content.buyer),
            content.notes[:MOST_NOTES],
            content.payment_terms,
            tuple(account.sums),
        ),
    )
    faults = [each for each in account.findings if each.code != "line_arithmetic"]
    return XmlInvoice(invoice, lines, ibans, faults)


def _totals(content: Content, account: Account, money: Money) -> Totals:
    """What the XML states is certain, whether or not its arithmetic holds."""

    def stated(cited: Sum) -> Sum:
        return cited and replace(cited, value=money(cited.value))

    sums, totals = content.sums, account.totals
    is_unexplained = any(finding.code == "total_mismatch" for finding in account.findings)
    return replace(
        totals,
        explained="failed" if is_unexplained else totals.explained,
        tax=stated(sums.tax) or totals.tax,
        gross=stated(sums.gross),
        amount_due=stated(sums.due) or totals.amount_due,
    )


def _header(content: Content, totals: Totals, ibans: list[Cited[str]]) -> Header:
    code, named = content.type_code, dict[str, Cited[str]]()
    for number in content.order_numbers:
        if not NO_ORDER.fullmatch(number.value):
            named.setdefault(number.value, number)
    kind = _type(content, totals.gross)
    by_code = code if code and document_type(code.value) == kind.value else None
    return Header(
        type=kind,
        title=f"type code {by_code.value}" if by_code else None,
        number=content.number,
        date=content.date,
        due_date=content.due_date,
        order_numbers=tuple(named.values()),
        possible_order_numbers=tuple(filter(None, [content.buyers_reference])),
        supplier=next(iter(content.seller.names), None),
        tax_id=content.seller.tax_id and _compact(content.seller.tax_id),
        iban=next(iter(ibans), None),
        accounts=tuple(ibans),
        corrected_numbers=content.corrected_numbers,
    )


def _type(content: Content, gross: Cited[Decimal] | None) -> Cited[DocumentType]:
    code = content.type_code
    kind = document_type(code.value) if code else "invoice"
    if content.is_credit_note:
        return Cited("credit_note", code.cite if code and kind == "credit_note" else content.root)
    if kind == "invoice" and gross and gross.value < 0:
        return Cited("credit_note", gross.cite)
    return Cited(kind, code.cite if code else content.root)


def _ibans(content: Content) -> list[Cited[str]]:
    """An account may as well be a national number."""
    return [each for each in map(_compact, content.accounts) if _IBAN.fullmatch(each.value)]


def _compact(code: Cited[str]) -> Cited[str]:
    return replace(code, value=code.value.replace(" ", "").upper())


def _adjustments(account: Account, role: str) -> tuple[Adjustment, ...]:
    steps = (step for step in account.steps if step.role == role)
    return tuple(Adjustment(step.label, step.amount, step.cite) for step in steps)


def _no_lines(content: Content) -> Finding:
    return Finding(
        "unexplained_amount",
        "The XML gives totals but no priced lines, so nothing can be held against the order. Ask "
        "the supplier for an itemised invoice, or check this one by hand.",
        cite=content.root,
    )


def _name_and_address(party: Party) -> tuple[str, ...]:
    return tuple(filter(None, [*(name.value for name in party.names[:1]), *party.address]))
