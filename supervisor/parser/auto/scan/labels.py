"""Respells a heading or a label in which a letter was taken for one that looks like it.

"Oty" becomes "Qty", and "Tota1" becomes "Total". Figures and codes are never touched.
"""

import re
from collections.abc import Iterator

from ..invoice.vocabulary import tags_of

SURE = 0.97
LOOK_ALIKES = (
    ("l", "i", "I", "1", "t"),
    ("O", "Q", "0", "D"),
    ("e", "c", "a", "o"),
    ("u", "v"),
    ("m", "rn"),
    ("h", "b"),
)

_WORD = re.compile(r"(?=(?:.*[^\W\d]){3})[^\W\d]*[01]?[^\W\d]*[.:]?")
LONGEST = 24


def respelled(text: str, confidence: float) -> str:
    """A doubtful word that means nothing becomes a known one, if one letter does that."""
    if confidence >= SURE or len(text) > LONGEST or not _WORD.fullmatch(text):
        return text
    if tags_of(text) or (text.isupper() and any(map(str.isdigit, text))):
        return text
    known = {tags: each for each in _with_one_letter_changed(text) if (tags := tags_of(each))}
    return known.popitem()[1] if len(known) == 1 else text


def _with_one_letter_changed(text: str) -> Iterator[str]:
    for alike in LOOK_ALIKES:
        for found in re.finditer("|".join(alike), text):
            letters = (each for each in reversed(alike) if each.isalpha())
            yield from (text[: found.start()] + each + text[found.end() :] for each in letters)
