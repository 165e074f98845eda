"""What is left of an invoice's faults once its credit notes and the tolerance are allowed for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from ..parser.model import Outcome
from ..parser.money import ZERO, rounded, sum_of, total_of
from ..parser.reconcile import Joined
from ..parser.reconcile.items import Item
from .billing import Billing, Credited, Fault, Share, bill
from .documents import Document
from .matching import Match
from .open_orders import OpenItem, OpenLine
from .reasons import Reason
from .sections import orders_by_line

# A credit that names no item is set against the faults in this order.
_CREDITED_FIRST = (
    *("unordered_charge", "unordered_item"),
    *("price_too_high", "over_order", "not_received"),
)


@dataclass(frozen=True)
class Tolerance:
    percent: Decimal | None = None  # Of each item's agreed price.
    limit: Decimal | None = None  # For all the items of one invoice together.


@dataclass(frozen=True)
class Credit:
    """A credit note as it is netted. Its parts are positive, and before tax."""

    number: str | None
    amount_due: Decimal  # Negative, and with tax.
    parts: tuple[Credited, ...]


@dataclass
class Assessment:
    billings: list[Billing] = field(default_factory=list)
    # What the single comparison finds wrong with the invoice as a whole, such as its tax.
    others: dict[Fault, Reason] = field(default_factory=dict)
    is_cancelled: bool = False  # Credit notes give all of it back.

    @property
    def faults(self) -> list[Fault]:
        return [*(fault for each in self.billings for fault in each.faults), *self.others]

    @property
    def standing(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.stands]

    def checks(self, knows_billed: bool) -> dict[str, Outcome]:
        """`knows_billed` is whether anything says what was billed before this run."""
        codes = {each.code for each in self.standing}
        made = {
            ("received", "not_received"): any(each.received is not None for each in self.billings),
            ("billed_before", "over_order"): knows_billed
            and any(each.lines for each in self.billings),
        }
        return {
            check: "failed" if code in codes else "passed" if is_made else "not_checked"
            for (check, code), is_made in made.items()
        }

    def shares(self) -> Iterator[Share]:
        """What the invoice uses up of its orders if it is paid as it stands."""
        for billing in self.billings:
            yield from billing.shares
            yield from (share for each in billing.faults if each.stands for share in each.shares)


def assess(
    document: Document, found: Match, tolerance: Tolerance, credits: Sequence[Credit]
) -> Assessment:
    if cancels(credits, document):
        return Assessment(is_cancelled=True)
    disputes = (reason for reason in found.reasons if reason.decision == "dispute")
    assessment = Assessment(others={Fault(x.code, x.amount or ZERO): x for x in disputes})
    if (joined := found.joined) is None:
        return assessment
    unit, share = joined.smallest_unit, share_before_tax(document, joined)
    by_item: dict[OpenItem | None, list[Credited]] = defaultdict(list)
    for credit in credits:
        if not _offset_tax(assessment, credit):
            for part in credit.parts:
                by_item[part.item].append(part._replace(amount=rounded(part.amount / share, unit)))
    sections = orders_by_line(document, found.orders)
    for item, lines in with_open_lines(joined, found):
        if item.billed or sum_of(item.ordered) < 0:  # An agreed discount must be given.
            items = dict.fromkeys(line.item for line in lines)
            parts = [part for each in items for part in by_item.pop(each, ())]
            assessment.billings.append(billing := bill(item, lines, parts, unit, sections))
            _offset(billing.faults, rounded(billing.rebate, unit), unit)
    loose = [part.amount for part in by_item[None]]
    if (kept := -sum(loose, _discounts_of(joined))) > 0:
        message = f"The credit note keeps back {kept:f}, which the order does not provide for."
        fault = Fault("unordered_charge", kept)
        assessment.others[fault] = Reason(fault.code, message, kept)
    for amount in [sum(loose, ZERO)] if min(loose, default=0) < 0 else loose:
        _offset(assessment.faults, amount, unit)
    _tolerate(assessment.standing, tolerance, unit)
    return assessment


def cancels(credits: Iterable[Credit], invoice: Document) -> bool:
    credited = -sum((credit.amount_due for credit in credits), ZERO)
    return bool(credited) and credited == invoice.gross


def _discounts_of(joined: Joined) -> Decimal:
    """Those that are in no price. A credit note for some of the goods takes a part of them back."""
    unordered = (line for item in joined.items if not item.ordered for line in item.billed)
    return -sum((min(total_of(line), ZERO) for line in (*joined.foot, *unordered)), ZERO)


def share_before_tax(document: Document, joined: Joined | None) -> Decimal:
    """What part of the compared sums is not tax."""
    return document.share_before_tax if joined and joined.tax_basis == "gross" else Decimal(1)


def with_open_lines(joined: Joined, found: Match) -> Iterator[tuple[Item, list[OpenLine]]]:
    """The join may restate an order's line, but keeps its place and its names."""
    lines = {
        (each.line.cite, each.line.sku, each.line.description): each
        for order in found.orders
        for each in order.lines
    }
    for item in joined.items:
        yield item, [lines[line.cite, line.sku, line.description] for line in item.ordered]


def _offset_tax(assessment: Assessment, credit: Credit) -> bool:
    """Whether the credit note gives back just the tax that was too much."""
    for fault in assessment.standing:
        if fault.code == "tax_mismatch" and 0 < fault.amount == -credit.amount_due:
            fault.credited = fault.amount
            return True
    return False


def _offset(faults: list[Fault], money: Decimal, unit: Decimal) -> None:
    """A fault of the same size is the one that is meant. The sums may be rounded differently."""
    open_faults = [each for each in faults if each.code in _CREDITED_FIRST and each.at_stake]
    open_faults.sort(key=lambda fault: _CREDITED_FIRST.index(fault.code))
    equal = [each for each in open_faults if money > 0 and abs(each.at_stake - money) <= unit]
    if equal:
        equal[0].credited = equal[0].amount
        return
    for fault in open_faults:
        taken = max(min(fault.at_stake, money), ZERO)
        fault.credited, money = fault.credited + taken, money - taken


def _tolerate(standing: list[Fault], tolerance: Tolerance, unit: Decimal) -> None:
    percent, limit = tolerance.percent, tolerance.limit
    if percent is None and limit is None:
        return
    prices = [fault for fault in standing if fault.code == "price_too_high" and fault.agreed]
    if percent is not None:
        prices = [x for x in prices if x.at_stake <= rounded(x.agreed * percent / 100, unit)]
    if limit is None or sum((fault.at_stake for fault in prices), ZERO) <= limit:
        for fault in prices:
            fault.is_tolerated = True
