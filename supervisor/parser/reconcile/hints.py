"""Near misses between what was only billed and what was only ordered. A hint is never a match."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..wording import named
from .items import Item
from .mentions import WORD

WORDS_TRIED = 24  # Of an item's text. A code stands near its start, or holds a digit.

_PUNCTUATION = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_DECIMAL = re.compile(r"\d+[.,]\d+")


def add_hints(items: list[Item]) -> None:
    by_sku: dict[str, Item] = {}
    by_description: dict[str, Item] = {}
    for item in items:
        if not item.billed:
            codes = ((by_sku, code) for code in (item.sku, *item.ordered[0].other_codes))
            for index, text in (*codes, (by_description, item.description)):
                for form in _loose_forms(text or ""):
                    index.setdefault(form, item)
    for item in items:
        if not item.ordered and (near := next(_near(item, by_sku, by_description), None)):
            item.hint = _hint("order", near.key, near.place)
            item.confirm = item.key_in_request, near.key_in_request
            if not near.hint:
                near.hint = _hint("invoice", item.key, item.place)
                near.confirm = item.confirm


def _near(item: Item, by_sku: dict[str, Item], by_description: dict[str, Item]) -> Iterator[Item]:
    """The order's items that this one resembles, the likeliest first."""
    line = item.billed[0]
    yield from _look_up(by_sku, [line.sku or ""])
    yield from _look_up(by_description, [line.description or "", *line.titles])
    if by_sku:
        words = WORD.findall(f"{line.description or ''} {line.text}")
        codes = [word for word in words[WORDS_TRIED:] if not word.isalpha() and len(word) > 1]
        yield from _look_up(by_sku, [*words[:WORDS_TRIED], *codes[-WORDS_TRIED:]])


def _look_up(index: dict[str, Item], texts: list[str]) -> Iterator[Item]:
    return (index[form] for text in texts for form in _loose_forms(text) if form in index)


@lru_cache(4096)
def _loose_forms(text: str) -> tuple[str, ...]:
    """Without case and punctuation, and without the zeros that a spreadsheet drops."""
    text = text.casefold()
    forms = [text, _LEADING_ZEROS.sub("", text)] if "0" in text else [text]
    if _DECIMAL.fullmatch(text):
        forms.append(forms[-1].rstrip("0"))
    return tuple(filter(None, (_PUNCTUATION.sub("", form) for form in forms)))


def _hint(source: str, key: str, place: str) -> str:
    return f"May be the {source}'s {named(key)} ({place}), but that is not certain."
