"""Brings an item's two sides to one unit where a pack size allows, and finds units that differ."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..model import Finding, Line
from ..money import formula_of, listed_price, total_of
from ..places import Places
from ..wording import named
from .items import Item
from .vocabulary import PHRASES, phrase_of, words_of

GENERIC = "piece"
LONGEST_UNIT, LONGEST_DESCRIPTION = 60, 500
SIZES = {"dozen": Decimal(12)}

_KINDS_OF = {
    word: frozenset({kind, *(k for k, words in PHRASES["second_units"].items() if word in words)})
    for kind, words in PHRASES["units"].items()
    for word in words
}
_PART = re.compile(r"\d+|\D+")
_THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d{3}\b)")

_PACK, _PIECE, _LINK = (
    "|".join(sorted(words))
    for words in (
        {word for kind in PHRASES["packs"]["units"] for word in PHRASES["units"][kind]},
        PHRASES["units"][GENERIC],
        PHRASES["packs"]["links"],
    )
)
_DESCRIBED_PACK = re.compile(
    rf"\b(?:{_PACK}) (?:(?:{_LINK}) )?(\d+)\b"
    rf"|\b(\d+) ?(?:(?:{_PIECE}) )?(?:(?:{_LINK}) )?(?:{_PACK})\b"
)


class Unit(NamedTuple):
    kinds: frozenset[str] = frozenset()  # What its word may mean. Empty if generic or unknown.
    size: Decimal | None = None  # As in `box of 36`.
    is_generic: bool = True


@lru_cache(1024)
def read_unit(text: str | None) -> Unit:
    words = words_of(_THOUSANDS.sub("", (text or "")[:LONGEST_UNIT]))
    if (whole := " ".join(words)) in _KINDS_OF:
        parts = [whole]
    else:
        parts = [part for w in words for part in ([w] if w in _KINDS_OF else _PART.findall(w))]
    numbers = [Decimal(part) for part in parts if part.isdecimal()]
    # In `box of 5 reams` and `5 kg bag`, the word after the number is what the unit holds.
    known = [
        (at > 0 and parts[at - 1].isdecimal(), at, _KINDS_OF[part])
        for at, part in enumerate(parts)
        if part in _KINDS_OF and GENERIC not in _KINDS_OF[part]
    ]
    kinds = min(known)[2] if known else frozenset()
    size = numbers[0] if len(numbers) == 1 else next(filter(None, map(SIZES.get, kinds)), None)
    size = size if size and size > 1 else None
    return Unit(kinds, size, is_generic=not kinds and size is None)


def convert_packs(item: Item) -> None:
    """Packs count as their pieces if the other side's price is nearer that of a piece."""
    if not (item.billed and item.ordered):
        item.billed = [_in_pieces(line) if line.pack_size else line for line in item.billed]
        return
    first = item.ordered[0]
    by_price = {listed_price(line): line for line in item.ordered} if item.billed[1:] else {}
    item.billed = [
        _as_the_other(line, by_price.get(listed_price(line), first) if by_price else first)
        for line in item.billed
    ]
    item.ordered = [_as_the_other(line, item.billed[0]) for line in item.ordered]


def unit_conflicts(items: list[Item], places: Places) -> Iterator[Finding]:
    for item in items:
        billed, ordered = _units(item.billed), _units(item.ordered)
        pairs = ((one, other) for one in billed for other in ordered if _differ(one, other))
        if conflict := next(pairs, None):
            yield Finding(
                "unit_conflict",
                f"The invoice counts {named(item.key)} ({places.name(item.invoice_cite)}) in "
                f"{named(billed[conflict[0]])}, and the order in {named(ordered[conflict[1]])}. "
                "Check that they mean the same quantity.",
                cite=item.invoice_cite,
            )


def _units(lines: list[Line]) -> dict[Unit, str]:
    # Beside a price per thousand, `M` is that thousand and not a metre.
    texts = (x.unit for x in lines if x.unit and not (x.unit == "M" and x.price_base == 1000))
    return {unit: text for text in texts if (unit := read_unit(text)).kinds}


def _differ(one: Unit, other: Unit) -> bool:
    if one.size and other.size:
        return one.size != other.size
    return one.kinds.isdisjoint(other.kinds)


def _as_the_other(line: Line, other: Line) -> Line:
    if line.qty is None or (listed_price(line) == listed_price(other) != 0 and not line.pack_size):
        return line
    if line.pack_size:
        pieces, packs = _in_pieces(line), _in_packs(line, line.pack_size)
    elif read_unit(other.unit).is_generic and (size := _pack_size(line, other)):
        pieces, packs = _unpacked(line, size), line
    else:
        return line
    small, large = sorted(abs(listed_price(each)) for each in (pieces, packs))
    # Nearer by ratio, as the two prices are a factor apart.
    by_piece = listed_price(other) ** 2 < small * large if large else pieces.qty == other.qty
    return pieces if by_piece else packs


def _pack_size(line: Line, other: Line) -> Decimal | None:
    """From the unit, or else from the description. If both describe packs, both count packs."""
    unit = read_unit(line.unit)
    if unit.size or not (unit.is_generic or unit.kinds & PHRASES["packs"]["units"]):
        return unit.size
    size = _described_size(line.description)
    return size if size and not _described_size(other.description) else None


@lru_cache(1024)
def _described_size(description: str | None) -> Decimal | None:
    words = phrase_of(_THOUSANDS.sub("", (description or "")[:LONGEST_DESCRIPTION]))
    sizes = {Decimal(before or after) for after, before in _DESCRIBED_PACK.findall(words)}
    return size if len(sizes) == 1 and (size := sizes.pop()) > 1 else None


def _in_pieces(line: Line) -> Line:
    qty = line.qty and line.qty * (line.pack_size or 1)
    return replace(line, qty=qty, unit=None, pack_size=None, formula=formula_of(line))


def _in_packs(line: Line, size: Decimal) -> Line:
    is_unsized = read_unit(line.unit).kinds and not read_unit(line.unit).size
    return replace(
        line,
        unit_price=line.unit_price * size,
        unit=f"{line.unit} ({size.normalize():f})" if is_unsized else line.unit,
        pack_size=None,
        formula=formula_of(line),
    )


def _unpacked(line: Line, size: Decimal) -> Line:
    price = line.unit_price / size
    ends = price == round(price, 6)
    return replace(
        line,
        qty=line.qty and line.qty * size,
        unit_price=price if ends else line.unit_price,
        price_base=line.price_base if ends else size * (line.price_base or 1),
        amount=total_of(line),
        unit=None,
        formula=formula_of(line),
        received=line.received and line.received * size,
        billed_before=line.billed_before and line.billed_before * size,
    )
