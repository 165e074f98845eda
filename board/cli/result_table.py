"""A comparison's result, or its refusal, for a person at a terminal."""

import shlex
import textwrap
from typing import Any

import click
from rich.table import Table
from rich.text import Text

from ...supervisor.parser.explanations import (
    ONLY_CHECKS_FAIL,
    check_sentences,
    payment_details,
    reading_notes,
    rounding_notes,
)
from ...supervisor.parser.messages import COLUMN_ROLES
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
MATCHED_BY = {
    "sku_in_text": "SKU in text",
    "description": "description",
    "amount": "amount",
    "confirmed": "confirmation",
}
CAUSES = {
    "invoice": "The invoice's own figures disagree.",
    "layout": "Tympan could not read this layout. That does not mean that the invoice is wrong.",
}
MOST_CITES, LONGEST_DESCRIPTION = 8, 60


def show_result(result: dict[str, Any]) -> None:
    findings = [f"! {finding['message']}" for finding in result["findings"]]
    show(_verdict(result), *map(_text, [_money(result), *findings]), "", _rows(result))
    _show_hints(result["rows"])
    if any(finding["code"] == "several_invoices" for finding in result["findings"]):
        show("")
        _show_invoices(result["invoice"].get("available", []))
    details = [f"{label}: {text}" for label, text in payment_details(result["invoice"]).items()]
    checks = []
    for outcome, sentences in check_sentences(result.get("checks", {})).items():
        checks += [outcome, *(f"  {sentence}" for sentence in sentences)]
    for paragraph in filter(None, (_notes(result), checks, details)):
        show("", *map(_text, paragraph))


def show_refusal(problem: dict[str, Any]) -> None:
    """What a refusal carries besides its one sentence, which is the command's error."""
    if cause := CAUSES.get(problem.get("cause", "")):
        show(cause, "")
    if findings := problem.get("findings"):
        show(*(_text(f"! {finding['message']}") for finding in findings), "")
    if lines := problem.get("unproven_rows"):
        faulty = {(finding.get("page"), finding.get("ordinal")) for finding in findings or ()}
        show("The rows as read, which are not proven:", _unproven(lines, faulty), "")
    if omitted := problem.get("unproven_rows_omitted"):
        show(f"{omitted} more rows were read.", "")
    if invoices := problem.get("invoices"):
        _show_invoices(invoices)
        show("")
    if orders := problem.get("orders"):
        show("Choose an order with --order-number:", _orders(orders), "")
    elif choices := problem.get("choices"):
        show("Choose an order with --order-number:", *(_text(f"  {each}") for each in choices), "")
    if headings := problem.get("headings"):
        show("The order file's headings:", *(_text(f"  {each}") for each in headings if each))
        roles = ", ".join(COLUMN_ROLES)
        show(f"Say what a column holds with --column ROLE=HEADING. The roles are {roles}.", "")


def _verdict(result: dict[str, Any]) -> Text:
    sentence, style = VERDICTS[result["verdict"]]
    agree = all(row["status"] == "match" for row in result["rows"])
    if agree and "failed" in result.get("checks", {}).values():
        sentence = f"{ONLY_CHECKS_FAIL.capitalize()}."
    return Text(sentence, style)


def _show_hints(rows: list[dict[str, Any]]) -> None:
    for row in (row for row in rows if row["hint"]):
        show("", _text(f"{row['key']}: {row['hint']}"))
        if row["invoice"] and (confirm := row.get("confirm")):
            keys = confirm["invoice"].replace("=", r"\="), confirm["order"]
            # Not through the console, which would break a long flag across lines.
            click.echo(plain(f"If it is, add: --same-item {shlex.quote('='.join(keys))}"))


def _notes(result: dict[str, Any]) -> list[str]:
    invoice = result["invoice"]
    rounded = [line["position"] for line in invoice["lines"] if line.get("rounded_price")]
    discounts = [
        f"Discount on the whole invoice: {each['description']}, {each['amount']} "
        f"({_place(each, by_item=True)})."
        for each in invoice.get("discounts", ())
    ]
    return [
        *reading_notes(invoice, result.get("checks", {})),
        *discounts,
        *rounding_notes(rounded, invoice.get("total_of_unrounded_lines", False)),
    ]


def _show_invoices(invoices: list[dict[str, Any]]) -> None:
    table = make_table(
        "Invoice", "Supplier", "Orders", "Where", "Amount due", right=("Amount due",)
    )
    for each in invoices:
        due = each["amount_due"] and f"{each['amount_due']} {each['currency'] or ''}".strip()
        where = each["attachment"] or (f"page {each['pages'][0]}" if each["pages"] else "XML")
        names = (each["number"] or f"#{each['position']}", each["supplier"])
        orders = ", ".join(each["order_numbers"])
        add_row(table, *names, orders, where, due if each["readable"] else "not readable")
    show("Choose an invoice with --invoice-number:", table)


def _orders(orders: list[dict[str, Any]]) -> Table:
    table = make_table("Order", "Supplier", "Lines", "Total", right=("Lines", "Total"))
    for order in orders:
        total = order["total"] and f"{order['total']} {order['currency'] or ''}".strip()
        add_row(table, order["number"], order["supplier"], str(order["lines"]), total)
    return table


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
    described = {_spot(line): line["description"] for line in result["invoice"]["lines"]}
    by_item = "checks" in result
    table = make_table("Item", "Status", "Invoice", "Order", "Delta", right=("Delta",))
    for row in sorted(result["rows"], key=lambda row: row["status"] == "match"):
        description = row["invoice"] and described.get(_spot(row["invoice"]["cites"][0]))
        sides = _side(row["invoice"], by_item), _side(row["order"], by_item)
        cells = (_item(row["key"], description), _status(row), *sides, row["delta"])
        add_row(table, *cells, style="dim" if row["status"] == "match" else None)
    return table


def _unproven(lines: list[dict[str, Any]], faulty: set[tuple[Any, Any]]) -> Table:
    figures = ("Quantity", "Price", "Amount")
    table = make_table("", "Place", "Item", *figures, right=figures)
    for line in lines:
        at_fault = _spot(line) in faulty
        cells = (_place(line, by_item=True), _item(line["sku"], line["description"]))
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


def _side(side: dict[str, Any] | None, by_item: bool) -> str:
    if side is None:
        return "-"
    formula, total, cites = side["formula"], side["total"], side["cites"]
    shown = sorted(cites, key=lambda cite: not cite.get("differs"))[:MOST_CITES]
    places = "; ".join(
        _place(cite, by_item) + (" (differs)" if cites[1:] and cite.get("differs") else "")
        for cite in shown
    )
    if len(cites) > MOST_CITES:
        formula = f"{len(cites)} lines" + (f", {side['qty']} in all" if side["qty"] else "")
        places += f"; and {len(cites) - MOST_CITES} more"
    return f"{total}\n{places}" if formula == total else f"{formula} = {total}\n{places}"


def _place(cite: dict[str, Any], by_item: bool) -> str:
    """The strict profile has no positions, and its files have one item on each line of text."""
    if "row" in cite:
        return (f"{cite['sheet']}, " if "sheet" in cite else "") + f"row {cite['row']}"
    part = f"page {cite['page']}" if cite["page"] else "XML"
    if "position" in cite:
        return f"{part}, item {cite['position']}"
    return part + ("" if by_item else f", line {cite['ordinal']}")


def _spot(cite: dict[str, Any]) -> tuple[int, int]:
    return cite["page"], cite["ordinal"]
