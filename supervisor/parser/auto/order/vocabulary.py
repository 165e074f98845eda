"""The words of the two vocabulary files, all languages together, as they are compared."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files

SHORTEST_STEM = 5

_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "æ": "ae", "ð": "d", "þ": "th", "°": "o", "#": " no "}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # Accents.
)
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """A text's words, without case, accents or punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def _load() -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = defaultdict(list)
    for name in ("words.toml", "exports.toml"):
        languages = tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))
        for language in languages.values():
            for key, listed in language.items():
                phrases[key] += listed.split(",")
    return dict(phrases)


WRITTEN = _load()
PHRASES = {key: frozenset(" ".join(words_of(p)) for p in found) for key, found in WRITTEN.items()}


def is_a(key: str, text: str) -> bool:
    return " ".join(words_of(text)) in PHRASES[key]


def any_of(*keys: str) -> str:
    """A pattern for any phrase under these keys. It tries the longest first."""
    phrases = sorted({p for key in keys for p in PHRASES[key]}, key=lambda p: (-len(p), p))
    return f"(?:{'|'.join(phrases)})"


def phrase_of(text: str) -> str:
    return " ".join(words_of(text))


def anywhere(*keys: str) -> re.Pattern[str]:
    """Finds a phrase of these keys within another. A long one may be part of a compound word."""
    phrases = sorted({p for key in keys for p in PHRASES[key]})
    return re.compile("|".join(p if len(p) >= SHORTEST_STEM else rf"\b{p}\b" for p in phrases if p))
