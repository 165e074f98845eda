"""The strict profile's join, where every line has a quantity and a SKU of its own."""

from dataclasses import replace

from .model import NO_MONEY, Invoice, Line, Order, Row, Side, Status

COMPARED = ("qty", "unit_price", "total")


def match(invoice: Invoice, order: Order) -> tuple[Row, ...]:
    """A row for each SKU: the invoice's in its own order, then those that were only ordered."""
    billed = {line.sku: _side(line) for line in invoice.lines if line.sku}
    ordered = {line.sku: _side(line) for line in order.lines if line.sku}
    return tuple(_row(sku, billed.get(sku), ordered.get(sku)) for sku in billed | ordered)


def _side(line: Line) -> Side:
    assert line.qty is not None
    formula = f"{line.qty:f} * {line.unit_price:f}"
    return Side(line.qty, line.unit_price, line.qty * line.unit_price, formula, (line.cite,))


def _row(key: str, billed: Side | None, ordered: Side | None) -> Row:
    if billed and ordered:
        differences = tuple(
            name for name in COMPARED if getattr(billed, name) != getattr(ordered, name)
        )
        status: Status = "different" if differences else "match"
        row = Row(key, "sku", status, differences, billed, ordered, billed.total - ordered.total)
    else:
        status = "only_in_invoice" if billed else "only_in_order"
        row = Row(key, None, status, (), billed, ordered, None)
    overbilled, not_billed = max(NO_MONEY, row.at_stake), max(NO_MONEY, -row.at_stake)
    return replace(row, overbilled=overbilled, not_billed=not_billed)
