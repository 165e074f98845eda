"""Gives words the size and width that they would have in a PDF, and not those of their ink.

The reader of invoices tells a space from a gap between columns by these.
"""

from dataclasses import replace
from itertools import pairwise
from statistics import median

from .spelling import NARROW, ReadWord

SAME_SIZE = 1.2  # Text within this factor of the page's usual size is taken to have that size.
# In ems.
BEARING = 0.025  # The blank on each side of a character's ink.
PITCH = 0.6  # Of a typewriter.
TYPED_SPACE, WIDEST_SPACE = 0.62, 1.3  # From the ink of one word to that of the next.
FEWEST_SPACES = 5


def as_set(words: list[ReadWord], usual_em: float) -> list[ReadWord]:
    """`words` are in the order in which they stand in their segments."""
    words = [
        replace(word, em=usual_em) if 1 / SAME_SIZE < word.em / usual_em < SAME_SIZE else word
        for word in words
    ]
    pitch = _typewriter_pitch(words)
    return [(pitch and _typed(word, pitch)) or _with_bearings(word) for word in words]


def _typewriter_pitch(words: list[ReadWord]) -> float | None:
    """The width of each character in ems, if most spaces are as wide as a letter."""
    pairs = [(a, b) for a, b in pairwise(words) if a.baseline == b.baseline and a.text[1:]]
    spaces = [((b.left - a.right) / a.em, a) for a, b in pairs if b.text]
    spaces = [(space, word) for space, word in spaces if 0 < space < WIDEST_SPACE]
    typed = [(space, word) for space, word in spaces if space > TYPED_SPACE]
    if len(typed) < max(FEWEST_SPACES, 0.4 * len(spaces)):
        return None
    return median(((w.right - w.left) / w.em + space) / (len(w.text) + 1) for space, w in typed)


def _typed(word: ReadWord, pitch: float) -> ReadWord | None:
    """None if the word is too wide or too narrow to have been typed at that pitch."""
    cell, count = pitch * word.em, len(word.text)
    spare, slack = count * cell - (word.right - word.left), 0.1 * count * cell
    if not count or not -slack < spare < 0.7 * cell + slack:
        return None
    # With these margins, one space is clearly a space, and two are clearly more.
    before, after = (cell * (0.42 if word.text[end] in NARROW else 0.22) for end in (0, -1))
    return replace(word, left=word.left - before, right=word.right + after, em=cell / PITCH)


def _with_bearings(word: ReadWord) -> ReadWord:
    margin = BEARING * word.em
    return replace(word, left=word.left - margin, right=word.right + margin)
