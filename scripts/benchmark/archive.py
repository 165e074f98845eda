"""What making a PDF/A adds to the export of the 60-row invoice."""

import io
from collections.abc import Iterator
from functools import partial
from statistics import median

import pikepdf

from tests.servers import Client

from . import documents, printers
from .findings import Finding, require, spread
from .stage import Stage, back_to_back, interleave
from .wire import Connection, request


def turn(user: Client, jobs: int, level: str) -> float:
    """`level` is empty for a plain export."""
    invoices = [documents.invoice() for _ in range(1 + jobs)]
    path = f"/api/exports?pdfa={level}" if level else "/api/exports"
    post = partial(request, user, "POST", path, headers={"Content-Type": "text/html"})
    requests = [post(content=invoice.html) for invoice in invoices]
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, requests)
    for pdf in printers.checked(invoices, (seconds, [reply.body for reply in replies]))[1]:
        with pikepdf.open(io.BytesIO(pdf)) as opened:
            label = opened.open_metadata().pdfa_status
        require(label == level.upper(), f"the PDF/A label is {label!r}, and not {level!r}")
    return seconds


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server() as server:
        turns = [partial(turn, server.user(), stage.scaled(8), level) for level in ("2b", "")]
        interleave(1, turns)
        archival, plain = interleave(stage.rounds(9), turns)
    added = 1000 * (median(archival) - median(plain))
    name = "what `pdfa=2b` adds to the 60-row invoice"
    yield Finding(name, spread(archival), f"plain: {spread(plain)}", added, 60, "ms")
