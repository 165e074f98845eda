"""Pages of recognised words, which know how sure the recognition was."""

import json
from dataclasses import dataclass
from typing import Any

from ...model import Box
from ..words import Page, Stamp, Word
from .labels import respelled

SURE = 0.9


@dataclass(frozen=True, slots=True)
class RecognisedWord(Word):
    confidence: float  # From 0 to 1, in its least certain character.


@dataclass(frozen=True)
class ScannedPage(Page):
    unread: tuple[Box, ...] = ()  # Ink of the size of text, in which nothing was recognised.


def is_sure(word: Word) -> bool:
    return isinstance(word, RecognisedWord) and word.confidence >= SURE


def unread_on(page: Page) -> list[Word]:
    """The unread ink, as words with no text."""
    return [Word("", *box) for box in page.unread] if isinstance(page, ScannedPage) else []


def pages_from(words_json: bytes) -> list[Page]:
    """From the reply of the recognition task."""
    return [_page(page) for page in json.loads(words_json)["pages"]]


def _page(page: dict[str, Any]) -> ScannedPage:
    return ScannedPage(
        page["number"],
        page["width"],
        page["height"],
        tuple(RecognisedWord(respelled(text, rest[-1]), *rest) for text, *rest in page["words"]),
        stamps=tuple(Stamp(text, size, tuple(box)) for text, size, *box in page["stamps"]),
        unread=tuple(map(tuple, page["unread"])),
    )
