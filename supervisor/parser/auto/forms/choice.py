"""Picks the invoice to compare, where a file holds several."""

import re
from dataclasses import replace

from ...model import Finding, Invoice, InvoiceSummary, PageCite
from ...outputs import summary_of_invoice
from ...refusal import Refusal
from ...wording import listed, named
from ..order.mentions import Clues, Finder, mentioned
from .pairing import Found

_POSITION = re.compile(r"#([1-9]\d{0,3})")


def choose(
    found: list[Found], invoice_number: str | None, order_number: str | None
) -> tuple[Invoice, bytes | None]:
    """The one that is asked for, or else the first with a finding that lists them all.

    Also gives the PDF that it is printed in. Raises `Refusal`.
    """
    summaries = tuple(_summary(at, each) for at, each in enumerate(found, 1))
    asked = _with_number(summaries, invoice_number.strip()) if invoice_number else summaries
    if order_number and asked[1:]:
        asked = tuple(x for x in asked if _names(found[x.position - 1], order_number)) or asked
    position = asked[0].position
    chosen, available = found[position - 1], summaries if summaries[1:] else ()
    if isinstance(chosen.outcome, Refusal):
        refusal = chosen.outcome.adding(attachment=chosen.attachment)
        raise offering(refusal, available, position)
    several = [_several(asked)] if asked[1:] else []
    invoice = replace(
        chosen.outcome,
        findings=(*chosen.outcome.findings, *several),
        attachment=chosen.attachment,
        passed_over=chosen.passed_over,
        available=available,
        position=position,
    )
    return invoice, chosen.pdf


def offering(refusal: Refusal, available: tuple[InvoiceSummary, ...], position: int = 0) -> Refusal:
    """With the file's invoices, as another than the one at `position` may have been meant."""
    invoices = [summary_of_invoice(each) for each in available]
    return refusal.adding(invoices=invoices, position=position if invoices else None)


def _with_number(summaries: tuple[InvoiceSummary, ...], asked: str) -> tuple[InvoiceSummary, ...]:
    if (position := _POSITION.fullmatch(asked)) and int(position[1]) <= len(summaries):
        return (summaries[int(position[1]) - 1],)
    numbers = Finder({each.number for each in summaries if each.number}).find(asked)
    if not numbers:
        message = f"The file has no invoice {named(asked)}. It holds {_listed(summaries)}."
        raise offering(Refusal("invoice_not_found", "invoice_not_found", message), summaries)
    return tuple(each for each in summaries if each.number in numbers)


def _names(found: Found, order_number: str) -> bool:
    header, outcome = found.header, found.outcome
    numbers = [each.value for each in header.order_numbers or header.possible_order_numbers]
    text = outcome.text if isinstance(outcome, Invoice) else ()
    mentions = mentioned([order_number.strip()], Clues("", numbers, text))
    return bool(mentions.labelled or mentions.distinctive)


def _summary(position: int, found: Found) -> InvoiceSummary:
    header = found.header
    invoice = found.outcome if isinstance(found.outcome, Invoice) else None
    due = invoice.totals.amount_due if invoice else None
    return InvoiceSummary(
        position,
        header.number.value if header.number else None,
        header.supplier.value if header.supplier else None,
        due.value if due else None,
        invoice.currency if invoice else None,
        tuple(each.value for each in header.order_numbers),
        found.pages,
        found.attachment,
        readable=invoice is not None,
    )


def _several(summaries: tuple[InvoiceSummary, ...]) -> Finding:
    first, second = summaries[:2]
    message = (
        f"The file holds {len(summaries)} invoices: {_listed(summaries)}. Only the first was "
        "compared. Choose each in turn, by its invoice number."
    )
    is_on_a_later_page = second.pages and second.attachment == first.attachment
    cite = PageCite(second.pages[0], 1) if is_on_a_later_page else None
    return Finding("several_invoices", message, cite=cite)


def _listed(summaries: tuple[InvoiceSummary, ...]) -> str:
    return listed(map(_described, summaries), str)


def _described(each: InvoiceSummary) -> str:
    name = named(each.number) if each.number else f"#{each.position}"
    if each.attachment:
        return f"{name} in {named(each.attachment)}"
    return f"{name} on page {each.pages[0]}" if each.pages else name
