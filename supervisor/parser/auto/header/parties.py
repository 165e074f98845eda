"""Tells the supplier's part of the page from the buyer's, and finds the supplier's name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ...model import Cited
from .cells import Cell
from .labels import Label, Place, best, is_only_a_label
from .names import has_legal_form, name_in, same_name
from .terms import tags_in, terms_of
from .vocabulary import KINDS, fold, pattern_of

Party = Literal["seller", "buyer"]

LONGEST_BLOCK = 14  # Rows.
LETTERHEAD = 0.135  # Of the page's height. A window envelope shows the buyer lower down.
FOOTER = 0.85
SMALL_PRINT = 8  # Points.
LINE_GAP = 1.4  # Ems, between the lines of one address.
LEAST_EVIDENCE = 2

_IN_A_HEADING = frozenset({"buyer", "seller", "name", "section", "salesperson"})
_DOMAIN = re.compile(r"(?:@|www\.|//)(?:www\.)?([a-z0-9-]{4,})\.")
_ADDRESS_PARTS = re.compile(r"\s[-–|•·*]\s|[|•·]|,\s")
_ADDRESS_LINE = re.compile(rf"(?:{_ADDRESS_PARTS.pattern}).*\d")
_POSTCODE_OR_MAIL = re.compile(r"\d{4}|\b[A-Z]\w{1,3} \d[A-Z]\w\b|\b\d{3} \d\d\b|\d\d-\d{3}|@")
_BANK = pattern_of(["bank"])


@dataclass(frozen=True)
class HeaderText:
    """The text around the items, with its labels and the party that each cell is about."""

    cells: Sequence[Cell]
    labels: Sequence[Label]
    parties: dict[Cell, Party]
    height: float  # Of the first page.


def blocks_of(labels: Sequence[Label]) -> dict[Cell, Party]:
    """The cells that stand under a heading such as "Bill to" or "Seller"."""
    headings = {label.cell: (label, party) for label in labels if (party := _headed(label))}
    parties: dict[Cell, Party] = {}
    for label, party in headings.values():
        starts = [label.cell]
        beside = label.cell.after
        if not label.rest and beside and beside not in headings and _is_close(label.cell, beside):
            starts.append(beside)
        for start in starts:
            for cell in column_from(start):
                if cell in headings and cell is not label.cell:
                    break
                parties[cell] = party
    return parties


def column_from(top: Cell) -> Iterator[Cell]:
    """The cell and those that follow under it, as the lines of an address do."""
    cell: Cell | None = top
    for _ in range(LONGEST_BLOCK):
        if cell is None or cell.zone != top.zone:
            return
        yield cell
        cell = cell.below


def read_supplier(text: HeaderText) -> tuple[Cited[str], list[Cell]] | None:
    """The supplier's name, and the cells that print it or the address under it."""
    buyers = {same_name(name.value) for _, name in _stated_names(text, "buyer")}
    stated = [
        (0 if label.cell.zone == "head" else 1, name)
        for label, name in _stated_names(text, "seller")
        if "salesperson" not in label.tags or has_legal_form(name.value) or _has_an_address(label)
    ]
    name = best(stated, key=same_name) or _by_evidence(text, buyers)
    if name is None or same_name(name.value) in buyers:
        return None
    own: list[Cell] = []
    for top in (cell for cell in text.cells if fold(cell.text).startswith(fold(name.value))):
        own.append(top)
        # The buyer's address stands under a return address, and may follow the letterhead.
        if _is_a_return_address(top, name.value):
            continue
        for above, cell in pairwise(column_from(top)):
            if above.gap(cell) > LINE_GAP or has_legal_form(cell.text):
                break
            own.append(cell)
    return name, own


def _stated_names(text: HeaderText, party: Party) -> Iterator[tuple[Label, Cited[str]]]:
    """Each heading for this party, with the name under it."""
    headings = (label for label in text.labels if _headed(label) == party)
    return ((label, name) for label in headings if (name := _name_under(label)))


def _headed(label: Label) -> Party | None:
    if not label.opens_cell:
        return None
    # "To be paid by" and "Customer service" head nothing.
    is_closed = not label.rest or ":" in label.cell.text[: label.rest.start]
    is_one_word = len(label.terms) == 1 and label.cell.zone == "head"
    if is_one_word and is_closed and (tags := label.terms[0].tags & {"sender", "addressee"}):
        return "seller" if "sender" in tags else "buyer"
    if label.tags == {"invoice", "about"} and not label.rest:
        return "buyer"
    if not label.tags <= _IN_A_HEADING:
        return None
    if "buyer" in label.tags:
        return "buyer" if is_closed or label.cell.zone == "head" else None
    is_sold_by = " " in label.terms[0].text  # As in "Sold by Alder Ltd".
    return "seller" if "seller" in label.tags and (is_closed or is_sold_by) else None


def _has_an_address(heading: Label) -> bool:
    lines = list(column_from(heading.cell))[1:5]
    return any(any(map(str.isdigit, line.text)) for line in lines)


def _is_close(label: Cell, beside: Cell) -> bool:
    return beside.left - label.right < 8 * label.size


def _name_at(place: Place) -> Cited[str] | None:
    name = name_in(place.text)
    if name is None:
        return None
    terms = terms_of(name)
    is_label = all(term.tags or term.form != "word" for term in terms)
    is_field = place.text[len(name) :].lstrip().startswith(":")
    has_a_label = tags_in(terms) & (KINDS | {"date", "due", "terms", "reference", "other"})
    if is_label or is_field or (has_a_label and not has_legal_form(name)):
        return None
    return place.cell.cited(name, place.start, place.start + len(name))


def _name_under(heading: Label) -> Cited[str] | None:
    if heading.rest:
        return _name_at(heading.rest)
    beside = heading.cell.after
    if beside and _is_close(heading.cell, beside) and (name := _name_at(Place(beside))):
        return name
    for cell in list(column_from(heading.cell))[1:5]:
        terms = cell.terms
        if terms and terms[0].tags == {"name"} and (len(terms) == 1 or terms[1].text == ":"):
            if len(terms) > 2:
                return _name_at(Place(cell, terms[2].start))
            return _name_at(Place(cell.after)) if cell.after else None
        if ":" not in cell.text and not is_only_a_label(cell):
            return _name_at(Place(cell))
    return None


def _by_evidence(text: HeaderText, buyers: set[str]) -> Cited[str] | None:
    """With no heading, a name is the supplier's for the places in which it stands."""
    first: dict[str, Cited[str]] = {}
    evidence: dict[str, dict[str, int]] = defaultdict(dict)
    domains = {
        domain.replace("-", "")
        for cell in text.cells
        if text.parties.get(cell) != "buyer"
        for domain in _DOMAIN.findall(cell.text.lower())
    }
    for name, reason, weight in _sightings(text, bool(buyers)):
        if (key := same_name(name.value)) not in buyers:
            # A return address may shorten the name.
            key = next((each for each in first if each.startswith(key)), key)
            if key not in first or name.value.startswith(first[key].value + " "):
                first[key] = name
            evidence[key][reason] = max(weight, evidence[key].get(reason, 0))
            if key in domains:
                evidence[key]["domain"] = 1
    scores = {key: sum(reasons.values()) for key, reasons in evidence.items()}
    ranked = [(-score, first[key]) for key, score in scores.items() if score >= LEAST_EVIDENCE]
    return best(ranked, key=same_name)


def _sightings(text: HeaderText, knows_buyer: bool) -> Iterator[tuple[Cited[str], str, int]]:
    """Each name with a reason to take it for the supplier's, and that reason's weight."""
    is_first, height = True, text.height
    for cell in text.cells:
        if cell.zone == "items" or text.parties.get(cell) == "buyer":
            continue
        if (name := _name_at(Place(cell))) is None:
            continue
        is_company = has_legal_form(name.value)
        if cell.zone == "foot" or cell.top > FOOTER * height:
            if is_company and cell.top > FOOTER * height and not _BANK.search(fold(name.value)):
                yield name, "footer", 2 + bool(_ADDRESS_LINE.match(cell.text, len(name.value)))
        elif _is_a_return_address(cell, name.value):
            yield name, "return address", 2
        elif is_company or _heads_an_address(cell):
            is_on_top = cell.top < LETTERHEAD * height and cell.cite.page == text.cells[0].cite.page
            if is_first and (knows_buyer or (is_on_top and not _has_a_rival(cell))):
                yield name, "letterhead", 2
            elif is_company:
                yield name, "named", int(knows_buyer)
        else:
            continue
        is_first = False
    for label in text.labels:
        if label.tags - {"name"} == {"payee"} and (payee := label.value(_name_at)):
            yield payee, "payee", 1


def _is_a_return_address(cell: Cell, name: str) -> bool:
    """A name and its address in one line. Without a legal form, it must be in small print."""
    is_small = cell.size < SMALL_PRINT and len(_ADDRESS_PARTS.findall(cell.text)) > 1
    return bool(_ADDRESS_LINE.match(cell.text, len(name))) and (has_legal_form(name) or is_small)


def _has_a_rival(cell: Cell) -> bool:
    """Whether a second address begins level with this one, so that either may be the buyer's."""
    other = cell.after
    if other is None or not _name_at(Place(other)):
        return False
    return has_legal_form(other.text) or _heads_an_address(other)


def _heads_an_address(cell: Cell) -> bool:
    lines = list(column_from(cell))[1:4]
    is_top = cell.above is None or cell.above.gap(cell) > 1 or is_only_a_label(cell.above)
    is_address = any(_POSTCODE_OR_MAIL.search(line.text) and ":" not in line.text for line in lines)
    is_address = is_address or any(
        _ADDRESS_LINE.search(line.text) and ":" not in line.text and cell.size > 1.4 * line.size
        for line in lines[:1]
    )
    return is_top and is_address and cell.text[0].isupper() and 1 < len(cell.text.split()) <= 5
