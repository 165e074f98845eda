"""A stored number as the text of a cell: without binary noise, and with nothing rounded away."""

import math
from datetime import datetime, timedelta
from decimal import Context, Decimal
from functools import lru_cache

from .cells import ERROR, NUMBER, text_cell
from .formats import PLACE, Format

DIGITS = 15  # A spreadsheet shows no more, and those after them are noise.
_EXACT = Context(prec=400)  # Room for any float.
_LAST_DAY = 2_900_000  # Late in the year 9839, so that it is a date in both systems.

DAY_ZERO = datetime.fromisoformat("1899-12-30")
DAY_ZERO_1904 = datetime.fromisoformat("1904-01-01")


@lru_cache(4096)
def number_cell(stored: str | float, shown_as: Format, day_zero: datetime = DAY_ZERO) -> str:
    number = float(stored)
    if not math.isfinite(number):
        return ERROR + "#NUM!"
    if shown_as.is_date:
        is_a_day = 0 <= number <= _LAST_DAY
        return date_cell(day_zero + timedelta(number)) if is_a_day else ERROR + "#####"
    # A long code may be written with more digits than a float keeps.
    value = Decimal(stored) if str(stored).isdecimal() else without_noise(number)
    if shown_as.percent:
        value = value.scaleb(2, _EXACT).normalize(_EXACT)
    whole, _, decimals = f"{value.copy_abs():f}".partition(".")
    whole, decimals = whole.zfill(shown_as.digits), decimals.ljust(shown_as.decimals, "0")
    if shown_as.mask and not decimals and value >= 0:
        return text_cell(shown_as.before + _masked(whole, shown_as.mask) + shown_as.after)
    # Zeros that only pad must not make it too long to be a figure.
    decimals = decimals[: max(DIGITS - len(whole.lstrip("0")), 0)]
    digits = f"{whole}.{decimals}" if decimals else whole
    return f"{NUMBER}{'-' * (value < 0)}{shown_as.before}{digits}{shown_as.after}"


def without_noise(number: float) -> Decimal:
    if number.is_integer():
        return Decimal(repr(number)).normalize(_EXACT)
    # A difference such as 100.1 - 100 has noise within its first 15 digits.
    if round(number, 9) == round(number, 6):
        number = round(number, 6)
    return Decimal(f"{round(number, DIGITS):.{DIGITS}g}").normalize(_EXACT)


def date_cell(moment: datetime) -> str:
    nearest_second = moment + timedelta(milliseconds=500)
    return text_cell(nearest_second.isoformat(" ", "seconds").removesuffix(" 00:00:00"))


def _masked(digits: str, mask: str) -> str:
    """The mask is filled from the right, and its first place takes all that is left."""
    text = ""
    for between in reversed(mask.split(PLACE)[1:]):
        text, digits = digits[-1:] + between + text, digits[:-1]
    return digits + text
