"""What a heading or a label means, as a set of tags. The words are in `vocabulary.toml`."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from ..languages import by_key, fold, read_toml

Tags = frozenset[str]

LONGEST_PHRASE = 4
# These mean something only by where they stand in a label, so `tags_of` leaves them out.
FILLERS = frozenset(
    {"filler", "plus", "on", "of_tax", "of_a_base", "extra", "hypothetical", "credit_mark"}
    | {"for_every", "per_hundred", "per_thousand", "description_or_discount"}
)
MONEY = frozenset({"price", "amount", "total", "subtotal"})

_TOKEN = re.compile(r"[^\W\d_]+|[#%]")
_START_OF_A_CODE = re.compile(r"\b[A-Z]{2}(?=\d\d)")  # MT34 has nothing to do with "montant".


def _load() -> tuple[dict[str, set[str]], dict[str, re.Pattern[str]]]:
    phrases, stems = defaultdict(set), defaultdict(list)
    for tag, entries in by_key(read_toml(__package__, "vocabulary.toml").values(), ", ").items():
        for entry in entries:
            if "*" in entry:
                stems[tag].append(entry.replace("*", ".*"))
            else:
                phrases[entry].add(tag)
    return dict(phrases), {tag: re.compile("|".join(each)) for tag, each in stems.items()}


_PHRASES, _STEMS = _load()


@lru_cache(8192)
def _of_token(token: str) -> Tags:
    tags = {tag for tag, stem in _STEMS.items() if stem.fullmatch(token)}
    exact = _PHRASES.get(token, set())
    # A compound that is listed for what it is not ("Steuernummer") means nothing else.
    means_nothing_else = exact & {"other", "per", "paid", "exempt", "withheld"}
    return frozenset(exact if means_nothing_else else tags | exact)


@lru_cache(1024)
def meanings_of(text: str) -> tuple[tuple[str, Tags], ...]:
    """Each word or known phrase of a text, in order, with its tags. An unknown word has none."""
    tokens = _TOKEN.findall(fold(_START_OF_A_CODE.sub(" ", text)))
    found, at = [], 0
    if len(tokens) > 2 and all(len(token) == 1 for token in tokens):  # L E T T E R S P A C E D
        found.append(("".join(tokens), _of_token("".join(tokens))))
    while at < len(tokens):
        for length in range(min(LONGEST_PHRASE, len(tokens) - at), 1, -1):
            if known := _PHRASES.get(phrase := " ".join(tokens[at : at + length])):
                found.append((phrase, frozenset(known)))
                at += length
                break
        else:
            found.append((tokens[at], _of_token(tokens[at])))
            at += 1
    return tuple(found)


def tags_of(text: str) -> Tags:
    return _tags_of(text) if _TOKEN.search(text) else frozenset()


@lru_cache(8192)
def _tags_of(text: str) -> Tags:
    meanings = meanings_of(text)
    tags = set[str]().union(*(tags for _, tags in meanings))
    # "Price per" heads the number that the price is for.
    if meanings and "for_every" in meanings[-1][1] and ("price" in tags or len(meanings) == 1):
        tags.add("per")
    if "tax" in tags:
        tags |= {basis for word, basis in (("without", "net"), ("with", "gross")) if word in tags}
    return frozenset(tags - FILLERS)


@cache
def words_for(tag: str) -> tuple[str, ...]:
    return tuple(phrase for phrase, tags in _PHRASES.items() if tag in tags)
