"""What the server asks of a parser child, and what it may hear back.

The server imports this module, so it needs nothing beyond the standard library.
"""

from dataclasses import dataclass, field
from typing import Any

CAPABILITY = "work.document-compare.v1"
OPERATION = "compare-line-totals-by-sku"
JOB_TYPE = "document_invoice_compare_v1"
LEARNING = "no_learning"

KIB = 1024
MIB = 1024 * KIB

# The most bytes that each source and each output may hold, by profile.
SOURCE_LIMITS: dict[str, dict[str, int]] = {
    "auto": {"invoice": 8 * MIB, "order": 2 * MIB},
    "strict": {"invoice": 2 * MIB, "order": 1 * MIB},
}
OUTPUT_LIMITS: dict[str, dict[str, int]] = {
    "auto": {
        "result.json": 5 * MIB,
        "report.md": 128 * KIB,
        "comparison.csv": 2 * MIB,
        "manifest.json": 32 * KIB,
    },
    "strict": {
        "result.json": 1 * MIB,
        "report.md": 64 * KIB,
        "comparison.csv": 256 * KIB,
        "manifest.json": 32 * KIB,
    },
}
# All outputs together, with the previews `page-N.png` that `Request.previews` allows.
TOTAL_OUTPUT_LIMIT = 6 * MIB

# What a user can say that a column of the order file holds.
COLUMN_ROLES = (
    *("sku", "description", "qty", "unit", "unit_price", "price_base", "discount", "total"),
    *("tax_rate", "currency", "order_number", "supplier", "received", "billed", "open"),
    "ignore",  # Any number of columns, with commas between them, that change nothing.
)
# The most characters of a heading or an item's key in a request, and of each of `PARTICULARS`.
LONGEST_NAME = 200
MOST_SAME_ITEMS = 100

# What a job's owner can find a finished comparison by, without opening its result.
PARTICULARS = ("invoice_number", "supplier", "amount_due", "currency")


@dataclass(frozen=True)
class Request:
    """Everything about one comparison but its two sources."""

    job: str
    profile: str
    order_number: str | None = None
    previews: bool = False
    columns: dict[str, str] = field(default_factory=dict)  # A heading for any of `COLUMN_ROLES`.
    same_items: dict[str, str] = field(default_factory=dict)  # An order's key by an invoice's.


@dataclass(frozen=True)
class Compared:
    """A finished comparison: its verdict, and each output by file name."""

    verdict: str
    outputs: dict[str, bytes]
    particulars: dict[str, str] = field(default_factory=dict)  # Those that the invoice gives.


def particulars_of(invoice: dict[str, Any]) -> dict[str, str]:
    """The `PARTICULARS` that are known, from a result's `invoice`."""
    supplier = invoice.get("supplier", {}).get("name")
    values = (invoice.get("number"), supplier, invoice.get("amount_due"), invoice.get("currency"))
    named = zip(PARTICULARS, values, strict=True)
    return {name: value[:LONGEST_NAME] for name, value in named if value}


@dataclass(frozen=True)
class Refused:
    """Sources that cannot be compared.

    `code` is a problem code. `message` names the cause, the place and the remedy; it may quote
    the document, so only the owner may see it. `extra` holds further JSON members of the problem.
    """

    code: str
    message: str
    extra: dict[str, Any] = field(default_factory=dict)
