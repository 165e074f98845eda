"""What a heading or a label means, as a set of tags. The words are in `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

Tags = frozenset[str]

LONGEST_PHRASE = 4
# These mean something only by where they stand in a label, so `tags_of` leaves them out.
FILLERS = frozenset(
    {
        "for_every",
        "filler",
        "plus",
        "on",
        "of_tax",
        "of_a_base",
        "extra",
        "hypothetical",
        "credit_mark",
        "per_hundred",
        "per_thousand",
        "description_or_discount",
    }
)
MONEY = frozenset({"price", "amount", "total", "subtotal"})

_TOKEN = re.compile(r"[^\W\d_]+|[#%]")
_START_OF_A_CODE = re.compile(r"\b[A-Z]{2}(?=\d\d)")  # MT34 has nothing to do with "montant".
_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "ð": "d", "đ": "d", "º": " "})


def _tokens(text: str) -> list[str]:
    plain = _START_OF_A_CODE.sub(" ", text).casefold()
    if not plain.isascii():
        parted = unicodedata.normalize("NFKD", plain.translate(_UNACCENTED))
        plain = "".join(c for c in parted if not unicodedata.combining(c))
    return _TOKEN.findall(plain)


def _load() -> tuple[dict[str, set[str]], dict[str, re.Pattern[str]]]:
    phrases, stems = defaultdict(set), defaultdict(list)
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for language in languages.values():
        for tag, entries in language.items():
            for entry in entries.split(", "):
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
    return frozenset(
        exact if exact & {"other", "per", "paid", "exempt", "withheld"} else tags | exact
    )


@lru_cache(1024)
def meanings_of(text: str) -> tuple[tuple[str, Tags], ...]:
    """Each word or known phrase of a text, in order, with its tags. An unknown word has none."""
    tokens, found, at = _tokens(text), [], 0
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
