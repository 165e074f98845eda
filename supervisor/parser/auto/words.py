"""What can be seen on a page: the reader's only input."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model import Box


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
    box: tuple[float, float, float, float]  # Left, top, right and bottom.


@dataclass(frozen=True)
class Page:
    number: int
    width: float
    height: float
    words: tuple[Word, ...]
    hidden_words: int = 0  # Those that were left out because they leave no mark.
    stamps: tuple[Stamp, ...] = ()


def box_of(words: Sequence[Word]) -> Box:
    return (
        round(min(word.left for word in words), 1),
        round(min(word.top for word in words), 1),
        round(max(word.right for word in words), 1),
        round(max(word.bottom for word in words), 1),
    )
