"""Reads the body of another host's answer, within a limit on its size."""

import re
import zlib
from collections.abc import Callable
from contextlib import aclosing, suppress

import httpx
import trio

from ...supervisor.browser.messages import NotFetched

# The browser can only be given whole answers, so an event stream is cut when it pauses.
STREAM_PAUSE, STREAM_SECONDS = 1.0, 5.0
_WHOLE_EVENTS = re.compile(rb".*(?:\n\n|\r\r|\n\r\n)", re.DOTALL)
_NO_RECONNECTING = b"retry: 86400000\n\n"  # The same events would come again.
_PACKINGS = ("gzip", "x-gzip", "deflate")
_MOST_PACKINGS = 3
_QUICK_BYTES = 2**16  # Unpacking this much takes less time than handing it to a thread.

# Is told how many bytes were added and how many the body has now. It raises if they are too many.
Spend = Callable[[int, int], None]


async def read_body(answer: httpx.Response, spend: Spend, most_bytes: int) -> tuple[bytes, bool]:
    """The body, unpacked, and whether it is only the beginning of an event stream."""
    is_stream = answer.headers.get("content-type", "").startswith("text/event-stream")
    pieces, size, end = [], 0, trio.current_time() + STREAM_SECONDS
    async with aclosing(aiter(answer.stream)) as stream:  # type: ignore[arg-type,type-var]
        with trio.move_on_at(end if is_stream else float("inf")) as cut:
            async for piece in stream:
                size += len(piece)
                spend(len(piece), size)
                pieces.append(piece)
                if is_stream:
                    cut.deadline = min(end, trio.current_time() + STREAM_PAUSE)
    body, is_cut = b"".join(pieces), cut.cancelled_caught
    packings = answer.headers.get_list("content-encoding", split_commas=True) if body else []
    if len(packings) > _MOST_PACKINGS:
        raise NotFetched("asset_unreadable", "Its host packed it too many times.")
    for packing in map(str.lower, reversed(packings)):  # A browser ignores names that it lacks.
        if packing in ("br", "zstd"):
            raise NotFetched("asset_unreadable", f"Its host packed it with {packing}, unasked.")
        if packing in _PACKINGS:
            body = _unpacked(packed := body, min(most_bytes, _QUICK_BYTES), is_cut)
            if len(body) > _QUICK_BYTES:
                body = await trio.to_thread.run_sync(_unpacked, packed, most_bytes, is_cut)
            spend(len(body) - len(packed), len(body))
    if is_cut:
        body = (events[0] if (events := _WHOLE_EVENTS.match(body)) else b"") + _NO_RECONNECTING
    return body, is_cut


def _unpacked(packed: bytes, most_bytes: int, is_cut: bool) -> bytes:
    """Stops just past the limit, which httpx's own decoder does not."""
    for form in (32 + zlib.MAX_WBITS, -zlib.MAX_WBITS):  # with gzip's or zlib's header, or bare
        decoder = zlib.decompressobj(form)
        with suppress(zlib.error):
            body = decoder.decompress(packed, most_bytes + 1)
            if decoder.eof or is_cut or len(body) > most_bytes:
                return body
    raise NotFetched("asset_unreadable", "Its host sent damaged gzip data.")
