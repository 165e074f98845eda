"""What a line of an invoice or an order comes to, and how sums of money are rounded."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

from babel.numbers import get_currency_precision

from .auto.currencies import denoted_by
from .model import ARITHMETIC, CENT, Adjustment, Invoice, Line, Order

ZERO, ONE, HALF_CENT = Decimal(0), Decimal(1), Decimal("0.005")
MILLIONTH = Decimal("0.000001")
# A price per unit need not end. Those are only compared, and equal quotients round alike.
ROUNDING = Context(prec=ARITHMETIC.prec)


def warm_up() -> None:
    """Babel reads its table of currencies from a file, on first use."""
    get_currency_precision("EUR")


def currencies_of(source: Invoice | Order) -> frozenset[str]:
    """Those that the source may be in. A bare sign can stand for several."""
    if source.currency:
        return frozenset({source.currency})
    return denoted_by(source.currency_mark or "")


def smallest_unit(invoice: Invoice, order: Order) -> Decimal:
    """Such as 0.01 for the euro and 1 for the yen. If in doubt, the finest of the possible ones."""
    billed, ordered = currencies_of(invoice), currencies_of(order)
    possible = (billed & ordered) or billed or ordered
    return ONE.scaleb(-max(map(get_currency_precision, possible))) if possible else CENT


def rounded(amount: Decimal, unit: Decimal) -> Decimal:
    return amount.quantize(unit, ROUND_HALF_UP, ROUNDING) + 0  # Adding 0 mends a -0.


def last_place(number: Decimal) -> Decimal:
    """One unit of the last decimal that is written."""
    return ONE.scaleb(int(number.as_tuple().exponent))


def total_of(line: Line) -> Decimal:
    """The printed amount, or else what the line's figures come to."""
    if line.amount is not None:
        return line.amount
    if line.qty is None:
        return line.unit_price
    total = line.qty * (line.pack_size or 1) * line.unit_price
    if line.price_base:
        return ROUNDING.quantize(ROUNDING.divide(total, line.price_base), MILLIONTH)
    return total


def sum_of(lines: Iterable[Line]) -> Decimal:
    return sum(map(total_of, lines), ZERO)


def quantity_of(lines: Iterable[Line]) -> Decimal | None:
    """None if one of the lines is a lump sum."""
    total = ZERO
    for line in lines:
        if line.qty is None:
            return None
        total += line.qty
    return total


def listed_price(line: Line) -> Decimal:
    """The price of one unit, before any discount."""
    if not line.price_is_printed and line.qty:
        return ROUNDING.divide(total_of(line), line.qty)
    return ROUNDING.divide(line.unit_price, line.price_base) if line.price_base else line.unit_price


def formula_of(line: Line) -> str:
    if line.formula:
        return line.formula
    if line.qty is None or not line.price_is_printed:
        return f"{total_of(line):f}"
    packs = f" * {line.pack_size:f}" if line.pack_size else ""
    base = f" / {line.price_base:f}" if line.price_base and line.price_base != 1 else ""
    return f"{line.qty:f}{packs} * {line.unit_price:f}{base}"


def as_lump_sum(adjustment: Adjustment) -> Line:
    amount = adjustment.amount
    return Line(
        None, None, amount, adjustment.cite, adjustment.description, amount, box=adjustment.box
    )
