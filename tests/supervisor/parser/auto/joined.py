"""Comparing lines that are given as already read, for the tests of all that follows the reading."""

import json
from dataclasses import replace
from decimal import Decimal, localcontext

from tympan.supervisor.parser import model
from tympan.supervisor.parser.fitting import fitted_outputs
from tympan.supervisor.parser.outputs import fingerprint
from tympan.supervisor.parser.reconcile import reconcile


def line(sku=None, qty=1, price="1.00", amount=None, *, name=None, per=None, **fields):
    qty, price, amount, per = (None if x is None else Decimal(x) for x in (qty, price, amount, per))
    return model.Line(sku, qty, price, None, name, amount, per, **fields)


def adjustment(description, amount):
    return model.Adjustment(description, Decimal(amount), model.PageCite(2, 9))


def cited(value):
    return model.Cited(value, model.PageCite(1, 1), (1, 2, 3, 4))


def codes(found):
    return [finding["code"] for finding in found["findings"]]


def outputs(billed, ordered, order=None, same_items=None, **invoice):
    """The invoice's lines stand from line 3 of page 1, and the order's from row 2."""
    billed = tuple(replace(x, cite=model.PageCite(1, at)) for at, x in enumerate(billed, 3))
    ordered = tuple(replace(x, cite=model.RowCite(at)) for at, x in enumerate(ordered, 2))
    read = model.Invoice(billed, **invoice), model.Order(ordered, **order or {})
    sources = {"invoice": fingerprint(b"invoice"), "order": fingerprint(b"order")}
    with localcontext(model.ARITHMETIC):
        return fitted_outputs(
            model.Comparison("auto", sources, *read, *reconcile(*read, same_items))
        )


def result(billed, ordered, order=None, **invoice):
    return json.loads(outputs(billed, ordered, order, **invoice)["result.json"])


def rows(billed, ordered):
    return result(billed, ordered)["rows"]
