"""What each figure after the lines may mean. A label ranks the meanings, and rules out a few.

A cost says how unlikely a meaning is. Only the known words for a tax, a rounding or an earlier
balance allow those meanings, so whatever else raises the sum can only be a charge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ...bill import Role
from ...bill.arithmetic import ONE, decimals_of
from ...currencies import denoted_by
from ..entries import PAYMENTS, Entry, has_unknown_words
from ..rows import overlap
from ..vocabulary import meanings_of

LIKELY, POSSIBLE, UNUSUAL, UNLIKELY, LAST_RESORT = 0.0, 0.5, 1.5, 3.0, 6.0
TIE_BREAK = 0.01
SAME_BLOCK = 5  # The most lines of space between two rows of one block of totals.

# "always": the account must explain it. "unless_lower": a little less may be an offer for paying
# early. "never": it asks for no payment, but the account may use it.
Need = Literal["always", "unless_lower", "never"]


@dataclass(frozen=True)
class Meaning:
    role: Role
    amount: Decimal  # As it is added. For a bare rate, in per cent of the balance.
    cost: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A figure that may be part of the account."""

    entry: Entry
    need: Need
    meanings: tuple[Meaning, ...]
    cost_as_sum: float  # Of taking it for a sum of other figures.
    follows_lines: bool = True
    is_foreign: bool = False  # It is in another currency than the lines.

    @property
    def asks_for_payment(self) -> bool:
        return self.entry.kind == "total" and "due" in self.entry.tags


def candidates_after(
    entries: Sequence[Entry], last_line: Entry, direction: int, currency: frozenset[str]
) -> list[Candidate]:
    """`direction` is -1 where the lines add up to a credit."""
    totals = [entry.figure for entry in entries if entry.names_a_total and entry.figure.alone]
    found: list[Candidate] = []
    block_ends, has_begun, has_asked = last_line.row, False, False
    for before, entry in zip([last_line, *entries], entries, strict=False):
        is_aligned = entry.in_column or any(overlap(entry.figure, each) > 0 for each in totals)
        # Before the first total, a figure in running text is a note on the last item.
        is_aligned = is_aligned and (entry.figure.alone or entry.in_column or has_begun)
        has_begun = has_begun or entry.names_a_total
        in_block = block_ends.gap_to(entry.row) <= SAME_BLOCK or entry.kind != "unknown"
        is_foreign = _is_foreign(entry, currency)
        need = "never" if is_foreign else _need(entry, last_line, is_aligned and in_block)
        follows_an_offer = before.kind != "total" and "condition" in before.tags
        if need == "always" and follows_an_offer and entry.kind in ("total", "unknown"):
            need = need if "due" in entry.tags else "unless_lower"
        if need != "never" or entry.names_a_total:
            block_ends = entry.row
        if entry.value or entry.kind == "tax" or _is_a_plain_total(entry):
            meanings = () if is_foreign else tuple(_meanings(entry, direction, need, has_asked))
            found.append(Candidate(entry, need, meanings, _cost_as_sum(entry), True, is_foreign))
            has_asked = has_asked or (found[-1].asks_for_payment and need == "always")
    return found


def candidates_before(
    entries: Sequence[Entry], last_line: Entry, direction: int, currency: frozenset[str]
) -> Iterator[Candidate]:
    """A letterhead may give the amount due, an earlier balance and what was paid."""
    for entry in entries:
        if not _has_the_form_of_money(entry, last_line) or entry.figure.percent:
            continue
        if entry.kind == "total" and "due" in entry.tags:
            is_foreign = _is_foreign(entry, currency)
            need = "never" if is_foreign else _need(entry, last_line, is_aligned=False)
            yield Candidate(entry, need, (), LIKELY, False, is_foreign)
        elif entry.value and entry.kind in ("earlier", "carry", "paid"):
            meanings = (
                each for each in _meanings(entry, direction, "never") if each.role != "charge"
            )
            yield Candidate(entry, "never", tuple(meanings), UNUSUAL, follows_lines=False)


def _is_foreign(entry: Entry, currency: frozenset[str]) -> bool:
    other = denoted_by(entry.currency or "")
    return bool(currency and other and currency.isdisjoint(other))


def _is_a_plain_total(entry: Entry) -> bool:
    """Of the rows that print a zero, only these say anything."""
    return entry.kind == "total" and "due" in entry.tags and not entry.by_rate


def _has_the_form_of_money(entry: Entry, last_line: Entry) -> bool:
    if entry.figure.currency:
        return True
    cents, decimals = decimals_of(last_line.value), decimals_of(entry.value)
    return decimals in (cents, 2) and (decimals > 0 or entry.figure.alone)


def _need(entry: Entry, last_line: Entry, is_aligned: bool) -> Need:
    """Figures in terms, notes and company details ask for no payment."""
    tags, figure = entry.tags | entry.context, entry.figure
    is_money = _has_the_form_of_money(entry, last_line)
    if figure.percent or entry.kind == "other" or not (is_money or entry.in_column):
        return "never"
    if "terms" in tags and (entry.kind == "total" or not entry.in_column):
        return "never"
    if "condition" in tags:
        asks = entry.kind == "total" and bool(entry.tags & {"due", "total"})
        return "unless_lower" if asks else "never"
    has_a_label = figure.alone or figure.trailing or entry.by_rate or entry.in_column
    if entry.in_a_sentence or not has_a_label:
        asks = entry.kind == "total" and "due" in entry.tags and not tags & {"charge", "discount"}
        return "always" if asks else "never"
    if entry.kind == "total":
        is_a_sum = (
            entry.tags & {"total", "subtotal", "due", "amount"} and "taxable" not in entry.tags
        )
        is_placed = is_aligned or entry.tabular or entry.by_rate or is_a_sum
        return "always" if is_placed and (is_money or entry.names_a_total) else "never"
    if entry.kind == "unknown":
        is_named = entry.in_column or any(map(str.isalpha, entry.label))
        is_placed = figure.alone and is_aligned and is_named and not entry.tabular
        return "always" if is_money and is_placed else "never"
    if entry.kind == "paid" and not is_surely_paid(entry):
        return "never"
    is_a_note = entry.kind != "tax" and "with" in entry.tags  # "Of which freight".
    is_placed = is_aligned or entry.tabular or entry.kind == "tax"
    return "always" if is_placed and not is_a_note and not tags & {"reverse"} else "never"


def is_surely_paid(entry: Entry) -> bool:
    """A mere "payment" may as well be one that is asked for."""
    return bool(entry.tags & (PAYMENTS - {"payment"})) or entry.value < 0


def _cost_as_sum(entry: Entry) -> float:
    if entry.kind in ("total", "carry") or (entry.sums_others and entry.kind != "paid"):
        return LIKELY
    return POSSIBLE if entry.kind in ("unknown", "other", "tax") else UNLIKELY


def _meanings(
    entry: Entry, direction: int, need: Need, has_asked: bool = False
) -> Iterator[Meaning]:
    """A figure that the account need not explain is used only if the sums call for it."""
    reluctance = 0 if need == "always" else POSSIBLE
    reluctance += POSSIBLE if entry.sums_others else 0
    for role, amount, cost in _by_label(entry, direction):
        is_a_guess = (
            role == "discount"
            and amount != entry.value
            and entry.kind in ("unknown", "other", "total")
        )
        if need == "unless_lower" and role != "charge":
            continue
        if need == "never" and is_a_guess:
            role = "payment"  # Which can lower the amount due, but cannot help to prove the lines.
        cost += UNUSUAL if has_asked and role == "tax" else LIKELY
        yield Meaning(role, amount, cost + reluctance if amount else -TIE_BREAK)


def _by_label(entry: Entry, direction: int) -> Iterator[tuple[Role, Decimal, float]]:
    value, tags, kind = entry.value, entry.tags, entry.kind
    more, less = direction * abs(value), -direction * abs(value)
    if entry.figure.percent:
        yield ("tax", value, POSSIBLE) if kind == "tax" else ("discount", -value, POSSIBLE)
        return
    # A credit note may print its lines with a minus, and all that follows without.
    raises = value * direction >= 0
    may_raise = raises or direction < 0
    is_tax = kind == "tax" and _is_surely_tax(entry)
    if is_tax and not value:
        yield "tax", value, LIKELY
        return
    if is_tax:
        is_inside = "with" in tags
        if may_raise and not (is_inside and has_unknown_words(entry.label)):
            yield "tax", more, POSSIBLE if is_inside else LIKELY
        yield "included_tax", more, POSSIBLE * (2 if is_inside else 3)
        if not raises:
            yield "payment", value, POSSIBLE * 2
            yield "tax", value, POSSIBLE if entry.tax_rows else UNUSUAL
    if not value:
        return
    if kind == "paid":
        yield "payment", less, LIKELY
    if "rounding" in tags and abs(value) < ONE:
        yield "rounding", value, LIKELY
        yield "rounding", -value, POSSIBLE
    if kind == "earlier" or "brought" in tags:
        yield "earlier", value, LIKELY if kind == "earlier" else UNUSUAL
    if (entry.by_rate and kind not in ("charge", "discount")) or (
        kind == "total" and "due" in tags
    ):
        return
    if kind == "total" and not has_unknown_words(entry.label) and not tags & {"charge", "discount"}:
        return
    is_signed = kind != "discount" or "charge" in tags
    as_printed = {"charge": LIKELY, "discount": LIKELY, "unknown": UNUSUAL}.get(kind, UNLIKELY)
    if is_tax or (entry.names_a_total and "discount" not in tags):
        as_printed = LAST_RESORT
    is_a_line = entry.priced and entry.like_an_item and kind in ("unknown", "other")
    if may_raise and not is_a_line:
        yield "charge", more, as_printed + (0 if raises and is_signed else UNLIKELY)
    may_lack_its_sign = kind not in ("charge", "tax", "total") or "discount" in tags
    if kind != "paid" and not is_a_line and (not raises or may_lack_its_sign):
        yield "discount", less, as_printed + (UNUSUAL if raises and is_signed else 0)


def _is_surely_tax(entry: Entry) -> bool:
    """Not so "Tax advice" or "Installation, VAT exempt". A rate vouches for it, being checked."""
    if not entry.value or entry.tabular:
        return True
    if "exempt" in entry.tags:
        return False
    if entry.tax_rows or not has_unknown_words(entry.label):
        return True
    words = [tags for _, tags in meanings_of(entry.label.partition("(")[0])]
    ends_in_tax = bool(words) and "tax" in words[-1]
    return ends_in_tax and not any("plus" in tags for tags in words[1:])
