"""An order as an ERP system, a shop or a spreadsheet exports it.

The stages: `header_row` finds the header, `columns` what each column holds, and `entries` what each
row is. `numbering` and `selection` find the orders in question, `lines` reads their items and
`totals` the rows under them. `doubts` asks about what was left unread. `export` holds it together.
In a workbook, `tabs` first chooses among the sheets.
"""

import codecs
from collections.abc import Mapping, Sequence
from decimal import localcontext

import charset_normalizer

from ...model import Order
from ..decoding import UNICODE
from .export import Export
from .figures import ROOMY
from .header_row import read_sheet
from .mentions import Clues
from .naming import offering_names, resolve
from .reading import read_export
from .sheet import CODE_PAGES
from .tabs import read_tabs

__all__ = ["VERSIONS", "read_order", "warm_up"]

VERSIONS = {"charset-normalizer": charset_normalizer.__version__}


def read_order(
    data: bytes,
    order_number: str | None,
    invoice_text: Sequence[str],
    *,
    invoice_orders: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    sheets: bytes | None = None,
) -> Order:
    """Read the orders of `order_number`, or the file's only one, or those that the invoice names.

    `invoice_orders` are the numbers in the invoice's header. `columns` is `Request.columns`.
    `sheets` is what the task for workbooks has made of the file. With it, `data` is not read.
    """
    clues = Clues((order_number or "").strip(), invoice_orders, invoice_text)
    with localcontext(ROOMY):
        if sheets is not None:
            return read_tabs(sheets, columns or {}, clues)
        sheet = read_sheet(data, invoice_text, columns or {})
        with offering_names(sheet.header):
            return read_export(Export(sheet, resolve(columns or {}, sheet.header), clues), clues)


def warm_up() -> None:
    """Load all that `read_order` would load on first use."""
    variants = ("utf_8_sig", "utf_16_be", "utf_16_le", "utf_32_be", "utf_32_le")
    for encoding in (*UNICODE, *variants, *CODE_PAGES):
        codecs.lookup(encoding)
    for encoding in (*UNICODE, CODE_PAGES[0]):
        read_order("SKU;Qty;Price\né;1;1,50 €\n".encode(encoding), None, ())
