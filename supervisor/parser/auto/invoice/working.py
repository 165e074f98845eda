"""Gathers the price bases and discounts that are printed for an item, and works it out."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import product

from ..currencies import denoted_by
from ..numbers import Mark
from .arithmetic import CENT, HUNDRED, Change, explain, rounds_to
from .columns import Column
from .figures import PER, Figure
from .headers import MAYBE
from .layout import Item, figure_in
from .rows import Row, overlap
from .vocabulary import Tags, tags_of

DISCOUNT = frozenset({"discount"})
USUAL_BASES = {"10", "100", "1000", "1.000", "1,000", "1'000"}
MAX_BASES = 3


def work_out(item: Item, below: Sequence[Row], mark: Mark) -> None:
    if item.qty is None and _may_have_a_quantity(item):
        return
    taxes = (figure_in(item.row, c) for c in item.layout.of_role("tax") if not _holds_rates(c))
    item.tax = sum((figure.value(mark) for figure in taxes if figure), Decimal(0))

    numbers = (item.qty, item.price, item.amount)
    own = _discounts_in_columns(item, mark)
    if not own and (plain := explain(*numbers)):
        item.working = plain
        return
    bases = _bases(item, below, mark)
    item.working = explain(*numbers, bases, own, at_least=len(own))
    if item.working:
        return
    if own and (plain := explain(*numbers, bases)):
        item.working = plain
        if not _price_is_net_of(own[0], item, mark):
            item.pending = sum((_in_money(ways, item.amount) for ways in own), Decimal(0))
        return
    noted = _discounts_in_notes(item, below, mark)
    item.working = explain(*numbers, bases, own + [ways for _, ways in noted], len(own) + 1)
    if item.working:
        item.spent = [row for row, _ in noted[: item.working.changes_used - len(own)]]
    else:
        taxed = [*own, _taxes_on_top(item, mark)]
        item.only_holds_with_tax = bool(explain(*numbers, bases, taxed, at_least=len(taxed)))


def _taxes_on_top(item: Item, mark: Mark) -> list[Change]:
    printed = [f for c in item.layout.of_role("tax") for f in item.row.figures if c.holds(f)]
    return _ways(printed, frozenset({"charge"}), mark)


def _holds_rates(column: Column) -> bool:
    return "price" in column.tags or (column.heading is not None and "%" in column.heading.text)


def _holds_money(column: Column) -> bool:
    words = column.heading.words if column.heading else []
    return any(denoted_by(word.text.strip("()[]")) for word in words)


def _may_have_a_quantity(item: Item) -> bool:
    """One that was not read, such as 1:30, must not pass for a lump sum's lack of one."""
    layout = item.layout
    is_empty = layout.qty is None or not layout.qty.figures
    unsure = [c for c in layout.others if c.fit("qty") == MAYBE or (c.fit("qty") and is_empty)]
    unsure = [
        c for c in unsure if c.figures and layout.columns[0].left < c.left < layout.amount.left
    ]
    if any(
        figure.alone and column.holds(figure) for figure in item.row.numbers for column in unsure
    ):
        return True
    elsewhere = [
        f
        for f in item.row.figures
        if f.alone and any(c.holds(f) for c in layout.columns if c is not layout.qty and c.figures)
    ]
    read = [word for figure in elsewhere for word in figure.words]
    return layout.qty is not None and any(
        overlap(word, layout.qty) > -word.size / 2
        and word not in read
        and any(map(str.isdigit, word.text))
        for word in item.row.words
    )


def _bases(item: Item, below: Sequence[Row], mark: Mark) -> list[Decimal]:
    layout = item.layout
    printed = [figure_in(row, column) for column in layout.of_role("base") for row in item.band]
    printed += [f for row in (*item.band, *below) for f in row.figures if "per" in tags_of(f.label)]
    for column in layout.others:
        if column.tags <= {"each", "unit"} and column.left > layout.left:
            printed += [f for f in item.row.numbers if column.holds(f) and f.digits in USUAL_BASES]
    texts = [layout.price.heading.text] if layout.price.heading else []
    texts += [p.text for row in item.band for p in row.phrases if overlap(p, layout.price) > 0]
    texts += [p.text for row in (item.row, *below[:2]) for p in row.phrases if "price" in p.tags]
    bases = [figure.value(mark) for figure in printed if figure]
    bases += map(Decimal, PER.findall(" ".join(texts)))
    return [base for base in dict.fromkeys(bases) if base > 1][:MAX_BASES]


def _ways(figures: Sequence[Figure], tags: Tags, mark: Mark) -> list[Change]:
    """A bare number may be a rate or an amount."""
    ways = []
    for figure in figures:
        size = figure.value(mark)
        if not {"discount", "charge"} <= tags:  # Under both, the sign tells which it is.
            size = abs(size) if "charge" in tags else -abs(size)
        if size and not figure.percent:
            ways.append(Change(size, percent=False))
        if size and not figure.currency and abs(size) <= HUNDRED:
            ways.append(Change(size, percent=True))
    return ways


def _discounts_in_columns(item: Item, mark: Mark) -> list[list[Change]]:
    """One for each discount. A rate and an amount beside or above each other are one discount."""
    changes: list[list[Change]] = []
    for column in item.layout.of_role("discount"):
        for figure in (f for row in item.band for f in row.figures if f.alone and column.holds(f)):
            ways = [] if figure in item.figures.values() else _ways([figure], column.tags, mark)
            if _holds_rates(column) and not figure.currency:
                ways = [way for way in ways if way.percent] or ways
            elif _holds_money(column):
                ways = [way for way in ways if not way.percent] or ways
            if ways and changes and _restates(changes[-1], ways, item):
                changes[-1] += ways
            elif ways:
                changes.append(ways)
    return changes


def _restates(one: list[Change], other: list[Change], item: Item) -> bool:
    bases = (abs(item.price * (item.qty or 1)), item.price)
    return any(
        abs(base * rate.size / HUNDRED - money.size) <= base / 10000 + CENT
        for rate, money in (*product(one, other), *product(other, one))
        if rate.percent and not money.percent
        for base in bases
    )


def _discounts_in_notes(
    item: Item, below: Sequence[Row], mark: Mark
) -> list[tuple[Row, list[Change]]]:
    """Those that are named in the item's text, or stand in a column that has no known heading."""
    rows = dict.fromkeys((*item.band, *below))
    if any(_is_another_price(figure, item, mark) for row in rows for figure in row.numbers):
        return []  # They lead from that price to the one that was read.
    noted = []
    for row in rows:
        tags = tags_of(" ".join(phrase.text for phrase in row.phrases))
        figures = [figure for figure in row.figures if figure not in item.figures.values()]
        if row is item.row:
            named = [figure for figure in figures if "discount" in tags and not figure.alone]
            figures, tags = named + _unheaded_discounts(figures, item), DISCOUNT
        elif tags & {"total", "subtotal"}:
            break
        figures = [figure for figure in figures if _may_be_a_change(figure, figures)]
        if tags & {"discount", "charge"}:
            noted.append((row, _ways(figures[-3:], tags & DISCOUNT or tags, mark)))
    return [(row, ways) for row, ways in noted if ways]


def _may_be_a_change(figure: Figure, in_the_row: list[Figure]) -> bool:
    """Not what a discount is reckoned from, nor its running number."""
    is_bare = figure.digits.isdigit() and not (figure.percent or figure.currency or figure.negative)
    tags = tags_of(figure.label)
    is_a_base = tags & {"taxable", "list", "gross", "price"} and "discount" not in tags
    return not is_a_base and not (is_bare and not figure.alone and len(in_the_row) > 1)


def _is_another_price(figure: Figure, item: Item, mark: Mark) -> bool:
    tags = tags_of(figure.label)
    before_discounts = tags & {"gross", "list"} and tags <= {"gross", "list", "price"}
    return bool(before_discounts) and figure.value(mark) != item.price


def _unheaded_discounts(figures: list[Figure], item: Item) -> list[Figure]:
    found = {
        column: figure
        for column in item.layout.others
        if column.tags <= {"description"} and column.left > item.layout.left
        for figure in figures
        if figure.alone and column.holds(figure)
        if figure.percent or figure.negative or _holds_rates(column)
    }
    # Beside one that some rows lack, a rate that every row has is the tax.
    fewest = min((column.support for column in found), default=0)
    return [figure for column, figure in found.items() if column.support == fewest]


def _price_is_net_of(ways: list[Change], item: Item, mark: Mark) -> bool:
    """Whether the row also prints the price from which the discount leads to this one."""
    price = item.price.quantize(CENT) if item.price == item.price.quantize(CENT) else item.price
    others = [f for row in item.band for f in row.numbers if f not in item.figures.values()]
    return any(
        rounds_to(way.applied_to(figure.value(mark)), shown)
        for figure, way, shown in product(others, ways, (item.price, price))
    )


def _in_money(ways: list[Change], amount: Decimal) -> Decimal:
    way = min(ways, key=lambda way: way.percent)
    return (way.applied_to(amount) - amount).quantize(amount)
