"""Fonts with codes of several bytes, in which glyphs are known by numbers called CIDs."""

import itertools
from collections.abc import Collection, Iterable, Mapping

from pikepdf import Array, Dictionary, Name, Object, Stream

from ..page_content import name_text
from .font_encodings import CharacterMap, cid_widths, glyphs_by_cid
from .font_programs import TrueType
from .fonts import Font, Glyph, UnusableFont, program_of
from .review import Review, dictionary_in, number


class CompositeFont(Font):
    def __init__(self, font: Object, review: Review) -> None:
        super().__init__(font, review)
        part = self._part = font.DescendantFonts[0]
        review.put(part, "/Type", Name.Font)
        program = self._program = program_of(part, review)
        self._map = self._character_map()
        self._other_width = number(part.get("/DW"), 1000)
        stated = list(cid_widths(part))
        self._widths = {cid: number(width) for cid, width in stated}
        # Viewers differ on a CID that has two widths, or something else in the place of one.
        if len(self._widths) < len(stated) or any(number(w, -1) == -1 for _, w in stated):
            self._state_widths({})
        self._glyphs: Mapping[int, int | str]
        if not isinstance(program, TrueType):
            self._glyphs = program.names_by_cid()
        elif isinstance(table := part.get("/CIDToGIDMap"), Stream):
            glyphs = glyphs_by_cid(table.read_bytes()).items()
            self._glyphs = {cid: glyph for cid, glyph in glyphs if 0 < glyph < program.glyph_count}
        else:
            review.put(part, "/CIDToGIDMap", Name.Identity)
            self._glyphs = {glyph: glyph for glyph in range(program.glyph_count)}
        # The list of a subset's glyphs is demanded by part 1, and must be right in the others.
        listing = review.pdf.make_stream(_bits({0, *self._glyphs})) if review.is_part_1 else None
        review.put(part.FontDescriptor, "/CIDSet", listing)

    def _character_map(self) -> CharacterMap | None:
        """None if each two bytes are a CID."""
        encoding = self.font.get("/Encoding")
        if name_text(encoding) in ("/Identity-H", "/Identity-V"):
            self.is_vertical = encoding == "/Identity-V"
            return None
        if not isinstance(encoding, Stream) or not (found := CharacterMap(encoding)).is_whole:
            raise UnusableFont("has an encoding that is not embedded, which Tympan cannot check")
        self.is_vertical = found.is_vertical
        self.review.put(encoding, "/WMode", int(found.is_vertical))
        # The map and the font must name the same set of characters.
        given = dictionary_in(encoding, "/CIDSystemInfo") or self._part.CIDSystemInfo
        for holder in (encoding, self._part):
            characters = Dictionary(
                Registry=str(given.Registry),
                Ordering=str(given.Ordering),
                Supplement=int(number(given.get("/Supplement"))),
            )
            self.review.put(holder, "/CIDSystemInfo", characters)
        return found

    def codes_in(self, text: bytes) -> Iterable[bytes]:
        if self._map:
            return self._map.codes_in(text)
        return [text[start : start + 2] for start in range(0, len(text), 2)]

    def _cid_of(self, code: bytes) -> int:
        if self._map:
            return self._map.cid_of(code)
        return int.from_bytes(code) if len(code) == 2 else 0

    def _look_up(self, code: bytes) -> Glyph:
        cid, program = self._cid_of(code), self._program
        stated, glyph = self._widths.get(cid, self._other_width), self._glyphs.get(cid)
        if isinstance(program, TrueType):
            # Only part 1 allows the glyph that stands for missing ones.
            if (cid and glyph) or (glyph == 0 and self.review.is_part_1):
                return Glyph(stated, program.width(int(glyph)))
            return Glyph(stated, None, program.is_blank(int(glyph or 0)))
        if cid and glyph:
            return Glyph(stated, program.width(str(glyph)))
        return Glyph(stated, None, program.is_blank(program.names[0]))

    def _state_widths(self, widths: dict[bytes, float]) -> None:
        every = {cid: number(width) for cid, width in cid_widths(self._part)}
        every |= {self._cid_of(code): width for code, width in widths.items()}
        listing: list[object] = []
        for _, run in itertools.groupby(enumerate(sorted(every)), lambda at: at[1] - at[0]):
            cids = [cid for _, cid in run]
            listing.extend([cids[0], Array(every[cid] for cid in cids)])
        self.review.put(self._part, "/W", Array(listing))


def _bits(cids: Collection[int]) -> bytes:
    bits = bytearray(max(cids) // 8 + 1)
    for cid in cids:
        bits[cid // 8] |= 0x80 >> cid % 8
    return bytes(bits)
