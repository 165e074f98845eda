"""The auto profile from end to end: a real server, the confined child, and the command."""

import csv
import io
import json
from contextlib import closing
from decimal import Decimal

import pytest
from click.testing import CliRunner
from reportlab.pdfgen.canvas import Canvas

from tests.servers import ROOT, refusal
from tests.supervisor.tasks.bench import Bench
from tympan.board import cli
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import TOTAL_OUTPUT_LIMIT, Request

SAMPLES = [ROOT / "static/samples" / name for name in ("invoice.pdf", "order.csv")]
PENS = [("PEN-01", "Fountain pen", 3, "1.50", "4.50"), ("INK-02", "Blue ink", 20, "2.77", "55.40")]


def invoice(lines, per_page=50):
    """Each line is a SKU, a description, a quantity, a price and an amount."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)

    def draw(y, sku, description, *figures):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(50, y, sku)
        canvas.drawString(140, y, description)
        for x, figure in zip((390, 460, 540), figures, strict=True):
            canvas.drawRightString(x, y, str(figure))

    canvas.drawString(50, 800, "Invoice")
    for at, line in enumerate(lines):
        if at % per_page == 0:
            if at:
                canvas.showPage()
            draw(y := 770, "SKU", "Description", "Quantity", "Unit price", "Amount")
        draw(y := y - 13, *line)
    draw(y - 26, "", "", "", "Total EUR", sum(Decimal(line[-1]) for line in lines))
    canvas.save()
    return file.getvalue()


def order(lines, header=("SKU", "Description", "Quantity", "Unit price", "Line total")):
    file = io.StringIO()
    csv.writer(file).writerows([header, *lines])
    return file.getvalue().encode()


@pytest.fixture
def command(ada, tmp_path):
    def run(*sources):
        paths = [tmp_path / "invoice.pdf", tmp_path / "order.csv"]
        for path, data in zip(paths, sources, strict=True):
            path.write_bytes(data)
        env = {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": ada.token}
        return CliRunner().invoke(
            cli.tympan, ["compare", *map(str, paths)], env=env, catch_exceptions=False
        )

    return run


def test_the_sample_pair_is_read_by_default(ada):
    found = ada.compare(*(path.read_bytes() for path in SAMPLES)).json()
    assert (found["profile"], found["verdict"]) == ("auto", "discrepancies")
    assert found["summary"] == {"overbilled": "112.00", "not_billed": "20.40"}
    assert [finding["code"] for finding in found["findings"]] == ["unordered_charge"]
    assert (found["invoice"]["currency"], found["order"]["numbers"]) == ("EUR", ["PO-10482"])
    assert len({row["status"] for row in found["rows"]}) == 4


def test_the_strict_wording_gives_the_same_rows_in_both_profiles(ada):
    pair = [path.with_name(f"strict-{path.name}").read_bytes() for path in SAMPLES]
    auto, strict = (ada.compare(*pair, profile=name).json() for name in ("auto", "strict"))
    for row in auto["rows"]:  # Take away what only the auto profile adds.
        row.pop("overbilled", None), row.pop("not_billed", None)
        for cite in row["invoice"]["cites"] if row["invoice"] else ():
            del cite["position"]
    assert (auto["rows"], auto["summary"]) == (strict["rows"], strict["summary"])
    assert "checks" not in strict
    assert (auto["checks"]["lines"], auto["checks"]["totals"]) == ("not_checked", "not_checked")


def test_the_terminal_gives_verdict_money_findings_and_then_the_rows(command):
    done = command(*(path.read_bytes() for path in SAMPLES))
    parts = ["differs", "Overbilled: 112.00 EUR", "18.00 for “Freight”", "12 * 28.50 = 342.00"]
    places = [done.stdout.index(part) for part in [*parts, "dense black", "PAPER-A4-90G"]]
    assert (done.exit_code, places) == (1, sorted(places))


def test_only_a_match_exits_with_0(command):
    assert command(invoice(PENS), order(PENS)).exit_code == 0
    done = command(invoice(PENS), order([*PENS, ("PAD", "Pad", 1, "2.00", "2.00")]))
    assert (done.exit_code, "bills part of the order" in done.stdout) == (1, True)
    header = ("SKU", "Description", "Quantity", "Unit price (USD)", "Line total")
    done = command(invoice(PENS), order(PENS, header))
    assert (done.exit_code, "not known" in done.stdout) == (1, True)


def test_text_stays_text_in_the_terminal(command):
    texts = ["=1+1", "<b>", "a|b", "[bold]x[/]", ":smile:"]
    done = command(invoice(PENS), order([(text, "Thing", 1, "1.00", "1.00") for text in texts]))
    assert [text for text in texts if text not in done.stdout] == []


def test_an_unproven_invoice_is_refused_with_its_findings_and_rows(ada, command):
    pair = invoice([PENS[0], (*PENS[1][:-1], "57.40")]), order(PENS)
    response = ada.compare(*pair)
    assert refusal(response) == (422, "invoice_unproven")
    assert [row["amount"] for row in response.json()["unproven_rows"]] == ["4.50", "57.40"]
    done = command(*pair)
    assert done.exit_code == 2
    assert response.json()["findings"][0]["message"] in done.stdout
    assert [row[0] for row in done.stdout.splitlines() if " 2.77 " in row][-1] == "!"
    assert "Fountain pen" in done.stdout


def test_an_order_is_chosen_by_number_or_the_choices_are_listed(ada, command):
    header = ("Order number", "SKU", "Description", "Quantity", "Unit price", "Line total")
    rows = [(number, *line) for number in ("PO-71", "PO-72") for line in PENS]
    pair = invoice(PENS), order(rows, header)
    done = command(*pair)
    assert (done.exit_code, "[order_not_found]" in done.stderr) == (2, True)
    assert "--order-number:" in done.stdout
    assert "PO-71 2 59.90 PO-72 2 59.90" in " ".join(done.stdout.split())
    found = ada.compare(*pair, order_number="PO-72").json()
    assert (found["verdict"], found["rows"][0]["order"]["cites"]) == ("match", [{"row": 4}])


def test_too_many_keys_and_too_many_digits_are_refusals(ada):
    def reason(lines):
        response = ada.compare(invoice(PENS), order(lines, ("SKU", "Quantity", "Unit price")))
        assert refusal(response) == (422, "limit_exceeded")
        return response.json()["reason"]

    assert reason([(f"S-{n}", 1, "1.00") for n in range(4999)]) == "too_many_skus"
    assert reason([("A", "9" * 14, "9" * 13 + ".99"), ("A", "0.00001", "0.00001")]) == (
        "too_many_digits"
    )


def test_previews_are_made_on_request_with_the_discrepancies_first():
    lines = [(f"S-{n}", f"Part {n}", n + 2, "1.50", Decimal("1.50") * (n + 2)) for n in range(6)]
    pair = invoice(lines, per_page=2), order(lines[:-1])
    assert len(compare(Request("job", "auto"), *pair).outputs) == 4
    outputs = compare(Request("job", "auto", previews=True), *pair).outputs
    assert list(outputs)[4:] == ["page-3.png", "page-1.png", "page-2.png"]
    assert json.loads(outputs.pop("manifest.json"))["outputs"].keys() == outputs.keys()


def test_previews_give_way_when_the_reading_has_taken_the_time(monkeypatch):
    monkeypatch.setattr("tympan.supervisor.parser.comparison.PREVIEWS_BEGIN_BY_CPU_SECONDS", 0)
    done = compare(Request("job", "auto", previews=True), invoice(PENS), order(PENS))
    assert (done.verdict, len(done.outputs)) == ("match", 4)


def largest_pair(per_page):
    """100 pages, and an order of 20,000 rows less the last, which is one of the dearest item."""
    count = 100 * per_page
    prices = [Decimal(101 + n) / 100 + Decimal("0.00") for n in range(count)]
    items = [(f"S-{n:05}", f"Spare part, pattern {n}", price) for n, price in enumerate(prices)]
    each = 20_000 // count
    billed = [(sku, name, each, price, each * price) for sku, name, price in items]
    ordered = [(sku, name, 1, price, price) for sku, name, price in items] * each
    return invoice(billed, per_page), order(ordered[:-1])


@pytest.mark.slow
def test_100_pages_against_20_000_rows_fit_the_childs_limits(ada):
    response = ada.compare(*largest_pair(per_page=20), previews=True)
    found = response.raise_for_status().json()
    assert found["summary"] == {"overbilled": "21.00", "not_billed": "0.00"}
    assert (len(found["rows"]), found["invoice"]["lines"][-1]["page"]) == (2000, 100)


@pytest.mark.slow
async def test_the_most_lines_fit_the_childs_memory_and_output(tmp_path):
    # How much CPU they take depends on the machine, so that one limit is raised.
    sources = largest_pair(per_page=50)
    with closing(Bench(tmp_path)) as bench:
        async with bench.hosting(real=True, cpu_seconds=30), bench.launch() as parser:
            done = await bench.compare(parser, Request("job", "auto", previews=True), *sources)
    found = json.loads(done.files["result.json"])
    assert found["summary"] == {"overbilled": "51.00", "not_billed": "0.00"}
    assert (len(found["rows"]), found["invoice"]["lines"][-1]["page"]) == (5000, 100)
    assert sum(map(len, done.files.values())) <= TOTAL_OUTPUT_LIMIT
