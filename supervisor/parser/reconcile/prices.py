"""What one unit costs on each line, so that prices which differ only by rounding are one price."""

from bisect import bisect_left
from decimal import Decimal
from typing import NamedTuple

from ..model import CENT, Line
from ..money import HALF_CENT, ROUNDING, ZERO, last_place, listed_price
from .items import Item

# A quotient that does not end is cut, which must not decide a price that is half a cent off.
DIVISION_ERROR = Decimal("1e-18")


class NetPrice(NamedTuple):
    """What one unit costs. Worked back from a rounded amount, it is known only to within `play`."""

    play: Decimal
    value: Decimal


def net_prices(item: Item, unit: Decimal) -> tuple[list[Decimal], list[Decimal]]:
    """The price after discounts of each billed line, and of each ordered line."""
    half_unit = unit / 2
    # An invoice may round to whole units. A spreadsheet's 90 is more likely 90.00.
    billed = [_net_price(line, Decimal("0.5"), half_unit) for line in item.billed]
    ordered = [_net_price(line, half_unit, half_unit) for line in item.ordered]
    standing_for = _unify({*billed, *ordered})
    return [standing_for[each] for each in billed], [standing_for[each] for each in ordered]


def _net_price(line: Line, coarsest_rounding: Decimal, half_unit: Decimal) -> NetPrice:
    if line.amount is not None and line.qty:
        listed = ROUNDING.divide(ROUNDING.multiply(line.qty, line.unit_price), line.price_base or 1)
        if error := abs(ROUNDING.subtract(listed, line.amount)):
            rounding = last_place(line.amount) / 2
            if not ROUNDING.remainder(line.amount, CENT):  # 23.3300 was rounded to the cent.
                rounding = max(rounding, HALF_CENT)
            if error > min(rounding, coarsest_rounding):
                play = ROUNDING.divide(min(rounding, half_unit), abs(line.qty))
                return NetPrice(play, ROUNDING.divide(line.amount, line.qty))
    return NetPrice(ZERO, listed_price(line))


def _unify(prices: set[NetPrice]) -> dict[NetPrice, Decimal]:
    """Let each price that has play stand for a better known one within its reach, if any."""
    known: list[NetPrice] = []  # By value.
    standing_for = {}
    for price in sorted(prices):
        at = bisect_left(known, price.value, key=lambda each: each.value)
        near = [each for each in known[max(at - 1, 0) : at + 1] if _may_be_equal(each, price)]
        if not near:
            known.insert(at, price)
        standing_for[price] = min(near or [price], key=lambda each: _apart(each, price)).value
    return standing_for


def _apart(one: NetPrice, other: NetPrice) -> Decimal:
    return abs(ROUNDING.subtract(one.value, other.value))


def _may_be_equal(better: NetPrice, price: NetPrice) -> bool:
    beyond = ROUNDING.subtract(_apart(better, price), ROUNDING.add(better.play, price.play))
    # The ranges of two amounts that are a whole cent apart touch, and those are not the same.
    if better.play:
        return beyond < -DIVISION_ERROR
    return beyond <= (DIVISION_ERROR if price.play else 0)
