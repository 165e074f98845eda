"""`report.md`: the verdict and the money at stake, then each discrepancy and where to find it."""

import re
from bisect import bisect_right
from decimal import Decimal
from itertools import accumulate

from .messages import LEARNING
from .model import Comparison, Row, Side
from .wording import named, shorten

TABLE_HEAD = "| Item | Result | Invoice | Order | At stake |\n|---|---|---|---|--:|\n"
DIFFERENCE_NAMES = {"qty": "quantity", "unit_price": "unit price", "total": "total"}
STATUS_NAMES = {"match": "Matches", "only_in_invoice": "Not ordered", "only_in_order": "Not billed"}
TITLES = {
    "match": "Match: the invoice agrees with the order",
    "partial": "Partial: the invoice bills part of the order, at the right prices",
    "discrepancies": "Discrepancies: the invoice does not agree with the order",
}
MATCH_NAMES = {
    "sku_in_text": "paired by the SKU in its text",
    "description": "paired by description",
    "amount": "paired by amount",
}
MOST_NOTES, MOST_CITES, LONGEST_NAME = 50, 8, 120


def report_md(comparison: Comparison, limit: int) -> bytes:
    """The report, in at most `limit` bytes. Matches give way first, then the smallest sums."""
    opening, closing = _verdict(comparison) + _notes(comparison), _sources(comparison)
    room = limit - _size(opening + closing)
    body = _discrepancies(comparison.discrepancies, comparison.comparable, room)
    matches = _matches(
        [row for row in comparison.rows if row.status == "match"], comparison.comparable
    )
    if _size(body + matches) <= room:
        body += matches
    return (opening + body + closing).encode()


def _verdict(comparison: Comparison) -> str:
    currency = comparison.invoice.currency
    items, differing = len(comparison.rows), len(comparison.discrepancies)
    return (
        f"# {TITLES[comparison.verdict]}\n\n"
        f"- **Overbilled: {_money(comparison.overbilled, currency)}**\n"
        f"- **Ordered but not billed: {_money(comparison.not_billed, currency)}**\n"
        f"- Items that match: {items - differing} of {items}\n"
    )


def _notes(comparison: Comparison) -> str:
    findings = [finding.message for finding in comparison.findings]
    discounts = [
        f"{named(discount.description)}: {discount.amount:f} ({discount.cite})"
        for discount in comparison.invoice.discounts
    ]
    return _section("Findings", findings) + _section("Discounts on the whole invoice", discounts)


def _section(title: str, sentences: list[str]) -> str:
    shown = [f"- {_prose(sentence)}\n" for sentence in sentences[:MOST_NOTES]]
    if more := len(sentences) - len(shown):
        shown.append(f"- `result.json` holds {more} more.\n")
    return f"\n## {title}\n\n{''.join(shown)}" if shown else ""


def _discrepancies(rows: list[Row], comparable: bool, room: int) -> str:
    if not rows:
        return ""
    head = (
        "\n## Discrepancies\n\n"
        "The largest sum comes first. A plus means that more is billed than was ordered.\n\n"
        f"{TABLE_HEAD}"
    )
    lines = [
        _table_row(row, comparable) for row in sorted(rows, key=lambda row: -abs(row.at_stake))
    ]
    whole = head + "".join(lines)
    if _size(whole) <= room:
        return whole
    room -= _size(head + _left_out(len(lines)))
    shown = bisect_right(list(accumulate(map(_size, lines))), room)
    return head + "".join(lines[:shown]) + _left_out(len(lines) - shown)


def _left_out(count: int) -> str:
    noun = "discrepancy" if count == 1 else "discrepancies"
    return f"\n`comparison.csv` holds {count} more {noun}. The sums above cover them all.\n"


def _matches(rows: list[Row], comparable: bool) -> str:
    lines = "".join(_table_row(row, comparable) for row in rows)
    return f"\n## Matches\n\n{TABLE_HEAD}{lines}" if rows else ""


def _sources(comparison: Comparison) -> str:
    order = comparison.order
    read = {"Order number": order.numbers, "Columns not used": order.ignored_columns}
    remarks = "".join(
        f"- {label}: {_prose(_some(list(map(named, texts)), ', ', MOST_NOTES))}\n"
        for label, texts in read.items()
        if texts
    )
    return (
        "\n## Sources\n\n"
        f"- Invoice SHA-256: `{comparison.sources['invoice'].sha256}`\n"
        f"- Order SHA-256: `{comparison.sources['order'].sha256}`\n"
        f"{remarks}"
        f"- Profile: `{comparison.profile}`; learning: `{LEARNING}`\n\n"
        "An invoice's line numbers count the lines of text in the order of their extraction from "
        "the page, which need not run from top to bottom. An order's rows count as in a "
        "spreadsheet. `comparison.csv` lists every item.\n"
    )


def _table_row(row: Row, comparable: bool) -> str:
    names = (shorten(text, LONGEST_NAME) for text in (row.key, row.description) if text)
    at_stake = f"{row.at_stake:+f}" if row.at_stake else f"{row.at_stake:f}"
    cells = (
        " ".join(map(_literal, names)),
        _outcome(row),
        _side(row.invoice),
        _side(row.order),
        at_stake if comparable else "",
    )
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def _outcome(row: Row) -> str:
    if row.status != "different":
        outcome = STATUS_NAMES[row.status]
    elif row.outstanding:
        outcome = "Billed in part"
    else:
        outcome = "Differs in " + ", ".join(DIFFERENCE_NAMES[name] for name in row.differences)
    if row.matched_by in MATCH_NAMES:
        outcome += f" ({MATCH_NAMES[row.matched_by]})"
    return f"{outcome}. {_prose(row.hint)}" if row.hint else outcome


def _side(side: Side | None) -> str:
    if side is None:
        return ""
    total = f"{side.total:f}"
    formula = side.formula
    if len(side.cites) > MOST_CITES:
        formula = f"{len(side.cites)} lines"
        formula += "" if side.qty is None else f", {side.qty:f} in all"
    working = total if formula == total else f"{formula} = {total}"
    return f"{working} ({_some(list(map(str, side.cites)), '; ', MOST_CITES)})"


def _some(texts: list[str], separator: str, most: int) -> str:
    more = [f"and {len(texts) - most} more"] if len(texts) > most else []
    return separator.join(texts[:most] + more)


def _money(amount: Decimal | None, currency: str | None) -> str:
    if amount is None:
        return "not known"
    return f"{amount:f} {currency}" if currency else f"{amount:f}"


def _prose(sentence: str) -> str:
    """A sentence of ours, with the document's words in it made inert."""
    return re.sub("“(.*?)”", lambda quoted: _literal(quoted[1] or " "), sentence)


def _literal(text: str) -> str:
    """A code span, the one place where Markdown makes no markup and no link out of text."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _size(text: str) -> int:
    return len(text.encode())
