"""A comparison's result. Every figure is a `Decimal`, and one that is not known is None."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, TypeVar

from ._records import Record

Box = tuple[float, float, float, float]


@dataclass(frozen=True, kw_only=True)
class PageCite:
    page: int
    ordinal: int


@dataclass(frozen=True, kw_only=True)
class RowCite:
    row: int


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


@dataclass(frozen=True, kw_only=True)
class InvoiceLine:
    sku: str | None
    description: str | None
    qty: Decimal | None
    unit_price: Decimal | None
    amount: Decimal | None
    page: int
    ordinal: int
    box: Box | None = None


@dataclass(frozen=True, kw_only=True)
class Adjustment:
    """A charge or a discount on the whole invoice. A discount is negative."""

    description: str
    amount: Decimal
    page: int
    ordinal: int
    box: Box | None = None


@dataclass(frozen=True, kw_only=True)
class Invoice:
    sha256: str
    currency: str | None
    tax_basis: str | None
    total: Decimal | None
    lines: tuple[InvoiceLine, ...]
    charges: tuple[Adjustment, ...]
    discounts: tuple[Adjustment, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Order:
    sha256: str
    currency: str | None
    tax_basis: str | None
    numbers: tuple[str, ...]
    ignored_columns: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    message: str
    page: int | None = None
    ordinal: int | None = None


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
    invoice: Invoice = field(repr=False)
    order: Order = field(repr=False)
    rows: tuple[Row, ...] = field(repr=False)
