"""Finds the document's own number, among those of customers, orders and other documents."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from functools import partial

from ...model import Cited
from .cells import Cell
from .codes import code_at, same_code
from .labels import JOINING, Label, Place, best, is_only_a_label
from .terms import tags_in, terms_of
from .titles import Title
from .vocabulary import BILLS, KINDS, Tags

NEAR_THE_TITLE = 4  # Cells under it.

_NEUTRAL = frozenset(
    {"number", "date", "document", "variant", "tax", "reference", "ours", "identifier"}
)
_YEAR = re.compile(r"(19|20)\d\d")
_COUNT = re.compile(r"\d{1,2} ?/ ?\d{1,2}")


class Rank(IntEnum):
    """Where a number was found, from the surest place to the least sure."""

    LABELLED_IN_TITLE = auto()  # "INVOICE No. 17"
    LABELLED = auto()  # "Invoice no. 17"
    IN_TITLE = auto()  # "INVOICE 17"
    LOOSELY_LABELLED = auto()  # "Invoice: 17", "Document no. 17", or "No. 17" by the title
    BY_THE_DATE = auto()  # "Number 17"
    OF_A_SECOND_KIND = auto()  # "Receipt no. 17", or "Invoice no. 17" on a cancellation invoice
    LOOSELY_OF_A_SECOND_KIND = auto()
    AFTER_THE_ITEMS = auto()
    REFERENCE = auto()  # "Ref. 17" under the title


def read_number(labels: Sequence[Label], title: Title | None) -> Cited[str] | None:
    candidates = list(_candidates(labels, title))
    # A shop may put the order's number into the title, and the invoice's own into a field.
    codes = (label.value(code_at) for label in labels if label.tags & KINDS == {"order"})
    orders = {code.value for code in codes if code}
    surer = [(rank, code) for rank, code in candidates if rank <= Rank.LOOSELY_LABELLED]
    others = [(rank, code) for rank, code in surer if code.value not in orders]
    return best(others or candidates, key=same_code)


def names_this_document(tags: Tags, title: Title | None) -> bool:
    """Whether a label with these tags speaks of this document, and of no other thing."""
    if title is None or title.is_bill:
        own = BILLS | (title.tags & KINDS if title and "self_billing" in title.tags else set())
        if title and "invoice" in tags:  # As in "Invoice and delivery note no."
            own |= title.tags & KINDS
    else:
        own = title.tags & (KINDS | {"reversing"})
        if title.type.value == "credit_note":
            own |= {"credit", "reversing"}
        if tags & own - BILLS:
            own |= BILLS
    return tags - _NEUTRAL <= own


def with_heading(label: Label) -> Tags:
    """A bare "Number" or "Date" takes its meaning from the words above it or before it."""
    if label.tags - {"number", "date"} or not label.opens_cell:
        return label.tags
    above, before = label.cell.above, label.cell.before
    if above and is_only_a_label(above) and above.gap(label.cell) < 1:
        tags = tags_in(above.terms) - JOINING
        is_filled = above.after is not None and not is_only_a_label(above.after)
        if not is_filled and not tags & {"number", "date", "due", "terms"}:
            return label.tags | (tags - {"original"})
    if before and label.tags == {"date"} and is_only_a_label(before):
        if (tags := tags_in(before.terms)) >= {"invoice", "number"}:
            return label.tags | (tags & KINDS)
    elif before and label.tags == {"date"} and label.cell.left - before.right < 8 * before.size:
        # "Order no. 17   Date 3 May" gives the order's date.
        first = before.before if before.terms and before.terms[0].form == "code" else before
        if first and any(term.form == "code" for term in before.terms):
            return label.tags | (tags_in(first.terms) & KINDS)
    return label.tags


def _candidates(labels: Sequence[Label], title: Title | None) -> Iterator[tuple[Rank, Cited[str]]]:
    near = _near(title)
    for label in labels:
        is_title = title is not None and label.cell is title.cell
        if label.cell.zone == "items" or (label.in_sentence and not is_title):
            continue
        tags = with_heading(label)
        if is_title and title and label.terms[0].start < len(title.text) + _start(title):
            # What the title adds, as in "Original invoice", does not point to another document.
            tags -= title.tags - KINDS - {"number"}
            tags -= title.tags & KINDS - BILLS if title.is_bill and tags & BILLS else set()
        if not names_this_document(tags, title):
            continue
        rank = _rank(label, tags, title, is_near=label.cell in near)
        if rank is None:
            continue
        dates = "number" in tags and "date" not in tags
        if is_title and "number" not in tags and not label.rest:
            code = _by_title(label.cell)
        else:
            code = label.value(partial(code_at, dates=dates))
        if code is None or ("number" not in tags and _YEAR.fullmatch(code.value)):
            continue
        if label.tags & (KINDS | {"document"}) or not _is_a_house_number(label, code):
            yield rank, code


def _is_a_house_number(label: Label, code: Cited[str]) -> bool:
    """As in "No. 12, Mill Lane"."""
    after = label.cell.text.partition(code.value)[2]
    words = [term for term in terms_of(after) if term.form != "separator"]
    return bool(words) and words[0].is_unknown


def _start(title: Title) -> int:
    return title.cell.text.find(title.text) if title.cell else 0


def _rank(label: Label, tags: Tags, title: Title | None, *, is_near: bool) -> Rank | None:
    is_title = title is not None and label.cell is title.cell and title.is_prominent
    in_head = label.cell.zone == "head"
    if "date" in tags and "number" not in tags:
        return None
    if tags & KINDS:
        # A credit note or a reminder also gives the number of the invoice that it is about.
        is_cited = title and not title.is_bill and tags & (KINDS | {"reversing"}) <= BILLS
        is_second = tags & KINDS == {"receipt"} or is_cited
        if not in_head:
            return Rank.AFTER_THE_ITEMS if "number" in tags else None
        if "number" in tags:
            own = Rank.LABELLED_IN_TITLE if is_title else Rank.LABELLED
            return Rank.OF_A_SECOND_KIND if is_second else own
        if not (label.opens_cell or is_title):
            return None
        own = Rank.IN_TITLE if is_title else Rank.LOOSELY_LABELLED
        return Rank.LOOSELY_OF_A_SECOND_KIND if is_second else own
    if not in_head or tags & {"ours", "variant", "tax"}:
        return None
    if tags >= {"document", "number"} and "reference" not in tags:
        return Rank.LOOSELY_LABELLED
    if tags - {"date"} == {"number"}:
        if title and label.cell is title.cell:
            return None if _mentions_another(label) else Rank.LOOSELY_LABELLED
        if label.opens_cell and is_near:
            return Rank.LOOSELY_LABELLED
        is_word = label.terms[0].end - label.terms[0].start > 1
        is_word = is_word or label.cell.text[label.terms[0].end :].lstrip().startswith(":")
        is_a_field = label.opens_cell and is_word and _is_by_a_date(label.cell)
        return Rank.BY_THE_DATE if is_a_field else None
    is_under_title = title is not None and title.cell is not None and title.cell.below is label.cell
    return Rank.REFERENCE if tags == {"reference"} and is_under_title and label.opens_cell else None


def _mentions_another(label: Label) -> bool:
    """Whether this "no." follows something else than the title: "Invoice for policy no. 7"."""
    before = [term for term in label.cell.terms if term.start < label.terms[0].start]
    return "about" in tags_in(before) or label.in_sentence


def _near(title: Title | None) -> set[Cell]:
    if title is None or title.cell is None:
        return set()
    near, cell = {title.cell.after, title.cell.above}, title.cell
    for _ in range(NEAR_THE_TITLE):
        if cell.below is None or tags_in(cell.below.terms) & {"buyer", "seller"}:
            break
        cell = cell.below
        near.add(cell)
    return {cell for cell in near if cell}


def _is_by_a_date(cell: Cell) -> bool:
    """Whether the cell stands in the block of fields that gives the document's date."""
    beside = cell.after
    around = [cell.above, cell.below, cell.before, beside, beside.after if beside else None]
    return any(
        "date" in each.terms[0].tags or tags_in(each.terms[:2]) == {"invoice", "date"}
        for each in around
        if each and each.terms
    )


def _by_title(title: Cell) -> Cited[str] | None:
    """A code that stands by itself, beside the title or under it."""
    for cell in filter(None, (title.after, title.below)):
        code = code_at(Place(cell))
        if code is None or cell.zone == "items" or not cell.text.endswith(code.value):
            continue
        is_taken = cell is title.below and is_only_a_label(cell.before)
        if is_taken or "identifier" in cell.terms[0].tags:
            continue
        is_close = cell is title.after and cell.left - title.right < 8 * title.size
        is_marked = "number" in cell.terms[0].tags
        is_mixed = not code.value.replace(" ", "").isdigit() and " " not in code.value
        is_large = cell.size > 0.7 * title.size and " " not in code.value
        if (is_close or is_marked or is_mixed or is_large) and not _COUNT.fullmatch(code.value):
            return code
    return None
