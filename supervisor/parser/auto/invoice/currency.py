"""Which currency an invoice is in: that of its amount due, as far as it says."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ...model import Finding
from ...wording import named
from ..currencies import code_of, denoted_by
from .account.proposal import Proposal
from .entries import Entry, is_currency_word
from .layout import Item
from .rows import Row, place

ROWS_AT_AN_END = 150  # So many are searched before the lines, and so many after them.


@dataclass(frozen=True)
class Currency:
    mark: str | None  # As printed. It may be a sign of several currencies.
    doubt: Finding | None = None


def mark_of_the_lines(
    lines: Sequence[Item], entries: Sequence[Entry], rows: Sequence[Row]
) -> str | None:
    """The mark nearest to the lines, or else a label's, or else that of the first total."""
    line, last = lines[0], place(lines[-1].row)
    headings = filter(None, (line.layout.amount.heading, line.layout.price.heading))
    nearest = [
        *(line.figures[role].currency for role in ("amount", "price") if role in line.figures),
        *(word.text.rpartition("/")[2].strip("()[]") for each in headings for word in each.words),
        *(word.text for word in line.row.words if not word.text.isalpha()),
        *_declared(_around(lines, rows)),
        *(e.currency for e in entries if e.names_a_total and place(e.row) > last),
    ]
    return _most_exact(mark for mark in nearest if mark and denoted_by(mark))


def currency_of(
    lines: Sequence[Item], entries: Sequence[Entry], rows: Sequence[Row], proposal: Proposal
) -> Currency:
    """That of the lines. It is in doubt if the totals or the amount due are in another."""
    totals = [entry for step, entry in proposal.entries.items() if step.role == "checkpoint"]
    own = mark_of_the_lines(lines, entries, rows)
    last = next((total for total in reversed(totals) if total.currency), None)
    if last and last.currency and own and denoted_by(last.currency).isdisjoint(denoted_by(own)):
        return _unclear([own, last.currency], last)
    due = (entry for entry in proposal.foreign if "due" in entry.tags)
    asked = [entry for entry in due if entry.kind == "total" and not entry.in_a_sentence]
    if own and asked and not any("due" in total.tags for total in totals):
        return _unclear([own, asked[0].currency or ""], asked[0])
    mark = _most_exact(each for each in (last and last.currency, own) if each)
    if code_of(mark):
        return Currency(mark)
    # A code elsewhere on the page may say what a bare sign means.
    words = (word.text.strip("()[]:,.") for row in _around(lines, rows) for word in row.words)
    marks = {denoted_by(word): word for word in words if _is_a_mark(word)}
    if mark:
        narrower = [word for codes, word in marks.items() if codes < denoted_by(mark)]
        return Currency(narrower[0] if len(narrower) == 1 else mark)
    exact = [word for codes, word in marks.items() if not any(other < codes for other in marks)]
    return _unclear(exact, None) if len(exact) > 1 else Currency(next(iter(exact), None))


def _is_a_mark(word: str) -> bool:
    return bool(denoted_by(word)) and not word.istitle() and not word.islower()


def _most_exact(marks: Iterable[str]) -> str | None:
    """The first, or a later one that says which of its currencies it means."""
    first, *others = [*marks] or [""]
    narrower = (mark for mark in others if denoted_by(mark) < denoted_by(first))
    return first if code_of(first) else next(narrower, first or None)


def _around(lines: Sequence[Item], rows: Sequence[Row]) -> list[Row]:
    first, last = rows.index(lines[0].row), rows.index(lines[-1].row)
    return [*rows[:first][:ROWS_AT_AN_END], *rows[last + 1 : last + 1 + ROWS_AT_AN_END]]


def _declared(rows: Sequence[Row]) -> Iterator[str]:
    """As in "Currency: USD" and "All amounts are in US dollars"."""
    for row, below in zip_longest(rows, rows[1:]):
        for at, phrase in enumerate(row.phrases):
            if phrase.tags & {"currency", "due", "total", "price"} and "other" not in phrase.tags:
                yield from (tag[3:].upper() for tag in phrase.tags if tag.startswith("in_"))
            if "currency" in phrase.tags and not phrase.tags & {"tax", "other", "price"}:
                beside = [word for each in row.phrases[at : at + 2] for word in each.words]
                next_words = below.words if below else []
                under = [word for word in next_words if phrase.left - 9 < word.left < phrase.right]
                texts = (word.text.strip("()[]:,.") for word in (*beside, *under))
                yield from [text for text in texts if is_currency_word(text)][:1]


def _unclear(marks: Sequence[str], entry: Entry | None) -> Currency:
    listed = " and ".join(map(named, marks[:4]))
    message = f"The invoice prints {listed}, and nothing says in which currency it is to be paid."
    cite = entry.row.cite if entry else None
    return Currency(None, Finding("currency_unclear", message, incomparable=True, cite=cite))
