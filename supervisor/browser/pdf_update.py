"""Adds to a finished PDF what Chromium leaves out: its metadata, and its paper's exact size.

Nearly every page names its language, so this must cost next to nothing. It appends new versions of
a few small objects, which is what PDF calls an incremental update. It relies on how Chromium writes
a file: one cross-reference table, and no compressed objects. No stream is ever read.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import trio

_POINTS_PER_PIXEL = 0.75
_MAX_ROUNDING = 1.5  # points, by which Chromium's paper may differ from the one asked for
_ENTRY_BYTES = 20
_OBJECTS_AT_ONCE = 500
_END = re.compile(
    rb"<</Size (\d{1,9})\s/Root (\d+) 0 R\s/Info (\d+) 0 R>>\sstartxref\s(\d+)\s%%EOF"
)
_TABLE = re.compile(rb"xref\n0 \d+\n")
_OBJECT = re.compile(rb"\d+ 0 obj\n(<<.{0,65536}?)>>\nendobj", re.DOTALL)
_PAGE = re.compile(rb"\d+ 0 obj\n<</Type /Page\s")
_PAGE_BOX = re.compile(rb"/MediaBox \[0 0 ([\d.]{1,20}) ([\d.]{1,20})\]")
_CONTENTS = re.compile(rb"/Contents (\d+ 0 R)")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,8}(-[a-zA-Z0-9]{1,8})*")


@dataclass(frozen=True)
class Metadata:
    author: str = ""
    description: str = ""
    keywords: str = ""
    language: str = ""


class UnknownFormat(Exception):
    """The PDF is not written as Chromium has always written one."""


class _Update:
    def __init__(self, pdf: memoryview) -> None:
        end = _END.search(pdf, max(len(pdf) - 200, 0))
        if not (end and (table := _TABLE.match(pdf, int(end[4])))):
            raise UnknownFormat
        self.size, self.root, self.info, self._last_table = map(int, end.groups())
        if self.size * _ENTRY_BYTES > len(pdf) - table.end():
            raise UnknownFormat
        self._pdf, self._entries = pdf, table.end()
        self._new: dict[int, bytes] = {}

    def _offset(self, number: int) -> int:
        start = self._entries + number * _ENTRY_BYTES
        return int(bytes(self._pdf[start : start + 10]))

    def is_page(self, number: int) -> bool:
        return bool(_PAGE.match(self._pdf, self._offset(number)))

    def read(self, number: int) -> bytes:
        """A dictionary without its closing brackets."""
        if found := _OBJECT.match(self._pdf, self._offset(number)):
            return found[1]
        raise UnknownFormat

    def write(self, number: int, opened: bytes) -> None:
        self._new[number] = opened + b">>"

    def add_stream(self, data: bytes) -> int:
        self._new[self.size] = b"<</Length %d>> stream\n%b\nendstream" % (len(data), data)
        self.size += 1
        return self.size - 1

    def encoded(self) -> bytes:
        if not self._new:
            return b""
        objects, table = bytearray(b"\n"), bytearray(b"xref\n0 1\n0000000000 65535 f \n")
        for number, body in sorted(self._new.items()):
            table += b"%d 1\n%010d 00000 n \n" % (number, len(self._pdf) + len(objects))
            objects += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        numbers = self.size, self.root, self.info, self._last_table, len(self._pdf) + len(objects)
        trailer = b"trailer\n<</Size %d /Root %d 0 R /Info %d 0 R /Prev %d>>\nstartxref\n%d\n"
        return bytes(objects + table + trailer % numbers + b"%%EOF\n")


async def update_of(
    pdf: memoryview, metadata: Metadata, papers: Sequence[tuple[float, float]]
) -> bytes:
    """The bytes to append. A page near one of `papers`, in CSS pixels, gets exactly that size."""
    if metadata == Metadata() and not papers:
        return b""
    update = _Update(pdf)
    if facts := b"".join(_facts(metadata)):
        update.write(update.info, update.read(update.info) + facts)
    language = metadata.language.replace("_", "-")
    if _LANGUAGE.fullmatch(language):
        catalog = re.sub(rb"\n/Lang \([\w-]*\)", b"", update.read(update.root))
        update.write(update.root, catalog + b"\n/Lang (%b)" % language.encode())
    for number in range(1, update.size if papers else 0):
        if update.is_page(number):
            _resize(update, number, papers)
        if number % _OBJECTS_AT_ONCE == 0:
            await trio.lowlevel.checkpoint()
    return update.encoded()


def _facts(metadata: Metadata) -> Iterator[bytes]:
    named = {b"Author": metadata.author, b"Subject": metadata.description}
    for name, text in {**named, b"Keywords": metadata.keywords}.items():
        if text:
            yield b"\n/%b <FEFF%b>" % (name, text.encode("utf-16-be").hex().encode())


def _resize(update: _Update, number: int, papers: Sequence[tuple[float, float]]) -> None:
    """Chromium rounds a paper's size, and draws from its top left corner."""
    page = update.read(number)
    if not (box := _PAGE_BOX.search(page)):
        raise UnknownFormat
    made = float(box[1]), float(box[2])
    exact = [(width * _POINTS_PER_PIXEL, height * _POINTS_PER_PIXEL) for width, height in papers]
    paper = min(exact, key=lambda size: math.dist(size, made))
    if not 0.01 < math.dist(paper, made) < _MAX_ROUNDING:
        return
    # A box as large as the paper is drawn in whole pixels, and must still reach the edge.
    across, down = (
        side / min(side, made_side, max(round(side / _POINTS_PER_PIXEL), 1) * _POINTS_PER_PIXEL)
        for side, made_side in zip(paper, made, strict=True)
    )
    move = update.add_stream(b"%f 0 0 %f 0 %f cm" % (across, down, paper[1] - made[1] * down))
    page = page.replace(box[0], b"/MediaBox [0 0 %.3f %.3f]" % paper)
    update.write(number, _CONTENTS.sub(rb"/Contents [%d 0 R \1]" % move, page))
