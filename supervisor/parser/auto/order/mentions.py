"""Which of a file's order numbers the user asks for, and which the invoice names."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from .labels import YEAR
from .vocabulary import PHRASES, any_of, phrase_of

MOST_WORDS = 4  # In an order's number.
LABEL_REACH = 60  # Characters before the number.

# `PO-7`, `2026/7` and `7.50` are one word each, so none of them names order 7.
_WORD = re.compile(r"\w+(?:(?:[-/]|(?<=\d)[.,](?=\d))\w+)*")
_DASHES = str.maketrans("‐‑–−", "----")
_FILLERS = rf"(?: {any_of('number', 'label_fillers')})*"
_ORDER_LABEL = re.compile(rf"\b{any_of('order_labels')}\b")
_ENDS_IN_ORDER_LABEL = re.compile(rf"{_ORDER_LABEL.pattern}{_FILLERS}$")
_ENDS_IN_OTHER_LABEL = re.compile(rf"\b{any_of('other_labels')}{_FILLERS}$")
_PREFIX = re.compile(rf"{any_of('order_prefixes')}(?=\d)")
_PUNCTUATION = re.compile(r"[\W_]+")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Clues:
    """All that can say which order is meant."""

    asked: str  # By the user. Empty if none was.
    on_invoice: Sequence[str]  # The order numbers in the invoice's header.
    invoice_text: Sequence[str]


@dataclass
class Mentions:
    """Numbers that stand on the invoice, by how surely they are meant as orders."""

    labelled: set[str] = field(default_factory=set)
    distinctive: set[str] = field(default_factory=set)
    under_label: set[str] = field(default_factory=set)


def _key(text: str) -> Key:
    return tuple(_WORD.findall(text.translate(_DASHES).casefold()))


def squashed(number: str) -> str:
    return _PUNCTUATION.sub("", number.casefold())


def has_order_prefix(number: str) -> bool:
    return bool(_PREFIX.match(squashed(number)))


def _unprefixed(number: str) -> str:
    plain = squashed(number)
    prefix = _PREFIX.match(plain)
    return plain[prefix.end() :] if prefix else plain


class Finder:
    """Finds a number as someone has written it: exactly, or else ever more loosely."""

    _SPELLINGS = (str, _key, squashed, _unprefixed)

    def __init__(self, numbers: Collection[str]) -> None:
        self._numbers = numbers
        self._indexes: dict[int, dict[object, list[str]]] = {}

    def find(self, written: str) -> list[str]:
        for level, spelling in enumerate(self._SPELLINGS):
            if level not in self._indexes:
                index = self._indexes[level] = defaultdict(list)
                for number in self._numbers:
                    index[spelling(number)].append(number)
            if spelling(written) and (found := self._indexes[level].get(spelling(written))):
                return found
        return []


class Index:
    """A file's order numbers, ready to be looked for on any number of invoices."""

    def __init__(self, numbers: Collection[str]) -> None:
        self.numbers, self.finder = numbers, Finder(numbers)
        self.by_key: dict[Key, list[str]] = defaultdict(list)
        for number in numbers:
            if 0 < len(key := _key(number)) <= MOST_WORDS:
                self.by_key[key].append(number)
        self.lengths = {len(key) for key in self.by_key}
        self.firsts = {key[0] for key in self.by_key}

    def mentioned(self, clues: Clues) -> Mentions:
        mentions = _in_text(self, clues.invoice_text)
        for number in clues.on_invoice:
            if len(found := self.finder.find(number)) == 1:
                mentions.labelled.update(found)
        return mentions


def mentioned(numbers: Collection[str], clues: Clues) -> Mentions:
    return Index(numbers).mentioned(clues)


def _in_text(index: Index, invoice_text: Sequence[str]) -> Mentions:
    by_key, lengths, firsts, mentions = index.by_key, index.lengths, index.firsts, Mentions()
    for above, row in pairwise(["", *invoice_text]):
        row = row.translate(_DASHES).casefold()
        if firsts.isdisjoint(words := tuple(_WORD.findall(row))):
            continue
        is_header = not any(map(str.isdigit, above))
        under_label = is_header and _ORDER_LABEL.search(phrase_of(above))
        listed_until = -1  # As in `Orders 7, 8 and 9`.
        for place, match in enumerate(_WORD.finditer(row)):
            if match[0] not in firsts:
                continue
            before = phrase_of(row[max(0, match.start() - LABEL_REACH) : match.start()])
            if _ENDS_IN_OTHER_LABEL.search(before):
                continue
            for key in by_key.keys() & {words[place : place + length] for length in lengths}:
                between = words[listed_until - 1] if 0 <= place == listed_until else ""
                is_joined = not between or between in PHRASES["conjunctions"]
                listed = place <= listed_until and is_joined
                if listed or _ENDS_IN_ORDER_LABEL.search(before):
                    mentions.labelled.update(by_key[key])
                    listed_until = place + len(key) + 1
                elif _is_distinctive(text := "-".join(key)):
                    mentions.distinctive.update(by_key[key])
                elif under_label and len(text) >= 4 and not YEAR.fullmatch(text):
                    mentions.under_label.update(by_key[key])
    return mentions


def _is_distinctive(number: str) -> bool:
    """Whether it is too particular to be a quantity, a year, a postcode or a word."""
    if any(map(str.isalpha, number)):
        return len(number) >= 4 and any(map(str.isdigit, number))
    return sum(map(str.isdigit, number)) >= 6
