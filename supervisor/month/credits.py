"""Credit notes: which invoices one names, and what it gives back of which order lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Generic, TypeVar

from ..parser.auto.order.vocabulary import anywhere, phrase_of
from ..parser.model import Adjustment, Invoice, Line
from ..parser.money import ZERO, sum_of
from .assessment import Credit, share_before_tax, with_open_lines
from .billing import Credited, in_order_units
from .documents import Document
from .entries import Entry
from .open_orders import OpenItem, OpenLine
from .repeats import NumberKey, number_key
from .tables import INVOICE_LABEL

T = TypeVar("T")

MOST_WORDS = 4  # In an invoice's number.
LABEL_REACH = 4  # Words before it.
# A correction of the price counts the same goods as a return, but for a part of their value.
NEAR_THE_PRICE = Decimal("0.9")

_WORD = re.compile(r"\w+(?:[-‐‑–./]\w+)*")
_LABEL = anywhere("other_labels")
_AMOUNT_OR_DATE = re.compile(r"\d{1,2}|\d+\.\d\d|\d{1,4}([-./])\d\d?\1\d{1,4}")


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
            before = _before(words, at)
            is_labelled = _LABEL.search(before) or INVOICE_LABEL.search(before)
            for end in range(at + 1, min(at + MOST_WORDS, len(words)) + 1):
                code = " ".join(words[at:end])
                digits = sum(map(str.isdigit, code))
                is_mixed = digits and any(map(str.isalpha, code))
                if (digits and is_labelled) or is_mixed or digits >= 5:
                    yield code


def _before(words: list[str], at: int) -> str:
    return phrase_of(" ".join(words[max(at - LABEL_REACH, 0) : at]))


def stated_invoice(credit: Document) -> str | None:
    """The number that a credit note clearly gives as its invoice's, even if that is unknown."""
    header = credit.header
    labelled = (
        word
        for words in map(_WORD.findall, credit.rows)
        for at, word in enumerate(words)
        if any(map(str.isdigit, word)) and not _AMOUNT_OR_DATE.fullmatch(word)
        if INVOICE_LABEL.search(_before(words, at))
    )
    others = [x.value for x in (header.number, *header.order_numbers) if x]
    # Its own number may have such a label too, and may have spaces in it.
    taken = {number_key(part) for each in others for part in (each, *_WORD.findall(each))}
    stated = (*(each.value for each in header.corrected_numbers), *labelled)
    return next((each for each in stated if number_key(each) not in taken), None)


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


def split(credit: Credit, invoices: list[Entry]) -> list[tuple[Entry, Credit]]:
    """One credit note for several invoices. Each takes the items that it bills, in its turn."""
    parts: dict[Entry, list[Credited]] = defaultdict(list)
    billed = {entry: _quantities(entry) for entry in invoices}
    for item, qty, amount in credit.parts:
        takers = [entry for entry in invoices if item in billed[entry]] or invoices[:1]
        for entry in takers:
            most = billed[entry].get(item)
            if entry is takers[-1] or not qty or not most or qty <= most:
                parts[entry].append(Credited(item, qty, amount))
                break
            share = entry.in_money(amount * most / qty)
            parts[entry].append(Credited(item, most, share))
            qty, amount = qty - most, amount - share
    shares, rest = [], credit.amount_due
    whole = sum((part.amount for part in credit.parts), ZERO)
    for at, (entry, own) in enumerate(parts.items(), 1):
        net = sum((part.amount for part in own), ZERO)
        due = entry.in_money(credit.amount_due * net / whole) if whole and at < len(parts) else rest
        shares.append((entry, Credit(credit.number, due, tuple(own))))
        rest -= due
    return shares or [(invoices[0], credit)]


def _quantities(invoice: Entry) -> dict[OpenItem | None, Decimal | None]:
    joined = invoice.match.joined
    paired = with_open_lines(joined, invoice.match) if joined else ()
    return {x[0].item: in_order_units(item, x[0]) for item, x in paired if item.billed and x}


def deduct(parts: Iterable[Credited], *, is_a_cancellation: bool) -> Iterator[Credited]:
    """Goods that are credited at about the order's price can be billed again. Money cannot.

    Gives the parts as the register has them.
    """
    for item, qty, amount in parts:
        freed = None
        if item and (price := item.value / item.ordered):
            qty = qty if item.is_goods or is_a_cancellation else round(amount / price, 10)
            if qty and qty > 0:
                line = min(item.lines, key=lambda each: abs(_price_of(each) - amount / qty))
                if is_a_cancellation or abs(amount / qty) >= abs(_price_of(line)) * NEAR_THE_PRICE:
                    freed = min(qty, item.billed)
                    item.add_billed(-freed, line)
        yield Credited(item, freed and -freed, -amount)


def _price_of(line: OpenLine) -> Decimal:
    return sum_of([line.line]) / line.ordered
