"""What the server asks of the tasks of a month-end run, and the limits that they work under.

The server imports this module, so it must not lead to any reader of documents.
"""

from dataclasses import dataclass, field
from typing import Literal, get_args

from ..parser.messages import SOURCE_LIMITS
from ..tasks.messages import KIB, MIB, Task

Decision = Literal["duplicate", "check", "credit", "dispute", "hold", "pay"]
DECISIONS: tuple[Decision, ...] = get_args(Decision)  # The first that applies is the decision.
ATTENTION_FIRST: tuple[Decision, ...] = ("check", "dispute", "hold", "duplicate", "credit", "pay")

MOST_FILES = 2500  # The files in an archive count one by one.
MOST_BYTES = 1024 * MIB  # All files together, as they are sent.
FILE_BYTES = SOURCE_LIMITS["auto"]["invoice"]
PACKED_BYTES = FILE_BYTES + 256 * KIB  # Such a file as it lies in an archive.
ARCHIVE_TAIL_BYTES = 4 * MIB  # An archive lists its files at its end.
SHEET_BYTES = 8 * MIB
READING_BYTES = 2 * MIB
ALL_READINGS_BYTES = 64 * MIB
LONGEST_PATH = 500
LONGEST_REASON = 500

# The user's tables. Only the first is required.
SHEET_NAMES = ("orders", "receipts", "suppliers", "register")
# The names of the other files that pass between the server and the tasks.
FILE, TAIL, READING, PAGE, INDEX = "file", "tail", "reading", "page.png", "index.json"
INVOICE = "invoice.json"
RESULT, WORKBOOK, REGISTER = "reconciliation.json", "reconciliation.xlsx", "register.csv"
OUTPUTS = (RESULT, WORKBOOK, REGISTER)
OUTPUT_BYTES = 96 * MIB  # All of them together.

_FAMILY = f"{__package__}.tasks"
LIST_ARCHIVE = Task(_FAMILY, "list_archive", reply_bytes=4 * MIB)
CHECK_SHEETS = Task(_FAMILY, "check_sheets", memory_mb=512, cpu_seconds=20)
READ_FILE = Task(_FAMILY, "read_file", reply_bytes=FILE_BYTES + 256 * KIB)
DECIDE = Task(
    _FAMILY, "decide", memory_mb=1024, cpu_seconds=120, reply_bytes=OUTPUT_BYTES, alarm_seconds=300
)
SHOW_INVOICE = Task(_FAMILY, "show_invoice", reply_bytes=8 * MIB)
DRAW_PAGE = Task(_FAMILY, "draw_page", reply_bytes=4 * MIB)
UNPACK = Task(_FAMILY, "unpack", reply_bytes=FILE_BYTES + KIB)


def converted(sheet_name: str) -> str:
    """The name under which a task gets the rows of a table that came as a workbook."""
    return f"{sheet_name}.json"


def reading_name(index: int) -> str:
    """The name under which `DECIDE` gets the reading of `Request.files[index]`."""
    return f"{READING}-{index}"


def is_system_file(path: str) -> bool:
    """Whether it is one of the files that an operating system leaves in folders and archives."""
    *folders, name = path.replace("\\", "/").split("/")
    is_known = name.lower() in (".ds_store", "thumbs.db", "desktop.ini")
    return is_known or name.startswith(("._", "~$", ".~lock.")) or "__MACOSX" in folders


@dataclass(frozen=True)
class Request:
    """Everything that `DECIDE` needs but the sheets and the readings. It travels as JSON."""

    # Each has a `name`. One that has no reading also has a `problem`: a sentence that says why.
    files: list[dict[str, str]]
    skipped: list[str] = field(default_factory=list)  # The names of files that are no documents.
    price_tolerance: str | None = None  # In per cent, as in "2.5".
    tolerance_limit: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # For the orders, as in a comparison.
    # Each has `document` (its id), `decision`, `reason`, `by` and `at`.
    overrules: list[dict[str, str | int]] = field(default_factory=list)
