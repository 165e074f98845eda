"""What EN 16931 demands of an invoice's data, beyond what a page needs."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from babel.core import get_global

from ..fields import Json
from .data import Category, Fault, Invoice, legible, refuse
from .identifiers import compact, identifiers_of

MOST_DECIMALS = 2
# The standard's check of the VAT takes a lower rate for none, and then finds the amount wrong.
LOWEST_RATE = Decimal("0.5")
_NEEDED = "an electronic invoice needs it"
_VAT_NUMBER = "a VAT number that begins with its country's code, such as DE136695976"
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")


def check_for_en_16931(view: Json) -> None:
    """Raises one `InvalidRequest` that names every field that is missing or unusable."""
    invoice: Invoice = view["invoice"]
    categories = {tax.category for tax in view["taxes"]}
    refuse(
        (
            *_heading(invoice, view["places"]),
            *_parties(invoice, categories),
            *_categories(invoice, categories),
            *_payment(invoice, -view["due"] if view["is_credit_note"] else view["due"]),
            *_items(view),
        )
    )


@cache
def current_currencies() -> frozenset[str]:
    uses = (use for uses in get_global("territory_currencies").values() for use in uses)
    return frozenset(code for code, _, end, is_tender in uses if is_tender and end is None)


def _heading(invoice: Invoice, places: int) -> Iterator[Fault]:
    if not legible(invoice.number):
        yield "number", _NEEDED
    if not invoice.date:
        yield "date", _NEEDED
    if not (currency := invoice.currency):
        yield "currency", _NEEDED
    elif currency not in current_currencies():
        yield "currency", f"an electronic invoice needs a currency in use, and {currency} is not"
    elif places > MOST_DECIMALS:
        yield "currency", f"{currency} has {places} decimals, and EN 16931 allows only two"
    if invoice.corrects and not legible(invoice.corrects.number):
        yield "corrects.number", _NEEDED


def _parties(invoice: Invoice, categories: set[Category]) -> Iterator[Fault]:
    for role, party in (("seller", invoice.seller), ("buyer", invoice.buyer)):
        if not legible(party.name):
            yield f"{role}.name", _NEEDED
        if not party.country:
            yield f"{role}.country", f"{_NEEDED}, as a code such as NO"
    seller, buyer = identifiers_of(invoice.seller), identifiers_of(invoice.buyer)
    if not seller.vat and (abroad := categories & {"intra_community", "export"}):
        yield "seller.tax_id", f"the tax_category {min(abroad)} needs {_VAT_NUMBER}"
    elif not (seller.vat or seller.other_tax):
        if categories != {"outside_scope"}:
            yield "seller.tax_id", f"{_NEEDED}: give the seller's VAT number or tax number"
        elif not seller.legal:
            yield "seller.legal_id", f"{_NEEDED}, or a tax_id, to identify the seller"
    if not buyer.vat and "intra_community" in categories:
        yield "buyer.tax_id", f"the tax_category intra_community needs {_VAT_NUMBER}"
    elif not (buyer.vat or buyer.legal) and "reverse_charge" in categories:
        yield "buyer.tax_id", f"the tax_category reverse_charge needs a legal_id, or {_VAT_NUMBER}"


def _categories(invoice: Invoice, categories: set[Category]) -> Iterator[Fault]:
    if "exempt" in categories and not legible(invoice.exemption_reason):
        yield "exemption_reason", "the tax_category exempt needs it: name the rule that exempts"
    if "intra_community" in categories and not invoice.delivery_date:
        yield "delivery_date", "the tax_category intra_community needs it"
    if "outside_scope" in categories and len(categories) > 1:
        alone = "an electronic invoice cannot mix outside_scope with another category"
        if invoice.tax_category == "outside_scope":
            yield "tax_category", alone
        for path, item in invoice.items_by_path().items():
            if item.tax_category == "outside_scope":
                yield f"{path}.tax_category", alone


def _payment(invoice: Invoice, due: Decimal) -> Iterator[Fault]:
    payment = invoice.payment
    if due > 0 and not (invoice.due_date or legible(payment.terms)):
        yield "due_date", f"{_NEEDED}, or payment.terms"
    if (iban := compact(payment.iban)) and not _IBAN.fullmatch(iban):
        yield "payment.iban", "this is no IBAN: give another kind of number as payment.account"
    if payment.means == "transfer" and not (iban or legible(payment.account)):
        yield "payment.iban", "a transfer needs it, or payment.account"


def _items(view: Json) -> Iterator[Fault]:
    for path, given in view["invoice"].items_by_path().items():
        kind, at = path.split(".")
        item = view[kind][int(at)]
        if not legible(item["description"] + item.get("sku", "")):
            yield f"{path}.description", _NEEDED
        if not item["tax_category"]:
            field = f"{path}.tax_rate" if view["taxes"] else "tax_rate"
            yield field, f"{_NEEDED}, or a tax_category that says why there is no VAT"
        elif item["tax_rate"] and item["tax_rate"] < LOWEST_RATE:
            field = "tax_rate" if given.tax_rate is None else f"{path}.tax_rate"
            yield field, f"give a percentage of at least {LOWEST_RATE}, such as 25 for a quarter"
