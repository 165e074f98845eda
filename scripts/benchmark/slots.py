"""Throughput with one slot and with two, and what a slot costs in memory and CPU."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from statistics import median

import psutil

from tests.servers import Client, Server
from tympan.supervisor.browser.processes import memory_of

from . import documents, printers
from .findings import Finding, spread
from .refusals import LONG_ROWS
from .stage import Stage, cpu_seconds, interleave, settle
from .startup import MIB
from .wire import Connection, export_request

JOBS = 16


def ask_all(port: int, messages: list[bytes]) -> list[bytes]:
    with Connection(port) as connection:
        return [connection.ask(message).body for message in messages]


def burst(jobs: int, users: list[Client]) -> tuple[float, float, float]:
    """Jobs a second with a client for each user; a job's CPU in the server and in its children."""
    server = users[0].server
    batches = [[documents.invoice() for _ in range(jobs)] for _ in users]
    messages = [
        [export_request(user, document) for document in batch]
        for user, batch in zip(users, batches, strict=True)
    ]
    process, count = psutil.Process(server.process.pid), jobs * len(users)
    own, children = cpu_seconds([process]), cpu_seconds(server.descendants())
    start = time.perf_counter()
    with ThreadPoolExecutor(len(users)) as pool:
        printed = list(pool.map(partial(ask_all, server.port), messages))
    seconds = time.perf_counter() - start
    settle()
    own, children = cpu_seconds([process]) - own, cpu_seconds(server.descendants()) - children
    for batch, pdfs in zip(batches, printed, strict=True):
        printers.checked(batch, (seconds, pdfs))
    return count / seconds, own / count, children / count


def browser_mib(server: Server) -> float:
    total = 0
    for process in server.descendants():
        with suppress(psutil.Error):
            if "chrom" in process.name().casefold():
                total += memory_of(process)
    return total / MIB


def peak_mib(user: Client, rows: int) -> float:
    """Of the browser during two prints. Looking costs CPU, so these prints are not timed."""
    batch, peak = [documents.invoice(rows) for _ in range(2)], 0.0
    with ThreadPoolExecutor(1) as pool:
        printing = pool.submit(printers.with_tympan, user, batch)
        while not printing.done():
            peak = max(peak, browser_mib(user.server))
            time.sleep(0.02)
        printing.result()
    return peak


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server(export_slots=1) as one:
        with stage.server(export_slots=2) as two:
            crowds = [one.user()], [two.user(), two.user("bob")]
            turns = [partial(burst, stage.scaled(JOBS), users) for users in crowds]
            interleave(1, turns)
            single, double = interleave(stage.rounds(5), turns)
        # Alone now, as browsers share pages, and each is counted only its part of those.
        settle()
        idle = browser_mib(one)
        peaks = {rows: peak_mib(one.user(), rows) for rows in (60, stage.scaled(LONG_ROWS))}
    rates, own, children = zip(*single, strict=True)
    doubled = [rate for rate, _, _ in double]
    yield Finding("60-row invoices, 1 slot", spread(rates, "a second"))
    gain = median(doubled) / median(rates)
    yield Finding("60-row invoices, 2 slots", spread(doubled, "a second"), "1 slot", gain)
    yield Finding("CPU for one of them, in the browser", spread(children))
    yield Finding("CPU for one of them, in the server", spread(own))
    yield Finding("a slot's memory, idle", f"{idle:.0f} MiB")
    for rows, peak in peaks.items():
        yield Finding(f"a slot's memory at its peak, {rows:,} rows", f"{peak:.0f} MiB")
