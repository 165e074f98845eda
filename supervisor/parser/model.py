"""What the readers find, and what matching makes of it. Whatever is not known is `None`."""

import datetime
from dataclasses import dataclass, field
from decimal import Context, Decimal, DivisionByZero, Inexact, InvalidOperation, Overflow
from typing import Generic, Literal, TypeVar

from .wording import named

# A result that does not fit 32 digits is an error, never a rounded number.
ARITHMETIC = Context(prec=32, traps=[Inexact, InvalidOperation, Overflow, DivisionByZero])
NO_MONEY = Decimal("0.00")
CENT = Decimal("0.01")

Status = Literal["match", "different", "only_in_invoice", "only_in_order"]
Verdict = Literal["match", "partial", "discrepancies"]
Outcome = Literal["passed", "failed", "not_checked"]
DocumentType = Literal["invoice", "credit_note", "other"]
ReadFrom = Literal["text", "xml", "text+xml", "scan"]

T = TypeVar("T")


@dataclass(frozen=True)
class PageCite:
    """A physical page, and a line's place in the order of extraction from it. Both start at 1."""

    page: int
    ordinal: int

    def __str__(self) -> str:
        return f"page {self.page}, line {self.ordinal}"

    @property
    def part(self) -> str:
        """The part of the document that it is in."""
        return f"page {self.page}"


@dataclass(frozen=True)
class XmlCite(PageCite):
    """An element of an XML invoice. Its page is 0, and its ordinal is its line's position, or 0."""

    path: str

    def __str__(self) -> str:
        return f"XML, item {self.ordinal}" if self.ordinal else "XML"

    @property
    def part(self) -> str:
        return "XML"


@dataclass(frozen=True)
class RowCite:
    """A CSV row, counted as a spreadsheet shows it."""

    row: int

    def __str__(self) -> str:
        return f"row {self.row}"


@dataclass(frozen=True)
class SheetCite(RowCite):
    """A row of one of a workbook's sheets."""

    sheet: str

    def __str__(self) -> str:
        return f"sheet {named(self.sheet)}, row {self.row}"


Cite = PageCite | RowCite

# Left, top, right and bottom, in points from the page's top left.
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Cited(Generic[T]):
    """Something that an invoice says, and where it says it."""

    value: T
    cite: PageCite
    box: Box | None = None


@dataclass(frozen=True)
class Line:
    """One item of an invoice or an order, as printed."""

    sku: str | None
    qty: Decimal | None  # None: a lump sum.
    unit_price: Decimal
    cite: Cite
    description: str | None = None
    amount: Decimal | None = None
    price_base: Decimal | None = None  # The price is for this many.
    formula: str | None = None  # How the amount comes about, if not by quantity times price.
    box: Box | None = None
    text: str = ""  # All that is printed for the item but its figures: every code and note.
    titles: tuple[str, ...] = ()  # The description's first line, its first two, and so on.
    unit: str | None = None  # What the quantity counts, as written: "pcs", "box of 36".
    tax_rate: Decimal | None = None  # In per cent.
    # Only an invoice's lines have these.
    pack_size: Decimal | None = None  # `qty` counts packs of this many, and the price is for one.
    included_tax: Decimal | None = None  # Tax that is in `amount`, but not in `unit_price`.
    other_price: Decimal | None = None  # The price with tax beside one without, or the reverse.
    rounded_price: bool = False  # `unit_price` is a rounding of the price that gives `amount`.
    price_is_printed: bool = True  # If not, `unit_price` is the amount, for the whole quantity.
    # Only an order's lines have these.
    other_codes: tuple[str, ...] = ()  # The item's codes besides `sku`.
    received: Decimal | None = None
    billed_before: Decimal | None = None


@dataclass(frozen=True)
class Adjustment:
    """A charge or a discount on the whole invoice. It is added, so a discount is negative."""

    description: str
    amount: Decimal
    cite: PageCite
    box: Box | None = None


@dataclass(frozen=True)
class Difference:
    """What an invoice's pages and its XML each say about one thing. None: it is not there."""

    member: str
    on_page: str | None
    in_xml: str | None


@dataclass(frozen=True)
class Finding:
    """Something that stands in the way of paying, however well the rows agree."""

    code: str
    message: str  # A document's own words stand in it between “ and ”.
    overbilled: Decimal = NO_MONEY
    incomparable: bool = False  # The two sides' money is of different kinds.
    cite: PageCite | None = None
    box: Box | None = None  # Of what is cited, if that is no item or charge.
    held_back: Decimal = NO_MONEY  # Not to be paid yet, though it is not overbilled.
    subject: str | None = None  # The name of the item or the charge that it is about.
    difference: Difference | None = None


@dataclass(frozen=True)
class Header:
    """What a document says about itself and its sender."""

    type: Cited[DocumentType] | None = None
    title: str | None = None  # The words of the title or the stamp that gave the type.
    number: Cited[str] | None = None
    date: Cited[datetime.date] | None = None
    due_date: Cited[datetime.date] | None = None
    order_numbers: tuple[Cited[str], ...] = ()  # The buyer's, and not the seller's own.
    # Under a label such as "Order no." or "Your reference", which does not say whose order it is.
    possible_order_numbers: tuple[Cited[str], ...] = ()
    supplier: Cited[str] | None = None
    tax_id: Cited[str] | None = None
    iban: Cited[str] | None = None
    accounts: tuple[Cited[str], ...] = ()  # Every IBAN to pay into. Of several, none may be `iban`.
    corrected_numbers: tuple[Cited[str], ...] = ()  # The earlier invoices that its XML refers to.


@dataclass(frozen=True)
class Totals:
    """What the verifier found on the way from an invoice's lines to its amount due."""

    explained: Outcome = "not_checked"  # Whether every sum on that way is accounted for.
    tax_check: Outcome = "not_checked"  # Whether each tax is its rate of its base.
    tax: Cited[Decimal] | None = None
    tax_rates: tuple[Cited[Decimal], ...] = ()  # Of the taxes that are billed, in per cent.
    gross: Cited[Decimal] | None = None
    amount_due: Cited[Decimal] | None = None
    earlier_balance: Cited[Decimal] | None = None
    of_unrounded_lines: bool = False  # The total is the rounded sum of the unrounded lines.


@dataclass(frozen=True)
class XmlSum:
    """One of the figures that follow an XML invoice's lines."""

    kind: str
    amount: Decimal  # With the sign under which it counts.
    cite: PageCite
    description: str | None = None
    rate: Decimal | None = None  # A tax has this, and the sum that it is levied on.
    base: Decimal | None = None


@dataclass(frozen=True)
class XmlDetails:
    """What else a person needs, to see an XML invoice as a page."""

    syntax: str
    type_code: str | None
    seller: tuple[str, ...]  # The name, and then the lines of the address.
    buyer: tuple[str, ...]
    notes: tuple[str, ...]
    payment_terms: str | None
    sums: tuple[XmlSum, ...]


@dataclass(frozen=True)
class InvoiceSummary:
    """One of the invoices in a file, with enough about it for a person to choose."""

    position: int
    number: str | None
    supplier: str | None
    amount_due: Decimal | None
    currency: str | None
    order_numbers: tuple[str, ...]
    pages: tuple[int, ...]
    attachment: str | None
    readable: bool


@dataclass(frozen=True)
class PassedOver:
    """An attachment of a mail that was not taken for an invoice."""

    name: str
    reason: Literal["no_invoice", "picture", "unreadable", "other_format"]


@dataclass(frozen=True)
class Invoice:
    lines: tuple[Line, ...]
    currency: str | None = None
    tax_basis: str | None = None
    total: Decimal | None = None  # The printed total that proves the lines.
    charges: tuple[Adjustment, ...] = ()
    discounts: tuple[Adjustment, ...] = ()
    currency_mark: str | None = None  # As printed. It may be a sign of several currencies.
    text: tuple[str, ...] = ()  # Every row of every page, in which an order may be named.
    page_sizes: tuple[tuple[float, float], ...] = ()  # Width and height, turned as the boxes are.
    header: Header = field(default_factory=Header)
    totals: Totals = field(default_factory=Totals)
    findings: tuple[Finding, ...] = ()  # Those that need no order, such as a wrong tax.
    read_from: ReadFrom = "text"
    is_held_against_xml: bool = False  # It has both pages and XML, and they were compared.
    xml: XmlDetails | None = None  # If its lines were read from XML.
    attachment: str | None = None  # Its file's name, if it came in a mail.
    passed_over: tuple[PassedOver, ...] = ()
    available: tuple[InvoiceSummary, ...] = ()  # The file's invoices, if it has several.
    position: int = 1  # Among those.


@dataclass(frozen=True)
class OrderSummary:
    """One of the orders in a file, with enough about it for a person to choose."""

    number: str
    supplier: str | None
    lines: int
    total: Decimal | None
    currency: str | None


@dataclass(frozen=True)
class Order:
    lines: tuple[Line, ...]
    currency: str | None = None
    tax_basis: str | None = None
    numbers: tuple[str, ...] = ()
    ignored_columns: tuple[str, ...] = ()
    currency_mark: str | None = None
    suppliers: tuple[str, ...] = ()  # One name for each supplier of the orders in `numbers`.
    headings: tuple[str, ...] = ()  # All of the file's, from left to right.
    columns: dict[str, str] = field(default_factory=dict)  # The heading that played each role.
    available: tuple[OrderSummary, ...] = ()  # The file's orders, if it has several.


@dataclass(frozen=True)
class Side:
    """What one source says about one key, how its total came about, and where to look."""

    qty: Decimal | None  # None: it is, or includes, a lump sum.
    unit_price: Decimal | None  # None: its lines have several prices.
    total: Decimal
    formula: str
    cites: tuple[Cite, ...]
    differing: frozenset[Cite] = frozenset()  # Of several lines, those that the other side lacks.


@dataclass(frozen=True)
class Row:
    """One key of the join. `delta` is invoice less order, and needs both sides."""

    key: str
    matched_by: str | None
    status: Status
    differences: tuple[str, ...]
    invoice: Side | None
    order: Side | None
    delta: Decimal | None
    hint: str | None = None
    description: str | None = None  # What a SKU stands for.
    outstanding: bool = False  # Nothing is amiss, but some of it has yet to be billed.
    overbilled: Decimal = NO_MONEY
    not_billed: Decimal = NO_MONEY
    confirm: tuple[str, str] | None = None  # The invoice's key and the order's, of the hint.

    @property
    def at_stake(self) -> Decimal:
        """How much more is billed than was ordered; negative if it is less."""
        if self.status == "match":
            return NO_MONEY  # Any delta is the invoice's rounding.
        billed = self.invoice.total if self.invoice else NO_MONEY
        ordered = self.order.total if self.order else NO_MONEY
        return billed - ordered


@dataclass(frozen=True)
class Fingerprint:
    sha256: str
    length: int


@dataclass(frozen=True)
class Comparison:
    """Everything that the outputs are written from."""

    profile: str
    sources: dict[str, Fingerprint]
    invoice: Invoice
    order: Order
    rows: tuple[Row, ...]
    findings: tuple[Finding, ...] = ()
    checks: dict[str, Outcome] = field(default_factory=dict)  # The strict profile has none.
    confirmed: tuple[tuple[str, str], ...] = ()  # The invoice's key and the order's.
    smallest_unit: Decimal = CENT  # Of the currency.

    @property
    def discrepancies(self) -> list[Row]:
        return [row for row in self.rows if row.status != "match"]

    @property
    def verdict(self) -> Verdict:
        discrepancies = self.discrepancies
        objected = self.findings or "failed" in self.checks.values()
        if objected or not all(row.outstanding for row in discrepancies):
            return "discrepancies"
        return "partial" if discrepancies else "match"

    @property
    def comparable(self) -> bool:
        return not any(finding.incomparable for finding in self.findings)

    @property
    def overbilled(self) -> Decimal | None:
        excesses = [row.overbilled for row in self.rows]
        excesses += [finding.overbilled for finding in self.findings]
        return self._summed(excesses)

    @property
    def not_billed(self) -> Decimal | None:
        return self._summed([row.not_billed for row in self.rows])

    def _summed(self, amounts: list[Decimal]) -> Decimal | None:
        return sum(amounts, NO_MONEY).quantize(self.smallest_unit) if self.comparable else None
