"""Picks the date of issue and the due date from among a document's dates."""

import datetime
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from ...model import Cited
from .cells import Cell
from .codes import code_at
from .dates import Order, PrintedDate, dates_in, order_shown_by
from .labels import Label, Place, best, is_only_a_label
from .numbering import names_this_document, with_heading
from .terms import Term
from .titles import PROMINENT, Title
from .vocabulary import ENGLISH, KINDS, fold, pattern_of

Found = tuple[Cell, PrintedDate]

LEAST_FOREIGN_WORDS = 2
LONGEST_PLACE = 4  # Words of the town in "Frankfurt am Main, 3.4.2026".

_EARLY = pattern_of(["early"])
_UNTIL = re.compile(pattern_of(["until"]).pattern + " $")
_US_ADDRESS = re.compile(r"[a-z],? [A-Z]{2},? \d{5}(?:-\d{4})?\b")
# British, Irish, Australian and Indian marks, and the euro. These countries put the day first.
_DAY_FIRST_MARK = re.compile(r"[£€₹]|\b(?:GBP|EUR|AUD|NZD|INR|ABN|GSTIN)\b")
_DOLLAR = re.compile(r"\$|\bUSD\b")
_OF_A_DUE_DATE = frozenset({"due", "date", "invoice", "variant", "terms", "document"})


class Rank(IntEnum):
    """Where a date of issue was found, from the surest place to the least sure."""

    LABELLED = auto()  # "Invoice date"
    AFTER_THE_NUMBER = auto()  # "Invoice 17 of 3 May 2026"
    BY_THE_NUMBER = auto()  # "Date"
    ELSEWHERE = auto()  # "Date"
    AFTER_THE_ITEMS = auto()
    UNLABELLED = auto()


def read_dates(
    cells: Sequence[Cell], labels: Sequence[Label], title: Title | None, number: Cited[str] | None
) -> tuple[Cited[datetime.date] | None, Cited[datetime.date] | None]:
    """The date of issue and the due date."""
    order = _order(cells, labels)

    def pick(ranked: Iterator[tuple[int, Found]]) -> Cited[datetime.date] | None:
        readings = (
            (rank, cell.cited(date.read(order), date.start, date.end))
            for rank, (cell, date) in ranked
        )
        chosen = best(readings, key=lambda value: value)
        return Cited(chosen.value, chosen.cite, chosen.box) if chosen and chosen.value else None

    return pick(_issue_dates(cells, labels, title, number)), pick(_due_dates(labels))


def _order(cells: Sequence[Cell], labels: Sequence[Label]) -> Order | None:
    """By another date, or else by the language, or else by the country."""
    if shown := order_shown_by(date for cell in cells for date in dates_in(cell.text)):
        return shown.pop() if len(shown) == 1 else None
    foreign = {
        term.text
        for label in labels
        for term in label.terms
        if term.tags & {"invoice", "credit", "date", "due", "issue", "number", "buyer", "yours"}
        and len(term.text) > 3
        and term.text not in ENGLISH
    }
    text = "\n".join(cell.text for cell in cells)
    american = len(_US_ADDRESS.findall(text))
    if len(foreign) >= LEAST_FOREIGN_WORDS:
        return None if american else "day_first"
    if _DAY_FIRST_MARK.search(text):
        return None if american or "USD" in text else "day_first"
    return "month_first" if american >= 2 and _DOLLAR.search(text) else None


def _first_date(place: Place) -> Found | None:
    """The date with which the text begins, but for the day of the week or a word such as "on"."""
    for date in dates_in(place.cell.text) if place.cell.zone != "items" else ():
        if date.start >= place.start:
            lead = [term for term in place.terms if term.start < date.start]
            words = [term for term in lead if term.form != "separator"]
            is_weekday = len(lead) == 2 and lead[0].is_unknown and lead[1].text == ","
            is_near = is_weekday or all(term.tags & {"filler", "dated"} for term in words)
            return (place.cell, date) if is_near else None
    return None


def _any_date(place: Place) -> Found | None:
    dates = [date for date in dates_in(place.cell.text) if date.start >= place.start]
    return (place.cell, dates[-1]) if dates and len(place.terms) <= 6 else None


def _issue_dates(
    cells: Sequence[Cell], labels: Sequence[Label], title: Title | None, number: Cited[str] | None
) -> Iterator[tuple[int, Found]]:
    # A credit note may be printed on the invoice's form, if it cites no invoice.
    cites_an_invoice = any("invoice" in each.tags and each.value(code_at) for each in labels)
    borrowed = set() if cites_an_invoice else {"invoice"}
    for label in labels:
        # As in "Invoice of 3 May 2026".
        is_dated = "dated" in label.terms[-1].tags and label.opens_cell and label.tags & KINDS
        if label.in_sentence or label.cell.zone == "items":
            continue
        if not (is_dated or label.tags & {"date", "issue"}):
            continue
        tags = with_heading(label) - {"date"}
        if not names_this_document(tags - {"issue"} - borrowed, title):
            continue
        is_specific = bool(tags & (KINDS | {"issue", "document"}))
        if label.cell.zone == "foot" and not is_specific:
            continue
        if found := label.value(_any_date if "number" in tags else _first_date):
            if is_dated and not label.tags & {"date", "issue"}:
                if title and label.cell is title.cell:
                    yield Rank.AFTER_THE_NUMBER, found
            elif is_specific:
                yield (Rank.LABELLED if label.cell.zone == "head" else Rank.AFTER_THE_ITEMS), found
            elif label.opens_cell or _follows(label.cell, number):
                is_by_number = number and abs(number.cite.ordinal - label.cell.cite.ordinal) <= 2
                yield (Rank.BY_THE_NUMBER if is_by_number else Rank.ELSEWHERE), found
    for cell in cells:
        if cell.zone == "head" and (dates := dates_in(cell.text)):
            if _is_dated_number(cell, dates[-1], number):
                yield Rank.AFTER_THE_NUMBER, (cell, dates[-1])
            elif _stands_alone(cell, dates[0]):
                yield Rank.UNLABELLED, (cell, dates[0])


def _follows(cell: Cell, number: Cited[str] | None) -> bool:
    return number is not None and number.value in cell.text


def _is_dated_number(cell: Cell, date: PrintedDate, number: Cited[str] | None) -> bool:
    """As in "Invoice no. 17 of 3 May 2026", which may wrap before the "of"."""
    lead = [term for term in cell.terms if term.start < date.start]
    if number is None or not lead or not ("dated" in lead[-1].tags or lead[-1].text in "/-–,"):
        return False
    if len(lead) > 1:
        return cell.text[: lead[-1].start].rstrip().endswith(number.value)
    return any(each and each.text.endswith(number.value) for each in (cell.before, cell.above))


def _stands_alone(cell: Cell, date: PrintedDate) -> bool:
    """A date with no label, or with a town before it, as a letter has."""
    if cell.text[date.end :].strip(" .r"):
        return False
    lead = [term for term in cell.terms if term.start < date.start]
    if lead or (cell.before and _is_a_town(cell.before.terms)):
        return not lead or _is_a_town(lead)
    left, above = cell.before, cell.above
    is_labelled = left and (is_only_a_label(left) or left.text.endswith(":"))
    if left and (cell.left - left.right < 12 * cell.size or is_labelled):
        return False
    if above is None or above.gap(cell) >= 1 or any(map(str.isdigit, above.text)):
        return True
    return is_only_a_label(above) and above.size > PROMINENT * cell.size


def _is_a_town(terms: list[Term]) -> bool:
    town = [term for term in terms if not term.tags & {"dated", "filler"}]
    is_a_name = all(term.is_unknown for term in town[:-1]) and 1 < len(town) <= LONGEST_PLACE
    return is_a_name and town[-1].text == ","


def _date_before(label: Label) -> Found | None:
    """German puts the verb last: "ist bis zum 3.5.2026 fällig"."""
    text, start = label.cell.text, label.terms[0].start
    for date in dates_in(text):
        if date.end + 1 == start and _UNTIL.search(fold(text[: date.start])):
            return label.cell, date
    return None


def _due_dates(labels: Sequence[Label]) -> Iterator[tuple[int, Found]]:
    """A field ranks 0, and a sentence or the terms of payment rank 1."""
    for label in labels:
        if not label.tags & {"due", "terms"} or label.cell.zone == "items":
            continue
        is_plain = label.tags <= _OF_A_DUE_DATE and not label.in_sentence
        if (found := _date_before(label) or label.value(_first_date)) is None:
            continue
        if is_plain and "due" in label.tags and not _EARLY.search(fold(found[0].text)):
            yield 0, found
        elif not _EARLY.search(fold(_clause(*found))):
            yield 1, found


def _clause(cell: Cell, date: PrintedDate) -> str:
    """The text around a date, up to a comma or a semicolon on either side."""
    before = re.split(r"[,;] ", cell.text[: date.start])[-1]
    return before + re.split(r"[,;] ", cell.text[date.end :])[0]
