"""Credit notes: which invoices one names, and what it gives back of which order lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Generic, TypeVar

from ..parser.auto.order.vocabulary import anywhere, phrase_of
from ..parser.model import Adjustment, Invoice, Line
from ..parser.money import ZERO, listed_price, sum_of
from .assessment import Credit, share_before_tax, with_open_lines
from .billing import Credited, in_order_units
from .documents import Document
from .entries import Entry
from .repeats import NumberKey, number_key

T = TypeVar("T")

MOST_WORDS = 4  # In an invoice's number.
LABEL_REACH = 3  # Words before it.

_WORD = re.compile(r"\w+(?:[-‐‑–./]\w+)*")
_LABEL = anywhere("other_labels")


class Invoices(Generic[T]):
    """Invoices by their numbers, to be looked for on credit notes."""

    def __init__(self, numbered: Iterable[tuple[str | None, T]]) -> None:
        self._by_key: dict[NumberKey, list[T]] = defaultdict(list)
        for number, invoice in numbered:
            if key := number_key(number):
                self._by_key[key].append(invoice)

    def numbered(self, number: str) -> list[T]:
        return self._by_key.get(number_key(number), [])

    def named_by(self, credit: Document) -> list[T]:
        stated = [each.value for each in credit.header.corrected_numbers]
        own = number_key(credit.number)
        written = stated or (each for each in _codes_in(credit.rows) if number_key(each) != own)
        return list(dict.fromkeys(found for each in written for found in self.numbered(each)))


def _codes_in(rows: Iterable[str]) -> Iterator[str]:
    """What may be an invoice's number. A short one could be a quantity, and so needs a label."""
    for row in rows:
        words = _WORD.findall(row)
        for at in range(len(words)):
            is_labelled = _LABEL.search(phrase_of(" ".join(words[max(at - LABEL_REACH, 0) : at])))
            for end in range(at + 1, min(at + MOST_WORDS, len(words)) + 1):
                code = " ".join(words[at:end])
                digits = sum(map(str.isdigit, code))
                is_mixed = digits and any(map(str.isalpha, code))
                if (digits and is_labelled) or is_mixed or digits >= 5:
                    yield code


def as_positive(invoice: Invoice) -> Invoice:
    """A credit note may print its lines with either sign."""
    if sum_of(invoice.lines) >= 0:
        return invoice
    return replace(
        invoice,
        lines=tuple(map(_negated, invoice.lines)),
        charges=tuple(map(_taken_back, invoice.charges)),
        discounts=tuple(map(_taken_back, invoice.discounts)),
    )


def _negated(line: Line) -> Line:
    def opposite(value: Decimal | None) -> Decimal | None:
        return value and -value

    line = replace(
        line, amount=opposite(line.amount), included_tax=opposite(line.included_tax), formula=None
    )
    if line.qty and line.qty < 0:
        return replace(line, qty=-line.qty)
    is_negative = line.unit_price < 0 or line.qty is None
    if is_negative or line.amount is None or line.amount < 0:
        return replace(line, unit_price=-line.unit_price, other_price=opposite(line.other_price))
    return line  # Only its amount had the sign.


def _taken_back(adjustment: Adjustment) -> Adjustment:
    return replace(adjustment, amount=-adjustment.amount)


def credit_of(entry: Entry) -> Credit:
    document, joined = entry.document, entry.match.joined
    parts = [Credited(None, None, document.net or ZERO)]
    if joined:
        parts = [
            Credited(lines[0].item, in_order_units(item, lines[0]), sum_of(item.billed))
            if lines
            else Credited(None, None, sum_of(item.billed))
            for item, lines in with_open_lines(joined, entry.match)
            if item.billed
        ]
        parts += (Credited(None, None, sum_of([line])) for line in joined.foot)
        share = share_before_tax(document, joined)
        parts = [part._replace(amount=entry.in_money(part.amount * share)) for part in parts]
    return Credit(document.number, document.amount_due or ZERO, tuple(parts))


def deduct(credit: Credit) -> Iterator[Credited]:
    """Goods that are credited at about the order's price can be billed again. Money cannot.

    Gives the parts as the register has them.
    """
    for item, qty, amount in credit.parts:
        released = None
        if item and qty and qty > 0:
            line = min(item.lines, key=lambda each: abs(listed_price(each.line) - amount / qty))
            price = sum_of([line.line]) / line.ordered
            # A correction of the price counts the same goods, for a small part of their value.
            if price and amount / qty > price * Decimal("0.75"):
                released = min(qty, item.billed)
                item.add_billed(-released, line)
        yield Credited(item, released and -released, -amount)
