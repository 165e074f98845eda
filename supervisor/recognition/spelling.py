"""Parts a segment's characters into words whose boxes fit their ink."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..parser.auto.pdf.spelling import DATE
from .grey import Grey
from .lines import text_of
from .marks import with_its_sign, with_marks_as_inked
from .models import Character
from .segments import CAPITALS, Segment, blank_runs

Run = tuple[int, int]  # Where a stretch of a line begins and ends.

# All in ems.
USUAL_GAP = 0.15
SPACE = 0.22  # A gap that is so much wider than the segment's usual one parts two words.
NO_SPACE = 0.08  # One that is less wide than this does not part a figure.
NARROW_GAP = 0.14  # What each narrow character beside it may add to a gap.
SMALL_LETTERS = 0.53  # The height of an x.

LOW = frozenset("acegmnopqrsuvwxyz.,:;- ")
IN_FIGURES = frozenset("0123456789.,")
NARROW = frozenset("1.,:;'iIjl|!()")
_MARKED = re.compile(r"\d[.,]\d")
# Cells that touch: a date and a text, or two sums of money. A group holds the first of them.
_TOUCHING = re.compile(rf"({DATE.pattern})[^\W\d]{{2}}|(\d+([.,])\d\d)[1-9]\d+\3\d\d$")


@dataclass(frozen=True)
class ReadWord:
    """In pixels. One with no text is ink that could not be read."""

    text: str
    left: float
    right: float
    baseline: float
    em: float
    confidence: float


def words_of(characters: list[Character], segment: Segment, ink: Grey) -> Iterator[ReadWord]:
    printed = [character for character in characters if not character.text.isspace()]
    if not printed:
        yield ReadWord("", segment.left, segment.right, segment.baseline, segment.em, 0)
        return
    text = text_of(printed)
    is_low = LOW.issuperset(text) and any(map(str.isalpha, text))
    em = segment.em * CAPITALS / SMALL_LETTERS if is_low else segment.em
    blanks = blank_runs(ink, segment)
    gaps = [_gap_between(one, other, blanks) for one, other in pairwise(printed)]
    spaces = [character.x for character in characters if character.text.isspace()]
    edges = [(0, segment.left), *gaps, (segment.right, 0)]
    for start, end in pairwise(_word_edges(printed, spaces, gaps, em)):
        left, right = edges[start][1], max(edges[start][1], edges[end][0])
        inside = [left, *(x for run in blanks if left < run[0] < right for x in run), right]
        runs = list(zip(inside[::2], inside[1::2], strict=True))
        word = with_marks_as_inked(printed[start:end], segment, ink)
        word = with_its_sign(word, runs, segment, ink)
        confidence = min(character.confidence for character in word)
        yield ReadWord(text_of(word), left, right, segment.baseline, em, confidence)


def _word_edges(
    printed: list[Character], spaces: list[float], gaps: list[Run], em: float
) -> list[int]:
    """Where each word begins, and the last one ends. The reader is often wrong about spaces."""
    usual = median(right - left for left, right in gaps) / em if gaps[3:] else USUAL_GAP
    edges = [0, len(printed)]
    for at, ((one, other), (left, right)) in enumerate(zip(pairwise(printed), gaps, strict=True)):
        widest = usual + SPACE + NARROW_GAP * ((one.text in NARROW) + (other.text in NARROW))
        if any(one.x < x < other.x for x in spaces):
            widest = usual + NO_SPACE if IN_FIGURES.issuperset(one.text + other.text) else -1
        elif _is_beside_a_mark(printed, at):  # A pale one shows as no ink, and widens the gap.
            continue
        if right - left > widest * em:
            edges.append(at + 1)
    for start, end in pairwise(sorted(edges)):
        if touching := _TOUCHING.match(text_of(printed[start:end])):
            edges.append(start + len(touching[1] or touching[2]))
    return sorted(edges)


def _is_beside_a_mark(printed: list[Character], at: int) -> bool:
    """Whether this character or the next is a point or a comma between two digits."""
    return _MARKED.search(text_of(printed[max(at - 1, 0) : at + 3])) is not None


def _gap_between(one: Character, other: Character, blanks: list[Run]) -> Run:
    between = (run for run in blanks if one.x < (run[0] + run[1]) / 2 <= other.x)
    middle = round((one.x + other.x) / 2)
    return max(between, key=lambda run: run[1] - run[0], default=(middle, middle))
