"""Finds the order's codes in an invoice item's text, and tells whether each is that item's own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..model import Line
from .vocabulary import PHRASES, phrase_of

# Punctuation inside a code belongs to it, so `A-1` is a word of `[A-1],` but not of `A-1-B`.
WORD = re.compile(r"\w+(?:(?:[-‐‑–./+]+|(?<=\d)[,:](?=\d))\w+)*\+*|\S")
MOST_WORDS_IN_CODE = 12
LABEL_REACH = 12  # Words and marks before a code.

_RELATIONS, _OWNERS, _FILLERS = (
    "|".join(sorted(PHRASES["codes"][key])) for key in ("relations", "owners", "fillers")
)
_ENDS_IN_RELATION = re.compile(rf"\b(?:{_RELATIONS})(?: (?:{_OWNERS}|{_FILLERS}))*$")
_ENDS_IN_OWNER = re.compile(rf"\b(?:{_OWNERS})(?: (?:{_FILLERS}))*$")
_LETTERS, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d")


class Mentions(NamedTuple):
    own: set[str]  # Codes that stand for the item itself.
    other: set[str]  # Codes that it only speaks of, as in "Waste bottle for OF-210".


class CodeFinder:
    """Finds any of many codes in one pass over a text. A code may be several words long."""

    def __init__(self, codes: Iterable[str]) -> None:
        self._codes: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._longest: dict[str, int] = {}  # By first word.
        for code in codes:
            words = tuple(WORD.findall(code))
            if len(words) <= MOST_WORDS_IN_CODE and any(map(str.isalnum, code)):
                self._codes[words].append(code)
                self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def mentions_in(self, line: Line) -> Mentions:
        description, mentions = line.description or "", Mentions(set(), set())
        described = list(self._find(description))
        in_description = {code for code, _ in described}
        beside = [each for each in self._find(line.text) if each[0] not in in_description]
        for code, before in (*described, *beside):
            label = phrase_of(" ".join(before[-LABEL_REACH:]))
            # Beside the description are the columns of codes, whose headings are their labels.
            is_own = not _ENDS_IN_RELATION.search(label) and (
                code not in in_description
                or _ENDS_IN_OWNER.search(label)
                or not (line.sku or _has_such_a_code(description, code, in_description))
            )
            (mentions.own if is_own else mentions.other).add(code)
        return mentions

    def _find(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Each code, with the words just before it."""
        words = WORD.findall(text)
        taken = 0
        for at, word in enumerate(words):
            if word in self._longest and at >= taken:
                for end in range(at + self._longest[word], at, -1):
                    if codes := self._codes.get(tuple(words[at:end])):
                        yield from ((code, words[max(0, at - LABEL_REACH) : at]) for code in codes)
                        taken = end
                        break


def _has_such_a_code(description: str, code: str, known: set[str]) -> bool:
    """With no column for it, an item's own code leads its description: `OF-880 Bottle OF-210`."""
    first = description.partition(" ")[0].strip("[](),:")
    return first not in known and bool(_DIGITS.search(code)) and _shape(first) == _shape(code)


def _shape(code: str) -> str:
    return _DIGITS.sub("0", _LETTERS.sub("A", code))
