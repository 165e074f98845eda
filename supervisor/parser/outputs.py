"""The outputs that programs read: `result.json`, `comparison.csv` and `manifest.json`."""

import csv
import hashlib
import io
import json
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from .messages import CAPABILITY, JOB_TYPE, LEARNING, OPERATION
from .model import Adjustment, Box, Cite, Comparison, Finding, Fingerprint, Line, Row, Side

CSV_COLUMNS = (
    "key",
    "status",
    "invoice_qty",
    "invoice_unit_price",
    "invoice_total",
    "order_qty",
    "order_unit_price",
    "order_total",
    "delta",
    "invoice_page",
    "invoice_ordinal",
    "order_row",
)
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def fingerprint(data: bytes) -> Fingerprint:
    return Fingerprint(hashlib.sha256(data).hexdigest(), len(data))


def result_json(comparison: Comparison) -> bytes:
    invoice, order = comparison.invoice, comparison.order
    discounts = [_adjustment(discount) for discount in invoice.discounts]
    pages = [
        {"width": round(width, 1), "height": round(height, 1)}
        for width, height in invoice.page_sizes
    ]
    result = {
        "verdict": comparison.verdict,
        "profile": comparison.profile,
        "learning": LEARNING,
        "summary": {"overbilled": comparison.overbilled, "not_billed": comparison.not_billed},
        "findings": [_finding(finding) for finding in comparison.findings],
        "invoice": {
            "sha256": comparison.sources["invoice"].sha256,
            "currency": invoice.currency,
            "tax_basis": invoice.tax_basis,
            "total": invoice.total,
            "charges": [_adjustment(charge) for charge in invoice.charges],
            **({} if comparison.profile == "strict" else {"discounts": discounts, "pages": pages}),
            "lines": [printed_line(line) for line in invoice.lines],
        },
        "order": {
            "sha256": comparison.sources["order"].sha256,
            "currency": order.currency,
            "tax_basis": order.tax_basis,
            "numbers": order.numbers,
            "ignored_columns": order.ignored_columns,
        },
        "rows": [_row(row) for row in comparison.rows],
    }
    # Indented, the longest result would not fit its limit.
    text = json.dumps(result, separators=(",", ":"), ensure_ascii=False, default=_number)
    return f"{text}\n".encode(errors="replace")


def comparison_csv(comparison: Comparison) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    writer.writerows(_cells(row) for row in comparison.rows)
    return text.getvalue().encode(errors="replace")


def manifest_json(
    comparison: Comparison, job: str, versions: dict[str, str], outputs: dict[str, bytes]
) -> bytes:
    manifest = {
        "job": job,
        "type": JOB_TYPE,
        "capability": CAPABILITY,
        "operation": OPERATION,
        "profile": comparison.profile,
        "learning": LEARNING,
        "parser": versions,
        "sources": {name: asdict(source) for name, source in comparison.sources.items()},
        "outputs": {name: asdict(fingerprint(data)) for name, data in outputs.items()},
    }
    return f"{json.dumps(manifest, indent=2)}\n".encode()


def printed_line(line: Line) -> dict[str, Any]:
    """A member of the result's `invoice.lines`, or of a refusal's `unproven_rows`."""
    return {
        "sku": line.sku,
        "description": line.description,
        "qty": _figure(line.qty),
        "unit_price": _figure(line.unit_price),
        "amount": _figure(line.amount),
        **_place(line.cite),
        **_outline(line.box),
    }


def _outline(box: Box | None) -> dict[str, list[float]]:
    return {"box": [round(edge, 1) for edge in box]} if box else {}


def _finding(finding: Finding) -> dict[str, Any]:
    place = _place(finding.cite) if finding.cite else {}
    return {"code": finding.code, "message": finding.message, **place}


def _adjustment(adjustment: Adjustment) -> dict[str, Any]:
    place = _place(adjustment.cite) | _outline(adjustment.box)
    return {"description": adjustment.description, "amount": adjustment.amount, **place}


def _row(row: Row) -> dict[str, Any]:
    return {
        "key": row.key,
        **({"description": row.description} if row.description else {}),
        "matched_by": row.matched_by,
        "status": row.status,
        "differences": row.differences,
        "invoice": _side(row.invoice),
        "order": _side(row.order),
        "delta": row.delta,
        "hint": row.hint,
    }


def _side(side: Side | None) -> dict[str, Any] | None:
    return vars(side) | {"cites": [_place(cite) for cite in side.cites]} if side else None


def _place(cite: Cite) -> dict[str, int]:
    return vars(cite)  # `asdict` takes twenty times as long, and there may be 25,000 of these.


def _cells(row: Row) -> list[str]:
    return [
        _text_cell(row.key),
        row.status,
        *_figures(row.invoice),
        *_figures(row.order),
        _number(row.delta),
        _cited(row.invoice, "page"),
        _cited(row.invoice, "ordinal"),
        _cited(row.order, "row"),
    ]


def _figures(side: Side | None) -> list[str]:
    values = (side.qty, side.unit_price, side.total) if side else (None, None, None)
    return [_number(value) for value in values]


def _cited(side: Side | None, part: str) -> str:
    return " ".join(str(getattr(cite, part)) for cite in side.cites) if side else ""


def _figure(value: Decimal | None) -> str | None:
    return None if value is None else f"{value:f}"


def _number(value: Decimal | None) -> str:
    return "" if value is None else f"{value:f}"


def _text_cell(text: str) -> str:
    """Text that a spreadsheet will not run, even one that first trims blanks from the cell."""
    risky = text.startswith(FORMULA_STARTS) or text[:1].isspace() or not text[:1].isprintable()
    return f"'{text}" if risky else text
