"""Reads a table that prints no prices. Only its total can then prove its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from ..bill.arithmetic import PLAIN, Working
from ..numbers import Mark
from .columns import Column, find_columns
from .entries import has_unknown_words, kind_of_name
from .figures import Figure
from .grids import grid_headed_by
from .headers import LIKELY, NAMED, Header, find_headers
from .layout import Item, Layout, figure_in
from .line_tax import read_tax
from .rows import Phrase, Row, overlap
from .tables import Table, stretches

SAMPLE_ROWS, SECTION_ROWS = 40, 200
ALIGNED, DAY_GAP = 4, 8  # Points.
# Under these headings, a number is neither a quantity nor a price.
NO_FACTORS = frozenset({"tax", "gross", "position", "sku", "gtin", "other", "item", "description"})


def find_lump_tables(rows: Sequence[Row], mark: Mark) -> list[Table]:
    tables, layout = [], None
    for header, body in stretches(rows, find_headers(rows, with_prices=False), priced=False):
        layout = _layout(body, header) if header else layout
        tables.append(Table(body, header, layout, _with_sums(body, layout, mark) if layout else []))
    items = set(_items([item for table in tables for item in table.items]))
    return [replace(table, items=[i for i in table.items if i in items]) for table in tables]


def _with_sums(body: Sequence[Row], layout: Layout, mark: Mark) -> list[Item]:
    amounts = ((row, figure_in(row, layout.amount)) for row in takewhile(_is_no_heading, body))
    return [amount_only(row, each, layout, mark) for row, each in amounts if each and each.alone]


def amount_only(row: Row, amount: Figure, layout: Layout, mark: Mark) -> Item:
    value = amount.value(mark)
    item = Item(row, [row], layout, {"amount": amount}, None, value, value, PLAIN)
    if layout.price is layout.amount and layout.qty and (qty := figure_in(row, layout.qty)):
        item.figures["qty"], item.qty = qty, qty.value(mark)
        item.working = Working(base=item.qty) if item.qty else None
    read_tax(item, mark)
    return item


def _is_no_heading(row: Row) -> bool:
    """Of a tax table, or of totals that are set side by side."""
    return grid_headed_by(row) is None


def _labels(row: Row) -> list[Phrase]:
    """Also one that begins with a rate, as "19% VAT" does."""
    return [p for p in row.phrases if p.is_text or (p.figures[0].percent and "tax" in p.tags)]


def _kind(row: Row) -> str:
    kind = kind_of_name(" ".join(phrase.text for phrase in _labels(row)))
    return "unknown" if kind == "other" else kind


def _layout(body: Sequence[Row], header: Header) -> Layout | None:
    """None if a column of numbers is not understood, as it could be a quantity or a price."""
    sample: list[Row] = []
    for row in takewhile(_is_no_heading, body):
        if not any(figure.alone for figure in row.numbers):
            continue
        is_aligned = not sample or _begin_alike(row, sample[0])
        if len(sample) == SAMPLE_ROWS or (not is_aligned and _kind(row) in ("total", "tax")):
            break
        if not sample or (is_aligned and _kind(row) != "tax"):
            sample.append(row)
    columns = find_columns(sample, header.headings)
    numeric = [c for c in columns if c.has_numbers]
    amounts = [c for c in numeric if c.fit("amount") >= LIKELY]
    amount = min(reversed(amounts), key=lambda column: "gross" in column.tags, default=None)
    qty = next((c for c in numeric if c.fit("qty") >= NAMED and c is not amount), None)
    prices = [column for column in columns if column is not amount and column.fit("price") >= NAMED]
    if amount is None or (prices and (qty or not _are_left_blank(prices, sample[0]))):
        return None
    # With nothing but quantities of 1, a column of prices adds up to the total too.
    if qty and amount.fit("amount") < NAMED and all(f.value(".") == 1 for f in qty.figures):
        return None
    others = (column for column in numeric if column not in (amount, qty))
    is_understood = all(_holds_no_factor(column, columns) for column in others)
    return Layout(columns, qty, amount, amount) if is_understood else None


def _are_left_blank(prices: Sequence[Column], first: Row) -> bool:
    """As on a form for one lump sum. The first row must not be the total of lines that are lost."""
    return not any(column.support for column in prices) and all(
        label.right < prices[0].left and kind_of_name(label.text) not in ("total", "tax", "carry")
        for label in _labels(first)
    )


def _holds_no_factor(column: Column, columns: Sequence[Column]) -> bool:
    is_a_price = column.fit("price") >= NAMED or column.fit("qty") >= LIKELY
    is_known = column.tags & NO_FACTORS
    # The day of a date stands apart from its month.
    is_a_day = any("other" in c.tags and abs(c.left - column.right) < DAY_GAP for c in columns)
    return not is_a_price and (bool(is_known) or column is columns[0] or is_a_day)


def _items(rows: list[Item]) -> Iterator[Item]:
    """Those that are items, up to the table's end."""
    items: list[Item] = []
    running, starts, subtotal = Decimal(0), {Decimal(0)}, None
    for at, item in enumerate(rows):
        kind = _kind(item.row)
        sample = items[:SAMPLE_ROWS]
        is_aligned = not items or any(_begin_alike(item.row, each.row) for each in sample)
        sums_the_above = bool(items) and running - item.amount in starts
        follows_a_page = not items and item.row.cite.page > 1
        if (sums_the_above or follows_a_page) and "freight_or_carry" in item.tags:
            kind = "carry"
        if closing := items and _closing_kind(item, sample):
            if closing == "charge":
                return
            kind, is_aligned = closing, False
        is_named = has_unknown_words(item.label) or item.qty is not None
        if is_aligned and is_named and not sums_the_above and kind in ("total", "carry", "paid"):
            kind = "unknown"  # Such as "Total care soap".
        elif item.qty is not None and is_aligned and kind not in ("total", "carry"):
            kind = "unknown"
        if kind == "carry" or (kind == "discount" and items and not subtotal):
            continue
        is_unnamed_sum = sums_the_above and item.qty is None and (items[1:] or not is_aligned)
        if kind == "total" or is_unnamed_sum:
            subtotal = item.row if items else None
            starts.add(running)
        elif not items or (
            kind in ("unknown", "charge") and _goes_on(item, is_aligned, subtotal, rows[at + 1 :])
        ):
            items.append(item)
            running += item.amount
            yield item
        else:
            return


def _closing_kind(item: Item, items: Sequence[Item]) -> str | None:
    """Of a label close to the amount, where a note such as a bank account stands on its left."""
    texts = [p for p in _labels(item.row) if p.left < item.layout.amount.left]
    if len(texts) < 2:
        return None
    label, kind = texts[-1], kind_of_name(texts[-1].text)
    is_a_cell = any(overlap(label, phrase) > 0 for each in items for phrase in _labels(each.row))
    return None if is_a_cell or kind in ("unknown", "other") else kind


def _goes_on(item: Item, is_aligned: bool, subtotal: Row | None, later: list[Item]) -> bool:
    """After a subtotal, a row is an item only if the subtotal of its own section follows."""
    is_indented = item.row.words[0].left > item.layout.left / 2
    if not is_aligned and (_kind(item.row) == "charge" or is_indented):
        return False
    return subtotal is None or any(
        each.row.words[0].text == subtotal.words[0].text and has_unknown_words(each.label)
        for each in later[:SECTION_ROWS]
    )


def _begin_alike(one: Row, other: Row) -> bool:
    lefts = [phrase.left for phrase in other.phrases if phrase.is_text]
    return any(abs(one.words[0].left - left) < ALIGNED for left in (other.words[0].left, *lefts))
