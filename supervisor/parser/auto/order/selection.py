"""Which of an export's orders to compare."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...refusal import Refusal, quote
from .columns import Columns
from .entries import Entry
from .vocabulary import any_of, words_of

MAX_CHOICES = 100
LONGEST_NUMBER = 64
MOST_WORDS = 4  # In an order's number.
LABEL_REACH = 60  # Characters before the number.

# `PO-7`, `2026/7` and `7.50` are one word each, so none of them names order 7.
_WORD = re.compile(r"\w+(?:(?:[-/]|(?<=\d)[.,](?=\d))\w+)*")
_DASHES = str.maketrans("‐‑–−", "----")
_FILLERS = rf"(?: {any_of('number', 'label_fillers')})*"
_ORDER_LABEL = re.compile(rf"\b{any_of('order_labels')}\b")
_ENDS_IN_ORDER_LABEL = re.compile(rf"{_ORDER_LABEL.pattern}{_FILLERS}$")
_ENDS_IN_OTHER_LABEL = re.compile(rf"\b{any_of('other_labels')}{_FILLERS}$")
_YEAR = re.compile(r"(?:19|20)\d\d")


def select(
    entries: list[Entry], columns: Columns, wanted: str | None, invoice_text: Sequence[str]
) -> list[Entry]:
    numbers = list(dict.fromkeys(entry.order for entry in entries if entry.order))
    if len(numbers) < 2:
        return entries
    if wanted and wanted.strip():
        found = [n for n in numbers if n == wanted] or [
            n for n in numbers if _key(n) == _key(wanted)
        ]
        problem = "unknown_order", f"{quote(wanted)} does not name one of them"
    else:
        found = _named(numbers, invoice_text)
        problem = "order_not_named", "the invoice names none of them"
        if found:
            problem = "several_orders_named", f"the invoice names {len(found):,} of them"
    if len(found) != 1:
        raise _not_found(*problem, list(dict.fromkeys(found + numbers)))
    _check_unnumbered(entries, columns, found[0])
    return [entry for entry in entries if entry.order == found[0]]


def _not_found(reason: str, problem: str, numbers: list[str]) -> Refusal:
    listed = ", ".join(map(quote, numbers[:10])) + (" and others" if numbers[10:] else "")
    return Refusal(
        "order_not_found",
        reason,
        f"The order file holds {len(numbers):,} orders, and {problem}. "
        f"Give the order number to compare: one of {listed}.",
        choices=[number[:LONGEST_NUMBER] for number in numbers[:MAX_CHOICES]],
    )


def _check_unnumbered(entries: list[Entry], columns: Columns, chosen: str) -> None:
    """A blank continues the order above, unless the file's habit is to repeat the number."""
    repeats = any(a.order == b.order and not b.inherits_order for a, b in pairwise(entries))
    for entry in entries:
        if entry.order is None or (repeats and entry.inherits_order and entry.order == chosen):
            complaint = "this item has no order number, and the file holds several. Fill it in."
            raise entry.row.refusal(columns.order or 0, "missing_order_number", complaint)


def _key(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.translate(_DASHES).casefold()))


def _named(numbers: list[str], invoice_text: Sequence[str]) -> list[str]:
    """The numbers that stand in the invoice, and not by chance."""
    keys = {number: _key(number) for number in numbers}
    wanted = set(keys.values())
    lengths = {len(key) for key in wanted if 0 < len(key) <= MOST_WORDS}
    firsts = {key[0] for key in wanted if key}
    sure, likely = set(), set()
    for above, row in pairwise(["", *invoice_text]):
        row = row.translate(_DASHES).casefold()
        matches = list(_WORD.finditer(row))
        words = tuple(match[0] for match in matches)
        if firsts.isdisjoint(words):
            continue
        is_header = not any(map(str.isdigit, above))
        under_label = is_header and _ORDER_LABEL.search(" ".join(words_of(above)))
        listed_until = -1  # As in `Orders 7, 8 and 9`.
        for place, match in enumerate(matches):
            if match[0] not in firsts:
                continue
            before = " ".join(words_of(row[max(0, match.start() - LABEL_REACH) : match.start()]))
            for key in wanted.intersection(words[place : place + length] for length in lengths):
                if _ENDS_IN_ORDER_LABEL.search(before) or place <= listed_until:
                    sure.add(key)
                    listed_until = place + len(key) + 1
                elif _ENDS_IN_OTHER_LABEL.search(before):
                    continue
                elif _is_distinctive(text := "-".join(key)):
                    sure.add(key)
                elif under_label and len(text) >= 4 and not _YEAR.fullmatch(text):
                    likely.add(key)
    return [number for number, key in keys.items() if key in (sure or likely)]


def _is_distinctive(number: str) -> bool:
    """Whether it is too particular to be a quantity, a year, a postcode or a word."""
    if any(map(str.isalpha, number)):
        return len(number) >= 4 and any(map(str.isdigit, number))
    return sum(map(str.isdigit, number)) >= 6
