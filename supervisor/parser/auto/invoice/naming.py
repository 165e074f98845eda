"""Finds a line's description and its seller's code in the rows that belong to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ..currencies import denoted_by
from ..words import Word
from .columns import Column
from .entries import is_currency_word
from .headers import MAYBE, surest_fit
from .layout import Item, Layout
from .rows import PHRASE_GAP, Phrase, Row, overlap, text_of
from .vocabulary import tags_of

MAX_TITLES = 4
LONGEST_UNIT = 11  # In letters.

Cells = dict[Column, list[list[Word]]]  # The words of each row, by column.
Zones = list[tuple[float, Column]]  # Where each column begins.

_DATE = re.compile(r"20\d\d-\d\d-\d\d|\d\d?[./-]\d\d?[./-]20\d\d")
_POSITION = re.compile(r"\d\d?(\.\d\d?)*\.?")
_LETTERS_AND_DIGITS = re.compile(r"(?=.*[A-Z])(?=.*\d\d)[A-Z\d-]{5,}")
_GTIN = re.compile(r"\d{12,15}\.?|\(?(?:GTIN|GLN|EAN)\)?:?")


@dataclass(frozen=True)
class Naming:
    sku: str | None
    titles: tuple[str, ...]
    description: str | None
    text: str
    unit: str | None


def name(line: Item, block: Sequence[Row]) -> Naming:
    layout = line.layout
    wordy = _description_columns(layout)
    cells = _cells(line, block, wordy)
    sku = _labelled_code(cells) or _code_in_column(cells, wordy)
    described = [text_of(words) for column in wordy for words in cells[column]]
    described = [text for text in described if not denoted_by(text)]
    if not described and not sku:
        described = _unplaced_text(line, block)
    if described[:1] == [sku] and described[1:]:
        described.pop(0)
    counts = range(1, min(len(described), MAX_TITLES) + 1)
    titles = tuple(" ".join(described[:count]) for count in counts)
    if titles and " - " in titles[0]:  # A name, and what is said about it.
        titles += (titles[0].partition(" - ")[0],)
    telling = [column for column in layout.others if column in wordy or _may_hold_codes(column)]
    text = " ".join(text_of(words) for column in telling for words in cells[column])
    shown = described if sku else _unnamed_codes(cells, wordy, layout) + described
    return Naming(sku, titles, " ".join(shown) or None, text, _unit(line, cells, wordy))


def _unplaced_text(line: Item, block: Sequence[Row]) -> list[str]:
    """Where headings ran together, so that no column is known to hold the names."""
    read = _words_read(line)
    phrases = ([phrase for phrase in row.phrases if phrase.is_text] for row in block)
    texts = ([text_of(w for w in p.words if w not in read) for p in each] for each in phrases)
    longest = (max(each, key=len) for each in texts if each)
    return [text for text in longest if sum(map(str.isalpha, text)) > 4]


def _words_read(line: Item) -> set[Word]:
    """Its figures and their unit, which are no part of its name."""
    figures = (word for figure in line.figures.values() for word in figure.words)
    return {*figures, *_unit_before_the_name(line)}


def _unit(line: Item, cells: Cells, wordy: list[Column]) -> str | None:
    """Behind the quantity, or in a column for it."""
    for column, rows in cells.items():
        is_for_units = column.tags and column.tags <= {"each", "unit"} and column not in wordy
        if is_for_units and rows and any(map(str.isalpha, text := text_of(rows[0]))):
            return text
    if glued := _unit_before_the_name(line):
        return text_of(glued)
    qty = line.figures.get("qty")
    return qty.unit if qty and qty.unit[:1].isalpha() and len(qty.unit) > 1 else None


def _unit_before_the_name(line: Item) -> list[Word]:
    """As in "3 kg Flour", where the quantity has a column and its unit has none."""
    qty, words = line.figures.get("qty"), line.row.words
    if qty is None or qty.unit or qty.words[-1] not in words[:-2]:
        return []
    at = words.index(qty.words[-1])
    unit, first = words[at + 1 : at + 3]
    is_small = len(unit.text.rstrip(".")) <= 4 and unit.text.islower()
    is_a_unit = is_small and not first.text[0].islower()
    return [unit] if is_a_unit and unit.left - qty.right < unit.size * PHRASE_GAP else []


def _unnamed_codes(cells: Cells, wordy: list[Column], layout: Layout) -> list[str]:
    """No heading says whose they are, so they are shown with the description and not as the SKU."""
    unnamed = [c for c in layout.others if c not in wordy and c.tags <= {"description", "item"}]
    texts = [text_of(cells[c][0]) for c in unnamed if cells[c] and c.left < layout.left]
    return [text for text in texts if len(text) > 3 and _is_code(text) and not _is_position(text)]


def _is_position(text: str) -> bool:
    return len(text) < 3 or bool(_POSITION.fullmatch(text))


@lru_cache(64)
def _may_hold_codes(column: Column) -> bool:
    if column.tags & {"sku", "gtin", "item"} or not column.figures:
        return True
    digits = [f.digits for f in sorted(column.figures, key=lambda figure: figure.words[0].top)]
    shortest = 4 if digits == sorted(digits) else 3  # Running numbers never go down.
    return column.tags <= {"position"} and all(len(each) >= shortest for each in digits)


def _cells(line: Item, block: Sequence[Row], wordy: list[Column]) -> Cells:
    zones = _widened(_zones(line.layout), block, wordy)
    read = _words_read(line).union(_dates_in_their_column(line))
    if (qty := line.figures.get("qty")) and len(qty.unit) > LONGEST_UNIT and qty.unit.islower():
        read.discard(qty.words[-1])  # The end of a name, which wraps close behind the quantity.
    cells: Cells = {column: [] for _, column in zones}
    for row in block:
        found: dict[Column, list[Word]] = {}
        for phrase in row.phrases:
            if read.issuperset(phrase.words) or (row is line.row and _is_a_stray(phrase, line)):
                continue
            column, is_wrapped_text = None, row is not line.row and phrase.is_text
            for word in phrase.words:
                if column is None or column not in wordy:  # A description may run on.
                    column = _column_at(word, zones)
                    is_a_note = is_wrapped_text and not _may_hold_codes(column)
                    if is_a_note and wordy and overlap(phrase, wordy[0]) > 0:
                        column = wordy[0]
                if word not in read:
                    found.setdefault(column, []).append(word)
        for column, words in found.items():
            cells[column].append(words)
    return cells


def _column_at(word: Word, zones: Zones) -> Column:
    return next((column for left, column in reversed(zones) if left <= word.left + 1), zones[0][1])


def _dates_in_their_column(line: Item) -> list[Word]:
    """They may stand so close to the name that they seem to be part of it."""
    headings = [c.heading for c in line.layout.others if c.heading and "other" in c.tags]
    if line.layout.amount.heading is None:
        return [p.words[0] for p in line.row.phrases if _DATE.fullmatch(p.words[0].text)]
    dates = (word for word in line.row.words if _DATE.fullmatch(word.text)) if headings else ()
    return [word for word in dates if any(overlap(word, heading) > 0 for heading in headings)]


def _is_a_stray(phrase: Phrase, line: Item) -> bool:
    """A sign at the far left of its cell, a date, or a word in place of a quantity."""
    qty = line.layout.qty
    stands_for_qty = line.qty is None and qty is not None and overlap(phrase, qty) > 0
    is_short = len(phrase.words) <= 2 and phrase.is_text
    return (
        is_currency_word(phrase.text)
        or bool(_DATE.fullmatch(phrase.text))
        or (is_short and stands_for_qty and phrase.text[0].islower())
    )


@lru_cache(4)
def _zones(layout: Layout) -> Zones:
    zones: Zones = []
    heading_edge = edge = float("-inf")
    for column in sorted(layout.columns, key=lambda column: (column.heading or column).left):
        heading = column.heading or column
        if not column.support:  # Its cells stand on other rows, and perhaps not under its heading.
            follows_figures = zones and zones[-1][1].figures
            left = min(heading.left, edge + 2) if follows_figures else heading.left - 3
        else:
            left = min(column.left, heading.left) if column.left >= heading_edge else heading.left
        zones.append((left, column))
        heading_edge = column.right if column.support else heading.right
        edge = max(heading.right, column.right)
    return zones


def _widened(zones: Zones, block: Sequence[Row], wordy: list[Column]) -> Zones:
    """Under a centred heading, a description may begin close behind the code in the cell before."""
    for at, ((start, codes), (end, names)) in enumerate(pairwise(zones), 1):
        if "sku" not in codes.tags or codes in wordy or names not in wordy:
            continue
        words = [word for row in block for word in row.words if start <= word.left + 1 < end]
        code = min(words, key=lambda word: word.left, default=None)
        if code and _is_code(code.text) and not code.text.endswith(":"):
            behind = [word for word in words if word.left > code.right]
            if any(word.text != word.text.upper() for word in behind):
                return [*zones[:at], (min(word.left for word in behind), names), *zones[at + 1 :]]
    return zones


@lru_cache(4)
def _description_columns(layout: Layout) -> list[Column]:
    texts = [column for column in layout.others if column.support and not column.figures]
    unnumbered = [c for c in layout.others if c in texts or surest_fit(c.tags) <= MAYBE]
    named = [c for c in unnumbered if "description" in c.tags]
    named += [  # Short names stop well before a heading that is centred over a wide column.
        text
        for text, heading in pairwise(layout.columns)
        if heading in named and not heading.support and not (text.heading or text.figures)
    ]
    items = [c for c in texts if "item" in c.tags and not c.tags & {"sku", "description"}]
    if named or items:
        return sorted(named + items, key=lambda column: column.left)
    rest = [c for c in unnumbered if not c.figures and "sku" not in c.tags]
    return [max(rest, key=lambda column: column.right - column.left)] if rest else []


def _is_code(text: str) -> bool:
    is_one_word = len(text) <= 40 and " " not in text and not _DATE.fullmatch(text)
    return is_one_word and (any(map(str.isdigit, text)) or text.isupper())


def _labelled_code(cells: Cells) -> str | None:
    """Such as "SKU: A-1". The code may have wrapped to the next row."""
    found = []
    for rows in cells.values():
        for words, following in zip(rows, [*rows[1:], []], strict=False):
            for at, word in enumerate(words[:4]):
                if word.text[-1] not in ":#":
                    continue
                tags = tags_of(text_of(words[: at + 1]).lstrip("(["))
                code = next(iter([*words[at + 1 :], *following]), None)
                is_a_label = "sku" in tags and not tags & {"buyer", "gtin", "tax"}
                if is_a_label and code and _is_code(code.text):
                    found.append(("seller" not in tags, code.text.rstrip(",;)]")))
                    break
    return min(found, key=lambda each: each[0])[1] if found else None


def _code_in_column(cells: Cells, wordy: list[Column]) -> str | None:
    has_description = any("description" in column.tags for column in wordy)
    for column in sorted(cells, key=lambda c: ("sku" not in c.tags, "seller" not in c.tags)):
        tags, texts = column.tags, list(map(text_of, cells[column]))
        is_beside_names = "item" in tags and "description" not in tags and has_description
        heads_codes = "sku" in tags or is_beside_names
        if tags == {"position"} and texts and not any("sku" in each.tags for each in cells):
            heads_codes = bool(_LETTERS_AND_DIGITS.fullmatch(texts[0].partition(" ")[0]))
        is_anothers = "tax" in tags or (tags & {"buyer", "gtin"} and "seller" not in tags)
        if not heads_codes or is_anothers or not texts:
            continue
        if "position" in tags:
            texts[0] = re.sub(r"^\d{1,4}\.? (?=.)", "", texts[0])
        if texts[1:] and texts[0][-1] in "-/_":
            texts[:2] = [texts[0] + texts[1]]
        if "buyer" in tags:
            code = _of_stacked_codes(texts, column)
        elif column in wordy:
            code = texts[0] if _is_code(texts[0]) and (texts[1:] or wordy[1:]) else None
        elif texts[1:] and not any(map(_is_code, texts[0].split())):
            code = None  # Wrapped text, which has strayed under this heading.
        else:
            code = _of_one_cell(texts[0], is_named="sku" in tags)
        if code:
            return code
    return None


def _of_one_cell(text: str, *, is_named: bool) -> str | None:
    first, _, rest = text.partition(" ")
    if rest != rest.upper() and _is_code(first):  # The description begins close to it.
        return first
    is_a_position = (not is_named or text.endswith(".")) and _is_position(text)
    is_blank = not any(map(str.isalnum, text))
    return None if is_a_position or is_blank or ":" in text or _DATE.fullmatch(text) else text


def _of_stacked_codes(texts: list[str], column: Column) -> str | None:
    """The seller's and the buyer's stand in the order of their headings."""
    codes = [text for text in texts if _is_code(text) and not _GTIN.fullmatch(text)]
    words = column.heading.text.split() if column.heading else []
    whose = [tag for word in words for tag in ("seller", "buyer") if tag in tags_of(word)]
    return None if not codes else codes[-1] if whose[:1] == ["buyer"] else codes[0]
