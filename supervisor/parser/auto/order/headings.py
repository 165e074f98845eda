"""What one header cell says about its column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from ..currencies import denoted_by
from .sheet import MAX_COLUMNS
from .vocabulary import PHRASES, WRITTEN, any_of, phrase_of

LONGEST_HEADING = 120
SHORTEST_ABBREVIATION = 4

KINDS = (
    *("supplier_code", "code", "other_code", "item", "description", "name"),
    *("ordered", "qty", "count", "qty_or_amount", "unit"),
    *("unit_price", "price", "list_price", "base", "price_or_base"),
    *("discount", "discount_rate", "discount_amount", "line_total", "amount", "total", "tax"),
    *("order", "other_order", "document", "currency", "identifier", "memo", "record_id"),
    *("received", "billed", "to_receive", "to_bill", "open", "withdrawn", "billed_amount"),
    *("supplier", "supplier_name", "party", "contact", "tax_rate", "tax_amount", "tax_code"),
    *("status", "row_type", "deleted", "main_line", "tax_line", "discounted_price"),
    *("order_total", "order_discount", "order_discount_rate", "order_discount_amount"),
    *("spread_discount", "freight"),
)
ITEM_CODES = frozenset({"supplier_code", "code", "other_code", "item"})
ITEMS = ITEM_CODES | {"description", "name", "memo"}
QUANTITIES = frozenset({"ordered", "qty", "count", "qty_or_amount"})
REMAINDERS = frozenset({"open", "to_bill", "to_receive"})
PROGRESS = REMAINDERS | {"received", "billed", "withdrawn"}
PRICES = frozenset({"unit_price", "price", "list_price", "price_or_base", "discounted_price"})
AMOUNTS = frozenset({"line_total", "amount", "total"})

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PIECE = re.compile(r"[A-Za-z]{0,3}\$|[^\W\d_]+|[^\w\s]")
_NUMBER = re.compile(rf"\b{any_of('number')}\b|(?:nummer|nr)\b")
_LINE_PREFIX = re.compile(rf"^{any_of('line_prefix').replace(' ', ' ?')} (?:per )?")
_PER = re.compile(rf" {any_of('base')} (?:(10+)(?: ?{any_of('units')})?|{any_of('units')})$")
_QUANTITY_WORDS = re.compile(rf"\b{any_of('qty')}\b")
_QUANTITY_FILLERS = re.compile(rf"\b{any_of('qty_fillers')}\b")
_TABLE_BEFORE = re.compile(r"([^/]+)/(.+)")
_TABLE_AFTER = re.compile(r"(.+)\(([^()]+)\)")
# `netto` also stands inside words, as in `Nettopreis`.
WITHOUT_TAX = re.compile(rf"\b{any_of('net')}\b|netto")
WITH_TAX = re.compile(rf"\b{any_of('gross')}\b|brutto")


@dataclass(frozen=True)
class Heading:
    kinds: frozenset[str] = frozenset()
    basis: str | None = None
    currency_mark: str | None = None
    base: Decimal | None = None  # As in `Price per 100`.
    percent: bool = False
    qualified: bool = False  # As in `Quantity (base)`, which yields to `Quantity`.
    of_line: bool = False  # As in `Lineitem price`, beside columns about the whole order.
    phrase: str = ""  # Its words, which give a hint when the whole is not known.


def _ascii_only(text: str) -> str:
    """Accented letters are the ones that get mangled on the way, as in `St?ckpreis`."""
    return text.encode("ascii", "ignore").decode()


def _key(phrase: str) -> str:
    return _NUMBER.sub("no", phrase).replace(" ", "")


def _index() -> dict[str, frozenset[str]]:
    kinds, mangled = defaultdict(set), defaultdict(set)
    for kind in KINDS:
        for phrase in WRITTEN[kind]:
            kinds[_key(phrase_of(phrase))].add(kind)
            if not phrase.isascii() and len(bare := _key(phrase_of(_ascii_only(phrase)))) > 2:
                mangled[bare].add(kind)
    return {key: frozenset(found) for key, found in (mangled | kinds).items()}


_KINDS_BY_KEY = _index()
_ABBREVIATIONS = {
    kind: {word[:end] for word in PHRASES[kind] for end in range(SHORTEST_ABBREVIATION, len(word))}
    for kind in PROGRESS
}


def read_headings(cells: Sequence[str]) -> list[Heading]:
    """A header's cells. Where they name the table of lines, as in `Rate (Items)`, that is cut."""
    cells = cells[:MAX_COLUMNS]
    headings = [read_heading(cell) for cell in cells]
    tables: dict[str, dict[int, str]] = defaultdict(dict)
    for column, cell in enumerate(cells):
        if len(cell) > LONGEST_HEADING:
            continue
        if parts := _TABLE_BEFORE.fullmatch(cell):
            tables[parts[1]][column] = parts[2]
        if parts := _TABLE_AFTER.fullmatch(cell):
            tables[parts[2]][column] = parts[1].strip()
    for table in tables.values():
        fields = {column: _field(path) for column, path in table.items() if len(table) > 2}
        kinds = frozenset().union(*(field.kinds for field in fields.values()))
        if kinds & QUANTITIES and kinds & (PRICES | AMOUNTS) and kinds & ITEMS:
            for column, field in fields.items():
                headings[column] = replace(field, of_line=True)
            break
    return headings


def _field(path: str) -> Heading:
    """A line's field. In `Product/Barcode` it is a field of the line's product."""
    heading, (owner, _, field) = read_heading(path), path.partition("/")
    if not heading.kinds and "item" in read_heading(owner).kinds:
        return read_heading(field) if read_heading(field).kinds & ITEMS else heading
    return heading


@lru_cache(1024)
def read_heading(text: str) -> Heading:
    if len(text) > LONGEST_HEADING:
        return Heading()
    if text == "*":  # NetSuite heads its main line flag so.
        return Heading(frozenset({"main_line"}))
    text = text if " " in text else _CAMEL_HUMP.sub(" ", text)  # But not in `ohne MwSt.`
    mark = next(filter(_is_currency, _PIECE.findall(text)), None)
    bare = re.sub(rf"(?:\b(?:in|en|em) )?{re.escape(mark)}", " ", text) if mark else text
    phrase = phrase_of(bare)
    if not PHRASES["scales"].isdisjoint(phrase.split()):
        return Heading()  # A price in cents must not pass for a price.
    heading = _first_known(bare)
    if not heading.kinds and not any(map(str.isdigit, bare)):
        heading = replace(_first_known(_BRACKETS.sub(" ", bare)), qualified=True)
    if not heading.kinds and "." in text:
        heading = _abbreviated_progress(phrase)
    percent, of_line = "%" in text, bool(_LINE_PREFIX.match(phrase))
    if heading.kinds & PROGRESS and (heading.qualified or percent or mark):
        heading = Heading()  # `Billed (value)` and `% Received` count no goods.
    return replace(heading, currency_mark=mark, percent=percent, of_line=of_line, phrase=phrase)


def _abbreviated_progress(phrase: str) -> Heading:
    """A heading such as `Bereits gelief. Menge`, whose telling word is cut short."""
    stem = _QUANTITY_FILLERS.sub("", _QUANTITY_WORDS.sub("", phrase)).strip()
    kinds = [kind for kind, stems in _ABBREVIATIONS.items() if stem in stems]
    known = len(kinds) == 1 and _QUANTITY_WORDS.search(phrase)
    return Heading(frozenset(kinds)) if known else Heading()


def _first_known(text: str) -> Heading:
    return next((found for found in map(_look_up, _spellings(text)) if found.kinds), Heading())


def _is_currency(piece: str) -> bool:
    return bool(denoted_by(piece)) and piece.lower() not in PHRASES["units"]


def _spellings(text: str) -> list[str]:
    """The heading, then with less and less of what surrounds its name."""
    per = phrase_of(text.replace("/", " per "))
    spellings = [per, phrase_of(text), phrase_of(_ascii_only(text))]
    if _LINE_PREFIX.match(per):
        field = _LINE_PREFIX.sub("", per)
        spellings += [field, field.removeprefix("product per ").removeprefix("product id per ")]
    # One name in two languages, as in `Menge / Quantity`.
    halves = [phrase_of(half) for half in re.split(r" / |\n", text)]
    if len(halves) == 2 and all(_look_up(half).kinds for half in halves):
        spellings.append(halves[0])
    return spellings


def _look_up(phrase: str) -> Heading:
    if kinds := kinds_of(phrase):
        return Heading(kinds)
    uncounted = _QUANTITY_WORDS.sub(" ", phrase)
    for rest in (uncounted, _QUANTITY_FILLERS.sub(" ", uncounted)):
        if kinds := kinds_of(rest) & PROGRESS:
            return Heading(kinds)
    # `gross` comes first, since `Net price incl. VAT` is net of discounts alone.
    basis = "gross" if WITH_TAX.search(phrase) else "net" if WITHOUT_TAX.search(phrase) else None
    for pattern in (WITHOUT_TAX, WITH_TAX):
        phrase = " ".join(pattern.sub(" ", phrase).split())
    if basis and not phrase:
        return Heading(frozenset({"total"}), basis)
    if kinds := kinds_of(phrase) & (PRICES | AMOUNTS | {"order_total"}):
        return Heading(kinds, basis)
    if (per := _PER.search(phrase)) and kinds_of(phrase[: per.start()]) & PRICES:
        return Heading(frozenset({"unit_price"}), basis, base=Decimal(per[1]) if per[1] else None)
    return Heading(kinds_of(phrase.rstrip("123")) & {"discount", "discount_rate"})


def kinds_of(phrase: str) -> frozenset[str]:
    """The kinds of column that exactly this phrase heads."""
    return _KINDS_BY_KEY.get(_key(phrase), frozenset())
