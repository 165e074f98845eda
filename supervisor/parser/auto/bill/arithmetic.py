"""Whether one line's amount follows from its printed quantity, price, base and discounts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from itertools import product

# Wide enough that no product of printed figures is rounded. Only a quotient ever is.
WIDE = Context(prec=80)
ZERO, CENT, ONE, HUNDRED = Decimal(0), Decimal("0.01"), Decimal(1), Decimal(100)
MAX_CHANGES = 4


@dataclass(frozen=True)
class Change:
    """One way of reading a printed discount or surcharge on a line. A discount is negative."""

    size: Decimal
    percent: bool

    def applied_to(self, value: Decimal) -> Decimal:
        return value * (1 + self.size / HUNDRED) if self.percent else value + self.size


@dataclass(frozen=True, slots=True)
class Working:
    """What else a line prints that leads from its quantity and price to its amount."""

    base: Decimal | None = None  # The price is for this many.
    changes: tuple[Change, ...] = ()
    per_unit: bool = False  # The changes are to the price, and not to the whole line.
    negated: bool = False
    pack_size: Decimal | None = None  # The quantity counts packs of this many.
    tax: Decimal = ZERO  # It is in the amount, but not in the price.
    rounded_price: bool = False

    def result(self, qty: Decimal | None, price: Decimal) -> Decimal:
        """The line's amount before it is rounded, and without its tax."""
        count = (ONE if qty is None else qty) * (self.pack_size or ONE)
        if self.per_unit:
            price += total_of(change.size for change in self.changes)
        exact = full = count * price / self.base if self.base else count * price
        for change in () if self.per_unit else self.changes:
            # A discount shrinks a credit too.
            shrinks_a_credit = full < 0 and not change.percent
            exact = exact - change.size if shrinks_a_credit else change.applied_to(exact)
        return -exact if self.negated else exact

    def gives(self, qty: Decimal | None, price: Decimal, amount: Decimal) -> bool:
        error = abs(self.result(qty, price) + self.tax - amount)
        if not self.rounded_price:
            return error <= half_unit(amount)
        reach = abs(self.result(qty, half_unit(price)))
        return not self.changes and error <= reach and not self._hides_a_slip(qty, price, amount)

    def _hides_a_slip(self, qty: Decimal | None, price: Decimal, amount: Decimal) -> bool:
        """Whether one wrong digit in the quantity explains the amount as well as rounding does."""
        if not (qty and price):
            return True
        last_digit = min(ONE, ONE.scaleb(-decimals_of(qty.normalize())))
        meant = (qty * (amount - self.tax) / self.result(qty, price)).quantize(last_digit)
        printed, other = f"{qty.quantize(last_digit):f}", f"{meant:f}"
        differing = sum(map(str.__ne__, printed, other)) + abs(len(printed) - len(other))
        return differing == 1 and rounds_to(self.result(meant, price) + self.tax, amount)

    def formula(self, qty: Decimal | None, price: Decimal) -> str:
        times = "".join(f"{factor:f} * " for factor in (qty, self.pack_size) if factor is not None)
        per = f" / {self.base:f}" if self.base else ""
        if self.per_unit:
            each = " ".join(_signed(change.size) for change in self.changes)
            text = f"{times}({price:f} {each}){per}"
        else:
            text = f"{times}{price:f}{per}"
            sign = -1 if price * (qty or 1) < 0 else 1
            for change in self.changes:
                if change.percent:
                    grouped = f"({text})" if " - " in text or " + " in text else text
                    text = f"{grouped} * (1 {_signed(change.size)}%)"
                else:
                    text = f"{text} {_signed(sign * change.size)}"
        return f"-({text})" if self.negated else text


PLAIN = Working()


def total_of(values: Iterable[Decimal]) -> Decimal:
    return sum(values, ZERO)


def decimals_of(printed: Decimal) -> int:
    return -int(printed.as_tuple().exponent)


def half_unit(printed: Decimal) -> Decimal:
    return Decimal(5).scaleb(-decimals_of(printed) - 1)


def rounds_to(exact: Decimal, printed: Decimal) -> bool:
    return exact == printed or abs(exact - printed) <= half_unit(printed)


def explain(
    qty: Decimal | None,
    price: Decimal,
    amount: Decimal,
    bases: Sequence[Decimal] = (),
    changes: Sequence[Sequence[Change]] = (),
    at_least: int = 0,
    pack_size: Decimal | None = None,
) -> Working | None:
    """Find the simplest working that gives the amount.

    `changes` are in printed order, each with the ways in which it can be read. They are used from
    the first on, `at_least` that many and with none left out between, since a free choice among
    them could explain almost any amount.
    """
    if not (bases or changes or pack_size) and PLAIN.gives(qty, price, amount):
        return PLAIN
    for used in range(at_least, min(len(changes), MAX_CHANGES) + 1):
        for base, chosen in product([*bases, None], product(*changes[:used])):
            in_money = qty is not None and chosen and not any(each.percent for each in chosen)
            for per_unit, negated in product({False, bool(in_money)}, {False, amount < 0}):
                working = Working(base, chosen, per_unit, negated, pack_size)
                if working.gives(qty, price, amount):
                    return working
    return None


def _signed(size: Decimal) -> str:
    return f"{'-' if size < 0 else '+'} {abs(size):f}"
