"""How the bytes of a text select glyphs."""

import itertools
import struct
from collections.abc import Iterator, Mapping, Sequence

import pikepdf
from fontTools import agl
from fontTools.encodings.MacRoman import MacRoman
from fontTools.encodings.StandardEncoding import StandardEncoding
from pikepdf import Dictionary, Object

from ..page_content import listed, name_text

NO_GLYPH = ".notdef"
MAX_CID = 65_535


def _windows_names() -> list[str]:
    unusual = {0xA0: "space", 0xAD: "hyphen"}
    unusual |= {0xB2: "twosuperior", 0xB3: "threesuperior", 0xB9: "onesuperior"}
    letters = bytes(range(256)).decode("cp1252", errors="replace")
    names = [unusual.get(ord(each)) or agl.UV2AGL.get(ord(each), "bullet") for each in letters]
    return [NO_GLYPH] * 32 + names[32:]


_NAMED: Mapping[str, Sequence[str]] = {
    "/StandardEncoding": StandardEncoding,
    "/WinAnsiEncoding": _windows_names(),
    "/MacRomanEncoding": [NO_GLYPH] * 32 + MacRoman[32:202] + ["space"] + MacRoman[203:],
}
MACINTOSH_CODES = {name: code for code, name in enumerate(MacRoman) if code >= 32}


def base_of(font: Object) -> str:
    encoding = font.get("/Encoding")
    return name_text(
        encoding.get("/BaseEncoding") if isinstance(encoding, Dictionary) else encoding
    )


def differences_of(font: Object) -> dict[int, str]:
    encoding, names, code = font.get("/Encoding"), {}, 0
    for item in listed(encoding.get("/Differences")) if isinstance(encoding, Dictionary) else ():
        if type(item) is int:
            code = item
        elif isinstance(item, pikepdf.Name):
            names[code], code = bytes(item)[1:].decode("latin-1"), code + 1
        else:
            raise ValueError("an encoding has only codes and names")
    return names


def glyph_names(font: Object, built_in: Sequence[str] = StandardEncoding) -> dict[int, str]:
    """The name for each code of a font with one-byte codes."""
    return dict(enumerate(_NAMED.get(base_of(font), built_in))) | differences_of(font)


def unicode_map(names: Mapping[int, str]) -> bytes:
    """What lets text be searched and copied in a font that no longer names its glyphs."""
    entries = [
        b"1 beginbfchar <%02X> <%s> endbfchar\n" % (code, text.encode("utf-16-be").hex().encode())
        for code, name in names.items()
        if (text := agl.toUnicode(name))
    ]
    return (
        b"/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        b"/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        b"/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        b"1 begincodespacerange <00> <FF> endcodespacerange\n%s"
        b"endcmap CMapName currentdict /CMap defineresource pop end end"
    ) % b"".join(entries)


class CharacterMap:
    """An embedded map from codes of one or more bytes to CIDs, the numbers of glyphs."""

    def __init__(self, stream: Object) -> None:
        self.is_vertical, self.is_whole = False, "/UseCMap" not in stream
        self._spaces: list[tuple[bytes, bytes]] = []
        self._ranges: list[tuple[bytes, bytes, int]] = []
        for instruction in pikepdf.parse_content_stream(stream):
            operator, values = str(instruction.operator), list(instruction.operands)
            if operator == "endcodespacerange":
                self._spaces += [(bytes(low), bytes(high)) for low, high in _groups(values, 2)]
            elif operator == "endcidchar":
                self._ranges += [(bytes(c), bytes(c), int(cid)) for c, cid in _groups(values, 2)]
            elif operator == "endcidrange":
                self._ranges += [(bytes(a), bytes(b), int(c)) for a, b, c in _groups(values, 3)]
            elif operator == "usecmap":
                self.is_whole = False
            elif operator == "def" and len(values) == 2 and name_text(values[0]) == "/WMode":
                self.is_vertical = values[1] == 1
        lasts = (cid + int.from_bytes(b) - int.from_bytes(a) for a, b, cid in self._ranges)
        self.is_whole &= max(lasts, default=0) <= MAX_CID

    def codes_in(self, text: bytes) -> Iterator[bytes]:
        while text:
            sizes = (len(low) for low, high in self._spaces if _is_between(low, text, high))
            yield text[: (size := next(sizes, 1) or 1)]
            text = text[size:]

    def cid_of(self, code: bytes) -> int:
        for low, high, cid in reversed(self._ranges):
            if len(low) == len(code) and low <= code <= high:
                return cid + int.from_bytes(code) - int.from_bytes(low)
        return 0


def cid_widths(font: Object) -> Iterator[tuple[int, object]]:
    """They are listed as a first CID and an array, or as a first CID, a last one and a width."""
    items = iter(listed(font.get("/W")))
    for first, second in zip(items, items, strict=False):
        if isinstance(second, pikepdf.Array):
            yield from enumerate(second.as_list(), int(first))
        else:
            cids = range(max(int(first), 0), min(int(second), MAX_CID) + 1)
            yield from zip(cids, itertools.repeat(next(items, None)))


def glyphs_by_cid(table: bytes) -> dict[int, int]:
    return dict(enumerate(struct.unpack_from(f">{len(table) // 2}H", table)))


def _groups(values: Sequence[Object], size: int) -> Iterator[tuple[Object, ...]]:
    return zip(*[iter(values)] * size, strict=True)


def _is_between(low: bytes, text: bytes, high: bytes) -> bool:
    bounds = zip(low, text, high, strict=False)
    return len(text) >= len(low) and all(least <= byte <= most for least, byte, most in bounds)
