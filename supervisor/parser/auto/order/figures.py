"""A number in a cell, with whatever is written around it."""

import re
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from ..currencies import denoted_by
from ..numbers import MARKS, MAX_DIGITS, Mark, readings
from .stored import StoredNumber
from .vocabulary import PHRASES, any_of, is_a

LONGEST_FIGURE = 60

# For checks: wide enough for any sum or product of cells, and a quotient may be rounded.
ROOMY = Context(prec=120)

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPELLINGS = str.maketrans("−–—‑\u00a0\u2009\u202f", "----   ") | _FULL_WIDTH
_PLAIN = re.compile(r"[0-9.,]*[0-9]")
# The commonest dress, which a large file has in every row, is read by a shorter way.
_WITH_SIGN_OR_UNIT = re.compile(
    r"(?P<before>[$€£])? ?(?P<digits>[0-9][0-9.,]*) ?(?(before)|(?P<after>[^\s\d]+))"
)
_DRESSED = re.compile(
    r"(?P<before>\D*?)(?P<digits>(?:(?<![^\W\d])[.,])?[0-9]+(?:[.,'’ ][0-9]+)*)"
    r"(?:[eE](?P<exponent>[-+]?[0-9]{1,2}))?(?:[.,]-{1,2}|[.,](?!\S))?(?P<after>\D*[23]?)"
)
_PER = re.compile(
    rf"(?:/|\b{any_of('base')}\b) *(?:(10+)\b *)?(?:[^\W\d]+[23]?)?\.?$", re.IGNORECASE
)
_LONG_FRACTION = re.compile(r"([0-9]+)([.,])([0-9]{8,})")
_AS_DISPLAYED = Context(prec=MAX_DIGITS)


class Figure(NamedTuple):
    values: dict[Mark, Decimal]  # Under each decimal mark that can read it.
    currency_mark: str | None = None
    percent: bool = False
    unit: str | None = None
    base: Decimal | None = None  # As in `4.50 / 100`.

    @property
    def is_ambiguous(self) -> bool:
        return len(self.values) > 1 and self.values["."] != self.values[","]

    @property
    def is_zero(self) -> bool:
        return not any(self.values.values())

    def value(self, mark: Mark) -> Decimal:
        return self.values[mark] if mark in self.values else next(iter(self.values.values()))


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—=_ ") or cell.lower() in ("n/a", "na", "null", "none", "nan", "\\n")


@lru_cache(4096, typed=True)
def read_figure(cell: str) -> Figure | None:
    figure = _written_figure(cell)
    if figure and isinstance(cell, StoredNumber):
        # It is the same under both marks, so it says nothing of the mark in cells that are text.
        return figure._replace(values=dict.fromkeys(MARKS, figure.value(".")))
    return figure


def _written_figure(cell: str) -> Figure | None:
    if not cell or len(cell) > LONGEST_FIGURE:
        return None
    if _PLAIN.fullmatch(cell) and (values := readings(cell)):
        return Figure(values)
    if (parts := _WITH_SIGN_OR_UNIT.fullmatch(cell)) and (values := readings(parts["digits"])):
        word = parts["before"] or parts["after"]
        if word and denoted_by(word):
            return Figure(values, word)
        if parts["after"] in PHRASES["units"]:
            return Figure(values, unit=word)
    cell, base = cell.translate(_SPELLINGS), None
    if per := _PER.search(cell):
        cell, base = cell[: per.start()].rstrip(), Decimal(per[1]) if per[1] else None
    if "-" in cell and denoted_by(mark := cell.strip("- ")):
        return Figure(readings("0"), mark)  # Excel's accounting format shows zero as `$ -`.
    parts = _DRESSED.fullmatch(cell)
    if parts is None or not (values := readings(_without_float_noise(parts["digits"]))):
        return None
    if parts["exponent"]:
        values = _scaled(values, int(parts["exponent"]))
    around = f"{parts['before']} {parts['after']}"
    signs = "".join(sign for sign in around if sign in "-+()")
    if not values or signs not in ("", "+", "-", "()"):
        return None
    if signs in ("-", "()"):
        values = {mark: value and value.copy_negate() for mark, value in values.items()}
    figure = Figure(values, percent="%" in around, base=base)
    for word in re.sub(r"[-+()%]", " ", around).split():
        if denoted_by(word) and figure.currency_mark is None:
            figure = figure._replace(currency_mark=word)
        elif denoted_by(word) & denoted_by(figure.currency_mark):
            narrower = min(word, figure.currency_mark or word, key=lambda m: len(denoted_by(m)))
            figure = figure._replace(currency_mark=narrower)
        elif _is_unit(word, parts["after"]):
            figure = figure._replace(unit=word)
        else:
            return None
    return figure


def _is_unit(word: str, after: str) -> bool:
    """A known unit, or any word that stands apart after the number and does not scale it."""
    apart = f" {word}" in after and word.rstrip(".").isalpha() and not is_a("scales", word)
    is_known = word.lower().rstrip(".") in PHRASES["units"] or is_a("units", word)
    return apart or word == "×" or is_known


def _without_float_noise(digits: str) -> str:
    """Programs write 0.30000000000000004 where a spreadsheet shows 0.3."""
    parts = _LONG_FRACTION.fullmatch(digits)
    if parts is None:
        return digits
    shown = f"{Decimal(f'{parts[1]}.{parts[3]}').normalize(_AS_DISPLAYED):f}"
    # A closing zero keeps three decimals from looking like a group of thousands.
    shown += "0" if shown[-4:-3] == "." else ""
    return shown.replace(".", parts[2])


def _scaled(values: dict[Mark, Decimal], exponent: int) -> dict[Mark, Decimal]:
    value = min(values.values()).scaleb(exponent)  # A mantissa is never grouped.
    plain = readings(f"{value:f}").get(".")
    return {} if plain is None else dict.fromkeys(MARKS, plain)
