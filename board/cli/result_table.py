"""A comparison's result, for a person at a terminal."""

from typing import Any

from rich.text import Text

from .common import plain
from .tables import add_row, make_table, show

VERDICTS = {
    "match": ("The invoice matches the order.", "bold green"),
    "discrepancies": ("The invoice differs from the order.", "bold red"),
}
STATUSES = {
    "match": "match",
    "different": "differs",
    "only_in_invoice": "not ordered",
    "only_in_order": "not billed",
}


def show_result(result: dict[str, Any]) -> None:
    summary, currency = result["summary"], result["invoice"]["currency"]
    unit = f" {currency}" if currency else ""
    money = f"Overbilled: {summary['overbilled']}{unit}. Not billed: {summary['not_billed']}{unit}."
    table = make_table("Item", "Status", "Invoice", "Order", "Delta", right=("Delta",))
    for row in sorted(result["rows"], key=lambda row: row["status"] == "match"):
        status = STATUSES[row["status"]]
        if row["status"] == "different":
            status += "\n" + ", ".join(row["differences"]).replace("unit_", "")
        cells = (row["key"], status, _side(row["invoice"]), _side(row["order"]), row["delta"])
        add_row(table, *cells, style="dim" if row["status"] == "match" else None)
    show(Text(*VERDICTS[result["verdict"]]), plain(money), "", table)


def _side(side: dict[str, Any] | None) -> str:
    if side is None:
        return "-"
    places = (
        f"row {cite['row']}" if "row" in cite else f"page {cite['page']}, line {cite['ordinal']}"
        for cite in side["cites"]
    )
    return f"{side['formula']} = {side['total']}\n{'; '.join(places)}"
