"""Compares what the pages and the XML say about the invoice as a whole."""

from collections.abc import Iterator
from decimal import Decimal

from ...model import Cited, Finding, Header, Invoice
from ...money import ZERO, currencies_of
from ..einvoice import XmlInvoice
from ..order.mentions import squashed
from .differences import differs
from .page_text import PageText

SELF_BILLED = "389"


def header_differences(page: Invoice, text: PageText, xml: XmlInvoice) -> Iterator[Finding]:
    stated = xml.invoice
    yield from _number(page.header, text, stated.header)
    yield from _kind(page.header, stated)
    if (possible := currencies_of(page)) and stated.currency and stated.currency not in possible:
        mark = page.currency or page.currency_mark
        yield differs("currency", "The currency", mark, stated.currency, None)
    yield from _totals(page, text, stated)
    yield from _iban(page.header, text, xml)
    if not xml.lines:  # Such XML has little else to be checked by.
        date, stated_date = page.header.date, stated.header.date
        if date and stated_date and date.value != stated_date.value:
            values = str(date.value), str(stated_date.value)
            yield differs("date", "The date", *values, date.cite, date.box)


def missing_from_the_page(header: Header, text: PageText, xml: XmlInvoice) -> Iterator[Finding]:
    """For pages whose items and sums could not be read."""
    stated = xml.invoice
    yield from _number(header, text, stated.header)
    yield from _kind(header, stated)
    if stated.currency and text.currency_marks and not text.has_currency(stated.currency):
        yield differs("currency", "The currency", text.currency_marks[0], stated.currency, None)
    due = stated.totals.amount_due or stated.totals.gross
    if due and not text.has_sum(due.value):
        yield differs("amount_due", "The amount due", None, due.value, due.cite)
    yield from _iban(header, text, xml)


def is_the_same_number(header: Header, text: PageText, stated: str) -> bool:
    if header.number is None:
        return text.has_code(stated)
    ours, theirs = squashed(header.number.value), squashed(stated)
    # The page's reader may have taken a prefix for a label, or a label for a prefix.
    overlap = ours in theirs or (ours.endswith(theirs) and not ours[: -len(theirs)][-1:].isdigit())
    return ours == theirs or (overlap and text.has_code(stated))


def _number(header: Header, text: PageText, stated: Header) -> Iterator[Finding]:
    number = stated.number
    if number and not is_the_same_number(header, text, number.value):
        place = header.number or number
        on_page = header.number.value if header.number else None
        yield differs(
            "number", "The invoice's number", on_page, number.value, place.cite, place.box
        )


def _kind(header: Header, stated: Invoice) -> Iterator[Finding]:
    """A page that is no bill has a finding of its own."""
    ours, theirs = header.type, stated.header.type
    # In German, an invoice that the buyer writes has the same title as a credit note.
    is_self_billed = stated.xml is not None and stated.xml.type_code == SELF_BILLED
    if ours and theirs and ours.value not in ("other", theirs.value) and not is_self_billed:
        yield differs("type", "The document", ours.value, theirs.value, ours.cite, ours.box)


def _totals(page: Invoice, text: PageText, stated: Invoice) -> Iterator[Finding]:
    ours, theirs = page.totals, stated.totals
    due = theirs.amount_due
    if due and not _agree(ours.amount_due, due) and not _is_explained(page, text, stated):
        yield _other_sum("amount_due", "The amount due", ours.amount_due, due)
        return
    # One side may round to a coin before its total with tax, and the other after it.
    for member, what, one, other, leeway in (
        ("gross", "The total with tax", ours.gross, theirs.gross, Decimal("0.99")),
        ("tax", "The tax", ours.tax, theirs.tax, ZERO),
    ):
        is_other = one and other and abs(abs(one.value) - abs(other.value)) > leeway
        if other and is_other and not text.has_sum(other.value):
            yield _other_sum(member, what, one, other)
            return


def _is_explained(page: Invoice, text: PageText, stated: Invoice) -> bool:
    """Whether the XML's amount due is right, although it is not the one read from the page."""
    ours, theirs = page.totals, stated.totals
    assert theirs.amount_due is not None
    due = theirs.amount_due.value
    if ours.amount_due is None:
        return text.has_sum(due)
    if ours.earlier_balance and due == ours.amount_due.value + ours.earlier_balance.value:
        return True
    is_a_credit = theirs.gross is not None and theirs.gross.value < 0
    return is_a_credit and due == 0 and _agree(ours.amount_due, theirs.gross)


def _agree(ours: Cited[Decimal] | None, theirs: Cited[Decimal] | None) -> bool:
    """A credit note's sums may have either sign."""
    return ours is not None and theirs is not None and abs(ours.value) == abs(theirs.value)


def _other_sum(
    member: str, what: str, ours: Cited[Decimal] | None, theirs: Cited[Decimal]
) -> Finding:
    place = ours or theirs
    return differs(member, what, ours.value if ours else None, theirs.value, place.cite, place.box)


def _iban(header: Header, text: PageText, xml: XmlInvoice) -> Iterator[Finding]:
    """A program pays into the XML's first account. A page that prints none contradicts nothing."""
    if not xml.ibans or text.has_iban((first := xml.ibans[0]).value):
        return
    if header.iban and header.iban.value != first.value:
        yield differs(
            "iban", "The IBAN", header.iban.value, first.value, header.iban.cite, header.iban.box
        )
    elif not header.iban and text.ibans:
        yield differs("iban", "The IBAN", text.ibans[0], first.value, first.cite)
