"""Groups words into rows, and a row's words into phrases."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ...model import PageCite
from ..words import Page, Word, split_between
from .figures import ZERO_IN_WORDS, Figure, figures_in, is_a_mark, leading_figure
from .vocabulary import Tags, tags_of

# Both as shares of the font's size.
BASELINE_SLACK = 0.42
PHRASE_GAP = 0.7


class Span(Protocol):
    @property
    def left(self) -> float: ...

    @property
    def right(self) -> float: ...


def overlap(one: Span, other: Span) -> float:
    """Negative for the gap between two that do not."""
    return min(one.right, other.right) - max(one.left, other.left)


def text_of(words: Iterable[Word]) -> str:
    return " ".join([word.text for word in words])


class Phrase:
    """Words that stand close together in a row."""

    __slots__ = ("figures", "is_text", "left", "right", "text", "words")

    def __init__(self, words: list[Word], figures: list[Figure]) -> None:
        self.words, self.figures = words, figures
        self.left, self.right = words[0].left, words[-1].right
        self.text = words[0].text if len(words) == 1 else text_of(words)
        self.is_text = not (figures and any(figure.alone for figure in figures))

    @property
    def tags(self) -> Tags:
        return tags_of(self.text)


@dataclass(eq=False)
class Row:
    cite: PageCite
    top: float
    bottom: float
    words: list[Word]
    phrases: list[Phrase]
    figures: list[Figure]

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @cached_property
    def numbers(self) -> list[Figure]:
        """The figures that could be a quantity, a price or an amount."""
        return [f for f in self.figures if not f.percent and (f.alone or f.trailing)]

    @cached_property
    def is_wordy(self) -> bool:
        """No number stands by itself in it, as in a header. A rate may."""
        return not any(
            figure.alone and not figure.percent and figure.digits != ZERO_IN_WORDS
            for figure in self.figures
        )

    @property
    def has_a_name(self) -> bool:
        """Some text that is more than a unit or a date."""
        texts = (phrase.text for phrase in self.phrases if phrase.is_text)
        return any(len(text) > 6 and any(map(str.isalpha, text)) for text in texts)

    def gap_to(self, below: "Row") -> float:
        """In lines. Rows on different pages are far apart."""
        if below.cite.page != self.cite.page:
            return float("inf")
        return (below.top - self.bottom) / max(self.size, below.size)


def place(row: Row) -> tuple[int, int]:
    """For putting rows in order."""
    return row.cite.page, row.cite.ordinal


def part_of(row: Row, phrases: list[Phrase]) -> Row:
    words = [word for phrase in phrases for word in phrase.words]
    figures = [figure for phrase in phrases for figure in phrase.figures]
    return Row(row.cite, row.top, row.bottom, words, phrases, figures)


def find_rows(pages: Iterable[Page], join_groups: bool = True) -> list[Row]:
    return [
        _row(PageCite(page.number, ordinal), words, join_groups)
        for page in pages
        for ordinal, words in enumerate(_on_one_baseline(page.words), 1)
    ]


def _baseline(word: Word) -> float:
    return word.bottom - 0.2 * word.size


def _are_level(first: Word, word: Word) -> bool:
    return _baseline(word) - _baseline(first) <= BASELINE_SLACK * min(word.size, first.size)


def _on_one_baseline(words: Iterable[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=_baseline):
        if lines and _are_level(lines[-1][0], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _are_apart(last: Word, word: Word) -> bool:
    """A per cent sign or a credit mark belongs to the number before it, however far that is."""
    is_far = word.left - last.right > PHRASE_GAP * min(word.size, last.size)
    return is_far and not (last.text[-1].isdigit() and (word.text == "%" or is_a_mark(word)))


def _leading_figure_apart(run: list[Word], join_groups: bool) -> list[list[Word]]:
    """A quantity or a running number may stand as close to its text as a word does."""
    length = leading_figure(run, join_groups)
    return [run[:length], run[length:]] if 0 < length < len(run) else [run]


def _row(cite: PageCite, words: list[Word], join_groups: bool) -> Row:
    words.sort(key=lambda word: word.left)
    runs = split_between(words, _are_apart)
    parts = (part for run in runs for part in _leading_figure_apart(run, join_groups))
    phrases = [Phrase(part, figures_in(part, join_groups)) for part in parts]
    typical = sorted(words, key=lambda word: word.size)[len(words) // 2]
    figures = [figure for phrase in phrases for figure in phrase.figures]
    return Row(cite, typical.top, typical.bottom, words, phrases, figures)
