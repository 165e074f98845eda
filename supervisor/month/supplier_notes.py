"""A short note for each supplier in dispute, ready to paste into a mail."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..parser.result import Json
from .entries import Entry

MOST_POINTS = 20  # For one invoice.

# What is said to the user about the export's rows means nothing to a supplier.
_HINT = re.compile(r" May be the order's .*")


def supplier_notes(entries: list[Entry]) -> Iterator[Json]:
    by_supplier: dict[object, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=Entry.turn):
        if entry.decision == "dispute":
            by_supplier[entry.supplier or entry.id].append(entry)
    for own in sorted(by_supplier.values(), key=lambda own: own[0].supplier or ""):
        supplier, one = own[0].supplier, len(own) == 1
        paragraphs = [
            f"Dear {supplier or 'supplier'},",
            f"We cannot pay the following {'invoice' if one else 'invoices'} as issued.",
            *map(_about, own),
            f"Please send a credit note or a corrected invoice{'' if one else ' for each'}.",
            "Kind regards",
        ]
        documents = [entry.id for entry in own]
        yield {"supplier": supplier, "documents": documents, "text": "\n\n".join(paragraphs)}


def _about(entry: Entry) -> str:
    title = f"Invoice {entry.document.number}" if entry.document.number else "Your invoice"
    title += f" of {entry.date}" if entry.date else ""
    title += f", for our order {', '.join(entry.match.numbers)}" if entry.match.numbers else ""
    reasons = [each for each in entry.reasons if each.decision in ("dispute", "hold")]
    points = [_HINT.sub("", each.message) for each in reasons[:MOST_POINTS]]
    if more := len(reasons[MOST_POINTS:]):
        points.append(f"There are {more} more such points.")
    if entry.overrule:
        points.append(" ".join(entry.overrule.reason.split()))
    disputed = sum(each.amount or 0 for each in reasons if each.decision == "dispute")
    total = [f"In dispute: {disputed:f} {entry.match.currency or ''}".rstrip()] if disputed else []
    return "\n".join([f"{title}:", *(f"- {point}" for point in points), *total])
