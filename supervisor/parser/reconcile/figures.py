"""What each side's lines for one key come to, and whether the two sides agree."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from decimal import Context, Decimal
from typing import NamedTuple

from ..model import ARITHMETIC, Line, Row, Side, Status
from .pairing import Item

ZERO, CENT, HALF_CENT = Decimal(0), Decimal("0.01"), Decimal("0.005")
MILLIONTH = Decimal("0.000001")
# A price per unit need not end. Those are only compared, and equal quotients round alike.
ROUNDING = Context(prec=ARITHMETIC.prec)


class NetPrice(NamedTuple):
    """What one unit costs. Worked back from a rounded amount, it is known only to within `play`."""

    play: Decimal
    value: Decimal


def compare_figures(item: Item) -> Row:
    billed, ordered = _side(item.billed), _side(item.ordered)
    status: Status
    differences: tuple[str, ...] = ()
    delta = None
    if billed and ordered:
        differences = _differences(item, billed, ordered)
        status = "different" if differences else "match"
        delta = _as_money(billed.total - ordered.total)
        outstanding = "unit_price" not in differences and _is_less(billed, ordered)
    else:
        status = "only_in_invoice" if billed else "only_in_order"
        outstanding = ordered is not None and ordered.total >= 0
    row = Row(
        item.key,
        item.matched_by,
        status,
        differences,
        billed,
        ordered,
        delta,
        item.hint,
        item.description if item.sku else None,
        outstanding,
        confirm=item.confirm,
    )
    return replace(row, overbilled=max(ZERO, row.at_stake), not_billed=max(ZERO, -row.at_stake))


def total_of(line: Line) -> Decimal:
    """The printed amount, or else what the line's figures come to."""
    if line.amount is not None:
        return line.amount
    if line.qty is None:
        return line.unit_price
    total = line.qty * line.unit_price
    if line.price_base:
        total = ROUNDING.quantize(ROUNDING.divide(total, line.price_base), MILLIONTH)
    return _as_money(total)


def _as_money(amount: Decimal) -> Decimal:
    """The same number with two decimals, or with as many more as it needs."""
    cents = ROUNDING.quantize(amount, CENT)
    return (cents if cents == amount else amount.normalize()) + 0  # Adding 0 mends a -0.


def _side(lines: list[Line]) -> Side | None:
    if not lines:
        return None
    quantities = [line.qty for line in lines if line.qty is not None]
    one_price = len({(line.unit_price, line.price_base or 1) for line in lines}) == 1
    summed_lumps = len(lines) > 1 and len(quantities) < len(lines)
    return Side(
        sum(quantities, ZERO) if len(quantities) == len(lines) else None,
        lines[0].unit_price if one_price and not summed_lumps else None,
        sum(map(total_of, lines), ZERO),
        " + ".join(map(_formula, lines)),
        tuple(line.cite for line in lines),
    )


def _formula(line: Line) -> str:
    if line.formula:
        return line.formula
    if line.qty is None:
        return f"{total_of(line):f}"
    base = f" / {line.price_base:f}" if line.price_base and line.price_base != 1 else ""
    return f"{line.qty:f} * {line.unit_price:f}{base}"


def _is_less(billed: Side, ordered: Side) -> bool:
    if billed.qty is None or ordered.qty is None:
        return False  # A smaller lump sum is another price.
    return 0 <= billed.qty < ordered.qty and 0 <= billed.total <= ordered.total


def _differences(item: Item, billed: Side, ordered: Side) -> tuple[str, ...]:
    same_total = billed.total == ordered.total
    if billed.qty is None or ordered.qty is None:
        return () if same_total else ("total",)
    same_qty = billed.qty == ordered.qty
    billed_at, ordered_at = _quantities_by_price(item)
    gaps = [billed_at.get(price, 0) - ordered_at.get(price, 0) for price in billed_at | ordered_at]
    if same_qty and not any(gaps):
        return ()  # The same goods at the same prices: all that can differ is rounding.
    unknown_price = any(
        qty and price and price not in ordered_at for price, qty in billed_at.items()
    )
    # Free goods on top of the order are a matter of quantity. In place of paid ones, of price.
    other_price = unknown_price or min(gaps) < 0 < max(gaps)
    if same_qty and _is_one_listed_price([*item.billed, *item.ordered]):
        other_price = False  # A discount differs, which shows in the total.
    found = {"qty": not same_qty, "unit_price": other_price, "total": not same_total}
    return tuple(name for name, differs in found.items() if differs)


def _is_one_listed_price(lines: list[Line]) -> bool:
    return len(set(map(_listed_price, lines))) == 1


def _listed_price(line: Line) -> Decimal:
    return ROUNDING.divide(line.unit_price, line.price_base) if line.price_base else line.unit_price


def _net_price(line: Line, coarsest_rounding: Decimal) -> NetPrice:
    if line.amount is not None and line.qty:
        half_unit = Decimal(5).scaleb(int(line.amount.as_tuple().exponent) - 1)
        listed = ROUNDING.divide(line.qty * line.unit_price, line.price_base or 1)
        if abs(ROUNDING.subtract(listed, line.amount)) > min(half_unit, coarsest_rounding):
            play = ROUNDING.divide(min(half_unit, HALF_CENT), abs(line.qty))
            return NetPrice(play, ROUNDING.divide(line.amount, line.qty))
    return NetPrice(ZERO, _listed_price(line))


def _quantities_by_price(item: Item) -> list[dict[Decimal, Decimal]]:
    """For the invoice and for the order, how much there is at each net price."""
    # An invoice may round to whole units. A spreadsheet's 90 is more likely 90.00.
    sides = [
        [(_net_price(line, coarsest), line.qty or ZERO) for line in lines]
        for lines, coarsest in ((item.billed, Decimal("0.5")), (item.ordered, HALF_CENT))
    ]
    standing_for = _unify({price for side in sides for price, _ in side})
    quantities: list[dict[Decimal, Decimal]] = [defaultdict(Decimal) for _ in sides]
    for side, found in zip(sides, quantities, strict=True):
        for price, qty in side:
            found[standing_for[price]] += qty
    return quantities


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
    apart, reach = _apart(better, price), ROUNDING.add(better.play, price.play)
    # The ranges of two amounts that are a whole cent apart touch, and those are not the same.
    return apart < reach if better.play else apart <= reach
