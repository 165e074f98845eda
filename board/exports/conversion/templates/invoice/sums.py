"""Works out an invoice. The page and the XML both take every figure from here."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal, localcontext

from babel.numbers import get_currency_precision

from ..fields import Json
from ..formats import locale_of, rounded
from .data import Category, Charge, Invoice, Line, read_invoice, refuse
from .taxes import contradictions, reason_for, taxation_of

PRECISION = 60  # No product of the largest figures is rounded before its time.


@dataclass(frozen=True)
class Tax:
    """The VAT on all that has one category and one rate."""

    category: Category
    rate: Decimal | None
    base: Decimal
    amount: Decimal
    reason: str


def view(data: Json) -> Json:
    invoice = read_invoice(data)
    refuse(contradictions(invoice))
    locale = locale_of(invoice.language)
    with localcontext(prec=PRECISION):
        return {"invoice": invoice, "locale": locale, **_sums(invoice, locale.language)}


def _sums(invoice: Invoice, language: str) -> Json:
    """Each line is rounded, and tax once for each rate, so the printed figures add up."""
    places = get_currency_precision(invoice.currency)
    bases: defaultdict[tuple[Category, Decimal | None], Decimal] = defaultdict(Decimal)

    def book(item: Line | Charge, exact: Decimal) -> Json:
        amount = rounded(exact, places)
        category, rate = taxation_of(item, invoice)
        if category:
            bases[category, rate] += amount
        return dict(item, amount=amount, tax_rate=rate, tax_category=category)

    def book_line(line: Line) -> Json:
        listed = line.quantity * line.unit_price
        booked = book(line, listed * (100 - line.discount) / 100)
        return booked | {"before_discount": rounded(listed, places)}

    lines = [book_line(line) for line in invoice.lines]
    charges = [book(charge, charge.amount) for charge in invoice.charges]
    categories = {category for category, _ in bases}
    taxes = [
        Tax(
            category,
            rate,
            base,
            rounded(base * (rate or 0) / 100, places),
            reason_for(category, categories, invoice, language),
        )
        for (category, rate), base in bases.items()
    ]
    taxes.sort(key=lambda tax: tax.rate or 0, reverse=True)
    net = sum(item["amount"] for item in lines + charges)
    total = net + sum(tax.amount for tax in taxes)
    prepaid = rounded(invoice.prepaid, places)
    if prepaid and (prepaid < 0) != (total < 0):
        refuse([("prepaid", "give a positive amount, or on a credit note a negative one")])
    return {
        "places": places,
        "lines": lines,
        "charges": charges,
        "taxes": taxes,
        "subtotal": sum(line["amount"] for line in lines),
        "net": net,
        "total": total,
        "prepaid": prepaid,
        "due": total - prepaid,
        "is_credit_note": total < 0,
    }
