"""Reads a segment, and parts its characters into words whose boxes fit their ink."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import cv2

from . import models
from .grey import WHITE, Grey
from .models import Character
from .segments import CAPITALS, Segment, blank_runs

# All in ems.
ABOVE, BELOW, BESIDE = 0.28, 0.36, 0.3  # What the reader is shown around a segment.
SPACE = 0.25  # A gap that is so much wider than the segment's usual one parts two words.
NO_SPACE = 0.1
SMALL_LETTERS = 0.53  # The height of an x.
LOW_LETTERS = frozenset("acegmnopqrsuvwxyz.,:;- ")


@dataclass(frozen=True)
class ReadWord:
    """In pixels. One with no text is ink that could not be read."""

    text: str
    left: float
    right: float
    baseline: float
    em: float
    confidence: float


def words_of(segment: Segment, page: Grey, ink: Grey, usual_em: float) -> list[ReadWord]:
    characters = _read(segment, page, max(segment.em, min(usual_em, 1.35 * segment.em)))
    text = "".join(character.text for character in characters)
    is_low = LOW_LETTERS.issuperset(text) and any(map(str.isalpha, text))
    em = segment.em * CAPITALS / SMALL_LETTERS if is_low else segment.em
    printed = [character for character in characters if not character.text.isspace()]
    if not printed:
        return [ReadWord("", segment.left, segment.right, segment.baseline, em, 0)]
    spaces = [character.x for character in characters if character.text.isspace()]
    blanks = blank_runs(ink, segment)
    gaps = [_gap_between(one, other, blanks) for one, other in pairwise(printed)]
    usual = median([right - left for left, right in gaps] or [0]) if len(gaps) > 2 else 0.15 * em
    words, start, left = [], 0, float(segment.left)
    for end, (one, other) in enumerate(pairwise(printed), 1):
        gap = gaps[end - 1]
        is_spaced = any(one.x < x < other.x for x in spaces)
        if _parts(printed, end, is_spaced, (gap[1] - gap[0] - usual) / em):
            words.append(_word(printed[start:end], left, gap[0], segment.baseline, em))
            start, left = end, gap[1]
    return [*words, _word(printed[start:], left, segment.right, segment.baseline, em)]


def _read(segment: Segment, page: Grey, em: float) -> list[Character]:
    top = max(round(segment.baseline - (CAPITALS + ABOVE) * em), 0)
    left, margin = max(segment.left - round(0.15 * em), 0), round((BESIDE - 0.15) * em)
    bottom, right = math.ceil(segment.baseline + BELOW * em), segment.right + round(0.2 * em)
    line = page[top:bottom, left:right]
    if not line.size:
        return []
    padded = cv2.copyMakeBorder(line, 0, 0, margin, margin, cv2.BORDER_CONSTANT, value=(WHITE,))
    return [replace(each, x=each.x + left - margin) for each in models.read_line(padded)]


def _gap_between(
    one: Character, other: Character, blanks: list[tuple[int, int]]
) -> tuple[float, float]:
    between = (run for run in blanks if one.x < (run[0] + run[1]) / 2 <= other.x)
    middle = (one.x + other.x) / 2
    return max(between, key=lambda run: run[1] - run[0], default=(middle, middle))


def _parts(printed: list[Character], at: int, is_spaced: bool, extra: float) -> bool:
    """Whether a word begins here. `extra` is how much wider than usual the gap is, in ems."""
    if is_spaced:
        return True
    one, other = printed[at - 1].text, printed[at].text
    narrow = sum(each in "1.,:;'iIl|!()" for each in (one, other))
    return extra > SPACE + narrow * 0.12


def _word(
    characters: list[Character], left: float, right: float, baseline: float, em: float
) -> ReadWord:
    text = "".join(character.text for character in characters)
    return ReadWord(text, left, right, baseline, em, min(each.confidence for each in characters))
