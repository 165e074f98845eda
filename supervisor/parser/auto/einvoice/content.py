"""What an electronic invoice states, in the same terms for UBL and CII. Nothing is checked yet."""

import datetime
from dataclasses import dataclass
from decimal import Decimal

from ...model import Cited, PageCite

Sum = Cited[Decimal] | None


@dataclass(frozen=True)
class AllowanceOrCharge:
    """On one line, or on the whole invoice."""

    is_charge: bool
    amount: Decimal
    reason: str | None
    reason_code: str | None
    tax_rate: Decimal | None
    cite: PageCite

    @property
    def signed(self) -> Decimal:
        return self.amount if self.is_charge else 0 - self.amount


@dataclass(frozen=True)
class Item:
    """One line of the invoice."""

    path: str
    name: str | None
    notes: tuple[str, ...]
    sellers_code: str | None
    buyers_code: str | None
    standard_code: str | None  # Such as a bar code's number.
    qty: Decimal | None
    unit: str | None
    price: Decimal | None  # After any discount on the price, and without tax.
    price_base: Decimal | None
    changes: tuple[AllowanceOrCharge, ...]
    amount: Decimal | None
    tax_rate: Decimal | None
    parts: tuple[Decimal, ...] = ()  # The amounts of its sub-lines.

    @property
    def codes(self) -> list[str]:
        return [code for code in (self.sellers_code, self.buyers_code, self.standard_code) if code]


@dataclass(frozen=True)
class Tax:
    """The tax at one rate."""

    name: str
    rate: Decimal | None
    base: Decimal | None
    amount: Decimal
    cite: PageCite


@dataclass(frozen=True)
class Sums:
    """The totals, all in the invoice's own currency."""

    lines: Sum
    allowances: Sum
    charges: Sum
    net: Sum
    tax: Sum
    gross: Sum
    prepaid: Sum
    rounding: Sum
    due: Sum
    withheld: Sum = None
    for_third_parties: tuple[AllowanceOrCharge, ...] = ()  # What XRechnung adds after the gross.


@dataclass(frozen=True)
class Party:
    names: tuple[Cited[str], ...]  # The legal one first.
    address: tuple[str, ...]
    tax_id: Cited[str] | None


@dataclass(frozen=True)
class Content:
    syntax: str
    root: PageCite
    is_credit_note: bool  # By its root element, whatever its type code.
    type_code: Cited[str] | None
    number: Cited[str] | None
    date: Cited[datetime.date] | None
    due_date: Cited[datetime.date] | None
    currency: str | None
    order_numbers: tuple[Cited[str], ...]
    buyers_reference: Cited[str] | None
    corrected_numbers: tuple[Cited[str], ...]  # Those of the invoices that it corrects.
    seller: Party
    buyer: Party
    accounts: tuple[Cited[str], ...]  # Those to pay into.
    notes: tuple[str, ...]
    payment_terms: str | None
    items: tuple[Item, ...]
    changes: tuple[AllowanceOrCharge, ...]
    taxes: tuple[Tax, ...]
    sums: Sums
