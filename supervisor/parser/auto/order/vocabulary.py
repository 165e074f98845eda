"""The words of `words.toml`, all languages together, in the form in which they are compared."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files

_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "æ": "ae", "ð": "d", "þ": "th", "°": "o", "#": " no "}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # Accents.
)
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """A text's words, without case, accents or punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def _load() -> dict[str, list[str]]:
    languages = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    phrases: dict[str, list[str]] = defaultdict(list)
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
