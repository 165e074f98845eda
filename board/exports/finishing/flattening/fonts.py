"""Finds a font that has every letter of a field's value."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream, String
from pypdf._codecs import adobe_glyphs, charset_encoding
from pypdf._codecs.core_font_metrics import CORE_FONT_METRICS

from ..page_content import items, member

_WINDOWS = {
    letter: code
    for code, letter in enumerate(charset_encoding["/WinAnsiEncoding"])
    if letter.isprintable()
}
_FREE_CODES = range(1, 32)
_MAX_CODES = 0x10000
_FONT_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
_SUBSET = re.compile(r"/[A-Z]{6}\+")


@dataclass(frozen=True)
class Font:
    resource: Object
    glyphs: Mapping[str, tuple[bytes, float]]  # Each letter's code, and its width in ems.

    def width(self, text: str) -> float:
        return sum(self.glyphs[letter][1] for letter in text)

    def operand(self, text: str) -> str:
        return f"<{b''.join(self.glyphs[letter][0] for letter in text).hex()}>"


class Fonts:
    """Those of one PDF, each read once."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._own: dict[bytes, Font] = {}
        self._standard: dict[tuple[str, str], Font] = {}

    def for_text(self, text: str, asked: object, name: str) -> Font | None:
        """The font that was asked for under that name, else a standard one that is like it."""
        letters = {*text, " "} - {"\n"}
        if any(map(_needs_shaping, letters)):
            return None
        if isinstance(asked, Dictionary):
            if (key := asked.unparse()) not in self._own:
                self._own[key] = Font(asked, dict(_glyphs(asked)))
            if letters <= self._own[key].glyphs.keys():
                return self._own[key]
            name = str(asked.get("/BaseFont", name))
        standard, others = _standard_name(name), "".join(sorted(letters - _WINDOWS.keys()))
        known = CORE_FONT_METRICS[standard].character_widths
        if len(others) > len(_FREE_CODES) or not letters <= known.keys():
            return None
        if (standard, others) not in self._standard:
            self._standard[standard, others] = self._standard_font(standard, others)
        return self._standard[standard, others]

    def _standard_font(self, name: str, others: str) -> Font:
        """The standard fonts have some letters that their usual encoding lacks, such as ł and ř."""
        widths = CORE_FONT_METRICS[name].character_widths
        encoding: Object = Name.WinAnsiEncoding
        if others:
            names = {letter: glyph for glyph, letter in sorted(adobe_glyphs.items(), reverse=True)}
            differences = [_FREE_CODES.start, *(Name(names[letter]) for letter in others)]
            encoding = Dictionary(BaseEncoding=encoding, Differences=differences)
        font = Dictionary(
            Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}"), Encoding=encoding
        )
        codes = _WINDOWS | dict(zip(others, _FREE_CODES, strict=False))
        glyphs = {it: (bytes([code]), widths.get(it, 0) / 1000) for it, code in codes.items()}
        return Font(self._pdf.make_indirect(font), glyphs)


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


def _glyphs(font: Object) -> Iterator[tuple[str, tuple[bytes, float]]]:
    """The letters that the font is sure to have."""
    parts = items(font.get("/DescendantFonts"))
    descriptor = member(parts[0] if parts else font, "/FontDescriptor")
    is_embedded = any(member(descriptor, key) is not None for key in _FONT_FILES)
    if parts:
        if is_embedded and font.get("/Encoding") == Name("/Identity-H"):
            widths, usual = dict(_cid_widths(parts[0])), parts[0].get_float("/DW", 1000)
            for code, letter in _letters_by_map(font):
                if code:
                    yield letter, (code.to_bytes(2), widths.get(code, usual) / 1000)
        return
    if font.get("/BaseFont") in (Name.ZapfDingbats, Name.Symbol):
        # The value is meant as codes, so that 4 stands for a tick.
        yield from ((chr(code), (bytes([code]), 0.75)) for code in range(32, 127))
        return
    first = font.get_int("/FirstChar", 0)
    widths = dict(
        enumerate((pikepdf.as_float(it, 0.0) for it in items(font.get("/Widths"))), first)
    )
    # A subset's encoding may name letters that were left out.
    letters = {} if _SUBSET.match(str(font.get("/BaseFont"))) else _letters_by_encoding(font)
    for code, letter in (letters | dict(_letters_by_map(font))).items():
        is_there = widths.get(code) and (is_embedded or letter in _WINDOWS)
        if is_there and 0 <= code < 256 and font.get("/Subtype") != Name.Type3:
            yield letter, (bytes([code]), widths[code] / 1000)


def _letters_by_encoding(font: Object) -> dict[int, str]:
    encoding = font.get("/Encoding")
    base = encoding if isinstance(encoding, Name) else member(encoding, "/BaseEncoding")
    letters, code = dict(enumerate(charset_encoding.get(str(base), []))), 0
    for each in items(member(encoding, "/Differences")):
        if isinstance(each, int):
            code = each
        else:
            letters[code], code = adobe_glyphs.get(str(each), ""), code + 1
    return letters


def _letters_by_map(font: Object) -> Iterator[tuple[int, str]]:
    if not isinstance(to_unicode := font.get("/ToUnicode"), Stream):
        return
    for instruction in pikepdf.parse_content_stream(to_unicode, "endbfchar endbfrange"):
        size, operands = (
            2 if str(instruction.operator) == "endbfchar" else 3,
            [*instruction.operands],
        )
        for start in range(0, len(operands) - size + 1, size):
            *ends, target = operands[start : start + size]
            first, last = (int.from_bytes(bytes(end)) for end in (ends[0], ends[-1]))
            codes = range(first, min(last + 1, _MAX_CODES))
            if isinstance(target, String) and len(bytes(target)) == 2:
                point = int.from_bytes(bytes(target))
                yield from ((code, chr(point + code - first)) for code in codes)
            for code, each in zip(codes, items(target), strict=False):
                yield code, bytes(each).decode("utf-16-be", "replace")


def _cid_widths(font: Object) -> Iterator[tuple[int, float]]:
    entries = iter(items(font.get("/W")))
    for first, second in zip(entries, entries, strict=False):
        if isinstance(second, Array):
            yield from enumerate(map(float, items(second)), int(first))
        else:
            width = float(next(entries, 0))
            codes = range(max(int(first), 0), min(int(second) + 1, _MAX_CODES))
            yield from ((code, width) for code in codes)
