"""Finds the entries in the rows that are not lines, by the labels beside them or above them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise

from ..bill.arithmetic import HUNDRED, rounds_to
from ..currencies import denoted_by
from ..numbers import Mark
from .entries import Entry, Kind, TaxRow, base_and_tax, kind_of, rates_in
from .figures import Figure
from .grids import Grid, beside_each_other, grid_headed_by
from .layout import Layout, figure_in
from .rows import Phrase, Row, overlap, text_of
from .vocabulary import Tags, tags_of, words_for

LABEL_GAP = 1.5  # The most lines of space between a label and the figure under it.
SENTENCE = 5  # More words than this may run on in the next row.
HEADING_ROWS = 4  # How far above a row of totals its headings may stand.


def read_entries(rows: Sequence[Row], skip: set[Row], layout: Layout, mark: Mark) -> list[Entry]:
    """In reading order. A grid's entries stand where the grid begins."""
    found: list[Entry | Grid] = []
    grid, seen_at = None, 0
    for at, whole in enumerate(rows):
        if whole in skip or at - seen_at > HEADING_ROWS + 1:
            grid = None
        if whole in skip:
            continue
        parts = beside_each_other(whole, grid)
        for row in parts:
            if grid and row is parts[0] and grid.take(row, mark):
                seen_at = at
                found += [grid] if len(grid.rows) == 1 else []
            elif grid and not row.figures and len(row.phrases) == 1:
                seen_at += 1  # A cell's text may wrap over many rows.
            elif headed := grid_headed_by(row):
                grid, seen_at = headed, at
            elif row.figures:
                labelled = list(_labelled(row, rows[max(at - 1, 0) : at + 2], layout, mark))
                if grid and not grid.rows and at == seen_at + 1:
                    labelled = _with_largest_as_total(row, grid, labelled, mark)
                found += labelled
                if grid and grid.rows and any(_is_under(grid, each) for each in labelled):
                    grid = None
    entries = (e for each in found for e in (each.entries() if isinstance(each, Grid) else [each]))
    return [entry for entry in entries if not entry.is_part_of_a_date]


def _with_largest_as_total(row: Row, grid: Grid, read: list[Entry], mark: Mark) -> list[Entry]:
    """Totals that could not be put under their headings must not be passed over in silence."""
    sums = [figure for figure in row.numbers if figure.alone and figure.looks_like_money]
    if not len(sums) == len(row.phrases) > 2:
        return read
    figure = max(sums, key=lambda each: abs(each.value(mark)))
    if any(entry.figure is figure and entry.kind != "unknown" for entry in read):
        return read
    label = max(grid.headings, key=lambda heading: overlap(heading, figure)).text
    total = Entry(row, figure, figure.value(mark), label, "total", tabular=True)
    return [*(entry for entry in read if entry.figure is not figure), total]


def _is_under(grid: Grid, entry: Entry) -> bool:
    return entry.row.words[-1].left < grid.headings[-1].right + entry.row.size


@dataclass
class _Group:
    """A label, and the figures that follow it in its row."""

    phrases: list[Phrase] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    @property
    def label(self) -> str:
        return " ".join(self.texts)


def _can_end_a_label(figure: Figure, phrase: Phrase) -> bool:
    is_set_apart = figure.alone or figure.trailing or figure.label.endswith(":")
    opens_with_currency = bool(figure.currency) and figure.words[0] is phrase.words[0]
    return figure.may_be_money and (is_set_apart or opens_with_currency)


def _pieces(phrase: Phrase) -> list[tuple[str, list[Figure]]]:
    """The phrase's figures that can end a label, each with the words that lead up to it."""
    figures = [figure for figure in phrase.figures if _can_end_a_label(figure, phrase)]
    if not figures:
        return [(phrase.text, [])]
    if len(figures) == 1 and (figures[0].alone or figures[0].trailing or figures[0].label):
        rest = text_of(word for word in phrase.words if word not in figures[0].words)
        return [(_with_unit(rest, figures[0]), figures)]
    edges = [float("-inf"), *(figure.right for figure in figures)]
    return [
        (_with_unit(text_of(w for w in phrase.words if edge < w.right <= f.left), f), [f])
        for edge, f in zip(edges, figures, strict=False)
    ]


def _with_unit(label: str, figure: Figure) -> str:
    """In "includes 20.00 VAT", the label ends behind the figure."""
    return f"{label} {figure.unit}" if label and "tax" in tags_of(figure.unit) else label


def _groups(row: Row) -> list[_Group]:
    groups = [_Group()]
    for phrase in row.phrases:
        for text, held in _pieces(phrase):
            last, kind = groups[-1], kind_of(groups[-1].label)
            # "19 % VAT" after a discount's name says how that is taxed, and begins nothing new.
            is_its_rate = last.figures and phrase.figures and phrase.figures[0].percent
            follows_an_adjustment = kind in ("discount", "charge") and not held
            qualifies = follows_an_adjustment and (is_its_rate or kind_of(text) == "tax")
            complete = last.figures or kind in ("other", "unknown") or len(last.label.split()) > 4
            is_text = phrase.is_text and any(map(str.isalpha, text)) and not denoted_by(text)
            follows_a_note = is_text and (
                (kind == "other" and not last.figures)
                or (len(text) > 6 and not held and any(f.alone for f in last.figures))
            )
            if (kind_of(text) != "unknown" and complete and not qualifies) or follows_a_note:
                groups.append(last := _Group())
            if text and not qualifies:
                last.phrases.append(phrase)
                last.texts.append(text)
            last.figures += held
    return groups


def _labelled(row: Row, around: Sequence[Row], layout: Layout, mark: Mark) -> Iterator[Entry]:
    groups = _groups(row)
    for group in groups:
        if group.figures:
            yield from _of_group(group, row, around, layout, mark)
        elif bare := _bare_rate(group, row, mark):
            yield bare
    held = {figure for group in groups for figure in group.figures}
    for phrase in row.phrases:
        for figure in phrase.figures:  # A sentence, too, may ask for a sum.
            if figure not in held and figure.looks_like_money and not figure.percent:
                label = text_of(word for word in phrase.words if word not in figure.words)
                if (kind := kind_of(label)) in ("total", "paid", "unknown"):
                    kind, context = kind if kind == "total" else "unknown", _context(phrase, around)
                    yield Entry(row, figure, figure.value(mark), label, kind, context=context)


def _bare_rate(group: _Group, row: Row, mark: Mark) -> Entry | None:
    """Such as "Sales tax 3%", whose amount is left for the reader to work out."""
    rates = [figure for phrase in group.phrases for figure in phrase.figures if figure.percent]
    kind = kind_of(group.label)
    if len(rates) == 1 and kind in ("tax", "discount") and len(group.label.split()) <= 5:
        return Entry(row, rates[0], abs(rates[0].value(mark)), group.label, kind, derived=True)
    return None


def _of_group(
    group: _Group, row: Row, around: Sequence[Row], layout: Layout, mark: Mark
) -> Iterator[Entry]:
    in_column = [figure for figure in group.figures if layout.amount.holds(figure)]
    moneys = [figure for figure in group.figures if figure.looks_like_money]
    figure = (in_column or moneys or group.figures)[-1]
    label, phrases = group.label, group.phrases
    if not any(map(str.isalpha, label)) or denoted_by(label):
        phrases = _label_nearby(row, around, figure)
        label = " ".join([label, *(phrase.text for phrase in phrases)]).strip()
    elif kind_of(label) in ("unknown", "other") and (above := _total_above(row, around, figure)):
        label, phrases = above.text, [above]  # As on a payment slip, beside the invoice's number.
    kind = kind_of(label)
    if kind == "other" and in_column and "subtotal" in tags_of(label):
        kind = "total"  # A section may be named for anything, such as working hours.
    if not figure.looks_like_money:
        is_a_short_total = kind == "total" and len(label.split()) < 3
        is_a_stray = kind in ("unknown", "other") and not in_column
        if is_a_stray or not (figure.alone or is_a_short_total):
            return
    middle = (layout.columns[0].left + layout.left) / 2
    entry = Entry(
        *(row, figure, figure.value(mark), label, kind),
        in_column=figure in in_column and (figure.alone or not figure.label),
        like_an_item=not phrases or (phrases[0].left < middle and phrases[0].right < layout.left),
        priced=_has_a_price(row, figure, layout, mark),
        context=_context(phrases[-1], around) if phrases and not figure.alone else frozenset(),
    )
    if _is_about_tax(entry, moneys, layout, mark):
        yield from _tax_with_its_base(entry, group, layout, mark)
        return
    if kind in ("charge", "discount"):
        entry = replace(entry, share=_share(row, figure, mark))
    if kind == "total" and entry.rate is not None and "gross" in entry.tags:
        rate = replace(figure, percent=True)
        yield replace(entry, kind="tax", value=entry.rate, figure=rate, derived=True)
    siblings = []
    for other in moneys if kind == "total" and figure.alone else ():
        if other is not figure and other.alone and not _is_a_rate(other, layout):
            # A row of sums under the table's columns. The one on the right is with tax.
            is_money = _is_under_taxes(other, layout) or other.left > figure.left
            its_kind: Kind = "total" if is_money else "other"
            siblings.append(Entry(row, other, other.value(mark), label, its_kind, tabular=True))
    yield from sorted([entry, *siblings], key=lambda each: each.figure.left < figure.left)


def _share(row: Row, amount: Figure, mark: Mark) -> tuple[Decimal, Decimal] | None:
    """A rate and its base, with no more between them than a word such as "on"."""
    for rate, base in pairwise(row.figures):
        is_a_sum = base.looks_like_money and not base.percent and base.right < amount.left
        between = text_of(w for w in row.words if rate.words[0].right < w.left < base.left)
        if rate.percent and is_a_sum and between.strip("% ").casefold() in words_for("of_a_base"):
            return abs(rate.value(mark)), base.value(mark)
    return None


def _is_under_taxes(figure: Figure, layout: Layout) -> bool:
    return any(column.holds(figure) for column in layout.of_role("tax"))


def _is_a_rate(figure: Figure, layout: Layout) -> bool:
    return any(column.holds_rates and column.holds(figure) for column in layout.of_role("tax"))


def _is_about_tax(entry: Entry, moneys: list[Figure], layout: Layout, mark: Mark) -> bool:
    """By its label, or as a rate, a base and a tax that hold."""
    if entry.kind == "tax":
        return True
    pair = base_and_tax(moneys, entry.rate, mark)
    says_tax = "tax" in entry.tags or (pair and _is_under_taxes(pair[1], layout))
    return bool(pair and says_tax and entry.kind in ("total", "unknown"))


def _tax_with_its_base(entry: Entry, group: _Group, layout: Layout, mark: Mark) -> Iterator[Entry]:
    """A tax may stand beside its base, and perhaps beside the sum of the two."""
    printed = dict.fromkeys([f for phrase in group.phrases for f in phrase.figures] + group.figures)
    moneys = [f for f in printed if not f.percent and (f.looks_like_money or f.alone)]
    held = [f for f in moneys if f in group.figures]
    rivals = [f for f in held if f is entry.figure or f.alone or not f.is_bracketed]
    rates = rates_in(entry.label)
    rate = next((each for each in rates if base_and_tax(moneys, each, mark)), entry.rate)
    base = None
    if pair := base_and_tax(moneys, rate, mark):
        base, tax = pair
    else:
        tax = min(rivals[-2:] or [entry.figure], key=lambda each: abs(each.value(mark)))
        others = [f for f in moneys if f is not tax and abs(f.value(mark)) > abs(tax.value(mark))]
        can_have_a_base = rate is not None and (tax.value(mark) or not rate)
        if can_have_a_base and others and _same_currency(others[0], tax):
            base = others[0]
    value = tax.value(mark)
    taxed = base.value(mark) if base else None
    # A tax of zero has no sign to give. But brackets around a base need not mean a minus.
    if base and taxed and (value or base.is_bracketed):
        taxed = taxed.copy_sign(value)
    if base and taxed:
        yield Entry(entry.row, base, taxed, entry.label, "total", by_rate=True)
    rows = () if rate is None else (TaxRow(entry.label, rate, taxed, value, entry.row),)
    in_column = tax.alone and layout.amount.holds(tax)
    yield replace(
        entry, figure=tax, value=value, kind="tax", in_column=in_column, priced=False, tax_rows=rows
    )
    for gross in (f for f in rivals if base and f.left > tax.left and f is not base and f.alone):
        yield Entry(entry.row, gross, gross.value(mark), entry.label, "total", by_rate=True)


def _same_currency(one: Figure, other: Figure) -> bool:
    return not (one.currency and other.currency) or one.currency == other.currency


def _context(phrase: Phrase, around: Sequence[Row]) -> Tags:
    """What the sentence that a phrase is part of speaks of. It may begin above and end below."""
    tags, top = phrase.tags, phrase.words[0].top
    for other in (p for row in around for p in row.phrases if len(phrase.words) > SENTENCE):
        first = other if other.words[0].top < top else phrase
        goes_on = overlap(other, phrase) > 0 and first.text[-1] not in ".!"
        if len(other.words) > SENTENCE and goes_on:
            tags |= other.tags
    return tags


def _has_a_price(row: Row, amount: Figure, layout: Layout, mark: Mark) -> bool:
    """A figure in the prices' column is none if the amount is a printed share of it."""
    price = figure_in(row, layout.price, [amount])
    if price is None or not price.alone:
        return False
    shares = (price.value(mark) * rate.value(mark) for rate in row.figures if rate.percent)
    return not any(rounds_to(abs(share) / HUNDRED, abs(amount.value(mark))) for share in shares)


def _total_above(row: Row, around: Sequence[Row], figure: Figure) -> Phrase | None:
    above = around[0]
    if not (figure.alone and figure.looks_like_money and 0 <= above.gap_to(row) < LABEL_GAP):
        return None
    bare = (p for p in above.phrases[-1:] if not p.figures and overlap(p, figure) > 0)
    return next((phrase for phrase in bare if kind_of(phrase.text) == "total"), None)


def _label_nearby(row: Row, around: Sequence[Row], figure: Figure) -> list[Phrase]:
    """A label that wraps around its figure's row, or that stands above the figure."""
    beside, above = [], []
    for other in (each for each in around if each.cite != row.cite and each.is_wordy):
        is_above = other.top < row.top
        gap = other.gap_to(row) if is_above else row.gap_to(other)
        if gap < 0:
            beside += [phrase for phrase in other.phrases if phrase.right <= figure.left][-1:]
        if is_above and gap < LABEL_GAP:
            above += [phrase for phrase in other.phrases if overlap(phrase, figure) > 0]
    return beside or [phrase for phrase in above if kind_of(phrase.text) != "unknown"][:1]
