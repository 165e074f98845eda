"""A comparison's result, or its refusal, for a person at a terminal."""

import textwrap
from typing import Any

from rich.table import Table
from rich.text import Text

from .common import plain
from .tables import add_row, make_table, show

VERDICTS = {
    "match": ("The invoice matches the order.", "bold green"),
    "partial": ("The invoice bills part of the order, at the right prices.", "bold yellow"),
    "discrepancies": ("The invoice differs from the order.", "bold red"),
}
STATUSES = {
    "match": "match",
    "different": "differs",
    "only_in_invoice": "not ordered",
    "only_in_order": "not billed",
}
MATCHED_BY = {"sku_in_text": "SKU in text", "description": "description", "amount": "amount"}
MOST_CITES, LONGEST_DESCRIPTION = 8, 60


def show_result(result: dict[str, Any]) -> None:
    invoice = result["invoice"]
    notes = [f"! {finding['message']}" for finding in result["findings"]]
    notes += [
        f"Discount on the whole invoice: {each['description']}, {each['amount']} ({_place(each)})."
        for each in invoice.get("discounts", ())
    ]
    verdict = Text(*VERDICTS[result["verdict"]])
    show(verdict, *map(_text, [_money(result), *notes]), "", _rows(result))
    if hints := [f"{row['key']}: {row['hint']}" for row in result["rows"] if row["hint"]]:
        show("", *map(_text, hints))


def show_refusal(problem: dict[str, Any]) -> None:
    """What a refusal carries besides its one sentence, which is the command's error."""
    if findings := problem.get("findings"):
        show(*(_text(f"! {finding['message']}") for finding in findings), "")
    if lines := problem.get("unproven_rows"):
        faulty = {(finding.get("page"), finding.get("ordinal")) for finding in findings or ()}
        show("The rows as read, which are not proven:", _unproven(lines, faulty), "")
    if omitted := problem.get("unproven_rows_omitted"):
        show(f"{omitted} more rows were read.", "")
    if choices := problem.get("choices"):
        show("Choose an order with --order-number:", *(_text(f"  {each}") for each in choices), "")


def _text(sentence: str) -> Text:
    """Given a mere string, the console would turn `:smile:` into a picture."""
    return Text(plain(sentence))


def _money(result: dict[str, Any]) -> str:
    summary, currency = result["summary"], result["invoice"]["currency"]
    if summary["overbilled"] is None:
        return "The money at stake is not known."
    unit = f" {currency}" if currency else ""
    return f"Overbilled: {summary['overbilled']}{unit}. Not billed: {summary['not_billed']}{unit}."


def _rows(result: dict[str, Any]) -> Table:
    described = {_place(line): line["description"] for line in result["invoice"]["lines"]}
    table = make_table("Item", "Status", "Invoice", "Order", "Delta", right=("Delta",))
    for row in sorted(result["rows"], key=lambda row: row["status"] == "match"):
        description = row["invoice"] and described.get(_place(row["invoice"]["cites"][0]))
        sides = _side(row["invoice"]), _side(row["order"])
        cells = (_item(row["key"], description), _status(row), *sides, row["delta"])
        add_row(table, *cells, style="dim" if row["status"] == "match" else None)
    return table


def _unproven(lines: list[dict[str, Any]], faulty: set[tuple[Any, Any]]) -> Table:
    figures = ("Quantity", "Price", "Amount")
    table = make_table("", "Place", "Item", *figures, right=figures)
    for line in lines:
        at_fault = (line["page"], line["ordinal"]) in faulty
        cells = (_place(line), _item(line["sku"], line["description"]))
        read = (line["qty"], line["unit_price"], line["amount"])
        add_row(table, "!" if at_fault else "", *cells, *read, style="red" if at_fault else None)
    return table


def _item(key: str | None, description: str | None) -> str:
    """A SKU with what it stands for, or a description alone."""
    description = " ".join((description or "").split())
    if key and key.casefold() == description.casefold():
        description = ""
    if len(description) > LONGEST_DESCRIPTION:
        description = description[:LONGEST_DESCRIPTION] + "…"
    return "\n".join([*textwrap.wrap(key or "", LONGEST_DESCRIPTION), description]).strip()


def _status(row: dict[str, Any]) -> str:
    parts = [STATUSES[row["status"]]]
    if row["differences"]:
        parts.append(", ".join(row["differences"]).replace("unit_", ""))
    if row["matched_by"] in MATCHED_BY:
        parts.append(f"by {MATCHED_BY[row['matched_by']]}")
    return "\n".join(parts)


def _side(side: dict[str, Any] | None) -> str:
    if side is None:
        return "-"
    formula, total, cites = side["formula"], side["total"], side["cites"]
    places = "; ".join(map(_place, cites[:MOST_CITES]))
    if len(cites) > MOST_CITES:
        formula = f"{len(cites)} lines" + (f", {side['qty']} in all" if side["qty"] else "")
        places += f"; and {len(cites) - MOST_CITES} more"
    return f"{total}\n{places}" if formula == total else f"{formula} = {total}\n{places}"


def _place(cite: dict[str, Any]) -> str:
    return f"row {cite['row']}" if "row" in cite else f"page {cite['page']}, line {cite['ordinal']}"
