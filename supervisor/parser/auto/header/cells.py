"""The pieces of text around an invoice's items, and which stands beside or under which."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, TypeVar

from ...model import Cited, PageCite
from ..words import Word, box_of, split_between
from .terms import Term, terms_of

T = TypeVar("T")
# Before the items, among them, or after them.
Zone = Literal["head", "items", "foot"]

# In ems.
CELL_GAP = 0.7
LETTER_GAP = 1.6
FURTHEST_BELOW = 2.2
NEARBY_ROWS = 6
LONGEST_CELL = 300  # Characters. No line of a page holds more that can be read.

_HYPHENS = str.maketrans("‐‑−", "---")
_SPACED_LETTERS = re.compile(r"(?<!\S)[^\W\d_](?: [^\W\d_](?!\w)){3,}")


class Row(Protocol):
    """Words on one baseline, from left to right."""

    @property
    def cite(self) -> PageCite: ...

    @property
    def words(self) -> Sequence[Word]: ...


@dataclass(eq=False)
class Cell:
    """Words of one row that stand close together."""

    words: list[Word]
    cite: PageCite
    zone: Zone
    row: list["Cell"] = field(repr=False)
    rows: list[list["Cell"]] = field(repr=False)  # All that are read, `row` among them.
    index: int  # Of `row` in `rows`.

    def __post_init__(self) -> None:
        self.left, self.right = self.words[0].left, self.words[-1].right
        largest = max(self.words, key=lambda word: word.size)
        self.top, self.bottom, self.size = largest.top, largest.bottom, largest.size
        spaced = " ".join(word.text for word in self.words)[:LONGEST_CELL]
        self.text = close_up(spaced).translate(_HYPHENS)

    @cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.text)

    def cited(self, value: T, start: int = 0, end: int = LONGEST_CELL) -> Cited[T]:
        """`value`, with the box of the words that `text[start:end]` touches."""
        first = len(self.text[:start].replace(" ", ""))
        last = len(self.text[:end].replace(" ", ""))
        touched, at = [], 0
        for word in self.words:
            if at < last and first < at + len(word.text):
                touched.append(word)
            at += len(word.text)
        return Cited(value, self.cite, box_of(touched or self.words))

    @cached_property
    def after(self) -> "Cell | None":
        """The next cell to the right. A small label and its large value differ in baseline."""
        level = (cell for cell in self._level() if cell.left >= self.right - 1)
        return min(level, key=lambda cell: cell.left, default=None)

    @cached_property
    def before(self) -> "Cell | None":
        level = (cell for cell in self._level() if cell.right <= self.left + 1)
        return max(level, key=lambda cell: cell.right, default=None)

    @cached_property
    def below(self) -> "Cell | None":
        return self._in_column(range(self.index + 1, self.index + 1 + NEARBY_ROWS))

    @cached_property
    def above(self) -> "Cell | None":
        return self._in_column(range(self.index - 1, self.index - 1 - NEARBY_ROWS, -1))

    def overlap(self, other: "Cell") -> float:
        """From side to side. Negative for the gap between two that do not."""
        return min(self.right, other.right) - max(self.left, other.left)

    def gap(self, other: "Cell") -> float:
        """From top to bottom, in ems. Negative if the two are level."""
        apart = max(self.top, other.top) - min(self.bottom, other.bottom)
        return apart / max(self.size, other.size)

    def _rows_at(self, indexes: range) -> Iterator[list["Cell"]]:
        for index in indexes:
            if 0 <= index < len(self.rows) and self.rows[index][0].cite.page == self.cite.page:
                yield self.rows[index]

    def _is_level_with(self, other: "Cell") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.5 * min(self.size, other.size)

    def _level(self) -> Iterator["Cell"]:
        for row in self._rows_at(range(self.index - 2, self.index + 3)):
            yield from (cell for cell in row if cell is not self and self._is_level_with(cell))

    def _in_column(self, indexes: range) -> "Cell | None":
        for row in self._rows_at(indexes):
            nearest = max(row, key=self.overlap)
            if self.overlap(nearest) > 0 and not self._is_level_with(nearest):
                return nearest if self.gap(nearest) <= FURTHEST_BELOW else None
        return None


def close_up(text: str) -> str:
    """Without the spaces in L E T T E R - S P A C E D words."""
    return _SPACED_LETTERS.sub(lambda found: found[0].replace(" ", ""), text)


def cells_of(rows: Sequence[tuple[Row, Zone]]) -> list[Cell]:
    """The cells of these rows, in reading order."""
    all_rows: list[list[Cell]] = []
    for index, (row, zone) in enumerate(rows):
        cells: list[Cell] = []
        runs = split_between(row.words, _are_apart)
        cells += (Cell(run, row.cite, zone, cells, all_rows, index) for run in runs)
        all_rows.append(cells)
    return [cell for cells in all_rows for cell in cells]


def _are_apart(last: Word, word: Word) -> bool:
    are_letters = len(word.text + last.text) == 2 and (word.text + last.text).isalpha()
    widest = (LETTER_GAP if are_letters else CELL_GAP) * min(word.size, last.size)
    # A colon that is set in a column of its own still belongs to its label.
    return word.left - last.right > widest and not word.text.startswith(":")
