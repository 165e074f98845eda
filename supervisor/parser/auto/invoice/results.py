"""Turns a reading into an invoice, or into a refusal that says what was seen."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from itertools import pairwise

from ...model import Adjustment, Cited, DocumentType, Header, Invoice, Line, PageCite, Totals
from ...outputs import printed_line
from ...refusal import Refusal, quote, unsupported
from ..bill import Role, Step
from ..bill.arithmetic import PLAIN, half_unit
from ..bill.totals import totals_of
from ..bill.verifier import Flaw
from ..currencies import code_of
from ..words import Page, box_of
from .blame import cause_of
from .blocks import find_blocks
from .currency import currency_of
from .entries import Entry, is_currency_word
from .grids import grid_headed_by
from .headers import NAMED
from .layout import Item, figure_in
from .naming import name
from .reading import Reading
from .rows import Row, text_of
from .vocabulary import tags_of

MAX_FINDINGS = 50
HEAD_ROWS = 60


def as_invoice(reading: Reading, header: Header, stamps: Sequence[str]) -> Invoice:
    proposal, verified = reading.proposal, reading.verified
    assert verified.total is not None
    steps = proposal.bill.steps
    currency = currency_of(reading.lines, reading.entries, reading.rows, proposal)
    totals = totals_of(proposal.bill, verified)
    if credit := _credit(proposal.entries, verified.total):
        is_titled_so = header.type is not None and header.type.value == "credit_note"
        kind = Cited[DocumentType]("credit_note", credit.row.cite, box_of(credit.row.words))
        header = replace(header, type=kind, title=header.title if is_titled_so else None)
        totals = _as_printed(totals, credit)
    return Invoice(
        tuple(_lines(reading)),
        currency=code_of(currency.mark),
        currency_mark=currency.mark,
        tax_basis=_tax_basis(steps, reading.lines[0]),
        total=reading.total.value,
        charges=_adjustments(steps, "charge"),
        discounts=_adjustments(steps, "discount"),
        text=(*(text_of(row.words) for row in reading.rows), *stamps),
        header=header,
        totals=totals,
        findings=(*verified.findings[:MAX_FINDINGS], *filter(None, [currency.doubt])),
    )


def _credit(read_from: dict[Step, Entry], proof: Step) -> Entry | None:
    """The total whose sign says that the document gives money back."""
    for step, entry in read_from.items():
        is_a_total = step.role == "checkpoint" and entry.names_a_total and not entry.may_be_partial
        is_an_aside = entry.figure.is_bracketed and not entry.figure.alone
        if is_a_total and entry.value < 0 < step.amount and not is_an_aside:
            return entry
    return read_from[proof] if proof.amount < 0 else None


def _as_printed(totals: Totals, credit: Entry) -> Totals:
    """Where only the total says that it is a credit, the sums that follow from it say so too."""

    def signed(total: Cited[Decimal] | None) -> Cited[Decimal] | None:
        return total and replace(total, value=-total.value)

    if credit.value < 0 and totals.gross and totals.gross.value > 0:
        return replace(totals, gross=signed(totals.gross), amount_due=signed(totals.amount_due))
    return totals


def as_refusal(reading: Reading, pages: Sequence[Page]) -> Refusal:
    hidden = sum(page.hidden_words for page in pages)
    note = f" Text that leaves no mark on the page ({hidden} words) was not read."
    aside = note if hidden else ""
    if not reading.lines:
        return _no_table(reading, aside)
    flaws, cause = reading.flaws, cause_of(reading)
    positions = {line.row.cite: at for at, line in enumerate(reading.lines, 1)}
    findings = [
        {"code": flaw.code, "message": _placed_message(flaw, positions), **asdict(flaw.cite)}
        for flaw in flaws[:MAX_FINDINGS]
    ]
    first = findings[0]["message"]
    more = f" That is the first of {len(flaws)} such places." if flaws[1:] else ""
    if cause == "invoice":
        message = f"The invoice does not add up. {first}{more} Ask the supplier to correct it."
    else:
        message = (
            "Tympan could not read this invoice with certainty, and the invoice may well be right. "
            f"This is how it was read. {first}{more} Check it by hand."
        )
    return Refusal(
        "invoice_unproven",
        flaws[0].code,
        message + aside,
        cause=cause,
        **asdict(flaws[0].cite),
        findings=findings,
        unproven_rows=[printed_line(line) for line in _lines(reading)],
    )


def _placed_message(flaw: Flaw, positions: dict[PageCite, int]) -> str:
    position = positions.get(flaw.cite) if flaw.code == "line_arithmetic" else None
    item = f", item {position}" if position else ""
    return f"Page {flaw.cite.page}{item}: {flaw.message}."


def _no_table(reading: Reading, aside: str) -> Refusal:
    seen, where = "Tympan found no table of items with an amount for each", {}
    if header := next((table.header for table in reading.tables if table.header), None):
        cite = header.row.cite
        headings = quote(", ".join(heading.text for heading in header.headings))
        seen = f"In the table on page {cite.page} ({headings}), Tympan found no amount for any item"
        where = asdict(cite)
    advice = "Ask the supplier for an itemised invoice, or check this one by hand."
    message = f"{seen}, so nothing can be proved. {advice}{aside}"
    return unsupported("no_item_table", message, **where)


def _lines(reading: Reading) -> list[Line]:
    stops, blocks = _stops(reading), {line: [line.row] for line in reading.lines}
    for table in reading.tables:
        here = [item for item in table.items if item in blocks]
        blocks.update(zip(here, find_blocks(table.rows, here, stops), strict=True))
    return [_line(line, blocks[line], reading) for line in reading.lines]


def _stops(reading: Reading) -> set[Row]:
    """The rows that are no part of any line's text: sums, their headings, and sections' titles."""
    counted = set(reading.proposal.entries.values())
    sums = [
        entry
        for entry in reading.entries
        if entry.in_column or (entry.names_a_total and (entry.figure.alone or entry in counted))
    ]
    cites = {entry.row.cite for entry in sums}
    under_headings = {entry.row.cite for entry in reading.entries if entry.tabular}
    # A section's title comes back in the label of its sum, as in "Total materials".
    titles = {each.label.partition(" ")[2].rstrip(": ") for each in sums if each.kind == "total"}
    # Headings that ran together were not taken for a header.
    above = [] if reading.lines[0].layout.amount.heading else reading.rows[:HEAD_ROWS]
    over_sums = (row for row, below in pairwise(reading.rows) if below.cite in under_headings)
    return {
        *(item.row for table in reading.tables for item in table.items),
        *(row for row in reading.rows if row.cite in cites),
        *(row for row in above if {"qty", "price"} <= tags_of(text_of(row.words))),
        *(row for row in reading.rows if len(row.phrases) == 1 and row.phrases[0].text in titles),
        *filter(grid_headed_by, over_sums),
    }


def _line(item: Item, block: list[Row], reading: Reading) -> Line:
    naming, working = name(item, block), item.working or PLAIN
    words = [word for row in block for word in row.words]
    is_plain = working is PLAIN or replace(working, tax=PLAIN.tax) == PLAIN
    return Line(
        *(naming.sku, item.qty, item.price, item.row.cite, naming.description, item.amount),
        price_base=working.base,
        formula=None if is_plain else working.formula(item.qty, item.price),
        box=box_of(words + [word for figure in item.figures.values() for word in figure.words]),
        text=naming.text,
        titles=naming.titles,
        unit=naming.unit,
        tax_rate=item.tax_rate,
        pack_size=working.pack_size,
        included_tax=working.tax or None,
        other_price=_other_price(item, reading),
        rounded_price=working.rounded_price,
        price_is_printed="price" in item.figures,
    )


def _other_price(item: Item, reading: Reading) -> Decimal | None:
    """The price with tax beside one without, or the reverse, if the tax explains the difference."""
    is_gross = "gross" in item.layout.price.tags
    for column in item.layout.of_role("price"):
        is_other = ("gross" in column.tags) != is_gross and not column.tags & {"list", "discount"}
        if is_other and column.fit("price") >= NAMED and (figure := figure_in(item.row, column)):
            other = figure.value(reading.mark)
            net, gross = (other, item.price) if is_gross else (item.price, other)
            rate = item.tax_rate
            if rate is None:
                says_tax = "tax" in column.tags | item.layout.price.tags
                return other if says_tax and 0 < net <= gross else None
            if abs(net * (1 + rate / 100) - gross) <= 2 * half_unit(net) + half_unit(gross):
                return other
    return None


def _adjustments(steps: Sequence[Step], role: Role) -> tuple[Adjustment, ...]:
    return tuple(
        Adjustment(_without_a_sign(step.label).rstrip(": "), step.amount, step.cite, step.box)
        for step in steps
        if step.role == role
    )


def _without_a_sign(label: str) -> str:
    """A currency's sign may stand at the far left of the amount's cell."""
    name, _, last = label.rpartition(" ")
    return name if is_currency_word(last) else label


def _tax_basis(steps: Sequence[Step], line: Item) -> str | None:
    """What the totals show counts for more than what a heading says."""
    roles = {step.role for step in steps if step.amount}
    if roles & {"tax", "included_tax"}:
        return "net" if "tax" in roles else "gross"
    if any(step.role == "tax" for step in steps) and "gross" in line.layout.amount.tags:
        return None  # The tax is zero, so prices with it and without it are the same.
    layout = line.layout
    # Alone, a gross price may as well be one before discounts.
    said = layout.amount.tags | (layout.price.tags if "tax" in layout.price.tags else set())
    return next((basis for basis in ("gross", "net") if basis in said), None)
