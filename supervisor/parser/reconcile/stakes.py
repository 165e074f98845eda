"""How much of one item is overbilled, and how much of it is not billed.

Overbilled is the excess price on the quantity billed, plus the excess quantity. Not billed is the
missing quantity at the order's price. A lower price is in neither.
"""

from bisect import bisect_left
from collections import defaultdict
from decimal import Decimal, localcontext
from typing import NamedTuple

from ..money import ROUNDING, ZERO


class Stakes(NamedTuple):
    overbilled: Decimal = ZERO
    not_billed: Decimal = ZERO


def of_totals(excess: Decimal, *, less_is_unbilled: bool) -> Stakes:
    return Stakes(max(excess, ZERO), max(-excess, ZERO) if less_is_unbilled else ZERO)


def of_quantities(billed: dict[Decimal, Decimal], ordered: dict[Decimal, Decimal]) -> Stakes:
    """Each side gives its quantity at each price. What is at equal prices cancels out first."""
    with localcontext(ROUNDING):
        billed, ordered = _without_returns(billed), _without_returns(ordered)
        surplus = {p: gap for p, qty in billed.items() if (gap := qty - ordered.get(p, 0)) > 0}
        missing = {p: gap for p, qty in ordered.items() if (gap := qty - billed.get(p, 0)) > 0}
        overbilled, open_prices = ZERO, sorted(missing)
        for price, qty in sorted(surplus.items(), reverse=True):
            while qty and open_prices:
                at = _nearest(open_prices, price)
                agreed = open_prices[at]
                covered = min(qty, missing[agreed])
                overbilled += covered * max(price - agreed, ZERO)
                qty, missing[agreed] = qty - covered, missing[agreed] - covered
                if not missing[agreed]:
                    del open_prices[at]
            overbilled += qty * max(price, ZERO)
        values = [price * qty for price, qty in missing.items()]
        # A rebate that was agreed and not given is money that is asked for in excess.
        withheld = -sum((value for value in values if value < 0), ZERO)
        return Stakes(overbilled + withheld, sum((value for value in values if value > 0), ZERO))


def _without_returns(quantities: dict[Decimal, Decimal]) -> dict[Decimal, Decimal]:
    """A negative quantity is worth the same as a positive one at the negative price."""
    positive: dict[Decimal, Decimal] = defaultdict(Decimal)
    for price, qty in quantities.items():
        positive[-price if qty < 0 else price] += abs(qty)
    return positive


def _nearest(prices: list[Decimal], price: Decimal) -> int:
    above = bisect_left(prices, price)
    beside = range(max(above - 1, 0), min(above + 1, len(prices)))
    return min(beside, key=lambda at: abs(prices[at] - price))
