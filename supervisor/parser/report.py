"""`report.md`: the verdict and the money at stake, then each discrepancy and where to find it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from decimal import Decimal
from itertools import accumulate, chain

from .explanations import (
    ONLY_CHECKS_FAIL,
    check_sentences,
    payment_details,
    reading_notes,
    rounding_notes,
)
from .messages import LEARNING
from .model import Cite, Comparison, Row, Side
from .places import Places
from .result import about_invoice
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
    "confirmed": "paired on your confirmation",
}
MOST_NOTES, MOST_CITES, LONGEST_NAME = 50, 8, 120
HOW_LINES_COUNT = (
    "An invoice's line numbers count the lines of text in the order of their extraction from "
    "the page, which need not run from top to bottom."
)
HOW_ITEMS_COUNT = "An invoice's items count from its first to its last, across its pages."


def report_md(comparison: Comparison, limit: int) -> bytes:
    """The report, in at most `limit` bytes. Matches give way first, then the smallest sums."""
    places = Places(comparison.invoice)
    name = str if comparison.profile == "strict" else places.name

    def table_row(row: Row) -> str:
        return _table_row(row, comparison.comparable, name)

    opening, closing = _verdict(comparison) + _notes(comparison, places), _sources(comparison)
    room = limit - _size(opening + closing)
    body = _discrepancies(comparison.discrepancies, table_row, room)
    matching = [row for row in comparison.rows if row.status == "match"]
    body += _matches(matching, table_row, room - _size(body))
    return (opening + body + closing).encode()


def _verdict(comparison: Comparison) -> str:
    currency = comparison.invoice.currency
    items, differing = len(comparison.rows), len(comparison.discrepancies)
    title = TITLES[comparison.verdict]
    if not differing and "failed" in comparison.checks.values():
        title = f"Discrepancies: {ONLY_CHECKS_FAIL}"
    return (
        f"# {title}\n\n"
        f"- **Overbilled: {_money(comparison.overbilled, currency)}**\n"
        f"- **Ordered but not billed: {_money(comparison.not_billed, currency)}**\n"
        f"- Items that match: {items - differing} of {items}\n"
    )


def _notes(comparison: Comparison, places: Places) -> str:
    invoice = comparison.invoice
    about = about_invoice(invoice)
    details = payment_details(about)
    rounded = [places.positions[line.cite] for line in invoice.lines if line.rounded_price]
    checks = check_sentences(comparison.checks)
    sections = {
        "Findings": [finding.message for finding in comparison.findings],
        "The invoice": [f"{label}: {named(text, LONGEST_NAME)}" for label, text in details.items()],
        "How it was read": [*reading_notes(about, comparison.checks)],
        **{f"Checks: {outcome.lower()}": sentences for outcome, sentences in checks.items()},
        "Discounts on the whole invoice": [
            f"{named(discount.description)}: {discount.amount:f} ({places.name(discount.cite)})"
            for discount in invoice.discounts
        ],
        "Rounding": [*rounding_notes(rounded, invoice.totals.of_unrounded_lines)],
        "Confirmed as the same item": [
            f"The invoice's {named(billed)} is the order's {named(ordered)}."
            for billed, ordered in comparison.confirmed
        ],
    }
    return "".join(_section(title, sentences) for title, sentences in sections.items())


def _section(title: str, sentences: list[str]) -> str:
    shown = [f"- {_prose(sentence)}\n" for sentence in sentences[:MOST_NOTES]]
    if more := len(sentences) - len(shown):
        shown.append(f"- `result.json` holds {more} more.\n")
    return f"\n## {title}\n\n{''.join(shown)}" if shown else ""


def _discrepancies(rows: list[Row], table_row: Callable[[Row], str], room: int) -> str:
    if not rows:
        return ""
    head = (
        "\n## Discrepancies\n\n"
        "The largest sum comes first. A plus means that more is billed than was ordered.\n\n"
        f"{TABLE_HEAD}"
    )
    lines = [table_row(row) for row in sorted(rows, key=_weight, reverse=True)]
    whole = head + "".join(lines)
    if _size(whole) <= room:
        return whole
    room -= _size(head + _left_out(len(lines)))
    shown = bisect_right(list(accumulate(map(_size, lines))), room)
    return head + "".join(lines[:shown]) + _left_out(len(lines) - shown)


def _weight(row: Row) -> Decimal:
    return max(abs(row.at_stake), row.overbilled)


def _left_out(count: int) -> str:
    noun = "discrepancy" if count == 1 else "discrepancies"
    return f"\n`comparison.csv` holds {count} more {noun}. The sums above cover them all.\n"


def _matches(rows: list[Row], table_row: Callable[[Row], str], room: int) -> str:
    """All of them, or none if they do not all fit."""
    parts = []
    for part in chain([f"\n## Matches\n\n{TABLE_HEAD}"], map(table_row, rows)) if rows else ():
        if (room := room - _size(part)) < 0:
            return ""
        parts.append(part)
    return "".join(parts)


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
        f"{HOW_LINES_COUNT if comparison.profile == 'strict' else HOW_ITEMS_COUNT} An order's "
        "rows count as in a spreadsheet. `comparison.csv` lists every item.\n"
    )


def _table_row(row: Row, comparable: bool, name: Callable[[Cite], str]) -> str:
    names = (shorten(text, LONGEST_NAME) for text in (row.key, row.description) if text)
    at_stake = f"{row.at_stake:+f}" if row.at_stake else f"{row.at_stake:f}"
    cells = (
        " ".join(map(_literal, names)),
        _outcome(row, comparable),
        _side(row.invoice, name),
        _side(row.order, name),
        at_stake if comparable else "",
    )
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def _outcome(row: Row, comparable: bool) -> str:
    if row.status != "different":
        outcome = STATUS_NAMES[row.status]
    elif row.outstanding:
        outcome = "Billed in part"
    else:
        outcome = "Differs in " + ", ".join(DIFFERENCE_NAMES[name] for name in row.differences)
    if row.matched_by in MATCH_NAMES:
        outcome += f" ({MATCH_NAMES[row.matched_by]})"
    if comparable and row.overbilled and row.overbilled != row.at_stake:
        outcome += f". Overbilled by {row.overbilled:f}"
    return f"{outcome}. {_prose(row.hint)}" if row.hint else outcome


def _side(side: Side | None, name: Callable[[Cite], str]) -> str:
    if side is None:
        return ""
    total = f"{side.total:f}"
    formula = side.formula
    if len(side.cites) > MOST_CITES:
        formula = f"{len(side.cites)} lines"
        formula += "" if side.qty is None else f", {side.qty:f} in all"
    working = total if formula == total else f"{formula} = {total}"
    cites = sorted(side.cites, key=lambda cite: cite not in side.differing)
    marked = side.differing if cites[1:] else ()
    places = [name(cite) + (", which differs" if cite in marked else "") for cite in cites]
    return f"{working} ({_some(places, '; ', MOST_CITES)})"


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
