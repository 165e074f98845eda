"""Reads which letters a font of the PDF has, with their codes and their widths."""

import re
from collections.abc import Iterator

import pikepdf
from pikepdf import Array, Name, Object, Stream, String
from pypdf._codecs import adobe_glyphs, charset_encoding

from ..page_content import items, member, name_text

WINDOWS_CODES = {
    letter: code
    for code, letter in enumerate(charset_encoding["/WinAnsiEncoding"])
    if letter.isprintable()
}

_MAX_CODES = 0x10000
_FONT_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
_SUBSET = re.compile(r"/[A-Z]{6}\+")


def glyphs_of(font: Object) -> Iterator[tuple[str, tuple[bytes, float]]]:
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
    is_subset = _SUBSET.match(name_text(font.get("/BaseFont")))
    letters = {} if is_subset else _letters_by_encoding(font)
    for code, letter in (letters | dict(_letters_by_map(font))).items():
        is_there = widths.get(code) and (is_embedded or letter in WINDOWS_CODES)
        if is_there and 0 <= code < 256 and font.get("/Subtype") != Name.Type3:
            yield letter, (bytes([code]), widths[code] / 1000)


def _letters_by_encoding(font: Object) -> dict[int, str]:
    encoding = font.get("/Encoding")
    base = encoding if isinstance(encoding, Name) else member(encoding, "/BaseEncoding")
    letters, code = dict(enumerate(charset_encoding.get(name_text(base), []))), 0
    for each in items(member(encoding, "/Differences")):
        if isinstance(each, int):
            code = each
        else:
            letters[code], code = adobe_glyphs.get(name_text(each), ""), code + 1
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
