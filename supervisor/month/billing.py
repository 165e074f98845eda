"""Holds one billed item against what is left of its order's lines, and against what has arrived."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from ..parser.model import Cite
from ..parser.money import ONE, ZERO, quantity_of, rounded, sum_of, total_of
from ..parser.reconcile.charge_names import kind_of
from ..parser.reconcile.charges import is_charge
from ..parser.reconcile.figures import has_no_price
from ..parser.reconcile.items import Item
from ..parser.reconcile.prices import net_prices
from .open_orders import OpenItem, OpenLine

QUANTITY_DECIMALS = 10  # A part of a lump sum, or of a pack, need not end.


class Share(NamedTuple):
    """So much of an order's line is billed, in that line's unit."""

    line: OpenLine
    qty: Decimal
    amount: Decimal


class Credited(NamedTuple):
    """A part of a credit note. With no item, it is money that belongs to no line of the order."""

    item: OpenItem | None
    qty: Decimal | None  # In the order's unit.
    amount: Decimal

    def opposite(self) -> "Credited":
        return Credited(self.item, self.qty and -self.qty, -self.amount)


@dataclass(eq=False)
class Fault:
    """Money that should not be paid now. A credit note may lower it."""

    code: str
    amount: Decimal
    shares: list[Share] = field(default_factory=list)  # Billed only if it is paid all the same.
    agreed: Decimal = ZERO  # For a price: what the same goods cost by the order.
    credited: Decimal = ZERO
    is_tolerated: bool = False

    @property
    def stands(self) -> bool:
        return not self.is_tolerated and (self.credited < self.amount or not self.credited)

    @property
    def at_stake(self) -> Decimal:
        return self.amount - self.credited if self.stands else ZERO


@dataclass(eq=False)
class Billing:
    """What one of an invoice's items bills, and what is wrong with that."""

    item: Item
    lines: list[OpenLine]  # One for each of `item.ordered`.
    shares: list[Share] = field(default_factory=list)  # What is right and has arrived.
    faults: list[Fault] = field(default_factory=list)
    rebate: Decimal = ZERO  # Money that is taken off this item, but not off its quantity.
    is_cheaper: bool = False
    is_by_total: bool = False
    # These are as they stood before this invoice, in the unit in which it is compared.
    left: Decimal = ZERO
    billed_before: Decimal = ZERO
    received: Decimal | None = None

    def add_fault(self, code: str, amount: Decimal, shares: list[Share], unit: Decimal) -> None:
        """Less than a coin is a rounding in a price, but a quantity has no tolerance."""
        if (amount := rounded(amount, unit)) > 0 or shares:
            self.faults.append(Fault(code, amount, shares))


def bill(
    item: Item,
    lines: list[OpenLine],
    credits: list[Credited],
    unit: Decimal,
    sections: Mapping[Cite, str],
) -> Billing:
    """This changes no order. The shares count as billed once the invoice has passed.

    `sections` has the order that each of the invoice's lines stands under, where it has several.
    """
    billing = Billing(item, lines)
    if not item.ordered:
        code = "unordered_charge" if kind_of(item.billed[0]) else "unordered_item"
        billing.add_fault(code, sum_of(item.billed), [], unit)
        return billing
    scales = [_scale(ours.qty, each) for ours, each in zip(item.ordered, lines, strict=True)]
    billing.left = sum((x.left * s for x, s in zip(lines, scales, strict=True)), ZERO)
    billing.billed_before = sum((x.billed * s for x, s in zip(lines, scales, strict=True)), ZERO)
    goods = {each.item for each in lines if each.item.received_unbilled is not None}
    if goods:
        billing.received = sum((each.received or ZERO for each in goods), ZERO) * scales[0]
    is_priced = all((line.qty or 0) > 0 and total_of(line) >= 0 for line in item.ordered)
    if is_priced and not any(map(has_no_price, item.billed)) and not is_charge(item):
        _by_quantities(billing, scales, credits, unit, sections)
    else:
        _by_total(billing, sum((each.amount for each in credits), ZERO), unit)
    return billing


def in_order_units(item: Item, first: OpenLine) -> Decimal | None:
    """How many of the order's units the item's billed lines come to."""
    qty = quantity_of(item.billed)
    return qty and _exact(qty / _scale(item.ordered[0].qty, first))


def _scale(compared: Decimal | None, line: OpenLine) -> Decimal:
    """An order's boxes may have been turned into pieces, to compare them with the invoice's."""
    return abs(compared) / line.ordered if compared else ONE


def _exact(qty: Decimal) -> Decimal:
    return Decimal(f"{round(qty, QUANTITY_DECIMALS).normalize():f}")


def _by_quantities(
    billing: Billing,
    scales: list[Decimal],
    credits: list[Credited],
    unit: Decimal,
    sections: Mapping[Cite, str],
) -> None:
    billed_prices, ordered_prices = net_prices(billing.item, unit)
    billed = _quantities_by_price(billing, billed_prices, scales[0], credits, unit)
    agreed = dict(zip(billing.lines, ordered_prices, strict=True))
    scale = dict(zip(billing.lines, scales, strict=True))
    left = {line: line.left for line in billing.lines}
    arrived = {line.item: line.item.received_unbilled for line in billing.lines}
    stated: dict[str | None, Decimal] = defaultdict(Decimal)  # By order.
    for each in billing.item.billed:
        stated[sections.get(each.cite)] += each.qty or ZERO
    awaited: list[Share] = []
    excess = value = held = ZERO

    # First comes what stands under a line's own order, then what has the line's very price. Of
    # equal lines, one that has arrived goes first.
    rounds = product((True, False), (True, False), sorted(billed, reverse=True))
    for is_as_stated, has_same_price, price in rounds:
        if not billed[price] or not (price or has_same_price):  # Free goods use up no order.
            continue
        fitting = [x for x in billing.lines if agreed[x] == price or not has_same_price]
        fitting.sort(key=lambda line: abs(agreed[line] - price))
        for has_arrived, line in ((each, line) for each in (True, False) for line in fitting):
            most = arrived[line.item] if has_arrived else None
            wanted = (
                min(billed[price], stated[line.item.order_number])
                if is_as_stated
                else billed[price]
            )
            qty = _exact(min(wanted / scale[line], left[line], *_if_known(most)))
            if qty <= 0:
                continue
            counted = qty * scale[line]
            billed[price], left[line] = _exact(billed[price] - counted), left[line] - qty
            stated[line.item.order_number] -= counted
            excess += counted * max(price - agreed[line], ZERO)
            value += counted * agreed[line] if price > agreed[line] else ZERO
            billing.is_cheaper |= rounded(counted * (agreed[line] - price), unit) > 0
            if most is not None:
                arrived[line.item] = most - qty
            if has_arrived or not price:
                billing.shares.append(Share(line, qty, counted * price))
            else:
                awaited.append(Share(line, qty, counted * price))
                held += counted * min(price, agreed[line])

    last = billing.lines[-1]
    beyond = [Share(last, _exact(q / scale[last]), q * p) for p, q in billed.items() if p * q > 0]
    beyond = [share for share in beyond if share.qty]
    _add_price_fault(billing, excess, value, unit)
    billing.add_fault("over_order", sum((share.amount for share in beyond), ZERO), beyond, unit)
    billing.add_fault("not_received", held, awaited, unit)


def _if_known(qty: Decimal | None) -> list[Decimal]:
    return [] if qty is None else [qty]


def _quantities_by_price(
    billing: Billing, prices: list[Decimal], scale: Decimal, credits: list[Credited], unit: Decimal
) -> dict[Decimal, Decimal]:
    """Less what is credited at the same price. Any other sum that is taken off is a rebate."""
    billed: dict[Decimal, Decimal] = defaultdict(Decimal)
    for price, line in zip(prices, billing.item.billed, strict=True):
        billed[abs(price)] += (line.qty or ZERO) * (-1 if price < 0 else 1)
    billing.rebate = -sum((price * qty for price, qty in billed.items() if qty < 0), ZERO)
    billed = {price: qty for price, qty in billed.items() if qty > 0}
    for credit in credits:
        qty, rest = (credit.qty or ZERO) * scale, credit.amount
        same = [price for price in billed if qty > 0 and abs(price * qty - rest) <= unit]
        for price in same[:1]:
            returned = min(qty, billed[price])
            billed[price], rest = _exact(billed[price] - returned), (qty - returned) * price
        billing.rebate += rest
    return billed


def _add_price_fault(billing: Billing, excess: Decimal, agreed: Decimal, unit: Decimal) -> None:
    if (amount := rounded(excess, unit)) > 0:
        billing.faults.append(Fault("price_too_high", amount, agreed=agreed))


def _by_total(billing: Billing, credited: Decimal, unit: Decimal) -> None:
    """A charge, a discount or a lump sum uses up as much of its lines as it would pay for."""
    billing.is_by_total = True
    totals = dict(zip(billing.lines, map(total_of, billing.item.ordered), strict=True))
    billed = sum_of(billing.item.billed) - credited
    whole = sum(totals.values(), ZERO)
    left = rounded(sum((x * each.left / each.ordered for each, x in totals.items()), ZERO), unit)
    billing.left, billing.billed_before = left, rounded(whole, unit) - left
    part = min(max(billed / left, ZERO), ONE) if left else ZERO
    arrived = {line.item: line.item.received_unbilled for line in billing.lines}
    awaited = []
    for line, total in totals.items():
        qty, most = _exact(line.left * part), arrived[line.item]
        here = qty if most is None or is_charge(billing.item) else min(qty, most)
        arrived[line.item] = most and most - here
        billing.shares += [Share(line, here, total * here / line.ordered)] if here else []
        awaited += [Share(line, qty - here, total * (qty - here) / line.ordered)] * (qty > here)
    again = min(max(billed - left, ZERO), max(billing.billed_before, ZERO))
    _add_price_fault(billing, billed - left - again, max(left, ZERO), unit)
    billing.add_fault("over_order", again, [], unit)
    billing.add_fault("not_received", sum((each.amount for each in awaited), ZERO), awaited, unit)
