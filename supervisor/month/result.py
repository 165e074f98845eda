"""`reconciliation.json`, which the workbook, the terminal and the web app are all made from."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ..parser.explanations import CHECKS
from ..parser.money import ZERO
from ..parser.result import Json
from .deciding import Month
from .entries import Entry
from .explaining import cite_of
from .messages import DECISIONS, Request
from .reasons import Reason
from .supplier_notes import supplier_notes

NO_CURRENCY = "unknown"
_CITED = ("number", "date", "due_date", "supplier")


def result_of(month: Month, request: Request, notes: list[Json]) -> Json:
    entries = month.entries
    counts = Counter(entry.decision for entry in entries)
    return {
        "documents": [_document(entry) for entry in entries],
        "totals": dict(_totals(entries)),
        "counts": {
            "files": len(request.files),
            "documents": len(entries),
            **{decision: counts[decision] for decision in DECISIONS},
        },
        "tolerance": vars(month.tolerance),
        "notes": notes,
        "skipped": sorted(request.skipped),
        "supplier_notes": list(supplier_notes(entries)),
    }


def _document(entry: Entry) -> Json:
    document, header, overrule = entry.document, entry.document.header, entry.overrule
    return {
        "id": entry.id,
        "file": entry.file,
        "position": entry.position,
        "attachment": document.attachment,
        "pages": document.pages,
        "read_from": document.invoice.read_from if document.invoice else None,
        "type": document.type,
        "decision": entry.decision,
        "at_stake": entry.at_stake,
        "reasons": [_reason(reason) for reason in entry.reasons],
        "supplier": entry.supplier,
        "number": document.number,
        "date": entry.date and entry.date.isoformat(),
        "due_date": header.due_date and header.due_date.value.isoformat(),
        "currency": entry.match.currency,
        "amount_due": document.amount_due,
        "iban": entry.pay_into and entry.pay_into.value,
        "orders": entry.match.numbers,
        "payable": entry.payable,
        "withheld": entry.withheld,
        "netted_in": entry.netted_in and entry.netted_in.id,
        "cites": _cites(entry),
        "checks": dict.fromkeys(CHECKS, "not_checked") | entry.checks,
        "differences": entry.differences,
        "overruled": overrule
        and {
            "was": entry.computed,
            "by": overrule.by,
            "reason": overrule.reason,
            "at": overrule.at,
        },
    }


def _reason(reason: Reason) -> Json:
    return {
        "code": reason.code,
        "message": reason.message,
        "decision": reason.decision,
        "amount": reason.amount,
        "cite": cite_of(reason.cite, reason.box),
    }


def _cites(entry: Entry) -> Json:
    document, header = entry.document, entry.document.header
    cited: dict[str, Any] = {name: getattr(header, name) for name in _CITED}
    cited |= {
        "order_numbers": next(iter(header.order_numbers), None),
        "amount_due": document.invoice and document.invoice.totals.amount_due,
        "iban": entry.pay_into,
    }
    return {name: cite_of(each.cite, each.box) for name, each in cited.items() if each}


def _totals(entries: list[Entry]) -> Iterator[tuple[str, Json]]:
    """A document whose sums could not be read counts only if money is at stake in it."""
    by_currency = defaultdict(list)
    for entry in entries:
        if entry.document.amount_due is not None or entry.at_stake:
            by_currency[entry.match.currency or NO_CURRENCY].append(entry)
    for currency, own in sorted(by_currency.items()):
        zero = own[0].in_money(ZERO)

        def total(amounts: Iterator[Decimal | None], zero: Decimal = zero) -> Decimal:
            return sum(filter(None, amounts), zero)

        yield (
            currency,
            {
                "documents": len(own),
                "billed": total(each.document.amount_due for each in own),
                "payable": total(each.payable for each in own),
                "withheld": total(each.withheld for each in own),
                "at_stake": total(each.at_stake for each in own),
            },
        )
