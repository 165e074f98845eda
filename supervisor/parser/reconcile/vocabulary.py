"""The words of `words.toml`, in the form in which they are compared."""

from ..auto.languages import read_toml
from ..auto.order.vocabulary import phrase_of, words_of

__all__ = ["PHRASES", "phrase_of", "words_of"]

# By table and then by key, in the order of the file.
PHRASES: dict[str, dict[str, frozenset[str]]] = {
    table: {key: frozenset(map(phrase_of, listed.split(","))) for key, listed in keys.items()}
    for table, keys in read_toml(__package__, "words.toml").items()
}
