"""Reads what a document says about itself: its kind, number, dates, orders and supplier.

    vocabulary, terms    text -> known words, unknown words and codes
    cells, labels        rows -> pieces of text, the labels in them, and where a value may stand
    titles, kinds        the kind of document
    numbering, orders    its own number, and those of the buyer's orders (codes)
    dating               the date of issue and the due date (dates)
    parties              the supplier's name (names)
    identifiers          the supplier's tax id and IBAN

Each member is `None` unless one value is surer than all that disagree with it.
"""

from collections.abc import Sequence
from statistics import median

from ...model import Header, PageCite
from ..words import Page, Stamp
from . import identifiers
from .cells import Row, Zone, cells_of
from .dates import month_numbers
from .dating import read_dates
from .kinds import find_title
from .labels import labels_in
from .numbering import read_number
from .orders import read_orders
from .parties import HeaderText, blocks_of, read_supplier

__all__ = ["read_header", "warm_up"]

# So many rows are read at each end of what precedes the items, and of what follows them.
ROWS_AT_AN_END = 120
FOOTER_ROWS = 8
WORDS_OF_A_ROW = 80


def warm_up() -> None:
    """Load all that is loaded on first use, for a process that will open no file."""
    month_numbers()
    identifiers.warm_up()


def read_header(pages: Sequence[Page], rows: Sequence[Row], items: range) -> Header:
    """`items` are the indexes of the table's rows, from its heading to its last item."""
    if not rows:
        return Header()
    cells = cells_of(_rows_to_read(pages, rows, items))
    labels = [label for cell in cells for label in labels_in(cell)]
    title, decisive = find_title(cells, _stamps(pages, rows, items), _body_size(rows, items))
    number = read_number(labels, title)
    date, due_date = read_dates(cells, labels, title, number)
    orders, possible_orders = read_orders(labels, rows[items.start : items.stop], number)
    text = HeaderText(cells, labels, blocks_of(labels), pages[0].height)
    supplier, by_name = read_supplier(text) or (None, [])
    iban, accounts = identifiers.read_ibans(text)
    return Header(
        type=decisive.type if decisive else None,
        title=decisive.text if decisive else None,
        number=number,
        date=date,
        due_date=due_date,
        order_numbers=orders,
        possible_order_numbers=possible_orders,
        supplier=supplier,
        tax_id=identifiers.read_tax_id(text, set(by_name)),
        iban=iban,
        accounts=accounts,
    )


def _rows_to_read(
    pages: Sequence[Page], rows: Sequence[Row], items: range
) -> list[tuple[Row, Zone]]:
    zones: dict[int, Zone] = {}
    # The first items may print a date that tells the day from the month.
    zones |= dict.fromkeys(items[:ROWS_AT_AN_END], "items")
    # The footer of a table's first page may not be repeated on its last.
    if items and rows[items[-1]].cite.page != (page := rows[items.start].cite.page):
        height = next(each.height for each in pages if each.number == page)
        end = next(index for index in items if rows[index].cite.page != page)
        last = range(max(end - FOOTER_ROWS, items.start), end)
        zones |= {at: "foot" for at in last if rows[at].words[0].top > 0.88 * height}
    ends: list[tuple[range, Zone]] = [
        (range(min(items.start, len(rows))), "head"),
        (range(items.stop, len(rows)), "foot"),
    ]
    for indexes, zone in ends:
        zones |= dict.fromkeys([*indexes[:ROWS_AT_AN_END], *indexes[-ROWS_AT_AN_END:]], zone)
    return [(rows[at], zones[at]) for at in sorted(zones) if len(rows[at].words) <= WORDS_OF_A_ROW]


def _body_size(rows: Sequence[Row], items: range) -> float:
    """The usual size of the text, not counting small print after the items."""
    sample = rows[: max(min(items.stop, items.start + 20), 1)][-ROWS_AT_AN_END:]
    return median(word.size for row in sample for word in row.words) or 1


def _stamps(
    pages: Sequence[Page], rows: Sequence[Row], items: range
) -> list[tuple[Stamp, PageCite]]:
    """The stamps of the pages up to the last item. Each is cited by the row nearest to it."""
    last_page = rows[min(max(items.stop - 1, 0), len(rows) - 1)].cite.page
    stamps: dict[str, tuple[Stamp, PageCite]] = {}
    for page in pages:
        fresh = [stamp for stamp in page.stamps if stamp.text not in stamps]
        if page.number > last_page or not fresh or len(stamps) > ROWS_AT_AN_END:
            continue
        here = [row for row in rows if row.cite.page == page.number]
        for stamp in fresh:
            middle = (stamp.box[1] + stamp.box[3]) / 2
            row = min(here, key=lambda row: abs(row.words[0].bottom - middle), default=None)
            stamps[stamp.text] = stamp, row.cite if row else PageCite(page.number, 1)
    return list(stamps.values())
