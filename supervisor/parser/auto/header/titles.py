"""Says what kind of document this is, from its title and its stamps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest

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
SAME_SIZE = 0.9
MOST_UNKNOWN_WORDS = 3
TOP_ROWS = 12
SMALLEST_STAMP = 11  # Points. Smaller slanted text is a note in the margin, or heads a column.

_IN_A_TITLE = KINDS | {"reversing", "variant", "tax", "original", "filler", "both", "document"}
_OF_A_FIELD = frozenset({"number", "date", "section"})
# An invoice commonly names these, so they are its title only where nothing else is.
_OFTEN_MENTIONED = ORDERS | {"delivery_note", "confirmation", "statement", "quotation"}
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


def find_title(
    cells: Sequence[Cell], stamps: Sequence[tuple[Stamp, PageCite]], body_size: float
) -> tuple[Title | None, Title | None]:
    """The document's own title, and what decides its type: that title, or a mark beside it."""
    stamped = [title for stamp, cite in stamps for title in _of_stamp(stamp, cite, body_size)]
    printed = [title for cell in cells if (title := _of_cell(cell, body_size))]
    head = [title for title in printed if title.cell and title.cell.zone == "head"]
    # A title may run up the margin, or lie across the page.
    own = _choose([title for title in head if title.tags & KINDS != {"void"}]) or _choose(stamped)
    marks = [title for title in stamped + printed if _overrules(title, own)]
    if own and own.type.value == "credit_note" and _is_self_billed(own, head):
        assert own.cell
        own = Title(own.text, own.tags, own.cell.cited("invoice"), own.size, own.cell)
    return own, next(iter(marks), own)


def _type_of(tags: Tags, text: str) -> DocumentType | None:
    if tags & {"void", "reminder", "no_invoice"}:
        return "other"
    if "self_billing" in tags:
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
    for term, following in zip_longest(terms[start:], terms[start + 1 :]):
        ends = term.form == "code" or term.text == ":" or term.tags & {"about", "number", "date"}
        is_subtitle = term.form == "separator" and following and following.is_unknown
        if (ends and not term.tags & KINDS) or (is_subtitle and tags_in(part) & KINDS):
            break
        part.append(term)
    return part


def _may_precede_a_title(term: Term, terms: list[Term]) -> bool:
    """As in "N° de facture" and "2nd reminder", but not in a numbered clause of the terms."""
    if term.form == "code":
        is_clause = term.text[0].isdigit() and "reminder" not in tags_in(terms)
        return len(term.text) <= 4 and not is_clause
    return term.form == "separator" or bool(term.tags & _OF_A_FIELD and not term.tags & KINDS)


def _of_cell(cell: Cell, body_size: float) -> Title | None:
    if not tags_in(cell.terms) & (KINDS | {"reversing"}):
        return None
    stated = _after_status(cell.terms)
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


def _after_status(terms: list[Term]) -> list[Term]:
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
            # Of a long title, only a bill's may go on in unknown words: "Invoice March".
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


def _of_stamp(stamp: Stamp, cite: PageCite, body_size: float) -> Iterator[Title]:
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
        counts = is_plain and (
            is_large or (len(parts) == 1 or "void" in tags) and not tags & _OFTEN_MENTIONED
        )
        if (counts or (is_large and "void" in tags)) and (kind := _type_of(tags, text)):
            yield Title(text, tags, Cited(kind, cite, stamp.box), stamp.size / body_size)


def _choose(titles: list[Title]) -> Title | None:
    bills = [title for title in titles if title.is_bill]
    titles = [title for title in titles if not _is_a_mention(title, bills)]
    if prominent := [title for title in titles if title.is_prominent]:
        largest = max(title.size for title in prominent)
        equals = [title for title in prominent if title.size >= SAME_SIZE * largest]
        return min(equals, key=lambda title: (not title.is_plain, title.is_field))
    return min(titles, key=lambda title: title.is_field, default=None)


def _is_a_mention(title: Title, bills: list[Title]) -> bool:
    """Whether it names another document than this one, going by the bills that are named too."""
    if title.is_bill:
        return False
    kinds = title.tags & KINDS
    is_often_mentioned = bool(kinds) and kinds <= _OFTEN_MENTIONED
    bills = [bill for bill in bills if bill.is_plain or bill.size >= title.size]
    rival = max((bill.size for bill in bills if bill.is_prominent), default=0)
    if not title.is_plain:  # It may be a slogan, a heading or a company's name.
        if title.size < LARGE or (bills and is_often_mentioned):
            return True
        return rival >= title.size / LARGE
    if not is_often_mentioned:
        return False
    if not title.is_prominent:
        return _is_a_field(title, bills)
    if rival >= SAME_SIZE * title.size or (rival and kinds == {"statement"}):
        return True
    if not title.is_field or "quotation" in kinds:
        return False
    # A shop may head its invoice with the number of the order.
    return bool(bills) and (kinds == {"order"} or title.size < LARGE or rival > 0)


def _is_a_field(title: Title, bills: list[Title]) -> bool:
    """Whether "Order" or the like, in body type, is a field's label. The field may be empty."""
    if title.cell is None:
        return bool(bills)
    is_first = title.cell.cite.ordinal == 1
    stands_out = len(title.cell.row) == 1 or title.text.isupper()
    if not bills:
        if title.is_field:
            return not ("quotation" in title.tags or (is_first and not title.tags & ORDERS))
        return not (stands_out or is_first)
    if title.is_field or any(not bill.is_field or bill.is_prominent for bill in bills):
        return True
    return not (
        stands_out and all(bill.type.cite.ordinal > title.cell.cite.ordinal for bill in bills)
    )


def _overrules(mark: Title, own: Title | None) -> bool:
    """Whether it is a stamp or a word by itself that changes what the title says."""
    if mark is own or mark.is_bill or not mark.is_plain or (own and not own.is_bill):
        return False
    cell = mark.cell
    if cell is None:
        return not mark.tags & KINDS <= ORDERS | {"statement"}
    if "void" in mark.tags and mark.is_prominent:
        return not (mark.is_field and own and own.size > mark.size and cell.zone == "foot")
    is_alone = len(cell.row) == 1
    if cell.zone == "foot":
        return "void" in mark.tags and is_alone and cell.text.isupper() and not mark.is_field
    if cell.zone != "head" or not mark.tags & {"void", "credit", "reversing", "reminder"}:
        return False
    if mark.is_field:
        return own is None and "void" in mark.tags
    left = cell.before
    if left and "status" in tags_in(left.terms):
        return True
    is_a_value = left is not None and (left.text.endswith(":") or "other" in tags_in(left.terms))
    is_by_title = own is not None and own.cell in (cell.above, cell.below, cell.before, cell.after)
    stands_out = mark.is_prominent or is_by_title or bool(_after_status(cell.terms))
    return not is_a_value and (stands_out or ("void" in mark.tags and is_alone))


def _is_self_billed(own: Title, head: list[Title]) -> bool:
    """German law calls a self-billed invoice "Gutschrift", the everyday word for a credit note."""
    return own.cell is not None and any("self_billing" in title.tags for title in head)
