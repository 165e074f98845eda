"""Which order each line stands under, on an invoice for several orders."""

from ..parser.auto.order.mentions import Clues, Index
from ..parser.model import Cite
from ..parser.money import total_of
from .documents import Document
from .open_orders import OpenOrder


def orders_by_line(document: Document, orders: list[OpenOrder]) -> dict[Cite, str]:
    """The one order that a line names itself, or else the last that is named alone above it."""
    if len(orders) < 2 or document.invoice is None:
        return {}
    index = Index([order.number for order in orders])

    def named_in(text: str) -> set[str]:
        mentions = index.mentioned(Clues("", (), [text]))
        return mentions.labelled | mentions.distinctive

    found: dict[Cite, str] = {}
    rows, above = iter(document.rows), set[str]()
    for line in document.invoice.lines:
        figures = [_digits(f"{each:f}") for each in (line.unit_price, total_of(line))]
        for row in rows:
            above = named_in(row) or above
            if all(figure in _digits(row) for figure in figures):  # The line's own row.
                break
        # A line's text may run on into the heading of the next order.
        if len(meant := above if len(above) == 1 else named_in(line.text)) == 1:
            [found[line.cite]] = meant
    return found


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
