"""Holds the billed quantities against what was received, and against what was billed before."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ..model import Finding
from ..money import ZERO, quantity_of, sum_of
from ..places import Places
from ..wording import named, plain_number
from .charges import is_charge
from .items import Item


class _Count(NamedTuple):
    """One item's quantities, in the order's unit."""

    item: Item
    now: Decimal
    before: Decimal
    ordered: Decimal
    price: Decimal  # The lower of the two sides', as any excess price is overbilled already.

    def beyond(self, limit: Decimal) -> Decimal:
        """How much of what is billed now lies beyond the limit."""
        return min(self.now, max(self.before + self.now - limit, ZERO))

    def told(self, places: Places) -> str:
        item = f"{named(self.item.key)} ({places.name(self.item.invoice_cite)})"
        earlier = f", after {plain_number(self.before)} billed before" if self.before else ""
        return f"The invoice bills {plain_number(self.now)} of {item}{earlier}"


def check_received(items: list[Item], places: Places) -> list[Finding] | None:
    """None if the order gives no received quantity for anything that is billed."""
    known = [item for item in items if any(line.received is not None for line in item.ordered)]
    # Nobody books freight into a warehouse.
    counts = [count for count in _counts(known) if not is_charge(count.item)]
    findings = []
    for count in counts:
        received = sum((line.received or ZERO for line in count.item.ordered), ZERO)
        if unreceived := count.beyond(received):
            awaited = max(unreceived - count.beyond(count.ordered), ZERO)
            finding = Finding(
                "not_received",
                f"{count.told(places)}, and the order file shows {plain_number(received)} as "
                "received. Check the delivery before you pay.",
                cite=count.item.invoice_cite,
                held_back=awaited * count.price,
                subject=count.item.key,
            )
            findings.append(finding)
    return findings if counts else None


def check_billed_before(items: list[Item], places: Places) -> list[Finding] | None:
    """None if the order gives no billed quantity for anything that is billed."""
    known = [item for item in items if any(line.billed_before is not None for line in item.ordered)]
    counts = list(_counts(known))
    findings = [
        Finding(
            "billed_before",
            f"{count.told(places)}, and only {plain_number(count.ordered)} were ordered. Check "
            "the earlier invoices for this order.",
            # The item's row has counted what this invoice alone bills beyond the order.
            overbilled=(again - max(count.now - count.ordered, ZERO)) * count.price,
            cite=count.item.invoice_cite,
            subject=count.item.key,
        )
        for count in counts
        if count.before > 0 and (again := count.beyond(count.ordered))
    ]
    return findings if counts else None


def _counts(items: list[Item]) -> Iterator[_Count]:
    for item in items:
        ordered, now = quantity_of(item.ordered), quantity_of(item.billed)
        if not item.billed or not ordered or ordered < 0:
            continue
        price, total = sum_of(item.ordered) / ordered, sum_of(item.billed)
        if price and (now is None or (now == 1 and is_charge(item))):
            now = round(total / price, 4)  # A lump sum bills as many as it would pay for.
        if now and now > 0:
            before = sum((line.billed_before or ZERO for line in item.ordered), ZERO)
            yield _Count(item, now, before, ordered, max(min(price, total / now), ZERO))
