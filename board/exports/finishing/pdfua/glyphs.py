"""Tells which characters a font's glyphs stand for, and completes the font's table of them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import pikepdf
from fontTools import agl
from fontTools.encodings.StandardEncoding import StandardEncoding
from pikepdf import Array, Name, Object, Stream

from ..page_content import listed
from ..tag_holders import member
from ..tag_tree import text_in

UNKNOWN = "\ufffd"
_CODECS = {"/WinAnsiEncoding": "cp1252", "/MacRomanEncoding": "mac_roman"}
# Every reader has the tables of these collections of glyphs.
_PUBLIC_ORDERINGS = ("GB1", "CNS1", "Japan1", "Korea1")
_BUILT_IN_NAME = re.compile(rb"dup\s+(\d{1,3})\s*/([\w.]+)\s+put")
_SYMBOLIC = 4
_ENTRIES_AT_ONCE = 100


class Glyphs:
    def __init__(self, font: Object) -> None:
        self.font = font
        self.unreadable_on: set[int] = set()  # The pages where it draws text that nobody can read.
        self._is_simple = font.get("/Subtype") != "/Type0"
        self._stated = dict(_stated_characters(font.get("/ToUnicode")))
        self._characters = {code: text for code, text in self._stated.items() if _is_valid(text)}
        self._by_name = dict(_named_characters(font)) if self._is_simple else {}
        inner = next(iter(listed(font.get("/DescendantFonts"))), font)
        self._is_public = text_in(member(inner, "/CIDSystemInfo"), "/Ordering") in _PUBLIC_ORDERINGS
        self._sizes = [1 if self._is_simple else 2]
        if not (self._is_simple or font.get("/Encoding") in ("/Identity-H", "/Identity-V")):
            self._sizes = sorted({len(code) for code in self._stated if code}) or [2]
        self._read: dict[bytes, tuple[str, bool]] = {}
        self._added: dict[bytes, str] = {}

    @property
    def name(self) -> str:
        name = self.font.get("/BaseFont") or member(self.font, "/FontDescriptor").get("/FontName")
        return name.unparse().decode()[1:].rpartition("+")[2] if isinstance(name, Name) else ""

    def read(self, shown: bytes) -> tuple[str, bool]:
        """The text of a string of glyphs, and whether all of it is known."""
        if (known := self._read.get(shown)) is None:
            texts = [self._character(code) for code in self._codes(shown)]
            text = "".join(UNKNOWN if each is None else each for each in texts)
            known = self._read[shown] = text, None not in texts
        return known

    def complete(self, shown: bytes, meaning: str) -> None:
        """The glyphs need no characters of their own, as the page says what they mean together."""
        codes = list(self._codes(shown))
        for code in codes:
            if self._character(code) is None and self._added.get(code, UNKNOWN) == UNKNOWN:
                self._added[code] = meaning if len(codes) == 1 and _is_valid(meaning) else UNKNOWN

    def store(self, pdf: pikepdf.Pdf) -> None:
        if self._added:
            self.font.ToUnicode = pdf.make_stream(_table(self._characters | self._added))

    def _codes(self, shown: bytes) -> Iterator[bytes]:
        at = 0
        while at < len(shown):
            codes = [shown[at : at + size] for size in self._sizes]
            yield (code := next((it for it in codes if it in self._stated), codes[-1]))
            at += len(code)

    def _character(self, code: bytes) -> str | None:
        if (text := self._characters.get(code)) is not None:
            return text
        # U+2060 has taken over the work of U+FEFF, which the standard forbids.
        stated = self._stated.get(code, "").replace("\ufeff", "\u2060")
        if _is_valid(text := stated if _is_valid(stated) else self._by_name.get(code, "")):
            self._added[code] = text
            return text
        return "" if self._is_public and code not in self._stated else None


def _is_valid(text: str) -> bool:
    return bool(text) and not any(sign in text for sign in "\0\ufffe\ufeff")


def _stated_characters(table: Object | None) -> Iterator[tuple[bytes, str]]:
    if not isinstance(table, Stream):
        return
    for instruction in pikepdf.parse_content_stream(table, "endbfchar endbfrange"):
        size = 2 if str(instruction.operator) == "endbfchar" else 3
        operands = list(instruction.operands)
        for at in range(0, len(operands) - size + 1, size):
            with suppress(TypeError, ValueError, OverflowError):
                yield from _range(operands[at], operands[at + size - 2], operands[at + size - 1])


def _range(first: Object, last: Object, meaning: Object) -> Iterator[tuple[bytes, str]]:
    if not all(isinstance(part, pikepdf.String | Array) for part in (first, last, meaning)):
        return
    low, high, size = int.from_bytes(bytes(first)), int.from_bytes(bytes(last)), len(bytes(first))
    texts = [bytes(it) for it in listed(meaning) if isinstance(it, pikepdf.String)]
    if texts and not isinstance(meaning, Array):
        start, length = int.from_bytes(texts[0]), max(len(texts[0]), 2)
        texts = [(start + step).to_bytes(length) for step in range(min(high - low + 1, 2**16))]
    for code, text in zip(range(low, high + 1), texts, strict=False):
        yield code.to_bytes(size), text.decode("utf-16-be", errors="replace")


def _named_characters(font: Object) -> Iterator[tuple[bytes, str]]:
    """Those that a font with codes of one byte gives by its encoding. Later ones count."""
    encoding, descriptor = font.get("/Encoding"), member(font, "/FontDescriptor")
    base = (
        encoding if isinstance(encoding, Name) else member(font, "/Encoding").get("/BaseEncoding")
    )
    flags, names = descriptor.get("/Flags"), dict[int, str]()
    if codec := _CODECS.get(str(base)):
        yield from ((bytes([n]), bytes([n]).decode(codec, "ignore")) for n in range(32, 256))
    elif font.get("/Subtype") != "/Type3":
        if isinstance(program := descriptor.get("/FontFile"), Stream):
            clear = program.read_bytes().partition(b"eexec")[0]
            names = {int(code): name.decode() for code, name in _BUILT_IN_NAME.findall(clear)}
        if not (names or (isinstance(flags, int) and flags & _SYMBOLIC)):
            names = dict(enumerate(StandardEncoding))
    code = 0
    for entry in listed(member(font, "/Encoding").get("/Differences")):
        if isinstance(entry, Name):
            names[code], code = entry.unparse().decode()[1:], code + 1
        elif isinstance(entry, int):
            code = entry
    yield from ((bytes([n]), agl.toUnicode(name)) for n, name in names.items() if 0 <= n < 256)


def _table(characters: dict[bytes, str]) -> bytes:
    sizes = sorted({len(code) for code in characters})
    spaces = " ".join(f"<{'00' * size}> <{'FF' * size}>" for size in sizes)
    entries = [
        f"<{code.hex()}> <{text[:200].encode('utf-16-be', 'replace').hex()}>"
        for code, text in sorted(characters.items())
    ]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        f"{len(sizes)} begincodespacerange {spaces} endcodespacerange",
    ]
    for at in range(0, len(entries), _ENTRIES_AT_ONCE):
        some = entries[at : at + _ENTRIES_AT_ONCE]
        lines += f"{len(some)} beginbfchar", *some, "endbfchar"
    lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
    return "\n".join(lines).encode()
