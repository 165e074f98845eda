"""Turns a reading into an invoice, or into a refusal that says what was seen."""

from collections.abc import Sequence
from dataclasses import asdict

from ...model import Adjustment, Invoice, Line
from ...outputs import printed_line
from ...refusal import Refusal, quote, unsupported
from ..currencies import code_of
from ..words import Page
from .blocks import find_blocks
from .currency import currency_mark
from .layout import Item
from .naming import name
from .proof import Proof
from .reading import Reading
from .rows import Row, box_of, text_of
from .sums import total_of

MAX_FINDINGS = 50


def as_invoice(reading: Reading) -> Invoice:
    proof, mark = reading.proof, currency_mark(reading)
    assert proof.total is not None
    direction = -1 if total_of(line.amount for line in proof.lines) < 0 else 1
    adjustments = _adjustments(proof)
    return Invoice(
        tuple(_lines(reading)),
        currency=code_of(mark),
        currency_mark=mark,
        tax_basis=_tax_basis(proof),
        total=proof.total.value,
        charges=tuple(each for each in adjustments if each.amount * direction > 0),
        discounts=tuple(each for each in adjustments if each.amount * direction < 0),
        text=tuple(text_of(row.words) for row in reading.rows),
    )


def as_refusal(reading: Reading, pages: Sequence[Page]) -> Refusal:
    hidden = sum(page.hidden_words for page in pages)
    aside = (
        f" Text that leaves no mark on the page ({hidden} words) was not read." if hidden else ""
    )
    if not reading.proof.lines:
        return _no_table(reading, aside)
    flaws = reading.proof.flaws
    findings = [
        {
            "code": flaw.code,
            "message": f"{str(flaw.cite).capitalize()}: {flaw.message}.",
            **asdict(flaw.cite),
        }
        for flaw in flaws[:MAX_FINDINGS]
    ]
    more = f" That is the first of {len(flaws)} places that do not hold." if flaws[1:] else ""
    return Refusal(
        "invoice_unproven",
        flaws[0].code,
        f"{findings[0]['message']}{more} Check the invoice there, and if it is wrong, ask the "
        f"supplier to correct it.{aside}",
        **asdict(flaws[0].cite),
        findings=findings,
        unproven_rows=[printed_line(line) for line in _lines(reading)],
    )


def _no_table(reading: Reading, aside: str) -> Refusal:
    seen, place = "No page has a table whose rows give a quantity, a price and an amount", {}
    if header := next((table.header for table in reading.tables if table.header), None):
        cite = reading.rows[header.start].cite
        headings = quote(", ".join(heading.text for heading in header.headings))
        seen = f"The table on {cite} ({headings}) has no row with both a price and an amount"
        place = asdict(cite)
    advice = "Ask the supplier for an itemised invoice, or check this one by hand."
    return unsupported(
        "no_item_table", f"{seen}, so nothing can be proved. {advice}{aside}", **place
    )


def _lines(reading: Reading) -> list[Line]:
    lines = reading.proof.lines
    stops = {entry.row for entry in reading.entries if entry.in_column or entry.names_a_total}
    stops |= {item.row for table in reading.tables for item in table.items}
    blocks = {line: [line.row] for line in lines}
    for table in reading.tables:
        here = [item for item in table.items if item in blocks]
        blocks.update(zip(here, find_blocks(table.rows, here, stops), strict=True))
    return [_line(line, blocks[line]) for line in lines]


def _line(item: Item, block: list[Row]) -> Line:
    naming, working = name(item, block), item.working
    words = [word for row in block for word in row.words]
    return Line(
        *(naming.sku, item.qty, item.price, item.row.cite, naming.description, item.amount),
        price_base=working.base if working else None,
        formula=working.formula if working and not working.is_plain else None,
        box=box_of(words + [word for figure in item.figures.values() for word in figure.words]),
        text=naming.text,
        titles=naming.titles,
    )


def _adjustments(proof: Proof) -> list[Adjustment]:
    printed = [
        Adjustment(e.label.rstrip(": "), size, e.row.cite, box_of(e.row.words))
        for e, size in proof.adjustments
    ]
    of_lines = [
        Adjustment("Line discount", i.pending, i.row.cite, box_of(i.row.words))
        for i in proof.lines
        if i.pending
    ]
    return of_lines + printed if proof.line_discounts_apart else printed


def _tax_basis(proof: Proof) -> str | None:
    """What the totals show counts for more than what a heading says."""
    if proof.tax_on_top is not None:
        return "net" if proof.tax_on_top else "gross"
    layout = proof.lines[0].layout
    # Alone, a gross price may as well be one before discounts.
    said = layout.amount.tags | (layout.price.tags if "tax" in layout.price.tags else set())
    return next((basis for basis in ("gross", "net") if basis in said), None)
