"""Which rows are items, which stand among the totals, and which order each belongs to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from ..numbers import MARKS, Mark
from . import labels
from .columns import Columns
from .figures import ROOMY, Figure, is_blank, read_figure
from .headings import LONGEST_HEADING
from .labels import CODE, SUM_ALONE, SUM_OF_SOMETHING, has_sum_label, label_of
from .sheet import Row, Sheet
from .suppliers import supplier_name
from .vocabulary import any_of, is_a

_LUMP_SUM = re.compile(rf"\b{any_of('lump_sum')} ")
_GROUP_SIZE = re.compile(r" \(\d+\)$")  # Odoo heads a group with its name and its number of rows.

# A foot row is a total, a tax, a discount or a charge. A main line stands for its whole order.
Kind = Literal["item", "foot", "main", "note"]
State = Literal["cancelled", "billed"] | None


@dataclass(slots=True)
class Entry:
    """A row that may hold money. Its cells are judged only if its order is wanted."""

    row: Row
    kind: Kind
    figures: dict[int, Figure]
    order: str | None = None
    inherits_order: bool = False
    currency: tuple[Row, int] | None = None  # The cell that states it.
    supplier: str | None = None
    section: str | None = None  # The number in the heading above, which may be an order's.
    state: State = None

    @property
    def cancelled(self) -> bool:
        return self.state == "cancelled"


class _Context:
    """What the rows so far have said about the rows that follow."""

    def __init__(self, titles: list[Row]) -> None:
        self.order: str | None = None
        self.currency: tuple[Row, int] | None = None
        self.supplier: str | None = None
        self.state: State = None
        self.has_items = False
        self.section = labels.number_in(titles[-1]) if titles else None
        self._stated_currency: tuple[Row, int] | None = None
        self._stated_supplier: str | None = None
        for row in titles:
            self.take_order(row)
            self.take_statements(row)

    def begin(self, order: str) -> None:
        if order != self.order:
            self.order, self.state = order, None
            self.currency, self.supplier = self._stated_currency, self._stated_supplier

    def take_order(self, row: Row) -> bool:
        """Whether the row states an order's number. If so, that order begins."""
        if number := labels.stated_order(row):
            self.begin(number)
            self.supplier = labels.firm_in(row) or self.supplier
        return bool(number)

    def take_statements(self, row: Row) -> bool:
        if currency := labels.stated_currency(row):
            self.currency = self._stated_currency = currency
        if supplier := labels.stated_supplier(row):
            self.supplier = self._stated_supplier = supplier
        return bool(currency or supplier)

    def take_heading(self, row: Row, columns: Columns) -> None:
        """A row of its own above some items. It names a firm where a report groups by supplier."""
        number = labels.number_in(row)
        # A remark between the items may hold a number too, but not one of the headings' form.
        if number and (not self.has_items or _form(number) == _form(self.section or "")):
            self.section = number
        alone = row[0] and not any(row.cells[1:]) and 0 not in (*columns.codes, columns.description)
        if alone and columns.supplier is None and columns.order is not None:
            self.supplier = self._stated_supplier = labels.firm_in(row)

    def take_cells(self, row: Row, columns: Columns) -> None:
        if columns.currency is not None and not is_blank(row[columns.currency]):
            self.currency = row, columns.currency
        if cell := row[columns.supplier]:
            self.supplier = _supplier_name(cell)


def _form(number: str) -> str:
    return re.sub(r"\d+", "0", number)


_supplier_name = lru_cache(256)(supplier_name)
_is_a = lru_cache(256)(is_a)


def entries_of(sheet: Sheet, columns: Columns) -> Iterator[Entry]:
    context, tally, header = _Context(sheet.titles), _Tally(), _filled(sheet.header)
    # A lone code is an item that has lost its figures, unless the file begins with one.
    codes_head_sections = bool(sheet.body) and _is_lone_code(sheet.body[0], columns)
    for row in sheet.titles:
        if _states_money(row):
            yield Entry(row, "foot", {}, context.order, True, supplier=context.supplier)
    for row in sheet.body:
        figures = {c: figure for c in columns.figures if (figure := read_figure(row[c]))}
        if columns.qty not in figures or columns.price not in figures:
            if not figures and _filled(row) == header:
                tally.close_section()
                continue
            if _take_heading(row, figures, columns, context):
                tally.close_section()
                continue
            if codes_head_sections and _is_lone_code(row, columns):
                context.take_heading(row, columns)
                continue
        kind = _marked_kind(row, columns) or _kind(row, figures, columns, tally)
        number = _order_number(row, kind, columns)
        begins = bool(number) and number != context.order
        if number:
            context.begin(number)
        if kind != "foot" or begins:
            context.take_cells(row, columns)
        state = _state(row, columns, context, bool(number), begins or kind == "main")
        if kind == "note":
            if not number:
                context.take_heading(row, columns)
            continue
        if kind == "item":
            tally.add(figures.get(columns.qty))
            context.has_items = True
        else:
            tally.close_section()
            kind = "main" if begins and kind == "foot" and not _names(row, columns) else kind
        yield Entry(
            *(row, kind, figures, context.order, not number, context.currency),
            *(context.supplier, context.section, state),
        )


def _take_heading(
    row: Row, figures: dict[int, Figure], columns: Columns, context: _Context
) -> bool:
    """Whether the row states an order's number, its currency or its supplier."""
    if len(figures) > 1 or (figures and len(_names(row, columns)) > 1 and not has_sum_label(row)):
        return False
    if columns.order is None and context.take_order(row):
        context.take_statements(row)
        return True
    return not figures and not row[columns.order] and context.take_statements(row)


def _order_number(row: Row, kind: Kind, columns: Columns) -> str:
    cell = " ".join(row[columns.order].split())
    if is_blank(cell) or (kind == "foot" and SUM_OF_SOMETHING.fullmatch(label_of(cell))):
        return ""
    if kind in ("foot", "note") and (" " in cell or not any(map(str.isdigit, cell))):
        # A label or a remark that happens to stand in this column, or a group's heading.
        number = labels.number_in(Row(row.number, [cell]))
        if kind == "foot" or not number or "%" in cell or len(number) < 3:
            return ""
        return number if cell.startswith(number) else labels.stated_order(row) or ""
    return cell


def _marked_kind(row: Row, columns: Columns) -> Kind | None:
    """What a column says that the row is, if it is no item."""
    for column in columns.states:
        if cell := row[column]:
            kinds = columns.headings[column].kinds
            if "main_line" in kinds and _is_set(cell):
                return "main"
            if "tax_line" in kinds and _is_set(cell):
                return "foot"
            if "row_type" in kinds and _is_a("no_items", cell):
                return "note"
    return None


def _is_set(flag: str) -> bool:
    return not is_blank(flag) and not _is_a("no", flag) and bool(flag.strip("0.,"))


def _state(row: Row, columns: Columns, context: _Context, numbered: bool, first: bool) -> State:
    """A status on an order's first row holds for the rows that leave the order's cells blank."""
    state = None if numbered else context.state
    for column in columns.states:
        cell, heading = row[column], columns.headings[column]
        if not cell or state == "cancelled":
            continue
        if "status" in heading.kinds and (status := _status(cell)):
            state = status
            if first and not heading.of_line and not labels.OF_LINE.search(heading.phrase):
                context.state = status
        elif "deleted" in heading.kinds and _is_set(cell):
            # Under `Cancelled`, a number is the part of the quantity that was.
            part = "withdrawn" in heading.kinds and cell[0].isdigit() and cell != row[columns.qty]
            state = state if part else "cancelled"
    return state


def _status(cell: str) -> State:
    if _is_a("cancelled", cell):
        return "cancelled"
    return "billed" if _is_a("fully_billed", cell) else None


def _kind(row: Row, figures: dict[int, Figure], columns: Columns, tally: "_Tally") -> Kind:
    qty, price = figures.get(columns.qty), figures.get(columns.price)
    if _GROUP_SIZE.search(row[columns.order]) and not _names(row, columns):
        return "note"
    if qty and price and not (qty.percent or price.percent):
        if tally.is_sum(qty) and _is_full_total(row, columns, tally):
            return "foot"
    elif _is_adjustment(row, figures, columns) or _is_total(row, figures, columns):
        return "foot"
    return "note" if _is_note(row, figures, columns) else "item"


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


def has_code(row: Row, columns: Columns) -> bool:
    return any(CODE.fullmatch(row[column][:LONGEST_HEADING]) for column in columns.codes)


def _is_item_code(cell: str) -> bool:
    return cell.isupper() and bool(CODE.fullmatch(cell[:LONGEST_HEADING]))


def _is_lone_code(row: Row, columns: Columns) -> bool:
    blank = all(is_blank(row[column]) for column in columns.figures)
    return blank and has_code(row, columns) and columns.order is None


def _names_no_item(row: Row, columns: Columns) -> bool:
    return all(SUM_ALONE.fullmatch(label_of(name)) for name in _names(row, columns))


def _is_full_total(row: Row, columns: Columns, tally: _Tally) -> bool:
    """With no label, a second item that repeats the first's quantity must not pass for a sum."""
    labelled = has_sum_label(row)
    if _names_no_item(row, columns):
        return labelled or tally.count > 1
    # With line totals and no prices, `Total for Acme` has a figure in both columns.
    return columns.price_is_total and labelled and len(_names(row, columns)) == 1


def _is_adjustment(row: Row, figures: dict[int, Figure], columns: Columns) -> bool:
    """Whether a row without a quantity is a discount, a charge or a tax on the rows above."""
    names = _names(row, columns)
    has_rate = any("%" in cell for cell in (*names, row[columns.qty], row[columns.price]))
    if not figures:
        return _states_money(row) and not any(_is_item_code(row[c]) for c in columns.codes)
    label = "".join(map(label_of, names))
    if any(figures[c].percent for c in (columns.qty, columns.price) if c in figures):
        return any(kind.search(label) for kind in (labels.DISCOUNT, labels.CHARGE, labels.TAX))
    if columns.qty in figures or has_code(row, columns):
        return False
    if labels.DISCOUNT.search(label) or (has_rate and labels.TAX.search(label)):
        return True
    return bool(labels.CHARGE.search(label)) and not row[columns.description]


def _states_money(row: Row) -> bool:
    """Whether it is like `Discount,10%` or `Total: 360.00`, in whichever columns."""
    cells = [cell for cell in row.cells[: labels.LABEL_COLUMNS] if cell]
    return any(map(labels.names_money, cells)) and any(map(str.isdigit, "".join(cells)))


def _is_total(row: Row, figures: dict[int, Figure], columns: Columns) -> bool:
    """Whether a row that lacks a quantity or a price sums others, or states their tax."""
    names = _names(row, columns)
    if not names:
        return bool(figures) or has_sum_label(row)
    worded = [row[c] for c in (columns.qty, columns.price) if row[c] and c not in figures]
    if any(SUM_ALONE.fullmatch(label_of(cell)) for cell in worded) or _names_no_item(row, columns):
        return True
    # `Total for Acme` has one sum of money. `Total station hire` has a price and an amount.
    if columns.price in figures and columns.amount in figures:
        return False
    label = label_of(names[0])
    if not SUM_OF_SOMETHING.fullmatch(label):
        return False
    return not is_lump_sum(row, columns) and not _LUMP_SUM.search(label)


def _is_note(row: Row, figures: dict[int, Figure], columns: Columns) -> bool:
    """A section's name, a comment or a footer. Some systems give these zeros."""
    if figures:
        return all(f.is_zero for f in figures.values()) and not any(row[c] for c in columns.codes)
    if any(_is_item_code(row[c]) for c in columns.codes):
        return False  # An item that has lost its figures.
    names = _names(row, columns)
    if all(is_blank(row[column]) for column in (columns.qty, columns.price, columns.amount)):
        numbered_heading = len(names) == 2 and len(names[0].strip("0.")) < 3
        return len(names) < 2 or numbered_heading or row.ends_before(columns.qty)
    return not names or row.ends_before(max(columns.qty, columns.price))


def is_lump_sum(row: Row, columns: Columns) -> bool:
    return is_a("lump_sum", row[columns.qty] or row[columns.unit])
