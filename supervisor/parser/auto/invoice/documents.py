"""Finds where an invoice ends, in a file that goes on with a copy, an annex or another invoice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise

from ...model import Header
from ..header import read_header
from ..words import Page
from .reading import Reading, read_tables
from .rows import Row, place
from .tables import Table

MOST_TRIES = 3
TOP_ROWS = 40  # A page's title and number stand among these.
LONGEST_REST = 3000  # Rows. More are not read a second time, for want of time.


def header_of(reading: Reading, pages: Sequence[Page]) -> Header:
    rows, lines = reading.rows, reading.lines
    first, last = (rows.index(line.row) for line in (lines[0], lines[-1]))
    heading = next(table.header for table in reading.tables if lines[0] in table.items)
    start = rows.index(heading.row) if heading and heading.row in rows[:first] else first
    numbers = {row.cite.page for row in rows}
    return read_header([p for p in pages if p.number in numbers], rows, range(start, last + 1))


def header_on(page: Page, rows: Iterable[Row]) -> Header:
    """What the top of one page says. `rows` begin with its first."""
    top = [row for row in islice(rows, TOP_ROWS) if row.cite.page == page.number]
    return read_header([page], top, range(len(top), len(top)))


def is_a_bill(header: Header) -> bool:
    return header.type is not None and header.type.value != "other"


def first_invoice(whole: Reading, pages: Sequence[Page]) -> tuple[Reading, int | None]:
    """The first invoice of these pages, and the page from which on they bill more, if they do."""
    end = pages[-1].number + 1
    beginnings = [*islice(possible_beginnings(whole), MOST_TRIES + 1), end]
    for page, following in islice(pairwise(beginnings), MOST_TRIES):
        rest = [row for row in whole.rows if row.cite.page >= page]
        if _is_a_copy(rest, whole.rows[: -len(rest)]):
            return _part(whole, range(1, page)), None
        if whole.is_sound or not (first := _part(whole, range(1, page))).is_proven:
            continue
        is_another = _has_its_own_number(page, rest, first, pages)
        later = _part(whole, range(page, end)) if len(rest) <= LONGEST_REST else None
        if later and later.is_proven and not is_another and is_an_annex(later, first):
            return first, None
        # Without such evidence, the first pages may be a section with a sum of its own.
        bills_more = (later and later.is_proven) or (whole.is_proven and _is_left_over(whole, page))
        if following < end and not bills_more:  # The rest may be several invoices itself.
            bills_more = _part(whole, range(page, following)).is_sound
        bills_more = bills_more and not _is_a_slip(whole, page)
        if is_another or (bills_more and first.is_sound and is_complete(first)):
            return first, page
    return whole, None


def _has_its_own_number(page: int, rest: list[Row], first: Reading, pages: Sequence[Page]) -> bool:
    other = header_on(next(each for each in pages if each.number == page), rest)
    number = header_of(first, pages).number
    return is_a_bill(other) and bool(number and other.number and number.value != other.number.value)


def possible_beginnings(whole: Reading) -> Iterator[int]:
    """The pages with sums of money that follow a page on which the lines end in a total."""
    if not whole.lines:
        return
    last_line = {line.row.cite.page: place(line.row) for line in whole.lines}
    first_line, has_ended = place(whole.lines[0].row), False
    by_page = {page: list(each) for page, each in groupby(whole.entries, lambda e: e.row.cite.page)}
    for page in range(first_line[0], whole.rows[-1].cite.page + 1):
        entries = by_page.get(page, [])
        totals = [e for e in entries if e.names_a_total and "subtotal" not in e.tags]
        if has_ended and (page in last_line or totals):
            yield page
        if page in last_line or totals:
            has_ended = any(place(e.row) > last_line.get(page, first_line) for e in totals)


def _part(whole: Reading, pages: range) -> Reading:
    rows = [row for row in whole.rows if row.cite.page in pages]
    tables: list[Table] = [t for t in whole.tables if t.rows[0].cite.page in pages]
    return read_tables(rows, tables, whole.mark)


def _is_a_copy(rest: Sequence[Row], first: Sequence[Row]) -> bool:
    """Its numbers are the first invoice's, in the same order. There may be several copies."""
    ours, theirs = _numbers(first), _numbers(rest)
    sums, copied = _sums(first), _sums(rest)
    copies = -(-len(copied) // max(len(sums), 1))
    return bool(copied) and theirs <= ours and copied == (sums * copies)[: len(copied)]


def _sums(rows: Sequence[Row]) -> list[str]:
    return [figure.digits for row in rows for figure in row.numbers if figure.looks_like_money]


def _numbers(rows: Sequence[Row]) -> set[str]:
    """Without the short ones, which count pages and copies."""
    words = (word.text for row in rows for word in row.words)
    return {text for text in words if sum(map(str.isdigit, text)) > 2 and not _counts_pages(text)}


def _counts_pages(text: str) -> bool:
    parts = text.split("/")
    return len(parts) == 2 and all(part.isdigit() and len(part) < 3 for part in parts)


def is_an_annex(later: Reading, first: Reading) -> bool:
    """It breaks down one of the invoice's own sums, and asks for nothing else."""
    known = {line.amount for line in first.lines}
    known |= {step.amount for step in first.proposal.bill.steps if step.role == "checkpoint"}
    return later.is_sound and later.verified.balance in known


def is_complete(first: Reading) -> bool:
    """It ends in a tax or an amount due, and not in what may be the sum of a page."""
    read_from = first.proposal.entries.items()
    return any(step.role in ("tax", "included_tax") or "due" in e.tags for step, e in read_from)


def _is_a_slip(whole: Reading, page: int) -> bool:
    """Whether the pages from this one on print no sum but the amount due."""
    sums = [e for e in whole.entries if e.row.cite.page >= page and e.kind != "other"]
    return len({e.value for e in sums}) == 1 and all("due" in entry.tags for entry in sums)


def _is_left_over(whole: Reading, page: int) -> bool:
    """Whether all the money that the account does not explain stands from this page on."""
    cites = [finding.cite for finding in whole.verified.findings if finding.cite]
    return bool(cites) and all(cite.page >= page for cite in cites)
