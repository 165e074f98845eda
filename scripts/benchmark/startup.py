"""How soon a server on a new data folder is ready, and what its own process holds when idle."""

import time
from collections.abc import Iterator
from statistics import median

import psutil

from . import documents, printers
from .findings import Finding, spread
from .stage import Stage, settle

MIB = 1 << 20


def one_start(stage: Stage) -> tuple[float, float]:
    settle()
    start = time.perf_counter()
    with stage.server() as server:
        seconds = time.perf_counter() - start
        # Work first, so that nothing stays out of the figure by being imported late.
        user = server.user()
        printers.with_tympan(user, [documents.invoice(), documents.invoice()])
        user.compare().raise_for_status()
        settle()
        return seconds, psutil.Process(server.process.pid).memory_info().rss / MIB


def measure(stage: Stage) -> Iterator[Finding]:
    seconds, sizes = zip(*[one_start(stage) for _ in range(stage.rounds(3))], strict=True)
    yield Finding("ready after the start", spread(seconds), "", median(seconds) * 1000, 3000, "ms")
    yield Finding("the server process, idle", spread(sizes, "MiB"), "", median(sizes), 120, "MiB")
