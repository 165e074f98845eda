"""The VAT category and rate of each line and charge, and why some have no VAT."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from .data import Category, Charge, Fault, Invoice, Line, legible

# The law wants the page to say why there is no VAT, and the XML repeats the page's words.
_REASONS: dict[str, dict[Category, str]] = {
    "en": {
        "exempt": "Exempt from VAT.",
        "reverse_charge": "Reverse charge: the buyer must account for the VAT.",
        "intra_community": "Intra-Community supply, exempt from VAT.",
        "export": "Export, exempt from VAT.",
        "outside_scope": "Not subject to VAT.",
    },
    "nb": {
        "exempt": "Unntatt fra merverdiavgift.",
        "reverse_charge": "Omvendt avgiftsplikt – Merverdiavgift ikke beregnet.",
        "intra_community": "Levering innen EU, fritatt for merverdiavgift.",
        "export": "Eksport, fritatt for merverdiavgift.",
        "outside_scope": "Utenfor merverdiavgiftsloven.",
    },
}


class Taxation(NamedTuple):
    """Both are None if the data says nothing of VAT. What is outside its scope has no rate."""

    category: Category | None
    rate: Decimal | None


def taxation_of(item: Line | Charge, invoice: Invoice) -> Taxation:
    category, rate = item.tax_category or invoice.tax_category, _given_rate(item, invoice)
    if category is None:
        return Taxation(None if rate is None else "standard" if rate else "zero", rate)
    if category == "standard":
        return Taxation(category, rate)
    return Taxation(category, None if category == "outside_scope" else Decimal(0))


def _given_rate(item: Line | Charge, invoice: Invoice) -> Decimal | None:
    takes_the_invoices = item.tax_rate is None and item.tax_category in (None, "standard")
    return invoice.tax_rate if takes_the_invoices else item.tax_rate


def contradictions(invoice: Invoice) -> Iterator[Fault]:
    """Either member of a pair that disagrees could be the wrong one, so neither is preferred."""
    categories = set()
    for path, item in invoice.items_by_path().items():
        categories.add(category := taxation_of(item, invoice).category)
        rate = _given_rate(item, invoice)
        is_own = item.tax_category or item.tax_rate is not None
        field = f"{path}.tax_rate" if is_own else "tax_rate"
        if category == "standard" and not rate:
            yield field, "the tax_category standard needs a rate above 0"
        elif category != "standard" and rate:
            yield field, f"the tax_category {category} has no VAT, so leave out the rate or give 0"
    if invoice.exemption_reason and categories.isdisjoint(_REASONS["en"]):
        yield "exemption_reason", "nothing has a tax_category that takes a reason, such as exempt"


def reason_for(
    category: Category, categories: Collection[Category], invoice: Invoice, language: str
) -> str:
    """The invoice's own reason belongs to what is exempt, if any of its `categories` is that."""
    if not (wording := _REASONS[language].get(category)):
        return ""
    is_explained = category == "exempt" or "exempt" not in categories
    return f"{wording} {legible(invoice.exemption_reason)}".strip() if is_explained else wording
