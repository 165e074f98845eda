"""Which rows are items, and which order each belongs to. The rest are titles, notes and totals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from ..currencies import CODES
from ..numbers import MARKS, Mark
from .columns import Columns
from .currency import mark_in
from .figures import ROOMY, Figure, is_blank, read_figure
from .headings import LONGEST_HEADING, read_heading
from .sheet import Row, Sheet
from .vocabulary import any_of, is_a, words_of

LABEL_COLUMNS = 30

_SUM = any_of("sums")
_SUM_WORDS = any_of("sums", "sum_fillers", "tax", "net", "gross")
_SUM_ALONE = re.compile(rf"(?=.*\b{any_of('sums', 'tax', 'net', 'gross')} )(?:{_SUM_WORDS} )++")
_CODE = re.compile(r"[\w./-]*\d[\w./-]*")
_LUMP_SUM = re.compile(rf"\b{any_of('lump_sum')} ")
_SUM_OF_SOMETHING = re.compile(rf"{_SUM} .*|.* {_SUM} ")


@dataclass(slots=True)
class Entry:
    """A row that is meant as an item. Its cells are judged only if its order is compared."""

    row: Row
    figures: dict[int, Figure]
    order: str | None
    inherits_order: bool
    currency: tuple[Row, int] | None  # The cell that states it.


def entries_of(sheet: Sheet, columns: Columns) -> Iterator[Entry]:
    order = currency = None
    for row in sheet.titles:
        order = _stated_order(row) or order
        currency = _stated_currency(row) or currency
    for_all = currency
    numeric, header = columns.figures, _filled(sheet.header)
    tally = _Tally()
    known: dict[str, Figure | None] = {}
    for row in sheet.body:
        figures = {}
        for column in numeric:
            cell = row[column]
            if (
                figure := known[cell]
                if cell in known
                else known.setdefault(cell, read_figure(cell))
            ):
                figures[column] = figure
        if columns.qty not in figures or columns.price not in figures:
            if (not figures and _filled(row) == header) or _is_total(row, figures, columns):
                tally.close_section()
                continue
            if columns.order is None and len(figures) < 2 and (stated := _stated_order(row)):
                order = stated
                continue
        elif tally.is_sum(figures[columns.qty]) and _is_full_total(row, columns, tally):
            tally.close_section()
            continue
        number = "" if is_blank(row[columns.order]) else row[columns.order]
        if number and number != order:
            order, currency = number, for_all
        if columns.currency is not None and not is_blank(row[columns.currency]):
            currency = row, columns.currency
        if not _is_note(row, figures, columns):
            tally.add(figures.get(columns.qty))
            yield Entry(row, figures, order, not number, currency)


class _Tally:
    """The quantities so far, by which a row that sums every column is known."""

    def __init__(self) -> None:
        self.whole: dict[Mark, Decimal] = dict.fromkeys(MARKS, Decimal(0))
        self.before_section = dict(self.whole)
        self.count = 0

    def add(self, qty: Figure | None) -> None:
        if qty:
            self.count += 1
            for mark in MARKS:
                self.whole[mark] = ROOMY.add(self.whole[mark], qty.value(mark))

    def close_section(self) -> None:
        self.before_section = dict(self.whole)

    def is_sum(self, qty: Figure) -> bool:
        return any(
            value in (self.whole[mark], ROOMY.subtract(self.whole[mark], self.before_section[mark]))
            for mark, value in qty.values.items()
        )


def _filled(row: Row) -> list[str]:
    return [cell.casefold() for cell in row.cells if cell]


def _names(row: Row, columns: Columns) -> list[str]:
    return [row[c] for c in (*columns.codes, columns.description) if not is_blank(row[c])]


@lru_cache(256)
def _label(cell: str) -> str:
    """A cell's words, without rates, counts, order numbers and currencies."""
    if _CODE.fullmatch(cell := cell[:LONGEST_HEADING]):
        return ""
    words = words_of(cell)
    return "".join(f"{word} " for word in words if word.isalpha() and word.upper() not in CODES)


def _names_no_item(row: Row, columns: Columns) -> bool:
    return all(_SUM_ALONE.fullmatch(_label(name)) for name in _names(row, columns))


def _is_full_total(row: Row, columns: Columns, tally: _Tally) -> bool:
    """With no label, a second item that repeats the first's quantity must not pass for a sum."""
    labelled = any(_SUM_OF_SOMETHING.fullmatch(_label(cell)) for cell in row.cells[:LABEL_COLUMNS])
    return _names_no_item(row, columns) and (labelled or tally.count > 1)


def _is_total(row: Row, figures: dict[int, Figure], columns: Columns) -> bool:
    """Whether a row that lacks a quantity or a price sums others, or states their tax."""
    names = _names(row, columns)
    if not names:
        return bool(figures) or any(
            _SUM_OF_SOMETHING.fullmatch(_label(c)) for c in row.cells[:LABEL_COLUMNS]
        )
    worded = [row[c] for c in (columns.qty, columns.price) if row[c] and c not in figures]
    if any(_SUM_ALONE.fullmatch(_label(cell)) for cell in worded):
        return True
    if _names_no_item(row, columns):
        return True
    # `Total for Acme` has one sum of money. `Total station hire` has a price and an amount.
    if columns.price in figures and columns.amount in figures:
        return False
    label = _label(names[0])
    if not _SUM_OF_SOMETHING.fullmatch(label):
        return False
    return not is_lump_sum(row, columns) and not _LUMP_SUM.search(label)


def _is_note(row: Row, figures: dict[int, Figure], columns: Columns) -> bool:
    """A section's name, a comment or a footer. Some systems give these zeros."""
    if figures:
        return all(f.is_zero for f in figures.values()) and not any(row[c] for c in columns.codes)
    if any(_CODE.fullmatch(row[c][:LONGEST_HEADING]) and row[c].isupper() for c in columns.codes):
        return False  # An item that has lost its figures.
    names = _names(row, columns)
    if all(is_blank(row[column]) for column in (columns.qty, columns.price, columns.amount)):
        return len(names) < 2 or len(row.cells) <= columns.qty
    return not names or len(row.cells) <= max(columns.qty, columns.price)


def _stated(row: Row, kinds: set[str]) -> tuple[int, str] | None:
    """The value in a row such as `Currency,EUR` or `PO number: 7`, and its column."""
    filled = [(column, cell) for column, cell in enumerate(row.cells) if cell][:8]
    for (column, cell), following in zip(filled, [*filled[1:], None], strict=True):
        label, _, value = cell.partition(":")
        if read_heading(label).kinds & kinds:
            return (column, value.strip()) if value.strip() else following
    return None


def _stated_order(row: Row) -> str | None:
    stated = _stated(row, {"order", "other_order"})
    return stated[1] if stated and any(map(str.isdigit, stated[1])) else None


def _stated_currency(row: Row) -> tuple[Row, int] | None:
    stated = _stated(row, {"currency"})
    return (row, stated[0]) if stated and mark_in(stated[1]) else None


def is_lump_sum(row: Row, columns: Columns) -> bool:
    return is_a("lump_sum", row[columns.qty] or row[columns.unit])
