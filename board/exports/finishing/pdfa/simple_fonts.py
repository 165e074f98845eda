"""Fonts in which each byte selects a glyph."""

import pikepdf
from fontTools import agl
from pikepdf import Array, Dictionary, Object, Stream

from ..page_content import listed, numbers
from .font_encodings import (
    MACINTOSH_CODES,
    NO_GLYPH,
    base_of,
    differences_of,
    glyph_names,
    unicode_map,
)
from .font_programs import MACINTOSH_MAP, SYMBOL_MAP, UNICODE_MAP, PostScript, TrueType
from .fonts import Font, Glyph, UnusableFont
from .review import Review, dictionary_in, number

_SYMBOLIC, _NOT_SYMBOLIC = 4, 32  # Among a font's flags.


class SimpleFont(Font):
    _scale = 1.0  # From the widths that the PDF lists to thousandths.

    def __init__(self, font: Object, review: Review) -> None:
        super().__init__(font, review)
        self.descriptor = dictionary_in(font, "/FontDescriptor")
        first, widths = int(number(font.get("/FirstChar"))), listed(font.get("/Widths"))
        if not widths:
            raise UnusableFont("does not say how wide its glyphs are")
        last = min(int(number(font.get("/LastChar"), 255)), first + len(widths) - 1)
        self._widths = dict(zip(range(first, last + 1), map(number, widths), strict=False))
        self._other_width = number(self.descriptor.get("/MissingWidth"))
        ends = font.get_int("/FirstChar"), font.get_int("/LastChar")
        if ends != (first, first + len(widths) - 1) or len(numbers(font.Widths)) < len(widths):
            self._state_widths({})

    def _stated_width(self, code: bytes) -> float:
        return self._widths.get(code[0], self._other_width) * self._scale

    def _state_widths(self, widths: dict[bytes, float]) -> None:
        every = self._widths | {code[0]: width / self._scale for code, width in widths.items()}
        codes = range(min(every), max(every) + 1)
        self.review.put(self.font, "/FirstChar", codes[0])
        self.review.put(self.font, "/LastChar", codes[-1])
        self.review.put(self.font, "/Widths", Array(every.get(c, self._other_width) for c in codes))


class Type1Font(SimpleFont):
    def __init__(self, font: Object, program: PostScript, review: Review) -> None:
        super().__init__(font, review)
        if base_of(font) == "/MacExpertEncoding":
            raise UnusableFont("has an encoding that Tympan cannot check")
        self._program, self._names = program, glyph_names(font, program.encoding)
        # The list of a subset's glyphs is demanded by part 1, and must be right in the others.
        names = "".join(f"/{name}" for name in program.names if name != NO_GLYPH)
        listing = pikepdf.String(names.encode("latin-1")) if review.is_part_1 else None
        review.put(self.descriptor, "/CharSet", listing)

    def _look_up(self, code: bytes) -> Glyph:
        name = self._names.get(code[0], NO_GLYPH)
        if name == NO_GLYPH or name not in self._program.names:
            return Glyph(self._stated_width(code), None, self._program.is_blank(NO_GLYPH))
        return Glyph(self._stated_width(code), self._program.width(name))


class Type3Font(SimpleFont):
    """Its glyphs are drawing instructions in the PDF."""

    def __init__(self, font: Object, review: Review) -> None:
        matrix = numbers(font.get("/FontMatrix"))
        if len(matrix) != 6 or not all(
            isinstance(each, Stream) for each in font.CharProcs.values()
        ):
            raise UnusableFont("is damaged")
        self._scale = matrix[0] * 1000 or 1
        super().__init__(font, review)
        self._names = glyph_names(font, built_in=())

    def _look_up(self, code: bytes) -> Glyph:
        name = self._names.get(code[0], NO_GLYPH)
        drawing = self.font.CharProcs.get(
            f"/{name}".encode("latin-1").decode(errors="surrogateescape")
        )
        if not isinstance(drawing, Stream):
            return Glyph(self._stated_width(code), None, is_blank=True)
        first, *rest = pikepdf.parse_content_stream(drawing)
        if name == NO_GLYPH:
            return Glyph(self._stated_width(code), None, is_blank=not rest)
        if str(first.operator) not in ("d0", "d1"):
            raise UnusableFont("is damaged")
        return Glyph(self._stated_width(code), number(first.operands[0]) * self._scale)


class TrueTypeFont(SimpleFont):
    """Viewers differ on how codes select its glyphs, so PDF/A allows only two plain ways."""

    def __init__(self, font: Object, program: TrueType, review: Review) -> None:
        super().__init__(font, review)
        self._program, maps = program, program.character_maps()
        self._maps, self._names = dict(maps), glyph_names(font)
        flags = int(number(self.descriptor.get("/Flags")))
        has_names = base_of(font) in ("/WinAnsiEncoding", "/MacRomanEncoding")
        self._is_by_name = has_names or ("/Encoding" in font and not flags & _SYMBOLIC)
        if flags & _SYMBOLIC:
            is_plain = "/Encoding" not in font and len(maps) == 1
            self._is_plain = is_plain and maps[0][0] in (SYMBOL_MAP, MACINTOSH_MAP)
        else:
            self._is_plain = has_names and not differences_of(font)
        self._selected: dict[int, int] = {}

    def _look_up(self, code: bytes) -> Glyph:
        by_name, by_code = self._by_name(code[0]), self._by_code(code[0])
        glyph = by_name if self._is_by_name else by_code
        if not glyph and (glyph := self._at_last(code[0], by_name or by_code)):
            self._is_plain = False
        if not glyph:
            return Glyph(self._stated_width(code), None, self._program.is_blank(0))
        self._selected[code[0]] = glyph
        return Glyph(self._stated_width(code), self._program.width(glyph))

    def _by_name(self, code: int) -> int:
        name = self._names.get(code, NO_GLYPH)
        if UNICODE_MAP in self._maps:
            text = agl.toUnicode(name)
            return self._maps[UNICODE_MAP].get(ord(text), 0) if len(text) == 1 else 0
        return self._maps.get(MACINTOSH_MAP, {}).get(MACINTOSH_CODES.get(name, -1), 0)

    def _by_code(self, code: int) -> int:
        if (symbols := self._maps.get(SYMBOL_MAP)) is None:
            return self._maps.get(MACINTOSH_MAP, {}).get(code, 0)
        found = (symbols.get(start + code) for start in (0xF000, 0, 0xF100, 0xF200))
        return next(filter(None, found), 0)

    def _at_last(self, code: int, other_way: int) -> int:
        """What viewers try when the way that the font asks for cannot work."""
        if self._is_by_name:
            return 0 if self._maps.keys() & {UNICODE_MAP, MACINTOSH_MAP} else other_way
        if self._maps.keys() & {SYMBOL_MAP, MACINTOSH_MAP}:
            return 0
        return self._maps.get(UNICODE_MAP, {}).get(code, 0)

    def finish(self) -> None:
        super().finish()
        if self._is_plain:
            return
        review, pdf = self.review, self.review.pdf
        content = self._program.as_symbol_font(self._selected)
        # Other fonts may share the descriptor and the program.
        descriptor = pdf.make_indirect(Dictionary(dict(self.descriptor.items())))
        descriptor.FontFile2 = pdf.make_stream(content, Length1=len(content))
        descriptor.Flags = int(number(descriptor.get("/Flags"))) & ~_NOT_SYMBOLIC | _SYMBOLIC
        if self._is_by_name and "/ToUnicode" not in self.font:
            names = {code: self._names.get(code, NO_GLYPH) for code in self._selected}
            review.put(self.font, "/ToUnicode", pdf.make_stream(unicode_map(names)))
        review.put(self.font, "/FontDescriptor", descriptor)
        review.remove(self.font, "/Encoding")


class UnseenFont(Font):
    """One of the fonts that every viewer has. It needs no embedding for invisible text."""

    NAMES = frozenset(
        f"/{family}{style}"
        for family, styles in (
            ("Helvetica", ("", "-Bold", "-Oblique", "-BoldOblique")),
            ("Courier", ("", "-Bold", "-Oblique", "-BoldOblique")),
            ("Times", ("-Roman", "-Bold", "-Italic", "-BoldItalic")),
        )
        for style in styles
    )

    def __init__(self, font: Object, review: Review) -> None:
        super().__init__(font, review)
        self._names = glyph_names(font)

    def _look_up(self, code: bytes) -> Glyph:
        return Glyph(0, None if self._names.get(code[0], NO_GLYPH) == NO_GLYPH else 0)
