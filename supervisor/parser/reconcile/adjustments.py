"""The charges and discounts under an invoice's table, against the rows that the order has left."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from decimal import Decimal

from ..model import Adjustment, Invoice, Line
from .figures import total_of
from .pairing import Item, fold

# Stems that may stand inside a compound, then whole words.
_CHARGE = re.compile(
    r"freight|shipping|shipment|delivery|postage|carriage|courier|handling|packag|packing|surcharge"
    r"|transport|fracht|versand|verpackung|zuschlag|gebühr|lieferkosten|livraison|expédition"
    r"|emballage|envío|envio|embalaje|recargo|spedizion|trasporto|imballo|embalagem|verzend"
    r"|vracht|toeslag|wysyłk|dostaw|przesyłk|opłat|doprav|poštovn|balné|poplat|frakt|fragt|gebyr"
    r"|avgift|rahti|toimitus"
    r"|\b(?:fees?|charges?|s&h|p&p|port|porto|portes|frais|flete|frete|gastos|spese)\b",
    re.IGNORECASE,
)


def pair_adjustments(invoice: Invoice, items: list[Item]) -> list[Adjustment]:
    """Enter each under the order's row for it. Returns the charges that have none."""
    left = [each for each in (*invoice.charges, *invoice.discounts) if each.amount]
    if left:
        left = _pair(left, items, "description", lambda each: _label(each.description), _labels)
        left = _pair(left, items, "amount", lambda each: each.amount, _amounts)
    if sum(map(total_of, invoice.lines)) < 0:
        # A credit note takes its discount back, which adds to the total but is no charge.
        discounts = set(invoice.discounts)
        left = [each for each in left if each not in discounts]
    return [each for each in left if each.amount > 0]


def _pair(
    adjustments: list[Adjustment],
    items: list[Item],
    how: str,
    key_of: Callable[[Adjustment], Hashable],
    keys_of: Callable[[Item], set[str] | set[Decimal]],
) -> list[Adjustment]:
    index: dict[Hashable, list[Item]] = defaultdict(list)
    for item in reversed(items):
        if not item.billed:
            for key in keys_of(item):
                index[key].append(item)
    left = []
    for adjustment in adjustments:
        if not (candidates := index.get(key_of(adjustment))):
            left.append(adjustment)
            continue
        # A name may be repeated, and is then summed. An amount vouches for one charge only.
        item = candidates[-1] if how == "description" else candidates.pop()
        amount, cite = adjustment.amount, adjustment.cite
        item.billed.append(Line(None, None, amount, cite, adjustment.description, amount))
        item.matched_by = how
    return left


def _label(text: str | None) -> str:
    return fold(text).rstrip(":.")


def _labels(item: Item) -> set[str]:
    return {_label(item.sku), _label(item.description)} - {""}


def _amounts(item: Item) -> set[Decimal]:
    """What a row comes to, if it reads like a charge or is a discount."""
    total = sum(map(total_of, item.ordered), Decimal(0))
    words = f"{item.sku or ''} {item.description or ''}"
    return {total} if total < 0 or _CHARGE.search(words) else set()
