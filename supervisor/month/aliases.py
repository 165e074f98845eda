"""Applies what the suppliers file says to one invoice and its order, before they are joined."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from ..parser.model import Invoice, Line, Order
from ..parser.money import formula_of, listed_price, total_of
from ..parser.places import Places
from ..parser.reconcile.pairing import pair_lines
from ..parser.reconcile.parties import is_named_in, searchable
from .suppliers import Supplier, Suppliers


def with_suppliers_knowledge(
    invoice: Invoice, order: Order, suppliers: Suppliers, rows: Sequence[str]
) -> tuple[Invoice, Order]:
    printed = [invoice.header.supplier.value] if invoice.header.supplier else []
    supplier = next(filter(None, map(suppliers.find, order.suppliers or printed)), None)
    if supplier is None:
        return invoice, order
    text = searchable(rows)
    in_use = next((name for name in supplier.names if is_named_in(name, text)), None)
    order = replace(
        order,
        lines=tuple(_with_other_codes(line, supplier) for line in order.lines),
        suppliers=tuple(
            in_use if in_use and suppliers.find(name) is supplier else name
            for name in order.suppliers
        ),
    )
    return _in_the_orders_units(invoice, order, supplier), order


def _with_other_codes(line: Line, supplier: Supplier) -> Line:
    own = [name for name in (line.sku, *line.other_codes, line.description) if name]
    more = sorted({code for name in own for code in supplier.same_codes.get(name, ())} - {*own})
    return replace(line, other_codes=(*line.other_codes, *more)) if more else line


def _in_the_orders_units(invoice: Invoice, order: Order, supplier: Supplier) -> Invoice:
    if not supplier.pack_sizes:
        return invoice
    converted: dict[int, Line] = {}
    for item in pair_lines(invoice.lines, order.lines, {}, Places(invoice)):
        for line in item.billed if item.ordered else ():
            ordered = item.ordered[0]
            if size := supplier.pack_size_of(ordered) or supplier.pack_sizes.get(line.sku or ""):
                converted[id(line)] = _repacked(line, size, listed_price(ordered))
    return replace(invoice, lines=tuple(converted.get(id(line), line) for line in invoice.lines))


def _repacked(line: Line, size: Decimal, agreed: Decimal) -> Line:
    """Either side may count packs, or both. The way that brings the prices nearest is taken."""
    price = listed_price(line)
    if not line.qty or line.pack_size or price <= 0 or agreed <= 0:
        return line
    factor = min((Decimal(1), size, 1 / size), key=lambda f: abs((price / f / agreed).ln()))
    if factor == 1:
        return line
    same = replace(line, amount=total_of(line), formula=formula_of(line), unit=None)
    if factor == size:
        return replace(same, qty=line.qty * size, price_base=size * (line.price_base or 1))
    return replace(
        same, qty=round(line.qty / size, 9).normalize(), unit_price=line.unit_price * size
    )
