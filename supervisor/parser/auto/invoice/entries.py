"""Reads the money that is not an item's: totals, carried sums, discounts, charges and taxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from ..currencies import denoted_by
from ..numbers import Mark
from .figures import Figure
from .items import Layout
from .rows import Phrase, Row, overlap
from .vocabulary import Tags, tags_of

Kind = Literal[
    "total", "carry", "discount", "charge", "tax", "rounding", "paid", "earlier", "other", "unknown"
]

LONGEST_LABEL = 8  # In words. What is longer is a sentence.
HEADING_ROWS = 4  # How far above a row of totals its headings may stand.
HEADING_GAP = 30  # And how far aside, in points.

_RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,4})?) ?%")


@dataclass(frozen=True, eq=False)
class Entry:
    row: Row
    figure: Figure
    value: Decimal
    label: str
    kind: Kind
    in_column: bool  # It stands by itself under the amounts.
    beside_numbers: bool = False  # Its label stands among the numbers, where no item's name does.
    rate: Decimal | None = None
    tabular: bool = False  # It stands under a heading of its own.
    derived: bool = False  # The sum of a column, which is printed nowhere.

    @property
    def tags(self) -> Tags:
        return tags_of(self.label)

    @property
    def sums_others(self) -> bool:
        return self.tabular or "total" in self.tags

    @property
    def may_be_partial(self) -> bool:
        """Such as one tax rate's base, which need not be the sum of all lines."""
        by_rate = self.rate is not None and not self.tags & {"gross", "due"}
        wordy = len(self.label.split()) > LONGEST_LABEL
        return by_rate or wordy or self.derived or "taxable" in self.tags


def kind_of(tags: Tags, has_rate: bool = False) -> Kind:
    summed = bool(tags & {"total", "subtotal"})
    if "earlier" in tags and "carry" not in tags:
        return "earlier"
    if "carry" in tags:
        return "carry"
    if "paid" in tags and not ("due" in tags and "with" in tags or summed and "due" in tags):
        return "paid"
    if "rounding" in tags and not summed:
        return "rounding"
    if tags & {"discount", "charge"} and "due" not in tags:
        if not (summed and tags & {"with", "without"} and "tax" not in tags):
            return "discount" if "discount" in tags else "charge"
    if "taxable" in tags:
        return "total"
    if "tax" in tags:
        names_a_sum = summed or "due" in tags or (bool(tags & {"amount", "price"}) and not has_rate)
        return "total" if "net" in tags or ("gross" in tags and names_a_sum) else "tax"
    if tags & {"qty", "time"} or ("other" in tags and not summed):
        return "other"
    return "total" if summed or tags & {"due", "net", "gross", "amount"} else "unknown"


def read_entries(rows: Sequence[Row], skip: set[Row], layout: Layout, mark: Mark) -> list[Entry]:
    entries: list[Entry] = []
    headings: list[Phrase] = []
    columns: dict[Phrase, list[Entry]] = {}
    since_headings = 0
    for at, row in enumerate(rows):
        if row in skip:
            continue
        under = _under_headings(row, headings, layout, mark)
        for heading, entry in under.items():
            columns.setdefault(heading, []).append(entry)
        since_headings = 0 if under else since_headings + 1
        if under:
            continue
        labelled = list(_labelled(row, rows[max(at - 1, 0) : at + 2], layout, mark))
        new_headings = [] if labelled else _headings(row, rows[at + 1 : at + 2])
        if new_headings or since_headings > HEADING_ROWS or (labelled and columns):
            entries += map(_column_sum, columns.values())
            headings, columns, since_headings = (
                new_headings or (headings if since_headings <= 1 and not columns else []),
                {},
                0,
            )
        entries += labelled
    return entries + list(map(_column_sum, columns.values()))


def _is_money(figure: Figure) -> bool:
    unit_fits = (
        len(figure.unit) < 2
        or figure.unit[0] == "("
        or tags_of(figure.unit) & {"net", "gross", "tax"}
    )
    return not figure.percent and not figure.label.endswith("%") and bool(unit_fits)


def _has_money_shape(figure: Figure) -> bool:
    return bool(figure.currency or re.search(r"[.,']", figure.digits))


def _rate_in(text: str) -> Decimal | None:
    found = _RATE.search(text)
    return Decimal(found[1].replace(",", ".")) if found else None


def _labelled(row: Row, around: Sequence[Row], layout: Layout, mark: Mark) -> Iterator[Entry]:
    """A row may hold several labels, each with its figures, of which the last is its value."""
    groups: list[tuple[list[Phrase], str, list[Figure]]] = []
    for phrase in row.phrases:
        figures = [
            f
            for f in phrase.figures
            if _is_money(f) and (f.alone or f.trailing or f.label.endswith(":"))
        ]
        own = {id(word) for figure in figures for word in figure.words}
        pieces = (
            [(f.label, [f]) for f in figures]
            if len(figures) > 1
            else [(" ".join(w.text for w in phrase.words if id(w) not in own), figures)]
        )
        for text, held in pieces:
            if denoted_by(text):
                text = ""
            begins = kind_of(tags_of(text)) != "unknown" and (
                not groups or groups[-1][2] or len(groups[-1][1].split()) > 4
            )
            if begins or not groups:
                groups.append(([], "", []))
            labels, label, values = groups[-1]
            groups[-1] = (
                [*labels, phrase] if text else labels,
                f"{label} {text}".strip(),
                values + held,
            )
    for labels, label, values in groups:
        if not values:
            continue
        in_column = [f for f in values if layout.amount.holds(f)]
        shaped = [f for f in values if _has_money_shape(f)]
        figure = (in_column or shaped or values)[-1]
        if not any(map(str.isalpha, label)):
            labels = _label_nearby(row, around, figure)
            label = " ".join([label, *(phrase.text for phrase in labels)]).strip()
        rate = _rate_in(label)
        kind = kind_of(tags_of(label), rate is not None)
        if kind == "tax" and shaped:
            figure = (
                shaped[-1]
                if abs(shaped[-1].value(mark)) <= abs(figure.value(mark)) or not in_column
                else figure
            )
        if kind != "other" and (_has_money_shape(figure) or figure in in_column or kind == "total"):
            beside = any(phrase.right > layout.left for phrase in labels)
            yield Entry(
                row,
                figure,
                figure.value(mark),
                label,
                kind,
                figure in in_column and figure.alone,
                beside,
                rate,
            )


def _label_nearby(row: Row, around: Sequence[Row], figure: Figure) -> list[Phrase]:
    """A label that wraps, or that stands above its figure."""
    for other in around:
        gap = other.gap_to(row) if other.top < row.top else row.gap_to(other)
        if other is not row and not other.numbers:
            to_the_left = [p for p in other.phrases if p.right <= figure.left]
            above = [p for p in other.phrases if overlap(p, figure) > 0 and other.top < row.top]
            if gap < 0 and to_the_left:
                return to_the_left[-1:]
            if gap < 1.5 and above and kind_of(above[0].tags) != "unknown":
                return above[:1]
    return []


def _headings(row: Row, below: Sequence[Row]) -> list[Phrase]:
    """Those of a tax table, or of totals that are set side by side."""
    short = [phrase for phrase in row.phrases if len(phrase.words) <= 5]
    if row.numbers or sum(kind_of(phrase.tags) != "unknown" for phrase in short) < 2:
        return []
    headings = []
    for phrase in short:  # Two that nearly touch are two, if each word has a meaning of its own.
        kinds = [kind_of(tags_of(word.text)) for word in phrase.words]
        apart = (
            len(kinds) > 1
            and all(len(word.text) > 8 for word in phrase.words)
            and "unknown" not in kinds
        )
        headings += [Phrase([word], []) for word in phrase.words] if apart else [phrase]
    return headings


def _under_headings(
    row: Row, headings: list[Phrase], layout: Layout, mark: Mark
) -> dict[Phrase, Entry]:
    figures = [f for f in row.numbers if f.alone and _is_money(f) and _has_money_shape(f)]
    label = " ".join(phrase.text for phrase in row.phrases if phrase.is_text)
    if (
        len(figures) < 2
        or not headings
        or kind_of(tags_of(label)) in ("discount", "charge", "paid")
        and len(label.split()) < LONGEST_LABEL
    ):
        return {}
    of_taxes = any("tax" in heading.tags for heading in headings)
    has_net = any(heading.tags & {"taxable", "net"} for heading in headings)
    found = {}
    for figure in figures:
        heading = max(headings, key=lambda heading: overlap(heading, figure))
        if overlap(heading, figure) < -HEADING_GAP:
            return {}
        kind = kind_of(heading.tags)
        if (
            "%" in heading.text
            and not figure.currency
            or "price" in heading.tags
            and not heading.tags & {"net", "gross", "total"}
        ):
            continue  # A rate.
        if heading.tags == {"amount"} and of_taxes and has_net:
            kind = "tax"
        entry = Entry(row, figure, figure.value(mark), heading.text, kind, False, tabular=True)
        found[heading] = entry
    return found


def _column_sum(column: list[Entry]) -> Entry:
    """The last row is the sum of the others, or else the column has a row for each tax rate."""
    *parts, last = column
    if not parts or sum(part.value for part in parts) == last.value:
        return last
    return replace(last, value=sum((entry.value for entry in column), Decimal(0)), derived=True)
