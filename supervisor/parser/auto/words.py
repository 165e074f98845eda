"""What can be seen on a page, and the few operations on words that every reader of it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from ..model import Box

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Word:
    """A run of visible characters with no space in it, in points from the page's top left.

    `top` and `bottom` come from the baseline and the size, and not from the glyphs, so that all
    words of one line have the same ones.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def size(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Stamp:
    """A visible line of text that is in no row: it is slanted, or lies across other text."""

    text: str
    size: float
    box: Box


@dataclass(frozen=True)
class Page:
    number: int
    width: float
    height: float
    words: tuple[Word, ...]
    hidden_words: int = 0  # Those that were left out because they leave no mark.
    stamps: tuple[Stamp, ...] = ()
    is_pictured: bool = False  # Pictures cover most of it.


def box_of(words: Sequence[Word]) -> Box:
    return (
        round(min(word.left for word in words), 1),
        round(min(word.top for word in words), 1),
        round(max(word.right for word in words), 1),
        round(max(word.bottom for word in words), 1),
    )


def split_between(items: Sequence[T], are_apart: Callable[[T, T], bool]) -> list[list[T]]:
    """Cut a sequence into runs, between each two neighbours that are apart."""
    runs = [[first] for first in items[:1]]
    for before, item in pairwise(items):
        if are_apart(before, item):
            runs.append([])
        runs[-1].append(item)
    return runs
