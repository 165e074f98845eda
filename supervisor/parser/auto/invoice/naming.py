"""Gives each line its text: the rows that belong to it, its description and its seller's code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..currencies import denoted_by
from ..words import Word
from .columns import Column
from .headers import MAYBE, fitness
from .items import Item, Layout
from .rows import Row, overlap, text_of
from .vocabulary import tags_of

# Gaps between rows, in lines.
WRAPPED = 0.75  # Up to here, text can be one paragraph.
DETACHED = 1.6  # From here, text is no longer the item's.
MAX_ROWS = 30
MAX_TITLES = 4

_GTIN = re.compile(r"\d{12,15}\.?|\(?(?:GTIN|GLN|EAN)\)?:?")


@dataclass(frozen=True)
class Naming:
    sku: str | None
    titles: tuple[str, ...]
    description: str | None
    text: str
    words: list[Word]


def find_blocks(rows: Sequence[Row], lines: Sequence[Item], stops: set[Row]) -> list[list[Row]]:
    """The rows of each of one table's lines. `stops` are rows that no line's text runs past."""
    index = {row: at for at, row in enumerate(rows)}
    anchors = [index[line.row] for line in lines]
    starts = [_start(rows, previous, at, stops) for previous, at in pairwise([-1, *anchors])]
    blocks = []
    for start, at, limit in zip(starts, anchors, [*starts[1:], len(rows)], strict=False):
        end = at + 1
        while (
            end < min(limit, at + MAX_ROWS)
            and rows[end] not in stops
            and rows[end - 1].gap_to(rows[end]) < DETACHED
        ):
            end += 1
        blocks.append(list(rows[start:end]))
    return blocks


def _start(rows: Sequence[Row], previous: int, at: int, stops: set[Row]) -> int:
    """Text above the figures is theirs if it is clearly nearer to them than to the line before."""
    gaps = {
        i: rows[i - 1].gap_to(rows[i]) for i in range(max(previous + 1, at - MAX_ROWS, 1), at + 1)
    }
    widest = max(gaps.values(), default=0) if previous >= 0 else float("inf")
    start = at
    while (
        start - 1 > previous
        and start in gaps
        and rows[start - 1] not in stops
        and gaps[start] < min(WRAPPED, widest - 0.15)
    ):
        start -= 1
    has_own_text = any(phrase.is_text and len(phrase.text) > 8 for phrase in rows[at].phrases)
    if previous < 0 and has_own_text and start < at:
        # Above the first line there may be a title. A centred text goes on below as well.
        below = (
            at + 1 < len(rows)
            and not rows[at + 1].numbers
            and rows[at].gap_to(rows[at + 1]) < WRAPPED
        )
        return start if below or gaps[at] < 0.35 else at
    return start


def name(line: Item, block: Sequence[Row]) -> Naming:
    layout = line.layout
    read = {id(word) for figure in line.figures.values() for word in figure.words}
    zones = _zones(layout)
    cells: dict[Column, list[list[Word]]] = {column: [] for _, column in zones}
    wordy = _description_columns(layout)
    for row in block:
        found: dict[Column, list[Word]] = {}
        for phrase in row.phrases:
            column = None
            for word in phrase.words:
                if column not in wordy:  # A description may run on under the next column.
                    column = next(
                        (c for left, c in reversed(zones) if left <= word.left + 1), zones[0][1]
                    )
                    if (
                        phrase.is_text
                        and row is not line.row
                        and column.figures
                        and not column.tags & {"sku", "gtin"}
                        and wordy
                        and overlap(phrase, wordy[0]) > 0
                    ):
                        column = wordy[0]
                if id(word) not in read and column:
                    found.setdefault(column, []).append(word)
        for column, words in found.items():
            cells[column].append(words)

    sku = _labelled_code(cells) or _code_in_column(cells, layout, wordy)
    described = [text_of(words) for column in wordy for words in cells[column]]
    if sku and described and described[0] == sku and len(described) > 1:
        described.pop(0)
    described = [text for text in described if not denoted_by(text)]
    titles = tuple(
        " ".join(described[:count]) for count in range(1, min(len(described), MAX_TITLES) + 1)
    )
    numeric = (layout.qty, layout.price, layout.amount)
    others = [
        c
        for c in cells
        if c not in numeric
        and not {"position", "tax", "discount", "base"} & fitness(c.tags).keys()
        or c in wordy
    ]
    others = [
        c
        for c in others
        if c in wordy
        or not c.figures
        or c.tags
        or all(len(f.digits) > 3 and f.digits.isdigit() for f in c.figures)
    ]
    text = " ".join(text_of(words) for column in others for words in cells[column])
    words = [word for row in block for word in row.words]
    return Naming(sku, titles, " ".join(described) or None, text, words)


def _zones(layout: Layout) -> list[tuple[float, Column]]:
    """Where each column begins."""
    zones: list[tuple[float, Column]] = []
    edge = float("-inf")
    for column in sorted(layout.columns, key=lambda c: (c.heading or c).left):
        heading = column.heading or column
        zones.append(
            (min(column.left, heading.left) if column.left >= edge else heading.left, column)
        )
        edge = heading.right
    return zones


def _description_columns(layout: Layout) -> list[Column]:
    free = [c for c in layout.columns if c not in (layout.qty, layout.price, layout.amount)]
    unnumbered = [
        c
        for c in free
        if max(fitness(c.tags).values(), default=0) <= MAYBE or not c.figures and c.support
    ]
    named = [c for c in unnumbered if "description" in c.tags]
    items = [
        c
        for c in unnumbered
        if "item" in c.tags and not c.tags & {"sku", "description"} and not c.figures and c.support
    ]
    if named or items:
        return sorted(named + items, key=lambda column: column.left)
    rest = [c for c in unnumbered if not c.figures and "sku" not in c.tags]
    return [max(rest, key=lambda column: column.right - column.left)] if rest else []


def _is_code(text: str) -> bool:
    return len(text) <= 40 and (any(map(str.isdigit, text)) or (text.isupper() and " " not in text))


def _labelled_code(cells: dict[Column, list[list[Word]]]) -> str | None:
    """Such as "SKU: A-1". The code may have wrapped to the next row."""
    found = []
    for rows in cells.values():
        for words, following in zip(rows, [*rows[1:], []], strict=False):
            for at, word in enumerate(words[:4]):
                label = text_of(words[: at + 1]).lstrip("([")
                tags = tags_of(label)
                code = next(iter([*words[at + 1 :], *following]), None)
                if (
                    word.text[-1] in ":#"
                    and code
                    and "sku" in tags
                    and not tags & {"buyer", "gtin", "tax"}
                    and _is_code(code.text)
                ):
                    found.append(("seller" not in tags, code.text.rstrip(",;)]")))
                    break
    return min(found, key=lambda each: each[0])[1] if found else None


def _code_in_column(
    cells: dict[Column, list[list[Word]]], layout: Layout, wordy: list[Column]
) -> str | None:
    def rank(column: Column) -> tuple[bool, bool, bool]:
        return "sku" not in column.tags, "seller" not in column.tags, "buyer" in column.tags

    for column in sorted(cells, key=rank):
        tags, rows = column.tags, cells[column]
        names_items = (
            "item" in tags
            and "description" not in tags
            and any("description" in c.tags for c in wordy)
        )
        if (
            not ("sku" in tags or names_items)
            or not rows
            or "tax" in tags
            or (tags & {"buyer", "gtin"} and not tags & {"seller"})
        ):
            continue
        texts = [
            text_of(
                words[1:]
                if "position" in tags
                and len(words) > 1
                and words[0].text.rstrip(".").isdigit()
                and len(words[0].text) < 5
                and at == 0
                else words
            )
            for at, words in enumerate(rows)
        ]
        if len(texts) > 1 and texts[0][-1] in "-/_":
            texts[:2] = [texts[0] + texts[1]]
        if "buyer" in tags and column.heading:  # Stacked codes, in the order of their headings.
            codes = [
                text
                for text in texts
                if _is_code(text) and not _GTIN.fullmatch(text) and " " not in text
            ]
            words = [tags_of(word) for word in column.heading.text.split()]
            order = [tag for each in words for tag in ("seller", "buyer") if tag in each]
            if codes:
                return codes[-1] if order[0] == "buyer" else codes[0]
        elif column in wordy:
            if _is_code(texts[0]) and " " not in texts[0] and (len(texts) > 1 or len(wordy) > 1):
                return texts[0]
        elif (
            any(map(str.isalnum, texts[0]))
            and ":" not in texts[0]
            and not (names_items and len(texts[0]) < 3)
        ):
            return texts[0]
    return None
