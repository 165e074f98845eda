"""Says what kind of document this is, by telling its title from mere mentions of others."""

from collections.abc import Sequence
from dataclasses import replace

from ...model import PageCite
from ..words import Stamp
from .cells import Cell
from .terms import tags_in
from .titles import LARGE, OFTEN_MENTIONED, Title, after_status, title_in_cell, titles_in_stamp
from .vocabulary import KINDS, ORDERS

SAME_SIZE = 0.9
STAMP_SIZE = 1.8  # Times the size of the body text. No column's heading is so large.


def find_title(
    cells: Sequence[Cell], stamps: Sequence[tuple[Stamp, PageCite]], body_size: float
) -> tuple[Title | None, Title | None]:
    """The document's own title, and what decides its type: that title, or a mark beside it."""
    stamped = [each for stamp, cite in stamps for each in titles_in_stamp(stamp, cite, body_size)]
    printed = [title for cell in cells if (title := title_in_cell(cell, body_size))]
    head = [title for title in printed if title.cell and title.cell.zone == "head"]
    # A title may run up the margin, or lie across the page.
    own = _choose([title for title in head if title.tags & KINDS != {"void"}]) or _choose(stamped)
    if own and _is_self_billed(own, head):
        as_invoice = replace(own.type, value="invoice")
        own = replace(own, tags=own.tags | {"self_billing"}, type=as_invoice)
    marks = (title for title in stamped + printed if _overrules(title, own))
    return own, next(marks, own)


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
    is_often_mentioned = bool(kinds) and kinds <= OFTEN_MENTIONED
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
    comes_first = all(bill.type.cite.ordinal > title.cell.cite.ordinal for bill in bills)
    return not (stands_out and comes_first)


def _overrules(mark: Title, own: Title | None) -> bool:
    """Whether it is a stamp or a word by itself that changes what the title says."""
    is_own = own is not None and mark.type.box == own.type.box
    if is_own or mark.is_bill or not mark.is_plain:
        return False
    if own and not own.is_bill and (own.type.value == "other" or mark.tags & KINDS != {"void"}):
        return False
    cell = mark.cell
    if cell is None:
        return not mark.tags & KINDS <= ORDERS | {"statement"}
    if "void" in mark.tags and mark.is_prominent:
        is_a_heading = cell.zone == "items" or len(cell.row) > 2
        is_a_reference = mark.is_field and cell.zone == "foot"
        return mark.size >= STAMP_SIZE or not (is_a_heading or is_a_reference)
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
    stands_out = mark.is_prominent or is_by_title or bool(after_status(cell.terms))
    return not is_a_value and (stands_out or ("void" in mark.tags and is_alone))


def _is_self_billed(own: Title, head: list[Title]) -> bool:
    """German law calls a self-billed invoice "Gutschrift", the everyday word for a credit note."""
    is_ambiguous = "or_self_billed" in own.tags and own.type.value == "credit_note"
    return is_ambiguous and any("self_billing" in title.tags for title in head)
