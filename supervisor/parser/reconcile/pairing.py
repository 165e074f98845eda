"""Which of the invoice's lines bill which of the order's rows. Nothing here looks at a figure.

Each step is exact, takes only what the steps before it left, and passes over what is ambiguous.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..messages import LONGEST_NAME
from ..model import Line
from ..refusal import Refusal
from ..wording import named

# What makes several lines of one source one item: a SKU, or else a description.
Identity = tuple[str, str]
# By its index, the order's item that an invoice line bills.
Claims = dict[int, Identity]

# Punctuation inside a code belongs to it, so `A-1` is a word of `[A-1],` but not of `A-1-B`.
WORD = re.compile(r"\w+(?:(?:[-‐‑–./+]+|(?<=\d)[,:](?=\d))\w+)*\+*|\S")
MOST_WORDS_IN_SKU = 12


@dataclass
class Item:
    """The lines of both sources that stand under one key."""

    billed: list[Line] = field(default_factory=list)
    ordered: list[Line] = field(default_factory=list)
    matched_by: str | None = None
    hint: str | None = None
    confirm: tuple[str, str] | None = None

    @property
    def sku(self) -> str | None:
        return next((side[0].sku for side in self._sides if side[0].sku), None)

    @property
    def description(self) -> str | None:
        lines = (line for side in self._sides for line in side)
        return next(
            (" ".join(line.description.split()) for line in lines if line.description), None
        )

    @property
    def key(self) -> str:
        return self.sku or self.description or str(self._sides[0][0].cite)

    @property
    def _sides(self) -> list[list[Line]]:
        return [side for side in (self.ordered, self.billed) if side]


def fold(text: str | None) -> str:
    """A description without its case and spacing."""
    return "".join(unicodedata.normalize("NFC", (text or "").casefold()).split())


def key_in_request(key: str) -> str:
    """As much of a key as `same_items` can hold."""
    return key[:LONGEST_NAME]


def pair_lines(
    billed: Sequence[Line], ordered: Sequence[Line], same_items: Mapping[str, str]
) -> list[Item]:
    order: dict[Identity, Item] = defaultdict(Item)
    for line in ordered:
        order[_identity(line)].ordered.append(line)
    pairing = _Pairing(billed, dict(order))
    pairing.settle("sku", pairing.by_sku())
    pairing.settle("sku_in_text", pairing.by_sku_in_text())
    pairing.settle("description", pairing.by_description())
    pairing.settle("description", pairing.by_title())
    pairing.settle("confirmed", pairing.by_confirmation(same_items))
    return pairing.items()


def _identity(line: Line) -> Identity:
    if line.sku:
        return "sku", line.sku
    description = fold(line.description)
    return ("description", description) if description else ("place", str(line.cite))


def _unknown_item(source: str, key: str) -> Refusal:
    return Refusal(
        "invalid_request",
        "unknown_item",
        f"The {source} has no item {named(key)}, so it cannot be confirmed as the same as another. "
        "Compare without that confirmation, and copy both keys from the result's rows.",
    )


class _Pairing:
    def __init__(self, billed: Sequence[Line], order: dict[Identity, Item]) -> None:
        self._billed, self._order = billed, order
        self._identities = [_identity(line) for line in billed]
        self._settled: Claims = {}
        self._described: dict[str, set[Identity]] = defaultdict(set)
        for identity, item in order.items():
            for description in {line.description for line in item.ordered if line.description}:
                self._described[fold(description)].add(identity)

    def by_sku(self) -> Claims:
        return {
            at: identity
            for at, identity in enumerate(self._identities)
            if self._billed[at].sku and identity in self._order
        }

    def by_sku_in_text(self) -> Claims:
        free = [item.sku for item in self._order.values() if item.sku and not item.matched_by]
        if not free or len(self._settled) == len(self._billed):
            return {}
        finder = _SkuFinder(free)
        found = [finder.skus_in(line) for line in self._billed]
        mentions: dict[str, set[Identity]] = defaultdict(set)
        for identity, skus in zip(self._identities, found, strict=True):
            for sku in skus:
                mentions[sku].add(identity)
        own = [{sku for sku in skus if len(mentions[sku]) == 1} for skus in found]
        # A code that is printed once for a seller's SKU holds for all of that SKU's lines.
        shared: dict[str | None, set[str]] = defaultdict(set)
        for line, skus in zip(self._billed, own, strict=True):
            if line.sku:
                shared[line.sku] |= skus
        return {
            at: ("sku", next(iter(skus)))
            for at, line in self._open_lines()
            if len(skus := own[at] or shared[line.sku]) == 1
        }

    def by_description(self) -> Claims:
        return self._by_names({at: [line.description or ""] for at, line in self._open_lines()})

    def by_title(self) -> Claims:
        return self._by_names(
            {at: [line.description or "", *line.titles[::-1]] for at, line in self._open_lines()}
        )

    def by_confirmation(self, same_items: Mapping[str, str]) -> Claims:
        if not same_items:
            return {}
        ordered = {key_in_request(item.key): identity for identity, item in self._order.items()}
        keys = [key_in_request(Item([line]).key) for line in self._billed]
        for billed_key, ordered_key in same_items.items():
            if billed_key not in keys:
                raise _unknown_item("invoice", billed_key)
            if ordered_key not in ordered:
                raise _unknown_item("order", ordered_key)
        return {at: ordered[same_items[key]] for at, key in enumerate(keys) if key in same_items}

    def settle(self, how: str, claims: Claims) -> None:
        self._settled |= claims
        for identity in claims.values():
            self._order[identity].matched_by = how

    def items(self) -> list[Item]:
        items: dict[tuple[bool, Identity], Item] = {}
        for at, line in enumerate(self._billed):
            if identity := self._settled.get(at):
                item = items.setdefault((True, identity), self._order[identity])
            else:
                item = items.setdefault((False, self._identities[at]), Item())
            item.billed.append(line)
        return [*items.values(), *(item for item in self._order.values() if not item.billed)]

    def _open_lines(self) -> Iterator[tuple[int, Line]]:
        return ((at, line) for at, line in enumerate(self._billed) if at not in self._settled)

    def _by_names(self, names: dict[int, list[str]]) -> Claims:
        """Each line goes by the first of its names that the order knows."""
        claims: Claims = {}
        claimants: dict[Identity, set[Identity]] = defaultdict(set)
        for at, options in names.items():
            known = next(filter(None, map(self._described.get, map(fold, options))), ())
            if len(known) == 1:
                [identity] = known
                item = self._order[identity]
                # Had they the same SKU, they would have been paired by it.
                if not item.matched_by and not (item.sku and self._billed[at].sku):
                    claims[at] = identity
                    claimants[identity].add(self._identities[at])
        return {at: identity for at, identity in claims.items() if len(claimants[identity]) == 1}


class _SkuFinder:
    """Finds any of many SKUs in one pass over a text. A SKU may be several words long."""

    def __init__(self, skus: Sequence[str]) -> None:
        self._skus: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._longest: dict[str, int] = {}  # By first word.
        for sku in skus:
            words = tuple(WORD.findall(sku))
            if len(words) <= MOST_WORDS_IN_SKU and any(map(str.isalnum, sku)):
                self._skus[words].append(sku)
                self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def skus_in(self, line: Line) -> set[str]:
        texts = (
            {line.text} if (line.description or "") in line.text else {line.text, line.description}
        )
        return {sku for text in texts if text for sku in self._find(text)}

    def _find(self, text: str) -> Iterator[str]:
        words = WORD.findall(text)
        taken = 0
        for at, word in enumerate(words):
            if word in self._longest and at >= taken:
                for end in range(at + self._longest[word], at, -1):
                    if skus := self._skus.get(tuple(words[at:end])):
                        yield from skus
                        taken = end
                        break
