"""A comparison's result. Every figure is a `Decimal`, and one that is not known is None.

A member that has a default is absent in the strict profile, and in the results of earlier versions.
"""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, TypeVar

from ._records import Record

Box = tuple[float, float, float, float]


@dataclass(frozen=True, kw_only=True)
class PageCite:
    page: int
    ordinal: int
    path: str | None = None  # Of an element of XML. The page is then 0.
    # A cite equals another that names the same place.
    position: int | None = field(default=None, compare=False)  # Among the invoice's items.
    differs: bool = field(default=False, compare=False)  # Set where a key has several lines.
    box: Box | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class RowCite:
    row: int
    sheet: str | None = None  # Of a workbook.
    differs: bool = field(default=False, compare=False)


Cite = TypeVar("Cite", PageCite, RowCite)


@dataclass(frozen=True, kw_only=True)
class Side(Generic[Cite]):
    """What the invoice, or the order, says about one item, and where."""

    qty: Decimal | None
    unit_price: Decimal | None
    total: Decimal
    formula: str
    cites: tuple[Cite, ...]


@dataclass(frozen=True, kw_only=True)
class SameItem:
    """An entry of `same_items`: a key of the invoice, and the key of the order that it bills."""

    invoice: str
    order: str


@dataclass(frozen=True, kw_only=True)
class Row:
    key: str
    description: str | None = None
    matched_by: str | None
    status: str
    differences: tuple[str, ...]
    invoice: Side[PageCite] | None
    order: Side[RowCite] | None
    delta: Decimal | None
    hint: str | None
    confirm: SameItem | None = None
    overbilled: Decimal | None = None  # None if it is zero.
    not_billed: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class InvoiceLine:
    sku: str | None
    description: str | None
    qty: Decimal | None
    unit_price: Decimal | None
    amount: Decimal | None
    page: int
    ordinal: int
    path: str | None = None
    box: Box | None = None
    position: int | None = None
    unit: str | None = None
    pack_size: Decimal | None = None
    included_tax: Decimal | None = None
    rounded_price: bool = False


@dataclass(frozen=True, kw_only=True)
class Adjustment:
    """A charge or a discount on the whole invoice. A discount is negative."""

    description: str
    amount: Decimal
    page: int
    ordinal: int
    path: str | None = None
    box: Box | None = None


@dataclass(frozen=True, kw_only=True)
class InvoiceSummary:
    """One of the invoices in a file."""

    position: int
    number: str | None
    supplier: str | None
    amount_due: Decimal | None
    currency: str | None
    order_numbers: tuple[str, ...]
    pages: tuple[int, ...]
    attachment: str | None
    readable: bool


@dataclass(frozen=True, kw_only=True)
class PassedOver:
    """An attachment of a mail that was not taken for an invoice."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Supplier:
    name: str | None = None
    tax_id: str | None = None
    iban: str | None = None


@dataclass(frozen=True, kw_only=True)
class Invoice:
    sha256: str
    currency: str | None
    tax_basis: str | None
    total: Decimal | None
    lines: tuple[InvoiceLine, ...]
    charges: tuple[Adjustment, ...]
    discounts: tuple[Adjustment, ...] = ()
    type: str | None = None
    read_from: str | None = None
    number: str | None = None
    date: datetime.date | None = None
    due_date: datetime.date | None = None
    order_numbers: tuple[str, ...] = ()
    supplier: Supplier = Supplier()
    tax: Decimal | None = None
    gross: Decimal | None = None
    amount_due: Decimal | None = None
    earlier_balance: Decimal | None = None
    cites: Mapping[str, PageCite] = field(default_factory=dict, hash=False)
    total_of_unrounded_lines: bool = False
    not_proved: tuple[str, ...] = ()  # What text recognition may have misread.
    attachment: str | None = None
    passed_over: tuple[PassedOver, ...] = ()
    available: tuple[InvoiceSummary, ...] = ()  # The file's invoices, if it has several.
    position: int = 1  # Among those.


@dataclass(frozen=True, kw_only=True)
class OrderSummary:
    """One of the orders in a file."""

    number: str
    supplier: str | None
    lines: int
    total: Decimal | None
    currency: str | None


@dataclass(frozen=True, kw_only=True)
class Order:
    sha256: str
    currency: str | None
    tax_basis: str | None
    numbers: tuple[str, ...]
    ignored_columns: tuple[str, ...]
    suppliers: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    available: tuple[OrderSummary, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    message: str
    page: int | None = None
    ordinal: int | None = None
    path: str | None = None
    box: Box | None = None
    amount: Decimal | None = None
    member: str | None = None  # Of `xml_differs`: what differs, and its two values.
    on_page: str | None = None
    in_xml: str | None = None


@dataclass(frozen=True, kw_only=True)
class Summary:
    overbilled: Decimal | None
    not_billed: Decimal | None


@dataclass(frozen=True, kw_only=True)
class Comparison(Record):
    job: str
    verdict: str
    profile: str
    summary: Summary
    findings: tuple[Finding, ...]
    checks: Mapping[str, str] = field(default_factory=dict, hash=False)
    confirmed: tuple[SameItem, ...] = ()
    invoice: Invoice = field(repr=False)
    order: Order = field(repr=False)
    rows: tuple[Row, ...] = field(repr=False)
