"""What the register says has happened before this run, and the rows that this run adds to it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from ..parser.money import ZERO, listed_price
from .assessment import Credit
from .billing import Credited, Share
from .entries import Entry
from .open_orders import OpenItem, OpenLine, OpenOrders
from .register import Cell, Register, RegisterRow


@dataclass(eq=False)
class Registered:
    """A document of an earlier run. Its first row says what it is."""

    rows: list[RegisterRow] = field(default_factory=list)

    def __getitem__(self, column: str) -> str:
        return self.rows[0][column]

    @property
    def amount_due(self) -> Decimal | None:
        dues = (row.figure("amount_due") for row in self.rows)
        return next((due for due in dues if due is not None), None)

    @property
    def orders(self) -> frozenset[str]:
        return frozenset(row["order"] for row in self.rows) - {""}

    @property
    def day(self) -> list[int]:
        """The parts of its date, in whichever order a spreadsheet has put them."""
        return sorted(int(part) % 100 for part in re.findall(r"\d{1,4}", self["date"])[:3])

    def parts(self, orders: OpenOrders) -> list[Credited]:
        """What its rows bill. Those of a credit note are negative."""
        return [
            Credited(orders.find(row["order"], row["item"]), row.figure("quantity"), amount)
            for row in self.rows
            if (amount := row.figure("net_amount")) is not None
        ]

    def as_credit(self, orders: OpenOrders) -> Credit:
        parts = tuple(part.opposite() for part in self.parts(orders))
        return Credit(self["number"] or None, self.amount_due or ZERO, parts)


def documents_of(register: Register) -> list[Registered]:
    found: dict[tuple[str, ...], Registered] = defaultdict(Registered)
    for row in register.rows:
        # A credit note for several invoices counts as one for each.
        key = ("supplier", "number", "type", "fingerprint", "corrects")
        found[tuple(row[column] for column in key)].rows.append(row)
    return list(found.values())


def apply_billed(register: Register, orders: OpenOrders) -> None:
    """For each item, what was billed before is the larger of the export's and the register's."""
    by_item: dict[OpenItem, list[RegisterRow]] = defaultdict(list)
    for row in register.rows:
        counts = row["item"] and row["status"] not in ("netted", "waiting")
        if counts and (found := orders.find(row["order"], row["item"])):
            by_item[found].append(row)
    for item in orders.items():
        rows = by_item.get(item, [])
        elsewhere = sum((row.figure("billed_elsewhere") or ZERO for row in rows), ZERO)
        registered = sum((row.figure("quantity") or ZERO for row in rows), elsewhere)
        item.billed_elsewhere = max(item.billed - registered, ZERO)
        item.unregistered = elsewhere + item.billed_elsewhere
        if registered > item.billed:
            for line in item.lines:
                line.billed = ZERO
            for row in sorted(rows, key=lambda row: (row.figure("quantity") or ZERO) < 0):
                item.add_billed(row.figure("billed_elsewhere") or ZERO)
                item.add_billed(row.figure("quantity") or ZERO, _line_for(row, item))
        for line in item.lines:
            line.billed_before = line.billed


def _line_for(row: RegisterRow, item: OpenItem) -> OpenLine | None:
    """An order may have one item at several prices."""
    qty, amount = row.figure("quantity"), row.figure("net_amount")
    if not qty or amount is None:
        return None
    return min(item.lines, key=lambda each: abs(listed_price(each.line) - amount / qty))


def rows_for(
    entry: Entry,
    status: str,
    parts: Iterable[Credited],
    due: Decimal | None,
    corrects: str | None = None,
) -> list[RegisterRow]:
    """A row for each part, whose figures have the sign that the register gives them."""
    document, overrule = entry.document, entry.overrule
    common: dict[str, Cell] = {
        "supplier": entry.supplier,
        "number": document.number,
        "type": "credit_note" if document.is_credit else "invoice",
        "status": status,
        "date": entry.date.isoformat() if entry.date else None,
        "currency": entry.match.currency,
        "corrects": corrects,
        "file": entry.file,
        "fingerprint": entry.fingerprint,
    }
    rows = []
    for item, qty, amount in parts:
        cells = common | {"quantity": qty, "net_amount": entry.in_money(amount)}
        if item:
            cells |= {"order": item.order_number, "item": item.name}
            if status in ("passed", "deducted") and item.billed_elsewhere:
                cells["billed_elsewhere"], item.billed_elsewhere = item.billed_elsewhere, ZERO
        rows.append(RegisterRow(cells))
    named = {row["order"] for row in rows}
    rows += [RegisterRow(common | {"order": x}) for x in entry.match.numbers if x not in named]
    rows = rows or [RegisterRow(common)]
    # These stand once, so that a sum of the column is right.
    rows[0].cells |= {
        "amount_due": due,
        "iban": None if document.is_credit else " ".join(entry.accounts),
        "note": f"Overruled by {overrule.by}: {overrule.reason}" if overrule else None,
    }
    return rows


def by_line(shares: Iterable[Share]) -> list[Credited]:
    """One for each order line, whatever parts it was billed in."""
    sums: dict[OpenLine, tuple[Decimal, Decimal]] = defaultdict(lambda: (ZERO, ZERO))
    for line, qty, amount in shares:
        sums[line] = sums[line][0] + qty, sums[line][1] + amount
    return [Credited(line.item, qty, amount) for line, (qty, amount) in sums.items()]
