import json

import pytest

from tests.servers import ROOT
from tests.supervisor.month.runs import decided, reading_of, run

MONTH = ROOT / "tests/documents/month"
EXPECTED = json.loads((MONTH / "expected.json").read_bytes())


@pytest.fixture(scope="module")
def readings():
    return {path.name: reading_of(path.read_bytes()) for path in (MONTH / "inbox").iterdir()}


def without_received(export):
    return export.replace(b"Order Lines/Received Qty", b"Order Lines/Sequence")


@pytest.mark.parametrize("form", ["csv", "xlsx", "separate receipts"])
def test_the_month_comes_out_as_expected(readings, form):
    sheets = {"orders": (MONTH / f"orders.{'xlsx' if form == 'xlsx' else 'csv'}").read_bytes()}
    if form == "separate receipts":
        receipts = (MONTH / "receipts.csv").read_bytes()
        sheets = {"orders": without_received(sheets["orders"]), "receipts": receipts}
    found = {name: [] for name in EXPECTED}
    for each in decided(readings, sheets, price_tolerance="2").result["documents"]:
        wanted = EXPECTED[each["file"]][each["position"] - 1]
        found[each["file"]].append({name: each[name] for name in wanted})
    assert found == EXPECTED


def test_the_control_totals_of_the_month(readings):
    sheets = {"orders": (MONTH / "orders.csv").read_bytes()}
    result = decided(readings, sheets, price_tolerance="2").result
    assert (result["counts"]["files"], result["counts"]["documents"]) == (24, 25)
    sums = {"billed": "11584.09", "payable": "6906.49", "withheld": "4677.60"}
    assert result["totals"] == {"EUR": {"documents": 23, **sums, "at_stake": "2709.50"}}
    assert [note["documents"] for note in result["supplier_notes"]] == [[4, 6], [22], [24], [13]]


def test_the_sample_month_shows_every_decision():
    folder = ROOT / "static/samples/month"
    documents = {path.name: path.read_bytes() for path in (folder / "inbox").iterdir()}
    found = run(documents, (folder / "orders.csv").read_bytes(), price_tolerance="2")
    assert found.decisions == {
        "bodkin-877.pdf": "hold",
        "bodkin-881.pdf": "pay",
        "deckle-3101.pdf": "pay",
        "deckle-3118.pdf": "dispute",
        "deckle-3140.pdf": "check",
        "quoin-0502.pdf": "pay",
        "quoin-0502_again.pdf": "duplicate",
        "quoin-0519.pdf": "pay",
        "quoin-credit-31.pdf": "credit",
    }
    assert found["deckle-3118.pdf"]["reasons"][0]["cite"]["box"]
