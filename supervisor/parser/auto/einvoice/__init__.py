"""Reads an electronic invoice: XML in either syntax of the European standard, EN 16931.

    elements        bytes -> elements, and the numbers and dates in them
    ubl, cii        elements -> the same plain record (content), whichever the syntax
    items           that record -> the invoice's lines
    account         the lines and the stated sums -> a bill, and the verifier's findings on it
    results         all of that -> an invoice

XML cannot be misread. So arithmetic that fails is a finding here, and never a refusal.
"""

from decimal import localcontext

from ...refusal import quote, unsupported
from ..bill.arithmetic import WIDE
from . import cii, ubl
from .elements import VERSIONS, Element, parse, warm_up
from .results import XmlInvoice, as_invoice

__all__ = ["VERSIONS", "XmlInvoice", "read_xml", "warm_up"]

# How far below the root an invoice may lie, in an envelope such as Peppol's.
DEEPEST_ENVELOPE = 3


def read_xml(data: bytes) -> list[XmlInvoice]:
    """The invoice, or all those that an envelope holds. Raises `Refusal`."""
    root = parse(data)
    with localcontext(WIDE):
        found = _invoices_in(root, DEEPEST_ENVELOPE)
    if not found:
        raise unsupported(
            "unknown_xml",
            f"The invoice is XML with the root element {quote(root.name)}, and holds no invoice "
            "in UBL or CII. Ask the supplier for one of those, or for a PDF.",
        )
    return found


def _invoices_in(element: Element, depth: int) -> list[XmlInvoice]:
    for syntax in (ubl, cii):
        if syntax.is_invoice(element):
            return [as_invoice(syntax.read(element))]
    inside = element.all("*") if depth else []
    return [invoice for child in inside for invoice in _invoices_in(child, depth - 1)]
