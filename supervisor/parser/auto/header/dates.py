"""Finds dates in text, and decides whether a document puts the day or the month first."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from babel import localedata

from .vocabulary import fold

Order = Literal["day_first", "month_first"]

LOCALES = "en de de_AT fr es it pt nl pl cs no da sv fi is".split()  # noqa: SIM905
FIRST_YEAR, LAST_YEAR = 1970, 2099

_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>\d{1,2})(?:\.|[^\W\d_]{1,2}|°)?"
_OF = r"(?: [^\W\d_]{2,3} |,? ?|[-/.])"  # As in "3 de mayo de 2026".
_FORMS = [
    re.compile(rf"(?<![\w/.-]){form}(?![\d/]|[-.,]\d|[^\W\d_]\w)")
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d{1,2})(?P=mark) ?(?P<day>\d{1,2})"
        r"(?:T[\d:]+Z?)?",
        r"(?P<one>\d{1,2}) ?(?P<mark>[-/.]) ?(?P<other>\d{1,2}) ?(?P=mark) ?(?P<year>\d{4})",
        r"(?P<one>\d{1,2})(?P<mark>[-/.])(?P<other>\d{1,2})(?P=mark)(?P<year>\d\d)",
        rf"{_DAY}{_OF}{_NAME}{_OF}(?P<year>\d{{4}})",
        rf"(?P<day>\d{{1,2}})[-/ ]?{_NAME}[-/ ]?(?P<year>\d\d)",
        rf"{_NAME}[ /-]?{_DAY}(?: ?, ?|[ /-])(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[ /-]{_NAME}[ /-](?P<day>\d{{1,2}})",
    )
]
_TWO_NUMBERS = re.compile(r"\d\D+\d|\d\d\D+\d\d")


@dataclass(frozen=True)
class PrintedDate:
    start: int
    end: int
    day_first: datetime.date | None
    month_first: datetime.date | None
    mark: str = ""  # What parts the numbers, where their order is in doubt.

    def read(self, order: Order | None) -> datetime.date | None:
        readings = {self.day_first, self.month_first} - {None}
        if len(readings) == 1:
            return readings.pop()
        if order == "month_first":
            return self.month_first
        # Those who put the month first do not write full stops.
        return self.day_first if order or self.mark == "." else None


@cache
def month_numbers() -> dict[str, int]:
    """Each month's names in all the languages, folded. Loading them opens files."""
    numbers = defaultdict(set)
    for locale in LOCALES:
        for number, name in _month_names(locale):
            plain = fold(name).rstrip(".")
            for each in (plain, plain[:4]) if locale == "en" else (plain,):  # As in "Sept".
                numbers[each].add(number)
    return {name: each.pop() for name, each in numbers.items() if len(each) == 1}


def _month_names(locale: str) -> list[tuple[int, str]]:
    localedata._cache.pop(locale, None)  # What is kept there has its parents' aliases merged in.
    months = localedata.load(locale, merge_inherited=False)["months"]
    # Babel would keep a megabyte for each language, out of every parser's limit on memory.
    localedata._cache.pop(locale, None)
    return [
        entry
        for widths in months.values()
        for width in ("wide", "abbreviated")
        for entry in widths.get(width, {}).items()
    ]


@lru_cache(1024)
def dates_in(text: str) -> tuple[PrintedDate, ...]:
    """From left to right."""
    found: list[PrintedDate] = []
    for form in _FORMS if _TWO_NUMBERS.search(text) else ():
        for match in form.finditer(text):
            is_free = all(match.end() <= each.start or each.end <= match.start() for each in found)
            if is_free and (date := _printed(match)):
                found.append(date)
    return tuple(sorted(found, key=lambda date: date.start))


def date_spans(text: str) -> list[tuple[int, int]]:
    return [(date.start, date.end) for date in dates_in(text)]


def order_shown_by(dates: Iterable[PrintedDate]) -> set[Order]:
    """The orders that dates such as 25/12/2026 prove."""
    return {
        "day_first" if date.day_first else "month_first"
        for date in dates
        if date.mark and not (date.day_first and date.month_first)
    }


def _printed(match: re.Match[str]) -> PrintedDate | None:
    parts = match.groupdict()
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    mark = parts["mark"] if "one" in parts else ""
    if mark:
        one, other = int(parts["one"]), int(parts["other"])
        day_first, month_first = _date(year, other, one), _date(year, one, other)
    else:
        month = month_numbers().get(fold(parts["name"])) if "name" in parts else int(parts["month"])
        day_first = month_first = _date(year, month or 0, int(parts["day"]))
    if not (day_first or month_first):
        return None
    return PrintedDate(match.start(), match.end(), day_first, month_first, mark)


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day) if FIRST_YEAR <= year <= LAST_YEAR else None
    except ValueError:
        return None
