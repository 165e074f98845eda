"""Pairs freight, other charges and discounts with the order's rows for them.

On the invoice each may be an item of the table, or stand at the foot, under the table.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from ..model import Line
from ..money import sum_of
from .charge_names import kind_of, likely_kind_of
from .items import Item, fold

# Any name of one of these kinds means the same thing. Two fees or two surcharges need not.
INTERCHANGEABLE = frozenset(
    {"freight", "packaging", "handling", "insurance", "customs", "discount"}
)
_CLOSING_RATE = re.compile(r"(?<=[^\W\d])\(?\d\d?(?:[.,]\d\d?)?%\)?$")


def pair_charges(items: list[Item], foot: list[Line]) -> tuple[list[Item], list[Line]]:
    """The items that remain, and what stands at the foot with no row of the order to cover it."""
    at_foot = [Item("", [line], billed_at_foot=True) for line in foot]
    in_table = [item for item in items if not item.ordered and kind_of(item.billed[0])]
    if at_foot or in_table:
        unbilled = [item for item in items if not item.billed]
        _pair_by_name(at_foot, unbilled)
        _pair_by_amount([*in_table, *at_foot], unbilled)
        _pair_by_kind([*in_table, *at_foot], [item for item in items if item.ordered])
    remaining = [item for item in items if (item.billed or item.ordered) and not _is_free(item)]
    return remaining, [line for charge in at_foot for line in charge.billed]


def is_charge(item: Item) -> bool:
    """Whether it is compared by its total alone, so that a smaller one is billing less."""
    if item.billed_at_foot:
        return True
    if not _are_single([*item.billed, *item.ordered]):
        return False
    return kind_of(item.ordered[0]) not in (None, "installation")


def is_discount(lines: list[Line]) -> bool:
    first = lines[0]
    is_a_bare_sum = first.qty is None and not first.sku
    return sum_of(lines) < 0 and (is_a_bare_sum or likely_kind_of(first) == "discount")


def _pair_by_name(charges: list[Item], unbilled: list[Item]) -> None:
    """A name may be repeated, and its charges are then summed."""
    rows = _index(unbilled, lambda row: {_label(row.sku), _label(row.description)} - {""})
    for charge in charges:
        if named := rows.get(_label(charge.description)):
            _enter(charge, named[-1], "description")


def _pair_by_amount(charges: list[Item], unbilled: list[Item]) -> None:
    """An equal amount of the same kind. It vouches for one charge only."""

    def keys(row: Item) -> list[Hashable]:
        lines = row.ordered
        # `Freight Hamburg-Oslo` could be goods by its words, but goods would have a code.
        likely = likely_kind_of(lines[0]) if _are_single(lines) and not row.sku else None
        return [] if row.billed else [(_kind(lines) or likely, sum_of(lines))]

    rows = _index(unbilled, keys)
    for charge in charges:
        kind = _kind(charge.billed) if charge.billed else None
        if kind and (equal := rows.get((kind, sum_of(charge.billed)))):
            _enter(charge, equal.pop(), "amount")


def _pair_by_kind(charges: list[Item], ordered: list[Item]) -> None:
    """All that is left of one kind is set against all that the order has left of it."""
    left = [(each, _kind(each.billed)) for each in charges if each.billed]
    left = [(each, kind) for each, kind in left if kind in INTERCHANGEABLE]
    if not left:
        return
    rows = _index(ordered, lambda row: [_kind(row.ordered)] if _are_single(row.ordered) else [])
    for charge, kind in left:
        if of_kind := rows.get(kind):
            *others, first = [row for row in of_kind if not row.billed] or of_kind[-1:]
            for other in reversed(others):
                first.ordered += other.ordered
                other.ordered = []
            rows[kind] = [first]
            _enter(charge, first, "description")


def _enter(charge: Item, row: Item, how: str) -> None:
    row.billed += charge.billed
    row.billed_at_foot |= charge.billed_at_foot
    row.matched_by = row.matched_by or how
    charge.billed = []


def _index(
    rows: list[Item], keys_of: Callable[[Item], Iterable[Hashable]]
) -> dict[Hashable, list[Item]]:
    """Under each key the rows stand last first, so that `pop` gives the first."""
    index: dict[Hashable, list[Item]] = defaultdict(list)
    for row in reversed(rows):
        for key in keys_of(row):
            index[key].append(row)
    return index


def _kind(lines: list[Line]) -> str | None:
    if is_discount(lines):
        return "discount"
    kind = kind_of(lines[0])
    return None if kind == "discount" else kind


def _is_free(item: Item) -> bool:
    """Free delivery that only one source mentions is no difference between them."""
    if item.billed and item.ordered:
        return False
    lines = item.billed or item.ordered
    return not sum_of(lines) and kind_of(lines[0]) is not None


def _are_single(lines: list[Line]) -> bool:
    return all(line.qty in (None, 1) for line in lines)


def _label(text: str | None) -> str:
    """Without a rate at its end, so that "Markup 15%" is the order's "Markup"."""
    return _CLOSING_RATE.sub("", fold(text).rstrip(":."))
