"""The four outputs: their exact shape, their arithmetic and their limits."""

import csv
import decimal
import hashlib
import io
import json
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.pairs import strict_csv, strict_pdf
from tests.supervisor.parser.outcomes import INVOICE, ORDER, REQUEST, cause, outputs, result
from tests.supervisor.parser.pdf_kinds import ACCEPTED, UNSUPPORTED, plain
from tympan.supervisor.parser import model
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.matching import match
from tympan.supervisor.parser.messages import OUTPUT_LIMITS
from tympan.supervisor.parser.outputs import comparison_csv, fingerprint
from tympan.supervisor.parser.report import report_md

ROOT = Path(__file__).parents[3]
LIMITS = OUTPUT_LIMITS["strict"]
BILLED = [("PEN", 3, "1.50"), ("SWAP", 2, "5.00"), ("LESS", 1, "0.10"), ("FEE", 1, "7.00")]
ORDERED = [("GONE", 4, "2.00"), ("LESS", 3, "0.10"), ("SWAP", 5, "2.00"), ("PEN", 2, "1.50")]
PAIR = strict_pdf(BILLED), strict_csv(ORDERED)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_the_result_has_exactly_its_documented_members():
    invoice, order = strict_pdf(BILLED[:1]), strict_csv(ORDERED[-1:])
    line = {"sku": "PEN", "description": None, "qty": "3", "unit_price": "1.50", "amount": None}
    cite = {"page": 1, "ordinal": 3}
    billed = {"qty": "3", "unit_price": "1.50", "total": "4.50", "formula": "3 * 1.50"}
    ordered = {"qty": "2", "unit_price": "1.50", "total": "3.00", "formula": "2 * 1.50"}
    assert result(invoice, order) == {
        "verdict": "discrepancies",
        "profile": "strict",
        "learning": "no_learning",
        "summary": {"overbilled": "1.50", "not_billed": "0.00"},
        "findings": [],
        "invoice": {
            "sha256": sha256(invoice),
            "currency": "USD",
            "tax_basis": None,
            "total": None,
            "charges": [],
            "lines": [line | cite],
        },
        "order": {
            "sha256": sha256(order),
            "currency": None,
            "tax_basis": None,
            "numbers": [],
            "ignored_columns": [],
        },
        "rows": [
            {
                "key": "PEN",
                "matched_by": "sku",
                "status": "different",
                "differences": ["qty", "total"],
                "invoice": billed | {"cites": [cite]},
                "order": ordered | {"cites": [{"row": 2}]},
                "delta": "1.50",
                "hint": None,
            }
        ],
    }


def test_the_csv_leaves_what_is_missing_empty_and_a_negative_delta_a_number():
    assert outputs(*PAIR)["comparison.csv"].decode().splitlines() == [
        "key,status,invoice_qty,invoice_unit_price,invoice_total,order_qty,order_unit_price,"
        "order_total,delta,invoice_page,invoice_ordinal,order_row",
        "PEN,different,3,1.50,4.50,2,1.50,3.00,1.50,1,3,5",
        "SWAP,different,2,5.00,10.00,5,2.00,10.00,0.00,1,4,4",
        "LESS,different,1,0.10,0.10,3,0.10,0.30,-0.20,1,5,3",
        "FEE,only_in_invoice,1,7.00,7.00,,,,,1,6,",
        "GONE,only_in_order,,,,4,2.00,8.00,,,,2",
    ]


def test_the_report_gives_the_verdict_and_the_money_first():
    report = outputs(*PAIR)["report.md"].decode()
    title, _, overbilled, not_billed = report.splitlines()[:4]
    assert title.startswith("# Discrepancies")
    assert "Overbilled: 8.50 USD" in overbilled
    assert "not billed: 8.20 USD" in not_billed
    assert re.findall(r"^\| `(\w+)`", report, re.M) == ["GONE", "FEE", "PEN", "LESS", "SWAP"]
    assert "| 3 * 1.50 = 4.50 (page 1, line 3) | 2 * 1.50 = 3.00 (row 5) | +1.50 |" in report
    assert all(sha256(source) in report for source in PAIR)
    assert "no_learning" in report
    assert outputs()["report.md"].startswith(b"# Match")


def test_the_manifest_binds_the_outputs_to_the_sources():
    def described(files):
        return {name: {"sha256": sha256(data), "length": len(data)} for name, data in files.items()}

    files = outputs()
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest.pop("parser")["pypdf"] == "6.19.0"
    assert manifest == {
        "job": "job-1",
        "type": "document_invoice_compare_v1",
        "capability": "work.document-compare.v1",
        "operation": "compare-line-totals-by-sku",
        "profile": "strict",
        "learning": "no_learning",
        "sources": described({"invoice": INVOICE, "order": ORDER}),
        "outputs": described(files),
    }


def test_the_largest_figures_are_exact_whatever_the_callers_precision():
    invoice, order = [("A", 1_000_000, "9999999.99")], [("A", 999_999, "9999999.99")]
    with decimal.localcontext(prec=3):
        [row] = result(strict_pdf(invoice), strict_csv(order))["rows"]
    assert row["invoice"]["total"] == "9999999990000.00"
    assert row["order"]["total"] == "9999989990000.01"
    assert row["delta"] == "9999999.99"


def test_the_longest_pair_fits_and_the_report_counts_what_it_leaves_out():
    skus = [f"{n:032}" for n in range(1000)]
    invoice = strict_pdf([(sku, 999_999, "9999999.98") for sku in skus])
    files = outputs(invoice, strict_csv([(sku, 1_000_000, "9999999.99") for sku in skus]))

    assert all(len(files[name]) <= limit for name, limit in LIMITS.items())
    assert json.loads(files["result.json"])["summary"]["not_billed"] == "10009999980.00"
    assert len(files["comparison.csv"].splitlines()) == 1001
    report = files["report.md"].decode()
    [more] = re.findall(r"`comparison.csv` holds (\d+) more discrepancies", report)
    assert 0 < int(more) == 1000 - report.count("| Differs in")
    assert len(files["report.md"]) > LIMITS["report.md"] - 300
    assert sha256(invoice) in report


def test_matches_never_push_a_discrepancy_out_of_the_report():
    lines = [(f"{n:032}", 1, "1.00") for n in range(999)]
    report = outputs(strict_pdf([*lines, ("LAST", 1, "0.01")]), strict_csv(lines))["report.md"]
    assert b"| `LAST` | Not ordered |" in report
    assert b" more discrepanc" not in report


def test_an_output_is_never_cut_to_fit(monkeypatch):
    monkeypatch.setitem(LIMITS, "comparison.csv", 200)
    assert cause() == ("limit_exceeded", "output_too_large")


def test_an_unknown_profile_is_refused():
    assert compare(replace(REQUEST, profile="lax"), INVOICE, ORDER).code == "invalid_request"


def comparison_with_key(key):
    line = model.Line(key, Decimal(1), Decimal("1.00"), model.PageCite(1, 3))
    invoice, order = model.Invoice((line,)), model.Order(())
    sources = {"invoice": fingerprint(b""), "order": fingerprint(b"")}
    return model.Comparison("strict", sources, invoice, order, match(invoice, order))


@pytest.mark.parametrize("key", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", '=1,"2"'])
def test_no_text_starts_a_formula(key):
    text = comparison_csv(comparison_with_key(key)).decode()
    assert list(csv.reader(io.StringIO(text, newline="")))[1][:2] == [f"'{key}", "only_in_invoice"]


@pytest.mark.parametrize(
    "key", ["A._B_.", "<b>", "a|b", "a\\|b", "`a``", "[a](b)", "&amp;", "a\n# b", "a\\"]
)
def test_text_stays_text_in_the_report(key):
    report = report_md(comparison_with_key(key), LIMITS["report.md"]).decode()
    tokens = MarkdownIt("commonmark").enable("table").parse(report)
    cells = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[0]] == [
        ("code_inline", key.replace("\n", " "))
    ]
    assert cells[1][0].content == "Not ordered"


def test_the_samples_are_what_their_script_makes_and_differ_in_several_ways(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make-samples", tmp_path], check=True)
    made = {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert made == {name: (ROOT / "static/samples" / name).read_bytes() for name in made}
    found = result(made["strict-invoice.pdf"], made["strict-order.csv"])
    assert found["summary"] == {"overbilled": "94.00", "not_billed": "20.40"}
    assert len({row["status"] for row in found["rows"]}) == 4


def test_after_warming_up_nothing_is_imported_or_opened():
    program = """
import pickle, sys
from tympan.supervisor.parser.comparison import Request, compare, warm_up
pairs = pickle.load(sys.stdin.buffer)
warm_up()
watched = ("import", "open", "socket.__new__", "subprocess.Popen")
sys.addaudithook(lambda event, arguments: event in watched and print(event, arguments[0]))
print(len([compare(Request("job", "strict"), *pair) for pair in pairs]))
"""
    odd = plain(catalog="/Odd#ff#fe <feff00e9> /Odder <fffee900> /Oddest <00410080>")
    pdfs = [odd, *ACCEPTED.values(), *(pdf for kind in UNSUPPORTED.values() for pdf in kind)]
    pairs = [*((pdf, ORDER) for pdf in pdfs), (INVOICE, b"\xff"), (INVOICE, b'"')]
    child = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(pairs), capture_output=True, check=True
    )
    assert (child.stdout.decode(), child.stderr) == (f"{len(pairs)}\n", b"")
