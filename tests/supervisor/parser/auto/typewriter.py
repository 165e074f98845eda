"""Pages of words that are placed by hand, for tests of the invoice reader."""

import re

import pytest

from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.auto.words import Page, Word
from tympan.supervisor.parser.refusal import Refusal

SIZE, LETTER, LEADING = 10, 5, 14
HEADER = "Description      Qty    Unit price    Amount"
PENS = "Fountain pen       3          1.50      4.50"
INK = "Bottled ink        2         12.00     24.00"


def words(line, top=0):
    """As a typewriter would set them."""
    return [
        Word(word[0], word.start() * LETTER, top, word.end() * LETTER, top + SIZE)
        for word in re.finditer(r"\S+", line)
    ]


def page(*lines, number=1):
    placed = (word for at, line in enumerate(lines) for word in words(line, at * LEADING))
    return Page(number, 595, 842, tuple(placed))


def summed(label, amount):
    return f"{label:>34}{amount:>10}"


def figures_of(invoice):
    return [f"{line.qty} x {line.unit_price} = {line.amount}" for line in invoice.lines]


def refused(*pages):
    with pytest.raises(Refusal) as caught:
        read_invoice(list(pages))
    return caught.value.refused.extra
