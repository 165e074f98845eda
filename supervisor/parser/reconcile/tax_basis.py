"""An invoice that prints its prices both with and without tax is compared as the order has them."""

from dataclasses import replace
from decimal import Decimal

from ..model import Invoice, Line
from ..money import last_place, listed_price, rounded, total_of
from .items import Item

OTHER = {"net": "gross", "gross": "net"}


def to_orders_basis(
    invoice: Invoice, wanted: str | None, items: list[Item], foot: list[Line], unit: Decimal
) -> tuple[str | None, list[Line]]:
    """Restates the items' billed lines. Returns their basis, and the foot's lines on that basis."""
    basis = invoice.tax_basis
    has_line_tax = any(line.included_tax is not None for line in invoice.lines)
    if has_line_tax:
        basis = "net"
        for item in items:
            item.billed = [_without_included_tax(line) for line in item.billed]
    has_both = has_line_tax or any(line.other_price is not None for line in invoice.lines)
    if not has_both or basis is None or basis == wanted:
        return basis, foot
    converter = _Converter(invoice, OTHER[basis], unit)
    converted = [[converter.convert(line) for line in item.billed] for item in items]
    restated = [[line for line in lines if line] for lines in converted]
    if restated != converted:
        return basis, foot
    if wanted is None:
        gain = _agreeing(items, restated) - _agreeing(items, [item.billed for item in items])
        if gain < 0 or (gain == 0 and basis == "net"):
            return basis, foot
    for item, lines in zip(items, restated, strict=True):
        item.billed = lines
    return OTHER[basis], [converter.convert(line) or line for line in foot]


def _without_included_tax(line: Line) -> Line:
    if not line.included_tax or line.amount is None:
        return line
    net = replace(line, amount=line.amount - line.included_tax, formula=None)
    formula = f"{line.amount:f} - {line.included_tax:f}"
    return net if _is_plain(net) else replace(net, formula=formula)


def _is_plain(line: Line) -> bool:
    """Whether its amount is its quantity times its price, but for rounding."""
    if line.amount is None or line.qty is None:
        return True
    listed = line.qty * (line.pack_size or 1) * listed_price(line)
    return 2 * abs(listed - line.amount) <= last_place(line.amount)


def _agreeing(items: list[Item], billed: list[list[Line]]) -> int:
    return sum(
        not {*map(listed_price, lines)}.isdisjoint(map(listed_price, item.ordered))
        for item, lines in zip(items, billed, strict=True)
    )


class _Converter:
    def __init__(self, invoice: Invoice, basis: str, unit: Decimal) -> None:
        self._basis, self._unit = basis, unit
        self._rates = {rate.value for rate in invoice.totals.tax_rates}
        self._line_taxes = {line.cite: line.included_tax for line in invoice.lines}

    def convert(self, line: Line) -> Line | None:
        """The line on the other basis, if the invoice prints enough to tell."""
        total, rates = total_of(line), self._rates if line.tax_rate is None else {line.tax_rate}
        if line.other_price is not None:
            return self._at_other_price(line, line.other_price, rates)
        if (tax := self._line_taxes.get(line.cite)) is not None and total:
            return self._scaled(line, (total + tax) / total)
        if total and len(rates) == 1:
            return self._scaled(line, self._factor(*rates))
        return None if total else line

    def _at_other_price(self, line: Line, price: Decimal, rates: set[Decimal]) -> Line | None:
        # The amount rests on the one price, so the other counts only if tax is all that parts them.
        play = last_place(price) + last_place(line.unit_price)
        factors = [Decimal(1), *map(self._factor, rates)]
        if rates and all(abs(line.unit_price * each - price) > play for each in factors):
            return None
        if not line.unit_price or (_is_plain(line) and line.qty is not None):
            return replace(line, unit_price=price, amount=None, formula=None, rounded_price=False)
        amount = rounded(total_of(line) * price / line.unit_price, self._unit)
        formula = f"{total_of(line):f} * {price:f} / {line.unit_price:f}"
        return replace(line, unit_price=price, amount=amount, formula=formula)

    def _scaled(self, line: Line, factor: Decimal) -> Line:
        total = total_of(line)
        amount = rounded(total * factor, self._unit)
        price = rounded(line.unit_price * factor, min(self._unit, last_place(line.unit_price)))
        formula = f"{total:f} {'-' if amount < total else '+'} {abs(amount - total):f}"
        return replace(line, unit_price=price, amount=amount, formula=formula)

    def _factor(self, rate: Decimal) -> Decimal:
        return (100 + rate) / 100 if self._basis == "gross" else 100 / (100 + rate)
