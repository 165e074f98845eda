"""The invoice template's data."""

import datetime
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Annotated, Literal

import pydantic
from babel import Locale
from babel.numbers import is_currency
from pydantic import AfterValidator, BeforeValidator, Field

from .....problems import InvalidRequest
from .....validation import validate
from ...control_characters import without_controls
from ..fields import Json, Part, Picture, Text, Texts, is_blank

MAX_LINES = 5000
MAX_FAULTS = 50
# Babel has names for these too, but ISO 3166 has not given them to a country.
_NO_COUNTRIES = "AC CP CQ DG EA EU EZ IC QO TA UN XA XB ZZ"
_NO_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")
_CREDIT = "a negative total makes a credit note, so give negative quantities"
# What other formats say with a member of the invoice, and how this one says it.
_SAID_OTHERWISE = {
    "discount": "give a line a discount in per cent, or add a negative amount to charges",
    "reverse_charge": "give reverse_charge as the tax_category",
    **dict.fromkeys(("credit_note", "type", "document_type"), _CREDIT),
}

Fault = tuple[str, str]  # A field's path below `data`, and what is wrong with it.


def refuse(faults: Iterable[Fault]) -> None:
    """Raises one `InvalidRequest` for all the faults, if there are any."""
    messages = dict(faults)  # Many lines may find the same fault in one of the invoice's fields.
    errors = [
        {"field": f"data.{field}", "message": message}
        for field, message in islice(messages.items(), MAX_FAULTS)
    ]
    if errors:
        raise InvalidRequest("; ".join(": ".join(e.values()) for e in errors), errors=errors)


def legible(text: str) -> str:
    """Without the characters that a page does not show and XML cannot hold."""
    return _NO_CHARACTERS.sub("", without_controls(text)).strip()


@cache
def countries() -> frozenset[str]:
    return frozenset(filter(str.isalpha, Locale("en").territories)) - {*_NO_COUNTRIES.split()}


def _country(code: str) -> str:
    if code.upper() not in countries():
        raise ValueError("give a country's code of two letters, such as NO or GB")
    return code.upper()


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
Country = Annotated[Text, AfterValidator(_country)]
Category = Literal[
    "standard", "zero", "exempt", "reverse_charge", "intra_community", "export", "outside_scope"
]
Means = Literal["transfer", "direct_debit", "card", "cash", "cheque"]


class Exact(Part):
    # A misspelt `discount` must not become an invoice for the wrong sum.
    model_config = pydantic.ConfigDict(extra="forbid")


class Party(Exact):
    name: Text = ""
    address: Texts = ()
    post_code: Text = ""
    city: Text = ""
    country: Country = ""
    contact: Text = ""
    email: Text = ""
    phone: Text = ""
    tax_id: Text = ""
    legal_id: Text = ""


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
    tax_category: Category | None = None

    @pydantic.model_validator(mode="after")
    def _has_a_name(self) -> "Line":
        if not (self.sku or self.description):
            raise ValueError("give a description or a sku")
        return self


class Charge(Exact):
    description: Text
    amount: Figure
    tax_rate: Percent | None = None
    tax_category: Category | None = None


class Payment(Exact):
    means: Means | None = None
    bank: Text = ""
    account: Text = ""
    iban: Text = ""
    bic: Text = ""
    reference: Text = ""
    terms: Text = ""


class EarlierInvoice(Exact):
    number: Text
    date: Day | None = None


def _numbered(earlier: object) -> object:
    return {"number": earlier} if isinstance(earlier, str | int) else earlier


class Invoice(Exact):
    language: Text = "en"
    number: Text = ""
    date: Day | None = None
    due_date: Day | None = None
    delivery_date: Day | None = None
    delivery_country: Country = ""
    order_number: Text = ""
    buyer_reference: Text = ""
    corrects: Annotated[EarlierInvoice | None, BeforeValidator(_numbered)] = None
    currency: Annotated[Text, AfterValidator(_currency)] = ""
    seller: Annotated[Party, BeforeValidator(_named)] = Party()
    buyer: Annotated[Party, BeforeValidator(_named)] = Party()
    lines: list[Line] = Field(min_length=1, max_length=MAX_LINES)
    charges: list[Charge] = Field([], max_length=100)
    tax_rate: Percent | None = None
    tax_category: Category | None = None
    exemption_reason: Text = ""
    prepaid: Figure = Decimal(0)
    notes: Text = ""
    payment: Payment = Payment()
    logo: Picture = ""

    def items_by_path(self) -> dict[str, Line | Charge]:
        """The lines and then the charges."""
        lines = {f"lines.{at}": line for at, line in enumerate(self.lines)}
        return {**lines, **{f"charges.{at}": charge for at, charge in enumerate(self.charges)}}


class _Request(Part):
    data: Invoice


def read_invoice(data: Json) -> Invoice:
    refuse(
        (name, f"unknown name: {advice}")
        for name, advice in _SAID_OTHERWISE.items()
        if not is_blank(data.get(name))
    )
    return validate(_Request, {"data": data}).data
