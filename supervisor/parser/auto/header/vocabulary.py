"""What the words of titles and labels mean, as sets of tags. They are in `vocabulary.toml`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..languages import by_key, read_toml
from ..languages import fold as fold

Tags = frozenset[str]

NO_TAGS: Tags = frozenset()
BILLS = frozenset({"invoice", "receipt", "self_billing"})
ORDERS = frozenset({"order", "purchase"})
BUYERS, SELLERS = frozenset({"yours", "buyer"}), frozenset({"ours", "seller"})
NOT_BILLS = ORDERS | {
    *("quotation", "confirmation", "delivery_note", "reminder", "statement", "no_invoice", "void")
}
KINDS = BILLS | NOT_BILLS | {"credit"}

LONGEST_ENTRY = 6  # Words.
LONGEST_WORD = 40
SHORTEST_PART = 3  # Of a compound. Only its last part may be shorter, as "nr" is.
# These are searched for in running text, and are no part of a label.
_SEARCHED = ("debit", "early", "until", "bank", "legal_form")
_NEVER_JOINED = frozenset({"filler", "about", "dated", "both", "sender", "addressee"})
_LINKS = ("", "s", "n", "e", "en")  # What may stand between the parts of a compound.
_LETTERS = re.compile(r"[^\W\d_]+|#")


def folded_words(text: str) -> list[str]:
    return _LETTERS.findall(fold(text))


def _by_entry() -> dict[str, Tags]:
    tags: dict[str, Tags] = {}
    for tag, entries in _ENTRIES.items():
        for entry in entries if tag not in _SEARCHED else ():
            tags[entry] = tags.get(entry, NO_TAGS) | {tag}
    return tags


_LANGUAGES = read_toml(__package__, "vocabulary.toml")
_ENTRIES = by_key(_LANGUAGES.values(), ", ")
ENGLISH = frozenset(", ".join(_LANGUAGES["english"].values()).split(", "))
_TAGS = _by_entry()
_ENDINGS = {entry[1:]: tags for entry, tags in _TAGS.items() if entry[0] == "*"}
_FIRST_WORDS = frozenset(entry.split()[0] for entry in _TAGS if " " in entry)
# Letter-spacing loses the spaces between words.
_UNSPACED = {entry.replace(" ", ""): tags for entry, tags in _TAGS.items() if len(entry) > 7}
PURCHASE_WORDS = frozenset(_ENTRIES["purchase"])
ORDER_WORDS = PURCHASE_WORDS | frozenset(_ENTRIES["order"])
LEGAL_FORMS = frozenset(_ENTRIES["legal_form"])


def pattern_of(tags: Iterable[str], *, whole: bool = True) -> re.Pattern[str]:
    """Finds the tags' entries in folded text: as whole words, or else as the start of a word."""
    entries = sorted({entry for tag in tags for entry in _ENTRIES[tag]})
    either = "|".join(entry.replace(" ", r"\W+").replace("*", r"\w*") for entry in entries)
    return re.compile(rf"\b(?:{either})" + (r"\b" if whole else ""))


def longest_entry(words: list[str], start: int) -> tuple[int, Tags]:
    """How many of the folded words from `start` on make one entry, and what it means."""
    if words[start] in _FIRST_WORDS:
        for length in range(min(LONGEST_ENTRY, len(words) - start), 1, -1):
            if tags := _TAGS.get(" ".join(words[start : start + length])):
                return length, tags
    return 1, _of_word(words[start])


@lru_cache(4096)
def _of_word(word: str) -> Tags:
    if len(word) > LONGEST_WORD:
        return NO_TAGS
    if tags := _TAGS.get(word) or _UNSPACED.get(word) or _of_compound(word):
        return tags
    return next((tags for end, tags in _ENDINGS.items() if word.endswith(end)), NO_TAGS)


def _of_compound(word: str) -> Tags:
    for cut in range(len(word) - 1, SHORTEST_PART - 1, -1):
        first = _TAGS.get(word[:cut]) or _UNSPACED.get(word[:cut])
        if not first or first & _NEVER_JOINED:
            continue
        for link in _LINKS:
            if not word.startswith(link, cut):
                continue
            rest = word[cut + len(link) :]
            last = _TAGS.get(rest) or _of_compound(rest)
            is_long = len(rest) >= SHORTEST_PART or (len(rest) == 2 and "number" in last)
            if last and is_long and not last & _NEVER_JOINED:
                return first | last
    return NO_TAGS
