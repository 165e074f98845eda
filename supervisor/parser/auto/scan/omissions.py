"""Finds signs that a cell or a row was passed over, where the sums would hold without it."""

import re
from collections.abc import Iterator, Sequence

from ...model import PageCite
from ..bill.verifier import Flaw
from ..invoice.columns import Column
from ..invoice.entries import kind_of, kind_of_name
from ..invoice.headers import LIKELY
from ..invoice.layout import Item, Layout, figure_in
from ..invoice.reading import Reading
from ..invoice.rows import Row, Span, overlap, place
from ..invoice.tables import Table
from ..numbers import Mark
from ..words import Page, Word
from .pages import is_sure, unread_on

# In the font's size.
BELOW_THE_SUMS = 4  # How far under the last sum another may stand.
NARROWEST_SUM = 1.2

_LIKE_A_ONE = re.compile(r"[lIiJjTtf|!/\\\[\]()]")
_LIKE_A_NUMBER = re.compile(r"(?=.*\d)\W{0,2}[\dOoSBlI.,:;']+\W{0,2}")
_LIKE_MONEY = re.compile(r"\W{0,2}(?=.*[\dOo])[\dOoSBlI][\w.,']{0,12}[.,:;][\dOoSBlI]{2}\W{0,2}")


def possible_omissions(reading: Reading, pages: Sequence[Page]) -> Iterator[Flaw]:
    unread = {page.number: unread_on(page) for page in pages}
    for line in reading.lines:
        if line.qty is None and _may_have_a_quantity(line, reading, unread[line.row.cite.page]):
            says = "no quantity was recognised in this line, and it may have one"
            yield Flaw("quantity_unread", says, line.row.cite)
    searches = (_lost_lines, _lost_net_amounts, _lost_sums)
    for cite in dict.fromkeys(cite for search in searches for cite in search(reading, unread)):
        yield Flaw("row_unread", "there seems to be a figure here that could not be read", cite)
    last = [e for step, e in reading.proposal.entries.items() if step.role == "checkpoint"][-1]
    if (
        "subtotal" in last.tags
        and not reading.verified.findings
        and not _goes_on(reading, last.row)
    ):
        says = "no total was recognised after this subtotal, so the end may be cut off"
        yield Flaw("total_missing", says, last.row.cite)


def _goes_on(reading: Reading, subtotal: Row) -> bool:
    return any(e.names_a_total and place(e.row) > place(subtotal) for e in reading.entries)


def _may_have_a_quantity(line: Item, reading: Reading, unread: list[Word]) -> bool:
    """A missed 1 changes no sum, and turns a line into a lump sum."""
    layout, row = line.layout, line.row
    is_counted = any(column.fit("qty") and "qty" in column.tags for column in layout.columns)
    if "price" not in line.figures and any(map(_lacks_its_figures, layout.others)):
        return True
    if "price" in line.figures and (is_counted or any(x.qty is not None for x in reading.lines)):
        return True
    before = [word for word in _level_with(row, unread) if word.left < layout.amount.left]
    lone = (phrase for phrase in row.phrases if _LIKE_A_ONE.fullmatch(phrase.text))
    others = [f for f in row.numbers if f.alone and f not in line.figures.values()]
    explained = [column for column in layout.others if column.tags and "qty" not in column.tags]
    return bool(before or any(lone) or any(_spoilt(row))) or any(
        not any(column.holds(figure) for column in explained) for figure in others
    )


def _lacks_its_figures(column: Column) -> bool:
    """They were missed, or were put under the wrong heading."""
    is_of_figures = any(column.fit(role) >= LIKELY for role in ("qty", "price", "amount"))
    return is_of_figures and not column.figures


def _lost_lines(reading: Reading, unread: dict[int, list[Word]]) -> Iterator[PageCite]:
    """Rows that are no line, though they may be one: free ones, and those taken for a charge."""
    listed = (item for table in reading.tables for item in table.items)
    items = (*reading.lines, *(item for item in listed if not _may_be_free(item, reading)))
    # Not an item's other rows: it may have taken figures from a line whose amount was missed.
    understood = {row for item in items for row in (item.row, *item.spent)}
    entries = reading.proposal.entries.items()
    charges = {e.row.cite for step, e in entries if step.role in ("charge", "discount")}
    charges -= {line.row.cite for line in reading.lines}  # A line's own discount stands beside it.
    understood |= {e.row for e in reading.entries if e.tabular and e.kind == "tax"}
    for row, layout in _rows_of_items(reading):
        is_a_charge, unclear = row.cite in charges, _unclear(row, unread[row.cite.page])
        is_open = is_a_charge or row not in understood
        if is_open and _may_be_a_line(row, layout, unclear, reading.mark, is_a_charge):
            yield row.cite


def _may_be_a_line(
    row: Row, layout: Layout, unclear: list[Word], mark: Mark, is_a_charge: bool
) -> bool:
    """Whether a row has enough of a line's figures. The factors are its quantity and price."""
    factors = [c for c in (layout.qty, layout.price) if c and c is not layout.amount]
    has_unclear_factor = _is_in(factors, unclear)
    has_clear_factor = _is_in(factors, [figure for figure in row.numbers if figure.alone])
    amount = figure_in(row, layout.amount)
    if amount is None:
        has_a_factor = has_unclear_factor or has_clear_factor
        return has_a_factor and _is_in([layout.amount], [*unclear, *_possible_zeros(row)])
    is_free = amount.alone and not amount.value(mark)
    if has_unclear_factor:
        return has_clear_factor or is_free or is_a_charge
    if is_free:
        label = " ".join(phrase.text for phrase in row.phrases if phrase.is_text)
        return has_clear_factor and kind_of_name(label) not in ("total", "tax", "carry")
    return is_a_charge and _is_counted_and_priced(row, layout)


def _may_be_free(item: Item, reading: Reading) -> bool:
    """No sum would miss it. A table of taxes may come to nothing too, but follows the lines."""
    follows_the_lines = place(item.row) > place(reading.lines[-1].row)
    return not item.amount and not (item.under_other_header and item.price and follows_the_lines)


def _is_counted_and_priced(row: Row, layout: Layout) -> bool:
    counts = [figure for figure in row.numbers if figure.alone]
    prices = [word for word in row.words if any(map(str.isdigit, word.text))]
    return bool(layout.qty and _is_in([layout.qty], counts) and _is_in([layout.price], prices))


def _rows_of_items(reading: Reading) -> Iterator[tuple[Row, Layout]]:
    """A table may have lost its only item. It is taken to have the columns of the one before."""
    end, layout = place(reading.total.row), None
    for table in reading.tables:
        layout = table.layout if table.items else layout
        if layout and (table.items or _is_headed_like_items(table)):
            start = 0 if table.header else table.rows.index(table.items[0].row)
            yield from ((row, layout) for row in table.rows[start:] if place(row) < end)


def _is_headed_like_items(table: Table) -> bool:
    headings = table.header.headings if table.header else []
    return any("price" in heading.tags for heading in headings)


def _lost_net_amounts(reading: Reading, unread: dict[int, list[Word]]) -> Iterator[PageCite]:
    """Where a line's net amount is missed, the one with tax beside it is taken instead."""
    for line in (each for each in reading.lines if each.working and each.working.tax):
        unclear = _unclear(line.row, unread[line.row.cite.page])
        if any(word.left > line.layout.left and _is_wide(word) for word in unclear):
            yield line.row.cite


def _lost_sums(reading: Reading, unread: dict[int, list[Word]]) -> Iterator[PageCite]:
    """Under the lines, a charge and the total that includes it may both have been missed."""
    last_line, total = reading.lines[-1].row, reading.total
    page = total.row.cite.page
    sums = [e.row for e in reading.proposal.entries.values() if e.row.cite.page == page]
    top = last_line.bottom if last_line.cite.page == page else total.row.top
    bottom = max(row.bottom for row in sums) + BELOW_THE_SUMS * total.row.size
    rows = [row for row in reading.rows if row.cite.page == page and row.top >= top]
    side_by_side = {e.row.cite for e in reading.entries if e.tabular}
    for row in rows:
        if row.cite in side_by_side and any(map(_is_wide, _unclear(row, unread[page]))):
            yield row.cite
        if any(overlap(figure, total.figure) > 0 for figure in row.numbers):
            continue
        is_named = any(kind_of(p.text) in ("total", "charge", "tax", "paid") for p in row.phrases)
        marks = [*_spoilt(row), *(_level_with(row, unread[page]) if is_named else ())]
        if (is_named or row.top < bottom) and any(_is_like(total.figure, m) for m in marks):
            yield row.cite
    for mark in unread[page]:
        is_placed = top <= mark.top < bottom and abs(mark.right - total.figure.right) < mark.size
        if is_placed and _is_like(total.figure, mark):
            yield min(rows or sums, key=lambda row: abs(row.top - mark.top)).cite


def _is_like(total: Span, mark: Word) -> bool:
    """It stands in the column of sums, and is as wide as a sum."""
    return overlap(total, mark) > 0 and _is_wide(mark)


def _is_wide(mark: Word) -> bool:
    return mark.right - mark.left > NARROWEST_SUM * mark.size


def _unclear(row: Row, unread: list[Word]) -> list[Word]:
    return [*_spoilt(row), *_level_with(row, unread)]


def _spoilt(row: Row) -> Iterator[Word]:
    """The words that are nearly numbers, such as 1O.00."""
    read = [word for figure in row.figures for word in figure.words]
    for word in row.words:
        is_doubtful = not is_sure(word) and _LIKE_A_NUMBER.fullmatch(word.text)
        if (is_doubtful or _LIKE_MONEY.fullmatch(word.text)) and word not in read:
            yield word


def _possible_zeros(row: Row) -> list[Word]:
    """The words that look like a zero and stand alone, and those that are doubtful."""
    alone = [p.words[0] for p in row.phrases if set(p.text) <= set("OoQD0.,;: ")]
    return [*alone, *(word for word in row.words if not is_sure(word))]


def _level_with(row: Row, marks: list[Word]) -> list[Word]:
    return [mark for mark in marks if row.top < (mark.top + mark.bottom) / 2 < row.bottom]


def _is_in(columns: Sequence[Column], spans: Sequence[Span]) -> bool:
    return any(column.holds(span) for column in columns for span in spans)
