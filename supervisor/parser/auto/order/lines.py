"""From an item's cells to a line whose arithmetic holds."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from ...model import CENT, Line
from ...refusal import Refusal, quote
from ..bill.arithmetic import decimals_of, half_unit
from ..numbers import MARKS, Mark
from .codes import identify
from .columns import Columns
from .entries import Entry, is_lump_sum
from .figures import Figure, is_blank, read_figure
from .sheet import Row
from .taxes import rate_in
from .vocabulary import is_a

MOST_DECIMALS = 12  # A total with more does not end, or not soon enough to be summed.
MOST_PRICE_DECIMALS = 6
MOST_WORKINGS = 8
# A spreadsheet keeps 15 digits of a price such as 10/3, so its totals are off in their last ones.
LEAST_ROUNDING = Decimal("0.0000005")

Values = dict[int | None, Decimal]  # By column.


class Working(NamedTuple):
    """A row's total, and how it comes about. `plain` is quantity times price."""

    total: Decimal
    formula: str
    plain: bool


def decimal_marks(entries: list[Entry], columns: Columns) -> dict[int, Mark]:
    """The decimal mark of each column for which the file has evidence."""
    shown: dict[int, set[Mark]] = {column: set() for column in columns.figures}
    for entry in entries:
        for column, figure in entry.figures.items():
            if len(figure.values) == 1:
                shown[column].update(figure.values)
    in_file = set().union(*shown.values())
    if not in_file and columns.amount is not None:
        in_file = set(_proven_marks(entries, columns))
    chosen = {column: shown.get(column) or in_file for column in range(len(columns.headings))}
    return {column: min(marks) for column, marks in chosen.items() if len(marks) == 1}


def _proven_marks(entries: list[Entry], columns: Columns) -> Iterator[Mark]:
    for entry in entries:
        needed = {columns.qty, columns.price, columns.amount} <= entry.figures.keys()
        if needed and any(figure.is_ambiguous for figure in entry.figures.values()):
            holding = [mark for mark in MARKS if _holds(entry, columns, mark)]
            if len(holding) == 1:
                yield holding[0]


def _holds(entry: Entry, columns: Columns, mark: Mark) -> bool:
    values: Values = {column: figure.value(mark) for column, figure in entry.figures.items()}
    return any(_agrees(w.total, values[columns.amount]) for w in _workings(entry, columns, values))


def read_line(entry: Entry, columns: Columns) -> Line:
    row = entry.row
    values = _values(entry, columns)
    codes, description = identify(row, columns.codes, columns.description)
    if not codes and not description:
        column = next(iter(columns.codes), columns.description or 0)
        raise row.refusal(column, "missing_item", "the item has no code or description. Add one.")
    if columns.qty not in values:
        confirmed = columns.amount in values or (columns.codes and not codes)
        confirmed = confirmed or columns.price_is_total
        if not confirmed and not is_lump_sum(row, columns):
            complaint = "the quantity is missing. Fill it in, or write 'lump sum'."
            raise row.refusal(columns.qty, "missing_value", complaint)
        if columns.amount in values:
            values.setdefault(columns.price, values[columns.amount])
    if columns.price not in values:
        raise row.refusal(columns.price, "missing_value", "the price is missing. Fill it in.")
    qty, price, base = values.get(columns.qty), values[columns.price], _base(entry, columns, values)
    if columns.price_is_total:
        amount: Decimal | None = price
        price, base = _unit_price(price, qty)
        formula = None
    else:
        amount, working = _settle(entry, columns, values)
        formula = None if working.plain else working.formula
    received = billed = unit = None
    if qty is not None:
        total = qty * price if amount is None else amount
        received, billed = columns.progress.of(
            row, qty, total, lambda column: number_at(row, column, columns)
        )
        billed = qty if billed is None and entry.state == "billed" else billed
        unit = entry.figures[columns.qty].unit or row[columns.unit]
    return Line(
        sku=codes[0] if codes else None,
        qty=qty,
        unit_price=price,
        cite=row.cite,
        description=description or None,
        amount=amount,
        price_base=base,
        formula=formula,
        text=" ".join([*codes, description] if description else codes),
        unit=None if unit is None or is_blank(unit) else unit,
        tax_rate=rate_in(row[columns.taxes.rate], columns.taxes.bare_numbers),
        other_codes=tuple(codes[1:]),
        received=received,
        billed_before=billed,
    )


def _unit_price(total: Decimal, qty: Decimal | None) -> tuple[Decimal, Decimal | None]:
    """The price and its base. A price that does not end is given for the whole quantity."""
    if not qty:
        return total, None
    price = total / qty
    if decimals_of(price.normalize()) > MOST_PRICE_DECIMALS:
        return total.copy_sign(price), abs(qty)
    return _shortened(price), None


def number_at(row: Row, column: int, columns: Columns) -> Decimal:
    """The value of a cell that must hold a number."""
    figure = read_figure(row[column])
    if figure is None:
        raise _not_a_number(row, column)
    return _value(figure, row, column, columns)


def _not_a_number(row: Row, column: int) -> Refusal:
    complaint = f"{quote(row[column])} is not a number that fits here. Correct it."
    return row.refusal(column, "not_a_number", complaint)


def _value(figure: Figure, row: Row, column: int, columns: Columns) -> Decimal:
    if column not in columns.marks and figure.is_ambiguous:
        small, large = sorted(figure.values.values(), key=abs)
        shown = f"{small.normalize():f}" if small % CENT == 0 else f"{small:f}0"
        raise row.refusal(
            column,
            "ambiguous_number",
            f"{quote(row[column])} may be {shown} or {large:f}, and nothing in "
            "the file decides it. Write the one that is meant in that form.",
        )
    return figure.value(columns.marks.get(column, "."))


def _values(entry: Entry, columns: Columns) -> Values:
    row, values = entry.row, Values()
    for column in columns.figures:
        figure = entry.figures.get(column)
        if figure is None:
            if is_blank(row[column]):
                continue
            worded = column == columns.qty and is_lump_sum(row, columns)
            if worded or (column == columns.base and is_a("units", row[column])):
                continue
        # Most figures are bare numbers, and a large file has tens of thousands of them.
        is_dressed = figure and (figure.percent or figure.base or figure.unit)
        if figure is None or (is_dressed and _is_misplaced(figure, column, columns)):
            raise _not_a_number(row, column)
        values[column] = _value(figure, row, column, columns)
    if columns.base is not None and values.get(columns.base, 0) < 0:
        raise row.refusal(columns.base, "not_a_number", "a price base is positive. Correct it.")
    return values


def _is_misplaced(figure: Figure, column: int, columns: Columns) -> bool:
    """Whether it has a per cent sign, a price base or a unit that its column does not allow."""
    if figure.unit and column not in (columns.qty, columns.base) and not is_a("units", figure.unit):
        return True
    is_a_stray_rate = figure.percent and column not in columns.discounts
    return is_a_stray_rate or (bool(figure.base) and column != columns.price)


def _base(entry: Entry, columns: Columns, values: Values) -> Decimal | None:
    in_cell = entry.figures[columns.price].base if columns.price in entry.figures else None
    base = in_cell or values.get(columns.base) or columns.headings[columns.price].base
    return None if base == 1 else base


def _workings(entry: Entry, columns: Columns, values: Values) -> list[Working]:
    """Each total that the row can mean. Only a discount that gives no unit makes it several."""
    qty, price = values.get(columns.qty), values[columns.price]
    total, formula = (price, f"{price:f}") if qty is None else (qty * price, f"{qty:f} * {price:f}")
    if base := _base(entry, columns, values):
        total, formula = total / base, f"{formula} / {base:f}"
    workings = [Working(total, formula, base is None)]
    for column in columns.discounts:
        if discount := abs(values.get(column, Decimal(0))):
            heading, figure = columns.headings[column], entry.figures[column]
            rate = figure.percent or heading.percent or "discount_rate" in heading.kinds
            has_currency = figure.currency_mark or heading.currency_mark
            money = has_currency or "discount_amount" in heading.kinds
            workings = [
                discounted
                for working in workings
                for discounted in _discounted(working, discount, rate or not money, not rate)
            ][:MOST_WORKINGS]
    return workings


def _discounted(working: Working, discount: Decimal, rate: bool, money: bool) -> Iterator[Working]:
    total, formula, _ = working
    if rate and discount <= 100:
        yield Working(total * (100 - discount) / 100, f"{formula} * (1 - {discount:f}%)", False)
    if money:
        sign = "+" if total < 0 else "-"
        yield Working(total - discount.copy_sign(total), f"({formula} {sign} {discount:f})", False)


def _agrees(total: Decimal, amount: Decimal) -> bool:
    return total == amount or abs(total - amount) <= rounding_of(amount)


def rounding_of(amount: Decimal) -> Decimal:
    """The most by which rounding can have changed it."""
    return max(half_unit(_unpadded(amount)), LEAST_ROUNDING)


def _unpadded(amount: Decimal) -> Decimal:
    """Xero writes 23.3300 for a total that it has rounded to the cent."""
    return _shortened(amount) if decimals_of(amount) > 2 and not amount % CENT else amount


def _settle(entry: Entry, columns: Columns, values: Values) -> tuple[Decimal | None, Working]:
    """The line's amount, and the one working that the row bears out."""
    row, workings = entry.row, _workings(entry, columns, values)
    if columns.amount is None or columns.amount not in values or not workings:
        totals = {working.total for working in workings}
        if len(totals) != 1 or _may_be_fraction(entry, columns, values):
            column = next(column for column in columns.discounts if values.get(column))
            raise row.refusal(
                column,
                "ambiguous_discount",
                f"it is not clear what a discount of {quote(row[column])} takes off. Write a rate "
                "of up to 100 with %, or a sum with its currency.",
            )
        return _computed(workings[0]), workings[0]
    amount = _unpadded(values[columns.amount])
    for working in workings:
        if _agrees(working.total, amount):
            return amount, working
    for working in _other_workings(entry, columns, values):
        if _agrees(working.total, amount):
            return amount, working
    for working in workings:
        if any(_agrees(t, amount) for t in with_tax(working.total, entry, columns)):
            return _computed(working), working
    if columns.qty not in values:
        complaint = "the quantity is missing, and the line total is not the price. Fill it in."
        raise row.refusal(columns.qty, "missing_value", complaint)
    raise row.refusal(
        columns.amount,
        "wrong_line_total",
        f"{workings[0].formula} is {_shortened(workings[0].total):f}, and the line total is "
        f"{quote(row[columns.amount])}. Correct the row.",
    )


def _may_be_fraction(entry: Entry, columns: Columns, values: Values) -> bool:
    """A `Discount rate` of 0.1 may be a tenth, or a tenth of one percent."""
    return any(
        0 < abs(values.get(column, Decimal(0))) < 1
        and "discount_rate" in columns.headings[column].kinds
        and not entry.figures[column].percent
        for column in columns.discounts
    )


def _other_workings(entry: Entry, columns: Columns, values: Values) -> Iterator[Working]:
    """Meanings of a discount that only a line total can vouch for."""
    discounts = [abs(values[column]) for column in columns.discounts if values.get(column)]
    if len(discounts) != 1:
        return
    plain = {column: value for column, value in values.items() if column not in columns.discounts}
    (whole,), (discount,) = _workings(entry, columns, plain), discounts
    yield whole  # The price has had its discount already.
    if discount < 1:
        yield Working(whole.total * (1 - discount), f"{whole.formula} * (1 - {discount:f})", False)
    if qty := values.get(columns.qty):
        formula = f"{whole.formula} - {qty:f} * {discount:f}"
        yield Working(whole.total - qty * discount, formula, False)
        # SAP Business One rounds the discounted price before it multiplies.
        price = (values[columns.price] * (100 - discount) / 100).quantize(CENT, ROUND_HALF_UP)
        if whole.plain:
            yield Working(qty * price, f"{qty:f} * {price:f}", False)


def with_tax(total: Decimal, entry: Entry, columns: Columns) -> Iterator[Decimal]:
    """A column headed `Total` often adds the row's tax, given as a rate or as a sum."""
    for column in columns.taxes.columns:
        if figure := read_figure(entry.row[column]):
            tax = figure.value(columns.marks.get(columns.price, "."))
            yield from (total + tax, total * (100 + tax) / 100)
    if rate := rate_in(entry.row[columns.taxes.rate], columns.taxes.bare_numbers):
        yield total * (100 + rate) / 100


def _computed(working: Working) -> Decimal | None:
    return None if working.plain else _shortened(working.total)


def _shortened(total: Decimal) -> Decimal:
    """Exact, with at least two decimals; to the cent if it does not end."""
    exact = total.normalize()
    return exact if 2 < decimals_of(exact) <= MOST_DECIMALS else total.quantize(CENT, ROUND_HALF_UP)


def explaining_columns(row: Row, columns: Columns) -> Iterator[tuple[str, int]]:
    """The roles in which a spare column would make the row's line total right."""
    for column in columns.spare:
        if columns.headings[column].kinds or not read_figure(row[column]):
            continue
        trials = {
            "discount": replace(columns, discounts=[column]),
            "price_base": replace(columns, base=column),
        }
        for role, trial in trials.items():
            figures = {c: figure for c in trial.figures if (figure := read_figure(row[c]))}
            holds = (_holds(Entry(row, "item", figures), trial, mark) for mark in MARKS)
            if {trial.price, trial.amount} <= figures.keys() and any(holds):
                yield role, column
