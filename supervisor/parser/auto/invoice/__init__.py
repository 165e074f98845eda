"""Reads an invoice's lines from its words, and proves the reading by its own arithmetic.

Each stage is a pure function of the one before:

    rows, figures        words -> rows of phrases, with the numbers in them
    headers, columns     rows -> tables, their columns and what the headings allow each to be
    candidates, tables   columns -> the layout under which the most rows hold (items, working)
    lines, labels        rows -> the invoice's lines, and its totals, discounts and charges
    sums, proof          lines -> the total that proves them, or the places that do not hold
    blocks, naming       lines -> their descriptions and codes
"""

from dataclasses import replace
from decimal import localcontext

from ...model import Invoice
from ...refusal import unsupported
from ...strict.invoice import CURRENCY, HEADING
from ...strict.items import read_items
from ..header import read_header
from ..words import Page
from .arithmetic import WIDE
from .attempts import best_reading
from .reading import Reading
from .results import as_invoice, as_refusal
from .rows import Row, box_of, find_rows
from .tracing import Mark, marks_of


def read_invoice(pages: list[Page]) -> Invoice:
    return replace(_read(pages), page_sizes=tuple((page.width, page.height) for page in pages))


def _read(pages: list[Page]) -> Invoice:
    rows = find_rows(pages)
    if tuple(map(_texts, rows[: len(HEADING)])) == HEADING:
        return _strictly_worded(rows[len(HEADING) :])
    with localcontext(WIDE):
        reading = best_reading(pages, rows)
        if not reading.is_proven:
            raise as_refusal(reading, pages)
        header = read_header(pages, reading.rows, _item_rows(reading))
        return replace(as_invoice(reading), header=header)


def _item_rows(reading: Reading) -> range:
    """From the heading of the first line's table to the last line."""
    lines = reading.proof.lines
    first, last = (reading.rows.index(line.row) for line in (lines[0], lines[-1]))
    heading = next(table.header for table in reading.tables if lines[0] in table.items)
    return range(heading.start if heading else first, last + 1)


def trace(pages: list[Page]) -> list[Mark]:
    """What the reader took for what, whether or not it could prove it."""
    with localcontext(WIDE):
        return marks_of(best_reading(pages, find_rows(pages)))


def _texts(row: Row) -> list[str]:
    return [word.text for word in row.words]


def _strictly_worded(rows: list[Row]) -> Invoice:
    lines = read_items(((row.cite, _texts(row)) for row in rows), "invoice", unsupported)
    boxed = (replace(line, box=box_of(row.words)) for line, row in zip(lines, rows, strict=True))
    return Invoice(tuple(boxed), currency=CURRENCY, currency_mark=CURRENCY)
