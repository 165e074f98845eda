"""What the auto profile writes: its order, its text and its size."""

import csv
import io
import json
import shlex
from datetime import date
from decimal import Decimal

import pytest
from markdown_it import MarkdownIt

from tests.supervisor.parser.auto.joined import adjustment, cited, line, outputs, result
from tympan.board.cli.result_table import show_refusal, show_result
from tympan.board.client import Comparison
from tympan.board.client._replies import parse
from tympan.board.web.contract.result import ComparisonResult
from tympan.supervisor.parser.fitting import fitted_refusal
from tympan.supervisor.parser.messages import OUTPUT_LIMITS, TOTAL_OUTPUT_LIMIT, Refused
from tympan.supervisor.parser.model import Finding, Header, Totals
from tympan.supervisor.tasks import wire


def report(*sources, **invoice):
    return outputs(*sources, **invoice)["report.md"].decode()


def test_the_report_gives_verdict_money_findings_and_then_each_discrepancy():
    text = report(
        [line(None, 3, "1.50", "4.50", name="Pen P-1"), line("0017"), line("OK")],
        [line("P-1", 2, "1.50", name="Pen"), line("17"), line("OK")],
        {"numbers": ("PO-7",), "ignored_columns": ("Buyer",)},
        currency="EUR",
        charges=(adjustment("Freight", "9.00"),),
        discounts=(adjustment("Rabatt", "-0.50"),),
    )
    parts = [
        "# Discrepancies",
        "Overbilled: 11.50 EUR",
        "not billed: 1.00 EUR",
        "charges 9.00 for `Freight` (page 2)",
        "`Rabatt`: -0.50 (page 2)",
        "| `P-1` `Pen` | Differs in quantity, total (paired by the SKU in its text) "
        "| 3 * 1.50 = 4.50 (page 1, item 1) | 2 * 1.50 = 3.00 (row 2) | +1.50 |",
        "the order's `17` (row 3)",
        "| `OK` | Matches |",
        "Order number: `PO-7`",
        "Columns not used: `Buyer`",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_the_report_says_partial_and_puts_no_sum_on_a_conflict():
    sources = [line("A", 1)], [line("A", 3)]
    assert report(*sources).startswith("# Partial")
    text = report(*sources, {"currency": "EUR"}, currency="USD")
    assert "Overbilled: not known" in text
    assert "2.00" not in text


@pytest.mark.parametrize("text", ["=1+1", "<b>1", "a|b", "`a", "[a](b)", "a”<b>“", "*a* a@b.co"])
def test_text_stays_text_wherever_it_stands(text):
    files = outputs(
        [line(text, name=text), line(name=f"{text}!")],
        [line(f"{text}.", name=text)],
        {"numbers": (text,), "ignored_columns": (text,)},
        charges=(adjustment(f"{text} fee", 1),),
        discounts=(adjustment(f"{text} off", -1),),
    )
    found = json.loads(files["result.json"])
    assert (found["rows"][0]["key"], found["invoice"]["lines"][0]["description"]) == (text, text)
    assert found["rows"][0]["hint"]
    keys = [row[0] for row in csv.reader(io.StringIO(files["comparison.csv"].decode()))]
    assert keys[1] == (f"'{text}" if text.startswith("=") else text)
    tokens = MarkdownIt("commonmark").enable("table").parse(files["report.md"].decode())
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text", "code_inline", "strong_open", "strong_close"}
    assert text in [part.content for part in parts if part.type == "code_inline"]
    assert not any(text in part.content for part in parts if part.type == "text")
    assert sum(part.content == "+1.00" for part in parts) == 2  # No cell was pushed out of its row.


def test_a_line_is_given_as_printed_with_its_box():
    billed = line("A", "2.500", "1.5", "3.75", name="Rope", box=(56.04, 310.2, 540.0, 322.0))
    assert result([billed], [])["invoice"]["lines"] == [
        {"sku": "A", "description": "Rope", "qty": "2.500", "unit_price": "1.5", "amount": "3.75"}
        | {"page": 1, "ordinal": 3, "position": 1, "box": [56.0, 310.2, 540.0, 322.0]}
    ]


def test_the_most_keys_fit_by_shortening_text_and_nothing_else():
    names = [f"Część {n} " + "żółty długi opis " * 30 for n in range(5000)]
    billed = [line(None, 5, "1234.56", "6172.80", name=name, box=(1, 2, 3, 4)) for name in names]
    files = outputs(billed, [line(None, 1, "1234.56", name=name) for name in names] * 4)
    limits = OUTPUT_LIMITS["auto"]
    assert all(len(data) <= limits[name] for name, data in files.items())
    assert sum(map(len, files.values())) + limits["manifest.json"] <= TOTAL_OUTPUT_LIMIT
    found = json.loads(files["result.json"])
    assert found["summary"]["overbilled"] == "6172800.00"
    assert sum(len(row["order"]["cites"]) for row in found["rows"]) == 20_000
    assert found["rows"][-1]["key"].startswith("Część 4999 żółty")
    assert found["rows"][-1]["key"].endswith("…")
    assert b"more discrepancies" in files["report.md"]


def test_a_key_with_very_many_lines_or_findings_still_has_its_place_in_the_report():
    charges = tuple(adjustment(f"Fee {n}", 1) for n in range(3000))
    text = report([line("A", 7)], [line("A")] * 20_000, charges=charges)
    assert "20000 lines, 20000 in all = 20000.00 (row 2; " in text
    assert "`result.json` holds 51 more" in text
    assert "Overbilled: 3000.00" in text


@pytest.mark.parametrize(("count", "omits"), [(3, False), (4000, False), (30_000, True)])
def test_a_refusal_with_its_rows_always_reaches_the_server(count, omits):
    row = {"description": "long " * 200, "qty": "1", "page": 1}
    extra = {"findings": [{"message": "wrong"}] * count, "unproven_rows": [row] * count}
    [sent] = wire.encode(fitted_refusal(Refused("invoice_unproven", "No.", extra)))
    heard = wire.decode_reply(sent).extra
    assert len(heard["unproven_rows"]) + heard.get("unproven_rows_omitted", 0) == count
    assert ("unproven_rows_omitted" in heard) == omits
    assert (heard["unproven_rows"][0] == row | {"position": 1}) == (count == 3)


def full_outputs():
    header = Header(
        type=cited("invoice"),
        number=cited("2041"),
        date=cited(date(2026, 11, 3)),
        supplier=cited("Fjord *Fittings* AS"),
        iban=cited("NO9386011117947"),
    )
    due, earlier = cited(Decimal("900.00")), cited(Decimal("55.00"))
    totals = Totals("failed", amount_due=due, earlier_balance=earlier, of_unrounded_lines=True)
    unexplained = Finding("unexplained_amount", "Nothing explains it.", Decimal(8), cite=due.cite)
    return outputs(
        [line("A", 1, 5), line("A", 1, 6, rounded_price=True), line("it's=017")],
        [line("A", 2, 5), line("it's=17")],
        currency="EUR",
        total=Decimal(12),
        header=header,
        totals=totals,
        findings=(unexplained,),
        charges=(adjustment("=Markup", "9.00"),),
    )


def test_the_result_cites_each_member_that_it_knows_and_fits_the_contract_and_the_client():
    found = json.loads(full_outputs()["result.json"])
    invoice = found["invoice"]
    assert (invoice["date"], invoice["due_date"], invoice["tax"]) == ("2026-11-03", None, None)
    known = {"type", "number", "date", "supplier", "iban", "amount_due", "earlier_balance"}
    assert invoice["cites"] == {
        name: {"page": 1, "ordinal": 1, "box": [1, 2, 3, 4]} for name in known
    }
    assert (found["findings"][0]["amount"], found["findings"][0]["box"]) == ("8.00", [1, 2, 3, 4])
    described = ComparisonResult.model_validate(found)
    assert described.model_dump(mode="json", exclude_unset=True) == found
    read = parse(Comparison, found | {"job": "1"}).invoice
    assert (read.amount_due, read.date) == (900, date(2026, 11, 3))


def test_the_report_and_the_terminal_say_whom_to_pay_and_what_was_checked(capsys):
    files = full_outputs()
    show_result(json.loads(files["result.json"]))
    terminal = capsys.readouterr().out
    for text in (files["report.md"].decode().replace("`", ""), " ".join(terminal.split())):
        for part in (
            "Supplier: Fjord *Fittings* AS",
            "Amount due: 900.00 EUR",
            "(not in the amount due): 55.00 EUR",
            "NO9386011117947",
            "Lines: each line's arithmetic holds",
            "Totals: the file asks for money",
            "Tax: the invoice prints no tax with a rate",
            "rounded unit price for item 2",
            "rounded sum of its unrounded lines",
            "page 1, item 3",
        ):
            assert part in text
        assert ", line " not in text
    assert "page 1, item 2, which differs; page 1, item 1)" in files["report.md"].decode()
    flag = next(row for row in terminal.splitlines() if "--same-item" in row)
    assert shlex.split(flag)[-2:] == ["--same-item", r"it's\=017=it's=17"]


def test_every_other_sum_at_stake_has_a_row_after_the_items():
    table = list(csv.DictReader(io.StringIO(full_outputs()["comparison.csv"].decode())))
    assert [
        (row["key"], row["status"], row["delta"], row["invoice_page"]) for row in table[3:]
    ] == [
        ("unexplained_amount", "unexplained_amount", "8.00", "1"),
        ("'=Markup", "unordered_charge", "9.00", "2"),
    ]


def test_the_terminal_shows_what_a_refusal_offers(capsys):
    order = {"number": "PO-1", "supplier": "Birch", "lines": 3, "total": "9.50", "currency": "EUR"}
    show_refusal({"orders": [order], "choices": ["PO-1"], "headings": ["Menge"], "cause": "layout"})
    text = " ".join(capsys.readouterr().out.split())
    for part in ("PO-1 Birch 3 9.50 EUR", "Menge", "--column ROLE=HEADING", "could not read"):
        assert part in text
