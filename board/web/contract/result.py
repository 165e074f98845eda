"""The shape of a comparison's result and manifest."""

from typing import Annotated, Literal

from pydantic import Field

from ....supervisor.parser.model import Status, Verdict
from ...settings import Profile
from .shapes import Number, Sha256, Shape, always, sometimes

Box = Annotated[list[float], Field(min_length=4, max_length=4)]
TaxBasis = Literal["net", "gross"]

BOX = "Left, top, right and bottom, in points from the page's top left"


class PageCite(Shape):
    page: int = always("The physical page, from 1")
    ordinal: int = always("The line's place among those extracted from the page, from 1")


class RowCite(Shape):
    row: int = always("The row as a spreadsheet shows it")


class Finding(Shape):
    """Something that stands in the way of paying, or of proving the invoice."""

    code: str
    message: str
    page: int = sometimes()
    ordinal: int = sometimes()


class InvoiceLine(PageCite):
    """An item as it is printed."""

    sku: str | None
    description: str | None
    qty: Number | None = always("Null for a lump sum")
    unit_price: Number | None
    amount: Number | None
    box: Box = sometimes(BOX)


class Adjustment(PageCite):
    """A charge or a discount on the whole invoice. A discount is negative."""

    description: str
    amount: Number
    box: Box = sometimes(BOX)


class PageSize(Shape):
    width: float
    height: float


class InvoiceAsRead(Shape):
    sha256: Sha256
    currency: str | None
    tax_basis: TaxBasis | None
    total: Number | None = always("The printed total that proves the lines")
    charges: list[Adjustment]
    discounts: list[Adjustment] = sometimes("Absent in the strict profile")
    pages: list[PageSize] = sometimes("In points. Absent in the strict profile")
    lines: list[InvoiceLine]


class OrderAsRead(Shape):
    sha256: Sha256
    currency: str | None
    tax_basis: TaxBasis | None
    numbers: list[str] = always("The numbers of the orders whose rows were used")
    ignored_columns: list[str]


class _Figures(Shape):
    qty: Number | None = always("Null if it is, or includes, a lump sum")
    unit_price: Number | None = always("Null if its lines have several prices")
    total: Number
    formula: str


class Billed(_Figures):
    cites: list[PageCite]


class Ordered(_Figures):
    cites: list[RowCite]


class ComparedRow(Shape):
    key: str = always("The order's SKU, else the invoice's, else the description")
    description: str = sometimes()
    matched_by: Literal["sku", "sku_in_text", "description", "amount"] | None
    status: Status
    differences: list[Literal["qty", "unit_price", "total"]]
    invoice: Billed | None
    order: Ordered | None
    delta: Number | None = always("The invoice's total less the order's")
    hint: str | None = always("A near miss, which is never a match")


class Summary(Shape):
    """Both are null after a conflict of currency, or of net against gross."""

    overbilled: Number | None
    not_billed: Number | None


class ComparisonResult(Shape):
    """Quantities and money are decimal strings. What is not known is null, never zero."""

    verdict: Verdict = always("`match` means safe to pay")
    profile: Profile
    learning: str
    summary: Summary
    findings: list[Finding]
    invoice: InvoiceAsRead
    order: OrderAsRead
    rows: list[ComparedRow]


class Fingerprint(Shape):
    sha256: Sha256
    length: int


class Manifest(Shape):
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
