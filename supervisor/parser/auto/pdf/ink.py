"""Which text leaves a mark: the page is drawn with it and without it, and the two are compared.

That one test covers every way of hiding text. Strings that lie on each other are drawn in
separate pictures, so that none is credited with another's ink.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from operator import sub
from typing import Any

from pypdfium2 import raw

from ...model import Box
from .glyphs import Run, unchecked
from .sheets import PIXEL_BYTES, Sheet

SMALLEST_SIZE = 2.5  # Points. Anything less is a smudge.
LEAST_CONTRAST = 8  # Of 255, in one colour.
MOST_PIXELS = 2_000_000
MOST_LAYERS = 6
STAMP_SCALE = 0.5  # Pixels a point. Stamps are large, so a coarse picture shows them.
OVERLAP = 0.2  # Ems. Kerning and overhangs stay below it.

_page_object = unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
_form_object = unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
_kind = unchecked(raw.FPDFPageObj_GetType)
_set_active = unchecked(raw.FPDFPageObj_SetIsActive)
_render_mode = unchecked(raw.FPDFTextObj_GetTextRenderMode)
_is_embedded = unchecked(raw.FPDFFont_GetIsEmbedded)


@dataclass
class Contents:
    """What a page draws, in its forms too."""

    texts: set[int] = field(default_factory=set)
    image_area: float = 0


def contents_of(sheet: Sheet) -> Contents:
    contents, matrix = Contents(), raw.FS_MATRIX()
    page = sheet.page.raw
    pending = [(_page_object, page, raw.FPDFPage_CountObjects(page), 1.0)]
    while pending:
        get, parent, count, scale = pending.pop()
        for index in range(count):
            address = get(parent, index)
            kind = _kind(ctypes.c_void_p(address))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                contents.texts.add(address)
            elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
                item: Any = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
                raw.FPDFPageObj_GetMatrix(item, matrix)
                area = scale * abs(matrix.a * matrix.d - matrix.b * matrix.c)
                if kind == raw.FPDF_PAGEOBJ_IMAGE:
                    contents.image_area += area
                else:
                    pending.append((_form_object, item, raw.FPDFFormObj_CountObjects(item), area))
    return contents


def keep_visible(sheet: Sheet, runs: list[Run], texts: set[int]) -> tuple[list[Run], list[Run]]:
    """The runs that show, less any glyphs that do not; and the hidden ones.

    `texts` are the page's upright text objects. They are left switched off.
    """
    unpainted = {
        source
        for source in texts
        if _render_mode(ctypes.c_void_p(source)) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    }
    candidates = [run for run in runs if run.size >= SMALLEST_SIZE and run.source not in unpainted]
    shown: set[Run] = set()
    if candidates:
        layers = _layers(candidates)
        _switch(texts, on=False)
        paper = _Paper(sheet)
        for layer in {0, *layers.values()}:
            sources = [source for source in texts if layers.get(source, 0) == layer]
            paper.print(sources)
            ours = (run for run in candidates if layers.get(run.source, 0) == layer)
            shown.update(filter(paper.trim, ours))
    return [run for run in runs if run in shown], [run for run in runs if run not in shown]


def leaves_a_mark(sheet: Sheet, texts: list[tuple[set[int], list[Box]]]) -> list[int | None]:
    """For each set of text objects, the index of the first of its boxes in which it shows."""
    if not texts:
        return []
    _switch((source for sources, _ in texts for source in sources), on=False)
    paper, shown = _Paper(sheet, STAMP_SCALE), []
    for sources, boxes in texts:
        paper.print(sources)
        shown.append(next((at for at, box in enumerate(boxes) if paper.is_inked(box)), None))
    return shown


def overlapping(runs: list[Run]) -> Iterable[tuple[Run, Run]]:
    """The pairs of separately drawn runs that lie on each other."""
    above: list[Run] = []
    reached = None
    for run in sorted(runs, key=lambda run: run.baseline - 0.7 * run.size):
        if (top := run.baseline - 0.7 * run.size) != reached:
            above, reached = [other for other in above if other.baseline > top - 1], top
        slack = min(OVERLAP * run.size, (run.right - run.left) / 2)
        left, right = run.left + slack, run.right - slack
        for other in above:
            if other.left < right and left < other.right and other.source != run.source:
                yield other, run
        above.append(run)


def _layers(runs: list[Run]) -> dict[int, int]:
    """For each text object that lies on another, a layer that the other is not in."""
    rivals = defaultdict(set)
    for one, other in overlapping(runs):
        rivals[one.source].add(other.source)
        rivals[other.source].add(one.source)
    layers: dict[int, int] = {}
    for source in dict.fromkeys(run.source for run in runs if run.source in rivals):
        taken = {layers.get(rival) for rival in rivals[source]}
        layers[source] = min(set(range(MOST_LAYERS)) - taken, default=MOST_LAYERS)
    return layers


def _switch(sources: Iterable[int], *, on: bool) -> None:
    for source in sources:
        _set_active(ctypes.c_void_p(source), on)


class _Paper:
    """A page without its text, and the same page with some text printed on it."""

    def __init__(self, sheet: Sheet, scale: float = 1) -> None:
        self._sheet = sheet
        self._width, self._height = sheet.pixels(scale, MOST_PIXELS)
        self._across, self._down = self._width / sheet.width, self._height / sheet.height
        self._bare = self._printed = sheet.draw(self._width, self._height)

    def print(self, sources: Collection[int]) -> None:
        """Draw the page again with these text objects, which are then switched off again."""
        _switch(sources, on=True)
        self._printed = self._sheet.draw(self._width, self._height)
        _switch(sources, on=False)

    def is_inked(self, box: Box) -> bool:
        stride, columns = self._width * PIXEL_BYTES, self._columns(box[0], box[2])
        top, bottom = max(int(box[1] * self._down), 0), min(int(box[3] * self._down), self._height)
        for row in range(top * stride, bottom * stride, stride) if columns else ():
            cut = slice(row + columns.start, row + columns.stop)
            bare, printed = self._bare[cut], self._printed[cut]
            if bare != printed and max(map(abs, map(sub, bare, printed))) >= LEAST_CONTRAST:
                return True
        return False

    def trim(self, run: Run) -> bool:
        """Tell whether the run shows, and take out its glyphs that are covered or cut off."""
        text = run.text
        if not text.isascii() and self._may_lack_glyphs(run, text):
            return bool(self._rows(run, 0.6, 0) and self._columns(run.left, run.right))
        body, whole = self._rows(run, 0.6, 0), self._rows(run, 0.8, 0.25)
        rows = body if any(map(str.isalnum, text)) else whole
        if not self._stands_out(rows, self._columns(run.left, run.right)):
            return False
        if len(run.glyphs) > 1:
            # Nearly every glyph has ink near its baseline, so the search begins there.
            letters, marks = body[::-1], (*body[::-1], *whole)
            run.glyphs = [
                glyph
                for glyph in run.glyphs
                if self._is_marked(letters if glyph[0].isalnum() else marks, glyph[1], glyph[2])
                or glyph[0] > "\xff"
            ]
        return bool(run.glyphs)

    def _may_lack_glyphs(self, run: Run, text: str) -> bool:
        """The built-in fonts stand in for those that the file leaves out, but only for Latin."""
        is_foreign = all(letter > "\xff" for letter in text if letter.isalnum())
        return is_foreign and text.isalpha() and not _is_embedded(ctypes.c_void_p(run.font))

    def _rows(self, run: Run, above: float, below: float) -> range:
        """Where each row of pixels begins, for some ems about the baseline."""
        top = max(math.floor((run.baseline - above * run.size) * self._down + 0.5), 0)
        bottom = min(math.ceil((run.baseline + below * run.size) * self._down), self._height)
        stride = self._width * PIXEL_BYTES
        return range(top * stride, bottom * stride, stride)

    def _columns(self, left: float, right: float) -> range:
        """The bytes of a row. Where there is room, the edges are left to the neighbours."""
        left, right = left * self._across, right * self._across
        first, last = int(left), int(right) + 1
        if right - left > 4:
            first, last = int(left + 1.5), int(right - 0.5)
        if first < 0 or last > self._width:
            first, last = max(first, 0), min(last, self._width)
        return range(first * PIXEL_BYTES, last * PIXEL_BYTES)

    def _is_marked(self, rows: Iterable[int], left: float, right: float) -> bool:
        if columns := self._columns(left, right):
            for row in rows:
                cut = slice(row + columns.start, row + columns.stop)
                if self._printed[cut] != self._bare[cut]:
                    return True
        return False

    def _stands_out(self, rows: range, columns: range) -> bool:
        """Whether ink moves a pixel away from the ground. White text on a rule does not."""
        if not rows or not columns:
            return False
        for colour in range(3):
            start, stop = columns.start + colour, columns.stop
            cuts = [slice(row + start, row + stop, PIXEL_BYTES) for row in rows]
            bare = b"".join([self._bare[cut] for cut in cuts])
            printed = b"".join([self._printed[cut] for cut in cuts])
            if bare == printed:
                continue
            is_plain = bare.count(bare[0]) == len(bare)
            ground = bare[0] if is_plain else sorted(bare)[len(bare) // 2]
            for before, after in zip(reversed(bare), reversed(printed), strict=True):
                if abs(after - ground) - abs(before - ground) >= LEAST_CONTRAST:
                    return True
        return False
