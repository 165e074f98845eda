"""The client of a Tympan server: `Client` blocks, and `AsyncClient` runs on trio.

    with Client() as client:  # TYMPAN_SERVER and TYMPAN_TOKEN
        pdf = client.export(Html("<h1>Hello</h1>")).pdf

The names in `__all__` are all of Tympan's public Python.
"""

from ._blocking import Board, Client
from ._board import AsyncBoard, Event, GatesChanged, JobChanged, JobRemoved
from ._calls import AsyncClient
from ._comparison import (
    Adjustment,
    Comparison,
    Finding,
    Invoice,
    InvoiceLine,
    Order,
    PageCite,
    Row,
    RowCite,
    Side,
    Summary,
)
from ._errors import (
    Busy,
    ConnectionFailed,
    CursorExpired,
    DocumentRefused,
    GateClosed,
    InvalidRequest,
    NotFound,
    StillRunning,
    TympanError,
    Unauthenticated,
    UnexpectedReply,
)
from ._records import (
    Document,
    Export,
    ExportWarning,
    Gate,
    Job,
    JobError,
    Node,
    Page,
    Probe,
    Publication,
    Status,
)
from ._requests import (
    CompareOptions,
    ExportOptions,
    Files,
    Html,
    Markdown,
    Source,
    Stored,
    Template,
    Zip,
)

__all__ = [
    "Adjustment",
    "AsyncBoard",
    "AsyncClient",
    "Board",
    "Busy",
    "Client",
    "CompareOptions",
    "Comparison",
    "ConnectionFailed",
    "CursorExpired",
    "Document",
    "DocumentRefused",
    "Event",
    "Export",
    "ExportOptions",
    "ExportWarning",
    "Files",
    "Finding",
    "Gate",
    "GateClosed",
    "GatesChanged",
    "Html",
    "InvalidRequest",
    "Invoice",
    "InvoiceLine",
    "Job",
    "JobChanged",
    "JobError",
    "JobRemoved",
    "Markdown",
    "Node",
    "NotFound",
    "Order",
    "Page",
    "PageCite",
    "Probe",
    "Publication",
    "Row",
    "RowCite",
    "Side",
    "Source",
    "Status",
    "StillRunning",
    "Stored",
    "Summary",
    "Template",
    "TympanError",
    "Unauthenticated",
    "UnexpectedReply",
    "Zip",
]
