"""Which figures the account must explain. Those in terms and company details ask for nothing."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import Enum, auto
from itertools import pairwise

from ...bill.arithmetic import decimals_of, total_of
from ..entries import PAYMENTS, Entry, has_unknown_words, is_dated, is_tax_on
from ..rows import Row, overlap, text_of

SAME_BLOCK = 5  # The most lines of space between two rows of one block of totals.
LARGEST_OFFER = Decimal("0.1")  # Of the amount due, for paying early.
# A sentence that has one of these words is about something else than what is to be paid.
OTHER_TOPICS = frozenset({"charge", "discount", "price", "earlier", "previous", "paid", "tax"})


class Need(Enum):
    ALWAYS = auto()
    UNLESS_AN_OFFER = auto()  # It has a date or a condition, so it may ask for a little less.
    IF_HIGHER = auto()  # It is not understood, and might be asking for more than is due.
    NEVER = auto()  # The account may still use it.

    def is_waived(self, figure: Decimal, due: Decimal) -> bool:
        size, most = abs(figure), LARGEST_OFFER * abs(due)
        if self is Need.UNLESS_AN_OFFER:  # A little less than is due, or what that would save.
            return 0 < abs(due) - size <= most or size <= most
        return self is Need.NEVER or (self is Need.IF_HIGHER and size <= abs(due))


def needs_after(entries: Sequence[Entry], last_line: Row, cents: int) -> Iterator[Need]:
    """One for each entry after the lines. `cents` is how many decimals the lines' amounts have."""
    totals = [entry.figure for entry in entries if entry.names_a_total and entry.figure.alone]
    block_ends, has_begun, follows_an_offer = last_line, False, False
    explained = {*_instalments(entries, cents), *_unnamed_bases(entries)}
    for entry in entries:
        if entry in explained:
            yield Need.NEVER
            continue
        is_aligned = entry.in_column or any(overlap(entry.figure, each) > 0 for each in totals)
        # Before the first total, a figure in running text is a note on the last item.
        is_aligned = is_aligned and (entry.figure.alone or entry.in_column or has_begun)
        in_block = block_ends.gap_to(entry.row) <= SAME_BLOCK or entry.kind == "total"
        in_block = in_block or (not has_begun and entry.kind != "unknown")
        need = need_of(entry, cents, is_aligned=is_aligned and in_block)
        if need is Need.IF_HIGHER and entry.kind == "unknown":
            is_on_the_page = has_begun and entry.row.cite.page == block_ends.cite.page
            need = need if is_on_the_page else Need.NEVER
        is_what_is_left = entry.kind in ("total", "unknown") and "due" not in entry.tags
        is_what_is_left = is_what_is_left and not entry.tabular
        if need is Need.ALWAYS and follows_an_offer and is_what_is_left:
            need = Need.UNLESS_AN_OFFER
        if need is Need.ALWAYS and has_begun and entry.kind in ("charge", "discount"):
            need = need if in_block else Need.NEVER  # As in a list of fees among the terms.
        if need is Need.ALWAYS or entry.names_a_total:
            block_ends = entry.row
        has_begun = has_begun or entry.names_a_total
        follows_an_offer = entry.kind != "total" and "condition" in entry.tags
        yield need


def _instalments(entries: Sequence[Entry], cents: int) -> Iterator[Entry]:
    """Runs of sums, each with a date, that add up to the total just above them."""
    total: Entry | None = None
    run: list[Entry] = []
    for entry in entries:
        if entry.figure.percent or not has_the_form_of_money(entry, cents):
            continue
        is_a_part = total and 0 < entry.value < total.value and not is_surely_paid(entry)
        if total and is_a_part and is_dated(text_of(entry.row.words)):
            run.append(entry)
            if total_of(each.value for each in run) == total.value:
                yield from run
        else:
            run = []
            total = entry if entry.names_a_total and not entry.may_be_partial else total


def _unnamed_bases(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A sum with a rate, just above a tax that is that rate of it."""
    for entry, tax in pairwise(entries):
        is_rated_alike = entry.kind == "unknown" and tax.kind == "tax" and entry.rate == tax.rate
        if is_rated_alike and tax.rate and is_tax_on(entry.value, tax.rate, tax.value):
            yield entry


def need_of(entry: Entry, cents: int, *, is_aligned: bool) -> Need:
    """`is_aligned`: it stands under the amounts or under the totals."""
    tags, figure = entry.tags | entry.context, entry.figure
    is_money = has_the_form_of_money(entry, cents)
    if figure.percent or not (is_money or entry.in_column):
        return Need.NEVER
    if "terms" in tags and (entry.kind == "total" or not entry.in_column):
        return Need.NEVER
    has_a_label = figure.alone or figure.trailing or entry.by_rate or entry.in_column
    if {"free", "charge"} <= entry.tags and not figure.alone:
        return Need.NEVER  # "Free delivery from 100.00".
    if entry.in_a_sentence or not has_a_label:
        return _in_a_sentence(entry)
    if "condition" in tags:
        asks = entry.kind == "total" and entry.tags & {"due", "total"}
        return Need.UNLESS_AN_OFFER if asks else Need.NEVER
    if entry.kind == "total":
        is_a_sum = entry.tags & {"total", "subtotal", "due", "amount"} and "taxable" not in tags
        is_placed = is_aligned or entry.tabular or entry.by_rate
        if not is_placed and entry.tags == {"amount"} and has_unknown_words(entry.label):
            return Need.IF_HIGHER if is_money else Need.NEVER  # Such as "Insured value".
        is_placed = is_placed or bool(is_a_sum)
        return Need.ALWAYS if is_placed and (is_money or entry.names_a_total) else Need.NEVER
    if entry.kind == "unknown":
        return _with_an_unknown_label(entry, is_aligned) if is_money else Need.NEVER
    if entry.kind == "other" or (entry.kind == "paid" and not is_surely_paid(entry)):
        return Need.NEVER
    is_a_note = entry.kind != "tax" and "with" in entry.tags  # "Of which freight".
    is_placed = is_aligned or entry.tabular or entry.kind == "tax"
    return Need.ALWAYS if is_placed and not is_a_note and "reverse" not in tags else Need.NEVER


def _in_a_sentence(entry: Entry) -> Need:
    tags = entry.tags | entry.context
    if "due" in entry.tags and entry.kind == "total" and not tags & {"charge", "discount"}:
        return Need.UNLESS_AN_OFFER if "condition" in tags else Need.ALWAYS
    may_ask = "payment" in tags or (is_dated(entry.label) and not tags & {"bill", "other"})
    return Need.IF_HIGHER if may_ask and not tags & OTHER_TOPICS else Need.NEVER


def _with_an_unknown_label(entry: Entry, is_aligned: bool) -> Need:
    if not entry.figure.alone or entry.tabular or (entry.priced and not entry.in_column):
        return Need.NEVER
    if is_aligned and (entry.in_column or any(map(str.isalpha, entry.label))):
        return Need.ALWAYS
    is_one_sum = len(entry.row.numbers) <= 2 and not entry.tags & {"price", "each", "list"}
    return Need.IF_HIGHER if is_one_sum and entry.figure.looks_like_money else Need.NEVER


def has_the_form_of_money(entry: Entry, cents: int) -> bool:
    decimals = decimals_of(entry.value)
    is_plausible = decimals in (cents, 2) and (decimals > 0 or entry.figure.alone)
    return bool(entry.figure.currency) or is_plausible


def is_surely_paid(entry: Entry) -> bool:
    """A mere "payment" may as well be one that is asked for."""
    return bool(entry.tags & (PAYMENTS - {"payment"})) or entry.value < 0
