"""Finds the supplier's tax id and IBAN."""

import re
from collections.abc import Iterator, Sequence

from stdnum import iban
from stdnum.eu import vat

from ...model import Cited
from .cells import Cell
from .choice import best
from .codes import same_code
from .labels import Label, Place, is_only_a_label
from .parties import Party
from .vocabulary import fold, pattern_of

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
_IN_A_LABEL = frozenset(
    {
        "tax_id",
        "tax_number",
        "tax",
        "number",
        "identifier",
        "name",
        "salesperson",
        "ours",
        "seller",
        "yours",
        "buyer",
    }
)


def warm_up() -> None:
    """python-stdnum imports a country's rules when it first meets the country."""
    for country in (*vat.MEMBER_STATES, "el", "eu", "im"):
        vat.is_valid(f"{country}0")


def read_tax_id(
    cells: Sequence[Cell],
    labels: Sequence[Label],
    parties: dict[Cell, Party],
    by_name: set[Cell],
) -> Cited[str] | None:
    """`by_name` are the cells that print the supplier's name, or stand under it."""
    found = list(_tax_ids(cells, labels))

    def owner(cell: Cell, tags: frozenset[str]) -> Party | None:
        if tags & {"yours", "buyer"}:
            return "buyer"
        if tags & {"ours", "seller"}:
            return "seller"
        is_sellers = cell.zone == "foot" or cell in by_name
        beside = cell.after if is_only_a_label(cell) else None
        return (
            parties.get(cell) or parties.get(beside or cell) or ("seller" if is_sellers else None)
        )

    buyers = {
        same_code(tax_id.value) for tax_id, cell, tags in found if owner(cell, tags) == "buyer"
    }
    ranked = []
    for tax_id, cell, tags in found:
        if same_code(tax_id.value) in buyers:
            continue
        party = owner(cell, tags)
        if party is None and not buyers and _is_under_an_address(cell):
            continue
        is_stated = bool(tags & {"ours", "seller"}) or cell in parties
        place = 0 if is_stated else 1 if party else 2
        is_national = "tax_number" in tags and not tax_id.value.endswith("MVA")
        # A VAT number comes first, then the surer place, then an id with its country.
        ranked.append(
            (10 * is_national + 2 * place + (not _WITH_COUNTRY.match(tax_id.value)), tax_id)
        )
    return best(ranked, key=same_code)


def _tax_ids(
    cells: Sequence[Cell], labels: Sequence[Label]
) -> Iterator[tuple[Cited[str], Cell, frozenset[str]]]:
    """Each id, the cell of its label, and the label's tags."""
    labelled = set()
    for label in labels:
        if not label.tags & {"tax_id", "tax_number", "tax"} or label.cell.zone == "items":
            continue
        tax_id = label.value(_tax_id_at)
        # "VAT" alone labels an amount more often than an id.
        if tax_id and (
            label.tags & {"tax_id", "tax_number", "number"} or _EU_VAT.fullmatch(tax_id.value)
        ):
            labelled.add(tax_id.value)
            if label.tags <= _IN_A_LABEL:
                yield tax_id, label.cell, label.tags
    for cell in cells:
        for match in _EU_VAT.finditer(cell.text) if cell.zone != "items" else ():
            if match[0] not in labelled and vat.is_valid(match[0]):
                before = cell.before.terms if cell.before and not match.start() else cell.terms
                tags = frozenset(tag for term in before for tag in term.tags) & {"yours", "buyer"}
                yield cell.cited(match[0], *match.span()), cell, tags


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
    above = cell.above
    for _ in range(4):
        if above is None:
            return False
        if not any(term.tags & {"number", "date", "tax_id", "tax_number"} for term in above.terms):
            return True
        above = above.above
    return False


def read_iban(cells: Sequence[Cell], parties: dict[Cell, Party]) -> Cited[str] | None:
    found = [(cell, number) for cell in cells for number in _ibans_in(cell)]
    debited = {number.value for cell, number in found if _is_debited(cell, parties)}
    return best(((0, each) for _, each in found if each.value not in debited), key=str)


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
    for _ in range(3):
        if above is None:
            break
        around += [above, above.before]
        above = above.above
    text = fold(" ".join(each.text for each in around if each))
    return parties.get(cell) == "buyer" or _DEBIT.search(text) is not None
