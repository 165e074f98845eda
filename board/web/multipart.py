"""Reads a multipart/form-data body part by part, while it arrives.

Nothing is written to disk, and a form that is cut short is an error. The parts, their heads and
the boundary all have limits, so that no form costs much more than receiving its bytes does.

Two libraries could do this work, but neither reads all that clients send. Werkzeug's decoder misses
a boundary when the bytes arrive cut at certain places. python-multipart refuses a form whose lines
end in a line feed alone, and a header that is folded over two lines.
"""

import re

from werkzeug.http import parse_options_header

from ..basics import KIB, MIB
from ..problems import InvalidRequest, TooLarge
from ..store.vault import Source
from .bodies import read_to_end

MAX_PARTS = 1100
MAX_BOUNDARY = 256  # The standard allows 70 characters.
MAX_HEAD = 16 * KIB
# A head costs far more to read than content. This is enough for 1,000 files with the longest paths.
MAX_ALL_HEADS = 1280 * KIB
MAX_PADDING = 64  # Blanks may follow a boundary.
MAX_TEXT = 4 * MIB + 8  # More than any option may have, even at four bytes a character.
MALFORMED = "The multipart body is malformed or cut short."

LINE_BREAK = re.compile(rb"[\r\n]")
BLANK_LINE = re.compile(rb"\n\r?\n")
DISPOSITION = re.compile(r"\ncontent-disposition[ \t]*:(.*(?:\n[ \t].*)*)", re.IGNORECASE)


class Form:
    def __init__(
        self,
        source: Source,
        boundary: str | None,
        *,
        most_parts: int = MAX_PARTS,
        all_heads: int = MAX_ALL_HEADS,
    ) -> None:
        if not boundary:
            raise InvalidRequest("The multipart Content-Type has no boundary.")
        if len(boundary) > MAX_BOUNDARY:
            raise InvalidRequest(f"A multipart boundary may be {MAX_BOUNDARY} characters at most.")
        self._source, mark = source, boundary.encode()
        pattern = rb"\n--%s(?:(--)|[ \t]{0,%d}+\r?+(?=\n))" % (re.escape(mark), MAX_PADDING)
        self._delimiter = re.compile(pattern)
        self._longest_delimiter = len(b"\r\n--%s\r\n" % mark) + MAX_PADDING
        # The line feed before a part stays in the buffer, since a delimiter may begin with it.
        self._buffer, self._start = bytearray(b"\n"), 1
        self._in_part, self._is_last = True, False  # The preamble is skipped like an unread part.
        self._parts = self._head_bytes = 0
        self._most_parts, self._all_heads = most_parts, all_heads

    async def next_part(self) -> tuple[str, str | None] | None:
        """The next part's field name and file name, or None after the last."""
        while await self.read_some():
            pass
        if self._is_last:
            while await self._source():
                pass
            return None
        self._parts += 1
        if self._parts > self._most_parts:
            raise TooLarge(f"A form may have {self._most_parts:,} parts at most.")
        searched = 0
        while not (blank := BLANK_LINE.search(self._buffer, searched, MAX_HEAD)):
            if len(self._buffer) >= MAX_HEAD:
                raise TooLarge(f"A part's head may be {MAX_HEAD // KIB} KiB at most.")
            searched = len(self._buffer) - 2  # The blank line may have begun.
            await self._receive()
        head = self._buffer[: blank.start()]
        self._head_bytes += len(head)
        if self._head_bytes > self._all_heads:
            raise TooLarge(f"The parts' heads may be {self._all_heads // KIB:,} KiB in all.")
        del self._buffer[: blank.end() - 1]
        self._in_part, self._start = True, 1
        return _names(head)

    async def read_some(self) -> bytes:
        """The next bytes of the present part, or b"" at its end."""
        while self._in_part:
            if found := self._delimiter.search(self._buffer):
                self._in_part, self._is_last = False, found.lastindex is not None
                return self._take(found.start(), found.end()).removesuffix(b"\r")
            # A line break near the end may turn out to begin a delimiter.
            doubt = LINE_BREAK.search(self._buffer, len(self._buffer) - self._longest_delimiter)
            if (end := doubt.start() if doubt else len(self._buffer)) > self._start:
                return self._take(end, end)
            await self._receive()
        return b""

    async def read_all(self) -> bytes:
        return await read_to_end(self.read_some)

    def _take(self, end: int, resume: int) -> bytes:
        data, self._start = bytes(self._buffer[self._start : end]), 0
        del self._buffer[:resume]
        return data

    async def _receive(self) -> None:
        if not (data := await self._source()):
            raise InvalidRequest(MALFORMED)
        self._buffer += data


def as_text(content: bytes) -> str:
    """A field's text. Of one that is far too long, only enough is decoded to have it refused."""
    return content[:MAX_TEXT].decode(errors="replace")


def _names(head: bytearray) -> tuple[str, str | None]:
    try:
        disposition = DISPOSITION.search(head.decode())
    except UnicodeDecodeError:
        raise InvalidRequest("A part's head must be UTF-8.") from None
    if not disposition:
        raise InvalidRequest(MALFORMED)
    _, options = parse_options_header(re.sub("[\r\n]", "", disposition[1]))
    return options.get("name", ""), options.get("filename")
