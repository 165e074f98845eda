"""The 60-row invoice when the owner changes with each job, after an idle moment."""

import itertools
import time
from collections.abc import Iterator

from . import documents, printers
from .findings import Finding, versus
from .stage import Stage, interleave
from .wire import Connection, export_request

IDLE_SECONDS = 0.2


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server() as server, printers.playwright_browser(stage) as browser:
        owners = itertools.cycle([server.user(f"owner{number}") for number in range(5)])

        def tympan() -> float:
            document = documents.invoice()
            message = export_request(next(owners), document)
            time.sleep(IDLE_SECONDS)
            with Connection(server.port) as connection:
                start = time.perf_counter()
                reply = connection.ask(message)
                seconds = time.perf_counter() - start
            document.check(reply.body)
            return seconds

        def playwright() -> float:
            document = documents.invoice()
            time.sleep(IDLE_SECONDS)
            start = time.perf_counter()
            with browser.new_context() as context:
                pdf = printers.pdf_of(context.new_page(), document.html.decode())
                # Tympan tidies up in the idle moment, so Playwright may too.
                seconds = time.perf_counter() - start
            document.check(pdf)
            return seconds

        interleave(1, [tympan, playwright])
        ours, theirs = interleave(stage.rounds(15), [tympan, playwright])
    yield versus("60-row invoice, another owner each job", ours, "Playwright", theirs, 0.7)
