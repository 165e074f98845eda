"""Checks each piece of text against its font, and spaces it anew where a width was wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from pikepdf import Object, String

from ..page_content import name_text
from .composite_fonts import CompositeFont
from .font_programs import TrueType
from .fonts import Font, UnusableFont, program_of, reading_font, title_of
from .limits import MAX_STRING, TOO_LONG
from .review import Review
from .simple_fonts import TrueTypeFont, Type1Font, Type3Font, UnseenFont

INVISIBLE = 3  # Among the modes of drawing text.
_Key = tuple[int, int]


@dataclass(frozen=True)
class TextStyle:
    font: _Key | None = None
    size: float = 0
    mode: int = 0
    character_spacing: float = 0
    word_spacing: float = 0


class Texts:
    """A font is read when the first text is drawn in it, as one that draws nothing is harmless."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._fonts: dict[_Key, Font | UnusableFont] = {}
        self._right: dict[_Key, set[bytes]] = {}  # The texts that need no change.

    def corrected(self, pieces: Sequence[object], style: TextStyle) -> list[object] | None:
        """`pieces` are strings and the gaps between them. None if they can stay as they are."""
        if style.font is None:
            self._review.font_fault("some text has no font")
            return None
        texts = [bytes(piece) for piece in pieces if isinstance(piece, String)]
        if any(len(text) > MAX_STRING for text in texts):
            self._review.fault(TOO_LONG)
        right = self._right.setdefault(style.font, set())
        if not any(texts):
            return [piece for piece in pieces if not isinstance(piece, String)] if texts else None
        try:
            font = self._font(style.font)
            if isinstance(font, UnseenFont) and style.mode != INVISIBLE:
                raise UnusableFont("is not embedded")
            if right.issuperset(texts):
                return None
            if all(font.glyph(code).is_right for text in texts for code in font.codes_in(text)):
                right.update(texts)
                return None
            return [new for piece in pieces for new in _spaced(piece, font, style)]
        except UnusableFont as cause:
            self._report(style.font, cause)
            return None

    def finish(self) -> None:
        for key, font in self._fonts.items():
            try:
                with reading_font():
                    if isinstance(font, Font):
                        font.finish()
            except UnusableFont as cause:
                self._report(key, cause)

    def _report(self, key: _Key, cause: UnusableFont) -> None:
        self._review.font_fault(f"the font {title_of(self._review.pdf.get_object(key))} {cause}")

    def _font(self, key: _Key) -> Font:
        if key not in self._fonts:
            try:
                with reading_font():
                    self._fonts[key] = _read(self._review.pdf.get_object(key), self._review)
            except UnusableFont as cause:
                self._fonts[key] = cause
        if isinstance(font := self._fonts[key], UnusableFont):
            raise UnusableFont(*font.args)
        return font


def _read(font: Object, review: Review) -> Font:
    kind = name_text(font.get("/Subtype"))
    if kind == "/Type0":
        return CompositeFont(font, review)
    if kind == "/Type3":
        return Type3Font(font, review)
    is_standard = kind == "/Type1" and name_text(font.get("/BaseFont")) in UnseenFont.NAMES
    if is_standard and "/FontDescriptor" not in font:
        return UnseenFont(font, review)
    program = program_of(font, review)
    if isinstance(program, TrueType):
        return TrueTypeFont(font, program, review)
    return Type1Font(font, program, review)


def _spaced(piece: object, font: Font, style: TextStyle) -> list[object]:
    """The same marks in the same places, with true widths and without glyphs that are missing."""
    if not isinstance(piece, String):
        return [piece]
    pieces: list[object] = []
    run = b""
    for code in font.codes_in(bytes(piece)):
        glyph = font.glyph(code)
        if glyph.true_width is not None:
            run += code
            if glyph.is_right:
                continue
            gap: float = glyph.correction
        elif glyph.is_blank or style.mode == INVISIBLE:
            spacing = style.character_spacing + (style.word_spacing if code == b" " else 0)
            gap = -glyph.stated_width - (spacing * 1000 / style.size if style.size else 0)
        else:
            raise UnusableFont("lacks a character of the text, and draws a box in its place")
        if font.is_vertical:
            raise UnusableFont("lacks a glyph of its vertical text, or states a wrong width")
        pieces += [String(run), round(gap, 3)] if run else [round(gap, 3)]
        run = b""
    return [*pieces, String(run)] if run else pieces
