"""Finds the entries in a table's other rows, by the labels beside them or the headings above."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

from ..currencies import denoted_by
from ..numbers import Mark
from .arithmetic import HUNDRED, rounds_to
from .entries import Entry, kind_of
from .figures import Figure
from .layout import Layout, figure_in
from .rows import Phrase, Row, overlap, text_of
from .vocabulary import tags_of

LONGEST_HEADING = 6  # In words.
HEADING_ROWS = 4  # How far above a row of totals its headings may stand.
HEADING_GAP = 30  # And how far aside, in points.


def read_entries(rows: Sequence[Row], skip: set[Row], layout: Layout, mark: Mark) -> list[Entry]:
    entries: list[Entry] = []
    headings: list[Phrase] = []
    columns: dict[Phrase, list[Entry]] = {}
    headed_at = 0
    for at, row in enumerate(rows):
        if row in skip:
            headings = []
        elif under := _under_headings(row, headings, mark):
            headed_at = at
            for heading, entry in under.items():
                columns.setdefault(heading, []).append(entry)
        else:
            new_headings = _headings(row)
            labelled = [] if new_headings else list(_labelled(rows, at, layout, mark))
            if new_headings or labelled or at - headed_at > HEADING_ROWS:
                entries += map(_column_sum, columns.values())
                if new_headings or columns or at - headed_at > HEADING_ROWS:
                    headings, columns, headed_at = new_headings, {}, at
            entries += labelled
    entries += map(_column_sum, columns.values())
    for at, (total, subtotal) in enumerate(pairwise(entries), 1):
        if tax := _tax_between(total, subtotal, rows, mark):
            return [*entries[:at], tax, *entries[at:]]
    return entries


def _tax_between(total: Entry, subtotal: Entry, rows: Sequence[Row], mark: Mark) -> Entry | None:
    """Where the total stands above the subtotal, a bare rate may be all that links them."""
    if not (total.names_a_total and subtotal.names_a_total):
        return None
    if "subtotal" not in subtotal.tags - total.tags:
        return None
    for row in rows[rows.index(total.row) + 1 : rows.index(subtotal.row)]:
        label = text_of(row.words)
        if kind_of(label) == "tax" and [figure.percent for figure in row.figures] == [True]:
            exact = subtotal.value * row.figures[0].value(mark) / HUNDRED
            value = exact.quantize(total.value, ROUND_HALF_UP)
            return Entry(row, row.figures[0], value, label, "tax", derived=True)
    return None


def _is_money(figure: Figure) -> bool:
    unit = figure.unit
    unit_fits = len(unit) < 2 or unit[0] == "(" or tags_of(unit) & {"net", "gross", "tax"}
    return not figure.percent and not figure.label.endswith("%") and bool(unit_fits)


def _looks_like_money(figure: Figure) -> bool:
    return bool(figure.currency or re.search(r"[.,']", figure.digits))


def _is_an_aside(figure: Figure) -> bool:
    """In brackets within a label, as a fixed tax for each item is."""
    return not figure.alone and figure.words[0].text.startswith("(")


@dataclass
class _Group:
    """A label, and the figures that follow it in its row."""

    phrases: list[Phrase] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


def _groups(row: Row) -> list[_Group]:
    groups = [_Group()]
    for phrase in row.phrases:
        figures = [
            f
            for f in phrase.figures
            if _is_money(f) and (f.alone or f.trailing or f.label.endswith(":"))
        ]
        rest = text_of(word for word in phrase.words if not any(word in f.words for f in figures))
        pieces = [(f.label, [f]) for f in figures] if len(figures) > 1 else [(rest, figures)]
        for text, held in pieces:
            last = groups[-1]
            # "19 % VAT" after a discount's name says how that is taxed, and begins nothing new.
            qualifies = (
                bool(last.texts)
                and kind_of(text) == "tax"
                and kind_of(" ".join(last.texts)) in ("discount", "charge")
                and not held
            )
            complete = (
                last.figures
                or kind_of(" ".join(last.texts)) in ("other", "unknown")
                or len(" ".join(last.texts).split()) > 4
            )
            if (kind_of(text) != "unknown" and complete and not qualifies) or (
                text
                and not last.figures
                and last.phrases
                and kind_of(" ".join(last.texts)) == "other"
            ):
                groups.append(last := _Group())
            if text and not denoted_by(text) and not qualifies:
                last.phrases.append(phrase)
                last.texts.append(text)
            last.figures += held
    return [group for group in groups if group.figures]


def _labelled(rows: Sequence[Row], at: int, layout: Layout, mark: Mark) -> Iterator[Entry]:
    row = rows[at]
    for group in _groups(row):
        in_column = [figure for figure in group.figures if layout.amount.holds(figure)]
        moneys = list(filter(_looks_like_money, group.figures))
        figure = (in_column or moneys or group.figures)[-1]
        label, phrases = " ".join(group.texts), group.phrases
        if not any(map(str.isalpha, label)):
            phrases = _label_nearby(rows, at, figure)
            label = " ".join([label, *(phrase.text for phrase in phrases)]).strip()
        kind = kind_of(label)
        if kind == "other" and in_column and "subtotal" in tags_of(label):
            kind = "total"  # A section may be named for anything, such as working hours.
        if kind == "tax" and moneys:  # Beside its base, and perhaps the two together.
            rivals = [f for f in moneys if f is figure or not _is_an_aside(f)]
            figure = min(rivals[-2:] or moneys, key=lambda each: abs(each.value(mark)))
        if kind == "other" or not (
            figure.alone
            or _looks_like_money(figure)
            or (kind == "total" and len(label.split()) < 3)
        ):
            continue
        if figure in in_column or _looks_like_money(figure) or kind != "unknown":
            middle = (layout.columns[0].left + layout.price.left) / 2
            yield Entry(
                *(row, figure, figure.value(mark), label, kind),
                in_column=figure in in_column and figure.alone,
                like_an_item=not phrases
                or (phrases[0].left < middle and phrases[0].right < layout.price.left),
                priced=_has_a_price(row, figure, layout, mark),
            )


def _has_a_price(row: Row, amount: Figure, layout: Layout, mark: Mark) -> bool:
    """A figure in the prices' column is none if the amount is a printed share of it."""
    price = figure_in(row, layout.price, [amount])
    return bool(price and price.alone) and not any(
        price
        and rounds_to(abs(price.value(mark) * rate.value(mark)) / HUNDRED, abs(amount.value(mark)))
        for rate in row.figures
        if rate.percent
    )


def _label_nearby(rows: Sequence[Row], at: int, figure: Figure) -> list[Phrase]:
    """A label that wraps around its figure's row, or that stands above the figure."""
    row = rows[at]
    around = [(other, other.gap_to(row)) for other in rows[max(at - 1, 0) : at]]
    around += [(other, row.gap_to(other)) for other in rows[at + 1 : at + 2]]
    around = [(other, gap) for other, gap in around if other.is_wordy]
    beside = [
        [p for p in other.phrases if p.right <= figure.left][-1:]
        for other, gap in around
        if gap < 0
    ]
    above = [p for other, gap in around if gap < 1.5 and other.top < row.top for p in other.phrases]
    return [phrase for each in beside for phrase in each] or [
        phrase
        for phrase in above
        if overlap(phrase, figure) > 0 and kind_of(phrase.text) != "unknown"
    ][:1]


def _headings(row: Row) -> list[Phrase]:
    """Those of a tax table, or of totals that are set side by side."""
    short = [phrase for phrase in row.phrases if len(phrase.words) <= LONGEST_HEADING]
    if (
        not row.is_wordy
        or any(f.label.endswith(":") for f in row.numbers)
        or sum(kind_of(phrase.text) != "unknown" for phrase in short) < 2
    ):
        return []
    headings = []
    for phrase in short:  # Long words that nearly touch, each with a meaning, are two headings.
        apart = all(len(word.text) > 8 and kind_of(word.text) != "unknown" for word in phrase.words)
        headings += [Phrase([word], []) for word in phrase.words] if apart else [phrase]
    return headings


def _under_headings(row: Row, headings: list[Phrase], mark: Mark) -> dict[Phrase, Entry]:
    figures = [figure for figure in row.numbers if figure.alone and _is_money(figure)]
    if len(figures) < 2 or not headings:
        return {}
    label = " ".join(phrase.text for phrase in row.phrases if phrase.is_text)
    if kind_of(label) in ("discount", "charge", "paid") and len(label.split()) <= LONGEST_HEADING:
        return {}
    nearest = [max(headings, key=lambda heading: overlap(heading, figure)) for figure in figures]
    pairs = list(zip(nearest, figures, strict=True))
    if len(set(nearest)) < len(nearest) or any(overlap(*pair) < -HEADING_GAP for pair in pairs):
        if len(row.phrases) != len(headings):
            return {}
        # Headings on the left and numbers on the right of wide columns, so go by their order.
        pairs = [
            (h, f)
            for h, p in zip(headings, row.phrases, strict=True)
            for f in p.figures
            if f in figures
        ]
    tags = frozenset[str]().union(*(heading.tags for heading in headings))
    rates = [h for h in headings if "%" in h.text and not any(map(str.isdigit, h.text))]
    rates += [heading for heading in headings if heading.tags - {"tax"} == {"price"}]
    by_rate = bool(rates) or any(figure.percent for figure in row.figures)
    found = {}
    for heading, figure in pairs:
        if heading not in rates or figure.currency:
            of_tax = heading.tags == {"amount"} and "tax" in tags and tags & {"taxable", "net"}
            kind = "tax" if of_tax else kind_of(heading.text)
            entry = Entry(row, figure, figure.value(mark), heading.text, kind)
            found[heading] = replace(entry, tabular=True, by_rate=by_rate)
    return found


def _column_sum(column: list[Entry]) -> Entry:
    """The last row is the sum of the others, or else the column has a row for each tax rate."""
    *parts, last = column
    if not parts or sum(part.value for part in parts) == last.value:
        return last
    return replace(last, value=sum((entry.value for entry in column), Decimal(0)), derived=True)
