"""Loads the lists of known words, and brings a document's text into the form that they have.

Each reader keeps its words in a TOML file beside it. Such a file has a table for each language,
and under each key of a table a string that lists the words with that meaning.
"""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files

_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "ð": "d", "đ": "d", "º": " "})


def read_toml(package: str, name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))


def by_key(languages: Iterable[dict[str, str]], separator: str) -> dict[str, list[str]]:
    """The words under each key, of all the languages together."""
    words: dict[str, list[str]] = defaultdict(list)
    for language in languages:
        for key, listed in language.items():
            words[key] += listed.split(separator)
    return dict(words)


def fold(text: str) -> str:
    """In lower case and without accents, as the invoice's and the header's words are listed."""
    plain = text.casefold()
    if plain.isascii():
        return plain
    parted = unicodedata.normalize("NFKD", plain.translate(_UNACCENTED))
    return "".join(c for c in parted if not unicodedata.combining(c))
