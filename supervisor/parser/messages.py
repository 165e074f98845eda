"""What the server asks of the comparison task, and what it may hear back.

The server imports this module, so it must not lead to any reader of documents.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..tasks.messages import KIB as KIB
from ..tasks.messages import MIB as MIB
from ..tasks.messages import Payload, Task
from ..tasks.messages import Refused as Refused
from ..tasks.wire import WORD, Malformed

CAPABILITY = "work.document-compare.v1"
OPERATION = "compare-line-totals-by-sku"
JOB_TYPE = "document_invoice_compare_v1"
LEARNING = "no_learning"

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
PREVIEWS = {f"page-{number}.png": TOTAL_OUTPUT_LIMIT for number in range(1, 101)}

# The largest reply is a scan that is to be recognised.
_REPLY_LIMIT = SOURCE_LIMITS["auto"]["invoice"] + 32 * KIB
COMPARE = Task(f"{__package__}.comparison", "run", reply_bytes=_REPLY_LIMIT)

# The names of the files that pass between this task and those that prepare a source for it.
SCAN, WORDS, SHEETS = "scan", "words.json", "sheets.json"
Ocr = Literal["on", "off", "not_installed"]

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
    invoice_number: str | None = None  # Picks one invoice from a file of several.
    ocr: Ocr = "off"


@dataclass(frozen=True)
class NeedsRecognition:
    """The invoice is this scan. The task wants to be run again, with the words recognised in it."""

    scan: bytes

    def as_payload(self) -> Payload:
        return Payload(files={SCAN: self.scan})


@dataclass(frozen=True)
class Compared:
    """A finished comparison: its verdict, and each output by file name."""

    verdict: str
    outputs: dict[str, bytes]
    particulars: dict[str, str] = field(default_factory=dict)  # Those that the invoice gives.

    def as_payload(self) -> Payload:
        return Payload({"verdict": self.verdict, **self.particulars}, self.outputs)


def particulars_of(invoice: dict[str, Any]) -> dict[str, str]:
    """The `PARTICULARS` that are known, from a result's `invoice`."""
    supplier = invoice.get("supplier", {}).get("name")
    values = (invoice.get("number"), supplier, invoice.get("amount_due"), invoice.get("currency"))
    named = zip(PARTICULARS, values, strict=True)
    return {name: value[:LONGEST_NAME] for name, value in named if value}


def check_reply(reply: Payload, request: Request) -> None:
    """Raises `Malformed` unless the reply is a finished comparison within all its limits."""
    required = OUTPUT_LIMITS[request.profile]
    limits = required | (PREVIEWS if request.previews else {})
    sizes = {name: len(content) for name, content in reply.files.items()}
    if not (
        required.keys() <= sizes.keys() <= limits.keys()
        and all(size <= limits[name] for name, size in sizes.items())
        and sum(sizes.values()) <= TOTAL_OUTPUT_LIMIT
        and reply.values.keys() <= {"verdict", *PARTICULARS}
        and all(type(text) is str and len(text) <= LONGEST_NAME for text in reply.values.values())
        and WORD.fullmatch(reply.values.get("verdict", ""))
    ):
        raise Malformed
