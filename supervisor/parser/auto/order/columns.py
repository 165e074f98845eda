"""Which column holds what."""

from dataclasses import dataclass
from itertools import pairwise

from ...refusal import quote
from .headings import Heading, read_heading
from .sheet import MAX_COLUMNS, Sheet, column_name

_ABOUT_ITEMS = frozenset({"supplier_code", "code", "other_code", "item", "description"})


@dataclass(frozen=True)
class Columns:
    headings: list[Heading]
    codes: list[int]  # The supplier's first.
    description: int | None
    qty: int
    price: int
    base: int | None
    discounts: list[int]
    amount: int | None
    order: int | None
    currency: int | None
    # These two only explain other cells, and nothing is taken from them.
    unit: int | None
    taxes: list[int]

    @property
    def figures(self) -> list[int]:
        columns = [self.qty, self.price, self.base, *self.discounts, self.amount]
        return [column for column in columns if column is not None]

    @property
    def tax_basis(self) -> str | None:
        of_amount = None if self.amount is None else self.headings[self.amount].basis
        return self.headings[self.price].basis or of_amount

    def ignored(self, sheet: Sheet) -> tuple[str, ...]:
        used = {*self.codes, self.description, *self.figures, self.order, self.currency}
        filled = {column for row in sheet.body for column, cell in enumerate(row.cells) if cell}
        return tuple(
            name or f"column {column_name(column)}"
            for column, name in enumerate(sheet.header.cells[:MAX_COLUMNS])
            if column not in used and (name or column in filled)
        )


class _Chooser:
    """Hands out each column once."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.headings = [read_heading(cell) for cell in sheet.header.cells[:MAX_COLUMNS]]
        self.free = dict(enumerate(self.headings))

    def values(self, column: int) -> list[str]:
        return [row[column] for row in self.sheet.body]

    def ranked(self, *kinds: str) -> list[tuple[tuple[int, ...], int]]:
        """The free columns of these kinds, best first. An empty one comes last."""
        found = []
        for column, heading in self.free.items():
            if ranks := [rank for rank, kind in enumerate(kinds) if kind in heading.kinds]:
                empty = not any(row[column] for row in self.sheet.body)
                basis = ("net", None, "gross").index(heading.basis)
                found.append(
                    ((empty, not heading.of_line, heading.qualified, basis, ranks[0]), column)
                )
        return sorted(found)

    def every(self, *kinds: str) -> list[int]:
        columns = [column for _, column in self.ranked(*kinds)]
        for column in columns:
            del self.free[column]
        return columns

    def best(self, *kinds: str) -> int | None:
        column = next((column for _, column in self.ranked(*kinds)), None)
        if column is not None:
            del self.free[column]
        return column

    def only(self, *kinds: str) -> int:
        """The best column, if no other has as good a claim to different figures."""
        # An empty `Quantity` is still the quantity, so here the heading counts first.
        ranked = [((*rank[1:], rank[0]), column) for rank, column in self.ranked(*kinds)]
        (rank, column), *others = sorted(ranked)
        header = self.sheet.header
        for other_rank, other in others:
            if other_rank == rank and self.values(other) != self.values(column):
                raise header.refusal(
                    other,
                    "ambiguous_column",
                    f"{quote(header[other])} and {quote(header[column])} in column "
                    f"{column_name(column)} name the same thing. Remove or rename one.",
                )
        del self.free[column]
        return column

    def drop(self, columns: list[int]) -> None:
        for column in columns:
            del self.free[column]


def choose_columns(sheet: Sheet) -> Columns:
    chooser = _Chooser(sheet)
    qty = chooser.only("ordered", "qty", "count", "qty_or_amount")
    price = chooser.only("unit_price", "price", "price_or_base", "list_price")
    priced = chooser.headings[price]
    other_prices = chooser.ranked("unit_price", "price", "list_price")
    order = chooser.best("order", "other_order", "document")
    currency = chooser.best("currency")
    if priced.of_line and chooser.headings[qty].of_line:
        # The other columns are about the whole order: its name, its total, its discount.
        whole = [column for column, heading in chooser.free.items() if not heading.of_line]
        if order is None:
            order = next((c for c in whole if "name" in chooser.headings[c].kinds), None)
        chooser.drop([c for c in whole if not chooser.headings[c].kinds & _ABOUT_ITEMS])
    other_basis = "net" if priced.basis == "gross" else "gross"
    chooser.drop([c for c, heading in chooser.free.items() if heading.basis == other_basis])
    base = chooser.best("base", "price_or_base")
    amount = chooser.best("line_total", "amount", "total")
    # A net price beside a list price has had its discount.
    discounted = (
        priced.basis == "net"
        and amount is None
        and any(chooser.headings[column].basis is None for _, column in other_prices)
    )
    discounts = [] if discounted else _discounts(chooser)
    codes, description = _identity(chooser)
    unit, taxes = chooser.best("unit"), chooser.every("tax")
    return Columns(
        *(chooser.headings, codes, description, qty, price, base, discounts, amount),
        *(order, currency, unit, taxes),
    )


def _discounts(chooser: _Chooser) -> list[int]:
    """Rates follow one another. A sum of money beside a rate says the same thing again."""
    columns = chooser.every("discount_rate", "discount", "discount_amount")
    columns = [c for c in columns if any(v.strip("0.,% ") for v in chooser.values(c))] or columns
    headings = chooser.headings
    rates = [c for c in columns if headings[c].percent or "discount_rate" in headings[c].kinds]
    bare = [c for c in columns if "discount" in headings[c].kinds]
    return sorted(rates or bare or columns[:1])


def _identity(chooser: _Chooser) -> tuple[list[int], int | None]:
    """The code columns and the description. `Item` may be either, or a line's number."""
    codes = chooser.every("supplier_code", "code")
    codes = [c for c in codes if not _are_positions(chooser.values(c))] or codes
    # The supplier's code is often blank, so the buyer's own is wanted beside it.
    own = [column for column in codes if "code" in chooser.headings[column].kinds]
    has_codes = any(any(chooser.values(column)) for column in own)
    barcodes = chooser.every("other_code")
    description = chooser.best("description", "name")
    vague = chooser.every("item")
    for column in vague:
        values = [value for value in chooser.values(column) if value]
        alone = column == vague[-1] and description is None and not codes and not barcodes
        if _are_positions(values) and not alone:
            continue
        if description is None and _are_names(values):
            description = column
        elif not has_codes:
            codes.append(column)
            has_codes = bool(values)
    return codes + barcodes, description


def _are_positions(values: list[str]) -> bool:
    """Whether they count in ones or in tens, perhaps afresh for each order."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 7]
    if 2 * len(numbers) <= len(values) or numbers[0] not in (1, 10):
        return False
    return all(after in (numbers[0], before + numbers[0]) for before, after in pairwise(numbers))


def _are_names(values: list[str]) -> bool:
    names = sum(" " in value or (value.isalpha() and not value.isupper()) for value in values)
    return 2 * names > len(values)
