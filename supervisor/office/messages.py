"""What goes into the conversion of an office file, and what comes out."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal, get_args

from ..tasks.messages import MIB, Payload, Task

FAMILY = f"{__package__}.tasks"
PDF_LIMIT = 100 * MIB
LONGEST_SECONDS = 3600  # No job may take longer. The job's own limit is the warden's deadline.

# The layers of confinement that a child reports. It works only if the first two hold.
NO_NETWORK, NO_FILES = "office_no_network", "office_no_files"
SECCOMP, LANDLOCK, MOUNT_NAMESPACE = "office_seccomp", "office_landlock", "office_mount_namespace"

# The `code` of a refusal. Its message is a sentence for the file's owner.
Failure = Literal[
    "password_needed",
    "password_wrong",
    "password_not_needed",
    "encryption_unknown",
    "unreadable",
    "page_range",
    "not_exported",
    "too_large",
]
NoticeCode = Literal[
    "link_left_out",
    "macros_not_run",
    "font_replaced",
    "encoding_guessed",
    "option_unused",
    "print_differs",
]
FilterValue = bool | int | str


class NotConverted(Exception):
    """The file was not converted, for a reason that its owner can be told."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure, self.message = failure, message


def conversion_task(memory_mb: int) -> Task:
    """`memory_mb` comes on top of LibreOffice itself. Half as much again is for its files."""
    return Task(
        FAMILY,
        "convert",
        memory_mb=memory_mb,
        cpu_seconds=LONGEST_SECONDS,
        reply_bytes=PDF_LIMIT + MIB,
        alarm_seconds=LONGEST_SECONDS,
        scratch_mb=memory_mb // 2,
    )


@dataclass(frozen=True, repr=False)
class Conversion:
    """One file, and how to convert it.

    `suffix` is that of the file's name, such as ".docx". It decides only where the content cannot,
    as between text and CSV. `export` holds options of the PDF export filter by LibreOffice's names.
    """

    content: bytes
    suffix: str
    password: str | None = None
    landscape: bool = False
    update_indexes: bool = True
    page_ranges: str = ""
    export: Mapping[str, FilterValue] = field(default_factory=dict)
    stem: str = "document"  # The name without its suffix, which a header may print.
    charset: str | None = None  # Of a text or CSV file. By default it is detected.
    paper: tuple[float, float] | None = None  # Width and height, in inches.

    def to_payload(self) -> Payload:
        values = {name: value for name, value in vars(self).items() if name != "content"}
        return Payload(values | {"export": dict(self.export)}, {"content": self.content})

    @classmethod
    def from_payload(cls, payload: Payload) -> "Conversion":
        return cls(payload.files["content"], **payload.values)


@dataclass(frozen=True)
class Notice:
    """A reason why the PDF may differ from what the file's author sees."""

    code: NoticeCode
    message: str
    target: str = ""  # The link's address, or the name of the font, the sheet or the option.


@dataclass(frozen=True, repr=False)
class Converted:
    pdf: bytes
    notices: tuple[Notice, ...] = ()

    def to_payload(self) -> Payload:
        return Payload({"notices": [asdict(each) for each in self.notices]}, {"pdf": self.pdf})

    @classmethod
    def from_payload(cls, payload: Payload) -> "Converted":
        """Raises ValueError for anything else, since a file may have taken the child over."""
        match payload.values, payload.files:
            case {"notices": list(notices)}, {"pdf": bytes(pdf)} if pdf.startswith(b"%PDF-"):
                return cls(pdf, tuple(map(_notice, notices)))
        raise ValueError("not the reply to a conversion")


def _notice(fields: object) -> Notice:
    match fields:
        case {"code": code, "message": str(message), "target": str(target)}:
            if code in get_args(NoticeCode):
                return Notice(code, message, target)
    raise ValueError("not a notice")
