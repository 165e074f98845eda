"""The words of `words.toml`, in the form in which they are compared."""

import tomllib
from importlib.resources import files

from ..auto.order.vocabulary import words_of

__all__ = ["PHRASES", "words_of"]

# By table and then by key, in the order of the file.
PHRASES: dict[str, dict[str, frozenset[str]]] = {
    table: {
        key: frozenset(" ".join(words_of(phrase)) for phrase in listed.split(","))
        for key, listed in keys.items()
    }
    for table, keys in tomllib.loads(
        files(__package__).joinpath("words.toml").read_text("utf-8")
    ).items()
}
