"""An order as an ERP system, a shop or a spreadsheet exports it.

The stages: `header_row` finds the header, `columns` what each column holds, and `entries` what each
row is. `numbering` and `selection` find the orders in question, `lines` reads their items and
`totals` the rows under them. `doubts` asks about what was left unread. `export` holds it together.
"""

import codecs
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import localcontext
from itertools import islice

import charset_normalizer

from ...model import Order
from ...refusal import Refusal
from .export import Export
from .figures import ROOMY
from .header_row import read_sheet
from .lines import explaining_columns
from .mentions import Clues
from .naming import Named, offer_naming, resolve
from .sheet import CODE_PAGES, UNICODE, Sheet

__all__ = ["VERSIONS", "read_order", "warm_up"]

VERSIONS = {"charset-normalizer": charset_normalizer.__version__}


def read_order(
    data: bytes,
    order_number: str | None,
    invoice_text: Sequence[str],
    *,
    invoice_orders: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> Order:
    """Read the orders of `order_number`, or the file's only one, or those that the invoice names.

    `invoice_orders` are the numbers in the invoice's header. `columns` is `Request.columns`.
    """
    clues = Clues((order_number or "").strip(), invoice_orders, invoice_text)
    with localcontext(ROOMY):
        sheet = read_sheet(data, invoice_text, columns or {})
        try:
            return _read(sheet, resolve(columns or {}, sheet.header), clues)
        except Refusal as refusal:
            offer_naming(refusal, sheet.header)
            raise


def _read(sheet: Sheet, named: Named, clues: Clues) -> Order:
    """If a line total is wrong, a discount or a price base under an unknown heading may mend it."""
    export = Export(sheet, named, clues)
    try:
        return export.order_for(clues)
    except Refusal as refusal:
        if refusal.refused.extra["reason"] == "wrong_line_total":
            row = next(row for row in sheet.body if row.number == refusal.refused.extra["row"])
            for role, column in islice(explaining_columns(row, export.columns), 1):
                if role not in named.roles:
                    with suppress(Refusal):
                        return Export(sheet, named.with_role(role, column), clues).order_for(clues)
        raise


def warm_up() -> None:
    """Load all that `read_order` would load on first use."""
    variants = ("utf_8_sig", "utf_16_be", "utf_16_le", "utf_32_be", "utf_32_le")
    for encoding in (*UNICODE, *variants, *CODE_PAGES):
        codecs.lookup(encoding)
    for encoding in (*UNICODE, CODE_PAGES[0]):
        read_order("SKU;Qty;Price\né;1;1,50 €\n".encode(encoding), None, ())
