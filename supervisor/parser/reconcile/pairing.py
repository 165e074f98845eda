"""Which of the invoice's lines bill which of the order's rows. Nothing here looks at a figure.

Each step is exact, takes only what the steps before it left, and passes over what is ambiguous.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..model import Line
from ..places import Places
from ..refusal import Refusal
from ..wording import named
from .items import Item, fold
from .mentions import CodeFinder

# What makes several lines of one source one item: a SKU, or else a description.
Identity = tuple[str, str]
# By its index, the order's item that an invoice line bills.
Claims = dict[int, Identity]

_LEADING_CODE = re.compile(r"\[([^\]]+)\]")


def pair_lines(
    billed: Sequence[Line], ordered: Sequence[Line], same_items: Mapping[str, str], places: Places
) -> list[Item]:
    pairing = _Pairing(billed, ordered, places)
    pairing.settle("confirmed", pairing.by_confirmation(same_items))
    pairing.settle("sku", pairing.by_sku())
    pairing.settle("sku_in_text", pairing.by_leading_code())
    pairing.settle("sku_in_text", pairing.by_sku_in_text())
    pairing.settle("description", pairing.by_description())
    pairing.settle("description", pairing.by_title())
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
    def __init__(self, billed: Sequence[Line], ordered: Sequence[Line], places: Places) -> None:
        self._billed, self._places = billed, places
        self._identities = [_identity(line) for line in billed]
        self._settled: Claims = {}
        self._order: dict[Identity, Item] = {}
        for line in ordered:
            if (identity := _identity(line)) not in self._order:
                self._order[identity] = Item(places.name(line.cite))
            self._order[identity].ordered.append(line)
        self._described: dict[str, set[Identity]] = defaultdict(set)
        for identity, item in self._order.items():
            for description in {line.description for line in item.ordered if line.description}:
                self._described[fold(description)].add(identity)
        self._coded = _by_code(self._order)

    def by_confirmation(self, same_items: Mapping[str, str]) -> Claims:
        if not same_items:
            return {}
        ordered = {item.key_in_request: identity for identity, item in self._order.items()}
        billed = {
            Item(self._places.name(line.cite), [line]).key_in_request: identity
            for line, identity in zip(self._billed, self._identities, strict=True)
        }
        for billed_key, ordered_key in same_items.items():
            if billed_key not in billed:
                raise _unknown_item("invoice", billed_key)
            if ordered_key not in ordered:
                raise _unknown_item("order", ordered_key)
        same = {billed[one]: ordered[other] for one, other in same_items.items()}
        return {at: same[each] for at, each in enumerate(self._identities) if each in same}

    def by_sku(self) -> Claims:
        coded = self._coded
        return {at: coded[line.sku] for at, line in self._open_lines() if line.sku in coded}

    def by_leading_code(self) -> Claims:
        """`[A-1] Pen` is how an invoice without a column of codes prints an item's own."""
        return {
            at: self._coded[leading[1]]
            for at, line in self._open_lines()
            if not line.sku
            and (leading := _LEADING_CODE.match(line.description or ""))
            and leading[1] in self._coded
        }

    def by_sku_in_text(self) -> Claims:
        free = [code for code, each in self._coded.items() if not self._order[each].matched_by]
        if not free or len(self._settled) == len(self._billed):
            return {}
        finder = CodeFinder(free)
        found = {at: finder.mentions_in(line) for at, line in self._open_lines()}
        claimants: dict[Identity, set[Identity]] = defaultdict(set)
        for at, mentions in found.items():
            # An item with a code of its own casts no doubt on another by speaking of it.
            for code in mentions.own if self._billed[at].sku else mentions.own | mentions.other:
                claimants[self._coded[code]].add(self._identities[at])
        own = {
            at: {each for code in mentions.own if len(claimants[each := self._coded[code]]) == 1}
            for at, mentions in found.items()
        }
        # A code that is printed once for a seller's SKU holds for all of that SKU's lines.
        shared: dict[str | None, set[Identity]] = defaultdict(set)
        for at, line in self._open_lines():
            if line.sku:
                shared[line.sku] |= own[at]
        return {
            at: next(iter(identities))
            for at, line in self._open_lines()
            if len(identities := own[at] or shared[line.sku]) == 1
        }

    def by_description(self) -> Claims:
        return self._by_names({at: [line.description or ""] for at, line in self._open_lines()})

    def by_title(self) -> Claims:
        return self._by_names(
            {at: [line.description or "", *line.titles[::-1]] for at, line in self._open_lines()}
        )

    def settle(self, how: str, claims: Claims) -> None:
        self._settled |= claims
        for item in map(self._order.__getitem__, claims.values()):
            item.matched_by = item.matched_by or how

    def items(self) -> list[Item]:
        items: dict[tuple[bool, Identity], Item] = {}
        for at, line in enumerate(self._billed):
            if identity := self._settled.get(at):
                item = items.setdefault((True, identity), self._order[identity])
            else:
                alone = Item(self._places.name(line.cite))
                item = items.setdefault((False, self._identities[at]), alone)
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


def _by_code(order: dict[Identity, Item]) -> dict[str, Identity]:
    """Each code that stands for one item. An item's SKU goes before another's further codes."""
    holders: dict[str, set[Identity]] = defaultdict(set)
    for identity, item in order.items():
        for line in item.ordered:
            for code in line.other_codes:
                holders[code].add(identity)
    further = {code: found.pop() for code, found in holders.items() if len(found) == 1}
    return further | {identity[1]: identity for identity in order if identity[0] == "sku"}
