"""Finds a table's columns from how its rows align, and puts each under its heading."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from ..currencies import denoted_by
from .figures import Figure
from .headers import LIKELY, SURELY, Heading, fitness, surest_fit
from .rows import Row, Span, overlap
from .vocabulary import Tags

# The costs of pairing columns with headings, beside the distance between them in points.
UNHEADED_COLUMN = 120
EMPTY_HEADING = 15
WRONG_KIND = 70

GRAZE = 0.1
NOTE_SPANS = 2  # Text across more columns of numbers than this is no cell.
RUN_ON = 60  # Text that begins this far before a column of numbers has only run into it.

MODIFIERS = frozenset({"net", "gross", "with", "without", "each", "unit", "list"})


@dataclass(eq=False)
class Column:
    left: float
    right: float
    figures: list[Figure] = field(default_factory=list)  # None in a column of text.
    support: int = 0
    heading: Heading | None = None

    @cached_property
    def tags(self) -> Tags:
        return self.heading.tags if self.heading else frozenset()

    @property
    def has_numbers(self) -> bool:
        return any(not figure.percent for figure in self.figures)

    def fit(self, role: str) -> int:
        return fitness(self.tags).get(role, 0)

    @cached_property
    def holds_rates(self) -> bool:
        text = self.heading.text if self.heading else ""
        is_a_rate = "price" in self.tags and "charge" not in self.tags  # Some words mean both.
        return is_a_rate or ("%" in text and not any(map(str.isdigit, text)))

    def holds(self, span: Span) -> bool:
        return overlap(self, span) > 0


def find_columns(sample: Sequence[Row], headings: Sequence[Heading]) -> list[Column]:
    """`sample` are rows that look like items. A heading over nothing is a column too."""
    fullest_first = sorted(sample, key=lambda row: -len(row.figures))
    numeric: list[Column] = []
    for figure in (f for row in fullest_first for f in row.figures if f.alone):
        if column := _place(numeric, figure):
            column.figures.append(figure)
    wordy: list[Column] = []
    for phrase in (p for row in fullest_first for p in row.phrases if p.is_text):
        is_a_note = sum(column.holds(phrase) for column in numeric) > NOTE_SPANS
        runs_on = any(
            c.holds(phrase) and c.left - phrase.left > RUN_ON and 2 * c.support > len(sample)
            for c in numeric
        )
        if not is_a_note and not runs_on and not denoted_by(phrase.text):
            _place(wordy, phrase)
    # Where numbers and words share a column, such as one of codes, it is what most of it is.
    numeric = [column for column in numeric if not _outweighed(column, wordy, by=1)]
    columns = numeric + [column for column in wordy if not _outweighed(column, numeric, by=0)]
    columns.sort(key=lambda column: column.left + column.right)

    headings = [part for heading in headings for part in _split(heading, columns)]
    for column, heading in _pair(columns, headings):
        column.heading = heading
    used = {column.heading for column in columns}
    columns += [Column(h.left, h.right, heading=h) for h in headings if h not in used]
    return sorted(columns, key=lambda column: column.left + column.right)


def _place(columns: list[Column], span: Span) -> Column | None:
    # Wide numbers may reach a little way into their neighbours' column.
    graze = GRAZE * (span.right - span.left)
    match [c for c in columns if overlap(c, span) > min(graze, GRAZE * (c.right - c.left))]:
        case []:
            columns.append(column := Column(span.left, span.right))
        case [column]:
            column.left, column.right = min(column.left, span.left), max(column.right, span.right)
        case _:
            return None  # It must not weld two columns together.
    column.support += 1
    return column


def _outweighed(column: Column, others: list[Column], by: int) -> bool:
    return any(other.holds(column) and other.support >= column.support + by for other in others)


def _split(heading: Heading, columns: list[Column]) -> list[Heading]:
    """Headings that nearly touch were read as one, if each has a meaning and a column."""
    most = max((column.support for column in columns), default=0)
    under = [c for c in columns if c.holds(heading) and 2 * c.support >= most]
    parts: dict[Column, Heading] = {}
    for word in heading.words if len(under) > 1 else ():
        column = max(under, key=lambda column: overlap(column, word))
        part = parts.setdefault(column, Heading(word.left, word.right))
        part.left, part.right = min(part.left, word.left), max(part.right, word.right)
        part.words.append(word)
    if sum(bool(part.tags - MODIFIERS) for part in parts.values()) < 2:
        return [heading]
    return sorted(parts.values(), key=lambda part: part.left)


def _pair(columns: list[Column], headings: list[Heading]) -> tuple[tuple[Column, Heading], ...]:
    """The cheapest pairing that keeps the order, as a heading need not stand right above."""
    most = max((column.support for column in columns), default=1)

    def is_numeric(heading: Heading) -> bool:
        return surest_fit(heading.tags) >= LIKELY

    def cost_if_empty(heading: Heading) -> int:
        is_often_blank = "discount" in fitness(heading.tags)
        return 0 if is_often_blank else EMPTY_HEADING * max(surest_fit(heading.tags) - 1, 0)

    def cost(column: Column, heading: Heading) -> float:
        distance = max(0, -overlap(column, heading))
        if column.figures:
            wrong = "description" in heading.tags and not is_numeric(heading)
            only_rates = all(figure.percent for figure in column.figures)
            wrong = wrong or (only_rates and surest_fit(heading.tags) == SURELY)
        else:
            wrong = is_numeric(heading) and distance > 0
        return distance + wrong * WRONG_KIND + 10 * (1 - column.support / most)

    @cache
    def best(c: int, h: int) -> tuple[float, tuple[tuple[Column, Heading], ...]]:
        options = []
        if c < len(columns) and h < len(headings):
            rest, pairs = best(c + 1, h + 1)
            pair = columns[c], headings[h]
            options.append((rest + cost(*pair), (pair, *pairs)))
        if c < len(columns):
            rest, pairs = best(c + 1, h)
            weight = columns[c].support / most * (1 if columns[c].figures else 0.5)
            options.append((rest + UNHEADED_COLUMN * weight, pairs))
        if h < len(headings):
            rest, pairs = best(c, h + 1)
            options.append((rest + cost_if_empty(headings[h]), pairs))
        return min(options, key=lambda option: option[0], default=(0, ()))

    return best(0, 0)[1]
