"""Looks for a value anywhere in the text of the pages, without knowing what it means there."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from stdnum import iban

from ..currencies import denoted_by
from ..header.identifiers import SHORTEST_IBAN
from ..numbers import readings

# Groups of thousands may be parted by spaces, but so are two figures. Both are tried.
_FIGURE = re.compile(r"(?<![\d.,'’])\d(?:[\d.,'’]*\d)?")
_SPACED_FIGURE = re.compile(r"(?<![\d.,'’])(?=(\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?)(?!\d))")
_IBAN = re.compile(r"(?<![A-Z0-9])[A-Z]{2} ?\d\d(?: ?[A-Z0-9]){11,30}")
_LABELLED_IBAN = re.compile(r"IBAN[^\n\d]{0,9}?([A-Z]{2}\d\d(?: ?\d){11,30})")
_CURRENCY = re.compile(r"(?<![^\W\d])[A-Z]{3}(?![^\W\d])|[€£$¥]")
_WORD_OR_SIGN = re.compile(r"[^\W\d_]+|[^\w\s]")
_PART = re.compile(r"[^\W\d_]+|\d+")


class PageText:
    def __init__(self, rows: Sequence[str]) -> None:
        self._rows = rows

    def has_code(self, code: str) -> bool:
        """Whole, though its parts may be set apart in another way, or wrap to the next row."""
        parts = [re.escape(part) for part in _PART.findall(code)]
        if not parts:
            return False
        start = r"(?<!\d)" if parts[0].isdigit() else r"(?<![^\W\d_])"
        end = r"(?!\d)" if parts[-1].isdigit() else r"(?![^\W\d_])"
        pattern = start + r"[\W_]{0,3}".join(parts) + end
        return re.search(pattern, self._whole, re.IGNORECASE) is not None

    def has_sum(self, amount: Decimal) -> bool:
        return abs(amount) in self._figures

    def has_iban(self, number: str) -> bool:
        return number in self._squashed

    @cached_property
    def ibans(self) -> list[str]:
        """Those that have the right check digits, and then those that are only labelled so."""
        starts = (match.replace(" ", "") for match in _IBAN.findall(self._whole))
        possible = (text[:end] for text in starts for end in range(SHORTEST_IBAN, len(text) + 1))
        valid = [each for each in possible if iban.is_valid(each, check_country=False)]
        return valid + [each.replace(" ", "") for each in _LABELLED_IBAN.findall(self._whole)]

    @cached_property
    def currency_marks(self) -> list[str]:
        """Codes and signs, but no abbreviation that could be an ordinary word."""
        return [mark for mark in _CURRENCY.findall(self._whole) if denoted_by(mark)]

    def has_currency(self, code: str) -> bool:
        return any(code in denoted_by(word) for word in _WORD_OR_SIGN.findall(self._whole))

    @cached_property
    def _whole(self) -> str:
        return "\n".join(self._rows)

    @cached_property
    def _squashed(self) -> str:
        return re.sub(r"[\s.-]", "", self._whole).upper()

    @cached_property
    def _figures(self) -> set[Decimal]:
        written = {
            x for row in self._rows for x in _FIGURE.findall(row) + _SPACED_FIGURE.findall(row)
        }
        return {value for digits in written for value in readings(digits).values()}
