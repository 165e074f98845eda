"""Reads figures that stand under headings of their own: a tax table, or totals side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial

from ..bill.arithmetic import total_of
from ..numbers import Mark
from .entries import (
    HIGHEST_RATE,
    Entry,
    TaxRow,
    base_and_tax,
    has_unknown_words,
    is_tax_on,
    kind_of,
    rate_in,
    rates_in,
)
from .figures import Figure, figures_in
from .headers import TIGHT, Heading, absorb
from .rows import Phrase, Row, overlap, part_of
from .vocabulary import Tags, tags_of

LONGEST_HEADING = 6  # In words.
HEADING_GAP = 30  # How far aside of its heading a figure may stand, in points.


@dataclass(frozen=True)
class _GridRow:
    row: Row
    cells: dict[Heading, Figure]
    values: dict[Heading, Decimal]
    mark: Mark

    @cached_property
    def label(self) -> str:
        """A long text beside the figures is some other part of the page."""
        texts = (p.text for p in self.row.phrases if p.is_text and len(p.words) <= LONGEST_HEADING)
        return " ".join(texts)

    def may_be_a_rate(self, heading: Heading) -> bool:
        """Whether its cell under this heading is empty, or holds a small plain number."""
        figure = self.cells.get(heading)
        return not figure or (not figure.currency and 0 <= self.values[heading] <= HIGHEST_RATE)

    def rates(self, columns: list[Heading]) -> list[Decimal]:
        printed = rates_in(" ".join(phrase.text for phrase in self.row.phrases))
        return [self.values[column] for column in columns if column in self.values] + printed


@dataclass
class Grid:
    headings: list[Heading]
    last_heading: Row
    rows: list[_GridRow] = field(default_factory=list)

    @property
    def tags(self) -> Tags:
        return frozenset[str]().union(*(heading.tags for heading in self.headings))

    def take(self, row: Row, mark: Mark) -> bool:
        """Add the row, if it is more of the headings or its figures stand under them."""
        if self._goes_on(row):
            absorb(self.headings, row)
            self.headings.sort(key=lambda heading: heading.left)
            self.last_heading = row
            return True
        figures = [figure for figure in row.numbers if figure.alone and figure.may_be_money]
        if len(figures) < 2:
            return False
        self._add_blank_headings(row, figures)
        cells = self._cells(figures)
        if len(cells) < len(figures) or any(overlap(*c) < -HEADING_GAP for c in cells.items()):
            if len(row.phrases) != len(self.headings):
                return False
            # Headings on the left and numbers on the right of wide columns, so go by their order.
            paired = zip(self.headings, row.phrases, strict=True)
            cells = {h: figure for h, p in paired for figure in p.figures if figure in figures}
        values = {heading: figure.value(mark) for heading, figure in cells.items()}
        taken = _GridRow(row, cells, values, mark)
        rates = taken.rates([]) if "tax" in self.tags else []
        is_taxed = any(not rate or base_and_tax(figures, rate, mark) for rate in rates)
        kind, largest = kind_of(taken.label), max(values.values())
        if kind in ("discount", "charge", "paid") and not is_taxed:
            return False  # A list, whose rows are named one by one.
        if kind == "charge" and any(largest in each.values.values() for each in self.rows):
            return False  # Not a tax on a charge, but a charge on what has been taxed.
        self.rows.append(taken)
        return True

    def _add_blank_headings(self, row: Row, figures: list[Figure]) -> None:
        """A sum with no heading must not keep the row of totals that it is in from being read."""
        if self.rows or not len(row.phrases) == len(figures) > len(self.headings):
            return
        nearest = {max(figures, key=partial(overlap, heading)) for heading in self.headings}
        if len(nearest) == len(self.headings) and all(f.looks_like_money for f in figures):
            self.headings += [Heading(f.left, f.right) for f in figures if f not in nearest]
            self.headings.sort(key=lambda heading: heading.left)

    def _cells(self, figures: list[Figure]) -> dict[Heading, Figure]:
        """From the right, as a figure often reaches further that way than its heading does."""
        cells, free = {}, self.headings
        for figure in reversed(figures):
            if heading := max(free, key=partial(overlap, figure), default=None):
                cells[heading], free = figure, free[: free.index(heading)]
        return cells

    def _goes_on(self, row: Row) -> bool:
        if self.rows or row.figures or self.last_heading.gap_to(row) > TIGHT:
            return False
        if len(row.phrases) == 1 and overlap(row.phrases[0], self.headings[0]) > 0:
            return False  # The name of the first row, which wraps.
        return all(len(phrase.words) <= LONGEST_HEADING // 2 for phrase in row.phrases)

    def entries(self) -> Iterator[Entry]:
        """One for each column of money, which stands for that column's sum."""
        filled = [h for h in self.headings if any(h in row.cells for row in self.rows)]
        rates, base, taxes = self._tax_columns(filled)
        by_rate = bool(rates) or any(row.rates([]) for row in self.rows)
        for heading in (each for each in filled if each not in rates):
            *parts, last = rows = [row for row in self.rows if heading in row.cells]
            total = total_of(row.values[heading] for row in rows)
            is_summed = bool(parts) and total == 2 * last.values[heading] and not last.rates(rates)
            if is_summed:
                rows, total = parts, last.values[heading]
            elif heading is base and len({row.values[heading] for row in rows}) == 1:
                total = last.values[heading]  # Two taxes on one base.
            kind = kind_of(heading.text)
            is_of_taxes = by_rate and "tax" in self.tags and last.cells[heading].looks_like_money
            if kind == "unknown" and is_of_taxes and not heading.tags:
                kind = "total"
            if heading in taxes or heading is base:
                kind = "total" if heading is base else "tax"
            # A column that only the first row fills is a total that stands beside the rates.
            is_for_all = len(rows) == 1 < len(self.rows) - is_summed and kind != "tax"
            yield Entry(
                *(last.row, last.cells[heading], total, heading.text, kind),
                tabular=True,
                by_rate=by_rate and not (is_for_all and heading is not base),
                derived=len(rows) > 1 and not is_summed,
                tax_rows=tuple(_tax_rows(heading, rows, rates, base)) if kind == "tax" else (),
                context=tags_of(last.label).union(() if taxes else self.tags - {"terms"}),
            )

    def _tax_columns(
        self, filled: list[Heading]
    ) -> tuple[list[Heading], Heading | None, list[Heading]]:
        """The columns of rates, of bases and of taxes: by arithmetic if it holds, else by name."""
        small = [h for h in filled if all(row.may_be_a_rate(h) for row in self.rows)]
        named = [heading for heading in small if _heads_rates(heading)]
        bases = sorted(filled, key=lambda h: ("taxable" not in h.tags, "net" not in h.tags))
        if "tax" in self.tags.union(*(tags_of(row.label) for row in self.rows)):
            for rates in [named] if named else [[], *([heading] for heading in small)]:
                others = [heading for heading in filled if heading not in rates]
                for base in (each for each in bases if each not in rates):
                    if taxes := [h for h in others if self._is_tax(h, base, rates)]:
                        return rates, base, taxes
        printed = next((h for h in bases if h.tags & {"taxable", "net"} and h not in named), None)
        # Beside a base and a rate, and under no other name, "Amount" is the tax.
        is_named = any(kind_of(h.text) == "tax" for h in filled if h not in named)
        is_vague = printed and "tax" in self.tags and not is_named
        return named, printed, [h for h in filled if is_vague and h.tags == {"amount"}][:1]

    def _is_tax(self, column: Heading, base: Heading, rates: list[Heading]) -> bool:
        kind = kind_of(column.text)
        if kind != "tax" and has_unknown_words(column.text) and rates_in(column.text):
            return False  # A charge may have a rate too.
        return kind in ("tax", "total", "unknown") and any(
            is_tax_on(row.values[base], rate, row.values[column])
            for row in self.rows
            if column in row.values and base in row.values
            for rate in row.rates(rates) + rates_in(column.text)
        )


def _tax_rows(
    column: Heading, rows: list[_GridRow], rates: list[Heading], bases: Heading | None
) -> Iterator[TaxRow]:
    own = rates_in(column.text)
    for row in rows:
        amount, base = row.values[column], row.values.get(bases) if bases else None
        if own:
            base = _base_of_rated_column(column, own, row, bases)
        printed = own or row.rates(rates)
        fitting = (rate for rate in printed if base and is_tax_on(base, rate, amount))
        is_total = "total" in column.tags and len(row.cells) > len(rates) + 3
        if (rate := next(fitting, None if is_total else max(printed, default=None))) is not None:
            yield TaxRow(f"{column.text} {row.label}", rate, base, amount, row.row)


def _base_of_rated_column(
    column: Heading, own: list[Decimal], row: _GridRow, bases: Heading | None
) -> Decimal | None:
    """Among totals that stand side by side, the net sum need not be this tax's base."""
    in_heading = figures_in(column.words, join_groups=True)  # As in "VAT 20% on 150.00".
    if stated := [each for each in in_heading if each.looks_like_money and not each.percent]:
        return stated[-1].value(row.mark)
    if bases is None or "taxable" not in bases.tags or (base := row.values.get(bases)) is None:
        return None
    if its_rates := rates_in(bases.text):
        return base if its_rates == own else None
    is_only = sum(bool(rates_in(heading.text)) for heading in row.cells) == 1
    return base if is_only or is_tax_on(base, own[0], row.values[column]) else None


def grid_headed_by(row: Row) -> Grid | None:
    short = [phrase for phrase in row.phrases if len(phrase.words) <= LONGEST_HEADING]
    if not row.is_wordy or any(figure.label.endswith(":") for figure in row.numbers):
        return None
    if sum(kind_of(phrase.text) != "unknown" for phrase in short) < 2:
        return None
    headings = []
    named = [p for p in row.phrases if p in short or p.left > short[0].left]
    for phrase in named:  # Long words that nearly touch, each with a meaning, are two headings.
        apart = all(len(word.text) > 8 and kind_of(word.text) != "unknown" for word in phrase.words)
        for words in [[word] for word in phrase.words] if apart else [phrase.words]:
            headings.append(Heading(words[0].left, words[-1].right, list(words)))
    return Grid(headings, row)


def beside_each_other(row: Row, grid: Grid | None) -> list[Row]:
    """The row, or its two parts if a grid stands on its left and a list of totals on its right."""
    at = len(row.phrases) - 1
    while at > 0 and not _is_a_label(row.phrases[at]):
        at -= 1
    if at < 2 or not any(phrase.figures for phrase in row.phrases[at:]):
        return [row]
    left, right = part_of(row, row.phrases[:at]), part_of(row, row.phrases[at:])
    if not any(figure.alone or not figure.is_bracketed for figure in right.numbers):
        return [row]
    is_clear = grid and all(heading.right < row.phrases[at].left for heading in grid.headings)
    return [left, right] if is_clear or grid_headed_by(left) else [row]


def _is_a_label(phrase: Phrase) -> bool:
    """It may begin with a rate, as "19% VAT" does."""
    is_text = phrase.is_text or phrase.figures[0].percent
    return is_text and kind_of(phrase.text) != "unknown"


def _heads_rates(heading: Heading) -> bool:
    is_per_cent = "%" in heading.text and rate_in(heading.text) is None
    return is_per_cent or heading.tags - {"tax"} == {"price"}
