"""Gathers the price bases and discounts that are printed for an item, and works it out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product

from ..bill.arithmetic import CENT, HUNDRED, Change, Working, decimals_of, explain, rounds_to
from ..currencies import denoted_by
from ..numbers import Mark
from .columns import Column
from .figures import PER, Figure
from .headers import LIKELY, MAYBE
from .layout import Item, figure_in
from .line_tax import read_tax, taxes_on_top
from .rows import Row, overlap
from .vocabulary import MONEY, Tags, meanings_of, tags_of

DISCOUNT = frozenset({"discount"})
USUAL_BASES = {"10", "100", "1000", "1.000", "1,000", "1'000"}
MAX_BASES = 3
OF_A_BASE = frozenset({"each", "unit", "price"})  # A heading of only these may be over a base.
NO_FACTOR = MONEY | {"ordered", "billed"}
LETTER_BASES = {"per_hundred": Decimal(100), "per_thousand": Decimal(1000)}


def work_out(item: Item, below: Sequence[Row], mark: Mark) -> None:
    if item.qty is None and _may_have_a_quantity(item):
        return
    read_tax(item, mark)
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
        item.spent = [row for row, _ in noted[: len(item.working.changes) - len(own)]]
        return
    item.working = next(_last_resorts(item, bases, own, mark), None)
    if item.working and item.working.tax:
        item.tax = item.working.tax


def _last_resorts(
    item: Item, bases: list[Decimal], own: list[list[Change]], mark: Mark
) -> Iterator[Working]:
    """A second quantity, a tax inside the amount, an unnamed change, or a rounded price."""
    qty, price, amount = item.qty, item.price, item.amount
    for size in _pack_sizes(item, mark):
        if working := explain(qty, price, amount, bases, own, len(own), size):
            yield working
    # Where the row has an amount without tax as well, it is that one which must hold.
    between = item.layout.others_between(item.layout.price)
    net = (c for c in between if c.fit("amount") >= LIKELY and "gross" not in c.tags)
    has_net = any(figure_in(item.row, column) for column in net)
    for tax in () if has_net else taxes_on_top(item):
        if working := explain(qty, price, amount - tax, bases, own, len(own)):
            yield replace(working, tax=tax)
    for ways in _under_unknown_headings(item, mark):
        if working := explain(qty, price, amount, bases, [*own, ways], len(own) + 1):
            yield working
    is_net = not own or _price_is_net_of(own[0], item, mark)
    if is_net and qty and abs(qty) != 1 and decimals_of(price) >= min(decimals_of(amount), 2):
        for base, negated in product([*bases, None], {False, amount < 0}):
            working = Working(base, negated=negated, rounded_price=True)
            if working.gives(qty, price, amount):
                yield working


def _under_unknown_headings(item: Item, mark: Mark) -> Iterator[list[Change]]:
    """Between the price and the amount, such a figure can only be a discount or a surcharge."""
    for column in item.layout.others_between(item.layout.price):
        if column.heading and not column.tags:
            figures = [f for f in item.row.figures if f.alone and column.holds(f)]
            yield _ways(figures, DISCOUNT, mark) + _ways(figures, frozenset({"charge"}), mark)


def _pack_sizes(item: Item, mark: Mark) -> list[Decimal]:
    """Also the months or days that each of the quantity is billed for."""
    layout = item.layout
    headed = [column for column in layout.others_between(layout.columns[0]) if column.heading]
    columns = [
        c for c in headed if c.fit("pack") or (c.fit("qty") >= LIKELY and not c.tags & NO_FACTOR)
    ]
    printed = [(c, f.value(mark)) for c in columns if (f := figure_in(item.row, c))]
    sizes = [size for column, size in printed if not (column.fit("pack") and size % 1)]
    if qty := item.figures.get("qty"):  # As in "10 x 36", and in "10" beside "box of 36".
        beside = [c for c in layout.others if c.tags and c.tags <= {"each", "unit", "pack"}]
        near = [c for c in (*beside, layout.qty) if c]
        others = (f for f in item.row.figures if f is not qty and any(c.holds(f) for c in near))
        sizes += [figure.value(mark) for figure in others if not figure.value(mark) % 1]
    return [size for size in sizes if size > 0 and size != 1 and item.qty and not item.qty % 1]


def _holds_money(column: Column) -> bool:
    words = column.heading.words if column.heading else []
    return any(denoted_by(word.text.strip("()[]")) for word in words)


def _may_have_a_quantity(item: Item) -> bool:
    """One that was not read, such as 1:30, must not pass for a lump sum's lack of one."""
    layout = item.layout
    is_empty = layout.qty is None or not layout.qty.figures
    numeric = [column for column in layout.others_between(layout.columns[0]) if column.figures]
    unsure = [c for c in numeric if c.fit("qty") == MAYBE or (c.fit("qty") and is_empty)]
    if any(f.alone and column.holds(f) for f in item.row.numbers for column in unsure):
        return True
    others = [column for column in layout.columns if column is not layout.qty and column.figures]
    elsewhere = [f for f in item.row.figures if f.alone and any(c.holds(f) for c in others)]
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
        if column.tags <= OF_A_BASE and column.left > layout.left:
            printed += [f for f in item.row.numbers if column.holds(f) and f.digits in USUAL_BASES]
    texts = [layout.price.heading.text] if layout.price.heading else []
    texts += [p.text for row in item.band for p in row.phrases if overlap(p, layout.price) > 0]
    texts += [p.text for row in (item.row, *below[:2]) for p in row.phrases if "price" in p.tags]
    bases = [figure.value(mark) for figure in printed if figure]
    bases += map(Decimal, PER.findall(" ".join(texts)))
    bases += _bases_in_letters(item)
    return [base for base in dict.fromkeys(bases) if base > 1][:MAX_BASES]


def _bases_in_letters(item: Item) -> Iterator[Decimal]:
    """Trade prices are per C or per M, behind the price or in a column for it."""
    others = item.layout.others
    columns = [c for c in others if c.fit("base") or (c.tags <= OF_A_BASE and not c.figures)]
    texts = [item.figures["price"].unit]
    texts += [p.text for p in item.row.phrases if any(c.holds(p) for c in columns)]
    texts += [item.figures["qty"].unit] if "qty" in item.figures else []
    for text in texts:
        for word, tags in meanings_of(text)[-1:]:
            if len(word) > 1 or word.upper() in text or "/" in text:  # A small m is a metre.
                yield from (base for tag, base in LETTER_BASES.items() if tag in tags)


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
            if column.holds_rates and not figure.currency:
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
        if figure.percent or figure.negative or column.holds_rates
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
