"""Finds sentences that ask for more money than the running account comes to.

"Please add 45.00 for delivery" stands in no column and in no total, but a clerk would pay it. Terms
such as "Late payments bear a fee of 40.00" ask for nothing, so they are left alone.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from ..bill import Role
from ..numbers import Mark
from ..words import Word
from .entries import Entry
from .figures import Figure, figures_in
from .rows import Phrase, Row, overlap, text_of
from .vocabulary import meanings_of

SHORTEST_TEXT = 4  # In words, of a phrase that may be part of a sentence.
LINE_GAP = 1.0  # The most lines of space inside a paragraph.
ROWS_AT_AN_END = 200  # So many are read after the lines, and so many at the end of the file.
# A sentence with one of these is about something else than this invoice's payment.
OTHER_TOPICS = frozenset({"terms", "hypothetical", "earlier", "previous", "paid"})

Request = tuple[Entry, Role]


def requests_for_more(rows: Sequence[Row], due: Decimal, mark: Mark) -> Iterator[Request]:
    """`rows` are those after the lines. An entry's label is its whole sentence.

    A sum that is asked for in place of the amount due is a checkpoint. One on top is left over.
    """
    for at, row in enumerate(rows):
        if ROWS_AT_AN_END <= at < len(rows) - ROWS_AT_AN_END:
            continue
        for figure in row.figures:
            if not _is_a_sum(figure):
                continue
            words, value = _sentence(figure, rows, at), figure.value(mark)
            sentence = text_of(words)
            tags = frozenset[str]().union(*(each for _, each in meanings_of(sentence)))
            if len(words) <= SHORTEST_TEXT or "due" not in tags or tags & OTHER_TOPICS:
                continue
            # A large round sum is a limit, as in "Pay by transfer above 10,000.00".
            is_higher = value > due and (value < 2 * due or bool(value % 100))
            # In "The fee for a demand to pay is 40.00", the only sum is that fee.
            is_a_fee = "charge" in tags and "total" not in tags and _sums_in(words) == 1
            is_higher = is_higher and not is_a_fee
            if is_higher or ("extra" in tags and value > 0):
                entry = Entry(row, figure, value, sentence, "total")
                yield entry, "checkpoint" if is_higher else "left_over"


def _is_a_sum(figure: Figure) -> bool:
    has_cents = figure.digits[-3:-2] in (".", ",") and len(figure.digits) > 3
    return not figure.percent and (bool(figure.currency) or has_cents)


def _sums_in(words: Sequence[Word]) -> int:
    return sum(map(_is_a_sum, figures_in(words, join_groups=True)))


def _sentence(figure: Figure, rows: Sequence[Row], at: int) -> list[Word]:
    """The words around the figure, from one full stop to the next."""
    row = rows[at]
    phrases = _phrases_around(figure, row)
    words = [word for phrase in phrases for word in phrase.words]
    if at and rows[at - 1].gap_to(row) < LINE_GAP:
        words = _text_in_line_with(phrases[0], rows[at - 1]) + words
    if rows[at + 1 : at + 2] and not figure.alone and row.gap_to(rows[at + 1]) < LINE_GAP:
        words += _text_in_line_with(phrases[0], rows[at + 1])
    here = words.index(figure.words[0])
    starts = [count for count, pair in enumerate(pairwise(words), 1) if _ends_a_sentence(*pair)]
    start = max((each for each in starts if each <= here), default=0)
    return words[start : min((each for each in starts if each > here), default=len(words))]


def _phrases_around(figure: Figure, row: Row) -> list[Phrase]:
    """A figure that stands by itself belongs to the text close behind it, or else to its label."""
    at = next(at for at, phrase in enumerate(row.phrases) if figure in phrase.figures)
    if row.phrases[at].is_text:
        return [row.phrases[at]]
    goes_on = any(each.left - figure.right < row.size for each in row.phrases[at + 1 : at + 2])
    return row.phrases[at : at + 2] if goes_on else row.phrases[max(at - 1, 0) : at + 1]


def _text_in_line_with(phrase: Phrase, row: Row) -> list[Word]:
    texts = (each for each in row.phrases if len(each.words) >= SHORTEST_TEXT)
    return next((list(each.words) for each in texts if overlap(each, phrase) > 0), [])


def _ends_a_sentence(word: Word, following: Word) -> bool:
    text = word.text
    is_an_abbreviation = len(text) <= 4 and text[:-1].isalpha() and not text.isupper()
    return text[-1] in ".!?" and following.text[0].isupper() and not is_an_abbreviation
