"""Sets a text in a box, as a viewer does for a field or a comment."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pikepdf
from pikepdf import Array, Name, Object, Rectangle

from ..page_content import instructions_of, member, name_text, numbers, written
from .fonts import Font, Fonts

FONT = "/Font"  # Its name in the appearance's resources.
LEADING = 1.15

_USUAL_FONT = Name.Helv
_ASCENT, _DESCENT = 0.9, 0.22
_AUTOMATIC_SIZES = [half / 2 for half in range(24, 7, -1)]  # For several lines, largest first.
_COLOUR_OPERATORS = {1: "g", 3: "rg", 4: "k"}


class NoFont(Exception):
    """No font at hand can draw the text."""


def colour_of(parts: object, *, strokes: bool = False) -> str:
    """The instruction that sets it. Empty if there is none, which stands for transparent."""
    if not (operator := _COLOUR_OPERATORS.get(len(values := numbers(parts)))):
        return ""
    return f"{written(*values)} {operator.upper() if strokes else operator}"


def plain(text: str) -> str:
    """With one kind of line end and of space, and without characters that are not drawn."""
    text = "\n".join(unicodedata.normalize("NFC", text).splitlines())
    text = re.sub(r"[^\S\n]", " ", text).replace("\u2011", "-").replace("\u2010", "-")
    return "".join(it for it in text if it == "\n" or unicodedata.category(it) not in ("Cc", "Cf"))


@dataclass(frozen=True)
class Style:
    """What a default appearance, such as `/Helv 10 Tf 0 g`, asks for."""

    font: Name = _USUAL_FONT
    size: float = 0  # 0 is as large as fits.
    colour: str = "0 g"

    @classmethod
    def of(cls, pdf: pikepdf.Pdf, default_appearance: object) -> Self:
        font, size, colour = cls.font, cls.size, cls.colour
        data = bytes(default_appearance) if isinstance(default_appearance, pikepdf.String) else b""
        for instruction in instructions_of(pdf.make_stream(data), "Tf g rg k"):
            operands = [*instruction.operands]
            if str(instruction.operator) != "Tf":
                colour = colour_of(Array(operands)) or colour
            elif len(operands) == 2 and isinstance(operands[0], Name):
                font, size = operands[0], abs(pikepdf.as_float(operands[1], 0.0))
        return cls(font, size, colour)

    def font_for(self, text: str, fonts: Fonts, *resources: Object | None) -> Font:
        listed = (member(each, "/Font", self.font) for each in resources)
        asked = next((font for font in listed if font is not None), None)
        if font := fonts.for_text(text, asked, name_text(self.font)):
            return font
        raise NoFont


@dataclass(frozen=True)
class TextBox:
    """Each method gives the instructions that draw a text, and whether all of it fits."""

    box: Rectangle
    font: Font
    style: Style
    alignment: float  # From 0 for left to 1 for right.

    def one_line(self, text: str) -> tuple[str, bool]:
        width = self.font.width(text)
        size = self.style.size or max(min(self._tallest, self.box.width / (width or 1)), 4)
        drawn = self._drawn([(self._left(text, size), self._baseline(size), text)], size)
        return drawn, width * size <= self.box.width + size / 4

    def comb(self, text: str, cells: int, width: float) -> tuple[str, bool]:
        """A letter to each of the equal cells that share the field's `width`."""
        pitch = width / cells
        size = self.style.size or min(self._tallest, pitch * 1.2)
        first = int(max(cells - len(text), 0) * self.alignment)
        runs = [
            (
                (cell + 0.5) * pitch - self.font.width(letter) * size / 2,
                self._baseline(size),
                letter,
            )
            for cell, letter in enumerate(text, first)
        ]
        return self._drawn(runs, size), len(text) <= cells

    def paragraphs(self, text: str) -> tuple[str, bool]:
        for size in [self.style.size] if self.style.size else _AUTOMATIC_SIZES:
            lines = [*self._broken(text.rstrip(), self.box.width / size)]
            if fits := ((len(lines) - 1) * LEADING + _ASCENT) * size <= self.box.height:
                break
        return self.rows(lines, size), fits

    def rows(self, lines: list[str], size: float) -> str:
        top = self.box.ury - _ASCENT * size
        runs = [
            (self._left(line, size), top - number * LEADING * size, line)
            for number, line in enumerate(lines)
        ]
        return self._drawn(runs, size)

    @property
    def _tallest(self) -> float:
        return max(self.box.height / (_ASCENT + _DESCENT), 4)

    def _baseline(self, size: float) -> float:
        return (self.box.lly + self.box.ury - (_ASCENT - _DESCENT) * size) / 2

    def _left(self, line: str, size: float) -> float:
        return self.box.llx + max(self.box.width - self.font.width(line) * size, 0) * self.alignment

    def _broken(self, text: str, ems: float) -> Iterator[str]:
        for paragraph in text.split("\n"):
            line, used = "", 0.0
            for word in re.findall(r"[^ ]+ *| +", paragraph):
                # A word that is longer than a line is broken anywhere.
                for part in [word] if self.font.width(word.rstrip()) <= ems else word:
                    if line and used + self.font.width(part.rstrip()) > ems:
                        yield line.rstrip()
                        line, used = "", 0
                    line, used = line + part, used + self.font.width(part)
            yield line.rstrip()

    def _drawn(self, runs: list[tuple[float, float, str]], size: float) -> str:
        shown = (f"1 0 0 1 {written(x, y)} Tm {self.font.shown(text, size)}" for x, y, text in runs)
        return "\n".join([f"BT {FONT} {written(size)} Tf {self.style.colour}", *shown, "ET\n"])
