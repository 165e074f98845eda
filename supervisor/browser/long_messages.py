"""Reads a long DevTools message piece by piece, so that no step holds up the event loop.

What makes a message long is nearly always a string. In the answer to one of our commands, that may
be a PDF or a picture, which we need whole. In an event it is something that the page chose, such as
a line for the console, and its beginning is enough. Only the body of a request is kept whole there,
or becomes null if it is too large or not wanted.

So long strings are taken out of the message as it arrives, and only what is left is parsed as JSON.
"""

import base64
import io
import json
import re
from typing import Any

import trio

LONG_BYTES = 2**16
_BASE64_PIECE = 2**20
_MAX_REST_BYTES = 2**22
MAX_BODY_BYTES = 2**24  # of a request, which the server may have to pass on
_MAX_ENCODED_BODY = (MAX_BODY_BYTES + 2) // 3 * 4
_UNFINISHED_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{0,3})?\Z")


class LongString(io.BytesIO):
    """A string as JSON spells it, without its quotes. It can be sent back in a command as it is."""

    @classmethod
    def of(cls, text: "str | LongString") -> "LongString":
        """For base64 in an answer, which is an ordinary string if it is short."""
        return cls(text.encode()) if isinstance(text, str) else text


async def decode_in_place(encoded: LongString) -> None:
    """Decode a file over its own base64, so that it is in memory only once."""
    size = 0
    with encoded.getbuffer() as view:
        for start in range(0, len(view), _BASE64_PIECE):
            piece = base64.b64decode(bytes(view[start : start + _BASE64_PIECE]), validate=True)
            view[size : size + len(piece)] = piece
            size += len(piece)
            await trio.lowlevel.checkpoint()
    encoded.truncate(size)


class LongMessage:
    def __init__(self, beginning: bytes, *, keeps_body: bool = False) -> None:
        self.size = 0
        self.is_answer = beginning.startswith(b'{"id"')
        self._rest = bytearray()
        self._string: LongString | None = None  # the one that is being read
        self._long_strings: list[LongString] = []
        self._unfinished = b""
        self._body_room, self._is_body = _MAX_ENCODED_BODY if keeps_body else 0, False
        self.add(beginning)

    def add(self, data: bytes) -> None:
        self.size += len(data)
        if len(self._rest) > _MAX_REST_BYTES:
            return
        if b"\\" in (data := self._unfinished + data):
            # Spelled like this, every backslash begins an escape, and no quote is part of one.
            data = data.replace(b"\\\\", rb"\u005c").replace(b'\\"', rb"\u0022")
        found = _UNFINISHED_ESCAPE.search(data, len(data) - 5)
        self._unfinished = found[0] if found else b""
        for position, text in enumerate(data.removesuffix(self._unfinished).split(b'"')):
            if position:
                self._pass_quote()
            if self._string is None:
                self._rest += text
            elif self._is_body:
                self._body_room -= len(text)
                self._string.write(text if self._body_room >= 0 else b"")
            elif self.is_answer or self._string.tell() <= LONG_BYTES:
                self._string.write(text)

    def _pass_quote(self) -> None:
        string = self._string
        self._string = None if string else LongString()
        if not string:
            self._is_body = not self.is_answer and self._rest.endswith(b'"bytes":')
        elif self._is_body and self._body_room < 0:
            self._rest += b"null"
        elif (self.is_answer or self._is_body) and string.tell() > LONG_BYTES:
            self._long_strings.append(string)
            self._rest += b"NaN"  # It marks the string's place, since no JSON holds it otherwise.
        else:
            self._rest += b'"%b"' % string.getvalue()

    def finish(self, ending: bytes) -> Any:
        """The message. An event that is too long even with its strings cut short is left empty."""
        self.add(ending)
        if len(self._rest) > _MAX_REST_BYTES and not self.is_answer:
            return {"method": ""}
        text = self._rest.decode(errors="replace")
        return json.loads(text, parse_constant=lambda _: self._long_strings.pop(0))
