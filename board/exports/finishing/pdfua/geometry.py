"""Where on its page a text stands."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pikepdf import Matrix, Rectangle

from .glyphs import Glyphs

IDENTITY = Matrix()


class Place(NamedTuple):
    """In points, on the page."""

    x: float
    y: float
    size: float
    line: float  # As `y`, but across the direction of writing, however the text is turned.

    def shares_line(self, other: "Place") -> bool:
        return abs(self.line - other.line) <= max(self.size, other.size) / 2


@dataclass(slots=True)
class State:
    """The part of the graphics state that matters here."""

    matrix: Matrix = field(default_factory=Matrix)
    font: Glyphs | None = None
    font_size: float = 0
    leading: float = 0
    is_clipped: bool = False


class Cursor:
    """Follows the instructions that move a text. The widths of its glyphs are not counted."""

    def __init__(self, state: State) -> None:
        self.state, self._saved = state, list[State]()
        self._text_matrix, self._x, self._y = IDENTITY, 0.0, 0.0

    @property
    def baseline(self) -> float:
        """In the unit of the font's size. It is quicker to tell than the place."""
        return self._text_matrix.f / (self._text_matrix.d or 1) + self._y

    @property
    def place(self) -> Place:
        matrix = self._text_matrix.translated(self._x, self._y) @ self.state.matrix
        a, b, c, d, x, y = matrix.shorthand
        size = abs(self.state.font_size) * math.hypot(c, d)
        return Place(x, y, size, (a * y - b * x) / (math.hypot(a, b) or 1))

    def save(self, operands: Sequence[Any]) -> None:
        self._saved.append(replace(self.state))

    def restore(self, operands: Sequence[Any]) -> None:
        self.state = self._saved.pop() if self._saved else self.state

    def transform(self, operands: Sequence[Any]) -> None:
        self.state.matrix = Matrix(*numbers(operands, 6)) @ self.state.matrix

    def begin_text(self, operands: Sequence[Any]) -> None:
        self._text_matrix = Matrix(*numbers(operands, 6)) if len(operands) else IDENTITY
        self._x = self._y = 0

    def move(self, operands: Sequence[Any]) -> None:
        x, y = numbers(operands, 2)
        self._x += x
        self._y += y

    def move_and_set_leading(self, operands: Sequence[Any]) -> None:
        self.move(operands)
        self.state.leading = -numbers(operands, 2)[1]

    def set_leading(self, operands: Sequence[Any]) -> None:
        [self.state.leading] = numbers(operands, 1)

    def next_line(self, operands: Sequence[Any]) -> None:
        self._y -= self.state.leading


MOVES: dict[str, Callable[[Cursor, Sequence[Any]], None]] = {
    "q": Cursor.save,
    "Q": Cursor.restore,
    "cm": Cursor.transform,
    "Td": Cursor.move,
    "TD": Cursor.move_and_set_leading,
    "TL": Cursor.set_leading,
    **dict.fromkeys(("BT", "Tm"), Cursor.begin_text),
    **dict.fromkeys(("T*", "'", '"'), Cursor.next_line),
}


def numbers(operands: Sequence[Any], count: int) -> list[float]:
    """Zeros in the place of operands that make no sense, which a viewer passes over too."""
    try:
        found = [float(operand) for operand in operands]
    except (TypeError, ValueError):
        found = []
    return found if len(found) == count else [0.0] * count


def union(first: Rectangle | None, second: Rectangle) -> Rectangle:
    if first is None:
        return second
    low = min(first.llx, second.llx), min(first.lly, second.lly)
    return Rectangle(*low, max(first.urx, second.urx), max(first.ury, second.ury))
