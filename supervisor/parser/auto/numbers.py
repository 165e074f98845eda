"""Numbers as invoices and spreadsheets write them."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal

Mark = Literal[".", ","]
MARKS: tuple[Mark, ...] = (".", ",")

MAX_DIGITS = 15  # So that any product of two fits the arithmetic's 32.

# These only ever group. They are all read as an apostrophe.
_GROUPERS = str.maketrans(dict.fromkeys(" \u00a0\u2009\u202f’‘´`ʼ", "'"))


def _shape(mark: str) -> re.Pattern[str]:
    separator = "[,']" if mark == "." else "[.']"
    # Groups of three, or India's groups of two before the last.
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"(?P<whole>{grouped}|\d*)(?:[{mark}](?P<part>\d+))?", re.ASCII)


_SHAPES = {mark: _shape(mark) for mark in MARKS}
_PLAIN = re.compile(r"\d{1,12}(?:\.\d\d?)?", re.ASCII)


@lru_cache(16_384)  # Room for the figures of the longest invoice, which are asked for in turn.
def readings(digits: str) -> dict[Mark, Decimal]:
    """What unsigned digits mean under each decimal mark that can read them.

    `1,50` has one reading, `12` has two that agree, and `1.000` has two that do not.
    """
    if _PLAIN.fullmatch(digits):  # Most figures are, and they need not be tried under each mark.
        return dict.fromkeys(MARKS[:1] if "." in digits else MARKS, Decimal(digits))
    if not 0 < sum(map(str.isdigit, digits.lstrip("0") or digits)) <= MAX_DIGITS:
        return {}
    found, plain = {}, digits.translate(_GROUPERS)
    for mark, shape in _SHAPES.items():
        if match := shape.fullmatch(plain):
            whole = "".join(filter(str.isdigit, match["whole"])) or "0"
            found[mark] = Decimal(f"{whole}.{match['part']}" if match["part"] else whole)
    return found


def is_ambiguous(digits: str) -> bool:
    return len(set(readings(digits).values())) > 1


def value_of(digits: str, mark: Mark) -> Decimal:
    """The document's mark decides only what the digits themselves leave open."""
    found = readings(digits)
    return found[mark] if mark in found else next(iter(found.values()))
