"""`reconciliation.xlsx`, for the person who pays.

Every cell is written with its type, so that no text becomes a formula, a number or a link.
"""

import datetime
import io
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from ..parser.explanations import CHECKS
from ..parser.money import ZERO, rounded, total_of
from ..parser.result import Json
from .deciding import Month
from .messages import ATTENTION_FIRST, DECISIONS
from .open_orders import OpenItem, OpenOrder

LONGEST_CELL = 32_000
FIRST_DAY = datetime.date(1900, 3, 1)  # Excel counts earlier days wrongly, or not at all.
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


class Money(NamedTuple):
    amount: Decimal | None


class Column(NamedTuple):
    heading: str
    width: int


def _columns(*headings: str | tuple[str, int]) -> list[Column]:
    return [Column(x, max(len(x) + 4, 12)) if isinstance(x, str) else Column(*x) for x in headings]


_DOCUMENTS = _columns(
    *(("File", 30), "Decision", ("Supplier", 28), ("Number", 16), "Date", "Due date", "Currency"),
    *("Amount due", "Payable", "Withheld", "At stake", ("IBAN", 28), ("Orders", 14)),
    *(("Reasons", 80), ("Overruled", 30), ("Cites", 60), ("Not checked", 40)),
)
_DIFFERENCES = _columns(
    *(("File", 30), "Decision", ("Supplier", 28), ("Number", 16), ("Item", 16)),
    *(("Description", 30), ("Difference", 20), "Billed quantity", "Billed price", "Billed total"),
    *("Ordered quantity", "Ordered price", "Left to bill", "Received", "At stake", "Currency"),
    *(("In the invoice", 20), ("In the export", 20)),
)
_ORDERS = _columns(
    *(("Order", 14), ("Supplier", 28), ("Item", 16), ("Description", 30), "Ordered", "Received"),
    *("Billed before", "Passed in this run", "Left to bill", "Received, not billed", "Currency"),
    *("Value left", "Value received, not billed", ("In the export", 20)),
)


def workbook_of(result: Json, month: Month) -> bytes:
    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        # With today's date in it, the same run would give other bytes each time.
        book.set_properties({"created": datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)})
        writer, documents = _Writer(book), sorted(result["documents"], key=_attention)
        wrong_ibans = {entry.id for entry in month.entries if entry.has_invalid_iban}
        writer.table("Documents", _DOCUMENTS, (_document(x, wrong_ibans) for x in documents))
        writer.table("Differences", _DIFFERENCES, _differences(documents))
        writer.table("Orders", _ORDERS, _orders(month))
        writer.table("Control totals", _columns(("Control", 34), *[("", 18)] * 6), _totals(result))
        notes = ([each["supplier"], each["text"]] for each in result["supplier_notes"])
        writer.table("Supplier notes", _columns(("Supplier", 28), ("Note", 110)), notes)
    return data.getvalue()


def _attention(document: Json) -> tuple[int, int]:
    return ATTENTION_FIRST.index(document["decision"]), document["id"]


class _Writer:
    def __init__(self, book: Workbook) -> None:
        def style(**properties: Any) -> Any:
            return book.add_format({"valign": "top", **properties})

        self._book = book
        self._heading = style(bold=True, bottom=1, bg_color="#F4F4F5")
        self._text, self._number = style(num_format="@"), style()
        self._long_text = style(text_wrap=True)
        self._date = style(num_format="yyyy-mm-dd", align="left")
        self._money = [style(num_format=f"#,##0.{'0' * n}".rstrip(".")) for n in range(7)]
        self._decisions = {name: style(bold=True, bg_color=x) for name, x in _COLOURS.items()}

    def table(self, name: str, columns: list[Column], rows: Iterable[Sequence[object]]) -> None:
        sheet = self._book.add_worksheet(name)
        for at, column in enumerate(columns):
            sheet.set_column(at, at, column.width)
            sheet.write_string(0, at, column.heading, self._heading)
        number = 0
        for number, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if value is not None:
                    self._cell(sheet, number, at, value, columns[at])
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        if len(columns) > 7:
            sheet.autofilter(0, 0, number, len(columns) - 1)

    def _cell(self, sheet: Any, row: int, at: int, value: object, column: Column) -> None:
        match value:
            case Money(None) | "":
                pass
            case Money(Decimal() as amount):
                decimals = min(max(-int(amount.as_tuple().exponent), 0), len(self._money) - 1)
                sheet.write_number(row, at, amount, self._money[decimals])
            case Decimal() | int():
                sheet.write_number(row, at, value, self._number)
            case datetime.date() if value >= FIRST_DAY:
                sheet.write_datetime(row, at, value, self._date)
            case _:
                text = str(value)[:LONGEST_CELL].encode(errors="replace").decode()
                style = self._long_text if column.heading in _WRAPPED else self._text
                style = self._decisions[text] if column.heading == "Decision" else style
                # The library takes text of this very shape for markup of its own.
                text += " " if text.startswith("<r>") else ""
                sheet.write_string(row, at, text, style)


_WRAPPED = ("Reasons", "Overruled", "Note", "File")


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
        Money(unbilled and rounded(item.value * unbilled / ordered, unit)),
        ", ".join(str(each.line.cite) for each in item.lines),
    ]


def _totals(result: Json) -> Iterator[list[object]]:
    counts, documents = result["counts"], result["documents"]
    files_out = sum(each["position"] == 1 for each in documents)
    yield ["Files in", counts["files"]]
    yield ["Files with a row", files_out, "agrees" if files_out == counts["files"] else "DIFFERS"]
    yield ["Further documents in those files", len(documents) - files_out]
    yield ["Rows out", len(documents)]
    yield from ([f"Rows with the decision {each}", counts[each]] for each in DECISIONS)
    yield []
    yield ["Currency", "Billed", "Payable", "Withheld", "Difference", "At stake", "Documents"]
    for currency, each in result["totals"].items():
        sums = [each[name] for name in ("billed", "payable", "withheld")]
        sums += [sums[0] - sums[1] - sums[2], each["at_stake"]]
        yield [currency, *map(Money, sums), each["documents"]]
    yield []
    percent, limit = result["tolerance"]["percent"], result["tolerance"]["limit"]
    yield ["Price tolerance, per cent", percent if percent is not None or limit else 0]
    yield ["Tolerance limit", Money(limit)]
    yield from (["Note", note["message"]] for note in result["notes"])
    yield from (["Skipped, as it is no document", name] for name in result["skipped"])
