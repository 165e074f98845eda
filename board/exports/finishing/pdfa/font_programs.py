"""What PDF/A needs to know of an embedded font: which glyphs it has, and how wide they are."""

import io
import struct
from collections.abc import Mapping
from typing import Any

from fontTools.cffLib import CFFFontSet
from fontTools.encodings.StandardEncoding import StandardEncoding
from fontTools.misc import eexec, psLib
from fontTools.misc.psCharStrings import T1CharString
from fontTools.pens.recordingPen import RecordingPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.sfnt import SFNTReader, SFNTWriter
from fontTools.ttLib.tables import _c_m_a_p

SYMBOL_MAP, UNICODE_MAP, MACINTOSH_MAP = (3, 0), (3, 1), (1, 0)
_EEXEC_KEY, _CHARSTRING_KEY = 55665, 4330


class TrueType:
    """Glyphs are known by number. The tables are read as they are, which is quickest."""

    def __init__(self, content: bytes) -> None:
        self._font = TTFont(io.BytesIO(content), recalcBBoxes=False, recalcTimestamp=False)
        tables = self._font.reader
        (self.glyph_count,) = struct.unpack_from(">H", tables["maxp"], 4)
        self._units, is_long = struct.unpack_from(">H30xH", tables["head"], 18)
        (count,) = struct.unpack_from(">H", tables["hhea"], 34)
        self._advances: tuple[int, ...] = struct.unpack_from(">" + "H2x" * count, tables["hmtx"])
        self._places, self._place_size = tables["loca"], 4 if is_long else 2
        self._font.setGlyphOrder([str(glyph) for glyph in range(self.glyph_count)])
        if not (self._units and count):
            raise ValueError("the font has no measures")

    def width(self, glyph: int) -> float:
        return self._advances[min(glyph, len(self._advances) - 1)] * 1000 / int(self._units)

    def is_blank(self, glyph: int) -> bool:
        size = self._place_size
        start, end = (self._places[each * size :][:size] for each in (glyph, glyph + 1))
        return bool(start == end)

    def character_maps(self) -> list[tuple[tuple[int, int], dict[int, int]]]:
        """The kind of each, and its glyph for each code."""
        if "cmap" not in self._font:
            return []
        return [
            (
                (table.platformID, table.platEncID),
                {code: int(glyph) for code, glyph in table.cmap.items() if glyph.isdigit()},
            )
            for table in self._font["cmap"].tables
        ]

    def as_symbol_font(self, glyphs: Mapping[int, int]) -> bytes:
        """The same font with one character map, from one-byte codes to these glyphs."""
        symbols = _c_m_a_p.CmapSubtable.newSubtable(4)
        symbols.platformID, symbols.platEncID, symbols.language = *SYMBOL_MAP, 0
        symbols.cmap = {0xF000 + code: str(glyph) for code, glyph in glyphs.items()}
        table = self._font["cmap"] = _c_m_a_p.table__c_m_a_p()
        table.tableVersion, table.tables = 0, [symbols]
        packed = table.compile(self._font)
        # Saving the font as a whole would load a module for each of its tables.
        tables = {tag: self._font.reader[tag] for tag in self._font.reader.tables}
        writer = SFNTWriter(file := io.BytesIO(), len(tables | {"cmap": packed}), "\0\1\0\0")
        for tag, content in sorted((tables | {"cmap": packed}).items()):
            writer[tag] = content
        writer.close()
        return file.getvalue()


class PostScript:
    """A Type 1 font, or its compact form. Glyphs are known by name."""

    def __init__(self, outlines: Any, names: list[str], encoding: object, scale: float) -> None:
        self._outlines, self.names, self._scale = outlines, names, scale
        self.encoding: list[str] = encoding if isinstance(encoding, list) else StandardEncoding

    def width(self, name: str) -> float:
        (outline := self._outlines[name]).draw(RecordingPen())
        return float(outline.width * self._scale_of(name) * 1000)

    def is_blank(self, name: str) -> bool:
        if name in self._outlines:
            self._outlines[name].draw(pen := RecordingPen())
            return not any(verb in ("lineTo", "curveTo", "addComponent") for verb, _ in pen.value)
        return True

    def names_by_cid(self) -> dict[int, str]:
        return dict(enumerate(self.names))

    def _scale_of(self, name: str) -> float:
        return self._scale


class Compact(PostScript):
    def __init__(self, content: bytes) -> None:
        fonts = CFFFontSet()
        fonts.decompile(io.BytesIO(content), None)
        top = self._top = fonts[0]
        self._has_cids = hasattr(top, "ROS")
        encoding = None if self._has_cids else top.Encoding
        super().__init__(top.CharStrings, list(top.charset), encoding, top.FontMatrix[0])

    def names_by_cid(self) -> dict[int, str]:
        if not self._has_cids:
            return super().names_by_cid()
        return {0: self.names[0]} | {int(name[3:8]): name for name in self.names[1:]}

    def _scale_of(self, name: str) -> float:
        """A part of the font may have a scale of its own, besides or instead of the whole's."""
        if self._has_cids:
            part = self._top.FDArray[self._outlines.getItemAndSelector(name)[1] or 0]
            if matrix := part.rawDict.get("FontMatrix"):
                return float(matrix[0] * self._top.rawDict.get("FontMatrix", [1])[0])
        return self._scale


def type_1(content: bytes) -> PostScript:
    start, _, encrypted = content.partition(b"currentfile eexec")
    plain = eexec.decrypt(encrypted.lstrip(b" \t\r\n"), _EEXEC_KEY)[0]
    # This also refuses hexadecimal digits in the place of bytes, which a PDF may not have.
    private = plain[4 : plain.index(b"currentfile closefile")]
    font = psLib.suckfont(start + b"\n" + private, "latin-1")
    skipped, routines = font["Private"].get("lenIV", 4), list[T1CharString]()

    def decrypted(code: bytes) -> T1CharString:
        return T1CharString(eexec.decrypt(code, _CHARSTRING_KEY)[0][skipped:], subrs=routines)

    routines.extend(decrypted(code or b"") for code in font["Private"].get("Subrs", []))
    outlines = {name: decrypted(code) for name, code in font["CharStrings"].items()}
    return PostScript(outlines, list(outlines), font.get("Encoding"), font["FontMatrix"][0])


def compact_part(open_type: bytes) -> bytes | None:
    """The outlines of an OpenType font, unless they are of the TrueType kind."""
    tables = SFNTReader(io.BytesIO(open_type))
    return bytes(tables["CFF "]) if "CFF " in tables else None
