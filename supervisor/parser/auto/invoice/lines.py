"""Tells which items are the invoice's lines, and which only look like them."""

from bisect import bisect
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from .entries import kind_of, kind_of_name
from .figures import is_a_mark
from .layout import Item
from .rows import Row, place


def select_lines(items: Sequence[Item], totals: Sequence[Row]) -> list[Item]:
    """`totals` are the rows that name a total. What is left out is read as an entry."""
    lines: list[Item] = []
    running, reached = Decimal(0), {Decimal(0)}
    ends = sorted(map(place, totals))
    for item in items:
        totals_above = bisect(ends, place(item.row))
        after_a_total = bool(lines) and bisect(ends, place(lines[-1].row)) < totals_above
        sums_the_above = bool(item.amount) and running - item.amount in reached
        if not _is_a_sum(item, sums_the_above) and _is_line(item, after_a_total):
            lines.append(item)
            reached.add(running := running + item.amount)
    return lines


def _is_a_sum(item: Item, sums_the_above: bool) -> bool:
    kind = kind_of_name(item.label)
    if kind != "carry" and not (kind == "total" and item.tags & {"total", "subtotal"}):
        return False
    is_bare = len(item.label.split()) < 3
    if item.working is None:  # Unless it has a name beside the word, and so is a failing line.
        return sums_the_above or item.qty is None or is_bare
    return item.qty is None or "subtotal" in item.tags or (sums_the_above and is_bare)


def _is_line(item: Item, after_a_total: bool) -> bool:
    kind = kind_of_name(item.label)
    if item.working and item.qty:
        is_of_taxes = kind == "tax" or (item.under_other_header and not item.amount)
        return not (after_a_total and is_of_taxes)
    if not item.working and _is_labelled_as_a_sum(item):
        return False
    if item.under_other_header or (after_a_total and kind not in ("unknown", "other")):
        return False
    if item.qty is None:  # If it fails, it is an amount that no total may use.
        texts = (phrase.text for row in item.band for phrase in row.phrases if phrase.is_text)
        is_named = any(map(str.isalpha, "".join(texts)))
        is_nothing = after_a_total and not item.amount
        return bool(item.working) and is_named and kind not in ("tax", "total") and not is_nothing
    return item.figures["amount"].alone and (item.figures["price"].alone or not after_a_total)


def _is_labelled_as_a_sum(item: Item) -> bool:
    """Beside a table of taxes, whose figures may stand where quantities and prices do."""
    amount = item.figures["amount"]
    last = next((p for p in reversed(item.row.phrases) if p.right <= amount.left), None)
    if last is None or not last.is_text or last.left <= item.layout.left:
        return False
    return kind_of(last.text) not in ("unknown", "other")


def without_groups(lines: Sequence[Item]) -> list[Item]:
    """Leave out each row that only sums the lines below or above it."""
    sums = [Decimal(0), *accumulate(line.amount for line in lines)]
    last_at = {value: index for index, value in enumerate(sums)}
    kept: list[Item] = []
    start = at = 0  # `start` is where the lines begin that are in no group yet.
    while at < len(lines):
        line = lines[at]
        could_sum = line.qty in (None, 1) and bool(line.amount)
        end = last_at.get(sums[at + 1] + line.amount, 0)
        if could_sum and sums[at] - sums[start] == line.amount and _groups(line, lines[start:at]):
            start = at = at + 1
        elif could_sum and _groups(line, lines[at + 1 : end]):
            kept += lines[at + 1 : end]
            start = at = end
        else:
            kept.append(line)
            at += 1
    # A group's row that is left would stand in for members that are missing.
    heads = _heads_a_neighbour(lines)
    return kept if heads.isdisjoint(kept) or heads.issubset(kept) else list(lines)


def _heads_a_neighbour(lines: Sequence[Item]) -> set[Item]:
    pairs = [*pairwise(lines), *pairwise(reversed(lines))]
    return {line for line, member in pairs if _is_numbered_under(line, member)}


def _groups(line: Item, members: Sequence[Item]) -> bool:
    """One line of the same amount may be chance, unless it is numbered as 1.1 is under 1."""
    return _is_numbered_under(line, members[0]) if len(members) == 1 else bool(members)


def _is_numbered_under(line: Item, member: Item) -> bool:
    outer, inner = (each.row.words[0].text.rstrip(".") for each in (line, member))
    return outer.isdigit() and inner.startswith(outer) and inner != outer


def without_lone_exceptions(lines: list[Item]) -> list[Item]:
    """Drop a working that would be a habit of the whole table, where other lines lack the habit.

    A table adds tax to every amount or to none. Only a credit note negates all its amounts, so
    elsewhere a negated amount must say that it is a credit.
    """
    is_credit_note = all(line.amount <= 0 for line in lines)
    some_are_untaxed = any(
        line.working and not line.working.tax and (line.tax or (line.tax_rate and line.amount >= 1))
        for line in lines
    )
    for line in lines:
        if working := line.working:
            words = line.figures["amount"].words
            is_marked = any(map(is_a_mark, words)) or words[0].text[-1].isalpha()
            is_negated_alone = working.negated and not is_credit_note and not is_marked
            if is_negated_alone or (working.tax and some_are_untaxed):
                line.working = None
    return lines
