"""Describes the result of a month-end run, which a child process writes as JSON."""

import datetime
from typing import Literal

from ....supervisor.month.messages import Decision
from ....supervisor.parser.model import Outcome, ReadFrom
from ...shapes import Time
from .models import Number, OpenModel, always
from .result import BoxedCite


class Reason(OpenModel):
    code: str = always("Such as `over_order`. A later version may add codes")
    message: str
    decision: Decision = always("What this reason alone calls for. With `pay` it is only a remark")
    amount: Number | None = always("The money that it is about")
    cite: BoxedCite | None


class Difference(OpenModel):
    """An item that is not billed as it was ordered and received."""

    item: str | None
    description: str | None
    codes: list[str] = always("Those of the reasons that it gave")
    billed_qty: Number | None
    billed_price: Number | None
    billed_total: Number | None
    ordered_qty: Number | None
    ordered_price: Number | None
    left_qty: Number | None = always("What was left on the order before this document")
    received_qty: Number | None
    at_stake: Number | None
    cite: BoxedCite | None
    order_rows: list[str] = always("Where the item stands in the orders, as in `row 4`")


class Overruled(OpenModel):
    was: Decision = always("What the run itself decides")
    by: str = always("The name of the user")
    reason: str
    at: Time


class DecidedDocument(OpenModel):
    """An invoice or a credit note, or a file that could not be read as either."""

    id: int = always("From 1. It stays the same when a decision is overruled")
    file: str = always("Its path as it was sent. A ZIP counts as a folder")
    position: int = always("Its place among the documents of that file, from 1")
    attachment: str | None = always("Which attachment of a mail")
    pages: list[int]
    read_from: ReadFrom | None
    type: Literal["invoice", "credit_note", "other"] | None
    decision: Decision
    at_stake: Number | None = always("The sum, before tax, that should not be paid now")
    reasons: list[Reason]
    supplier: str | None
    number: str | None
    date: datetime.date | None
    due_date: datetime.date | None
    currency: str | None
    amount_due: Number | None = always("`payable` plus `withheld`. A credit note's is negative")
    iban: str | None
    orders: list[str]
    payable: Number | None
    withheld: Number | None
    netted_in: int | None = always("Of a credit note: the invoice that it was netted against")
    cites: dict[str, BoxedCite] = always("Where the number, the date and so on are printed")
    checks: dict[str, Outcome] = always("A comparison's checks, with `iban` and `duplicate`")
    differences: list[Difference]
    overruled: Overruled | None


class ControlTotals(OpenModel):
    """Of one currency. `billed` is `payable` plus `withheld`."""

    documents: int
    billed: Number
    payable: Number
    withheld: Number
    at_stake: Number


class RunCounts(OpenModel):
    """The numbers of files and of documents, and of the documents with each decision."""

    files: int
    documents: int
    duplicate: int
    check: int
    credit: int
    dispute: int
    hold: int
    pay: int


class Tolerance(OpenModel):
    percent: Number | None
    limit: Number | None


class RunNote(OpenModel):
    code: str = always("Such as `delivery_not_checked`")
    message: str


class SupplierNote(OpenModel):
    supplier: str | None
    documents: list[int] = always("The ids of those in dispute")
    text: str = always("Plain text, ready to paste into a mail")


class Reconciliation(OpenModel):
    """Quantities and money are decimal strings. What is not known is null, never zero."""

    documents: list[DecidedDocument] = always("By file name, and then by place in the file")
    totals: dict[str, ControlTotals] = always("By currency, or under `unknown`")
    counts: RunCounts
    tolerance: Tolerance
    notes: list[RunNote] = always("About the run as a whole")
    skipped: list[str] = always("Files that an operating system leaves in folders")
    supplier_notes: list[SupplierNote]
