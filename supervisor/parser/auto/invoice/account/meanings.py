"""What each figure after the lines may mean. A label ranks the meanings, and rules out a few.

A cost says how unlikely a meaning is. Only the known words for a tax, a rounding or an earlier
balance allow those meanings, so whatever else raises the sum can only be a charge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...bill import Role
from ...bill.arithmetic import ONE, decimals_of
from ...currencies import denoted_by
from ..entries import Entry, has_unknown_words, is_dated
from ..layout import Item
from ..rows import place
from ..vocabulary import meanings_of
from .needs import Need, has_the_form_of_money, need_of, needs_after

LIKELY, POSSIBLE, LESS_LIKELY, UNUSUAL, UNLIKELY, LAST_RESORT = 0.0, 0.5, 1.0, 1.5, 3.0, 6.0
TIE_BREAK = 0.01

Option = tuple[Role, Decimal, float]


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
    meanings: tuple[Meaning, ...] = ()
    follows_lines: bool = True
    is_foreign: bool = False  # It is in another currency than the lines.
    asks_for_payment: bool = False

    @property
    def cost_as_sum(self) -> float:
        """Of taking it for a sum of other figures, or for a repetition of one."""
        kind = self.entry.kind
        if kind in ("total", "carry") or (self.entry.sums_others and kind != "paid"):
            return LIKELY
        return POSSIBLE if kind in ("unknown", "other", "tax") else UNLIKELY


@dataclass(frozen=True)
class Setting:
    """What the lines say about the figures around them."""

    last_line: Item
    direction: int  # -1 where the lines add up to a credit.
    currency: frozenset[str]

    @property
    def cents(self) -> int:
        return decimals_of(self.last_line.amount)

    def is_foreign(self, entry: Entry) -> bool:
        other = denoted_by(entry.currency)
        return bool(self.currency and other and self.currency.isdisjoint(other))


def candidates_after(entries: Sequence[Entry], setting: Setting) -> Iterator[Candidate]:
    first_total = next((place(entry.row) for entry in entries if entry.kind == "total"), None)
    has_asked = False
    needs = needs_after(entries, setting.last_line.row, setting.cents)
    for entry, need in zip(entries, needs, strict=True):
        has_begun = first_total is not None and first_total < place(entry.row)
        is_due = entry.kind == "total" and "due" in entry.tags and not entry.by_rate
        if not (entry.value or entry.kind == "tax" or is_due):
            continue  # Of the rows that print a zero, no other says anything.
        if setting.is_foreign(entry):
            yield Candidate(entry, Need.NEVER, is_foreign=True)
        elif entry.priced and entry.kind != "total" and not has_begun:
            yield Candidate(entry, need)  # A row with a price is a line, even if it was not read.
        else:
            meanings = tuple(_meanings(entry, setting, need, has_asked))
            is_listed = entry.tabular or is_dated(entry.label)  # As in a list of payments.
            is_on_a_slip = has_begun and entry.tags == {"amount"} and not is_listed
            yield Candidate(entry, need, meanings, asks_for_payment=is_due or is_on_a_slip)
            has_asked = has_asked or (is_due and need is Need.ALWAYS)


def candidates_before(entries: Sequence[Entry], setting: Setting) -> Iterator[Candidate]:
    """A letterhead may give the amount due, an earlier balance and what was paid."""
    for entry in entries:
        if not has_the_form_of_money(entry, setting.cents) or entry.figure.percent:
            continue
        if entry.kind == "total" and "due" in entry.tags:
            is_foreign = setting.is_foreign(entry)
            need = Need.NEVER if is_foreign else need_of(entry, setting.cents, is_aligned=False)
            yield Candidate(entry, need, (), False, is_foreign, asks_for_payment=True)
        elif entry.value and entry.kind in ("earlier", "carry", "paid"):
            meanings = _meanings(entry, setting, Need.NEVER, has_asked=False)
            allowed = tuple(each for each in meanings if each.role in ("earlier", "payment"))
            yield Candidate(entry, Need.NEVER, allowed, follows_lines=False)


def _meanings(entry: Entry, setting: Setting, need: Need, has_asked: bool) -> Iterator[Meaning]:
    """A figure that the account need not explain is used only if the sums call for it."""
    reluctance = POSSIBLE * ((need is not Need.ALWAYS) + entry.sums_others)
    for role, amount, cost in _options(entry, setting.direction):
        if need is Need.UNLESS_AN_OFFER and role != "charge":
            continue
        is_a_guess = role == "discount" and amount != entry.value and "discount" not in entry.tags
        if need is not Need.ALWAYS and is_a_guess:
            role = "payment"  # Which can lower the amount due, but cannot help to prove the lines.
        if has_asked and role == "tax":
            cost += UNUSUAL
        yield Meaning(role, amount, cost + reluctance if amount else -TIE_BREAK)


def _options(entry: Entry, direction: int) -> Iterator[Option]:
    value, kind = entry.value, entry.kind
    if entry.figure.percent:
        yield ("tax", value, POSSIBLE) if kind == "tax" else ("discount", -value, POSSIBLE)
        return
    if is_tax := kind == "tax" and _is_surely_tax(entry):
        yield from _as_a_tax(entry, direction)
    if not value:
        return
    if kind == "paid":
        yield "payment", -direction * abs(value), LIKELY
    if entry.rate is None:  # Neither of these is a share of anything.
        if "rounding" in entry.tags and abs(value) < ONE:
            yield from (("rounding", value, LIKELY), ("rounding", -value, POSSIBLE))
        if kind == "earlier" or "brought" in entry.tags:
            yield "earlier", value, LIKELY if kind == "earlier" else UNUSUAL
    if _may_be_an_adjustment(entry) and not (is_tax and entry.tax_rows):
        cost = {"charge": LIKELY, "discount": LIKELY, "unknown": UNUSUAL}.get(kind, UNLIKELY)
        is_known_otherwise = is_tax or (entry.names_a_total and "discount" not in entry.tags)
        yield from _as_an_adjustment(entry, direction, LAST_RESORT if is_known_otherwise else cost)


def _as_a_tax(entry: Entry, direction: int) -> Iterator[Option]:
    value, is_inside = entry.value, "with" in entry.tags
    # A credit note may print its lines with a minus, and all that follows without.
    may_raise = value * direction >= 0 or direction < 0
    if may_raise and not (is_inside and has_unknown_words(entry.label)):
        yield "tax", direction * abs(value), POSSIBLE if is_inside else LIKELY
    if value:
        yield "included_tax", direction * abs(value), LESS_LIKELY if is_inside else UNUSUAL
    if value * direction < 0:
        if not entry.tax_rows or "reverse" in entry.tags or has_unknown_words(entry.label):
            yield "payment", value, LESS_LIKELY  # Withheld.
        yield "tax", value, POSSIBLE if entry.tax_rows else UNUSUAL


def _may_be_an_adjustment(entry: Entry) -> bool:
    if entry.kind in ("charge", "discount"):
        return True
    is_due = "due" in entry.tags and "charge" not in entry.tags  # Unlike "Balance transfer fee".
    if entry.by_rate or (entry.kind == "total" and (is_due or entry.in_a_sentence)):
        return False
    if "subtotal" in entry.tags and not entry.tags & {"charge", "discount"}:
        return False
    says_more = has_unknown_words(entry.label) or entry.tags & {"charge", "discount"}
    return entry.kind != "total" or bool(says_more)  # As "Total care plan" does.


def _as_an_adjustment(entry: Entry, direction: int, cost: float) -> Iterator[Option]:
    """A discount is often printed without its sign."""
    kind, more = entry.kind, direction * abs(entry.value)
    raises, is_signed = entry.value == more, kind != "discount" or "charge" in entry.tags
    if raises or direction < 0:
        yield "charge", more, cost + (LIKELY if raises and is_signed else UNLIKELY)
    may_lack_its_sign = kind not in ("charge", "tax", "total") or "discount" in entry.tags
    if kind != "paid" and (not raises or may_lack_its_sign):
        yield "discount", -more, cost + (UNUSUAL if raises and is_signed else LIKELY)


def _is_surely_tax(entry: Entry) -> bool:
    """As "California sales tax" is, and "Tax advice" and "Installation plus VAT" are not."""
    is_in_a_tax_table = entry.tabular and (entry.by_rate or "tax" not in entry.tags)
    if not entry.value or is_in_a_tax_table or any(row.base for row in entry.tax_rows):
        return True
    if "exempt" in entry.tags:
        return False
    words = meanings_of(entry.label.partition("(")[0])
    at = next((at for at, (_, tags) in enumerate(words) if "tax" in tags), None)
    if at is None:  # The word stands in brackets behind a name, and only a rate can vouch for it.
        return bool(entry.tax_rows) or not has_unknown_words(entry.label)
    before = " ".join(word for word, _ in words[:at])
    if has_unknown_words(before) and any("plus" in tags for _, tags in words[:at]):
        return False
    # In "VAT 20% on services" and "VAT: standard rate", what follows only describes the tax.
    following = words[at + 1 : at + 2]
    is_a_compound = any(has_unknown_words(word) for word, _ in following)
    return not is_a_compound or _is_set_apart(entry.label, following[0][0])


def _is_set_apart(label: str, word: str) -> bool:
    plain = label.casefold()
    start = plain.find(word[:2], 2)
    return any(mark in plain[:start] for mark in (":", " - ", " – ", "[", "/"))
