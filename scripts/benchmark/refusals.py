"""Fifty clients ask without pause while one long export holds the only slot."""

import json
import selectors
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from tests.servers import Client, until

from . import documents
from .findings import Finding, percentile, require, spread
from .stage import Stage, interleave
from .wire import PATIENCE, Connection, export_request

CLIENTS = 50
LONG_ROWS = 2000


def long_export(holder: Client, rows: int, askers: list[Client]) -> tuple[float, list[float]]:
    """The export's seconds, and those of each refusal meanwhile."""
    document = documents.invoice(rows)
    message, port = export_request(holder, document), holder.server.port
    asks = [export_request(user, documents.invoice()) for user in askers]
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        running = stack.enter_context(Connection(port))
        crowd = {stack.enter_context(Connection(port)): ask for ask in asks}
        sent_at, answers, seconds = {}, [], None

        def send(connection: Connection, message: bytes) -> None:
            sent_at[connection] = time.perf_counter()
            connection.socket.sendall(message)

        for connection in (running, *crowd):
            selector.register(connection.socket, selectors.EVENT_READ, connection)
        send(running, message)
        until(lambda: holder.gate("export")["active"])
        for connection, ask in crowd.items():
            send(connection, ask)
        while sent_at:
            require(ready := selector.select(PATIENCE), "the server fell silent")
            for connection in (key.data for key, _ in ready):
                if not (reply := connection.read_some()):
                    continue
                took = time.perf_counter() - sent_at.pop(connection)
                if connection is running:
                    seconds, pdf = took, reply.body
                elif reply.status != 200:  # One of the last may find the slot free.
                    answers.append((took, reply))
                    if seconds is None:
                        send(connection, crowd[connection])
    document.check(pdf)
    for _, reply in answers:
        refused = reply.status == 503 and json.loads(reply.body)["code"] == "pdf_capacity_exceeded"
        require(refused, f"not a refusal: {reply.status} {reply.body[:200]!r}")
    return seconds, [took for took, _ in answers]


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server() as server:
        holder, crowd = server.user(), [server.user(f"asker{n}") for n in range(CLIENTS)]

        def turn(askers: list[Client]) -> tuple[float, list[float]]:
            holder.export().raise_for_status()  # Alone or not, the slot was last the holder's.
            return long_export(holder, stage.scaled(LONG_ROWS), askers)

        turn([])
        calm, stormy = interleave(stage.rounds(5), [partial(turn, []), partial(turn, crowd)])
    waits = [took for _, refusals in stormy for took in refusals]
    alone, beset = [seconds for seconds, _ in calm], [seconds for seconds, _ in stormy]
    rate = f"{len(waits) / sum(beset):,.0f} refusals a second"
    name = f"a refusal with {CLIENTS} clients asking, p99"
    yield Finding(name, spread(waits), rate, percentile(waits, 99) * 1000, 50, "ms")
    slowed = median(beset) / median(alone)
    yield Finding("the export meanwhile", spread(beset), f"alone: {spread(alone)}", slowed, 1.5)
