"""Cuts a piece of text into known words, unknown words, codes and separators."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .vocabulary import NO_TAGS, Tags, fold, longest_entry

# A code is anything with a digit in it: a number, a date, an amount.
Form = Literal["word", "code", "separator"]

_CHUNK = re.compile(r"[^\s:#°ºª№(),;|•·]+(?:,\d+)?|[:#№(),;|•·]")
_PIECE = re.compile(r"[^\W\d_]+|[#№]|[:(),;|•·/&+–—<>=$€£]|^-+$")
_LABEL_BEFORE_CODE = re.compile(r"(?:[^\W\d_]+-)?([^\W\d_]+)\.(?=\w)")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Term:
    form: Form
    text: str  # Folded, if it is a word.
    start: int
    end: int
    tags: Tags = NO_TAGS

    @property
    def is_unknown(self) -> bool:
        return self.form == "word" and not self.tags


def terms_of(text: str) -> list[Term]:
    pieces = list(_pieces(text))
    texts = [piece.text for piece in pieces]
    terms, at = [], 0
    while at < len(pieces):
        piece, length = pieces[at], 1
        if piece.form == "word":
            length, tags = longest_entry(texts, at)
            entry = " ".join(texts[at : at + length])
            piece = Term("word", entry, piece.start, pieces[at + length - 1].end, tags)
        terms.append(piece)
        at += length
    return terms


def tags_in(terms: list[Term]) -> Tags:
    return NO_TAGS.union(*(term.tags for term in terms))


def _pieces(text: str) -> Iterator[Term]:
    for chunk in _CHUNK.finditer(text):
        start, words_end = chunk.start(), len(chunk[0])
        if _DIGIT.search(chunk[0]):
            label = _LABEL_BEFORE_CODE.match(chunk[0])  # As in "Nr.4711".
            is_label = label and "number" in longest_entry([fold(label[1])], 0)[1]
            words_end = label.end() if label and is_label else 0
        for found in _PIECE.finditer(chunk[0][:words_end]):
            plain = "#" if found[0] == "№" else fold(found[0])
            # "V/Ref" and "A/S" are not two things.
            if plain == "/" and found.start() == 1:
                continue
            form: Form = "word" if plain.isalpha() or plain == "#" else "separator"
            yield Term(form, plain, start + found.start(), start + found.end())
        if words_end < len(chunk[0]):
            yield Term("code", chunk[0][words_end:], start + words_end, chunk.end())
