"""Reads an order file as the tests of its reader need it."""

from decimal import localcontext

import pytest

from tympan.supervisor.parser.auto.order import read_order
from tympan.supervisor.parser.model import ARITHMETIC
from tympan.supervisor.parser.refusal import Refusal


def read(text, asked=None, invoice=(), header=(), **columns):
    with localcontext(ARITHMETIC):
        return read_order(text.encode(), asked, invoice, invoice_orders=header, columns=columns)


def refused(text, asked=None, invoice=(), header=(), **columns):
    """The refusal's members, with its code and its message."""
    with pytest.raises(Refusal) as caught:
        read(text, asked, invoice, header, **columns)
    refusal = caught.value.refused
    return refusal.extra | {"code": refusal.code, "message": refusal.message}


def counts(order):
    return [(line.sku, line.qty) for line in order.lines]


def lump_sums(order):
    return [(line.description, line.unit_price) for line in order.lines if line.qty is None]
