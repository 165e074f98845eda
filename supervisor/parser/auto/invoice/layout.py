"""A layout gives three columns their parts, and an item is a row as a layout reads it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from ..bill.arithmetic import Working
from .columns import Column
from .figures import Figure
from .headers import fitness
from .rows import Row, overlap
from .vocabulary import Tags, tags_of


@dataclass(frozen=True, eq=False)
class Layout:
    columns: Sequence[Column]
    qty: Column | None  # None: a table of lump sums.
    price: Column
    amount: Column

    @cached_property
    def others(self) -> list[Column]:
        return [c for c in self.columns if c not in (self.qty, self.price, self.amount)]

    @cached_property
    def _by_role(self) -> dict[str, list[Column]]:
        roles = {role for column in self.others for role in fitness(column.tags)}
        return {role: [column for column in self.others if column.fit(role)] for role in roles}

    def others_between(self, first: Column) -> list[Column]:
        """The other columns that stand between this one and the amounts."""
        return [column for column in self.others if first.left < column.left < self.amount.left]

    def of_role(self, role: str) -> list[Column]:
        return self._by_role.get(role, [])

    @property
    def left(self) -> float:
        return min(self.price.left, (self.qty or self.price).left)

    @property
    def right(self) -> float:
        return self.amount.right


@dataclass(eq=False)
class Item:
    """A row with a price and an amount. Most are lines of the invoice, and some only look it."""

    row: Row
    band: list[Row]  # The rows that its figures may stand on, nearest first.
    layout: Layout
    figures: dict[str, Figure]  # By role. With no price printed, the amount stands in for it.
    qty: Decimal | None
    price: Decimal
    amount: Decimal
    working: Working | None = None  # None: its arithmetic does not hold.
    under_other_header: bool = False
    spent: list[Row] = field(default_factory=list)  # Rows of discounts that its amount includes.
    pending: Decimal = Decimal(0)  # Its discount, if that is left for the total.
    tax: Decimal = Decimal(0)  # As printed on the line, or as its amount includes it.
    tax_rate: Decimal | None = None

    @property
    def net(self) -> Decimal:
        """The amount, less any tax that was added on the line itself."""
        return self.amount - self.working.tax if self.working else self.amount

    @property
    def full_price(self) -> Decimal:
        """What it would come to without its discounts."""
        if not (self.working and self.working.changes):
            return self.net
        return replace(self.working, changes=(), per_unit=False).result(self.qty, self.price)

    @property
    def rows(self) -> list[Row]:
        """Those that its figures stand on."""
        return [row for row in self.band if any(f in row.figures for f in self.figures.values())]

    @cached_property
    def label(self) -> str:
        texts = (p.text for p in self.row.phrases if p.is_text and p.left < self.layout.right)
        return " ".join(texts)

    @property
    def tags(self) -> Tags:
        return tags_of(self.label)


def net_by_rate(lines: Sequence[Item]) -> dict[Decimal | None, Decimal]:
    """What the lines come to at each rate of tax. Those that print no rate are under `None`."""
    sums: dict[Decimal | None, Decimal] = defaultdict(Decimal)
    for line in lines:
        sums[line.tax_rate] += line.net
    return sums


def figure_in(row: Row, column: Column, taken: Sequence[Figure] = ()) -> Figure | None:
    held = [figure for figure in row.numbers if column.holds(figure) and figure not in taken]
    return max(held, key=lambda figure: overlap(column, figure), default=None)
