"""The order that an invoice bills exactly, and the comparison of a reading with it."""

from dataclasses import replace
from decimal import Decimal, localcontext

from tympan.supervisor.parser import model
from tympan.supervisor.parser.outputs import fingerprint
from tympan.supervisor.parser.reconcile import reconcile

PAYABLE = ("match", "partial")


def own_order(generated):
    """Made from what was generated, so that no fault of the reader's can get into it."""
    bill, particulars = generated.bill, generated.particulars
    lines = [
        model.Line(
            item.sku,
            item.qty and item.qty * item.pack,
            item.exact_price or item.price,
            model.RowCite(row),
            item.description,
            item.amount - item.included_tax,
            Decimal(item.base) if item.base > 1 else None,
        )
        for row, item in enumerate(bill.items, 2)
    ]
    lines += [
        model.Line(None, None, amount, model.RowCite(row), label, amount)
        for row, (label, amount) in enumerate(bill.adjustments, len(lines) + 2)
    ]
    return model.Order(
        tuple(lines),
        bill.currency,
        bill.tax_basis,
        tuple(particulars.order_numbers),
        suppliers=(particulars.supplier.name,),
    )


def order_as_read(invoice):
    """For an invoice whose reading is known to be right."""
    lines = (replace(line, cite=model.RowCite(row)) for row, line in enumerate(invoice.lines, 2))
    return model.Order(tuple(lines))


def compare(invoice, order):
    sources = {"invoice": fingerprint(b"invoice"), "order": fingerprint(b"order")}
    with localcontext(model.ARITHMETIC):
        return model.Comparison("auto", sources, invoice, order, *reconcile(invoice, order))
