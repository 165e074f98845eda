"""Cuts an invoice into tables, and lets the arithmetic choose each one's layout.

Headings say which columns may play which part. Among those, the layout under which most rows hold
is taken, and it is taken before any total is looked at: a total that fails is a finding, and not a
reason to look for another reading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

from ..numbers import Mark
from .arithmetic import rounds_to
from .columns import Column, find_columns
from .figures import Figure
from .headers import LIKELY, MAYBE, NAMED, Header, find_headers
from .items import Item, Layout, read_items
from .rows import Row

SAMPLE_ROWS = 40
MAX_COLUMNS = 24
MAX_LAYOUTS = 60
ENDS_ITEMS = frozenset({"total", "subtotal", "due", "carry"})


class Undecidable(Exception):
    """Two layouts hold equally well, and give different lines."""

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
    if headers and not any(table.layout for table in tables):
        # What looked like a header may have been something else.
        unheaded = _read(rows, [], mark)
        return (
            unheaded
            if any(table.items for table in unheaded)
            and not any(table.header and _sample(table.rows) for table in tables)
            else tables
        )
    return tables


def _read(rows: Sequence[Row], headers: list[Header], mark: Mark) -> list[Table]:
    tables: list[Table] = []
    last: Layout | None = None
    for header, body in _stretches(rows, headers):
        if header:
            candidates = _headed_layouts(body, header)
        elif last:
            candidates = [last]
        else:
            candidates = [] if headers else _unheaded_layouts(body, mark)
        layout, items = _choose(body, candidates, mark)
        if last and not header and not any(item.working for item in items):
            # Columns may move from page to page, but they keep their order.
            moved = [each for each in _unheaded_layouts(body, mark) if _order(each) == _order(last)]
            if moved and len(_proving_rows(body, mark)) > 1:
                layout, items = _choose(body, moved, mark)
        tables.append(Table(body, header, layout, items))
        last = layout if items or (layout and not last) else last
    return tables


def _stretches(
    rows: Sequence[Row], headers: list[Header]
) -> Iterator[tuple[Header | None, list[Row]]]:
    starts = [0, *(header.end for header in headers)]
    ends = [*(header.start for header in headers), len(rows)]
    for header, start, end in zip([None, *headers], starts, ends, strict=True):
        for _, on_page in groupby(rows[start:end], key=lambda row: row.cite.page):
            body = list(on_page)
            yield header, body
            if _sample(body):  # A header may be left alone at the foot of a page.
                header = None


def _order(layout: Layout) -> bool:
    return layout.qty is not None and layout.qty.left < layout.price.left


def _sample(body: Sequence[Row]) -> list[Row]:
    """The first rows that look like items, up to a row that names a total."""
    sample = []
    for row in body:
        count = sum(figure.alone for figure in row.numbers)
        if count < 3 and any(p.tags & ENDS_ITEMS and len(p.words) < 6 for p in row.phrases):
            if sample and row.numbers:
                break
        elif count >= 2:
            sample.append(row)
    return sample[:SAMPLE_ROWS]


def _headed_layouts(body: Sequence[Row], header: Header) -> list[Layout]:
    sample = _sample(body) or [row for row in body if row.numbers][:1]
    columns = find_columns(sample, header.headings[:MAX_COLUMNS])[: 2 * MAX_COLUMNS]
    layouts = _allowed(columns)
    if not any(column.fit("qty") and _has_numbers(column) for column in columns):
        layouts += [
            Layout(columns, None, price, amount)
            for price, amount in permutations(columns, 2)
            if price.fit("price") >= NAMED <= amount.fit("amount")
            and price.left < amount.left
            and not any(column.fit("qty") > MAYBE for column in columns)
        ]
    return layouts


def _has_numbers(column: Column) -> bool:
    return any(not figure.percent for figure in column.figures)


def _allowed(columns: list[Column]) -> list[Layout]:
    """A column that is named for a part leaves no room for one that is not."""

    def fittest(role: str, among: list[Column], enough: int = 9) -> list[Column]:
        able = [
            c
            for c in among
            if c.fit(role) and (_has_numbers(c) or not c.figures and c.fit(role) >= NAMED)
        ]
        if role == "price":
            able = [c for c in able if not c.tags & {"list", "without"} or "tax" in c.tags] or able
        able = (
            [c for c in able if c.figures]
            if any(c.figures and c.fit(role) > MAYBE for c in able)
            else able
        )
        best = min(enough, max((column.fit(role) for column in able), default=0))
        return [column for column in able if column.fit(role) >= best]

    layouts = [
        Layout(columns, qty, price, amount)
        for amount in fittest("amount", columns, enough=LIKELY)
        for qty in fittest("qty", [c for c in columns if c is not amount])
        for price in fittest("price", [c for c in columns if c not in (amount, qty)], enough=NAMED)
        if qty.left < amount.left > price.left
    ]
    # Where a table prints both, the figures without tax are the ones that are compared.
    net = [each for each in layouts if "gross" not in each.price.tags | each.amount.tags]
    if (
        any("net" in each.amount.tags or "net" in each.price.tags for each in net)
        and any("gross" in c.tags and c.fit("amount") for c in columns)
        and any("gross" in c.tags and c.fit("price") >= NAMED for c in columns)
    ):
        return net[:MAX_LAYOUTS]
    return layouts[:MAX_LAYOUTS]


def _proving_rows(body: Sequence[Row], mark: Mark) -> list[Row]:
    found = []
    for row in body:
        alone = [figure for figure in row.figures if figure.alone][-8:]
        values = [figure.value(mark) for figure in alone if not figure.percent]
        shares = [1, *(1 - abs(figure.value(mark)) / 100 for figure in alone if figure.percent)]
        if any(
            amount and rounds_to(abs(one * other * share), abs(amount))
            for at, amount in enumerate(values)
            for one, other in permutations(values[:at], 2)
            for share in shares
        ):
            found.append(row)
            if len(found) == SAMPLE_ROWS:
                break
    return found


def _unheaded_layouts(body: Sequence[Row], mark: Mark) -> list[Layout]:
    columns = find_columns(_proving_rows(body, mark), [])
    numeric = [column for column in columns if _has_numbers(column)][-8:]
    counts = [figure.digits.lstrip("0") for figure in numeric[0].figures] if numeric else []
    if (
        len(numeric) > 3
        and numeric[0] is columns[0]
        and len(set(counts)) == len(counts)
        and all(map(str.isdigit, counts))
    ):
        numeric.pop(0)  # The lines' running numbers, of which the first would prove anything.
    layouts = [Layout(columns, *three) for three in permutations(numeric, 3)]
    return [
        each for each in layouts if each.qty and each.qty.left < each.amount.left > each.price.left
    ][: MAX_LAYOUTS * 2]


def _choose(
    body: Sequence[Row], layouts: list[Layout], mark: Mark
) -> tuple[Layout | None, list[Item]]:
    if not layouts:
        return None, []
    readings = [(layout, read_items(body, layout, mark)) for layout in layouts]
    ranked = sorted(readings, key=lambda reading: _merit(*reading), reverse=True)
    layout, items = ranked[0]
    for rival, others in ranked[1:]:
        swapped = (rival.qty, rival.price, rival.amount) == (
            layout.price,
            layout.qty,
            layout.amount,
        )
        if swapped and _merit(rival, others)[:3] == _merit(layout, items)[:3]:
            if any(item.working and item.qty != item.price for item in items):
                raise Undecidable(items)
    return layout, items


def _merit(layout: Layout, items: list[Item]) -> tuple[float, ...]:
    holding = [item for item in items if item.working]
    named = layout.price.fit("price") + (layout.qty.fit("qty") if layout.qty else 0)
    return (
        sum(item.qty is not None or layout.qty is None for item in holding),
        named,
        _looks_right(holding),
        -sum(bool(item.pending) for item in holding),
        "gross" not in layout.amount.tags,
        -sum(item.working.changes_used for item in holding if item.working),
        len(holding) or layout.amount.fit("amount"),
        -layout.amount.left,
        layout.price.left,
        layout.qty.left if layout.qty else 0,
    )


def _looks_right(items: list[Item]) -> int:
    """Arithmetic cannot tell a quantity from a price, but the way that they are printed can."""

    def is_like_the_amount(role: str) -> int:
        printed = [
            (item.figures[role], item.figures["amount"]) for item in items if role in item.figures
        ]
        if not printed:
            return 0
        with_currency = all(figure.currency for figure, _ in printed)
        with_unit = any(figure.unit[:1].isalpha() and not figure.currency for figure, _ in printed)
        with_cents = all(
            _decimals(figure) >= max(_decimals(amount), 1) for figure, amount in printed
        )
        return 4 * with_currency - 2 * with_unit + with_cents

    difference = is_like_the_amount("price") - is_like_the_amount("qty")
    return (difference > 0) - (difference < 0)


def _decimals(figure: Figure) -> int:
    _, separator, tail = figure.digits.replace(",", ".").rpartition(".")
    return len(tail) if separator and len(tail) != 3 else 0
