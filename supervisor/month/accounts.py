"""Which bank accounts are known for each supplier, and whether a document asks for another."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from stdnum import iban

from ..parser.model import Cited, Outcome
from ..parser.wording import listed
from .documents import Document
from .reasons import Reason

FROM_SUPPLIERS = "from the suppliers file"

_SHAPE = r"[A-Z]{2} ?\d\d(?:[ -]?[A-Z0-9]{4}){2,7}(?:[ -]?[A-Z0-9]{1,3})?\b"
_LABELLED = re.compile(rf"\bIBAN\b[:. ]*({_SHAPE})")
_COMPACT = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_BANK_CODE_FOLLOWS = re.compile(r" (?:BIC|SWIFT)\b.*")


def ibans_in(cell: str) -> list[str]:
    """Those in a cell of the user's own, which may list several and may group their characters."""
    entries = re.split(r"[;,|/\n]|(?<=\S{15}) ", cell.upper().removeprefix("IBAN"))
    compact = (re.sub(r"[\W_]", "", entry) for entry in entries)
    return [each for each in compact if _COMPACT.fullmatch(each)]


class Checked(NamedTuple):
    outcome: Outcome
    reasons: list[Reason]
    pay_into: Cited[str] | None
    printed: list[str]  # All its accounts, also one whose check digits are wrong.


class KnownAccounts:
    def __init__(self) -> None:
        self._by_supplier: dict[str, dict[str, str]] = defaultdict(dict)  # With how each is known.

    def learn(self, supplier_keys: Iterable[str], accounts: Iterable[str], source: str) -> None:
        for account in accounts:
            for key in supplier_keys:
                self._by_supplier[key].setdefault(account, source)

    def check(self, document: Document, supplier_keys: Iterable[str]) -> Checked:
        header = document.header
        known = {a: by for key in sorted(supplier_keys) for a, by in self._by_supplier[key].items()}
        valid = [each for each in header.accounts if iban.is_valid(each.value, check_country=False)]
        printed = [each.value for each in header.accounts] or _misprinted(document)
        usual = next((each for each in valid if each.value in known), None)
        pay_into = usual or next(iter(valid), None)
        if not known or not printed:
            return Checked("not_checked", [], pay_into, printed)
        # An earlier invoice gave all the supplier's accounts. The user's table may have only one.
        new = [each for each in header.accounts if each.value not in known]
        if known.keys() & printed and (not new or FROM_SUPPLIERS in known.values()):
            outcome: Outcome = "passed" if usual else "not_checked"
            return Checked(
                outcome,
                [*map(_further, new[:1])],
                usual,
                [each for each in printed if each in known],
            )
        unknown = listed([each for each in printed if each not in known], str)
        message = (
            f"It gives the account {unknown}, but this supplier is known by "
            f"{listed((f'{account} ({source})' for account, source in known.items()), str, 3)}. "
            "Confirm the change by a telephone number that you already have."
        )
        place = next(iter(new), None)
        cite, box = (place.cite, place.box) if place else (None, None)
        return Checked(
            "failed", [Reason("other_iban", message, None, cite, box)], pay_into, printed
        )


def _further(account: Cited[str]) -> Reason:
    message = f"It also gives the account {account.value}, which is not known. Do not pay into it."
    return Reason("further_iban", message, None, account.cite, account.box)


def _misprinted(document: Document) -> list[str]:
    """What stands after the label and fails its check digits. A valid one is the buyer's own."""
    rows = (_BANK_CODE_FOLLOWS.sub("", row) for row in document.rows if "IBAN" in row)
    found = (each for row in rows for match in _LABELLED.findall(row) for each in ibans_in(match))
    # A word after it may have been taken for its last group.
    return [
        each
        for each in dict.fromkeys(found)
        if not any(iban.is_valid(each[:end], check_country=False) for end in _ends(each))
    ]


def _ends(account: str) -> list[int]:
    return [len(account), *range(16, len(account), 4)]
