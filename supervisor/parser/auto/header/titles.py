"""Finds the texts and stamps that name a kind of document, and so may be its title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from ...model import Cited, DocumentType, PageCite
from ..words import Stamp
from .cells import Cell, close_up
from .codes import code_at
from .labels import Place, is_only_a_label
from .names import has_legal_form
from .terms import Term, tags_in, terms_of
from .vocabulary import BILLS, KINDS, NOT_BILLS, ORDERS, Tags

PROMINENT = 1.15  # Times the size of the body text.
LARGE = 1.4
MOST_UNKNOWN_WORDS = 3
TOP_ROWS = 12
SMALLEST_STAMP = 11  # Points. Smaller slanted text is a note in the margin, or heads a column.

_LEADS_TO_A_NAME = frozenset({"dated", "addressee"})
_IN_A_TITLE = KINDS | {"reversing", "variant", "tax", "original", "filler", "both", "document"}
_OF_A_FIELD = frozenset({"number", "date", "section"})
# An invoice commonly names these, so they are its title only where nothing else is.
OFTEN_MENTIONED = ORDERS | {"delivery_note", "confirmation", "statement", "quotation"}
_EITHER = re.compile(r"/|\|")


@dataclass(frozen=True)
class Title:
    """Text that names a kind of document. It may turn out to be a field that mentions one."""

    text: str
    tags: Tags
    type: Cited[DocumentType]
    size: float  # In times the body text's.
    cell: Cell | None = None  # None: a stamp.
    is_plain: bool = True  # It holds no unknown word.
    is_field: bool = False  # A number or a colon follows it.

    @property
    def is_prominent(self) -> bool:
        return self.size >= PROMINENT

    @property
    def is_bill(self) -> bool:
        return self.type.value == "invoice"


def _type_of(tags: Tags, text: str) -> DocumentType | None:
    if tags & {"void", "reminder", "no_invoice"}:
        return "other"
    if "self_billing" in tags and ("credit" not in tags or "or_self_billed" in tags):
        return "credit_note" if "reversing" in tags else "invoice"
    if "credit" in tags or (tags & BILLS and "reversing" in tags):
        # A form that serves for both leaves it to the sign of the total.
        is_either = "invoice" in tags and any(
            tags_in(terms_of(part)) & (KINDS | {"reversing"}) == {"invoice"}
            for part in _EITHER.split(text)
        )
        return "invoice" if is_either else "credit_note"
    if "invoice" in tags or ("receipt" in tags and not tags & {"delivery_note", "quotation"}):
        return "invoice"
    return "other" if tags & NOT_BILLS else None


def _naming_part(terms: list[Term]) -> list[Term]:
    """The words up to the document's number, a subtitle, or the mention of another document."""
    start = 0
    while start < len(terms) and _may_precede_a_title(terms[start], terms):
        start += 1
    part: list[Term] = []
    for at, term in enumerate(terms[start:], start):
        ends = term.form == "code" or term.text == ":" or term.tags & {"about", "number", "date"}
        if (ends and not term.tags & KINDS) or (tags_in(part) & KINDS and _is_subtitle(terms[at:])):
            break
        part.append(term)
    return part


def _is_subtitle(terms: list[Term]) -> bool:
    """As in "Quotation – office chairs" and "Quotation from Alder", but not "Invoice – draft"."""
    if terms[0].form != "separator" and not terms[0].tags & _LEADS_TO_A_NAME:
        return False
    words = list(takewhile(lambda term: term.form == "word", terms[1:]))
    return bool(words) and not words[0].tags & (_IN_A_TITLE | _OF_A_FIELD)


def _may_precede_a_title(term: Term, terms: list[Term]) -> bool:
    """As in "N° de facture" and "2nd reminder", but not in a numbered clause of the terms."""
    if term.form == "code":
        is_clause = term.text[0].isdigit() and "reminder" not in tags_in(terms)
        return len(term.text) <= 4 and not is_clause
    return term.form == "separator" or bool(term.tags & _OF_A_FIELD and not term.tags & KINDS)


def title_in_cell(cell: Cell, body_size: float) -> Title | None:
    if not tags_in(cell.terms) & (KINDS | {"reversing"}):
        return None
    first = cell.terms[0]
    # "This invoice is cancelled. Do not pay." is as good as a stamp, unless an "if" follows.
    if "void" in first.tags and first.text.count(" ") > 2 and cell.text[first.end :][:1] in ".!,":
        marked: Cited[DocumentType] = cell.cited("other", first.start, first.end)
        return Title(cell.text[first.start : first.end], first.tags, marked, PROMINENT, cell)
    stated = after_status(cell.terms)
    terms, size = stated or cell.terms, cell.size / body_size
    part = _naming_part(terms)
    tags, unknown = tags_in(part), sum(term.is_unknown for term in part)
    if not tags & (KINDS | {"reversing"}) or unknown > MOST_UNKNOWN_WORDS:
        return None
    rest = [term for term in terms if term.start >= part[-1].end]
    is_sentence = size < PROMINENT and sum(term.is_unknown for term in rest) > MOST_UNKNOWN_WORDS
    is_company = has_legal_form(cell.text[: part[-1].end]) and not part[-1].tags & KINDS
    if is_sentence or is_company or not _reads_as_title(part, size):
        return None
    if len(terms) == 1 and "reversing" in tags and size >= LARGE and cell.cite.ordinal <= TOP_ROWS:
        tags |= {"credit"}
    end = part[-1].end
    if mark := _mark_after_number(rest):
        tags, end = tags | tags_in(mark), len(cell.text)
    text = cell.text[part[0].start : end].strip(" -–—(/,")
    if (kind := _type_of(tags, text)) is None:
        return None
    around = tags_in(terms[: terms.index(part[0])] + part + rest[:1])
    if around & {"date", "section"}:  # "Invoice date" shows what this is, but is not its title.
        if "section" in around and kind != "invoice":
            return None
        size = min(size, 1)
    has_more = bool(rest) and rest[0].text not in "-–—(,"
    is_field = has_more or bool(around & _OF_A_FIELD) or (not stated and _has_value(cell))
    cited = cell.cited(kind, part[0].start, end)
    return Title(text, tags, cited, size, cell, not unknown, is_field)


def _mark_after_number(rest: list[Term]) -> list[Term]:
    """The last word of "Invoice 17 (cancelled)"."""
    last = list(takewhile(lambda term: term.form != "code", reversed(rest)))
    is_mark = tags_in(last) - {"variant"} in ({"void"}, {"credit"}, {"reminder"})
    return last if is_mark and not any(term.is_unknown for term in last) else []


def after_status(terms: list[Term]) -> list[Term]:
    """The "Cancelled" of "Status: Cancelled", and the "Credit note" of "Type: Credit note"."""
    label = list(takewhile(lambda term: term.text != ":", terms))
    tags = tags_in(label)
    is_status = "status" in tags and tags <= {"status", "document", "invoice", "filler"}
    return terms[len(label) + 1 :] if is_status and all(term.tags for term in label) else []


def _reads_as_title(part: list[Term], size: float) -> bool:
    """Tells "Invoice" and "Monthly invoice" from "Invoice address" and "Bill Smith"."""
    words = [term for term in part if term.form == "word"]
    last_kind = max(at for at, term in enumerate(words) if term.tags & (KINDS | {"reversing"}))
    for at, term in enumerate(words):
        if not term.tags:
            # "Invoice March" is a title, but "Bill" and "Order" begin too many other things.
            is_long = len(words[last_kind].text) > 4 and not words[last_kind].tags & ORDERS
            if size < PROMINENT or (at > last_kind and not is_long):
                return False
        elif term.tags & {"other", "addressee", "buyer", "seller", "status", "yours", "ours"}:
            # "Delivery invoice" and "Your invoice" are titles, and "Your order" is a field.
            is_qualifier = at < last_kind and size >= PROMINENT and not tags_in(part) & ORDERS
            if not is_qualifier and not ("dated" in term.tags and at > last_kind):
                return False
        elif not term.tags & (_IN_A_TITLE | _OF_A_FIELD | {"dated"}):
            return False
    return True


def _has_value(cell: Cell) -> bool:
    beside = cell.after
    if beside and code_at(Place(beside), dates=True):
        return True
    is_heading = is_only_a_label(beside) or is_only_a_label(cell.before)
    return is_heading and len(cell.row) > 2


def titles_in_stamp(stamp: Stamp, cite: PageCite, body_size: float) -> Iterator[Title]:
    """A stamp's words count if they stand by themselves, and not as in "void if altered"."""
    text = close_up(stamp.text)
    terms = terms_of(text)
    parts: list[list[Term]] = [[]]
    for term in terms:
        if term.form == "word":
            parts[-1].append(term)
        else:
            parts.append([])
    is_large = stamp.size >= 2 * body_size
    for part in parts if stamp.size >= SMALLEST_STAMP else ():
        tags = tags_in(part)
        is_plain = all(term.tags & (_IN_A_TITLE | {"dated"}) for term in part)
        is_a_mark = (len(parts) == 1 or "void" in tags) and not tags & OFTEN_MENTIONED
        counts = is_plain and (is_large or is_a_mark)
        if (counts or (is_large and "void" in tags)) and (kind := _type_of(tags, text)):
            yield Title(text, tags, Cited(kind, cite, stamp.box), stamp.size / body_size)
