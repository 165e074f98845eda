"""Which kind of charge a name stands for: freight, packaging, a discount and so on."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile

from ..model import Line
from .vocabulary import PHRASES, words_of

LONGEST_NAME = 200

_COSTS, _FILLERS, _DETAILS = (PHRASES["charge_words"][k] for k in ("costs", "fillers", "details"))
_KINDS = list(PHRASES["charges"])
# A word for costs may be joined to the word for a kind, as in `Versandkosten`.
_COMPOUNDS = {
    word + cost: kind
    for kind, words in PHRASES["charges"].items()
    for word in words
    for cost in _COSTS
}
_KIND_OF = _COMPOUNDS | {word: kind for kind, words in PHRASES["charges"].items() for word in words}
_ASIDE = re.compile(r"[(\[:;]| [-–] ")


def kind_of(line: Line) -> str | None:
    """Only if the name cannot be that of goods, as `Shipping labels` and `Carriage bolts` are."""
    if line.qty is None:
        return likely_kind_of(line)
    for text in (line.description, line.sku):
        name = _ASIDE.split(text or "", maxsplit=1)[0]
        if _names_only_a_charge(name[:LONGEST_NAME]):
            return likely_kind_of(line) or _kind_in(name[:LONGEST_NAME])
    return None


def likely_kind_of(line: Line) -> str | None:
    """By any word of its name. That is enough for a line that is known to be a charge."""
    return _kind_in((line.description or line.sku or "")[:LONGEST_NAME])


@lru_cache(1024)
def _kind_in(name: str) -> str | None:
    words = words_of(name)
    for part in (_before_details(words), words):
        phrases = (*part, *map(" ".join, pairwise(part)))
        if kinds := {_KIND_OF[phrase] for phrase in phrases if phrase in _KIND_OF}:
            return min(kinds, key=_KINDS.index)
    return None


def _names_only_a_charge(name: str) -> bool:
    words = _before_details(words_of(name))
    if _KIND_OF.keys().isdisjoint(words):
        return " ".join(words) in _KIND_OF
    speaks_of_costs = any(word in _COSTS or word in _COMPOUNDS for word in words[:3])
    known = [word in _KIND_OF or word in _FILLERS or word in _COSTS for word in words]
    if speaks_of_costs and all(known[: 1 if words[0] in _COMPOUNDS else 2]):
        return True
    return all(is_known or word.isdigit() for word, is_known in zip(words, known, strict=True))


def _before_details(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in _DETAILS, words))
