"""Joins each printed invoice with the XML that states the same invoice."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from ...model import NO_MONEY, Finding, Header, Invoice, PassedOver
from ...refusal import Refusal
from ..agreement import held_against, is_the_same_invoice
from ..einvoice import XmlInvoice
from ..invoice import Printed
from .files import File


@dataclass(frozen=True)
class Found:
    """One of a file's invoices. It holds no words of the pages, which take much memory."""

    outcome: Invoice | Refusal
    header: Header
    pages: tuple[int, ...] = ()
    attachment: str | None = None
    pdf: bytes | None = field(default=None, repr=False)  # The file that has those pages.
    passed_over: tuple[PassedOver, ...] = ()
    text: tuple[str, ...] = ()  # These two are as `Printed` has them, if it could not be read.
    excess: Decimal = NO_MONEY


@dataclass(frozen=True, eq=False)
class _Pair:
    file: File
    printed: Printed | None = None
    xml: list[XmlInvoice] = field(default_factory=list)


def invoices_of(files: list[File]) -> list[Found]:
    """In the order of the files and their pages. A copy of an invoice is left out."""
    pairs = [pair for file in files for pair in _pairs_in(file)]
    joined = {pair for pair in pairs if not pair.printed and _join(pair.xml[0], pairs)}
    found: dict[object, Found] = {}
    for each in (_found(pair) for pair in pairs if pair not in joined):
        key = _identity(each)
        # Of two copies, the one that has an objection must not be the one to go.
        if key not in found or _objections(each) > _objections(found[key]):
            found[key] = each
    return list(found.values())


def _pairs_in(file: File) -> list[_Pair]:
    """Embedded XML claims to be what the pages show, even where its number is another."""
    if file.refusal:
        return [_Pair(file, Printed([], file.refusal, Header(), ()), list(file.xml))]
    pairs = [_Pair(file, printed) for printed in file.printed]
    strays = [xml for xml in file.xml if not _join(xml, pairs)]
    for pair in pairs:
        if strays and not pair.xml:
            pair.xml.append(strays.pop(0))
    return pairs + [_Pair(file, None, [xml]) for xml in strays]


def _join(xml: XmlInvoice, pairs: list[_Pair]) -> bool:
    """Adds the XML to the pages that show the same invoice, if any do."""
    for by_number in (True, False):
        for pair in pairs:
            is_free = by_number or not pair.xml
            if is_free and pair.printed and is_the_same_invoice(pair.printed, xml, by_number):
                pair.xml.append(xml)
                return True
    return False


def _found(pair: _Pair) -> Found:
    file, printed = pair.file, pair.printed
    if printed is None:
        invoice = pair.xml[0].invoice
        return Found(invoice, invoice.header, attachment=file.attachment)
    outcome = printed.outcome
    if pair.xml:
        first, *others = (held_against(printed, xml) for xml in pair.xml)
        more = [x for other in others for x in other.findings if x.code == "xml_differs"]
        outcome = replace(first, findings=tuple(dict.fromkeys([*first.findings, *more])))
    pages = tuple(page.number for page in printed.pages)
    if isinstance(outcome, Refusal):
        found = Found(outcome, printed.header, pages, file.attachment, file.data)
        return replace(found, text=printed.text, excess=printed.excess)
    broken = [_broken(file.broken_xml)] if file.broken_xml else []
    outcome = replace(outcome, page_sizes=file.page_sizes, findings=(*broken, *outcome.findings))
    return Found(outcome, outcome.header, pages, file.attachment, file.data)


def _broken(refusal: Refusal) -> Finding:
    says = "The PDF carries an XML invoice that cannot be held against its pages."
    return Finding("xml_differs", f"{says} {refusal.refused.message}")


def _identity(found: Found) -> object:
    """Equal for two copies of one invoice."""
    invoice, number = found.outcome, found.header.number
    if isinstance(invoice, Refusal) or number is None:
        return id(found)
    said = (invoice.header.type, invoice.header.iban, invoice.totals.amount_due, number)
    lines = tuple((line.qty, line.amount) for line in invoice.lines)
    return lines, invoice.currency, *(each and each.value for each in said)


def _objections(found: Found) -> int:
    return len(found.outcome.findings) if isinstance(found.outcome, Invoice) else 0
