"""What the readers find, and what matching makes of it. Whatever is not known is `None`."""

from dataclasses import dataclass
from decimal import Context, Decimal, DivisionByZero, Inexact, InvalidOperation, Overflow
from typing import Literal

# A result that does not fit 32 digits is an error, never a rounded number.
ARITHMETIC = Context(prec=32, traps=[Inexact, InvalidOperation, Overflow, DivisionByZero])
NO_MONEY = Decimal("0.00")

Status = Literal["match", "different", "only_in_invoice", "only_in_order"]
Verdict = Literal["match", "discrepancies"]


@dataclass(frozen=True)
class PageCite:
    """A physical page, and a line's place in the order of extraction from it. Both start at 1."""

    page: int
    ordinal: int

    def __str__(self) -> str:
        return f"page {self.page}, line {self.ordinal}"


@dataclass(frozen=True)
class RowCite:
    """A CSV row, counted as a spreadsheet shows it."""

    row: int

    def __str__(self) -> str:
        return f"row {self.row}"


Cite = PageCite | RowCite

# Left, top, right and bottom, in points from the page's top left.
Box = tuple[float, float, float, float]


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


@dataclass(frozen=True)
class Adjustment:
    """A charge or a discount on the whole invoice. It is added, so a discount is negative."""

    description: str
    amount: Decimal
    cite: PageCite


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


@dataclass(frozen=True)
class Order:
    lines: tuple[Line, ...]
    currency: str | None = None
    tax_basis: str | None = None
    numbers: tuple[str, ...] = ()
    ignored_columns: tuple[str, ...] = ()
    currency_mark: str | None = None


@dataclass(frozen=True)
class Side:
    """What one source says about one key, how its total came about, and where to look."""

    qty: Decimal
    unit_price: Decimal
    total: Decimal
    formula: str
    cites: tuple[Cite, ...]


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

    @property
    def at_stake(self) -> Decimal:
        """How much more is billed than was ordered; negative if it is less."""
        billed = self.invoice.total if self.invoice else NO_MONEY
        ordered = self.order.total if self.order else NO_MONEY
        return billed - ordered


@dataclass(frozen=True)
class Finding:
    """Something about the pair as a whole that stands in the way of paying."""

    code: str
    message: str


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

    @property
    def discrepancies(self) -> list[Row]:
        return [row for row in self.rows if row.status != "match"]

    @property
    def verdict(self) -> Verdict:
        return "discrepancies" if self.discrepancies or self.findings else "match"

    @property
    def overbilled(self) -> Decimal:
        return sum((row.at_stake for row in self.rows if row.at_stake > 0), NO_MONEY)

    @property
    def not_billed(self) -> Decimal:
        return sum((-row.at_stake for row in self.rows if row.at_stake < 0), NO_MONEY)
