"""`reconciliation.xlsx`, for the person who pays."""

import datetime
import io
from collections.abc import Iterator

from xlsxwriter import Workbook

from ..parser.explanations import CHECKS
from ..parser.money import ZERO, rounded, total_of
from ..parser.result import Json
from .deciding import Month
from .messages import ATTENTION_FIRST, DECISIONS
from .open_orders import OpenItem, OpenOrder
from .sheet_writer import Column, Money, SheetWriter, figures

_COLOURS = {
    "pay": "#D9F0DD",
    "credit": "#DCE9F9",
    "hold": "#FFF2C6",
    "dispute": "#FBD9D6",
    "check": "#FDE3C8",
    "duplicate": "#E4E4E7",
}
_CHECK_NAMES = {name: check.name for name, check in CHECKS.items()}
_CHECK_NAMES |= {"iban": "IBAN", "duplicate": "Duplicate"}


_FILE = [Column("File", 30, "lines"), Column("Decision", 12, "label")]
_FILE += [Column("Supplier", 28), Column("Number", 16)]
_DOCUMENTS = [
    *_FILE,
    *(Column(heading, 13) for heading in ("Date", "Due date", "Currency")),
    *figures("Amount due", "Payable", "Withheld", "At stake"),
    *(Column("IBAN", 30), Column("Orders", 16), Column("Reasons", 80, "lines")),
    *(Column("Overruled", 30, "lines"), Column("Cites", 60), Column("Not checked", 40)),
]
_DIFFERENCES = [
    *_FILE,
    *(Column("Item", 18), Column("Description", 30), Column("Difference", 20)),
    *figures("Billed quantity", "Billed price", "Billed total", "Ordered quantity"),
    *figures("Ordered price", "Left to bill", "Received", "At stake"),
    *(Column("Currency", 13), Column("In the invoice", 20), Column("In the export", 20)),
]
_ORDERS = [
    *(Column("Order", 14), Column("Supplier", 28), Column("Item", 18), Column("Description", 30)),
    *figures("Ordered", "Received", "Billed before", "Passed in this run", "Left to bill"),
    *figures("Received, not billed"),
    Column("Currency", 13),
    *figures("Value left", "Value received, not billed"),
    Column("In the export", 20),
]
_TOTALS = [
    Column("Currency", 36),
    *figures("Billed", "Payable", "Withheld", "Difference", "At stake", "Documents"),
]
_NOTES = [Column("Supplier", 28), Column("Note", 110, "lines")]


def workbook_of(result: Json, month: Month) -> bytes:
    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        # With today's date in it, the same run would give other bytes each time.
        book.set_properties({"created": datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)})
        writer, documents = SheetWriter(book, _COLOURS), sorted(result["documents"], key=_attention)
        wrong_ibans = {entry.id for entry in month.entries if entry.has_invalid_iban}
        writer.table("Documents", _DOCUMENTS, (_document(x, wrong_ibans) for x in documents))
        writer.table("Differences", _DIFFERENCES, _differences(documents))
        writer.table("Orders", _ORDERS, _orders(month))
        writer.table("Control totals", _TOTALS, _totals(result))
        notes = ([each["supplier"], each["text"]] for each in result["supplier_notes"])
        writer.table("Supplier notes", _NOTES, notes)
    return data.getvalue()


def _attention(document: Json) -> tuple[int, int]:
    return ATTENTION_FIRST.index(document["decision"]), document["id"]


def _document(each: Json, wrong_ibans: set[int]) -> list[object]:
    overruled = each["overruled"]
    unchecked = [
        _CHECK_NAMES[x] for x, outcome in each["checks"].items() if outcome == "not_checked"
    ]
    return [
        *_identity(each),
        *(each[name] and datetime.date.fromisoformat(each[name]) for name in ("date", "due_date")),
        each["currency"],
        *(Money(each[name]) for name in ("amount_due", "payable", "withheld", "at_stake")),
        "wrong check digits" if each["id"] in wrong_ibans else each["iban"],
        ", ".join(each["orders"]),
        "\n".join(reason["message"] for reason in each["reasons"]),
        overruled and "Was {was}. Overruled by {by} at {at}: {reason}".format(**overruled),
        "; ".join(f"{x.replace('_', ' ')}: {_place(cite)}" for x, cite in each["cites"].items()),
        ", ".join(unchecked),
    ]


def _identity(each: Json) -> list[object]:
    return [each["file"], each["decision"], each["supplier"], each["number"]]


def _place(cite: Json | None) -> str | None:
    if cite is None:
        return None
    return f"XML {cite['path']}" if "path" in cite else "page {page}, line {ordinal}".format(**cite)


def _differences(documents: list[Json]) -> Iterator[list[object]]:
    for document in documents:
        for each in document["differences"]:
            yield [
                *_identity(document),
                *(each["item"], each["description"], ", ".join(each["codes"]).replace("_", " ")),
                *(each["billed_qty"], Money(each["billed_price"]), Money(each["billed_total"])),
                *(each["ordered_qty"], Money(each["ordered_price"])),
                *(each["left_qty"], each["received_qty"], Money(each["at_stake"])),
                *(document["currency"], _place(each["cite"]), ", ".join(each["order_rows"])),
            ]


def _orders(month: Month) -> Iterator[list[object]]:
    """The items of which something is left, or which this run has changed."""
    for order in month.orders.by_number.values():
        for item in order.items.values():
            if item.billed < item.ordered or item.billed != item.billed_before:
                yield _order_item(order, item)


def _order_item(order: OpenOrder, item: OpenItem) -> list[object]:
    first, ordered, billed, before = (
        item.lines[0].line,
        item.ordered,
        item.billed,
        item.billed_before,
    )
    unbilled, unit = item.received_unbilled, order.smallest_unit
    left = sum((total_of(each.line) * each.left / each.ordered for each in item.lines), ZERO)
    return [
        *(order.number, ", ".join(order.order.suppliers), item.name, first.description),
        *(ordered, item.received, before, billed - before, max(ordered - billed, ZERO), unbilled),
        order.order.currency or order.order.currency_mark,
        Money(rounded(left, unit)),
        Money(None if unbilled is None else rounded(item.value * unbilled / ordered, unit)),
        ", ".join(str(each.line.cite) for each in item.lines),
    ]


def _totals(result: Json) -> Iterator[list[object]]:
    counts, documents = result["counts"], result["documents"]
    files_out = sum(each["position"] == 1 for each in documents)
    for currency, each in result["totals"].items():
        sums = [each[name] for name in ("billed", "payable", "withheld")]
        sums += [sums[0] - sums[1] - sums[2], each["at_stake"]]
        yield [currency, *map(Money, sums), each["documents"]]
    yield []
    yield ["Files in", counts["files"]]
    yield ["Files with a row", files_out, "agrees" if files_out == counts["files"] else "DIFFERS"]
    yield ["Further documents in those files", len(documents) - files_out]
    yield ["Rows out", len(documents)]
    yield from ([f"Rows with the decision {each}", counts[each]] for each in DECISIONS)
    yield []
    percent, limit = result["tolerance"]["percent"], result["tolerance"]["limit"]
    yield ["Price tolerance, per cent", percent if percent is not None or limit else 0]
    yield ["Tolerance limit", "none" if limit is None else Money(limit)]
    yield from (["Note", note["message"]] for note in result["notes"])
    yield from (["Skipped, as it is no document", name] for name in result["skipped"])
