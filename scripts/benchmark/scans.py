"""Whole comparisons of scanned invoices of one page each: their time, and their memory."""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil
import pypdfium2

from tympan.supervisor.recognition.messages import RECOGNISE, is_installed

from .compare import figures, order_for
from .findings import CannotMeasure, Finding, require, spread
from .stage import Stage, files_in, settle
from .wire import Connection, request

MOST_MS, MOST_MIB = 5000, 1024
POLL_SECONDS = 0.05


def page_count(path: Path) -> int:
    with pypdfium2.PdfDocument(path) as document:
        return len(document)


@contextmanager
def watching_memory() -> Iterator[list[float]]:
    """Collects the peak resident MiB of the processes that recognise, as the kernel records it."""
    peaks, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error, OSError):
                    if RECOGNISE.family in process.cmdline():
                        status = Path(f"/proc/{process.pid}/status").read_text()
                        peaks.extend(int(k) / 1024 for k in re.findall(r"VmHWM:\s+(\d+)", status))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def measure(stage: Stage) -> Iterator[Finding]:
    if not is_installed():
        print("scans is skipped, as it needs an extra. Run: scripts/install-extra ocr")
        return
    from scripts.simulated_scans import simulate

    truths = {path: json.loads(path.read_bytes()) for path in files_in(stage.invoices, "*.json")}
    invoices = [
        (pdf, truth["lines"])
        for path, truth in truths.items()
        if truth["arithmetic"] == "plain" and page_count(pdf := path.with_suffix(".pdf")) == 1
    ][: 1 if stage.quick else None]
    if not invoices:
        raise CannotMeasure(f"{stage.invoices} holds no plain invoice of one page")

    def compare(path: Path, lines: list[dict], seed: int) -> float:
        scan = simulate("200dpi", path.read_bytes(), seed)
        pair = {"invoice": ("i.pdf", scan), "order": ("o.csv", order_for(lines))}
        asked = request(user, "POST", "/api/comparisons", files=pair)
        settle()
        with Connection(server.port) as connection:
            start = time.perf_counter()
            reply = connection.ask(asked)
            seconds = time.perf_counter() - start
        result = json.loads(reply.body)
        if reply.status == 200:
            require(
                figures(result["invoice"]["lines"]) == figures(lines), f"{path.name} is misread"
            )
        else:  # Only a refusal that follows recognition has this cause.
            require(result.get("cause") == "layout", f"{path.name}: {reply.body[:400]!r}")
        return seconds

    with stage.server(ocr="on") as server, watching_memory() as peaks:
        user = server.user()
        compare(*invoices[0], seed=0)  # The first job also waits for the models to load.
        times = [compare(path, lines, seed=1) for path, lines in invoices]
    name, slowest = f"a scanned page, of {len(times)}", 1000 * max(times)
    yield Finding(name, spread(times), "", 1000 * median(times), MOST_MS, "ms")
    yield Finding("the slowest scanned page", f"{slowest:,.0f} ms", "", slowest, MOST_MS, "ms")
    peak = max(peaks)
    yield Finding("recognition's memory at its peak", f"{peak:,.0f} MiB", "", peak, MOST_MIB, "MiB")
