"""Tells which items are the invoice's lines, and which only look like them."""

from decimal import Decimal
from itertools import accumulate

from .entries import Entry, kind_of
from .items import Item
from .rows import Row

LONGEST_LABEL = 5  # In words. An item's name may well have "total" or "tax" in it.


def select_lines(items: list[Item], totals: list[Row]) -> list[Item]:
    """`totals` are the rows that name a total. What is left out is read as an entry."""
    lines: list[Item] = []
    running, sums = Decimal(0), {Decimal(0)}
    ends = sorted((row.cite.page, row.cite.ordinal) for row in totals)
    for item in items:
        at = (item.row.cite.page, item.row.cite.ordinal)
        last = lines[-1].row.cite if lines else None
        after_a_total = bool(last) and _any_between(ends, (last.page, last.ordinal), at)
        if _is_line(
            item, after_a_total, sums_the_above=bool(lines) and running - item.amount in sums
        ):
            lines.append(item)
            running += item.amount
            sums.add(running)
    return lines


def _any_between(
    places: list[tuple[int, int]], start: tuple[int, int], end: tuple[int, int]
) -> bool:
    from bisect import bisect

    at = bisect(places, start)
    return at < len(places) and places[at] < end


def _is_line(item: Item, after_a_total: bool, sums_the_above: bool) -> bool:
    kind = kind_of(item.tags) if len(item.label.split()) <= LONGEST_LABEL else "unknown"
    names_a_sum = kind == "carry" or (kind == "total" and bool(item.tags & {"total", "subtotal"}))
    if item.under_other_header or (names_a_sum and sums_the_above and item.amount):
        return False
    if item.qty is None:
        is_named = any(
            map(
                str.isalpha, " ".join(p.text for row in item.band for p in row.phrases if p.is_text)
            )
        )
        foreign = kind in ("tax", "total", "carry") or (
            after_a_total and kind not in ("unknown", "other")
        )
        lacks_quantity = (
            item.working is None
            and not item.figures["price"].alone
            or item.working is None
            and not after_a_total
            and False
        )
        return (
            is_named
            and not foreign
            and item.working is not None
            and not lacks_quantity
            and not (after_a_total and not item.amount)
        )
    if item.working and item.amount:
        return not (after_a_total and kind == "tax")
    stands_clear = all(figure.alone for figure in item.figures.values())
    if after_a_total or not item.working:
        return (
            kind in ("unknown", "other")
            or not after_a_total
            and kind in ("charge", "discount", "paid")
        ) and (
            stands_clear
            or not after_a_total
            and item.figures["amount"].alone
            and item.figures["price"].alone
        )
    return not names_a_sum


def without_groups(lines: list[Item]) -> list[Item]:
    """Leave out each row that only sums two or more of the lines next to it."""
    sums = [Decimal(0), *accumulate(line.amount for line in lines)]
    kept, start, at = [], 0, 0
    first_at = {}
    for index, value in enumerate(sums):
        first_at.setdefault(value, index)
    while at < len(lines):
        line = lines[at]
        is_lump = line.qty in (None, 1) and line.amount
        members_below = first_at.get(sums[at + 1] + line.amount, 0) - at - 1
        if is_lump and at - start >= 2 and sums[at] - sums[start] == line.amount:
            start = at + 1
        elif is_lump and at == start and members_below >= 2:
            kept += lines[at + 1 : at + 1 + members_below]
            at += members_below
            start = at + 1
        else:
            kept.append(line)
        at += 1
    return kept
