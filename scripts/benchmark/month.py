"""A month-end run of 1,000 small invoices against 20,000 order rows, beside pdfplumber."""

import csv
import io
import json
import logging
import random
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from statistics import median
from typing import NamedTuple

import psutil

from tests.servers import Client, Server

from .compare import fresh_copy, plain_invoices, tables_of
from .findings import Finding, require, spread
from .stage import Stage, interleave

INVOICES, ROWS_FOR_EACH = 1000, 20
COPIES = 8  # Of each plain invoice.
SUPPLIERS = ("Alder Office", "Cedar Packaging", "Dunmore Electrical", "Elm Safety", "Fir Tools")
GOODS = ("Copy paper A4", "Toner black", "Office chair", "Stretch film", "Junction box", "Hard hat")
HEADINGS = ("Product", "Description", "Quantity", "Received Qty", "Billed Qty", "Unit of Measure")
PAGE = """<style>body {{ font: 10pt "DejaVu Sans" }} table {{ border-collapse: collapse }}
th {{ border-bottom: 1px solid; text-align: left }} td, th {{ padding: 2pt 6pt }}
.items {{ width: 100%; margin: 1em 0 }} .items :nth-child(n + 3) {{ text-align: right }}
.sums {{ margin-left: auto; text-align: right }}</style>
<p><b>{supplier}</b><br><small>Example Street 1, 00000 Sampletown</small>
<p>Example Works Ltd, Accounts Payable<br>2 Sample Road<h2>Invoice</h2>
<table><tr><td>Invoice no.<td>A-{number}<tr><td>Date<td>{day} Dec 2026
<tr><td>Your order no.<td>{order}</table>
<table class=items><tr><th>Item no.<th>Description<th>Qty<th>Unit<th>Unit price<th>Amount
{rows}</table>
<table class=sums><tr><td>Subtotal<td>{net:,}<tr><td>VAT 20%<td>{tax:,}
<tr><td>Total EUR<td>{gross:,}</table>
<p>Payment terms: 30 days net. IBAN GB29 NWBK 6016 1331 9268 19"""
POLL_SECONDS = 0.1
MOST_GROWTH_MIB = 32


@dataclass(frozen=True)
class Order:
    number: str
    supplier: str
    lines: list[tuple[str, str, int, Decimal]]


def made_up_orders(rows: int) -> list[Order]:
    """Of two lines each, as the orders of the month in the tests have one or two."""
    dice = random.Random(1)

    def line() -> tuple[str, str, int, Decimal]:
        price = Decimal(dice.randrange(50, 20_000)).scaleb(-2)
        return f"OF-{dice.randrange(10**6)}", dice.choice(GOODS), dice.randrange(2, 90), price

    suppliers = [f"{name} Ltd" for name in SUPPLIERS]
    return [
        Order(f"P{10_000 + n}", dice.choice(suppliers), [line(), line()]) for n in range(rows // 2)
    ]


def export_of(orders: list[Order]) -> bytes:
    """In the shape that Odoo writes."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    of_lines = (f"Order Lines/{name}" for name in (*HEADINGS, "Unit Price", "Taxes", "Subtotal"))
    writer.writerow(["Order Reference", "Vendor", "Currency", "Billing Status", *of_lines])
    for order in orders:
        head = [order.number, order.supplier, "EUR", "Waiting Bills"]
        for sku, name, qty, price in order.lines:
            product, count = f"[{sku}] {name}", f"{qty}.0"
            figures = [count, count, "0.0", "Units", price, "20%", qty * price]
            writer.writerow([*head, product, product, *figures])
            head = [""] * len(head)
    return text.getvalue().encode()


def invoice_for(order: Order, at: int, user: Client) -> bytes:
    """Every tenth bills one too many."""
    lines = [(*line[:2], line[2] + (at % 10 == 0), line[3]) for line in order.lines]
    net = sum(qty * price for *_, qty, price in lines)
    tax = (net / 5).quantize(Decimal("0.01"))
    rows = "".join(
        f"<tr><td>{sku}<td>{name}<td>{qty}<td>pcs<td>{price}<td>{qty * price:,}"
        for sku, name, qty, price in lines
    )
    facts = {"supplier": order.supplier, "number": 9000 + at, "day": at % 28 + 1}
    sums = {"net": net, "tax": tax, "gross": net + tax}
    reply = user.export(PAGE.format(**facts, **sums, order=order.number, rows=rows))
    require(reply.status_code == 200, f"an invoice was not printed: {reply.text[:200]}")
    return reply.content


class Outcome(NamedTuple):
    seconds: float  # From the first byte sent to the whole result.
    peak_mib: float = 0  # Of the server's process.
    documents: Sequence[dict] = ()


def run(server: Server, user: Client, invoices: list[bytes], export: bytes) -> Outcome:
    files = [("documents", (f"inbox/{at}.pdf", pdf)) for at, pdf in enumerate(invoices)]
    files.append(("orders", ("orders.csv", export)))
    process, done = psutil.Process(server.process.pid), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        start = time.perf_counter()
        reply = user.post("/api/reconciliations", files=files, timeout=600)
        seconds = time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    require(reply.status_code == 200, f"the run failed: {reply.text[:400]}")
    return Outcome(seconds, max(sizes) / 2**20, json.loads(reply.content)["documents"])


def plumber(invoices: list[bytes]) -> Outcome:
    start = time.perf_counter()
    for invoice in invoices:
        tables_of(invoice)
    return Outcome(time.perf_counter() - start)


def beside(name: str, ours: list[Outcome], other: str, theirs: list[Outcome]) -> Finding:
    one, another = ([each.seconds for each in side] for side in (ours, theirs))
    ratio = median(one) / median(another)
    return Finding(name, spread(one, "s"), f"{other}: {spread(another, 's')}", ratio)


def of_small_invoices(stage: Stage) -> Iterator[Finding]:
    many = INVOICES // 50 if stage.quick else INVOICES
    few, orders = many // 10, made_up_orders(many * ROWS_FOR_EACH)
    with stage.server() as server:
        user, billed = server.user(), orders[:: len(orders) // many]
        invoices = [invoice_for(order, at, user) for at, order in enumerate(billed)]
    months = [(invoices[:n], export_of(orders[: len(orders) * n // many])) for n in (few, many)]
    with stage.server() as server:
        user = server.user()
        turns = [partial(run, server, user, *month) for month in months]
        before = turns[0]().peak_mib
        small, large, theirs = interleave(stage.rounds(3), [*turns, partial(plumber, invoices)])
    for outcome in (*small, *large):
        wanted = [
            "pay" if int(each["number"][2:]) % 10 else "dispute" for each in outcome.documents
        ]
        decisions = [each["decision"] for each in outcome.documents]
        require(decisions == wanted and len(wanted) in (few, many), "the run decided otherwise")
    name = f"a month of {many:,} small invoices"
    yield replace(beside(name, large, "pdfplumber", theirs), limit=1, peer="pdfplumber's tables")
    yield replace(beside("that month's time", large, "a tenth of it", small), limit=11)
    peak = max(each.peak_mib for each in large)
    sizes = f"{peak:,.0f} MiB", f"a tenth of it: {before:,.0f} MiB"
    name = "that month's growth of the server's memory"
    yield Finding(name, *sizes, max(peak - before, 0), MOST_GROWTH_MIB, "MiB")


def of_plain_invoices(stage: Stage) -> Finding:
    """These have no orders in the export, so each is read and looked up, but not matched."""
    paths = list(plain_invoices(stage)) * (1 if stage.quick else COPIES)
    invoices = [fresh_copy(path) for path in paths]
    export = export_of(made_up_orders(len(invoices) * ROWS_FOR_EACH))
    with stage.server() as server:
        user = server.user()
        run(server, user, invoices[:1], export)
        turns = [partial(run, server, user, invoices, export), partial(plumber, invoices)]
        ours, theirs = interleave(stage.rounds(3), turns)
    read = [each for outcome in ours for each in outcome.documents if each["read_from"]]
    require(len(read) == len(invoices) * len(ours), "a plain invoice was not read")
    return beside(f"a month of {len(invoices)} plain invoices", ours, "pdfplumber", theirs)


def measure(stage: Stage) -> Iterator[Finding]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    yield from of_small_invoices(stage)
    yield of_plain_invoices(stage)
