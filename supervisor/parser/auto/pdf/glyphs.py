"""A page's characters as they were drawn, with their places on the page as it is displayed."""

import ctypes
import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from pypdfium2 import raw

from .sheets import Sheet

UNMAPPED = "\ufffd"
HYPHEN_MARKER = 2  # What PDFium puts for a hyphen at the end of a line.
STEEPEST = 0.05  # Text whose baseline climbs more than this is not upright.
SAME_PLACE = 0.01
# A glyph's advance in ems: what is usual, and what a font's median can be.
USUAL_ADVANCE, LEAST_ADVANCE, MOST_ADVANCE = 0.52, 0.15, 1.5

Glyph = tuple[str, float, float]  # Its text, which a ligature has more of; its left; its right.


@dataclass(slots=True, eq=False)
class Run:
    """Glyphs of one drawn string, up to a space."""

    source: int  # The address of PDFium's text object.
    font: int
    size: float
    baseline: float
    after_space: bool
    glyphs: list[Glyph] = field(default_factory=list)
    left: float = 0
    right: float = 0

    @property
    def text(self) -> str:
        return "".join([glyph[0] for glyph in self.glyphs])


@dataclass(frozen=True, slots=True)
class SlantedGlyph:
    """A glyph that is not upright. `x` and `y` are its origin, and `angle` turns clockwise."""

    text: str
    source: int
    x: float
    y: float
    angle: float
    size: float
    advance: float


def unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """A PDFium function without the checks of its arguments, which cost more than the call."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result))


_unicode = unchecked(raw.FPDFText_GetUnicode)
_is_generated = unchecked(raw.FPDFText_IsGenerated)
_is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)
_source = unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_origin = unchecked(raw.FPDFText_GetCharOrigin)
_box = unchecked(raw.FPDFText_GetLooseCharBox)
_matrix = unchecked(raw.FPDFText_GetMatrix)
_font_size = unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_width = unchecked(raw.FPDFFont_GetGlyphWidth)
_font = unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)


def read_runs(sheet: Sheet) -> tuple[list[Run], list[SlantedGlyph]]:
    """The upright text, and the rest. This loop is most of the reader's time."""
    text = ctypes.cast(sheet.text.raw, ctypes.c_void_p)
    c, s, x0, y0 = sheet.axes()
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    at_x, at_y, at_box = ctypes.byref(x), ctypes.byref(y), ctypes.byref(box)
    far_edge = ("right" if c > 0 else "left") if c else ("top" if s > 0 else "bottom")
    runs: list[Run] = []
    slanted: list[SlantedGlyph] = []
    guesses: dict[int, set[int]] = defaultdict(set)
    run, source, font, size, after_space = None, 0, 0, 0.0, True
    for index in range(sheet.text.count_chars()):
        code = _unicode(text, index)
        if code <= 32 and _is_generated(text, index):
            continue
        if (drawn_by := _source(text, index)) != source:
            run, source = None, drawn_by
            font, size = _font(ctypes.c_void_p(source)), _upright_size(text, index, c, s)
        if is_unmapped := _is_unmapped(text, index):
            guesses[font].add(code)
        letter = chr(code) if 32 <= code < 127 else _letter(code, is_unmapped)
        if letter.isspace():
            run, after_space = None, True
            continue
        _origin(text, index, at_x, at_y)
        if not size:
            origin = c * x.value + s * y.value - x0, s * x.value - c * y.value - y0
            slanted.append(SlantedGlyph(letter, source, *origin, *_slant(text, index, font, c, s)))
            continue
        _box(text, index, at_box)
        left, right = c * x.value + s * y.value - x0, (c + s) * getattr(box, far_edge) - x0
        if run is None:
            run = Run(source, font, size, s * x.value - c * y.value - y0, after_space)
            runs.append(run)
            after_space = False
        elif -SAME_PLACE < left - run.glyphs[-1][1] < SAME_PLACE:
            letter = run.glyphs.pop()[0] + letter
        run.glyphs.append((letter, left, right))
    runs = [run for run in runs if _measure(run)]
    _calibrate(runs)
    _doubt(runs, guesses)
    return runs, slanted


def _letter(code: int, is_unmapped: bool) -> str:
    if code == HYPHEN_MARKER and not is_unmapped:
        return "-"
    if code in (9, 10, 13) and not is_unmapped:
        return " "
    is_control = code < 32 or 0x7F <= code < 0xA0
    is_private = 0xE000 <= code < 0xF900 or 0xFFFE <= code <= 0xFFFF or code >= 0xF0000
    return UNMAPPED if is_control or is_private else chr(code)


def _doubt(runs: list[Run], guesses: dict[int, set[int]]) -> None:
    """PDFium takes a code with no mapping for Unicode, which it is if the lowest is the space.

    Other fonts number their glyphs from 1 or 3, and would turn letters into digits.
    """
    doubted = {font: codes for font, codes in guesses.items() if min(codes) != ord(" ")}
    for run in runs:
        if codes := doubted.get(run.font):
            run.glyphs = [
                (UNMAPPED if ord(letter[0]) in codes else letter, left, right)
                for letter, left, right in run.glyphs
            ]


def _upright_size(text: ctypes.c_void_p, index: int, c: int, s: int) -> float:
    """The height of an em on the page, or 0 for text that does not run to the right."""
    m = raw.FS_MATRIX()
    _matrix(text, index, ctypes.byref(m))
    nominal = _font_size(text, index)
    along, across = nominal * (c * m.a + s * m.b), nominal * (s * m.a - c * m.b)
    if not abs(across) < STEEPEST * along:
        return 0
    return float(abs(nominal * (m.a * m.d - m.b * m.c)) / math.hypot(m.a, m.b))


def _slant(
    text: ctypes.c_void_p, index: int, font: int, c: int, s: int
) -> tuple[float, float, float]:
    """A glyph's direction on the page, the height of its em, and its advance."""
    m, width = raw.FS_MATRIX(), ctypes.c_float()
    _matrix(text, index, ctypes.byref(m))
    nominal = _font_size(text, index)
    along, across = nominal * (c * m.a + s * m.b), nominal * (s * m.a - c * m.b)
    em = math.hypot(along, across)
    if not 0 < em < math.inf:
        return 0, 0, 0
    _width(ctypes.c_void_p(font), _unicode(text, index), ctypes.c_float(1), ctypes.byref(width))
    height = abs(nominal * nominal * (m.a * m.d - m.b * m.c)) / em
    return math.atan2(across, along), height, (width.value or USUAL_ADVANCE) * em


def _measure(run: Run) -> bool:
    """Note the run's extent, and tell whether it is a place at all."""
    _, lefts, rights = zip(*run.glyphs, strict=True)
    run.left, run.right = min(lefts), max(rights)
    return math.isfinite(run.left + run.right + run.baseline + run.size)


def _calibrate(runs: list[Run]) -> None:
    """A Type 3 font may draw at any scale, so that only its advances tell how large it is."""
    advances = defaultdict(list)
    for run in runs:
        letter, left, right = run.glyphs[len(run.glyphs) // 2]
        if letter.isalnum() and right > left:
            advances[run.font].append((right - left) / run.size)
    scales = {
        font: advance / USUAL_ADVANCE
        for font, each in advances.items()
        if not LEAST_ADVANCE < (advance := median(each)) < MOST_ADVANCE
    }
    for run in runs:
        run.size *= scales.get(run.font, 1)
