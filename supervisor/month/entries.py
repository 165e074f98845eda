"""A document in a run, with all that is found out about it."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ..parser.model import Cited, Outcome
from ..parser.money import ZERO, rounded
from .assessment import Assessment
from .documents import Document
from .matching import Match
from .messages import Decision
from .reasons import Reason, decision_by


@dataclass(frozen=True)
class Overrule:
    decision: Decision
    reason: str
    by: str
    at: str


@dataclass(eq=False)
class Entry:
    id: int
    file: str
    source: int  # The place of its file in the request.
    position: int  # Its own place in that file, from 1.
    document: Document
    overrule: Overrule | None = None
    match: Match = field(default_factory=Match)
    supplier_keys: frozenset[str] = frozenset()
    reasons: list[Reason] = field(default_factory=list)
    checks: dict[str, Outcome] = field(default_factory=dict)
    assessment: Assessment = field(default_factory=Assessment)
    differences: list[dict[str, Any]] = field(default_factory=list)
    pay_into: Cited[str] | None = None
    accounts: list[str] = field(default_factory=list)
    at_stake: Decimal | None = None
    payable: Decimal | None = None
    netted_in: "Entry | None" = None
    is_repeated: bool = False

    @property
    def computed(self) -> Decision:
        return decision_by(self.reasons)

    @property
    def decision(self) -> Decision:
        if self.overrule is None:
            return self.computed
        is_accepted = self.overrule.decision in ("pay", "credit")
        return "credit" if is_accepted and self.document.is_credit else self.overrule.decision

    @property
    def supplier(self) -> str | None:
        printed = self.document.header.supplier
        return self.match.supplier or (printed.value if printed else None)

    @property
    def date(self) -> datetime.date | None:
        return self.document.header.date.value if self.document.header.date else None

    @property
    def fingerprint(self) -> str | None:
        """Equal for the same document of the same file."""
        sha256 = self.document.sha256
        return sha256 and f"{sha256[:24]}#{self.position}"

    @property
    def unit(self) -> Decimal:
        return self.match.unit

    @property
    def has_invalid_iban(self) -> bool:
        return bool(self.accounts) and self.pay_into is None

    @property
    def withheld(self) -> Decimal | None:
        due = self.document.amount_due
        return None if due is None else due - (self.payable or ZERO) + 0

    @property
    def label(self) -> str:
        """How a message about another document names this one."""
        return self.file if self.position == 1 else f"{self.file} (document {self.position})"

    def in_money(self, amount: Decimal) -> Decimal:
        return rounded(amount, self.unit)

    def turn(self) -> tuple[datetime.date, str, int]:
        """Documents are taken by date, and then by file name."""
        return self.date or datetime.date.max, self.file.rpartition("/")[2], self.id
