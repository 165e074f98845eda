"""The result of a month-end run. Every figure is a `Decimal`, and one that is not known is None."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ._comparison import PageCite
from ._records import Record


@dataclass(frozen=True, kw_only=True)
class Reason:
    code: str
    message: str
    decision: str  # What this reason alone calls for. With `pay` it is only a remark.
    amount: Decimal | None = None
    cite: PageCite | None = None


@dataclass(frozen=True, kw_only=True)
class Difference:
    """An item that is not billed as it was ordered or received."""

    item: str | None = None
    description: str | None = None
    codes: tuple[str, ...] = ()
    billed_qty: Decimal | None = None
    billed_price: Decimal | None = None
    billed_total: Decimal | None = None
    ordered_qty: Decimal | None = None
    ordered_price: Decimal | None = None
    left_qty: Decimal | None = None
    received_qty: Decimal | None = None
    at_stake: Decimal | None = None
    cite: PageCite | None = None
    order_rows: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Overrule:
    was: str  # The decision that the run had made.
    by: str
    reason: str
    at: datetime.datetime


@dataclass(frozen=True, kw_only=True)
class ReconciledDocument:
    id: int
    file: str
    position: int  # Among the documents in its file.
    attachment: str | None = None
    pages: tuple[int, ...] = ()
    read_from: str | None = None
    type: str | None = None
    decision: str
    at_stake: Decimal | None
    reasons: tuple[Reason, ...]
    supplier: str | None
    number: str | None
    date: datetime.date | None
    due_date: datetime.date | None
    currency: str | None
    amount_due: Decimal | None
    iban: str | None = None
    orders: tuple[str, ...]
    payable: Decimal | None = None
    withheld: Decimal | None = None
    netted_in: int | None = None  # Of a credit note: the invoice that it was netted against.
    cites: Mapping[str, PageCite] = field(default_factory=dict, hash=False)
    checks: Mapping[str, str] = field(default_factory=dict, hash=False)
    differences: tuple[Difference, ...] = ()
    overruled: Overrule | None = None


@dataclass(frozen=True, kw_only=True)
class Totals:
    """Those of one currency. What is billed is what is payable plus what is withheld."""

    documents: int
    billed: Decimal
    payable: Decimal
    withheld: Decimal
    at_stake: Decimal


@dataclass(frozen=True, kw_only=True)
class Note:
    """A remark about the run as a whole."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class SupplierNote:
    """A text for a supplier in dispute, ready to paste into a mail."""

    supplier: str | None
    documents: tuple[int, ...]
    text: str


@dataclass(frozen=True, kw_only=True)
class Reconciliation(Record):
    job: str
    documents: tuple[ReconciledDocument, ...] = field(repr=False)
    totals: Mapping[str, Totals] = field(hash=False)  # By currency, or under `unknown`.
    counts: Mapping[str, int] = field(hash=False)  # Of `files`, `documents` and each decision.
    notes: tuple[Note, ...] = ()
    skipped: tuple[str, ...] = ()
    supplier_notes: tuple[SupplierNote, ...] = field(default=(), repr=False)
