"""Checks a figure's small marks against the ink. The reader goes by habit as much as by sight."""

import re
from dataclasses import replace

import numpy as np

from ..parser.auto.numbers import readings
from .grey import Grey
from .models import Character
from .segments import CAPITALS, Segment

FIGURE = re.compile(r"[^\w\s-]?(\d(?:[\d.,']*\d)?)[^\w\s-]?")
DOTS = ".·•~"  # What the reader makes of a minus sign that is short or bent.
BY_SHAPE = 0.5  # The confidence in a mark that only the ink shows.
# In ems.
SHORTEST_DASH = 0.18
DASH_HEIGHTS = (0.12, 0.52)  # Above the baseline.
TAIL, BESIDE = 0.08, 0.22  # A comma reaches so far below the baseline, and no digit does.

_TWO_MARKS = re.compile(r"\d{1,3}(?:[.,]\d{3})+[.,]\d\d")


def with_marks_as_inked(word: list[Character], segment: Segment, ink: Grey) -> list[Character]:
    """Where the reader gave 9,360,00, which is no number, the ink tells commas from points."""
    found = _TWO_MARKS.search("".join(character.text for character in word))
    if not found or readings(found[0]):
        return word

    def as_inked(mark: Character) -> Character:
        rows = slice(*(round(segment.baseline + each * segment.em) for each in (TAIL, 3 * TAIL)))
        columns = slice(*(max(round(mark.x + side * BESIDE * segment.em), 0) for side in (-1, 1)))
        return replace(mark, text="," if ink[rows, columns].any() else ".", confidence=BY_SHAPE)

    return [as_inked(each) if each.text in ".," else each for each in word]


def with_its_sign(
    word: list[Character], runs: list[tuple[int, int]], segment: Segment, ink: Grey
) -> list[Character]:
    """With a minus sign that the reader passed over. `runs` are the word's stretches of ink."""
    if len(runs) < 2 or not FIGURE.fullmatch("".join(character.text for character in word)):
        return word
    if _is_a_dash(runs[0], segment, ink):
        is_misread = word[0].text in DOTS
        return [Character("-", runs[0][0], BY_SHAPE), *word[is_misread:]]
    if _is_a_dash(runs[-1], segment, ink):
        return [*word, Character("-", runs[-1][0], BY_SHAPE)]
    return word


def _is_a_dash(run: tuple[int, int], segment: Segment, ink: Grey) -> bool:
    (left, right), em = run, segment.em
    top = max(round(segment.baseline - CAPITALS * em), 0)
    rows = np.flatnonzero(ink[top : round(segment.baseline), left:right].any(axis=1)) + top
    if not len(rows) or right - left < max(SHORTEST_DASH * em, 1.2 * len(rows)):
        return False
    lowest, highest = (segment.baseline - rows[[-1, 0]]) / em
    return DASH_HEIGHTS[0] < lowest and highest < DASH_HEIGHTS[1]
