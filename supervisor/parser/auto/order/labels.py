"""What the words of a row that is no item say: a sum, a discount, an order's number."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..currencies import CODES
from .currency import mark_in
from .headings import LONGEST_HEADING, kinds_of
from .sheet import Row
from .suppliers import is_firm, supplier_name
from .vocabulary import PHRASES, any_of, anywhere, is_a, phrase_of, words_of

LABEL_COLUMNS = 30
STATING_CELLS = 8

CODE = re.compile(r"(?=[\w./-]*\d)[\w./-]+")
DATE = re.compile(
    r"(?:(?:19|20)\d\d([-./])\d\d?\1\d\d?|\d\d?([-./ ])(?:\d\d?|[^\W\d]{3,9})\2(?:19|20)?\d\d)"
    r"(?:[ T]\d\d?:.*)?"
)
YEAR = re.compile(r"(?:19|20)\d\d")
_SUM = any_of("sums")
_SUM_WORDS = any_of("sums", "sum_fillers", "tax", "net", "gross")
SUM_ALONE = re.compile(rf"(?=.*\b{any_of('sums', 'tax', 'net', 'gross')} )(?:{_SUM_WORDS} )++")
SUM_OF_SOMETHING = re.compile(rf"{_SUM} .*|.* {_SUM} ")
DISCOUNT = anywhere("discount", "discount_words")
DISCOUNT_ALONE = re.compile(
    rf"(?:{any_of('sum_fillers', 'discount_fillers')} )*\w*(?:{DISCOUNT.pattern}) "
    rf"(?:{any_of('sum_fillers', 'discount_fillers')} )*"
)
CHARGE = anywhere("freight", "charge_words")
TAX = re.compile(rf"\b{any_of('tax')}\b")
NO_COST = anywhere("payments")
NO_ORDER = anywhere("not_orders", "line_words", "details")
OF_LINE = anywhere("line_words")

_WORD_WITH_DIGIT = re.compile(r"(?<![^\s:#(),;|])[^\s:#(),;|\d]*+\d[^\s:#(),;|]*")
_ORDER_LABEL = re.compile(rf"{any_of('order_labels')}(?: {any_of('number', 'label_fillers')})*")
_COUNTED = anywhere("counted")
_SEPARATORS = "-–—(,;|/:"


@lru_cache(256)
def label_of(cell: str) -> str:
    """A cell's words, without rates, counts, order numbers and currencies."""
    if CODE.fullmatch(cell := cell[:LONGEST_HEADING]):
        return ""
    words = words_of(cell)
    return "".join(f"{word} " for word in words if word.isalpha() and word.upper() not in CODES)


def names_money(cell: str) -> bool:
    """Whether a cell is just the label of a discount, of freight or of a total."""
    label = label_of(cell)
    if DISCOUNT_ALONE.fullmatch(label) or label.strip() in PHRASES["freight"]:
        return True
    return bool(SUM_ALONE.fullmatch(label)) and not _COUNTED.search(label)


def has_sum_label(row: Row) -> bool:
    return any(SUM_OF_SOMETHING.fullmatch(label_of(c)) for c in row.cells[:LABEL_COLUMNS] if c)


def _filled(row: Row) -> list[tuple[int, str]]:
    cells = enumerate(row.cells[:LABEL_COLUMNS])
    return [(column, cell[: 2 * LONGEST_HEADING]) for column, cell in cells if cell][:STATING_CELLS]


@lru_cache(64)
def _kinds_of_label(label: str) -> frozenset[str]:
    return kinds_of(phrase_of(label))


def _stated(row: Row, kinds: set[str]) -> Iterator[tuple[int, str]]:
    """The values in a row such as `Currency,EUR` or `PO number: 7`, each with its column."""
    filled = _filled(row)
    for place, (column, cell) in enumerate(filled):
        label, _, value = cell.partition(":")
        found = _kinds_of_label(label)
        if found & kinds and "identifier" not in found:
            yield from [(column, value.strip())] if value.strip() else filled[place + 1 : place + 2]


def introduces_statement(cell: str) -> bool:
    """Whether the cell after this one would state an order, a currency or a supplier."""
    kinds = _kinds_of_label(cell[: 2 * LONGEST_HEADING].partition(":")[0])
    stating = {"order", "other_order", "document", "currency", "supplier", "supplier_name"}
    return bool(kinds & stating)


def stated_order(row: Row) -> str | None:
    """The number in `PO number,7`, `Order: 7` or `Purchase order 4711 - Acme Ltd`."""
    for _, value in _stated(row, {"order", "other_order", "document"}):
        if any(map(str.isdigit, value)) and not DATE.fullmatch(value):
            first = value.split()[0]
            return first.rstrip(",;") if CODE.match(first) else value
    for _, cell in _filled(row)[:2]:
        number = _WORD_WITH_DIGIT.search(cell)
        if number and _ORDER_LABEL.fullmatch(phrase_of(cell[: number.start()])):
            rest = cell[number.end() :].strip()
            ends = not rest or rest[0] in _SEPARATORS or len(number[0]) > 3
            if ends and _may_be_order(number[0]):
                return number[0]
    return None


def stated_currency(row: Row) -> tuple[Row, int] | None:
    return next(((row, c) for c, value in _stated(row, {"currency"}) if mark_in(value)), None)


def stated_supplier(row: Row) -> str | None:
    for _, value in _stated(row, {"supplier", "supplier_name"}):
        # In `Supplier,Ship to` the names stand in the row below.
        if not (kinds_of(phrase_of(value)) or ":" in value or is_a("buyers", value)):
            return supplier_name(value)
    return None


def firm_in(row: Row) -> str | None:
    """The firm in a heading such as `Order 4711 - Acme Ltd`."""
    pieces = (piece for _, cell in _filled(row) for piece in re.split(r" [-–—|/] ", cell))
    firms = [piece for piece in pieces if is_firm(piece) and not re.search(r"[\d:]", piece)]
    return supplier_name(firms[0]) if len(firms) == 1 else None


def number_in(row: Row) -> str | None:
    """What may be an order's number in a heading such as `P00101 (2)` or `Job 4711`."""
    for _, cell in _filled(row)[:2]:
        number = _WORD_WITH_DIGIT.search(cell)
        if number and _may_be_order(number[0]):
            return None if NO_ORDER.search(phrase_of(cell[: number.start()])) else number[0]
    return None


def _may_be_order(word: str) -> bool:
    return bool(CODE.fullmatch(word)) and not DATE.fullmatch(word) and not YEAR.fullmatch(word)
