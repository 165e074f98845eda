"""Which column holds a line's tax rate, and the rate in one of its cells."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from .chooser import Chooser
from .figures import read_figure

HIGHEST_RATE = 40

_RATE = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,6})?) ?%")


@dataclass(frozen=True)
class Taxes:
    columns: list[int]  # Rates and sums, either of which can explain a total.
    rate: int | None
    bare_numbers: bool  # A number in the column `rate` is a rate even without a per cent sign.


def tax_columns(chooser: Chooser, qty: int, price: int) -> Taxes:
    found = chooser.every("tax_rate", "tax", "tax_amount", "tax_code")
    columns = [column for column in found if column in chooser.sheet.filled_columns]
    if "tax_rate" in chooser.named:
        rate = chooser.named["tax_rate"]
        return Taxes(columns if rate is None else [rate, *columns], rate, True)
    for column in columns:
        heading, cells = chooser.headings[column], chooser.sheet.filled(column)
        if "tax_amount" in heading.kinds and not heading.percent:
            continue
        says_rate = heading.percent or "tax_rate" in heading.kinds
        if any("%" in cell for cell in cells):
            return Taxes(columns, column, says_rate)
        if "tax_code" in heading.kinds:
            continue
        if says_rate or _are_rates(chooser, column, qty, price):
            return Taxes(columns, column, True)
    return Taxes(columns, None, False)


def _are_rates(chooser: Chooser, column: int, qty: int, price: int) -> bool:
    """`VAT` heads rates or sums. Only a rate is the same on lines of different worth."""
    lines = defaultdict(set)
    for row in chooser.sheet.body:
        if row[column] and row[qty] and row[price]:
            lines[row[column]].add((row[qty], row[price]))
    if not 0 < len(lines) <= 6 or any(rate_in(cell, True) is None for cell in lines):
        return False
    taxed = [len(worths) for cell, worths in lines.items() if rate_in(cell, True)]
    return sum(taxed) >= 1.5 * len(taxed)


@lru_cache(256)
def rate_in(cell: str, bare_numbers: bool) -> Decimal | None:
    """The rate in `19%` or `VAT 19% (goods)`. A cell with several has no one rate."""
    if "%" in cell:
        rates = _RATE.findall(cell)
        return Decimal(rates[0].replace(",", ".")) if len(rates) == 1 else None
    figure = read_figure(cell) if bare_numbers else None
    if figure is None or figure.currency_mark or figure.unit:
        return None
    rate = min(figure.values.values())
    rate = rate.scaleb(2) if 0 < rate < 1 else rate  # A spreadsheet keeps 19% as 0.19.
    return Decimal(f"{rate:f}") if 0 <= rate <= HIGHEST_RATE else None
