"""The words in which both the report and the terminal explain a result.

The command imports this module, so it must not lead to any reader of documents.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .wording import named


class Check(NamedTuple):
    name: str
    passed: str
    failed: str
    not_checked: str


CHECKS = {
    "lines": Check(
        "Lines",
        "each line's arithmetic holds, and the lines add up to a printed total",
        "the lines' arithmetic does not hold",
        "the invoice prints no amounts or total to hold its lines against",
    ),
    "totals": Check(
        "Totals",
        "every sum from the lines to the amount due is explained",
        "the file asks for money that this invoice's lines, charges and tax do not explain",
        "the invoice prints no sums that lead to an amount due",
    ),
    "tax": Check(
        "Tax",
        "the tax is what its printed rate gives",
        "the tax is not what its rate gives, or the rate is above the order's",
        "the invoice prints no tax with a rate",
    ),
    "document_type": Check(
        "Kind of document",
        "its title says that it is an invoice",
        "it is not a bill to pay",
        "no title was found that says what the document is",
    ),
    "currency": Check(
        "Currency",
        "the invoice and the order agree",
        "it is not the order's, or it is not clear",
        "the invoice or the order does not give one",
    ),
    "order_number": Check(
        "Order number",
        "the invoice names this order",
        "the invoice names another order",
        "the invoice or the order file does not give one",
    ),
    "supplier": Check(
        "Supplier",
        "the name in the order stands on the invoice",
        "the name in the order is not on the invoice",
        "the order file names none, or the invoice holds nothing but items",
    ),
    "received": Check(
        "Goods received",
        "no more is billed than was received",
        "more is billed than was received",
        "the order file gives no received quantity for the billed items",
    ),
    "billed_before": Check(
        "Billed before",
        "nothing is billed a second time",
        "with earlier invoices, more is billed than was ordered",
        "the order file gives no billed quantity for these items",
    ),
    "xml": Check(
        "Pages and XML",
        "the invoice's XML agrees with its pages",
        "the invoice's XML differs from its pages",
        "the invoice does not come both as pages and as XML",
    ),
}
PASSED_OVER = {
    "no_invoice": "was passed over, as it is no invoice",
    "picture": "was passed over, as it is a picture",
    "other_format": "was passed over, as it is no PDF, XML or picture",
    "unreadable": "could not be read. Check that it is no invoice",
}
OUTCOMES = {"failed": "Failed", "passed": "Passed", "not_checked": "Not checked"}
ONLY_CHECKS_FAIL = "the items agree with the order, but the invoice failed a check"


def check_sentences(checks: Mapping[str, str]) -> dict[str, list[str]]:
    """A sentence for each check, under the title of its outcome. Failures come first."""
    grouped = {
        title: [
            f"{check.name}: {getattr(check, outcome)}."
            for name, check in CHECKS.items()
            if checks.get(name) == outcome
        ]
        for outcome, title in OUTCOMES.items()
    }
    return {title: sentences for title, sentences in grouped.items() if sentences}


def payment_details(invoice: Mapping[str, Any]) -> dict[str, str]:
    """Whom to pay and how much, by label, from a result's `invoice`. The unknown is left out."""
    supplier = invoice.get("supplier", {})

    is_in_xml = "path" in invoice.get("cites", {}).get("iban", {})

    def money(name: str) -> str | None:
        return invoice.get(name) and f"{invoice[name]} {invoice['currency'] or ''}".strip()

    details = {
        "Supplier": supplier.get("name"),
        "Invoice number": invoice.get("number"),
        "Date": invoice.get("date"),
        "Due date": invoice.get("due_date"),
        "Amount due": money("amount_due"),
        "Earlier balance (not in the amount due)": money("earlier_balance"),
        f"IBAN ({'from the XML' if is_in_xml else 'as printed'}, not verified)": supplier.get(
            "iban"
        ),
    }
    return {label: value for label, value in details.items() if value}


def reading_notes(invoice: Mapping[str, Any], checks: Mapping[str, str]) -> Iterator[str]:
    """How an invoice that is not just a PDF's text was read, and what was left unread."""
    if available := invoice.get("available"):
        yield f"This is invoice {invoice['position']} of the {len(available)} in the file."
    if name := invoice.get("attachment"):
        yield f"The invoice is the mail's attachment {named(name)}."
    for each in invoice.get("passed_over", ()):
        yield f"The attachment {named(each['name'])} {PASSED_OVER[each['reason']]}."
    if invoice.get("read_from") == "scan":
        yield (
            "The invoice was read from a scan. Its arithmetic checks the figures, but the item "
            "codes, the invoice number and the IBAN are not proved. Check those by eye."
        )
    elif invoice.get("read_from") == "xml" and checks.get("xml") != "not_checked":
        yield (
            "The items on the pages could not be read, so those of the XML were used. Only its "
            "number, amount due and IBAN were looked for on the pages."
        )


def rounding_notes(rounded_positions: list[int], of_unrounded_lines: bool) -> Iterator[str]:
    """The two kinds of rounding that are accepted, where an invoice has them."""
    if rounded_positions:
        first, *more = rounded_positions
        others = f" and {len(more)} more" if more else ""
        yield (
            f"The invoice prints a rounded unit price for item {first}{others}. Such an item is "
            "compared by its amount."
        )
    if of_unrounded_lines:
        yield "The invoice's total is the rounded sum of its unrounded lines."
