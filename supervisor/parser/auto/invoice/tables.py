"""Cuts an invoice into tables, and lets the arithmetic choose each one's layout.

Headings say which columns may play which part. Among those, the layout under which most rows hold
is taken, and it is taken before any total is looked at: a total that fails is a finding, and not a
reason to look for another reading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..numbers import Mark
from .candidates import headed_layouts, sample_rows, unheaded_layouts
from .entries import kind_of
from .figures import Figure
from .headers import NAMED, Header, find_headers
from .items import read_items
from .layout import Item, Layout
from .rows import Row


class Undecidable(Exception):
    """Quantities and prices could be either way round."""

    def __init__(self, items: list[Item]) -> None:
        self.items = items


@dataclass(frozen=True)
class Table:
    """The rows from a header, or from the top of a page, to the next of either."""

    rows: Sequence[Row]
    header: Header | None
    layout: Layout | None
    items: list[Item]


def find_tables(rows: Sequence[Row], mark: Mark) -> list[Table]:
    headers = find_headers(rows)
    tables = _read(rows, headers, mark)
    if headers and not any(table.header and sample_rows(table.rows) for table in tables):
        return _read(rows, [], mark)  # What looked like a header heads nothing.
    return tables


def _read(rows: Sequence[Row], headers: list[Header], mark: Mark) -> list[Table]:
    tables: list[Table] = []
    last: Layout | None = None
    for header, body in stretches(rows, headers):
        if header:
            layout, items = _choose(body, headed_layouts(body, header), mark)
        elif last:
            layout, items = _go_on(body, last, mark)
        else:
            layout, items = _choose(body, [] if headers else unheaded_layouts(body, mark), mark)
        tables.append(Table(body, header, layout, items))
        last = layout if items else last or layout
    return tables


def stretches(
    rows: Sequence[Row], headers: list[Header], *, priced: bool = True
) -> Iterator[tuple[Header | None, list[Row]]]:
    starts = [0, *(header.end for header in headers)]
    ends = [*(header.start for header in headers), len(rows)]
    for header, start, end in zip([None, *headers], starts, ends, strict=True):
        for _, on_page in groupby(rows[start:end], key=lambda row: row.cite.page):
            yield header, (body := list(on_page))
            # Otherwise the header was left alone at the foot of a page.
            if any(row.numbers for row in body) and (not priced or sample_rows(body)):
                header = None


def _go_on(body: Sequence[Row], last: Layout, mark: Mark) -> tuple[Layout | None, list[Item]]:
    """On a page without a header the columns may have moved, but they keep their order."""

    def qty_comes_first(layout: Layout) -> bool:
        return layout.qty is not None and layout.qty.left < layout.price.left

    items = read_items(body, last, mark)
    if items and all(item.working for item in items):
        return last, items
    layouts = unheaded_layouts(body, mark)
    moved = [each for each in layouts if qty_comes_first(each) == qty_comes_first(last)]
    layout, others = _choose(body, moved, mark)
    # One row that multiplies may be chance, unless it stands where the table would go on.
    above = body[: body.index(others[0].row)] if others else body
    is_at_the_top = not any(row.numbers and _names_a_total(row) for row in above)
    is_better = _holding(others) > max(2 * _holding(items), 0 if is_at_the_top else 1)
    return (layout, others) if is_better else (last, items)


def _names_a_total(row: Row) -> bool:
    return any(kind_of(phrase.text) in ("total", "tax") for phrase in row.phrases)


def _choose(
    body: Sequence[Row], layouts: list[Layout], mark: Mark
) -> tuple[Layout | None, list[Item]]:
    readings = [(layout, read_items(body, layout, mark)) for layout in layouts]
    if len(readings) < 2:
        return readings[0] if readings else (None, [])
    (layout, items), *rivals = sorted(readings, key=lambda each: _merit(*each), reverse=True)
    for rival, others in rivals:
        swapped = rival.qty is layout.price and rival.price is layout.qty
        swapped = swapped and rival.amount is layout.amount
        matters = any(item.working and item.qty != item.price for item in items)
        if swapped and matters and _evidence(rival, others) == _evidence(layout, items):
            raise Undecidable(items)
    return layout, items


def _holding(items: list[Item]) -> int:
    complete = (item for item in items if item.qty is not None or not item.layout.qty)
    return sum(bool(item.working) for item in complete)


def _evidence(layout: Layout, items: list[Item]) -> tuple[int, ...]:
    named = min(layout.price.fit("price"), NAMED) + (layout.qty.fit("qty") if layout.qty else 0)
    holding = [item for item in items if item.working and item.qty is not None]
    looks = _priciness(holding, "price") - _priciness(holding, "qty") if holding else 0
    return _holding(items), named, (looks > 0) - (looks < 0)


def _merit(layout: Layout, items: list[Item]) -> tuple[float, ...]:
    """After the evidence: amounts net of discounts and of tax, and prices net of discounts."""
    return (
        *_evidence(layout, items),
        -sum(bool(item.pending) for item in items),
        -sum(bool(item.working.tax) for item in items if item.working),
        -sum(item.working.rounded_price for item in items if item.working),
        "gross" not in layout.amount.tags,
        -sum(len(item.working.changes) for item in items if item.working),
        layout.price.fit("price"),
        0 if _holding(items) else layout.amount.fit("amount"),
        -layout.amount.left,
        layout.price.left,
        layout.qty.left if layout.qty else 0,
    )


def _priciness(items: list[Item], role: str) -> int:
    """Arithmetic cannot tell a quantity from a price, but the way that they are printed can."""
    printed = [(item.figures[role], item.figures["amount"]) for item in items]
    # A sign that the amounts lack may be the next column's, set at the far left of its cell.
    with_currency = all(figure.currency and amount.currency for figure, amount in printed)
    with_unit = any(figure.unit[:1].isalpha() and not figure.currency for figure, _ in printed)
    with_cents = all(_decimals(figure) >= _decimals(amount) > 0 for figure, amount in printed)
    all_ones = all(figure.value(".") == 1 for figure, _ in printed)
    unheaded = (item for item in items if item.layout.amount.heading is None)
    before_a_unit = any(_stands_before_a_unit(item.figures[role], item.row) for item in unheaded)
    return 4 * with_currency - 2 * with_unit + with_cents - 2 * all_ones - before_a_unit


def _stands_before_a_unit(figure: Figure, row: Row) -> bool:
    following = next((word for word in row.words if word.left >= figure.right), None)
    return bool(following and following.text.islower() and len(following.text) <= 3)


def _decimals(figure: Figure) -> int:
    _, separator, tail = figure.digits.replace(",", ".").rpartition(".")
    return len(tail) if separator and len(tail) != 3 else 0
