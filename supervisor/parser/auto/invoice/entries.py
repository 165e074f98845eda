"""Money that is not an item's: totals, carried sums, discounts, charges and taxes."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from .figures import Figure
from .rows import Row
from .vocabulary import Tags, tags_of

Kind = Literal[
    "total", "carry", "discount", "charge", "tax", "rounding", "paid", "earlier", "other", "unknown"
]

LONGEST_LABEL = 8  # In words. What is longer is a sentence.

_RATE = re.compile(r"(\d{1,3}(?:[.,]\d{1,4})?) ?%", re.ASCII)


@dataclass(frozen=True, eq=False)
class Entry:
    row: Row
    figure: Figure
    value: Decimal
    label: str
    kind: Kind
    in_column: bool = False  # It stands by itself under the amounts.
    like_an_item: bool = False  # It has a price beside it, or its label stands where names do.
    priced: bool = False
    tabular: bool = False  # It stands under a heading of its own.
    by_rate: bool = False  # It stands in a table of taxes.
    derived: bool = False  # Printed nowhere: a column's sum, or a tax from its rate.

    @property
    def tags(self) -> Tags:
        return tags_of(self.label)

    @property
    def rate(self) -> Decimal | None:
        printed = _RATE.search(self.label)
        return Decimal(printed[1].replace(",", ".")) if printed else None

    @property
    def has_rate(self) -> bool:
        return self.rate is not None

    @property
    def in_a_sentence(self) -> bool:
        return not self.figure.alone and len(self.label.split()) > LONGEST_LABEL // 2

    @property
    def names_a_total(self) -> bool:
        named = self.tags & {"total", "subtotal", "due", "net"} or {"gross", "amount"} <= self.tags
        return self.kind == "total" and bool(self.in_column or named) and not self.in_a_sentence

    @property
    def is_a_bare_subtotal(self) -> bool:
        """It does not say whether tax is in it, and it is not the last word."""
        return "subtotal" in self.tags and not self.tags & {"net", "taxable", "gross", "due"}

    @property
    def sums_others(self) -> bool:
        return self.tabular or "total" in self.tags

    @property
    def may_be_partial(self) -> bool:
        """Such as one tax rate's base, which need not be the sum of all lines."""
        by_rate = self.has_rate and not self.tags & {"gross", "due"}
        by_rate = by_rate or (self.by_rate and "subtotal" not in self.tags)
        is_a_base = "taxable" in self.tags and not {"total", "net"} <= self.tags
        return by_rate or self.derived or is_a_base


def kind_of(label: str) -> Kind:
    tags = tags_of(label)
    summed, due = bool(tags & {"total", "subtotal"}), "due" in tags
    if "carry" in tags or "earlier" in tags:
        return "carry" if "carry" in tags else "earlier"
    if "paid" in tags and not (due and (summed or "with" in tags)):
        return "paid"
    if "rounding" in tags and not summed:
        return "rounding"
    # "Total after discount" is a total, and "Total discount" is not.
    qualifies_a_sum = due or (summed and tags & {"with", "without"} and "tax" not in tags)
    if tags & {"discount", "charge"} and not qualifies_a_sum:
        return "discount" if "discount" in tags else "charge"
    if "tax" in tags and "taxable" not in tags:
        names_a_sum = summed or due or (tags & {"amount", "price"} and not _RATE.search(label))
        return "total" if "net" in tags or ("gross" in tags and names_a_sum) else "tax"
    if tags & {"qty", "time"} or ("other" in tags and not summed):
        return "other"
    return "total" if summed or due or tags & {"net", "gross", "amount", "taxable"} else "unknown"
