"""Shows each segment to the reader, and gives its characters with their places on the page."""

import math
import re
from dataclasses import replace
from statistics import median

import cv2

from ..parser.auto.numbers import readings
from . import models
from .grey import WHITE, Grey
from .marks import FIGURE
from .models import Character
from .segments import CAPITALS, Segment

# In ems: what the reader is shown around a segment, and the blank that is added at its ends.
ABOVE, BELOW, BESIDE, BLANK = 0.28, 0.36, 0.15, 0.2
MOST_ENLARGED = 1.35  # A segment may seem small only because it has no tall letter.
# The reader's time goes by a line's width, and it reads wide type better when that is squeezed.
WANTED_PITCH = 0.38  # A character's width, as a share of the line's height.
MOST_SQUEEZED = 0.72
SAMPLE_LENGTH = 10  # Characters.
SURE = 0.95
WIDER = 1.3  # Small marks stand out better in a line that is stretched by this much.

_DATE = re.compile(r"\d\d?\.\d\d?\.(?:\d\d){1,2}|\d+")


class LineReader:
    """For one page. It learns how wide the page's type is as it goes."""

    def __init__(self, page: Grey, usual_em: float) -> None:
        self._page, self._usual_em = page, usual_em
        self._pitches = [WANTED_PITCH]

    def read(self, segment: Segment) -> list[Character]:
        line, left = self._cut_out(segment)
        stretch = min(max(WANTED_PITCH / median(self._pitches), MOST_SQUEEZED), 1)
        characters = models.read_line(line, round(stretch, 1))
        if _confidence_in_figures(characters) < SURE:
            characters = _surer(characters, models.read_line(line, round(WIDER * stretch, 1)))
        if len(characters) >= SAMPLE_LENGTH:
            self._pitches.append((segment.right - segment.left) / len(characters) / len(line))
        return [replace(character, x=character.x + left) for character in characters]

    def _cut_out(self, segment: Segment) -> tuple[Grey, int]:
        """The picture for the reader, and where on the page its left edge is."""
        em = max(segment.em, min(self._usual_em, MOST_ENLARGED * segment.em))
        top = min(max(round(segment.baseline - (CAPITALS + ABOVE) * em), 0), len(self._page) - 1)
        bottom = max(math.ceil(segment.baseline + BELOW * em), top + 1)
        beside, blank = math.ceil(BESIDE * em), round(BLANK * em)
        left = max(segment.left - beside, 0)
        line = self._page[top:bottom, left : segment.right + beside]
        padded = cv2.copyMakeBorder(line, 0, 0, blank, blank, cv2.BORDER_CONSTANT, value=(WHITE,))
        return padded, left - blank


def text_of(characters: list[Character]) -> str:
    return "".join(character.text for character in characters)


def _surer(first: list[Character], second: list[Character]) -> list[Character]:
    """Of two readings of one line. Where their figures differ, the doubt is kept."""
    doubtful, surer = sorted((first, second), key=_confidence_in_figures)
    if _figures(first) == _figures(second):
        return surer
    if not _figures(surer):
        return doubtful
    most = _confidence_in_figures(doubtful)
    return [replace(each, confidence=min(each.confidence, most)) for each in surer]


def _figures(characters: list[Character]) -> list[str]:
    return FIGURE.findall(text_of(characters).replace(" ", ""))


def _confidence_in_figures(characters: list[Character]) -> float:
    """Halved for what has the marks in the wrong places to be a number or a date."""
    return min(
        (
            character.confidence / (1 if readings(found[1]) or _DATE.fullmatch(found[1]) else 2)
            for found in FIGURE.finditer(text_of(characters))
            for character in characters[found.start(1) : found.end(1)]
        ),
        default=1,
    )
