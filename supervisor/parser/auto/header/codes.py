"""Reads a document's number, such as "FV 12/2026", from where a label points."""

import re

from ...model import Cited
from .dates import date_spans
from .labels import Place
from .terms import Term
from .vocabulary import fold

LONGEST_CODE = 40
MOST_PARTS = 5
UNREADABLE = "\ufffd"

_AMOUNT = re.compile(r"[-+]?\D?\d+(?:[.,' ]\d{3})*[.,]\d\d\D?|.*[$€£¥%@].*|\+\d.*|www\..*")
_YEAR_AND_COUNT = re.compile(r"[A-Z]?20\d\d\.\d\d")
_PREFIX = re.compile(r"[A-Z]{1,5}[-/]?")
_SUFFIX = re.compile(r"[A-Z]{1,2}")
_LIST_SEPARATORS = frozenset(",;&+")


def code_at(place: Place, *, dates: bool = False) -> Cited[str] | None:
    """The code with which the text begins. One that looks like a date counts only with `dates`."""
    codes = codes_at(place, dates=dates)
    return codes[0] if codes else None


def codes_at(place: Place, *, dates: bool = False) -> list[Cited[str]] | None:
    """The codes of a list such as "P105, P106 and P107"."""
    cell, terms, at = place.cell, place.terms, 0
    if not any(term.form == "code" for term in terms[:4]):
        return None
    spans = date_spans(cell.text)
    codes: list[Cited[str]] = []
    while at < len(terms):
        while at + 1 < len(terms) and _is_number_sign(cell.text, terms[at]):
            at += 1
        end = _end_of_code(cell.text, terms, at, spans, dates=dates and not codes)
        if end is None:
            break
        start, stop = terms[at].start, terms[end - 1].end
        text = cell.text[start:stop].rstrip(".-/")
        following = terms[end] if end < len(terms) else None
        # A cell that goes on in ordinary words is an address or a sentence: "12 High Street".
        goes_on = following is not None and following.is_unknown and (not place.start or codes)
        is_count = following is not None and following.is_unknown and len(text) < 4
        is_cut = cell.text[start:stop].endswith(("-", "/")) or UNREADABLE in text
        if goes_on or is_cut or len(text) > LONGEST_CODE:
            break
        if (is_count and not dates) or _is_amount(text, following, is_labelled=dates):
            break
        codes.append(cell.cited(text, start, stop))
        if not following or not (following.text in _LIST_SEPARATORS or "both" in following.tags):
            break
        at = end + 1
    return codes or None


def _is_amount(text: str, following: Term | None, *, is_labelled: bool) -> bool:
    if following and following.text in "$€£":
        return True
    return bool(_AMOUNT.fullmatch(text)) and not (is_labelled and _YEAR_AND_COUNT.fullmatch(text))


def _is_number_sign(text: str, term: Term) -> bool:
    is_series = term.end - term.start == 1 and text[term.start : term.end + 1].rstrip().isalpha()
    return term.text == ":" or ("number" in term.tags and not is_series)


def _end_of_code(
    text: str, terms: list[Term], at: int, spans: list[tuple[int, int]], *, dates: bool
) -> int | None:
    """The index after the last term of the code that begins at `at`, if one does."""

    def is_part(index: int) -> bool:
        if index >= len(terms) or terms[index].form != "code":
            return False
        term = terms[index]
        return not any(start <= term.start and term.end <= end + 1 for start, end in spans)

    def printed(index: int) -> str:
        return text[terms[index].start : terms[index].end] if index < len(terms) else ""

    first = at
    while at < first + 2 and _PREFIX.fullmatch(printed(at)) and "dated" not in terms[at].tags:
        at += 2 if printed(at + 1) in ("-", "/") else 1
    if not is_part(at):
        is_one_term = at < len(terms) and (terms[at].start, terms[at].end) in spans
        return at + 1 if is_one_term and (dates or at > first) else None
    at += 1
    while at - first < MOST_PARTS:
        if printed(at) in ("/", "-") and is_part(at + 1):
            at += 2
        elif is_part(at) and not _AMOUNT.fullmatch(printed(at)):
            at += 1
        else:
            break
    is_suffix = at + 1 == len(terms) and _SUFFIX.fullmatch(printed(at))
    return at + 1 if is_suffix else at


def same_code(code: str) -> str:
    """What two printings of one code have in common."""
    return "".join(filter(str.isalnum, fold(code)))
