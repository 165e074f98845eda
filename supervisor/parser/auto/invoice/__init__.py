"""Reads an invoice's lines from its words, and proves the reading by the invoice's own arithmetic.

The stages are pure, and each is a module: rows, headers, columns, tables (with items), lines,
entries, proof, and last the naming of each line.
"""

from collections import Counter
from dataclasses import asdict, replace
from decimal import localcontext

from ...model import Adjustment, Invoice, Line
from ...outputs import printed_line
from ...refusal import Refusal, unsupported
from ...strict.invoice import CURRENCY, HEADING
from ...strict.items import read_items
from ..currencies import THREE_DECIMALS, code_of, denoted_by
from ..numbers import MARKS, Mark, is_ambiguous, readings
from ..words import Page
from .arithmetic import WIDE
from .naming import find_blocks, name
from .proof import Flaw
from .reading import Reading, read
from .rows import Row, box_of, find_rows, text_of
from .tracing import Mark as TraceMark
from .tracing import marks_of

MAX_FINDINGS = 50
MAX_UNPROVEN_ROWS = 1000
CLEAR_MAJORITY = 4  # How many times more often one decimal mark must be seen than the other.


def read_invoice(pages: list[Page]) -> Invoice:
    rows = find_rows(pages)
    if [[word.text for word in row.words] for row in rows[:2]] == list(HEADING):
        return _strictly_worded(rows)
    with localcontext(WIDE):
        reading = _best_reading(pages, rows)
        lines = _lines(reading)
        if not reading.is_proven:
            raise _refusal(reading, lines, pages)
        return _invoice(reading, lines)


def trace(pages: list[Page]) -> list[TraceMark]:
    """What the reader took for what, whether or not it could prove it."""
    with localcontext(WIDE):
        return marks_of(_best_reading(pages, find_rows(pages)))


def _strictly_worded(rows: list[Row]) -> Invoice:
    records = ((row.cite, [word.text for word in row.words]) for row in rows[2:])
    lines = read_items(records, "invoice", unsupported)
    boxed = (
        replace(line, box=box_of(row.words)) for line, row in zip(lines, rows[2:], strict=True)
    )
    return Invoice(tuple(boxed), currency=CURRENCY, currency_mark=CURRENCY)


def _best_reading(pages: list[Page], rows: list[Row]) -> Reading:
    attempts = [read(rows, mark) for mark in _possible_marks(rows)]
    if not any(attempt.is_proven for attempt in attempts) and any(
        "'" in f.digits and len(f.words) > 1 for row in rows for f in row.figures
    ):
        # What was taken for a space between thousands may be one between columns.
        apart = find_rows(pages, join_groups=False)
        attempts += [
            each for mark in _possible_marks(apart) if (each := read(apart, mark)).is_proven
        ]
    proven = [attempt for attempt in attempts if attempt.is_proven]
    if len(proven) == 2 and proven[0].figures != proven[1].figures:
        return _by_currency(proven)
    return max(
        attempts,
        key=lambda each: (each.is_proven, sum(bool(line.working) for line in each.proof.lines)),
    )


def _possible_marks(rows: list[Row]) -> list[Mark]:
    figures = [figure for row in rows for figure in row.numbers]
    if not any(is_ambiguous(figure.digits) for figure in figures):
        return ["."]  # Either gives the same.
    told = [readings(f.digits) for f in figures if f.digits[-3:-2] in MARKS or f.currency]
    seen = Counter(mark for found in told if len(found) == 1 for mark in found)
    return [
        mark
        for mark, other in zip(MARKS, MARKS[::-1], strict=True)
        if not seen[other] > CLEAR_MAJORITY * seen[mark]
    ]


def _by_currency(both: list[Reading]) -> Reading:
    """1.000 proves as one and as a thousand, but few currencies have three decimals."""
    currencies = denoted_by(_currency_mark(both[0]) or "")
    for reading in both if currencies else ():
        thousandths = any(line.amount.as_tuple().exponent == -3 for line in reading.proof.lines)
        rival = both[1] if reading is both[0] else both[0]
        if thousandths == (currencies <= THREE_DECIMALS) and [
            l.amount for l in rival.proof.lines
        ] != [l.amount for l in reading.proof.lines]:
            return reading
    line = next(
        one
        for one, other in zip(both[0].proof.lines, both[1].figures + [None], strict=False)
        if (one.qty, one.price, one.amount) != other
    )
    message = "the figures add up with a decimal point and with a decimal comma, and nothing tells which is meant"
    both[0].proof.flaws.append(Flaw("ambiguous_numbers", message, line.row.cite))
    return both[0]


def _lines(reading: Reading) -> list[Line]:
    items = reading.proof.lines
    own = {row for item in items for row in item.spent}
    stops = {
        entry.row
        for entry in reading.entries
        if entry.in_column
        or entry.kind in ("total", "carry")
        and entry.tags & {"total", "subtotal", "carry", "due"}
    } - own
    stops |= {item.row for table in reading.tables for item in table.items}
    chosen = set(items)
    blocks = {item: [item.row] for item in items}
    for table in reading.tables:
        here = [item for item in table.items if item in chosen]
        blocks.update(zip(here, find_blocks(table.rows, here, stops), strict=True))
    lines = []
    for item in items:
        naming, working = name(item, blocks[item]), item.working
        plain = working is None or not (working.base or working.changes_used or working.negated)
        lines.append(
            Line(
                naming.sku,
                item.qty,
                item.price,
                item.row.cite,
                naming.description,
                item.amount,
                price_base=working.base if working else None,
                formula=None if plain or working is None else working.formula,
                box=box_of(naming.words),
                text=naming.text,
                titles=naming.titles,
            )
        )
    return lines


def _invoice(reading: Reading, lines: list[Line]) -> Invoice:
    proof, mark = reading.proof, _currency_mark(reading)
    assert proof.total is not None
    sign = -1 if sum(line.amount for line in proof.lines) < 0 else 1
    adjustments = [
        Adjustment(e.label.rstrip(": "), amount, e.row.cite) for e, amount in proof.adjustments
    ]
    pending = [Adjustment("Line discount", i.pending, i.row.cite) for i in proof.lines if i.pending]
    if not any(abs(each.amount - sum(p.amount for p in pending)) < 1 for each in adjustments):
        adjustments = pending + adjustments
    headed = proof.lines[0].layout.amount.tags | proof.lines[0].layout.price.tags - {"gross"}
    basis = {
        True: "net",
        False: "gross",
        None: next((b for b in ("gross", "net") if b in headed), None),
    }[proof.tax_on_top]
    return Invoice(
        tuple(lines),
        currency=code_of(mark),
        tax_basis=basis,
        total=proof.total.value,
        charges=tuple(each for each in adjustments if each.amount * sign > 0),
        discounts=tuple(each for each in adjustments if each.amount * sign < 0),
        currency_mark=mark,
        text=tuple(text_of(row.words) for row in reading.rows),
    )


def _currency_mark(reading: Reading) -> str | None:
    """The mark on the amounts, or a code elsewhere that says which currency a bare sign is."""
    first, total = reading.proof.lines[0], reading.proof.total
    heading = first.layout.amount.heading or first.layout.price.heading
    near = [first.figures["amount"].currency, first.figures["price"].currency]
    near += [
        word.text.rpartition("/")[2].strip("()[]") for word in (heading.words if heading else [])
    ]
    near += [
        total.figure.currency if total else None,
        *(word.text for word in first.row.words if not word.text.isalpha()),
    ]
    near += [entry.figure.currency for entry in reading.entries if entry.kind == "total"]
    sign = next((mark for mark in near if mark and denoted_by(mark)), None)
    if sign and code_of(sign):
        return sign
    words = {word.text.strip("()[]:,.") for row in reading.rows for word in row.words}
    named = {
        word
        for word in words
        if denoted_by(word)
        and (word.isupper() and len(word) == 3 or not word.isalpha() and not sign)
    }
    if sign:
        named = {word for word in named if denoted_by(word) <= denoted_by(sign)}
    return min(named) if len({denoted_by(word) for word in named}) == 1 else sign


def _refusal(reading: Reading, lines: list[Line], pages: list[Page]) -> Refusal:
    hidden = sum(page.hidden_words for page in pages)
    aside = f" {hidden} words that leave no mark on the page were not read." if hidden else ""
    if not lines:
        header = next((table.header for table in reading.tables if table.header), None)
        seen = "No table of items was found"
        place = {}
        if header:
            row = reading.rows[header.start]
            seen = f'The table on {row.cite} ("{" | ".join(h.text for h in header.headings)[:200]}") has no row'
            place = asdict(row.cite)
        return unsupported(
            "no_item_table",
            f"{seen} with both a price and an amount. Only those can be proved. Ask the supplier "
            f"for an itemised invoice, or check this one by hand.{aside}",
            **place,
        )
    flaws = reading.proof.flaws
    findings = [
        {"code": f.code, "message": f"{str(f.cite).capitalize()}: {f.message}.", **asdict(f.cite)}
        for f in flaws[:MAX_FINDINGS]
    ]
    more = (
        f" {len(flaws) - 1} more places do not hold either."
        if len(flaws) > 2
        else " So does one more place not hold."
        if len(flaws) == 2
        else ""
    )
    return Refusal(
        "invoice_unproven",
        flaws[0].code,
        f"{findings[0]['message']}{more} Check the invoice there, and ask the supplier to correct "
        f"it if it is wrong.{aside}",
        **asdict(flaws[0].cite),
        findings=findings,
        unproven_rows=[printed_line(line) for line in lines[:MAX_UNPROVEN_ROWS]],
    )
