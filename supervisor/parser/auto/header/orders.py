"""Finds the numbers of the buyer's purchase orders."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...model import Cited
from .cells import Row, cells_of
from .codes import codes_at, same_code
from .labels import Label, Place, is_only_a_label, labels_in
from .vocabulary import BUYERS, ORDER_WORDS, ORDERS, PURCHASE_WORDS, fold, pattern_of

MOST_ORDERS = 200
MOST_ROWS = 400  # Of the item rows that mention an order, so many are read closely.

# How purchasing systems number their orders: ERPNext's, Odoo's P00017 and SAP's 45…
_PURCHASE_SHAPE = re.compile(r"PUR-ORD-\d.*|P0\d{4}|45\d{8}")
_PREFIX = re.compile(r"([A-Za-z.]{2,4})[-/#_ ]?\d")
_AN_ORDER = pattern_of(ORDERS | {"yours"}, whole=False)
_OF_A_FIELD = frozenset({"number", "reference", "date", "identifier"})
_IN_A_LABEL = ORDERS | BUYERS | _OF_A_FIELD | {"about", "document", "catalogue"}


def read_orders(
    labels: Sequence[Label], item_rows: Sequence[Row], own_number: Cited[str] | None
) -> tuple[tuple[Cited[str], ...], tuple[Cited[str], ...]]:
    """The orders that are surely the buyer's, and those that may as well be the seller's."""
    outside_items = [label for label in labels if label.cell.zone != "items"]
    named = [(label, *each) for label in outside_items for each in _of_label(label)]
    # Beside an order that is plainly the buyer's, a "Bestellnummer" is the shop's own.
    has_plain = any(is_buyers and not _is_of_two_meanings(label) for label, _, is_buyers in named)
    found = [
        (code, is_buyers and not (has_plain and _is_of_two_meanings(label)))
        for label, code, is_buyers in named
    ]
    # Beside an order that is plainly the seller's, a bare "Order no." is the buyer's.
    if not has_plain and any(_is_sellers(label) for label in labels):
        found += [(code, True) for label, code, _ in named if label.tags & ORDERS]
    found += _among_items(item_rows)
    sure: dict[str, Cited[str]] = {}
    unsure: dict[str, Cited[str]] = {}
    own = same_code(own_number.value) if own_number else None
    for code, is_buyers in found:
        if (key := same_code(code.value)) != own and key.strip("0"):
            is_sure = is_buyers or _looks_like_a_purchase(code.value)
            (sure if is_sure else unsure).setdefault(key, code)
    rest = [code for key, code in unsure.items() if key not in sure]
    return tuple(sure.values())[:MOST_ORDERS], tuple(rest)[:MOST_ORDERS]


def _is_sellers(label: Label) -> bool:
    return label.tags >= {"ours", "order"} and label.value(codes_at) is not None


def _looks_like_a_purchase(code: str) -> bool:
    return _prefix(code) in PURCHASE_WORDS or _PURCHASE_SHAPE.fullmatch(code) is not None


def _prefix(code: str) -> str | None:
    """The "po" of "PO-17"."""
    found = _PREFIX.match(code)
    return same_code(found[1]) if found else None


def _owner(label: Label) -> bool | None:
    """True if the label names the buyer's order, False if it may, and None if it does not."""
    tags = label.tags
    # "Invoice for order 7": what stands before the "for" is no part of the label.
    for at, term in enumerate(label.terms):
        if "about" in term.tags:
            tags = tags.intersection(tag for each in label.terms[at:] for tag in each.tags)
    if not tags <= _IN_A_LABEL or ("date" in tags and "number" not in tags):
        return None
    if tags & ORDERS:
        # To a seller, a "customer order" may be its own record of the sale.
        is_named = "purchase" in tags or tags >= {"buyer", "reference"}
        return "yours" in tags or (is_named and not label.in_sentence)
    is_reference = "reference" in tags and not label.in_sentence
    return False if is_reference else None


def _of_label(label: Label) -> Iterator[tuple[Cited[str], bool]]:
    # Among the items, or in the last one's text, a "Bestell-Nr." is an article's.
    is_an_article = _is_of_two_meanings(label) and label.cell.zone != "head"
    if is_an_article or (is_buyers := _owner(label)) is None:
        return
    codes = label.value(codes_at) or []
    for code in codes:
        is_alike = _shape(code.value) == _shape(codes[0].value)
        is_named = label.tags & (ORDERS | BUYERS) or _looks_like_a_purchase(code.value)
        if is_alike and is_named and (len(code.value) > 2 or label.cell.zone != "items"):
            is_prefixed = bool(label.tags & BUYERS) and _prefix(code.value) in ORDER_WORDS
            yield _without_date(code), is_buyers or is_prefixed


def _without_date(code: Cited[str]) -> Cited[str]:
    """What follows a spaced slash or dash is the order's date, its line or its owner."""
    first = re.split(r" [-/] ", code.value)[0]
    return Cited(first, code.cite, code.box) if len(same_code(first)) > 4 else code


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "A", code))


def _among_items(rows: Sequence[Row]) -> Iterator[tuple[Cited[str], bool]]:
    """Orders that head a section, stand in an item's text, or fill a column."""
    texts = (fold(" ".join([word.text for word in row.words])) for row in rows)
    mentioning = (index for index, text in enumerate(texts) if _AN_ORDER.search(text))
    for index in islice(mentioning, MOST_ROWS):
        cells = cells_of([(rows[index], "items")])
        for label in (label for cell in cells for label in labels_in(cell)):
            if not label.tags & ORDERS:
                continue
            if index < 2 and is_only_a_label(label.cell) and len(cells) > 2:
                yield from _in_column(label, rows[index + 1 :])
            elif label.rest or len(cells) == 2:
                yield from _of_label(label)


def _is_of_two_meanings(label: Label) -> bool:
    """A "Bestell-Nr." may also be a shop's number for the sale, or a catalogue's for an article."""
    return "catalogue" in label.tags and not label.tags & BUYERS


def _in_column(heading: Label, rows: Sequence[Row]) -> Iterator[tuple[Cited[str], bool]]:
    if _is_of_two_meanings(heading) or (is_buyers := _owner(heading)) is None:
        return
    left, right, seen = heading.cell.left, heading.cell.right, set[tuple[str, ...]]()
    for row in rows:
        under = tuple(word.text for word in row.words if word.left < right and left < word.right)
        if len(under) != 1 or under in seen or len(row.words) < 4 or len(seen) >= MOST_ORDERS:
            continue
        seen.add(under)
        cell = max(cells_of([(row, "items")]), key=heading.cell.overlap)
        for code in codes_at(Place(cell)) or ():
            if code.value == cell.text and len(code.value) > 2:
                yield code, is_buyers
