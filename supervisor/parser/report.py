"""`report.md`: the verdict and the money at stake, then each discrepancy and where to find it."""

import re
from bisect import bisect_right
from decimal import Decimal
from itertools import accumulate

from .messages import LEARNING
from .model import Comparison, Row, Side

TABLE_HEAD = "| Item | Result | Invoice | Order | At stake |\n|---|---|---|---|--:|\n"
DIFFERENCE_NAMES = {"qty": "quantity", "unit_price": "unit price", "total": "total"}
STATUS_NAMES = {"match": "Matches", "only_in_invoice": "Not ordered", "only_in_order": "Not billed"}


def report_md(comparison: Comparison, limit: int) -> bytes:
    """The report, in at most `limit` bytes. Matches give way first, then the smallest sums."""
    opening, closing = _verdict(comparison), _sources(comparison)
    room = limit - _size(opening + closing)
    body = _discrepancies(comparison.discrepancies, room)
    matches = _matches([row for row in comparison.rows if row.status == "match"])
    if _size(body + matches) <= room:
        body += matches
    return (opening + body + closing).encode()


def _verdict(comparison: Comparison) -> str:
    if comparison.verdict == "match":
        title = "Match: the invoice agrees with the order"
    else:
        title = "Discrepancies: the invoice does not agree with the order"
    currency = comparison.invoice.currency
    items, differing = len(comparison.rows), len(comparison.discrepancies)
    return (
        f"# {title}\n\n"
        f"- **Overbilled: {_money(comparison.overbilled, currency)}**\n"
        f"- **Ordered but not billed: {_money(comparison.not_billed, currency)}**\n"
        f"- Items that match: {items - differing} of {items}\n"
    ) + "".join(f"- {_literal(finding.message)}\n" for finding in comparison.findings)


def _discrepancies(rows: list[Row], room: int) -> str:
    if not rows:
        return ""
    head = (
        "\n## Discrepancies\n\n"
        "The largest sum comes first. A plus means that more is billed than was ordered.\n\n"
        f"{TABLE_HEAD}"
    )
    lines = [_table_row(row) for row in sorted(rows, key=lambda row: -abs(row.at_stake))]
    whole = head + "".join(lines)
    if _size(whole) <= room:
        return whole
    room -= _size(head + _left_out(len(lines)))
    shown = bisect_right(list(accumulate(map(_size, lines))), room)
    return head + "".join(lines[:shown]) + _left_out(len(lines) - shown)


def _left_out(count: int) -> str:
    noun = "discrepancy" if count == 1 else "discrepancies"
    return f"\n`comparison.csv` holds {count} more {noun}. The sums above cover them all.\n"


def _matches(rows: list[Row]) -> str:
    return f"\n## Matches\n\n{TABLE_HEAD}{''.join(map(_table_row, rows))}" if rows else ""


def _sources(comparison: Comparison) -> str:
    return (
        "\n## Sources\n\n"
        f"- Invoice SHA-256: `{comparison.sources['invoice'].sha256}`\n"
        f"- Order SHA-256: `{comparison.sources['order'].sha256}`\n"
        f"- Profile: `{comparison.profile}`; learning: `{LEARNING}`\n\n"
        "An invoice's line numbers count the lines of text in the order of their extraction from "
        "the page, which need not run from top to bottom. An order's rows count as in a "
        "spreadsheet. `comparison.csv` lists every item.\n"
    )


def _table_row(row: Row) -> str:
    if row.status == "different":
        result = "Differs in " + ", ".join(DIFFERENCE_NAMES[name] for name in row.differences)
    else:
        result = STATUS_NAMES[row.status]
    at_stake = f"{row.at_stake:+f}" if row.at_stake else f"{row.at_stake:f}"
    key = _literal(row.key).replace("|", r"\|")
    return f"| {key} | {result} | {_side(row.invoice)} | {_side(row.order)} | {at_stake} |\n"


def _side(side: Side | None) -> str:
    if side is None:
        return ""
    return f"{side.formula} = {side.total:f} ({'; '.join(map(str, side.cites))})"


def _money(amount: Decimal, currency: str | None) -> str:
    return f"{amount:f} {currency}" if currency else f"{amount:f}"


def _literal(text: str) -> str:
    """A code span, the one place where Markdown makes no markup and no link out of text."""
    text = "".join(char if char.isprintable() else " " for char in text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _size(text: str) -> int:
    return len(text.encode())
