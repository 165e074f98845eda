"""multipart/form-data as a stream of parts. Nothing is spooled, and a cut-off form is an error."""

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.sansio import multipart

from ..basics import MIB
from ..problems import InvalidRequest, TooLarge
from ..store.vault import Source

MAX_PARTS = 1100
PIECE = MIB // 4  # The decoder's limit is on what it holds at one time.
MAX_HELD_BACK = 64


class Form:
    def __init__(self, source: Source, boundary: str | None) -> None:
        if not boundary:
            raise InvalidRequest("The multipart Content-Type has no boundary.")
        self._source, self._in_part = source, False
        self._decoder = multipart.MultipartDecoder(boundary.encode(), MIB, max_parts=MAX_PARTS)
        self._unfed = b""

    async def next_part(self) -> tuple[str, str | None] | None:
        """The next part's field name and file name, or None after the last."""
        while True:
            event = await self._next_event()
            if isinstance(event, multipart.File | multipart.Field):
                self._in_part = True
                return event.name or "", getattr(event, "filename", None)
            if isinstance(event, multipart.Epilogue):
                return None

    async def read_some(self) -> bytes:
        """The next bytes of the present part, or b"" at its end."""
        while self._in_part:
            event = await self._next_event()
            assert isinstance(event, multipart.Data)
            self._in_part = event.more_data
            if event.data:
                return event.data
        return b""

    async def read_all(self) -> bytes:
        pieces = []
        while data := await self.read_some():
            pieces.append(data)
        return b"".join(pieces)

    async def _next_event(self) -> multipart.Event:
        try:
            while isinstance(event := self._decoder.next_event(), multipart.NeedData):
                self._decoder.receive_data(await self._next_piece() or None)
        except RequestEntityTooLarge:
            raise TooLarge("The form has too many parts, or a part's head is too large.") from None
        except (ValueError, AttributeError):
            raise InvalidRequest("The multipart body is malformed or cut short.") from None
        return event

    async def _next_piece(self) -> bytes:
        """Never ends just after a boundary, where the decoder would take a line break for data."""
        while True:
            piece = self._unfed[:PIECE]
            if cut := max(len(piece.rstrip(b"- \t")), len(piece) - MAX_HELD_BACK):
                break
            if not (data := await self._source()):
                cut = len(piece)
                break
            self._unfed += data
        self._unfed = self._unfed[cut:]
        return piece[:cut]
