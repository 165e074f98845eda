"""Invoices from the built-in template in one request, beside a request for each."""

import io
import itertools
import json
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from statistics import median

from tests.pdfs import text_of
from tests.servers import ROOT, Client

from .documents import serial
from .findings import Finding, require, spread
from .stage import Stage, interleave
from .wire import Connection, request

SAMPLE = json.loads((ROOT / "static/samples/invoice-data.json").read_bytes())
SINGLY, PRINT_FILE, ZIP = "single exports", "one print file", "a ZIP"


def invoice(rows: int) -> dict:
    lines = zip(range(rows), itertools.cycle(SAMPLE["lines"]))
    numbered = [line | {"sku": f"P{serial():07}"} for _, line in lines]
    return SAMPLE | {"number": f"N{serial():07}", "lines": numbered}


def pdfs_in(bodies: list[bytes], way: str) -> list[bytes]:
    if way != ZIP:
        return bodies
    with zipfile.ZipFile(io.BytesIO(bodies[0])) as archive:
        return [archive.read(name) for name in archive.namelist()]


def check(records: list[dict], pdfs: list[bytes]) -> None:
    text = "\n".join(map(text_of, pdfs))
    wanted = {line["sku"] for record in records for line in record["lines"]}
    require(wanted <= set(text.split()), "a line of an invoice is missing")
    require(text.count("Page 1 of") == len(records), "not every invoice has its own first page")


def turn(user: Client, count: int, rows: int, way: str) -> float:
    records = [invoice(rows) for _ in range(count)]
    source = {"template": "invoice", "separate": way == ZIP}
    requests = [
        request(user, "POST", "/api/exports", json=source | {"data": data})
        for data in (records if way == SINGLY else [records])
    ]
    with Connection(user.server.port) as connection:
        start = time.perf_counter()
        replies = [connection.ask(each) for each in requests]
        seconds = time.perf_counter() - start
    for reply in replies:
        require(reply.status == 200, f"an export failed: {reply.body[:300]!r}")
    check(records, pdfs_in([reply.body for reply in replies], way))
    return seconds


def measure(stage: Stage) -> Iterator[Finding]:
    count, ways = 8 if stage.quick else 300, (SINGLY, PRINT_FILE, ZIP)
    with stage.server() as server:
        for way in ways:
            turn(server.user(), 4, 6, way)
        for rows in (6, 60):
            turns = [partial(turn, server.user(), count, rows, way) for way in ways]
            singly, *merged = interleave(stage.rounds(3), turns)
            beside = f"{SINGLY}: {spread(singly, 's')}"
            for way, seconds in zip(ways[1:], merged, strict=True):
                name = f"{count} merged invoices of {rows} rows, as {way}"
                share = median(seconds) / median(singly)
                yield Finding(name, spread(seconds, "s"), beside, share, 1 / 3)
