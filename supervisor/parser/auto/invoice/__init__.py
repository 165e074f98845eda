"""Reads an invoice from its words, and proposes it as a bill for the verifier to check.

Each stage is a pure function of the one before:

    rows, figures        words -> rows of phrases, with the numbers in them
    headers, columns     rows -> tables, their columns and what the headings allow each to be
    candidates, tables   columns -> the layout under which the most rows hold (items, working)
    lines, lump_sums     rows -> the invoice's lines
    labels, grids        the other rows -> totals, discounts, charges, taxes and payments (entries)
    account, sentences   lines and entries -> a running account, down to the amount due
    reading, attempts    that account -> the verifier's word on it, under each decimal mark
    documents, stacks    a file -> where each of its invoices begins
    blocks, naming       lines -> their descriptions and codes
    results, blame       a reading -> an invoice, or a refusal and its cause
"""

from dataclasses import dataclass, replace
from decimal import Decimal, localcontext

from ...model import NO_MONEY, Finding, Header, Invoice, PageCite
from ...refusal import Refusal, unsupported
from ...strict.invoice import CURRENCY, HEADING
from ...strict.items import read_items
from ..bill.arithmetic import WIDE
from ..header import read_header
from ..words import Page, box_of
from .attempts import best_reading
from .documents import header_of
from .reading import Reading
from .results import as_invoice, as_refusal
from .rows import Row, find_rows, text_of
from .stacks import parts_of


@dataclass(frozen=True)
class Printed:
    """The pages of one document in a file, and what came of reading them."""

    pages: list[Page]
    outcome: Invoice | Refusal
    header: Header  # These two are known even if the items could not be read.
    text: tuple[str, ...]
    excess: Decimal = NO_MONEY  # If its arithmetic fails: how much too much it asks for.


def read_invoice(pages: list[Page]) -> Invoice:
    """The first invoice of the pages, with a finding if they hold more."""
    first, *more = read_documents(pages)
    if isinstance(first.outcome, Refusal):
        raise first.outcome
    findings = [another_invoice(each.pages[0].number) for each in more[:1]]
    sizes = tuple((page.width, page.height) for page in pages)
    return replace(first.outcome, page_sizes=sizes, findings=(*first.outcome.findings, *findings))


def another_invoice(page: int) -> Finding:
    message = f"Page {page} asks for more money, and is no part of the invoice before it."
    return Finding("several_invoices", message, cite=PageCite(page, 1))


def read_documents(pages: list[Page]) -> list[Printed]:
    """One for each invoice, in the order of the pages."""
    rows = find_rows(pages)
    if tuple(map(_texts, rows[: len(HEADING)])) == HEADING:
        return [Printed(pages, _strictly_worded(rows[len(HEADING) :]), Header(), ())]
    with localcontext(WIDE):
        return [_printed(*part) for part in parts_of(best_reading(pages, rows), pages)]


def _printed(reading: Reading, pages: list[Page]) -> Printed:
    rows = reading.rows
    if reading.is_proven:
        stamps = [stamp.text for page in pages for stamp in page.stamps]
        invoice = as_invoice(reading, header_of(reading, pages), stamps)
        return Printed(pages, invoice, invoice.header, invoice.text)
    header = read_header(pages, rows, range(len(rows), len(rows)))
    text = tuple(text_of(row.words) for row in rows)
    excess = sum((flaw.excess for flaw in reading.flaws), NO_MONEY)
    return Printed(pages, as_refusal(reading, pages), header, text, max(excess, NO_MONEY))


def _texts(row: Row) -> list[str]:
    return [word.text for word in row.words]


def _strictly_worded(rows: list[Row]) -> Invoice:
    lines = read_items(((row.cite, _texts(row)) for row in rows), "invoice", unsupported)
    boxed = (replace(line, box=box_of(row.words)) for line, row in zip(lines, rows, strict=True))
    return Invoice(tuple(boxed), currency=CURRENCY, currency_mark=CURRENCY)
