"""The layouts that a table could have: by its headings, or with none by its arithmetic."""

from collections.abc import Sequence
from itertools import combinations, pairwise, permutations, product

from ..bill.arithmetic import ONE, rounds_to
from ..numbers import Mark
from .columns import Column, find_columns
from .headers import LIKELY, MAYBE, NAMED, SURELY, Header
from .layout import Layout
from .rows import Row

SAMPLE_ROWS = 40
MAX_HEADINGS = 24
MAX_UNHEADED_COLUMNS = 7
MAX_LAYOUTS = 70

SUMS = frozenset({"total", "subtotal", "due", "carry"})
TOTALS_HEADINGS = SUMS | {"tax", "taxable", "net", "gross"}


def sample_rows(body: Sequence[Row]) -> list[Row]:
    """The first rows that look like items, up to a total or to the header of another table."""
    sample: dict[Row, int] = {}
    for row in body:
        count = sum(figure.alone for figure in row.numbers)
        labels = [phrase.tags for phrase in row.phrases if len(phrase.words) < 6]
        is_total = count < 3 and any(tags & SUMS for tags in labels)
        headings = sum(bool(tags & TOTALS_HEADINGS) for tags in labels)
        is_header = headings >= 2 + bool(count) > count + 1
        if len(sample) == SAMPLE_ROWS or (sample and (is_header or (is_total and count))):
            break
        if count >= 2 and not is_total:
            sample[row] = count
    # Notes and the rows of discounts have fewer figures, and in places of their own.
    return [row for row, count in sample.items() if 2 * count > max(sample.values())]


def headed_layouts(body: Sequence[Row], header: Header) -> list[Layout]:
    sample = sample_rows(body) or [row for row in body if row.numbers][:1]
    if not any(row.has_a_name for row in sample):
        sample += [above for above, row in pairwise(body) if row in sample and above.has_a_name]
    columns = find_columns(sample, header.headings[:MAX_HEADINGS])
    layouts = [
        Layout(columns, qty, price, amount)
        for amount in _fittest("amount", columns, enough=LIKELY)
        for qty in _fittest("qty", [c for c in columns if c is not amount], enough=SURELY)
        for price in _fittest("price", [c for c in columns if c not in (amount, qty)], NAMED)
        if qty.left < amount.left > price.left
    ]
    layouts = [layout for layout in layouts if not _strains_the_headings(layout)]
    if not any(c.fit("qty") > MAYBE or (c.fit("qty") and c.has_numbers) for c in columns):
        layouts += [
            Layout(columns, None, price, amount)
            for price, amount in permutations(columns, 2)
            if price.fit("price") >= NAMED <= amount.fit("amount") and price.left < amount.left
        ]
    # Where a table prints prices both with and without tax, the latter are the ones compared.
    net = [each for each in layouts if "gross" not in each.price.tags | each.amount.tags]
    has_both = any("gross" in each.price.tags and "gross" in each.amount.tags for each in layouts)
    return (net if net and has_both else layouts)[:MAX_LAYOUTS]


def _strains_the_headings(layout: Layout) -> bool:
    # Two headings that ran together, over two columns that could be either way round.
    is_unparted = "qty" in layout.price.tags and layout.qty is not None and not layout.qty.heading
    # With quantities of 1, the price after a discount passes for the amount.
    amount_is_a_price = (
        _is_before_discount(layout.price, [])
        and layout.amount.fit("price") >= NAMED
        and any(c.fit("amount") >= NAMED and c.left > layout.amount.left for c in layout.others)
    )
    return is_unparted or amount_is_a_price


def _fittest(role: str, columns: list[Column], enough: int) -> list[Column]:
    """A column that is named for a part leaves no room for one that is not.

    Otherwise a wrong figure could be passed over for a neighbour that happens to fit.
    """
    able = [column for column in columns if column.fit(role) and column.has_numbers]
    if not any(column.fit(role) > MAYBE for column in able):
        able += [column for column in columns if column.fit(role) >= NAMED and not column.figures]
    if role == "price":
        net = [column for column in able if not _is_before_discount(column, columns)]
        each = [c for c in net if "each" in c.tags and any("list" in o.tags for o in able)]
        able = [column for column in net if column.fit(role) >= NAMED] or each or able
    best = min(enough, max((column.fit(role) for column in able), default=0))
    return [column for column in able if column.fit(role) >= best]


def _is_before_discount(column: Column, columns: Sequence[Column]) -> bool:
    """By its heading, or as the first of a price, a discount and a price."""
    if "list" in column.tags or {"without", "discount"} <= column.tags:
        return True
    discounts = [each for each in columns if each.fit("discount")]
    return any(
        column.left < discount.left < later.left and "gross" not in later.tags - column.tags
        for discount, later in product(discounts, columns)
        if later.fit("price") >= NAMED and later.figures
    )


def unheaded_layouts(body: Sequence[Row], mark: Mark) -> list[Layout]:
    columns = find_columns([row for row in body if _multiplies(row, mark)][:SAMPLE_ROWS], [])
    numeric = [column for column in columns if column.has_numbers and not _has_ordinals(column)]
    if len(numeric) > 3 and numeric[0] is columns[0] and _counts_the_lines(numeric[0]):
        numeric.pop(0)  # With the first line's 1, any price that is repeated would prove.
    return [
        Layout(columns, qty, price, amount)
        for qty, price, amount in permutations(numeric[-MAX_UNHEADED_COLUMNS:], 3)
        if qty.left < amount.left > price.left
    ]


def _has_ordinals(column: Column) -> bool:
    return all(figure.words[0].text == f"{figure.digits}." for figure in column.figures)


def _counts_the_lines(column: Column) -> bool:
    numbers = sorted(int(figure.digits) for figure in column.figures if figure.digits.isdigit())
    steps = {after - before for before, after in zip([0, *numbers], numbers, strict=False)}
    return len(numbers) == len(column.figures) and steps in ({1}, {10})


def _multiplies(row: Row, mark: Mark) -> bool:
    """Whether two of the row's figures, less any printed rate, give a later one."""
    alone = [figure for figure in row.figures if figure.alone][-MAX_UNHEADED_COLUMNS:]
    values = [abs(figure.value(mark)) for figure in alone if not figure.percent]
    shares = [ONE, *(1 - abs(figure.value(mark)) / 100 for figure in alone if figure.percent)]
    return any(
        amount and rounds_to(one * other * share, amount)
        for at, amount in enumerate(values)
        for one, other in combinations(values[:at], 2)
        for share in shares
    )
