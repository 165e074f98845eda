"""Makes an XML invoice's lines, each with the working that leads to its amount."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from babel.numbers import get_currency_precision

from ...model import Line, XmlCite
from ..bill import BillLine
from ..bill.arithmetic import ONE, PLAIN, Change, Working, decimals_of
from ..currencies import cash_coin
from .content import Content, Item


@dataclass(frozen=True)
class Money:
    """Gives figures their decimals. In XML, 12 and 12.0000 both mean 12.00."""

    decimals: int

    @classmethod
    def of(cls, content: Content) -> "Money":
        """Some currencies' invoices are in whole units, although they write two decimals."""
        stated = [item.amount for item in content.items]
        stated += [each.value for each in (content.sums.gross, content.sums.due) if each]
        currency = content.currency or ""
        if cash_coin(frozenset({currency})) == ONE and not any(x and x % 1 for x in stated):
            return cls(0)
        return cls(get_currency_precision(currency))

    def __call__(self, figure: Decimal) -> Decimal:
        return round(figure, max(self.decimals, decimals_of(figure)))


@dataclass(frozen=True)
class XmlLine:
    item: Item
    line: Line
    figures: BillLine

    @property
    def holds(self) -> bool:
        """Whether its amount follows from its other figures."""
        figures = self.figures
        return figures.working.gives(figures.qty, figures.price, figures.amount)


def lines_of(content: Content, money: Money) -> list[XmlLine]:
    """A line with neither price nor amount is a note, or all that a minimal profile gives."""
    priced = [item for item in content.items if item.amount is not None or item.price is not None]
    return [_line(item, XmlCite(0, at, item.path), money) for at, item in enumerate(priced, 1)]


def _line(item: Item, cite: XmlCite, money: Money) -> XmlLine:
    figures = _figures(item, cite, money)
    working = figures.working
    line = Line(
        item.sellers_code or item.buyers_code,
        item.qty,
        figures.price,
        cite,
        item.name,
        figures.amount,
        price_base=working.base,
        formula=None if working == PLAIN else working.formula(figures.qty, figures.price),
        text=" ".join(dict.fromkeys(filter(None, (item.name, *item.codes, *item.notes)))),
        titles=(item.name,) if item.name else (),
        unit=item.unit,
        tax_rate=item.tax_rate,
        rounded_price=working.rounded_price,
        price_is_printed=item.price is not None,
    )
    return XmlLine(item, line, figures)


def _figures(item: Item, cite: XmlCite, money: Money) -> BillLine:
    if item.price is None:
        assert item.amount is not None
        return BillLine(None, money(item.amount), money(item.amount), PLAIN, cite)
    qty, price = item.qty, money(item.price)
    workings = list(_workings(item, price, money))
    if item.amount is None:
        amount = round(workings[0].result(qty, price), money.decimals)
    else:
        amount = money(item.amount)
    working = next((each for each in workings if each.gives(qty, price, amount)), workings[0])
    return BillLine(qty, price, amount, working, cite)


def _workings(item: Item, price: Decimal, money: Money) -> Iterator[Working]:
    """The standard's own formula first, and then what is allowed on a printed invoice too."""
    base = item.price_base if item.price_base not in (0, 1) else None
    # A working takes a discount to shrink a credit, where the standard simply subtracts it.
    is_credit = price * (item.qty or ONE) < 0
    for sign in (-1, 1) if is_credit else (1,):
        changes = tuple(Change(money(sign * each.signed), percent=False) for each in item.changes)
        yield (working := Working(base, changes))
    if item.amount is not None and item.amount < 0:
        yield replace(working, negated=True)
    yield replace(working, rounded_price=True)
