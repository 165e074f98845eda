"""Money that is not an item's: totals, carried sums, discounts, charges, taxes and payments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from typing import Literal

from ..bill.arithmetic import HUNDRED, half_unit
from ..currencies import denoted_by
from ..numbers import Mark
from .figures import Figure
from .rows import Row, text_of
from .vocabulary import MONEY, Tags, meanings_of, tags_of

Kind = Literal[
    "total", "carry", "discount", "charge", "tax", "rounding", "paid", "earlier", "other", "unknown"
]

LONGEST_LABEL = 4  # In words, of one that runs into its figure. What is longer is a sentence.
LONGEST_NAME_OF_A_SUM = 5  # In words.
PAYMENTS = frozenset({"paid", "payment", "deposit", "withheld"})
LOWEST_RATE, HIGHEST_RATE = 1, 30  # Of tax, in per cent. No country's VAT is above 27.
NEARLY = Decimal("0.005")  # Of a tax.

_RATE = re.compile(
    r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,4})?) ?%|[%@] ?(\d{1,2}(?:[.,]\d\d?)?)\b(?![.,]\d)"
)
_DATE = re.compile(
    r"\b\d\d?[./-]\d\d?[./-]\d\d|\d{4}-\d\d-\d\d|\d\d?\.?[ -]\w+(?: \w+)?,?[ -]20\d\d\b"
)
_DATE_IN_WORDS = re.compile(r"(?:\d\d?\.? [^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d\d?,) 20\d\d\.?")


@dataclass(frozen=True)
class TaxRow:
    """What one row says about the tax at one rate."""

    label: str
    rate: Decimal
    base: Decimal | None
    amount: Decimal
    row: Row


@dataclass(frozen=True, eq=False)
class Entry:
    row: Row
    figure: Figure  # A rate, if the row prints no amount for it.
    value: Decimal
    label: str
    kind: Kind
    in_column: bool = False  # It stands by itself under the amounts.
    like_an_item: bool = False  # Its label stands where the items' names do.
    priced: bool = False  # It has a price beside it.
    tabular: bool = False  # It stands under a heading of its own.
    by_rate: bool = False  # It stands in a table of taxes, or beside a tax as its base.
    derived: bool = False  # It is printed nowhere, as the sum of a column may not be.
    tax_rows: tuple[TaxRow, ...] = ()
    share: tuple[Decimal, Decimal] | None = None  # As in "5% of 100.00".
    context: Tags = frozenset()  # Of the words around it that are not its label.

    @cached_property
    def tags(self) -> Tags:
        tags = tags_of(self.label)
        return tags | {"condition"} if "discount" in tags and is_dated(self.label) else tags

    @cached_property
    def rate(self) -> Decimal | None:
        return rate_in(self.label)

    @cached_property
    def currency(self) -> str | None:
        """The mark beside the figure, or else the last one in its label."""
        words = (word.strip("()[]:,") for word in reversed(self.label.split()))
        return self.figure.currency or next(filter(is_currency_word, words), None)

    @property
    def in_a_sentence(self) -> bool:
        is_apart = self.figure.alone or self.in_column
        return not is_apart and len(self.label.split()) > LONGEST_LABEL

    @cached_property
    def names_a_total(self) -> bool:
        tags = self.tags
        named = tags & {"total", "subtotal", "due", "net"} or {"gross", "amount"} <= tags
        return self.kind == "total" and bool(self.in_column or named) and not self.in_a_sentence

    @property
    def is_part_of_a_date(self) -> bool:
        """Where sums have no decimals, the day and the year of "19 April 2025" look like sums."""
        words, first = self.row.words, self.figure.words[0]
        if self.figure.looks_like_money or first not in words:
            return False
        at = words.index(first)
        around = (text_of(words[start : start + 3]) for start in range(max(at - 2, 0), at + 1))
        return any(map(_DATE_IN_WORDS.fullmatch, around))

    @property
    def sums_others(self) -> bool:
        return self.tabular or "total" in self.tags

    @cached_property
    def may_be_partial(self) -> bool:
        """Such as one tax rate's base, which need not be the sum of all lines."""
        by_rate = self.rate is not None and not self.tags & {"gross", "due"}
        by_rate = by_rate or (self.by_rate and "due" not in self.tags)
        is_a_base = self.tags & {"taxable", "exempt"} and not {"total", "net"} <= self.tags
        return bool(by_rate or self.derived or is_a_base)


def rates_in(label: str) -> list[Decimal]:
    printed = (before or behind for before, behind in _RATE.findall(label))
    return list(dict.fromkeys(Decimal(each.replace(",", ".")) for each in printed))


def rate_in(label: str) -> Decimal | None:
    """Of several, the highest. "5% + 7%" is 12%."""
    rates = rates_in(label)
    return sum(rates, Decimal(0)) if rates and "+" in label else max(rates, default=None)


def is_dated(label: str) -> bool:
    return bool(_DATE.search(label))


def is_currency_word(word: str) -> bool:
    """In small letters, many codes are everyday words."""
    return bool(denoted_by(word)) and not (len(word) == 3 and word.isalpha() and not word.isupper())


def kind_of(label: str) -> Kind:
    """What a label most likely names. The running account may still decide otherwise."""
    if not (tags := tags_of(label)):
        return "unknown"
    summed, due = bool(tags & {"total", "subtotal"}), "due" in tags
    is_earlier = "earlier" in tags or ("previous" in tags and tags & {"due", "amount", "bill"})
    if is_earlier and not tags & {"charge", "terms", "with", "without", "paid", "payment"}:
        return "earlier"
    is_a_reference = "bill" in tags and any(map(str.isdigit, label)) and "%" not in label
    if is_a_reference and not tags & (MONEY | PAYMENTS | {"due", "charge", "discount"}):
        return "other"  # Such as "Tax invoice no. 7".
    if "carry" in tags:
        return "carry"
    if "rounding" in tags and not summed and not due:
        return "rounding"
    # "Total after discount" is a total, and "Total discount" is not.
    qualifies_a_sum = due or (summed and tags & {"with", "without"} and "tax" not in tags)
    is_paid = not qualifies_a_sum or (due and "due" not in tags_of(label.partition("(")[0]))
    if "tax" in tags and not tags & {"deposit", "withheld"}:
        is_paid = is_paid and not summed and _first_of(label, "tax", *PAYMENTS) != "tax"
    if tags & PAYMENTS and is_paid and not tags & {"charge", "discount"}:
        return "paid"
    if tags & {"discount", "charge"} and not qualifies_a_sum and not _is_tax_on_a_charge(label):
        return "discount" if "discount" in tags else "charge"
    if "tax" in tags and "taxable" not in tags:
        names_a_sum = summed or due or (tags & {"amount", "price"} and rate_in(label) is None)
        return "total" if "net" in tags or ("gross" in tags and names_a_sum) else "tax"
    if (tags & {"qty", "time"} and not due) or ("other" in tags and not summed and not due):
        return "other"
    return "total" if summed or due or tags & {"net", "gross", "amount", "taxable"} else "unknown"


def kind_of_name(label: str) -> Kind:
    """Of a row in the table. An item's long name may well have "total" or "tax" in it."""
    return kind_of(label) if len(label.split()) <= LONGEST_NAME_OF_A_SUM else "unknown"


def _first_of(label: str, *wanted: str) -> str | None:
    return next((tag for _, tags in meanings_of(label) for tag in wanted if tag in tags), None)


def _is_tax_on_a_charge(label: str) -> bool:
    """As "VAT on freight" and "Shipping tax" are, and "Freight incl. VAT" is not."""
    tags = tags_of(label)
    if "tax" not in tags or tags & {"with", "without", "exempt"}:
        return False
    words = [each for word, each in meanings_of(label) if word != "%"]
    is_on = "tax" in words[0] and any("on" in each for each in words)
    return is_on or (len(words) == 2 and "tax" in words[1] and label.rstrip(": ")[-1].isalpha())


def has_unknown_words(label: str) -> bool:
    unknown = (word for word, tags in meanings_of(label) if not tags)
    return any(len(word) > 2 and not denoted_by(word) for word in unknown)


def is_tax_on(base: Decimal, rate: Decimal, tax: Decimal) -> bool:
    """Roughly, since this only tells which figure is which. The verifier is exact."""
    error = abs(abs(base) * rate / HUNDRED - abs(tax))
    return bool(tax) and error <= 4 * half_unit(tax) + NEARLY * abs(tax) and error < abs(tax) / 4


def base_and_tax(
    figures: Sequence[Figure], rate: Decimal | None, mark: Mark
) -> tuple[Figure, Figure] | None:
    """Two of a row's figures, of which the second is the tax on the first at this rate."""
    if not rate:
        return None
    pairs = permutations(figures[-4:], 2)
    return next(((b, t) for b, t in pairs if is_tax_on(b.value(mark), rate, t.value(mark))), None)
