"""Finds a font that has every letter of a field's value."""

import itertools
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pikepdf
from pikepdf import Dictionary, Name, Object
from pypdf._codecs.core_font_metrics import CORE_FONT_METRICS

from ..page_content import name_text, written
from .glyphs import WINDOWS_CODES, glyphs_of

# The standard fonts have these as well, and they get the codes from 1. Viewers may lack any other.
_FURTHER = {"Ł": "Lslash", "ł": "lslash", "ı": "dotlessi", "−": "minus", "ˇ": "caron"}
_FURTHER |= {"˘": "breve", "˙": "dotaccent", "˚": "ring", "˛": "ogonek", "˝": "hungarumlaut"}
# A letter such as ř is drawn in two parts. This gives the sign for each combining accent.
_ACCENTS = dict(
    zip("\u0301\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c", "´ˆ˜¯˘˙˚˝ˇ", strict=True)
)
_ACCENTS_BELOW = {"\u0326": "¸", "\u0327": "¸", "\u0328": "˛"}


@dataclass(frozen=True)
class Font:
    resource: Object
    glyphs: Mapping[str, tuple[bytes, float]]  # Each letter's code, and its width in ems.

    composed: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # Base and accent.

    def has(self, letters: set[str]) -> bool:
        return all(letter in self.glyphs or letter in self.composed for letter in letters)

    def width(self, text: str) -> float:
        return sum(self.glyphs[self.composed.get(letter, letter)[0]][1] for letter in text)

    def shown(self, text: str, size: float) -> str:
        """The instructions that draw it."""
        runs = itertools.groupby(text, self.composed.__contains__)
        return " ".join(
            " ".join(self._accented(letter, size) for letter in run)
            if is_composed
            else f"{self._codes(run)} Tj"
            for is_composed, run in runs
        )

    def _codes(self, letters: Iterable[str]) -> str:
        return f"<{b''.join(self.glyphs[letter][0] for letter in letters).hex()}>"

    def _accented(self, letter: str, size: float) -> str:
        base, accent = self.composed[letter]
        wide, narrow = 1000 * self.width(base), 1000 * self.width(accent)
        back = narrow / 2 if accent == "’" else (wide + narrow) / 2
        is_raised = (base.isupper() or base in "hl") and accent in _ACCENTS.values()
        moved = f"[{written(back)} {self._codes(accent)} {written(narrow - back)}] TJ"
        drawn = f"{self._codes(base)} Tj {written(0.2 * size * is_raised)} Ts {moved} 0 Ts"
        return f"/Span <</ActualText <FEFF{ord(letter):04X}>>> BDC {drawn} EMC"


class Fonts:
    """Those of one PDF, each read once."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._own: dict[bytes, Font] = {}
        self._standard: dict[str, Font] = {}

    def for_text(self, text: str, asked: object, name: str) -> Font | None:
        """The font that was asked for under that name, else a standard one that is like it."""
        letters = {*text, " "} - {"\n"}
        if any(map(_needs_shaping, letters)):
            return None
        if isinstance(asked, Dictionary):
            if (key := asked.unparse()) not in self._own:
                self._own[key] = Font(asked, dict(glyphs_of(asked)))
            if self._own[key].has(letters):
                return self._own[key]
            name = name_text(asked.get("/BaseFont")) or name
        if (standard := _standard_name(name)) not in self._standard:
            self._standard[standard] = self._standard_font(standard)
        return self._standard[standard] if self._standard[standard].has(letters) else None

    def _standard_font(self, name: str) -> Font:
        differences = [1, *(Name(f"/{glyph}") for glyph in _FURTHER.values())]
        encoding = Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=differences)
        font = Dictionary(
            Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}"), Encoding=encoding
        )
        widths = CORE_FONT_METRICS[name].character_widths
        codes = WINDOWS_CODES | {letter: code for code, letter in enumerate(_FURTHER, 1)}
        glyphs = {it: (bytes([codes[it]]), widths[it] / 1000) for it in codes if it in widths}
        composed = {letter: parts for letter, parts in _accented_letters() if letter not in glyphs}
        return Font(self._pdf.make_indirect(font), glyphs, composed)


def _accented_letters() -> Iterator[tuple[str, tuple[str, str]]]:
    for base, mark in itertools.product(string.ascii_letters, _ACCENTS | _ACCENTS_BELOW):
        if len(letter := unicodedata.normalize("NFC", base + mark)) > 1:
            continue
        if mark in _ACCENTS_BELOW:
            yield letter, (base, _ACCENTS_BELOW[mark])
        else:
            yield letter, (base.replace("i", "ı"), "’" if letter in "ďľĽť" else _ACCENTS[mark])


def _needs_shaping(letter: str) -> bool:
    """Whether its form or its place depends on its neighbours."""
    is_mark = unicodedata.category(letter).startswith("M")
    return is_mark or unicodedata.bidirectional(letter) in ("R", "AL")


def _standard_name(name: str) -> str:
    """Forms also know the standard fonts by short names, such as Helv, HeBo and TiRo."""
    bold = "Bold" if re.search(r"(?i)bold|^/(he|ti|co)b[oi]$", name) else ""
    is_slanted = bool(re.search(r"(?i)italic|oblique|^/(he|ti|co)(it|ob|bi)$", name))
    if re.search(r"(?i)times|georgia|(?<!sans)(?<!sans-)serif|^/ti(ro|bo|it|bi)$", name):
        return f"Times-{bold + 'Italic' * is_slanted or 'Roman'}"
    family = "Courier" if re.search(r"(?i)cour|mono|^/co(bo|ob)$", name) else "Helvetica"
    return f"{family}-{bold}{'Oblique' * is_slanted}".rstrip("-")
