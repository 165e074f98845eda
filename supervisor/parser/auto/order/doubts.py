"""Columns without a role that may hold a discount, or a quantity that changes what is owed."""

from collections.abc import Callable, Collection

from ...refusal import Refusal, quote
from . import labels
from .columns import Columns
from .entries import Entry
from .figures import Figure, read_figure
from .headings import REMAINDERS, Heading
from .naming import as_role, name_of
from .sheet import Row
from .vocabulary import anywhere

SAMPLE = 20

_NO_DISCOUNT = anywhere("not_discounts", "details", "payments", "tax", "received", "billed")
_NO_QUANTITY = anywhere("not_quantities", "details")
_QUANTITY = anywhere("qty", "open", "withdrawn")
_RECEIVED = anywhere("received")
_BILLED = anywhere("billed")
_TO_INVOICE = anywhere("to_invoice")
_DISCOUNT = anywhere("discount", "discount_words", "discount_hints")

Test = Callable[[Entry, Figure], bool]


def check_spare_columns(
    items: list[Entry], header: Row, columns: Columns, settled: Collection[str]
) -> None:
    """Refuse if one of them matters for these rows. The user has spoken for the `settled` roles."""
    for column in columns.spare:
        heading = columns.headings[column]
        if heading.kinds - {"qty", "withdrawn", "deleted"}:
            continue
        doubt = _as_discount(items, columns, column) or _as_quantity(columns, heading)
        if doubt is None or doubt[0] in settled:
            continue
        role, matters = doubt
        for entry in items:
            if (figure := read_figure(entry.row[column])) and matters(entry, figure):
                raise _unclear(entry.row, header, column, role)


def may_matter(items: list[Entry], columns: Columns, column: int) -> bool:
    """Whether some value in this spare column would be asked about."""
    heading = columns.headings[column]
    return bool(_as_discount(items, columns, column) or _as_quantity(columns, heading))


def _as_discount(items: list[Entry], columns: Columns, column: int) -> tuple[str, Test] | None:
    heading = columns.headings[column]
    worded = _DISCOUNT.search(heading.phrase)
    rates = heading.percent or any(entry.row[column].endswith("%") for entry in items[:SAMPLE])
    if not (worded or rates) or _NO_DISCOUNT.search(heading.phrase) or columns.price_is_total:
        return None
    # A line total vouches for its own row, but not against a discount on the whole order.
    of_line = heading.of_line or labels.OF_LINE.search(heading.phrase)
    has_list_price = any("list_price" in columns.headings[c].kinds for c in columns.spare)
    of_order = worded and not of_line and not has_list_price and _one_value_each(items, column)

    def matters(entry: Entry, figure: Figure) -> bool:
        return not figure.is_zero and (bool(of_order) or columns.amount not in entry.figures)

    return "discount", matters


def _one_value_each(items: list[Entry], column: int) -> bool:
    first: dict[str | None, str] = {}
    return all(e.row[column] in (first.setdefault(e.order, e.row[column]), "") for e in items)


def _as_quantity(columns: Columns, heading: Heading) -> tuple[str, Test] | None:
    progress, phrase = columns.progress, heading.phrase
    if "withdrawn" in heading.kinds:
        return "withdrawn", lambda _, figure: not figure.is_zero
    if _NO_QUANTITY.search(phrase) or heading.percent or heading.currency_mark:
        return None
    knows_received = progress.received is not None or progress.to_receive is not None
    knows_billed = progress.knows_billed

    def is_less(entry: Entry, figure: Figure) -> bool:
        qty = entry.figures.get(columns.qty)
        counts = not figure.currency_mark and not figure.percent
        return bool(counts and qty and all(v < qty.value(m) for m, v in figure.values.items()))

    if columns.headings[columns.qty].kinds & REMAINDERS and not labels.NO_ORDER.search(phrase):
        # What is open stands in for the ordered quantity, which may be this column.
        return "qty", lambda entry, figure: not is_less(entry, figure)
    if _TO_INVOICE.search(phrase):
        return None if knows_billed else ("open", is_less)
    if _BILLED.search(phrase):
        return None if knows_billed else ("billed", lambda _, figure: not figure.is_zero)
    if _RECEIVED.search(phrase):
        return None if knows_received else ("received", is_less)
    if not _QUANTITY.search(phrase) or (knows_received and knows_billed):
        return None
    # Zeros are taken for an unused field if the file says how much has been received.
    role = "billed" if knows_received else "received"
    return role, lambda entry, f: is_less(entry, f) and not (f.is_zero and knows_received)


def _unclear(row: Row, header: Row, column: int, role: str) -> Refusal:
    what = "a discount" if role == "discount" else "a quantity that changes what may be billed"
    mend = f"If it does, give it its role, as in {as_role(role, header, column)}."
    if role == "withdrawn":
        mend = "If it does, take it off the row's quantity and clear this cell."
    return row.refusal(
        column,
        "unclear_column",
        f"the column {quote(name_of(header, column))} has {quote(row[column])} here, and may hold "
        f"{what}. {mend} If it changes nothing, say so: {as_role('ignore', header, column)}.",
    )
