"""Whether one line's amount follows from its printed quantity, price, base and discounts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from itertools import product

# Wide enough that no product of printed figures is rounded. Only a quotient ever is.
WIDE = Context(prec=80)
CENT, ONE, HUNDRED = Decimal("0.01"), Decimal(1), Decimal(100)
MAX_CHANGES = 4


@dataclass(frozen=True)
class Change:
    """One way of reading a printed discount or surcharge on a line. A discount is negative."""

    size: Decimal
    percent: bool

    def applied_to(self, value: Decimal) -> Decimal:
        return value * (1 + self.size / HUNDRED) if self.percent else value + self.size


@dataclass(frozen=True)
class Working:
    formula: str
    base: Decimal | None = None
    changes_used: int = 0
    negated: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.base or self.changes_used or self.negated)


def half_unit(printed: Decimal) -> Decimal:
    exponent = printed.as_tuple().exponent
    assert isinstance(exponent, int)
    return Decimal(5).scaleb(exponent - 1)


def rounds_to(exact: Decimal, printed: Decimal) -> bool:
    return abs(exact - printed) <= half_unit(printed)


def explain(
    qty: Decimal | None,
    price: Decimal,
    amount: Decimal,
    bases: Sequence[Decimal] = (),
    changes: Sequence[Sequence[Change]] = (),
    at_least: int = 0,
) -> Working | None:
    """`changes` are in printed order, each with the ways in which it can be read.

    They are used from the first on, `at_least` that many and with none left out between, since
    a free choice among them could explain almost any amount.
    """
    for used in range(at_least, min(len(changes), MAX_CHANGES) + 1):
        for base, chosen in product([*bases, None], product(*changes[:used])):
            for exact, formula in _results(qty, price, base, chosen):
                if rounds_to(exact, amount):
                    return Working(formula, base, used)
                if amount < 0 and rounds_to(-exact, amount):
                    return Working(f"-({formula})", base, used, negated=True)
    return None


def _results(
    qty: Decimal | None, price: Decimal, base: Decimal | None, changes: Sequence[Change]
) -> Iterator[tuple[Decimal, str]]:
    count = (ONE if qty is None else qty) / (base or ONE)
    times = "" if qty is None else f"{qty:f} * "
    per = f" / {base:f}" if base else ""
    full = price * (ONE if qty is None else qty) / (base or ONE)
    exact, formula = full, f"{times}{price:f}{per}"
    for change in changes:
        if change.percent:
            exact = change.applied_to(exact)
            grouped = f"({formula})" if " - " in formula or " + " in formula else formula
            formula = f"{grouped} * (1 {_signed(change.size)}%)"
        else:
            size = -change.size if full < 0 else change.size  # A discount shrinks a credit too.
            exact, formula = exact + size, f"{formula} {_signed(size)}"
    yield exact, formula
    if qty is not None and changes and not any(change.percent for change in changes):
        each = " ".join(_signed(change.size) for change in changes)
        net = price + sum(change.size for change in changes)
        yield count * net, f"{times}({price:f} {each}){per}"


def _signed(size: Decimal) -> str:
    return f"{'-' if size < 0 else '+'} {abs(size):f}"
