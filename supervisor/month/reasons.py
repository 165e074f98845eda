"""Why a document gets its decision."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from ..parser.model import Box, Finding, PageCite
from .messages import DECISIONS, Decision

_CODES: dict[Decision, str] = {
    "duplicate": "duplicate in_register",
    "credit": "credit_note",
    "dispute": "price_too_high over_order unordered_item unordered_charge tax_mismatch "
    "line_arithmetic total_mismatch",
    "hold": "not_received",
    # These are only remarks.
    "pay": "part_delivery lower_price within_tolerance credited from_scan no_number further_iban",
}
_DECISION_BY_CODE = {code: each for each, codes in _CODES.items() for code in codes.split()}


@dataclass(frozen=True)
class Reason:
    code: str
    message: str
    amount: Decimal | None = None  # The money that it puts at stake.
    cite: PageCite | None = None
    box: Box | None = None
    subject: str | None = None  # The name of the charge or the item that it is about.

    @property
    def decision(self) -> Decision:
        """What this reason alone calls for. Whatever is not known to be harmless needs a person."""
        return _DECISION_BY_CODE.get(self.code, "check")


def reason_of(finding: Finding) -> Reason:
    amount = finding.overbilled or None
    return Reason(finding.code, finding.message, amount, finding.cite, finding.box, finding.subject)


def gravest_first(reasons: Iterable[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda reason: DECISIONS.index(reason.decision))


def decision_by(reasons: Iterable[Reason]) -> Decision:
    return min((reason.decision for reason in reasons), key=DECISIONS.index, default="pay")
