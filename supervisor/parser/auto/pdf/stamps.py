"""Stamps and watermarks: text that is slanted, or that lies in large letters across other text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ...model import Box
from ..words import Stamp, split_between
from .glyphs import Run, SlantedGlyph
from .ink import leaves_a_mark
from .sheets import Sheet
from .spelling import ASCENT, DESCENT, WORD_GAP, spell

SMALLEST_SIZE = 6  # Points.
MOST_TEXTS = 4  # Of a page, the largest. Each costs a drawing of the page.
LONGEST_TEXT = 60
# In ems.
SAME_LINE = 0.3
WIDEST_GAP = 1.5
CAPITALS = 0.7
# In times the size of the page's usual text.
LARGE, HUGE = 1.8, 4


@dataclass(frozen=True)
class _Line:
    stamp: Stamp
    sources: frozenset[int]


def slanted_stamps(sheet: Sheet, glyphs: list[SlantedGlyph]) -> list[Stamp]:
    """The slanted lines that show. A text that is repeated across the page is given once."""
    by_text = defaultdict(list)
    for line in sorted(_lines(glyphs), key=lambda line: -line.stamp.size):
        if len(line.stamp.text) > 2 and any(map(str.isalpha, line.stamp.text)):
            by_text[line.stamp.text].append(line)
    groups = list(by_text.values())[:MOST_TEXTS]
    sources = [{source for line in lines for source in line.sources} for lines in groups]
    boxes = [[line.stamp.box for line in lines] for lines in groups]
    shown = leaves_a_mark(sheet, list(zip(sources, boxes, strict=True)))
    return [lines[at].stamp for lines, at in zip(groups, shown, strict=True) if at is not None]


def named_stamps(sheet: Sheet) -> Iterator[Stamp]:
    """The stamp annotations that are on the page, with their names for their texts."""
    c, s, x0, y0 = sheet.axes()
    for stamp in sheet.named_stamps:
        box = _around((c * x + s * y - x0, s * x - c * y - y0) for x, y in stamp.corners)
        width = min(box[2], sheet.width) - max(box[0], 0)
        height = min(box[3], sheet.height) - max(box[1], 0)
        if min(width, height) >= SMALLEST_SIZE:
            yield Stamp(stamp.name, min(width, height), box)


def without_watermarks(runs: list[Run]) -> tuple[list[Run], list[Stamp]]:
    """The runs that belong to rows, and the upright watermarks, which would break those rows."""
    if not runs:
        return runs, []
    usual = median([run.size for run in runs])
    large = [run for run in runs if run.size >= LARGE * usual]
    if not large:
        return runs, []
    small = [run for run in runs if run.size < LARGE * usual]
    lines = defaultdict(list)
    for run in large:
        lines[round(run.baseline), round(run.size)].append(run)
    largest = sorted(lines.values(), key=lambda line: -line[0].size)[: 5 * MOST_TEXTS]
    marks = [line for line in largest if _is_watermark(line, small, usual)]
    taken = {run for line in marks for run in line}
    return [run for run in runs if run not in taken], [*filter(None, map(_upright, marks))]


def _is_watermark(line: list[Run], small: list[Run], usual: float) -> bool:
    text = "".join(run.text for run in line)
    # A large figure is an amount, which must never drop out of the account.
    if sum(map(str.isalpha, text)) < 3 or any(map(str.isdigit, text)):
        return False
    size, baseline = line[0].size, line[0].baseline
    level = [
        run for run in small if baseline - CAPITALS * size < run.baseline - run.size / 3 < baseline
    ]
    left, right = min(run.left for run in line), max(run.right for run in line)
    if any(run.left < right - usual and left + usual < run.right for run in level):
        return True
    # It may fall between two columns, where a title does not stand.
    is_between = any(run.right <= left for run in level) and any(run.left >= right for run in level)
    return is_between and size >= HUGE * usual


def _upright(line: list[Run]) -> Stamp | None:
    words = sorted(spell(line), key=lambda word: word.left)
    if not words:
        return None
    box = _around([(words[0].left, words[0].top), (words[-1].right, words[0].bottom)])
    return Stamp(" ".join(word.text for word in words), words[0].size, box)


def _lines(glyphs: list[SlantedGlyph]) -> Iterator[_Line]:
    """Glyphs of one size and direction that follow each other, however they were drawn."""
    alike = defaultdict(list)
    for glyph in glyphs:
        if glyph.size >= SMALLEST_SIZE and math.isfinite(glyph.x + glyph.y + glyph.size):
            alike[round(math.degrees(glyph.angle)) % 360, round(glyph.size)].append(glyph)
    for group in alike.values():
        yield from _lines_in_one_direction(group)


def _lines_in_one_direction(glyphs: list[SlantedGlyph]) -> Iterator[_Line]:
    cos, sin, size = math.cos(glyphs[0].angle), math.sin(glyphs[0].angle), glyphs[0].size

    def across(glyph: SlantedGlyph) -> float:
        return glyph.y * cos - glyph.x * sin

    downwards = sorted(glyphs, key=across)
    for line in split_between(downwards, lambda a, b: across(b) - across(a) > SAME_LINE * size):
        along = [(glyph.x * cos + glyph.y * sin, glyph) for glyph in line]
        yield from map(_line, _pieces(sorted(along, key=lambda each: each[0]), size))


def _pieces(
    along: list[tuple[float, SlantedGlyph]], size: float
) -> Iterator[list[tuple[float, SlantedGlyph]]]:
    """Each stretch of a line, as its glyphs with the gap before each in ems."""
    piece = [(0.0, along[0][1])]
    for (start, before), (next_start, glyph) in pairwise(along):
        gap = (next_start - start - before.advance) / size
        if gap > WIDEST_GAP:
            yield piece
            piece = [(0.0, glyph)]
        elif glyph.text != before.text or next_start - start > 0.1 * size:  # Else drawn twice.
            piece.append((gap, glyph))
    yield piece


def _line(piece: list[tuple[float, SlantedGlyph]]) -> _Line:
    tracking = median([gap for gap, _ in piece[1:]] or [0])
    text = "".join(" " * (gap > tracking + WORD_GAP) + glyph.text for gap, glyph in piece)
    first, last = piece[0][1], piece[-1][1]
    cos, sin = math.cos(first.angle), math.sin(first.angle)
    ends = (first.x, first.y), (last.x + last.advance * cos, last.y + last.advance * sin)
    rises = ASCENT * first.size, -DESCENT * first.size
    box = _around((x + rise * sin, y - rise * cos) for x, y in ends for rise in rises)
    stamp = Stamp(text.strip()[:LONGEST_TEXT], first.size, box)
    return _Line(stamp, frozenset(glyph.source for _, glyph in piece))


def _around(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return round(min(xs), 1), round(min(ys), 1), round(max(xs), 1), round(max(ys), 1)
