"""The one currency of an order, from all the places that state it."""

import re
import unicodedata
from collections.abc import Iterable

from ...refusal import quote
from ..currencies import code_of, denoted_by
from .sheet import Row
from .vocabulary import words_of

_NAMES = {
    "us dollar": "USD",
    "united states dollar": "USD",
    "canadian dollar": "CAD",
    "australian dollar": "AUD",
    "new zealand dollar": "NZD",
    "british pound": "GBP",
    "british pound sterling": "GBP",
    "pound sterling": "GBP",
    "swiss franc": "CHF",
    "japanese yen": "JPY",
}


def mark_in(cell: str) -> str | None:
    """The currency in a cell such as `EUR`, `USD - US Dollar` or `Euro (€)`."""
    cell = unicodedata.normalize("NFKC", cell)
    if named := _NAMES.get(" ".join(words_of(cell)).removesuffix("s")):
        return named
    marks = [word for word in re.split(r"[\s():,-]+", cell) if denoted_by(word)]
    unlisted_code = cell if re.fullmatch("[A-Z]{3}", cell) else None
    return min(marks, key=lambda mark: len(denoted_by(mark)), default=unlisted_code)


def one_currency(marks: Iterable[tuple[str, Row, int]]) -> tuple[str | None, str | None]:
    """The ISO code if it is known, and the most telling mark as it is written."""
    seen: set[str] = set()
    best, possible = None, frozenset[str]()
    for written, row, column in marks:
        if written in seen:
            continue
        seen.add(written)
        mark = mark_in(written)
        if mark is None:
            complaint = f"{quote(written)} is not a known currency. Write its code, such as EUR."
            raise row.refusal(column, "unknown_currency", complaint)
        denoted = denoted_by(mark) or frozenset({mark})
        if best and not denoted & possible:
            complaint = f"this is in {mark}, and other figures are in {best}. Use one currency."
            raise row.refusal(column, "mixed_currencies", complaint)
        if best is None or denoted < possible:
            best, possible = mark, denoted
    return next(iter(possible)) if len(possible) == 1 else code_of(best), best
