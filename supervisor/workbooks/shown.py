"""A number's format, worked out from the text that a sheet shows for it.

An .ods file keeps that text beside each value. Its styles would say the same by a far longer way.
"""

import re
from collections.abc import Iterator

from .formats import LONGEST_CODE, PLACE, Format

_NUMBER = re.compile(r"(?:(?<!\w)[.,])?[0-9]+(?:[.,'’\s][0-9]+)*")
_FIRST_TO_LAST_DIGIT = re.compile(r"[0-9].*[0-9]")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[.,'’\s][0-9]{2,3})*[.,'’\s][0-9]{3}")
_DECIMALS = re.compile(r"[.,]([0-9]+)$")
_EXPONENT = re.compile(r"[0-9.,][eE][-+]?[0-9]")
_NOT_A_DIGIT = re.compile(r"[^0-9]")
_SIGNS = str.maketrans("", "", "-−()")


def format_shown(value: float, shown: str) -> Format:
    """The plain format if the text does not show this value, as `1.2E+12` or `1 1/2` do not."""
    if _EXPONENT.search(shown):
        return Format()
    return next(_formats(value, shown[:LONGEST_CODE]), Format())


def _formats(value: float, shown: str) -> Iterator[Format]:
    size = abs(value)
    for found in (*_NUMBER.finditer(shown), *_FIRST_TO_LAST_DIGIT.finditer(shown)):
        body, before, after = found[0], shown[: found.start()], shown[found.end() :]
        if value < 0:
            before, after = before.translate(_SIGNS), after.translate(_SIGNS)
        around = Format(before.lstrip(), after.rstrip())
        digits, decimals = _NOT_A_DIGIT.sub("", body), _DECIMALS.search(body)
        comes_first = not any(map(str.isdigit, before))
        if decimals and comes_first and abs(int(digits) - size * 10 ** len(decimals[1])) < 1:
            # A program that does not format may write all of a float's digits.
            yield around._replace(decimals=len(decimals[1]) if len(digits) < 15 else 0)
        elif int(digits) == size and not _GROUPED.fullmatch(body):
            mask = "" if body == digits else re.sub("[0-9]", PLACE, body)
            yield around._replace(digits=len(digits), mask=mask)
        elif comes_first and abs(int(digits) - size) < 1 and not after[:1].isdigit():
            yield around
