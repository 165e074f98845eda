"""A month-end run of 1,000 small invoices against 20,000 order rows, beside pdfplumber."""

import csv
import io
import json
import logging
import random
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

import psutil

from tests.servers import Client, Server

from .compare import tables_of
from .findings import Finding, require, spread
from .stage import Stage, interleave

INVOICES, ROWS_FOR_EACH = 1000, 20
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


def run(server: Server, user: Client, invoices: list[bytes], export: bytes) -> tuple[float, float]:
    """The seconds from the first byte sent to the whole result, and the server's peak MiB."""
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
    counts, disputed = json.loads(reply.content)["counts"], len(invoices[::10])
    is_right = (counts["dispute"], counts["pay"]) == (disputed, len(invoices) - disputed)
    require(is_right, f"the run decided otherwise: {counts}")
    return seconds, max(sizes) / 2**20


def measure(stage: Stage) -> Iterator[Finding]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    many = INVOICES // 20 if stage.quick else INVOICES
    few, orders = many // 10, made_up_orders(many * ROWS_FOR_EACH)
    with stage.server() as server:
        user, billed = server.user(), orders[:: len(orders) // many]
        invoices = [invoice_for(order, at, user) for at, order in enumerate(billed)]
    months = {n: (invoices[:n], export_of(orders[: len(orders) * n // many])) for n in (few, many)}

    def plumber() -> tuple[float, float]:
        start = time.perf_counter()
        for invoice in invoices:
            tables_of(invoice)
        return time.perf_counter() - start, 0

    with stage.server() as server:
        user = server.user()
        _, peak_of_few = run(server, user, *months[few])
        turns = [lambda n=n: run(server, user, *months[n]) for n in (few, many)]
        small, large, theirs = interleave(stage.rounds(3), [*turns, plumber])
    growth = max(peak for _, peak in large) - peak_of_few
    small, large, theirs = ([seconds for seconds, _ in each] for each in (small, large, theirs))
    name = f"a month of {many:,} invoices and {many * ROWS_FOR_EACH:,} order rows"
    beside = f"pdfplumber: {spread(theirs, 's')}"
    ratio, peer = median(large) / median(theirs), "pdfplumber, on a month"
    yield Finding(name, spread(large, "s"), beside, ratio, 1, peer=peer)
    beside = f"a tenth of both: {spread(small, 's')}"
    yield Finding(
        "that month's growth in time", spread(large, "s"), beside, median(large) / median(small), 11
    )
    ours, beside = f"{peak_of_few + growth:,.0f} MiB", f"a tenth of both: {peak_of_few:,.0f} MiB"
    yield Finding(
        "that month's growth in the server's memory",
        ours,
        beside,
        max(growth, 0),
        MOST_GROWTH_MIB,
        "MiB",
    )
