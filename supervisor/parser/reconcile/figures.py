"""What each side's lines for one key come to, and whether the two sides agree."""

from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ..model import Cite, Line, Row, Side, Status
from ..money import ONE, ZERO, formula_of, listed_price, quantity_of, rounded, sum_of, total_of
from . import stakes
from .charges import is_charge
from .items import Item
from .prices import net_prices
from .stakes import Stakes

# A line's price and quantity. Where an item is compared by its total, a line is one of its total.
Figures = tuple[Decimal, Decimal]
Quantities = dict[Decimal, Decimal]  # By price.


class _Outcome(NamedTuple):
    differences: tuple[str, ...] = ()
    outstanding: bool = False
    stakes: Stakes = Stakes()


def compare_figures(item: Item, unit: Decimal) -> Row:
    """`unit` is the currency's smallest, to which each sum is rounded."""
    billed, ordered = _side(item.billed, unit), _side(item.ordered, unit)
    status: Status
    delta = None
    if billed and ordered:
        outcome, billed_lines, ordered_lines = _compare(item, billed, ordered, unit)
        status = "different" if outcome.differences else "match"
        delta = billed.total - ordered.total + 0  # Adding 0 mends a -0.
        if outcome.differences and len(item.billed) + len(item.ordered) > 2:
            billed = replace(billed, differing=_differing(billed, billed_lines, ordered_lines))
            ordered = replace(ordered, differing=_differing(ordered, ordered_lines, billed_lines))
    elif billed:
        status = "only_in_invoice"
        outcome = _Outcome(stakes=stakes.of_totals(billed.total, less_is_unbilled=False))
    else:
        assert ordered
        status = "only_in_order"
        at_stake = stakes.of_totals(-ordered.total, less_is_unbilled=True)
        outcome = _Outcome((), ordered.total >= 0, at_stake)
    return Row(
        item.key,
        item.matched_by,
        status,
        outcome.differences,
        billed,
        ordered,
        delta,
        item.hint,
        item.description if item.sku else None,
        outcome.outstanding,
        rounded(outcome.stakes.overbilled, unit),
        rounded(outcome.stakes.not_billed, unit),
        item.confirm,
    )


def _side(lines: list[Line], unit: Decimal) -> Side | None:
    if not lines:
        return None
    qty = quantity_of(lines)
    one_price = len({(line.unit_price, line.price_base or 1) for line in lines}) == 1
    summed_lumps = len(lines) > 1 and qty is None
    is_printed = qty is None or all(line.price_is_printed for line in lines)
    return Side(
        qty,
        lines[0].unit_price if one_price and is_printed and not summed_lumps else None,
        rounded(sum_of(lines), unit),
        " + ".join(map(formula_of, lines)),
        tuple(line.cite for line in lines),
    )


def _compare(
    item: Item, billed: Side, ordered: Side, unit: Decimal
) -> tuple[_Outcome, list[Figures], list[Figures]]:
    """The outcome, with the figures of the billed and of the ordered lines that it rests on."""
    sides = item.billed, item.ordered
    if not any(has_no_price(line) for lines in sides for line in lines):
        billed_lines, ordered_lines = (
            [(price, line.qty or ZERO) for price, line in zip(prices, lines, strict=True)]
            for prices, lines in zip(net_prices(item, unit), sides, strict=True)
        )
        billed_at, ordered_at = map(_quantities_by_price, (billed_lines, ordered_lines))
        outcome = _by_quantities(item, billed, ordered, billed_at, ordered_at)
        if not outcome.differences or not is_charge(item):
            return outcome, billed_lines, ordered_lines
    billed_lines, ordered_lines = ([(total_of(line), ONE) for line in lines] for lines in sides)
    return _by_totals(item, billed, ordered), billed_lines, ordered_lines


def has_no_price(line: Line) -> bool:
    """A lump sum, or an amount that is asked for none of the item."""
    return line.qty is None or (not line.qty and bool(line.amount))


def _by_totals(item: Item, billed: Side, ordered: Side) -> _Outcome:
    if billed.total == ordered.total:
        return _Outcome()
    # A smaller charge is billing less, but any other smaller lump sum is another price.
    is_less = 0 <= billed.total < ordered.total and is_charge(item)
    at_stake = stakes.of_totals(billed.total - ordered.total, less_is_unbilled=is_less)
    return _Outcome(("total",), is_less, at_stake)


def _by_quantities(
    item: Item, billed: Side, ordered: Side, billed_at: Quantities, ordered_at: Quantities
) -> _Outcome:
    billed_qty, ordered_qty = billed.qty or ZERO, ordered.qty or ZERO
    same_qty = billed_qty == ordered_qty
    gaps = [billed_at.get(price, 0) - ordered_at.get(price, 0) for price in billed_at | ordered_at]
    if same_qty and not any(gaps):
        return _Outcome()  # The same goods at the same prices: all that can differ is rounding.
    is_new_price = any(price not in ordered_at for price, qty in billed_at.items() if qty and price)
    # Free goods on top of the order are a matter of quantity. In place of paid ones, of price.
    other_price = is_new_price or min(gaps) < 0 < max(gaps)
    if same_qty and len({*map(listed_price, [*item.billed, *item.ordered])}) == 1:
        other_price = False  # A discount differs, which shows in the total.
    found = {"qty": not same_qty, "unit_price": other_price, "total": billed.total != ordered.total}
    differences = tuple(name for name, differs in found.items() if differs)
    if not differences:
        return _Outcome()
    at_stake = stakes.of_quantities(billed_at, ordered_at)
    is_less = 0 <= billed_qty < ordered_qty and 0 <= billed.total <= ordered.total
    return _Outcome(differences, is_less and not (other_price or at_stake.overbilled), at_stake)


def _quantities_by_price(lines: list[Figures]) -> Quantities:
    quantities: Quantities = defaultdict(Decimal)
    for price, qty in lines:
        quantities[price] += qty
    return quantities


def _differing(side: Side, own: list[Figures], others: list[Figures]) -> frozenset[Cite]:
    """The lines at a price that the other side lacks, or else those that it has no equal of."""
    own_at, others_at = _quantities_by_price(own), _quantities_by_price(others)
    if own_at.keys() != others_at.keys():
        priced = zip(side.cites, own, strict=True)
        return frozenset(cite for cite, (price, _) in priced if price not in others_at)
    equals, unequalled = Counter(others), set()
    for cite, (price, qty) in zip(side.cites, own, strict=True):
        equals[price, qty] -= 1
        if equals[price, qty] < 0 and own_at[price] != others_at[price]:
            unequalled.add(cite)
    # Where only the sum of the quantities differs, no one line is to blame.
    return frozenset(unequalled if len(unequalled) < len(own) else ())
