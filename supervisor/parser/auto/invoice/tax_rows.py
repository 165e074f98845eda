"""Recognises a base, a rate and a tax that stand in one row, by their arithmetic."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations

from ..bill.arithmetic import HUNDRED, half_unit
from ..numbers import Mark
from .figures import Figure

LOWEST_RATE, HIGHEST_RATE = 1, 30  # In per cent. No country's VAT is above 27.
NEARLY = Decimal("0.005")


def is_tax_on(base: Decimal, rate: Decimal, tax: Decimal) -> bool:
    """Roughly, since this only tells which figure is which. The verifier is exact."""
    error = abs(abs(base) * rate / HUNDRED - abs(tax))
    return bool(tax) and error <= 4 * half_unit(tax) + NEARLY * abs(tax) and error < abs(tax) / 4


def base_and_tax(
    figures: Sequence[Figure], rate: Decimal | None, mark: Mark
) -> tuple[Figure, Figure] | None:
    pairs = permutations(figures[-4:], 2) if rate else ()
    return next(
        ((b, t) for b, t in pairs if rate and is_tax_on(b.value(mark), rate, t.value(mark))), None
    )
