"""The invoice template's data, and its sums."""

import datetime
from collections import defaultdict
from decimal import Decimal, localcontext
from typing import Annotated

import pydantic
from babel.numbers import get_currency_precision, is_currency
from pydantic import AfterValidator, BeforeValidator, Field

from ....validation import validate
from .fields import Json, Part, Picture, Text, Texts
from .formats import locale_of, rounded

MAX_LINES = 5000


def _currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError("give a currency's code, such as EUR")
    return code.upper()


def _day(text: object) -> datetime.date:
    try:
        return datetime.datetime.fromisoformat(text).date()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("give a date such as 2026-03-31") from None


Figure = Annotated[Decimal, Field(gt=-(10**9), lt=10**9, decimal_places=6)]
Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=4)]
Day = Annotated[datetime.date, BeforeValidator(_day)]


class Exact(Part):
    # A misspelt `discount` must not become an invoice for the wrong sum.
    model_config = pydantic.ConfigDict(extra="forbid")


class Party(Exact):
    name: Text = ""
    address: Texts = ()
    contact: Text = ""
    email: Text = ""
    phone: Text = ""
    tax_id: Text = ""


def _named(party: object) -> object:
    return {"name": party} if isinstance(party, str) else party


class Line(Exact):
    sku: Text = ""
    description: Text = ""
    quantity: Figure = Decimal(1)
    unit: Text = ""
    unit_price: Figure
    discount: Percent = Decimal(0)
    tax_rate: Percent | None = None

    @pydantic.model_validator(mode="after")
    def _has_a_name(self) -> "Line":
        if not (self.sku or self.description):
            raise ValueError("give a description or a sku")
        return self


class Charge(Exact):
    description: Text
    amount: Figure
    tax_rate: Percent | None = None


class Payment(Exact):
    bank: Text = ""
    account: Text = ""
    iban: Text = ""
    bic: Text = ""
    reference: Text = ""
    terms: Text = ""


class Invoice(Exact):
    language: Text = "en"
    number: Text = ""
    date: Day | None = None
    due_date: Day | None = None
    delivery_date: Day | None = None
    order_number: Text = ""
    currency: Annotated[Text, AfterValidator(_currency)] = ""
    seller: Annotated[Party, BeforeValidator(_named)] = Party()
    buyer: Annotated[Party, BeforeValidator(_named)] = Party()
    lines: list[Line] = Field(min_length=1, max_length=MAX_LINES)
    charges: list[Charge] = Field([], max_length=100)
    tax_rate: Percent | None = None
    notes: Text = ""
    payment: Payment = Payment()
    logo: Picture = ""


class _Request(Part):
    data: Invoice


def view(data: Json) -> Json:
    invoice = validate(_Request, {"data": data}).data
    with localcontext(prec=60):  # No product of the largest figures is rounded before its time.
        return {"invoice": invoice, "locale": locale_of(invoice.language), **_sums(invoice)}


def _sums(invoice: Invoice) -> Json:
    """Each line is rounded, and tax once for each rate, so the printed figures add up."""
    places = get_currency_precision(invoice.currency)
    bases: defaultdict[Decimal, Decimal] = defaultdict(Decimal)

    def book(item: Line | Charge, exact: Decimal) -> Json:
        amount = rounded(exact, places)
        rate = invoice.tax_rate if item.tax_rate is None else item.tax_rate
        if rate is not None:
            bases[rate] += amount
        return dict(item, amount=amount, tax_rate=rate)

    lines = [
        book(line, line.quantity * line.unit_price * (100 - line.discount) / 100)
        for line in invoice.lines
    ]
    charges = [book(charge, charge.amount) for charge in invoice.charges]
    taxes = [
        {"rate": rate, "base": base, "amount": rounded(base * rate / 100, places)}
        for rate, base in sorted(bases.items(), reverse=True)
    ]
    return {
        "places": places,
        "lines": lines,
        "charges": charges,
        "taxes": taxes,
        "subtotal": sum(line["amount"] for line in lines),
        "net": sum(item["amount"] for item in lines + charges),
        "total": sum(item["amount"] for item in lines + charges + taxes),
    }
