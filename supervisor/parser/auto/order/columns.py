"""Which column holds what."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from ...model import CENT
from ..numbers import Mark
from .chooser import Chooser
from .codes import are_positions, item_columns
from .figures import read_figure
from .headings import AMOUNTS, ITEM_CODES, ITEMS, Heading
from .naming import Named, name_of
from .progress import Progress, progress_columns
from .sheet import MAX_COLUMNS, Row, Sheet, column_name
from .suppliers import supplier_column
from .taxes import Taxes, tax_columns
from .vocabulary import is_a

_DISCOUNTS = ("discount_rate", "discount", "discount_amount")
_PRICES = ("unit_price", "price", "list_price")
_ORDER_DISCOUNTS = (*(f"order_{kind}" for kind in _DISCOUNTS), "spread_discount")


@dataclass(frozen=True)
class WholeOrder:
    """The columns whose money is the whole order's, on its first row or on each."""

    totals: list[int] = field(default_factory=list)
    discounts: list[int] = field(default_factory=list)
    freight: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Columns:
    headings: list[Heading]
    codes: list[int]  # The supplier's first.
    description: int | None
    qty: int
    price: int
    price_is_total: bool  # The file has line totals and no prices, and `price` is their column.
    base: int | None
    discounts: list[int]
    amount: int | None
    order: int | None
    supplier: int | None
    currency: int | None
    unit: int | None
    taxes: Taxes
    progress: Progress
    whole: WholeOrder
    states: list[int]  # They say that a row is cancelled, or is no item.
    spare: list[int]  # They have no role, and the user has not vouched for them.
    # Each column's decimal mark, if the file shows it. It is added once the items have been found.
    marks: dict[int, Mark] = field(default_factory=dict)

    @cached_property
    def figures(self) -> list[int]:
        columns = [self.qty, self.price, self.base, *self.discounts, self.amount]
        return [column for column in columns if column is not None]

    @property
    def tax_basis(self) -> str | None:
        of_amount = None if self.amount is None else self.headings[self.amount].basis
        return self.headings[self.price].basis or of_amount

    def _roles(self) -> dict[str, int]:
        roles = {
            "sku": next(iter(self.codes), None),
            "description": self.description,
            "qty": self.qty,
            "unit": self.unit,
            "unit_price": None if self.price_is_total else self.price,
            "price_base": self.base,
            "discount": next(iter(self.discounts), None),
            "total": self.price if self.price_is_total else self.amount,
            "tax_rate": self.taxes.rate,
            "currency": self.currency,
            "order_number": self.order,
            "supplier": self.supplier,
            "received": self.progress.received,
            "billed": self.progress.billed,
            "open": self.progress.to_bill,
        }
        return {role: column for role, column in roles.items() if column is not None}

    def names_by_role(self, sheet: Sheet) -> dict[str, str]:
        return {role: name_of(sheet.header, column) for role, column in self._roles().items()}

    def ignored(self, sheet: Sheet) -> tuple[str, ...]:
        used: set[int | None] = {*self._roles().values(), *self.codes, *self.figures, *self.states}
        used |= {*self.whole.discounts, *self.whole.freight}
        used |= {self.progress.to_receive, self.progress.billed_amount}
        return tuple(
            name or f"column {column_name(column)}"
            for column, name in enumerate(sheet.header.cells[:MAX_COLUMNS])
            if column not in used and (name or column in sheet.filled_columns)
        )


def choose_columns(sheet: Sheet, named: Named) -> Columns:
    chooser = Chooser(sheet, named)
    qty = _quantity(chooser)
    price = _price(chooser)
    price_is_total = price is None
    if price is None:
        price = chooser.only("total", "line_total", "amount", "total")
    if qty is None or price is None:
        complaint = "it is not clear which columns hold the ordered quantity and the price. "
        complaint += "Name each by its heading or its letter, as in 'qty=C'."
        raise sheet.header.refusal(0, "missing_column", complaint)
    priced = chooser.headings[price]
    split = priced.of_line and chooser.headings[qty].of_line
    order = _order(chooser, split)
    supplier = supplier_column(chooser, order)
    currency = chooser.best("currency", "currency")
    states = chooser.every("deleted", "main_line", "tax_line", "status", "row_type")
    progress = progress_columns(chooser, qty)
    repeated = [c for c in chooser.among("total")[:1] if _repeats(sheet, c, order, qty, price)]
    whole = _whole_order(chooser, split, chooser.take(repeated))
    other_basis = "net" if priced.basis == "gross" else "gross"
    chooser.take([c for c, heading in chooser.free.items() if heading.basis == other_basis])
    base = amount = None
    discounts: list[int] = []
    if not price_is_total:
        base = chooser.best("price_base", "base", "price_or_base")
        amount = chooser.best("total", "line_total", "amount", "total")
        discounts = _discounts(chooser, price, amount)
    codes, description = item_columns(chooser)
    if not codes and description is None:
        complaint = "no column names the items. Name the one that does, as in 'description=B'."
        raise sheet.header.refusal(0, "missing_column", complaint)
    return Columns(
        headings=chooser.headings,
        codes=codes,
        description=description,
        qty=qty,
        price=price,
        price_is_total=price_is_total,
        base=base,
        discounts=discounts,
        amount=amount,
        order=order,
        supplier=supplier,
        currency=currency,
        unit=chooser.best("unit", "unit"),
        taxes=tax_columns(chooser, qty, price),
        progress=progress,
        whole=whole,
        states=states,
        spare=[column for column in chooser.free if column in sheet.filled_columns],
    )


def _quantity(chooser: Chooser) -> int | None:
    """What remains of an order stands in for its quantity only if the file has no other."""
    beside_total = len(chooser.among(*AMOUNTS)) > 1
    qty = chooser.only("qty", "ordered", "qty", "count", *["qty_or_amount"] * beside_total)
    if qty is None and not chooser.among("received", "billed"):
        return chooser.only("qty", "to_bill", "open", "to_receive")
    return qty


def _price(chooser: Chooser) -> int | None:
    """The price before a discount only if the discount has a column too."""
    kinds = ["unit_price", "price", "price_or_base", "list_price"]
    kinds.insert(len(kinds) if chooser.among(*_DISCOUNTS) else 0, "discounted_price")
    return chooser.only("unit_price", *kinds)


def _order(chooser: Chooser, split: bool) -> int | None:
    filled = chooser.sheet.filled
    columns = chooser.among("order", "other_order")
    columns += [c for c in chooser.among("document") if c not in columns]
    # `No.` and `#` also number rows and items, but QuickBooks' `Num` is the document's.
    has_other_codes = len(chooser.among(*ITEM_CODES)) > 1

    def may_number_orders(column: int) -> bool:
        if "identifier" not in chooser.headings[column].kinds:
            return True
        is_a_document = is_a("document", chooser.sheet.header[column])
        return is_a_document and has_other_codes and not are_positions(filled(column))

    columns = list(filter(may_number_orders, columns))
    if split:  # Then the record's own name is the order's.
        named = ((c, chooser.headings[c]) for c in chooser.among("party", "identifier"))
        columns += [c for c, heading in named if not heading.of_line and not heading.qualified]
    return chooser.first("order_number", [column for column in columns if filled(column)])


def _repeats(sheet: Sheet, column: int, order: int | None, qty: int, price: int) -> bool:
    """Whether `Total` is the order's, which Xero repeats on each line, and not the line's own."""
    first: dict[str, Row] = {}
    worths_differ = False
    for row in sheet.body:
        if row[column] and row[order]:
            above = first.setdefault(row[order], row)
            if above[column] != row[column]:
                return False
            worths_differ = worths_differ or _worth(above, qty, price) != _worth(row, qty, price)
    return worths_differ


def _worth(row: Row, qty: int, price: int) -> Decimal | None:
    count, each = read_figure(row[qty]), read_figure(row[price])
    return count.value(".") * each.value(".") if count and each else None


def _whole_order(chooser: Chooser, split: bool, totals: list[int]) -> WholeOrder:
    """Where the headings set the lines' columns apart, all the others are the order's."""
    apart = [c for c, heading in chooser.free.items() if split and not heading.of_line]

    def take(kinds: tuple[str, ...], kinds_apart: tuple[str, ...] = ()) -> list[int]:
        columns = chooser.among(*kinds) + [c for c in chooser.among(*kinds_apart) if c in apart]
        plain = [c for c in dict.fromkeys(columns) if not chooser.headings[c].qualified]
        return chooser.take(plain)

    discounts = take(_ORDER_DISCOUNTS, _DISCOUNTS)
    whole = WholeOrder(
        totals=totals + take(("order_total",), tuple(AMOUNTS)),
        discounts=[] if chooser.named.get("discount", 0) is None else discounts,
        freight=take(("freight",))[:1],
    )
    # The order's `Vendor reference` or `Name` is no item's, unless the lines have nothing else.
    own_items = any(h.of_line and h.kinds & ITEMS for h in chooser.free.values())
    kinds = {column: chooser.headings[column].kinds for column in apart if column in chooser.free}
    chooser.take([c for c in kinds if kinds[c] and (own_items or not kinds[c] & ITEMS)])
    return whole


def _discounts(chooser: Chooser, price: int, amount: int | None) -> list[int]:
    """Rates follow one another. A sum of money beside a rate says the same thing again."""
    headings, filled = chooser.headings, chooser.sheet.filled
    priced = headings[price]
    other_prices = chooser.among(*_PRICES)
    columns = chooser.every(*_DISCOUNTS)
    if "discount" in chooser.named:
        named = chooser.named["discount"]
        return [] if named is None else [named]
    # A net price beside a list price has had its discount.
    beside_list_price = any(headings[column].basis is None for column in other_prices)
    is_net = "discounted_price" in priced.kinds or (priced.basis == "net" and beside_list_price)
    if amount is None and is_net:
        return []
    columns = [c for c in columns if any(v.strip("0.,% ") for v in filled(c))] or columns
    # A "gross price" may be the one before the discount, and not the one with tax.
    listed = [c for c, each in enumerate(headings) if each.kinds & {*_PRICES} or not each.kinds]
    if amount is None and columns and _is_discounted(chooser.sheet, price, columns[0], listed):
        return []
    rates = [c for c in columns if headings[c].percent or "discount_rate" in headings[c].kinds]
    bare = [c for c in columns if "discount" in headings[c].kinds]
    return sorted(rates or bare or columns[:1])


def _is_discounted(sheet: Sheet, price: int, discount: int, list_prices: list[int]) -> bool:
    """Whether the price is another column's less the discount, on the first row that has one."""
    for row in sheet.body if list_prices else ():
        rate, net = read_figure(row[discount]), read_figure(row[price])
        if rate and net and not rate.is_zero:
            return any(
                abs(listed.value(mark) * (100 - abs(rate.value(mark))) / 100 - value) < CENT
                for listed in filter(None, (read_figure(row[column]) for column in list_prices))
                for mark, value in net.values.items()
                if value != listed.value(mark)
            )
    return False
