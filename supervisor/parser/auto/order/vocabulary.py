"""The words of the two vocabulary files, all languages together, as they are compared."""

import re
import unicodedata

from ..languages import by_key, read_toml

SHORTEST_STEM = 5

_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "æ": "ae", "ð": "d", "þ": "th", "°": "o", "#": " no "}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # Accents.
)
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """A text's words, without case, accents or punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def phrase_of(text: str) -> str:
    return " ".join(words_of(text))


_FILES = [read_toml(__package__, name) for name in ("words.toml", "exports.toml")]
WRITTEN = by_key((language for file in _FILES for language in file.values()), ",")
PHRASES = {key: frozenset(map(phrase_of, found)) for key, found in WRITTEN.items()}


def is_a(key: str, text: str) -> bool:
    return phrase_of(text) in PHRASES[key]


def any_of(*keys: str) -> str:
    """A pattern for any phrase under these keys. It tries the longest first."""
    phrases = sorted({p for key in keys for p in PHRASES[key]}, key=lambda p: (-len(p), p))
    return f"(?:{'|'.join(phrases)})"


def anywhere(*keys: str) -> re.Pattern[str]:
    """Finds a phrase of these keys within another. A long one may be part of a compound word."""
    phrases = sorted({p for key in keys for p in PHRASES[key]})
    return re.compile("|".join(p if len(p) >= SHORTEST_STEM else rf"\b{p}\b" for p in phrases if p))
