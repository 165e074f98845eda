"""Which of an export's orders to compare."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...refusal import quote
from .columns import Columns
from .entries import Entry
from .mentions import Clues, Finder, Index
from .vocabulary import PHRASES, phrase_of

MOST_SUPPLIERS = 200


class NotChosen(Exception):
    """No order can be picked. The caller knows the orders well enough to offer them."""

    def __init__(self, reason: str, problem: str, likely: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason, self.problem, self.likely = reason, problem, likely


def select(numbers: list[str], clues: Clues) -> list[str]:
    """The orders to compare, in the file's own order."""
    if len(numbers) == 1 and not clues.asked:
        return numbers
    found = wanted(numbers, clues)
    return [number for number in numbers if number in found]


def wanted(numbers: list[str], clues: Clues) -> set[str]:
    """Those that the user asks for, or else those that the invoice names."""
    return _asked_for(numbers, clues.asked) if clues.asked else named(Index(numbers), clues)


def _asked_for(numbers: list[str], asked: str) -> set[str]:
    finder = Finder(numbers)
    listed = [asked] if finder.find(asked) else re.split(r"\s*[,;]\s*", asked.strip(",; "))
    found = set()
    for written in listed:
        if len(fitting := finder.find(written)) != 1:
            problem = "fits several of them" if fitting else "is not among them"
            raise NotChosen("unknown_order", f"{quote(written)} {problem}", fitting)
        found.update(fitting)
    return found


def named(index: Index, clues: Clues) -> set[str]:
    """A number after a label outranks one that is merely printed, as an earlier order's may be."""
    mentions = index.mentioned(clues)
    if found := mentions.labelled or mentions.distinctive:
        return found
    if len(mentions.under_label) > 1:
        likely = [number for number in index.numbers if number in mentions.under_label]
        problem = f"it is not clear which of {len(likely):,} the invoice names"
        raise NotChosen("several_orders_named", problem, likely)
    if not mentions.under_label:
        raise NotChosen("order_not_named", "the invoice names none of them")
    return mentions.under_label


def unnumbered(items: list[Entry]) -> dict[str | None, Entry]:
    """By the order above it, the first item that lacks a number which it should have.

    A blank continues the order above, unless the file's habit is to repeat the number.
    """
    repeats = any(a.order == b.order and not b.inherits_order for a, b in pairwise(items))
    lacking = (e for e in reversed(items) if e.order is None or (repeats and e.inherits_order))
    return {entry.order: entry for entry in lacking}


def check_numbered(lacking: dict[str | None, Entry], columns: Columns, chosen: list[str]) -> None:
    if entry := next(filter(None, map(lacking.get, [None, *chosen])), None):
        complaint = "this item has no order number, and the file holds several. Fill it in."
        raise entry.row.refusal(columns.order or 0, "missing_order_number", complaint)


def of_one_supplier(entries: list[Entry], columns: Columns, clues: Clues) -> list[Entry]:
    """Rows without order numbers are different orders if they go to different suppliers."""
    firsts = {entry.supplier: entry for entry in reversed(entries) if entry.supplier}
    if len(firsts) < 2:
        return entries
    text = f" {phrase_of(' '.join(clues.invoice_text))} "
    named = [name for name in list(firsts)[-MOST_SUPPLIERS:] if f" {_bare(name)} " in text]
    if len(named) != 1 or len(firsts) > MOST_SUPPLIERS:
        *_, (second, entry), (first, _) = firsts.items()
        raise entry.row.refusal(
            columns.supplier or 0,
            "missing_order_number",
            f"the file has rows for both {quote(first)} and {quote(second)}, and no order numbers "
            "to tell them apart. Export one order, or add a column of order numbers.",
        )
    return [entry for entry in entries if entry.supplier == named[0]]


def _bare(name: str) -> str:
    """A firm's name without its legal form."""
    words = phrase_of(name).split()
    while len(words) > 1 and words[-1] in PHRASES["legal_forms"]:
        words.pop()
    return " ".join(words)
