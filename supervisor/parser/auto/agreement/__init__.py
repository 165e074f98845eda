"""Holds an invoice's pages against its XML. A person approves the pages, a machine pays the XML.

    page_text   whether a number, a sum or an account stands anywhere on the pages
    header      the kind of document, its number, currency, totals and IBAN
    lines       the items, the charges and the discounts

A difference is a finding with both values. Another layout of the same figures is none.
"""

from dataclasses import fields, replace
from decimal import localcontext

from ...model import NO_MONEY, Finding, Header, Invoice
from ...refusal import Refusal
from ..bill.arithmetic import WIDE
from ..einvoice import XmlInvoice
from ..invoice import Printed
from .header import header_differences, is_the_same_number, missing_from_the_page
from .lines import compare_lines, missing_amounts
from .page_text import PageText

MOST_DIFFERENCES = 50


def is_the_same_invoice(printed: Printed, xml: XmlInvoice, by_number: bool) -> bool:
    """By its number or by its amount due, since a difference may lie in either."""
    stated, page = xml.invoice, printed.outcome
    if by_number:
        number, text = stated.header.number, PageText(printed.text)
        return number is not None and is_the_same_number(printed.header, text, number.value)
    ours, theirs = (
        page.totals.amount_due if isinstance(page, Invoice) else None,
        stated.totals.amount_due,
    )
    return ours is not None and theirs is not None and abs(ours.value) == abs(theirs.value)


def held_against(printed: Printed, xml: XmlInvoice) -> Invoice:
    """The invoice as its pages give it, or as its XML does if they cannot be read."""
    text, page = PageText(printed.text), printed.outcome
    with localcontext(WIDE):
        if isinstance(page, Refusal):
            found = list(missing_from_the_page(printed.header, text, xml))
            if page.refused.extra.get("cause") == "invoice":
                found += missing_amounts(text, xml)
            if found and not printed.text:
                found[0] = replace(found[0], message=f"{found[0].message} {page.refused.message}")
            return _with_findings(_as_the_page_calls_it(xml.invoice, printed.header), found)
        found = list(header_differences(page, text, xml))
        if xml.lines:
            lines, differences = compare_lines(page, xml)
            page, found = replace(page, lines=lines), found + differences
    if not found:
        page = _completed(page, xml.invoice)
        # A fault that both have is told once.
        page = replace(page, findings=page.findings or tuple(map(_in_the_xml, xml.faults)))
    read_from = "text+xml" if page.read_from == "text" else page.read_from
    return _with_findings(replace(page, read_from=read_from), found)


def _in_the_xml(fault: Finding) -> Finding:
    """It costs nothing, since the XML asks for the same sum as the pages."""
    return replace(fault, message=f"The XML does not add up. {fault.message}", overbilled=NO_MONEY)


def _with_findings(invoice: Invoice, found: list[Finding]) -> Invoice:
    findings = (*found[:MOST_DIFFERENCES], *invoice.findings)
    return replace(invoice, findings=findings, is_held_against_xml=True)


def _as_the_page_calls_it(invoice: Invoice, on_page: Header) -> Invoice:
    """A page that is stamped as cancelled is no bill to pay, whatever its XML still says."""
    if on_page.type is None or on_page.type.value != "other":
        return invoice
    return replace(invoice, header=replace(invoice.header, type=on_page.type, title=on_page.title))


def _completed(page: Invoice, xml: Invoice) -> Invoice:
    """What the pages leave uncertain, XML that agrees with them may tell."""
    names = (field.name for field in fields(Header) if not getattr(page.header, field.name))
    header = replace(page.header, **{name: getattr(xml.header, name) for name in names})
    if page.header.type:
        header = replace(header, title=page.header.title)
    return replace(page, header=header, currency=page.currency or xml.currency)
