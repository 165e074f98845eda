"""Cuts a stack of pages into its invoices, each of which is then read on its own.

Invoices of different senders share neither their layout nor their way of writing numbers. So one
reading of all the pages may fail, or may prove one invoice and overlook another.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

from ..words import Page
from .attempts import best_reading
from .documents import (
    LONGEST_REST,
    MOST_TRIES,
    first_invoice,
    header_of,
    header_on,
    is_a_bill,
    is_an_annex,
    is_complete,
    possible_beginnings,
)
from .reading import Reading
from .rows import find_rows

Part = tuple[Reading, list[Page]]


def parts_of(whole: Reading, pages: list[Page]) -> list[Part]:
    """`whole` is the reading of all the pages together."""
    if not pages[1:]:
        return [(whole, pages)]
    if whole.is_sound:
        return _with_the_overlooked(whole, pages)
    return _by_numbers(whole, pages) or _by_sums(whole, pages)


def _read(pages: list[Page]) -> Part:
    return best_reading(pages, find_rows(pages)), pages


def _cut(pages: list[Page], starts: Sequence[int]) -> list[list[Page]]:
    bounds = pairwise([0, *starts, pages[-1].number + 1])
    return [[page for page in pages if start <= page.number < end] for start, end in bounds]


def _by_numbers(whole: Reading, pages: list[Page]) -> list[Part]:
    """Cuts before each page that is titled as a bill and has a new number."""
    if not (starts := list(_numbered_beginnings(whole, pages))):
        return []
    parts = [part for each in _cut(pages, starts) for part in _as_one_number(*_read(each))]
    # A misread number on a later page must not cut one invoice into unreadable pieces.
    telling = parts[:1] if whole.is_proven else parts
    return parts if any(reading.is_proven for reading, _ in telling) else []


def _numbered_beginnings(whole: Reading, pages: list[Page]) -> Iterator[int]:
    by_number, current = {page.number: page for page in pages}, None
    for page, rows in groupby(whole.rows, lambda row: row.cite.page):
        header = header_on(by_number[page], rows)
        if is_a_bill(header) and header.number and header.number.value != current:
            if current:
                yield page
            current = header.number.value


def _as_one_number(whole: Reading, pages: list[Page]) -> list[Part]:
    return parts_of(whole, pages) if whole.is_sound else _by_sums(whole, pages)


def _by_sums(whole: Reading, pages: list[Page]) -> list[Part]:
    """Cuts before a page that bills more after a complete total, as it may print no number."""
    first, start = first_invoice(whole, pages)
    if start is not None:
        before, rest = _cut(pages, [start])
        return [(first, before), *_as_one_number(*_read(rest))]
    if first.is_proven or len(whole.rows) > LONGEST_REST:
        return [(first, pages)]
    for start in islice(possible_beginnings(whole), MOST_TRIES):
        if _has_only_a_letterhead(whole, pages, start - 1):
            start -= 1
        (one, before), (other, rest) = map(_read, _cut(pages, [start]))
        if one.is_proven and is_complete(one) and other.is_proven:
            if is_an_annex(other, one):
                return [(one, pages)]
            return [(one, before), *_as_one_number(other, rest)]
    return [(first, pages)]


def _has_only_a_letterhead(whole: Reading, pages: list[Page], number: int) -> bool:
    """Whether the page is titled as a bill, and leaves the items to the next one."""
    page = next((page for page in pages[1:] if page.number == number), None)
    if page is None or any(line.row.cite.page == number for line in whole.lines):
        return False
    return is_a_bill(header_on(page, find_rows([page])))


def _with_the_overlooked(whole: Reading, pages: list[Page]) -> list[Part]:
    """Looks for other invoices on the pages before the proved one's lines and after its sums."""
    first = whole.lines[0].row.cite.page
    last = max(step.cite.page for step in whole.proposal.bill.steps if step.role != "restatement")
    before, own, after = _cut(pages, [first, max(last, whole.lines[-1].row.cite.page) + 1])
    earlier, later = (_other_invoices(side, whole, own) for side in (before, after))
    if not (earlier or later):
        return _by_sums(whole, pages)
    own = [*([] if earlier else before), *own, *([] if later else after)]
    return [*earlier, _read(own), *later]


def _other_invoices(pages: list[Page], proved: Reading, own: list[Page]) -> list[Part]:
    """Nothing for a cover letter, terms, a summary or an annex."""
    numbers = {page.number for page in pages}
    figures = (x for row in proved.rows if row.cite.page in numbers for x in row.numbers)
    if sum(figure.looks_like_money for figure in figures) < 2:
        return []
    reading, _ = _read(pages)
    if not reading.lines or is_an_annex(reading, proved):
        return []
    theirs, ours = header_of(reading, pages), header_on(own[0], find_rows(own[:1]))
    if theirs.number and ours.number:
        is_another = theirs.number.value != ours.number.value
    else:  # A summary may state the very sum that the proved pages come to.
        sums = {proved.verified.balance, proved.total.value}
        is_another = reading.is_proven and sums.isdisjoint(e.value for e in reading.entries)
    return parts_of(reading, pages) if is_another and is_a_bill(theirs) else []
