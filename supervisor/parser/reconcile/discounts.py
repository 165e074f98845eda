"""Spreads a discount on the whole invoice, or on the whole order, over the lines that it lowers.

List prices less 20% at the foot are the same as prices that are 20% lower. Each way of spreading
is tried, and the one under which most items have the order's price is kept.
"""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ..model import Line
from ..money import (
    MILLIONTH,
    ONE,
    ZERO,
    formula_of,
    listed_price,
    quantity_of,
    rounded,
    sum_of,
    total_of,
)
from .charge_names import kind_of
from .charges import is_discount
from .items import Item

# A discount is rounded, so the rate behind it may be a rounder one than the quotient.
RATE_STEPS = (Decimal("0.01"), Decimal("0.005"), Decimal("0.001"), Decimal("0.0001"))

Factors = dict[Item, Decimal]  # What is left of each item's price. An absent item keeps it all.


class _Totals(NamedTuple):
    billed: Decimal
    ordered: Decimal
    share: Decimal  # Of the ordered quantity, how much is billed.


def spread_discounts(
    items: list[Item], foot: list[Line], unit: Decimal
) -> tuple[list[Item], list[Line]]:
    """The items and the foot's lines, without the discounts that have gone into the prices."""
    given = [item for item in items if not item.ordered and is_discount(item.billed)]
    agreed = [item for item in items if not item.billed and is_discount(item.ordered)]
    at_foot = [line for line in foot if total_of(line) < 0]
    billed_off = sum_of([*at_foot, *(line for item in given for line in item.billed)])
    ordered_off = sum_of(line for item in agreed for line in item.ordered)
    if billed_off == ordered_off:
        return items, foot
    discounts = {*given, *agreed}
    goods = {item: _totals(item) for item in items if item not in discounts}
    billed, ordered = _best_way(goods, billed_off, ordered_off, at_foot, unit)
    for item, factor in billed.items():
        item.billed = [_lowered(line, factor, unit) for line in item.billed]
    for item, factor in ordered.items():
        item.ordered = [_lowered(line, factor, unit) for line in item.ordered]
    spent = {*(given if billed else ()), *(agreed if ordered else ())}
    charges = [line for line in foot if not billed or total_of(line) >= 0]
    return [item for item in items if item not in spent], charges


def _totals(item: Item) -> _Totals:
    billed, ordered = quantity_of(item.billed), quantity_of(item.ordered)
    share = billed / ordered if billed is not None and ordered else ONE
    return _Totals(_unrounded(item.billed), sum_of(item.ordered), share)


def _best_way(
    goods: dict[Item, _Totals],
    billed_off: Decimal,
    ordered_off: Decimal,
    at_foot: list[Line],
    unit: Decimal,
) -> tuple[Factors, Factors]:
    paired = {item: totals for item, totals in goods.items() if item.billed and item.ordered}

    def gaps(billed: Factors, ordered: Factors) -> dict[Item, Decimal]:
        """How much dearer each item is billed than it was ordered."""
        return {
            item: each.billed * billed.get(item, ONE)
            - each.ordered * ordered.get(item, ONE) * each.share
            for item, each in paired.items()
        }

    def misfit(way: tuple[Factors, Factors]) -> tuple[int, Decimal]:
        """How many items have another price than the order's, and how far off all are."""
        apart = [abs(gap) for gap in gaps(*way).values()]
        return sum(gap > unit for gap in apart), rounded(sum(apart, ZERO), MILLIONTH)

    billed_totals = {item: each.billed for item, each in goods.items() if item.billed}
    ordered_totals = {item: each.ordered for item, each in goods.items() if item.ordered}
    billed_ways = [*_ways(billed_totals, billed_off, unit), *_line_by_line(billed_totals, at_foot)]
    ordered_ways = list(_ways(ordered_totals, ordered_off, unit))
    # A discount may be on some items only, and those are then the ones that seem too dear.
    dearer = {item: billed_totals[item] for item, gap in gaps({}, {}).items() if gap > unit}
    billed_ways += [way for way in _ways(dearer, billed_off, unit) if not misfit((way, {}))[0]]
    ways = [(one, other) for one in billed_ways or [{}] for other in ordered_ways or [{}]]
    unspread: tuple[Factors, Factors] = ({}, {})
    # On a tie, two discounts are spread, since a part delivery gets a part of the agreed one.
    return min([*ways, unspread] if billed_off and ordered_off else [unspread, *ways], key=misfit)


def _ways(totals: dict[Item, Decimal], discount: Decimal, unit: Decimal) -> Iterator[Factors]:
    """Over all of these items, and over those that are not freight or another charge."""
    if not discount:
        return
    goods = {item: total for item, total in totals.items() if not _is_a_charge(item)}
    for lowered in [totals] if len(goods) == len(totals) else [totals, goods]:
        if (base := sum(lowered.values(), ZERO)) >= -discount:
            exact = -discount / base
            rounder = [round(exact / step) * step for step in RATE_STEPS]
            for rate in dict.fromkeys([*rounder, exact]):
                if abs(base * rate + discount) <= unit / 2:
                    yield dict.fromkeys(lowered, 1 - rate)


def _line_by_line(totals: dict[Item, Decimal], discounts: list[Line]) -> Iterator[Factors]:
    """For discounts that are printed on the lines, but taken off at the foot."""
    holders = {line.cite: item for item, total in totals.items() if total for line in item.billed}
    if discounts and all(discount.cite in holders for discount in discounts):
        factors: Factors = {}
        for discount in discounts:
            item = holders[discount.cite]
            factors[item] = factors.get(item, ONE) + total_of(discount) / totals[item]
        yield factors


def _is_a_charge(item: Item) -> bool:
    line = (item.ordered or item.billed)[0]
    return line.qty in (None, 1) and kind_of(line) is not None


def _unrounded(lines: list[Line]) -> Decimal:
    """What the lines come to, without the rounding of their amounts."""
    total = ZERO
    for line in lines:
        amount = total_of(line)
        listed = amount if line.qty is None else line.qty * listed_price(line)
        total += listed if rounded(listed, amount) == amount else amount
    return total


def _lowered(line: Line, factor: Decimal, unit: Decimal) -> Line:
    amount = rounded(_unrounded([line]) * factor, unit)
    off = rounded(total_of(line) - amount, unit)
    formula = f"{formula_of(line)} {'+' if off < 0 else '-'} {abs(off):f}"
    return replace(line, amount=amount, formula=formula) if off else line
