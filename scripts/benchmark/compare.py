"""Whole comparisons of the plain invoices, beside pdfplumber's table extraction alone."""

import csv
import io
import json
import logging
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path

import pdfplumber

from .documents import serial
from .findings import CannotMeasure, Finding, require, versus
from .stage import Stage, back_to_back, files_in, interleave
from .wire import Connection, request

FIGURES = ("qty", "unit_price", "amount")
TURN = 4  # Invoices, after the one that is not timed.


def fresh_copy(invoice: Path) -> bytes:
    return invoice.read_bytes() + b"\n%% copy %d\n" % serial()


def order_for(lines: list[dict]) -> bytes:
    text = io.StringIO()
    rows = [[line["sku"], line["description"], line["qty"], line["unit_price"]] for line in lines]
    # Four decimals, as three might be a group of thousands.
    rows = [[*row[:2], *(f"{Decimal(n):.4f}" for n in row[2:]), f"copy {serial()}"] for row in rows]
    csv.writer(text).writerows([["SKU", "Description", "Quantity", "Unit price", "Note"], *rows])
    return text.getvalue().encode()


def figures(lines: list[dict]) -> list[list[Decimal | None]]:
    return [[line[name] and Decimal(line[name]) for name in FIGURES] for line in lines]


def tables_of(pdf: bytes) -> list:
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        return [table for page in document.pages for table in page.extract_tables()]


def plain_invoices(stage: Stage) -> dict[Path, list[dict]]:
    """The true lines of each."""
    truths = {path: json.loads(path.read_bytes()) for path in files_in(stage.invoices, "*.json")}
    lines = {
        path.with_suffix(".pdf"): truth["lines"]
        for path, truth in truths.items()
        if truth["arithmetic"] == "plain"
    }
    if not lines:
        raise CannotMeasure(f"{stage.invoices} holds no plain invoice")
    return lines


def measure(stage: Stage) -> Iterator[Finding]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    lines = plain_invoices(stage)
    # Short turns, as a shared machine's speed changes within seconds.
    paths = list(lines)
    groups = [[paths[0], *paths[start : start + TURN]] for start in range(0, len(paths), TURN)]
    tables = {path: tables_of(path.read_bytes()) for path in paths}

    def tympan(invoices: list[Path]) -> float:
        pairs = [
            {"invoice": ("i.pdf", fresh_copy(path)), "order": ("o.csv", order_for(lines[path]))}
            for path in invoices
        ]
        requests = [request(user, "POST", "/api/comparisons", files=pair) for pair in pairs]
        with Connection(server.port) as connection:
            seconds, replies = back_to_back(connection.ask, requests)
        for path, reply in zip(invoices, replies, strict=True):
            require(reply.status == 200, f"{path.name}: {reply.body[:400]!r}")
            result = json.loads(reply.body)
            read = figures(result["invoice"]["lines"])
            require(read == figures(lines[path]) and result["rows"], f"{path.name} was misread")
        return seconds * (len(invoices) - 1)

    def plumber(invoices: list[Path]) -> float:
        seconds, found = back_to_back(tables_of, [fresh_copy(path) for path in invoices])
        expected = [tables[path] for path in invoices]
        require(found == expected, "pdfplumber found other tables in the copies")
        return seconds * (len(invoices) - 1)

    with stage.server() as server:
        user = server.user()
        tympan(paths[:1] + paths)
        turns = [partial(turn, group) for group in groups for turn in (tympan, plumber)]
        times = interleave(stage.rounds(5), turns)
    ours, theirs = (list(map(sum, zip(*times[side::2], strict=True))) for side in (0, 1))
    yield versus(f"{len(lines)} comparisons, summed", ours, "pdfplumber", theirs, 0.8)
