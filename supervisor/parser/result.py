"""`result.json`. The strict profile writes its core, and the auto profile adds to that."""

import json
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from .messages import LEARNING
from .model import Adjustment, Cited, Comparison, Finding, Invoice, Line, Order, Row, Side, XmlSum
from .outputs import figure, outline, printed_line, summary_of_invoice
from .places import Places

Json = dict[str, Any]

# Arithmetic catches a misread figure, but says nothing about these.
NOT_PROVED_ON_A_SCAN = ("sku", "number", "iban")


def result_json(comparison: Comparison) -> bytes:
    result = _core(comparison)
    if comparison.profile != "strict":
        _extend(result, comparison)
    return compact_json(result)


def whole_invoice(invoice: Invoice, sha256: str) -> Json:
    """The result's `invoice`, as the auto profile writes it."""
    written = _core_of_invoice(invoice, sha256)
    _extend_invoice(written, invoice)
    return written


def compact_json(result: object) -> bytes:
    # Indented, the longest result would not fit its limit.
    text = json.dumps(result, separators=(",", ":"), ensure_ascii=False, default=figure)
    return f"{text}\n".encode(errors="replace")


def about_invoice(invoice: Invoice) -> Json:
    """The members of the result's `invoice` that say whom to pay, and how much."""
    header, totals = invoice.header, invoice.totals
    document: dict[str, Cited[Any] | None] = {
        "type": header.type,
        "number": header.number,
        "date": header.date,
        "due_date": header.due_date,
        "tax": totals.tax,
        "gross": totals.gross,
        "amount_due": totals.amount_due,
        "earlier_balance": totals.earlier_balance,
    }
    cited = document | {
        "order_numbers": next(iter(header.order_numbers), None),
        "supplier": header.supplier,
        "tax_id": header.tax_id,
        "iban": header.iban,
    }
    return {
        **{name: _text(each) for name, each in document.items()},
        "read_from": invoice.read_from,
        "currency": invoice.currency,
        "order_numbers": [number.value for number in header.order_numbers],
        "supplier": {
            "name": _text(header.supplier),
            "tax_id": _text(header.tax_id),
            "iban": _text(header.iban),
        },
        "cites": {
            name: vars(each.cite) | outline(each.box) for name, each in cited.items() if each
        },
        **_those_set(
            total_of_unrounded_lines=totals.of_unrounded_lines,
            not_proved=NOT_PROVED_ON_A_SCAN if invoice.read_from == "scan" else (),
            attachment=invoice.attachment,
            passed_over=[vars(each) for each in invoice.passed_over],
            available=[summary_of_invoice(each) for each in invoice.available],
            position=invoice.available and invoice.position,
        ),
    }


def _core(comparison: Comparison) -> Json:
    invoice, order = comparison.invoice, comparison.order
    return {
        "verdict": comparison.verdict,
        "profile": comparison.profile,
        "learning": LEARNING,
        "summary": {"overbilled": comparison.overbilled, "not_billed": comparison.not_billed},
        "findings": [],
        "invoice": _core_of_invoice(invoice, comparison.sources["invoice"].sha256),
        "order": {
            "sha256": comparison.sources["order"].sha256,
            "currency": order.currency,
            "tax_basis": order.tax_basis,
            "numbers": order.numbers,
            "ignored_columns": order.ignored_columns,
        },
        "rows": [_row(row) for row in comparison.rows],
    }


def _core_of_invoice(invoice: Invoice, sha256: str) -> Json:
    return {
        "sha256": sha256,
        "currency": invoice.currency,
        "tax_basis": invoice.tax_basis,
        "total": invoice.total,
        "charges": [_adjustment(charge) for charge in invoice.charges],
        "lines": [printed_line(line) for line in invoice.lines],
    }


def _extend(result: Json, comparison: Comparison) -> None:
    invoice, places = comparison.invoice, Places(comparison.invoice)
    result["checks"] = comparison.checks
    result["confirmed"] = [_same_item(keys) for keys in comparison.confirmed]
    result["findings"] = [_finding(finding, places) for finding in comparison.findings]
    result["order"] |= _about_order(comparison.order)
    _extend_invoice(result["invoice"], invoice)
    for written, row in zip(result["rows"], comparison.rows, strict=True):
        if comparison.comparable:
            written |= _those_set(overbilled=row.overbilled, not_billed=row.not_billed)
        if row.confirm:
            written["confirm"] = _same_item(row.confirm)
        if row.invoice:
            written["invoice"]["cites"] = _marked_cites(row.invoice, places)
        if row.order and row.order.differing:
            written["order"]["cites"] = _marked_cites(row.order, places)


def _extend_invoice(written: Json, invoice: Invoice) -> None:
    written |= about_invoice(invoice) | {
        "discounts": [_adjustment(discount) for discount in invoice.discounts],
        "pages": [
            {"width": round(width, 1), "height": round(height, 1)}
            for width, height in invoice.page_sizes
        ],
    }
    if invoice.xml:
        written["xml"] = vars(invoice.xml) | {"sums": [*map(_sum, invoice.xml.sums)]}
    for at, line in enumerate(invoice.lines):
        written["lines"][at] |= {"position": at + 1, **_about_line(line)}


def _about_order(order: Order) -> Json:
    return {
        "suppliers": order.suppliers,
        "headings": order.headings,
        "columns": order.columns,
        "available": [asdict(summary) for summary in order.available],
    }


def _about_line(line: Line) -> Json:
    return _those_set(
        unit=line.unit,
        pack_size=line.pack_size,
        included_tax=line.included_tax,
        rounded_price=line.rounded_price,
    )


def _finding(finding: Finding, places: Places) -> Json:
    cite = finding.cite
    return {
        "code": finding.code,
        "message": finding.message,
        **(vars(cite) | outline(finding.box or places.boxes.get(cite)) if cite else {}),
        **_those_set(amount=finding.overbilled or finding.held_back),
        **(vars(finding.difference) if finding.difference else {}),
    }


def _sum(each: XmlSum) -> Json:
    more = {"description": each.description, "rate": each.rate, "base": each.base}
    known = {name: value for name, value in more.items() if value is not None}
    return {"kind": each.kind, "amount": each.amount, **known, **vars(each.cite)}


def _adjustment(adjustment: Adjustment) -> Json:
    place = vars(adjustment.cite) | outline(adjustment.box)
    return {"description": adjustment.description, "amount": adjustment.amount, **place}


def _row(row: Row) -> Json:
    return {
        "key": row.key,
        **_those_set(description=row.description),
        "matched_by": row.matched_by,
        "status": row.status,
        "differences": row.differences,
        "invoice": row.invoice and _side(row.invoice),
        "order": row.order and _side(row.order),
        "delta": row.delta,
        "hint": row.hint,
    }


def _side(side: Side) -> Json:
    return {
        "qty": side.qty,
        "unit_price": side.unit_price,
        "total": side.total,
        "formula": side.formula,
        # `asdict` takes twenty times as long, and there may be 25,000 of these.
        "cites": [vars(cite) for cite in side.cites],
    }


def _marked_cites(side: Side, places: Places) -> list[Json]:
    return [
        vars(cite) | _those_set(position=places.positions.get(cite), differs=cite in side.differing)
        for cite in side.cites
    ]


def _same_item(keys: tuple[str, str]) -> Json:
    return {"invoice": keys[0], "order": keys[1]}


def _text(cited: Cited[Any] | None) -> str | None:
    if cited is None:
        return None
    return figure(cited.value) if isinstance(cited.value, Decimal) else str(cited.value)


def _those_set(**members: object) -> Json:
    return {name: value for name, value in members.items() if value}
