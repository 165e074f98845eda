"""What one header cell says about its column."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from ..currencies import denoted_by
from .vocabulary import PHRASES, WRITTEN, any_of, words_of

LONGEST_HEADING = 120

KINDS = (
    *("supplier_code", "code", "other_code", "item", "description", "name"),
    *("ordered", "qty", "count", "qty_or_amount", "unit"),
    *("unit_price", "price", "list_price", "base", "price_or_base"),
    *("discount", "discount_rate", "discount_amount", "line_total", "amount", "total", "tax"),
    *("order", "other_order", "document", "currency"),
)
PRICES = frozenset({"unit_price", "price", "list_price", "price_or_base"})
AMOUNTS = frozenset({"line_total", "amount", "total"})

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PIECE = re.compile(r"[A-Za-z]{0,3}\$|[^\W\d_]+|[^\w\s]")
_NUMBER = re.compile(rf"\b{any_of('number')}\b|(?:nummer|nr)\b")
_LINE_PREFIX = re.compile(rf"^{any_of('line_prefix').replace(' ', ' ?')} (?:per )?")
_PER = re.compile(rf" {any_of('base')} (?:(10+)(?: ?{any_of('units')})?|{any_of('units')})$")
# `netto` also stands inside words, as in `Nettopreis`.
_BASES = {
    "net": re.compile(rf"\b{any_of('net')}\b|netto"),
    "gross": re.compile(rf"\b{any_of('gross')}\b|brutto"),
}


@dataclass(frozen=True)
class Heading:
    kinds: frozenset[str] = frozenset()
    basis: str | None = None
    currency_mark: str | None = None
    base: Decimal | None = None  # As in `Price per 100`.
    percent: bool = False
    qualified: bool = False  # As in `Quantity (base)`, which yields to `Quantity`.
    of_line: bool = False  # As in `Lineitem price`, beside columns about the whole order.


def _phrase(text: str) -> str:
    return " ".join(words_of(text))


def _ascii_only(text: str) -> str:
    """Accented letters are the ones that get mangled on the way, as in `St?ckpreis`."""
    return text.encode("ascii", "ignore").decode()


def _key(phrase: str) -> str:
    return _NUMBER.sub("no", phrase).replace(" ", "")


def _index() -> dict[str, frozenset[str]]:
    kinds = defaultdict(set)
    for kind in KINDS:
        for phrase in WRITTEN[kind]:
            kinds[_key(_phrase(phrase))].add(kind)
            if not phrase.isascii() and len(bare := _key(_phrase(_ascii_only(phrase)))) > 2:
                kinds[bare].add(kind)
    return {key: frozenset(found) for key, found in kinds.items()}


_KINDS_BY_KEY = _index()


@lru_cache(1024)
def read_heading(text: str) -> Heading:
    if len(text) > LONGEST_HEADING:
        return Heading()
    text = _CAMEL_HUMP.sub(" ", text)
    mark = next(filter(_is_currency, _PIECE.findall(text)), None)
    bare = re.sub(rf"(?:\b(?:in|en|em) )?{re.escape(mark)}", " ", text) if mark else text
    phrase = _phrase(bare)
    if not PHRASES["scales"].isdisjoint(phrase.split()):
        return Heading()  # A price in cents must not pass for a price.
    heading = _first_known(bare)
    if not heading.kinds and not any(map(str.isdigit, bare)):
        heading = replace(_first_known(_BRACKETS.sub(" ", bare)), qualified=True)
    of_line = bool(_LINE_PREFIX.match(phrase))
    return replace(heading, currency_mark=mark, percent="%" in text, of_line=of_line)


def _first_known(text: str) -> Heading:
    return next((found for found in map(_look_up, _spellings(text)) if found.kinds), Heading())


def _is_currency(piece: str) -> bool:
    return bool(denoted_by(piece)) and piece.lower() not in PHRASES["units"]


def _spellings(text: str) -> list[str]:
    """The heading, then with less and less of what surrounds its name."""
    per = _phrase(text.replace("/", " per "))
    spellings = [per, _phrase(text), _phrase(_ascii_only(text))]
    if _LINE_PREFIX.match(per):
        field = _LINE_PREFIX.sub("", per)
        spellings += [field, field.removeprefix("product per ").removeprefix("product id per ")]
    # One name in two languages, as in `Menge / Quantity`.
    halves = [_phrase(half) for half in re.split(r" / |\n", text)]
    if len(halves) == 2 and all(_look_up(half).kinds for half in halves):
        spellings.append(halves[0])
    return spellings


def _look_up(phrase: str) -> Heading:
    if kinds := _KINDS_BY_KEY.get(_key(phrase)):
        return Heading(kinds)
    # `gross` comes first, since `Net price incl. VAT` is net of discounts alone.
    basis = next((name for name in ("gross", "net") if _BASES[name].search(phrase)), None)
    for pattern in _BASES.values():
        phrase = " ".join(pattern.sub(" ", phrase).split())
    if basis and not phrase:
        return Heading(frozenset({"total"}), basis)
    if kinds := _kinds(phrase) & (PRICES | AMOUNTS):
        return Heading(kinds, basis)
    if (per := _PER.search(phrase)) and _kinds(phrase[: per.start()]) & PRICES:
        return Heading(frozenset({"unit_price"}), basis, base=Decimal(per[1]) if per[1] else None)
    return Heading(_kinds(phrase.rstrip("123")) & {"discount", "discount_rate"})


def _kinds(phrase: str) -> frozenset[str]:
    return _KINDS_BY_KEY.get(_key(phrase), frozenset())
