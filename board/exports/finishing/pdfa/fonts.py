"""What all kinds of font have in common: each glyph that is drawn must be there, at its width."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pikepdf import Name, Object, Stream

from ..page_content import name_text
from .font_programs import Compact, PostScript, TrueType, compact_part, type_1
from .review import Review, dictionary_in

_TOLERANCE = 0.9999  # Of a width, in thousandths of the font's size. The standard allows 1.


class UnusableFont(Exception):
    """Its text goes on from "the font Arial"."""


@dataclass(frozen=True)
class Glyph:
    """Widths are in thousandths of the font's size."""

    stated_width: float  # What the PDF moves on by.
    true_width: float | None  # What the font says. None if it lacks the glyph.
    is_blank: bool = False  # Whether a glyph that the font lacks leaves no mark.

    @property
    def is_right(self) -> bool:
        width = self.true_width
        return width is not None and abs(width - self.stated_width) <= _TOLERANCE

    @property
    def correction(self) -> int:
        """To the stated width. It is whole, as some viewers drop the fraction of a width."""
        return 0 if self.true_width is None else round(self.true_width - self.stated_width)


class Font:
    """Making one repairs its dictionaries, or raises `UnusableFont`."""

    is_vertical = False

    def __init__(self, font: Object, review: Review) -> None:
        self.font, self.review = font, review
        self.glyphs: dict[bytes, Glyph] = {}  # Those that are drawn, by code.
        review.put(font, "/Type", Name.Font)
        _ensure_name(font, review)

    def codes_in(self, text: bytes) -> Iterable[bytes]:
        return [text[start : start + 1] for start in range(len(text))]

    def glyph(self, code: bytes) -> Glyph:
        if code not in self.glyphs:
            with reading_font():
                self.glyphs[code] = self._look_up(code)
        return self.glyphs[code]

    def finish(self) -> None:
        """State the true widths, once the text has been spaced so that nothing moves."""
        wrong = {
            code: glyph.stated_width + glyph.correction
            for code, glyph in self.glyphs.items()
            if glyph.true_width is not None and not glyph.is_right
        }
        if wrong:
            self._state_widths(wrong)

    def _look_up(self, code: bytes) -> Glyph:
        raise NotImplementedError

    def _state_widths(self, widths: dict[bytes, float]) -> None:
        raise NotImplementedError


def title_of(font: Object) -> str:
    """Without the six letters that mark a subset."""
    name = font.get("/BaseFont", dictionary_in(font, "/FontDescriptor").get("/FontName"))
    title = name_text(name)[1:80]
    return (title[7:] if title[6:7] == "+" else title) or "without a name"


@contextmanager
def reading_font() -> Iterator[None]:
    try:
        yield
    except (UnusableFont, MemoryError):
        raise
    except Exception:  # fontTools trusts its input, and so may raise anything.
        raise UnusableFont("is damaged") from None


def program_of(font: Object, review: Review) -> TrueType | PostScript:
    """The embedded font, which is given the key and the subtype that its content calls for."""
    descriptor = dictionary_in(font, "/FontDescriptor")
    keys = ("/FontFile", "/FontFile2", "/FontFile3")
    stream = next((each for key in keys if isinstance(each := descriptor.get(key), Stream)), None)
    if stream is None:
        raise UnusableFont("is not embedded")
    _ensure_name(font, review)
    content, kind = stream.read_bytes(), name_text(font.get("/Subtype"))
    if content.startswith(b"OTTO"):
        review.write(stream, content := compact_part(content) or b"")
    program: TrueType | PostScript
    kinds: tuple[str, ...]
    if content.startswith(b"%!"):
        program, key, kinds = type_1(content), "/FontFile", ("/Type1", "/MMType1")
    elif content.startswith((b"\0\1\0\0", b"true")):
        program, key, kinds = TrueType(content), "/FontFile2", ("/TrueType", "/CIDFontType2")
    else:
        program, key, kinds = (
            Compact(content),
            "/FontFile3",
            ("/Type1", "/MMType1", "/CIDFontType0"),
        )
    if kind not in kinds:
        raise UnusableFont("is not of the kind that the PDF says")
    review.remove(descriptor, *keys)
    review.put(descriptor, key, stream)
    subtype = Name.CIDFontType0C if kind == "/CIDFontType0" else Name.Type1C
    review.put(stream, "/Subtype", subtype if key == "/FontFile3" else None)
    return program


def _ensure_name(font: Object, review: Review) -> None:
    if not isinstance(font.get("/BaseFont"), Name) and font.get("/Subtype") != Name.Type3:
        review.put(font, "/BaseFont", Name.Unnamed)
