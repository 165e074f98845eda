"""Reads an invoice from its words, and proposes it as a bill for the verifier to check.

Each stage is a pure function of the one before:

    rows, figures        words -> rows of phrases, with the numbers in them
    headers, columns     rows -> tables, their columns and what the headings allow each to be
    candidates, tables   columns -> the layout under which the most rows hold (items, working)
    lines, lump_sums     rows -> the invoice's lines
    labels, grids        the other rows -> totals, discounts, charges, taxes and payments (entries)
    account, sentences   lines and entries -> a running account, down to the amount due
    reading, attempts    that account -> the verifier's word on it, under each decimal mark
    documents            a file -> its first invoice
    blocks, naming       lines -> their descriptions and codes
    results, blame       a reading -> an invoice, or a refusal and its cause
"""

from dataclasses import replace
from decimal import localcontext

from ...model import Invoice
from ...refusal import unsupported
from ...strict.invoice import CURRENCY, HEADING
from ...strict.items import read_items
from ..bill.arithmetic import WIDE
from ..words import Page, box_of
from .attempts import best_reading
from .documents import first_invoice, header_of
from .results import as_invoice, as_refusal
from .rows import Row, find_rows


def read_invoice(pages: list[Page]) -> Invoice:
    return replace(_read(pages), page_sizes=tuple((page.width, page.height) for page in pages))


def _read(pages: list[Page]) -> Invoice:
    rows = find_rows(pages)
    if tuple(map(_texts, rows[: len(HEADING)])) == HEADING:
        return _strictly_worded(rows[len(HEADING) :])
    with localcontext(WIDE):
        reading, findings = first_invoice(best_reading(pages, rows), pages)
        if not reading.is_proven:
            raise as_refusal(reading, pages)
        stamps = [stamp.text for page in pages for stamp in page.stamps]
        invoice = as_invoice(reading, header_of(reading, pages), stamps)
        return replace(invoice, findings=(*invoice.findings, *findings))


def _texts(row: Row) -> list[str]:
    return [word.text for word in row.words]


def _strictly_worded(rows: list[Row]) -> Invoice:
    lines = read_items(((row.cite, _texts(row)) for row in rows), "invoice", unsupported)
    boxed = (replace(line, box=box_of(row.words)) for line, row in zip(lines, rows, strict=True))
    return Invoice(tuple(boxed), currency=CURRENCY, currency_mark=CURRENCY)
