"""The first stage of a run: what one file says, whether or not it can be read as an invoice."""

import hashlib
from dataclasses import dataclass, field, replace
from decimal import Decimal, DecimalException, localcontext

from ..parser.auto import forms
from ..parser.explanations import PASSED_OVER
from ..parser.model import ARITHMETIC, Header, Invoice, PageCite
from ..parser.money import ROUNDING, ZERO, sum_of
from ..parser.refusal import Refusal
from ..parser.wording import named, shorten
from .reasons import Reason

LONGEST_MESSAGE = 1500
TOO_MANY_DIGITS = "A figure has more digits than can be reckoned with exactly. Check it by hand."


@dataclass(frozen=True)
class Document:
    """One invoice, credit note or other paper. A file may hold several."""

    sha256: str | None = None  # Of its file.
    header: Header = field(default_factory=Header)
    invoice: Invoice | None = None
    failure: Reason | None = None  # Why it has no `invoice`.
    text: tuple[str, ...] = ()  # If it has no `invoice`, the rows of its pages.
    pages: tuple[int, ...] = ()
    attachment: str | None = None

    @property
    def rows(self) -> tuple[str, ...]:
        return self.invoice.text if self.invoice else self.text

    @property
    def number(self) -> str | None:
        return self.header.number.value if self.header.number else None

    @property
    def type(self) -> str | None:
        """A document with no title that reads as an invoice is one."""
        stated = self.header.type.value if self.header.type else None
        if stated != "other" and self.invoice:
            return "credit_note" if sum_of(self.invoice.lines) < 0 else stated or "invoice"
        return stated

    @property
    def is_credit(self) -> bool:
        return self.type == "credit_note"

    @property
    def amount_due(self) -> Decimal | None:
        """That of a credit note is negative, however it is printed."""
        due = self.invoice.totals.amount_due if self.invoice else None
        if due is None:
            return None
        return ZERO - abs(due.value) if self.is_credit else due.value

    @property
    def gross(self) -> Decimal | None:
        """Its total with tax, before any deposit is taken off."""
        gross = self.invoice.totals.gross if self.invoice else None
        return gross.value if gross else self.amount_due

    @property
    def net(self) -> Decimal | None:
        """The size of what it bills or credits, before tax."""
        if (invoice := self.invoice) is None:
            return None
        gross, tax = invoice.totals.gross, invoice.totals.tax
        if gross and invoice.lines:
            return abs(gross.value) - (abs(tax.value) if tax else ZERO)
        changes = (each.amount for each in (*invoice.charges, *invoice.discounts))
        return abs(sum(changes, sum_of(invoice.lines))) if invoice.lines else None

    @property
    def share_before_tax(self) -> Decimal:
        """What part of its total with tax is not tax."""
        gross, net = self.invoice and self.invoice.totals.gross, self.net
        return ROUNDING.divide(net, abs(gross.value)) if gross and net else Decimal(1)


def unreadable(message: str, sha256: str | None = None) -> Document:
    return Document(sha256, failure=Reason("unreadable", shorten(message, LONGEST_MESSAGE)))


def documents_in(data: bytes, recognition: forms.Recognition) -> list[Document]:
    """At least one, in the order of the file. Raises `ScanFound`."""
    sha256 = hashlib.sha256(data).hexdigest()
    if not data:
        return [unreadable("The file is empty. Save or download it again.")]
    try:
        with localcontext(ARITHMETIC):
            found = forms.invoices_in(data, recognition)
    except Refusal as refusal:
        return [unreadable(refusal.refused.message, sha256)]
    except DecimalException:
        return [unreadable(TOO_MANY_DIGITS, sha256)]
    # Such an attachment may be a second invoice, which must not be missed.
    unread = [each.name for each in found[0].passed_over if each.reason == "unreadable"]
    return [*(_document(each, sha256) for each in found), *(_unread(x, sha256) for x in unread)]


def _document(found: forms.Found, sha256: str) -> Document:
    document = Document(sha256, found.header, pages=found.pages, attachment=found.attachment)
    if isinstance(found.outcome, Invoice):
        invoice = replace(found.outcome, attachment=found.attachment, passed_over=found.passed_over)
        return replace(document, invoice=invoice)
    refused = found.outcome.refused
    place = refused.extra.get("page"), refused.extra.get("ordinal", 1)
    cite = PageCite(place[0], place[1]) if place[0] else None
    failure = Reason("unreadable", shorten(refused.message, LONGEST_MESSAGE), cite=cite)
    if refused.extra.get("cause") == "invoice":
        code = "line_arithmetic" if found.outcome.reason == "line_arithmetic" else "total_mismatch"
        says = " ".join(each["message"] for each in refused.extra["findings"][:3])
        failure = Reason(code, f"The invoice does not add up. {says}", found.excess, cite)
    return replace(document, failure=failure, text=found.text)


def _unread(name: str, sha256: str) -> Document:
    message = f"The attachment {named(name)} {PASSED_OVER['unreadable']}."
    return Document(sha256, failure=Reason("unread_attachment", message), attachment=name)
