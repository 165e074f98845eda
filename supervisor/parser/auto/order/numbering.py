"""Order numbers that no known heading announces: in some other column, or above each section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

from ...refusal import Refusal, quote
from .codes import are_positions, are_small_numbers
from .columns import Columns
from .entries import Entry
from .labels import DATE, NO_ORDER
from .mentions import Clues, Finder, Mentions, has_order_prefix, mentioned, squashed
from .naming import as_role, name_of
from .sheet import Sheet
from .vocabulary import anywhere

SAMPLE = 50
MOST_CANDIDATES = 12
LONGEST_ACCOUNT = 4  # Digits. Shorter numbers that group the rows are likelier cost centres.

_ORDER_WORD = anywhere("order_labels", "order_hints")
_COMPACT_DATE = re.compile(r"20\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])")
_NUMBER = re.compile(r"(?=.*\d)(?:[^\W\d]{1,12}\.? )?#?[\w./-]{1,40}")
_DECIMAL = re.compile(r"-?\d+\.\d{1,2}|-?\d{1,3}\.\d+|-\d+")
_DIGIT = re.compile(r"\d")


@dataclass(eq=False)
class _Candidate:
    column: int | None  # None: the sections' headings.
    heading: str
    values: list[str]  # One for each item. It is empty above the first number.
    items: list[str]

    @cached_property
    def numbers(self) -> list[str]:
        return [value for value in dict.fromkeys(self.values) if value]

    @property
    def is_other_thing(self) -> bool:
        """Whether its heading says that it numbers cost centres, lines or the like."""
        return bool(NO_ORDER.search(self.heading))

    @property
    def digits(self) -> int:
        return len(_DIGIT.findall(self.numbers[0]))

    @cached_property
    def is_grouped(self) -> bool:
        runs = sum(bool(value) for value, _ in groupby(self.values))
        return runs == len(self.numbers) < len(self.values) and bool(self.values[0])

    @property
    def would_sum(self) -> bool:
        """Whether one item stands under two of the numbers."""
        first: dict[str, str] = {}
        pairs = zip(self.items, self.values, strict=True)
        return any(value and first.setdefault(item, value) != value for item, value in pairs)

    def holds(self, numbers: set[str]) -> bool:
        return any(n in numbers and (len(n) > 2 or self.is_grouped) for n in self.numbers)


def find_order_column(
    sheet: Sheet, columns: Columns, entries: list[Entry], clues: Clues
) -> int | None:
    """The column that numbers the orders. If the sections do, the entries get their numbers."""
    candidates = list(islice(_candidates(sheet, columns, entries), MOST_CANDIDATES))
    if not candidates:
        return None
    numbers = {number for candidate in candidates for number in candidate.numbers}
    asked = set(Finder(numbers).find(clues.asked)) if clues.asked else set()
    found = next((c for c in candidates if c.holds(asked)), None)
    if found is None:
        mentions = mentioned(numbers, clues)
        found = _likeliest(candidates, columns, mentions, clues)
        doubtful = (c for c in candidates if c.column not in columns.codes)
        found = found or _sections_or_refusal(sheet, doubtful, mentions)
    if found and found.column is None:
        for entry in entries:
            entry.order = entry.section
    return found.column if found else None


def _sections_or_refusal(
    sheet: Sheet, candidates: Iterable[_Candidate], mentions: Mentions
) -> _Candidate | None:
    """Headings that may number orders are taken to do so. A column that may is asked about."""
    for candidate in candidates:
        if _may_be_orders(candidate, mentions):
            if candidate.column is None:
                return candidate
            raise _unclear(sheet, candidate.column, candidate.numbers)
    return None


def _candidates(sheet: Sheet, columns: Columns, entries: list[Entry]) -> Iterator[_Candidate]:
    rows = [entry for entry in entries if entry.kind == "item"]
    items: list[str] = []

    def candidate(column: int | None, values: list[str]) -> _Candidate:
        if not items:
            naming = [*columns.codes[:1], columns.description]
            items.extend(next(filter(None, (e.row[c] for c in naming)), "") for e in rows)
        heading = "" if column is None else columns.headings[column].phrase
        return _Candidate(column, heading, values, items)

    if rows[0].section:
        yield candidate(None, [entry.section or "" for entry in rows])
    vague = [c for c in columns.codes if "identifier" in columns.headings[c].kinds]
    unknown = [c for c in columns.spare if _is_unknown(columns, c)]
    unknown.sort(key=lambda column: bool(NO_ORDER.search(columns.headings[column].phrase)))
    for column in vague * (columns.description is not None) + unknown:
        cells = sheet.filled(column)
        sample = cells[:SAMPLE]
        if 2 * sum(map(_is_number, sample)) > len(sample) and not _are_positions(cells):
            above, value = {}, ""
            for row in sheet.body:
                above[row.number] = value = row[column] or value
            if any(values := [above[entry.row.number] for entry in rows]):
                yield candidate(column, values)


def _is_unknown(columns: Columns, column: int) -> bool:
    heading = columns.headings[column]
    vague = heading.kinds & {"identifier", "record_id", "party", "document"}
    return not (heading.of_line or heading.percent) and (bool(vague) or not heading.kinds)


def _is_number(cell: str) -> bool:
    shaped = len(cell) < 60 and _NUMBER.fullmatch(cell) and not _DECIMAL.fullmatch(cell)
    return bool(shaped) and not DATE.fullmatch(cell)


def _are_positions(cells: list[str]) -> bool:
    return are_positions(cells) or (are_small_numbers(cells) and len(set(cells)) == len(cells))


def _likeliest(
    candidates: list[_Candidate], columns: Columns, mentions: Mentions, clues: Clues
) -> _Candidate | None:
    # `Customer order` is the buyer's order only if the invoice says so.
    named = [c for c in candidates if not c.is_other_thing or _ORDER_WORD.search(c.heading)]
    candidates = [c for c in candidates if not c.is_other_thing]
    spare = [c for c in candidates if c.column not in columns.codes]
    written = [number for number in (clues.asked, *clues.on_invoice) if number]
    printed = mentions.distinctive | mentions.under_label
    by_evidence = (
        (c for c in named if c.holds(mentions.labelled)),
        (c for c in candidates if _has_prefixes(c)),
        (c for c in spare if _ORDER_WORD.search(c.heading) and c.digits > 2),
        (c for c in spare if any(_are_alike(number, c.numbers[0]) for number in written)),
        # An invoice also prints its items' codes, which are not shared by different items.
        (c for c in candidates if c.holds(printed) and _spans_items(c, columns)),
    )
    return next((c for found in by_evidence for c in found), None)


def _has_prefixes(candidate: _Candidate) -> bool:
    """As in `PO-7`. An item's code may begin so too, but it has that item to itself."""
    shared = candidate.column is None or candidate.is_grouped or candidate.would_sum
    return all(map(has_order_prefix, candidate.numbers)) and shared


def _spans_items(candidate: _Candidate, columns: Columns) -> bool:
    if candidate.column in columns.codes:
        return False
    items = defaultdict(set)
    for item, value in zip(candidate.items, candidate.values, strict=True):
        items[value].add(item)
    shared = any(len(of_number) > 1 for of_number in items.values())
    return candidate.would_sum or (shared and candidate.is_grouped and len(candidate.numbers) > 1)


def _are_alike(one: str, other: str) -> bool:
    """Whether two numbers are of one series, as `P00555` and `P00101` are."""
    one, other = squashed(one), squashed(other)
    same_shape = len(one) > 3 and _DIGIT.sub("0", one) == _DIGIT.sub("0", other)
    return same_shape and (not one.isdigit() or other.startswith(one[: len(one) // 2]))


def _may_be_orders(candidate: _Candidate, mentions: Mentions) -> bool:
    if len(candidate.numbers) < 2 or all(map(_COMPACT_DATE.fullmatch, candidate.numbers)):
        return False
    if candidate.is_other_thing:
        return candidate.holds(mentions.labelled) and candidate.would_sum
    grouped = candidate.is_grouped and candidate.column is not None
    if candidate.would_sum:
        return grouped or candidate.digits > 2
    return grouped and candidate.digits > LONGEST_ACCOUNT


def _unclear(sheet: Sheet, column: int, numbers: list[str]) -> Refusal:
    header = sheet.header
    return header.refusal(
        column,
        "unclear_column",
        f"the column {quote(name_of(header, column))} may hold order numbers, such as "
        f"{quote(numbers[0])} and {quote(numbers[1])}. "
        f"If it does, name it: {as_role('order_number', header, column)}. "
        f"If all the rows are one order, say so: {as_role('ignore', header, column)}.",
    )
