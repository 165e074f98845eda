"""Finds the supplier's tax id and IBAN."""

import re
from collections.abc import Iterator
from itertools import islice

from stdnum import iban
from stdnum.eu import vat

from ...model import Cited
from .cells import Cell
from .codes import same_code
from .labels import Place, best, is_only_a_label
from .parties import HeaderText, Party
from .terms import tags_in
from .vocabulary import BUYERS, SELLERS, Tags, fold, pattern_of

SHORTEST_IBAN, LONGEST_IBAN = 15, 34
MOST_GROUPS = 9
LEAST_DIGITS, MOST_DIGITS = 6, 15

_IBAN_START = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))[A-Z]{2} ?\d\d")
_IBAN_GROUP = re.compile(r"[ -]?[A-Z0-9]+")
_TAX_ID = re.compile(
    r"(?:[A-Z]{1,3}[- ]?){0,2}\d[\dA-Z]*(?:[-./ ]{1,2}[A-Z]{0,2}\d[\dA-Z]*)*"
    r"(?:[- ]?[A-Z]\b(?![.:-]))?"
    r"(?: ?(?:MVA|MWST|TVA|IVA)\b)?(?![\w,%]\d|\w)"
)
_EU_VAT = re.compile(r"\b[A-Z]{2}[A-Z0-9]{8,12}\b")
_WITH_COUNTRY = re.compile(r"[A-Z]{2}")
_DEBIT = pattern_of(["debit"])
_OF_TAX = frozenset({"tax_id", "tax_number", "tax"})
_IN_A_LABEL = _OF_TAX | BUYERS | SELLERS | {"number", "identifier", "name", "salesperson"}


def warm_up() -> None:
    """python-stdnum imports a country's rules when it first meets the country."""
    for country in (*vat.MEMBER_STATES, "el", "eu", "im"):
        vat.is_valid(f"{country}0")


def read_tax_id(text: HeaderText, by_name: set[Cell]) -> Cited[str] | None:
    """`by_name` are the cells that print the supplier's name, or stand under it."""
    found, parties = list(_tax_ids(text)), text.parties

    def owner(cell: Cell, tags: Tags) -> Party | None:
        if tags & BUYERS:
            return "buyer"
        if tags & SELLERS:
            return "seller"
        by_place: Party | None = "seller" if cell.zone == "foot" or cell in by_name else None
        beside = cell.after if is_only_a_label(cell) else None
        return parties.get(cell) or parties.get(beside or cell) or by_place

    buyers = {same_code(each.value) for each, cell, tags in found if owner(cell, tags) == "buyer"}
    ranked = []
    for tax_id, cell, tags in found:
        if same_code(tax_id.value) in buyers:
            continue
        party = owner(cell, tags)
        if party is None and not buyers and _is_under_an_address(cell):
            continue
        is_stated = bool(tags & SELLERS) or cell in parties
        place = 0 if is_stated else 1 if party else 2
        is_national = "tax_number" in tags and not tax_id.value.endswith("MVA")
        # A VAT number comes first, then the surer place, then an id with its country.
        rank = 10 * is_national + 2 * place + (not _WITH_COUNTRY.match(tax_id.value))
        ranked.append((rank, tax_id))
    return best(ranked, key=same_code)


def _tax_ids(text: HeaderText) -> Iterator[tuple[Cited[str], Cell, Tags]]:
    """Each id, the cell of its label, and the label's tags."""
    labelled = set()
    for label in text.labels:
        if not label.tags & _OF_TAX or label.cell.zone == "items":
            continue
        tax_id = label.value(_tax_id_at)
        # "VAT" alone labels an amount more often than an id.
        is_of_an_id = label.tags & {"tax_id", "tax_number", "number"}
        if tax_id and (is_of_an_id or _EU_VAT.fullmatch(tax_id.value)):
            labelled.add(tax_id.value)
            if label.tags <= _IN_A_LABEL:
                yield tax_id, label.cell, label.tags
    for cell in text.cells:
        for match in _EU_VAT.finditer(cell.text) if cell.zone != "items" else ():
            if match[0] not in labelled and vat.is_valid(match[0]):
                before = cell.before.terms if cell.before and not match.start() else cell.terms
                yield cell.cited(match[0], *match.span()), cell, tags_in(before) & BUYERS


def _tax_id_at(place: Place) -> Cited[str] | None:
    match = _TAX_ID.match(place.cell.text, place.start)
    if match is None or not LEAST_DIGITS <= sum(map(str.isdigit, match[0])) <= MOST_DIGITS:
        return None
    start, text = match.start(), place.cell.text
    # Norway's prefix was taken for the end of the label.
    start -= len("NO ") * (text[:start].endswith(" NO ") and match[0].endswith("MVA"))
    return place.cell.cited(text[start : match.end()].replace(" ", ""), start, match.end())


def _is_under_an_address(cell: Cell) -> bool:
    """Whether it ends a block that has no heading, and may be the buyer's."""
    of_fields = {"number", "date", "tax_id", "tax_number"}
    return any(not tags_in(each.terms) & of_fields for each in islice(_upwards(cell.above), 4))


def _upwards(cell: Cell | None) -> Iterator[Cell]:
    """The cell, and those that stand above it in its column."""
    while cell:
        yield cell
        cell = cell.above


def read_ibans(text: HeaderText) -> tuple[Cited[str] | None, tuple[Cited[str], ...]]:
    """The one account to pay into, if there is only one, and all of them."""
    found = [(cell, number) for cell in text.cells for number in _ibans_in(cell)]
    debited = {number.value for cell, number in found if _is_debited(cell, text.parties)}
    credited = [each for _, each in found if each.value not in debited]
    distinct = {each.value: each for each in credited}
    return best(((0, each) for each in credited), key=str), tuple(distinct.values())


def _ibans_in(cell: Cell) -> Iterator[Cited[str]]:
    for start in _IBAN_START.finditer(cell.text):
        # Its groups may stand as far apart as cells do, or wrap.
        following = [each.text for each in cell.row if each.left > cell.left][:MOST_GROUPS]
        for rest in (following, [cell.below.text] if cell.below else []):
            text = " ".join([cell.text, *rest])
            if found := _iban_from(text, start.start(), start.end()):
                yield cell.cited(found[0], start.start(), found[1])
                break


def _iban_from(text: str, start: int, end: int) -> tuple[str, int] | None:
    """The shortest run of whole groups that is an IBAN, and where it ends."""
    while group := _IBAN_GROUP.match(text, end):
        end = group.end()
        number = text[start:end].replace(" ", "").replace("-", "")
        if len(number) > LONGEST_IBAN:
            break
        if len(number) >= SHORTEST_IBAN and iban.is_valid(number, check_country=False):
            return number, end
    return None


def _is_debited(cell: Cell, parties: dict[Cell, Party]) -> bool:
    """Whether the words around an account say that the money is taken from it."""
    around = [cell, cell.before, cell.below]
    above = cell.before.above if cell.before and not cell.above else cell.above
    for each in islice(_upwards(above), 3):
        around += [each, each.before]
    text = fold(" ".join(each.text for each in around if each))
    return parties.get(cell) == "buyer" or _DEBIT.search(text) is not None
