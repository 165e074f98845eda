"""The tax that an item prints for itself, as a rate or as an amount."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from ..bill.arithmetic import HUNDRED, decimals_of, rounds_to, total_of
from ..numbers import Mark
from .columns import Column
from .entries import HIGHEST_RATE, rates_in
from .figures import Figure
from .layout import Item


def read_tax(item: Item, mark: Mark) -> None:
    """A bare number under "VAT" is taken for an amount. That is checked before it is used."""
    rates: list[Decimal] = []
    amounts: list[Decimal] = []
    for column, figure in _printed(item):
        is_a_rate = figure.percent or (column.holds_rates and not figure.currency)
        (rates if is_a_rate else amounts).append(figure.value(mark))
        if not is_a_rate and column.heading:
            rates += rates_in(column.heading.text) or _whole_rate(column, figure, item, mark)
    if (price := item.figures.get("price")) and price.tax_rate:
        rates = [Decimal(price.tax_rate.replace(",", "."))]
    item.tax = total_of(amounts)
    if rates and 0 <= total_of(rates) <= HIGHEST_RATE:
        item.tax_rate = total_of(rates)


def _whole_rate(column: Column, figure: Figure, item: Item, mark: Mark) -> list[Decimal]:
    """Small whole numbers that recur are rates, if taxes would have cents or would differ."""
    are_small = all(
        each.digits.isdigit() and not each.currency and int(each.digits) <= HIGHEST_RATE
        for each in (figure, *column.figures)
    )
    if not are_small or len(item.layout.of_role("tax")) > 1:
        return []
    kinds = len({each.digits for each in column.figures})
    amounts_differ = len({each.digits for each in item.layout.amount.figures}) > 1
    are_no_taxes = decimals_of(item.amount) > 0 or (kinds == 1 and amounts_differ)
    return [figure.value(mark)] if kinds < len(column.figures) and are_no_taxes else []


def taxes_on_top(item: Item) -> Iterator[Decimal]:
    """What the amount may hold in tax, although the price does not."""
    if item.tax:
        yield item.tax.copy_sign(item.amount)
    for rate in (item.tax_rate, item.tax):
        if rate and 0 < rate <= HIGHEST_RATE:
            yield (item.amount * rate / (HUNDRED + rate)).quantize(item.amount, ROUND_HALF_UP)


def _printed(item: Item) -> Iterator[tuple[Column, Figure]]:
    """In a column of taxes, or as a rate that stands under a heading such as "Price Taxes"."""
    layout, read = item.layout, item.figures.values()
    for column in layout.of_role("tax"):
        for figure in item.row.figures:
            if column.holds(figure) and figure not in read and (figure.percent or figure.alone):
                yield column, figure
    if layout.amount.heading is None:  # A rate that the line does not use as a discount.
        rates = [figure for figure in item.row.figures if figure.percent and figure.alone]
        if rates and rates[-1].left > layout.amount.right:  # A discount comes before the amount.
            yield layout.amount, rates[-1]
        elif len(rates) == 1 and item.qty and rounds_to(item.qty * item.price, item.amount):
            yield layout.amount, rates[0]
    elif "tax" in layout.price.tags and not (layout.of_role("tax") or layout.of_role("discount")):
        between = (f for f in item.row.figures if layout.price.left < f.left < layout.amount.left)
        yield from ((layout.price, figure) for figure in between if figure.percent)
