"""Finds labels, such as "Your order no.", and the values that stand beside or under them.

A page often offers several values for one member of the header. `best` chooses among them.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ...model import Cited
from .cells import Cell
from .terms import Term, tags_in
from .vocabulary import Tags

T = TypeVar("T")

JOINING = frozenset({"filler", "dated", "both", "sender", "addressee"})
_WITHIN_LABEL = frozenset("/()&")
_NEVER_IN_A_CODE = frozenset(
    {"number", "date", "dated", "about", "both", "reference", "purchase", "tax", "tax_id"}
)
_OF_A_FIELD = frozenset({"number", "date", "due", "yours", "purchase"})
_LONGEST_TRANSLATION = 5  # Terms.
_FURTHEST_BESIDE = 30  # Ems.


@dataclass(frozen=True)
class Place:
    """A cell's text from one character on."""

    cell: Cell
    start: int = 0

    @property
    def text(self) -> str:
        return self.cell.text[self.start :]

    @property
    def terms(self) -> list[Term]:
        return [term for term in self.cell.terms if term.start >= self.start]


@dataclass(frozen=True, eq=False)
class Label:
    """A run of known words."""

    cell: Cell
    terms: list[Term]
    tags: Tags
    in_sentence: bool  # An unknown word comes just before it, and may change its meaning.
    rest: Place | None  # What follows it in its own cell.

    @property
    def opens_cell(self) -> bool:
        return self.terms[0] is self.cell.terms[0]

    def value(self, read: Callable[[Place], T | None]) -> T | None:
        """What `read` makes of the text after the label, beside it or under it."""
        if self.rest:
            return read(self.rest)
        if self.in_sentence:
            return None
        beside, under = self._beside(), self._under()
        from_beside = read(Place(beside)) if beside else None
        from_under = read(Place(under)) if under else None
        if beside and under and from_beside is not None and from_under is not None:
            # Where values stand beside their labels, another label would stand under this one.
            return from_under if _starts_level(self.cell, under) else from_beside
        return from_under if from_beside is None else from_beside

    def _beside(self) -> Cell | None:
        cell = self.cell.after
        is_far = cell and cell.left - self.cell.right > _FURTHEST_BESIDE * self.cell.size
        # A label at one margin may have its value at the other. A word such as "Invoice" has not.
        if is_far and not (self.tags & _OF_A_FIELD or self.cell.text.endswith(":")):
            return None
        return cell

    def _under(self) -> Cell | None:
        cell = self.cell.below
        if cell and is_only_a_label(cell) and tags_in(cell.terms) - JOINING <= self.tags:
            cell = cell.below  # The same label again, in another language.
        if cell is None:
            return None
        left = cell.before
        is_taken = left and left.text.endswith(":") and not is_only_a_label(self.cell.before)
        return None if is_taken and left and cell.left - left.right < 3 * cell.size else cell


def is_only_a_label(cell: Cell | None) -> bool:
    """Whether the cell holds known words and nothing else."""
    if cell is None or not tags_in(cell.terms):
        return False
    return all(term.tags or term.form == "separator" for term in cell.terms)


def labels_in(cell: Cell) -> Iterator[Label]:
    terms, at = cell.terms, 0
    while at < len(terms):
        if not terms[at].tags or _begins_a_code(terms, at):
            at += 1
            continue
        start, at = at, _end_of_label(terms, at)
        words = [term for term in terms[start:at] if term.tags]
        at = _start_of_value(terms, at)
        is_over = all(term.form == "separator" for term in terms[at:])
        rest = None if is_over else Place(cell, terms[at].start)
        in_sentence = start > 0 and terms[start - 1].is_unknown
        yield Label(cell, words, tags_in(words) - JOINING, in_sentence, rest)


def _end_of_label(terms: list[Term], start: int) -> int:
    at = start + 1
    while at < len(terms):
        term = terms[at]
        joins = term.text in _WITHIN_LABEL and at + 1 < len(terms) and terms[at + 1].tags
        if not (term.tags or joins) or _begins_a_code(terms, at):
            break
        at += 1
    return at


def _begins_a_code(terms: list[Term], at: int) -> bool:
    """Whether this is the "INV" of "Invoice no. INV 17", which is a known word by chance."""
    if at == 0 or at + 1 == len(terms) or terms[at + 1].form != "code":
        return False
    term, before = terms[at], terms[at - 1]
    is_short = term.end - term.start <= 3 and not term.tags & _NEVER_IN_A_CODE
    follows = {"number", "tax_id", "tax"} | (set() if term.tags & JOINING else {"invoice"})
    return is_short and bool(before.tags & follows)


def _start_of_value(terms: list[Term], at: int) -> int:
    """Past the colon, and past a translation into a language that is not known."""
    if at < len(terms) and terms[at].text in "/(":
        for ahead, term in enumerate(terms[at : at + _LONGEST_TRANSLATION + 1], at):
            if term.form == "code" or term.text == ":":
                at = ahead if term.text == ":" or terms[at].text == "/" else at
                break
        else:
            at = len(terms) if len(terms) - at <= _LONGEST_TRANSLATION else at
    while at < len(terms) and terms[at].text in (":", ")", "-", "–", "—"):
        at += 1
    return at


def _starts_level(label: Cell, value: Cell) -> bool:
    return min(abs(label.left - value.left), abs(label.right - value.right)) < label.size


def best(ranked: Iterable[tuple[int, Cited[T]]], key: Callable[[T], Hashable]) -> Cited[T] | None:
    """The first value of the lowest rank, or none if the values of that rank disagree."""
    candidates = list(ranked)
    lowest = min((rank for rank, _ in candidates), default=0)
    equals = [cited for rank, cited in candidates if rank == lowest]
    return equals[0] if len({key(cited.value) for cited in equals}) == 1 else None
