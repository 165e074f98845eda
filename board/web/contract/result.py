"""Describes a comparison's result and manifest, which a child process writes as JSON."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from ....supervisor.parser.model import DocumentType, Outcome, ReadFrom, Status, Verdict
from ...settings import Profile
from .models import Number, OpenModel, Sha256, always, sometimes

Box = Annotated[list[float], Field(min_length=4, max_length=4)]
TaxBasis = Literal["net", "gross"]

BOX = "Left, top, right and bottom, in points from the page's top left"
POSITION = "The item's place among the invoice's items, from 1"
DIFFERS = "True for each line that differs, where a key has several"
PATH = "The element of an XML invoice, by names without prefixes"
AUTO = "Absent in the strict profile"


class _OnPage(OpenModel):
    page: int = always("The physical page, from 1. It is 0 in XML")
    ordinal: int = always(
        "The line's place among those extracted from the page, from 1. In XML, the item's "
        "position, or 0 for what is no item"
    )
    path: str = sometimes(PATH)


class PageCite(_OnPage):
    position: int = sometimes(f"{POSITION}. Absent for a charge or a discount")
    differs: bool = sometimes(DIFFERS)


class RowCite(OpenModel):
    row: int = always("The row as a spreadsheet shows it")
    sheet: str = sometimes("The name of a workbook's sheet")
    differs: bool = sometimes(DIFFERS)


class BoxedCite(_OnPage):
    box: Box = sometimes(BOX)


class Finding(OpenModel):
    """Something that stands in the way of paying, or of proving the invoice."""

    code: str
    message: str
    page: int = sometimes()
    ordinal: int = sometimes()
    path: str = sometimes(PATH)
    box: Box = sometimes(BOX)
    amount: Number = sometimes("The money at stake")
    member: str = sometimes("Of `xml_differs`: what differs, such as `amount_due` or `lines`")
    on_page: str | None = sometimes("Its value on the page. Null if it does not stand there")
    in_xml: str | None = sometimes("Its value in the XML. Null if the XML does not have it")


class InvoiceLine(_OnPage):
    """An item as it is printed."""

    sku: str | None
    description: str | None
    qty: Number | None = always("Null for a lump sum")
    unit_price: Number | None
    amount: Number | None
    box: Box = sometimes(BOX)
    position: int = sometimes(f"{POSITION}. {AUTO}")
    unit: str = sometimes("What `qty` counts, as printed")
    pack_size: Number = sometimes("`qty` counts packs of this many, and the price is for one piece")
    included_tax: Number = sometimes("Tax that is in `amount`, but not in `unit_price`")
    rounded_price: bool = sometimes(
        "True if the price is a rounding of the one that gives `amount`"
    )


class Adjustment(_OnPage):
    """A charge or a discount on the whole invoice. A discount is negative."""

    description: str
    amount: Number
    box: Box = sometimes(BOX)


class PageSize(OpenModel):
    width: float
    height: float


class Supplier(OpenModel):
    name: str | None
    tax_id: str | None
    iban: str | None


class XmlSum(_OnPage):
    """One of the figures that follow an XML invoice's lines."""

    kind: str = always(
        "`lines`, `allowance`, `charge`, `net`, `tax`, `gross`, `prepaid`, `withheld`, `rounding` "
        "or `amount_due`"
    )
    amount: Number = always("With the sign under which it counts")
    description: str = sometimes()
    rate: Number = sometimes("Of a tax, in per cent")
    base: Number = sometimes("The sum that a tax is levied on")


class XmlDetails(OpenModel):
    """What else it takes to show an XML invoice as a page."""

    syntax: Literal["UBL", "CII"]
    type_code: str | None
    seller: list[str] = always("The name, and then the lines of the address")
    buyer: list[str]
    notes: list[str]
    payment_terms: str | None
    sums: list[XmlSum]


class InvoiceSummary(OpenModel):
    """One of the invoices in a file."""

    position: int = always("From 1. `#2` as `invoice_number` picks the second")
    number: str | None
    supplier: str | None
    amount_due: Number | None
    currency: str | None
    order_numbers: list[str]
    pages: list[int]
    attachment: str | None
    readable: bool


class PassedOver(OpenModel):
    """An attachment of a mail that was not taken for an invoice."""

    name: str
    reason: Literal["no_invoice", "picture", "unreadable", "other_format"]


class InvoiceAsRead(OpenModel):
    """The members from `type` on are absent in the strict profile, and null where not certain."""

    sha256: Sha256
    currency: str | None
    tax_basis: TaxBasis | None
    total: Number | None = always("The printed total that proves the lines")
    charges: list[Adjustment]
    discounts: list[Adjustment] = sometimes("Absent in the strict profile")
    pages: list[PageSize] = sometimes("In points. Absent in the strict profile")
    lines: list[InvoiceLine]
    type: DocumentType | None = sometimes("Null if no title was found")
    read_from: ReadFrom = sometimes()
    number: str | None = sometimes()
    date: datetime.date | None = sometimes()
    due_date: datetime.date | None = sometimes()
    order_numbers: list[str] = sometimes("The buyer's orders that the invoice names")
    supplier: Supplier = sometimes()
    tax: Number | None = sometimes()
    gross: Number | None = sometimes("The total with tax")
    amount_due: Number | None = sometimes(
        "After payments and withholding, without an earlier balance"
    )
    earlier_balance: Number | None = sometimes("What the invoice says was owed before it")
    cites: dict[str, BoxedCite] = sometimes(
        "Where each member that is not null is printed. `supplier` is for the name, beside "
        "`tax_id` and `iban`, and `order_numbers` for the first"
    )
    total_of_unrounded_lines: bool = sometimes(
        "True if `total` is the rounded sum of the unrounded lines"
    )
    xml: XmlDetails = sometimes("Present if `read_from` is `xml`")
    not_proved: list[str] = sometimes("Of a scan: what may be misread, as no arithmetic checks it")
    attachment: str = sometimes("The name of the mail's attachment that was read")
    passed_over: list[PassedOver] = sometimes("The mail's other attachments")
    available: list[InvoiceSummary] = sometimes("The file's invoices, if it has several")
    position: int = sometimes("This invoice's place among those")


class OrderSummary(OpenModel):
    """One of the orders in a file."""

    number: str
    supplier: str | None
    lines: int
    total: Number | None
    currency: str | None


class OrderAsRead(OpenModel):
    sha256: Sha256
    currency: str | None
    tax_basis: TaxBasis | None
    numbers: list[str] = always("The numbers of the orders whose rows were used")
    ignored_columns: list[str]
    suppliers: list[str] = sometimes(f"Those of the orders that were used. {AUTO}")
    headings: list[str] = sometimes(f"All of the file's, from left to right. {AUTO}")
    columns: dict[str, str] = sometimes(f"The heading that had each role. {AUTO}")
    available: list[OrderSummary] = sometimes(f"The file's orders, if it has several. {AUTO}")


class _Figures(OpenModel):
    qty: Number | None = always("Null if it is, or includes, a lump sum")
    unit_price: Number | None = always("Null if its lines have several prices, or print none")
    total: Number
    formula: str


class Billed(_Figures):
    cites: list[PageCite]


class Ordered(_Figures):
    cites: list[RowCite]


class SameItem(OpenModel):
    """An entry of `same_items`: a key of the invoice, and the key of the order that it bills."""

    invoice: str
    order: str


class ComparedRow(OpenModel):
    key: str = always("The order's SKU, else the invoice's, else the description")
    description: str = sometimes()
    matched_by: Literal["sku", "sku_in_text", "description", "amount", "confirmed"] | None
    status: Status
    differences: list[Literal["qty", "unit_price", "total"]]
    invoice: Billed | None
    order: Ordered | None
    delta: Number | None = always("The invoice's total less the order's")
    hint: str | None = always("A near miss, which is never a match")
    confirm: SameItem = sometimes("What to send in `same_items` if the hint is right")
    overbilled: Number = sometimes(f"This row's part of that sum, unless it is zero. {AUTO}")
    not_billed: Number = sometimes(f"This row's part of that sum, unless it is zero. {AUTO}")


class Summary(OpenModel):
    """Both are null after a conflict of currency, or of net against gross."""

    overbilled: Number | None
    not_billed: Number | None


class Checks(OpenModel):
    """A check is `not_checked` when the invoice or the order does not hold what it needs."""

    lines: Outcome = always("Each line's arithmetic holds, and the lines add up to a printed total")
    totals: Outcome = always("Every sum from the lines to the amount due is explained")
    tax: Outcome = always(
        "Each tax is its printed rate of its base, and no rate is above the order's"
    )
    document_type: Outcome = always("The title and any stamp say that it is a bill to pay")
    currency: Outcome = always("The invoice and the order are in the same currency")
    order_number: Outcome = always("The invoice names the order that it was compared with")
    supplier: Outcome = always("The name of the order's supplier stands on the invoice")
    received: Outcome = always("No more is billed than the order file says was received")
    billed_before: Outcome = always("With what was billed before, no more is billed than ordered")
    xml: Outcome = always("The invoice's XML agrees with its pages")


class ComparisonResult(OpenModel):
    """Quantities and money are decimal strings. What is not known is null, never zero."""

    verdict: Verdict = always(
        "`match`: the rows agree, there is no finding, and no check failed. It does not vouch "
        "for a check that is `not_checked`. `partial`: the same, but less is billed than ordered"
    )
    profile: Profile
    learning: str
    summary: Summary
    checks: Checks = sometimes(AUTO)
    findings: list[Finding]
    confirmed: list[SameItem] = sometimes(f"The request's `same_items`. {AUTO}")
    invoice: InvoiceAsRead
    order: OrderAsRead
    rows: list[ComparedRow]


class Fingerprint(OpenModel):
    sha256: Sha256
    length: int


class Manifest(OpenModel):
    """Binds a comparison's outputs to its sources."""

    job: str
    type: str
    capability: str
    operation: str
    profile: Profile
    learning: str
    parser: dict[str, str] = always("The versions of Python and of the libraries that read")
    sources: dict[str, Fingerprint]
    outputs: dict[str, Fingerprint]
