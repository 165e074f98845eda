"""A DevTools client for Chromium's pipe: JSON messages, each ended by a NUL byte."""

import base64
import itertools
import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import trio

from .messages import MAX_OUTPUT_BYTES

Json = dict[str, Any]
Listener = Callable[[str, Json], None]

# The largest honest message is a PDF in base64.
MAX_MESSAGE_BYTES = MAX_OUTPUT_BYTES * 4 // 3 + 4096
_PIECE_BYTES = 3 * 2**16  # a multiple of 3, so that pieces of base64 can be joined


class Refused(Exception):
    """The browser answered a command with an error."""


class Disconnected(Exception):
    """The pipe closed, or carried something that is not DevTools."""


class Oversize(Disconnected):
    """The browser sent a message longer than any that we accept."""


class Connection:
    """Commands out, answers and events in. Nothing moves unless `send` and `receive` run.

    A call to a dead browser is never answered: whoever runs `receive` cancels the callers.
    """

    def __init__(self) -> None:
        self.listeners: dict[str | None, Listener] = {}  # by session; None is the browser's own
        self._ids = itertools.count(1)
        self._waiting: dict[int, trio.MemorySendChannel[Json]] = {}
        self._post, self._outbox = trio.open_memory_channel[Iterable[bytes]](math.inf)

    async def call(self, method: str, session: str | None = None, /, **params: object) -> Json:
        number = next(self._ids)
        self._waiting[number], answers = trio.open_memory_channel[Json](1)
        try:
            self._post.send_nowait([_encode(number, method, session, params) + b"\0"])
            answer = await answers.receive()
        finally:
            self._waiting.pop(number, None)
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        result: Json = answer["result"]
        return result

    def post(self, method: str, session: str | None = None, /, **params: object) -> None:
        """Send a command without waiting for its answer."""
        self._post.send_nowait([_encode(next(self._ids), method, session, params) + b"\0"])

    def post_with_body(self, method: str, body: bytes, /, **params: object) -> None:
        """Like `post`, with a `body` that is encoded only as fast as the browser reads it."""
        message = _encode(next(self._ids), method, None, {**params, "body": ""})
        self._post.send_nowait(_spliced(message, body))

    async def send(self, pipe: trio.abc.SendStream) -> None:
        async for message in self._outbox:
            for piece in message:
                try:
                    await pipe.send_all(piece)
                except trio.BrokenResourceError as error:
                    raise Disconnected from error

    async def receive(self, pipe: trio.abc.ReceiveStream) -> None:
        """Deliver what the browser says. Ends only by raising Disconnected."""
        message = bytearray()
        while data := await pipe.receive_some():
            *endings, beginning = data.split(b"\0")
            for ending in endings:
                message += ending
                self._deliver(message)
                message.clear()
            message += beginning
            if len(message) > MAX_MESSAGE_BYTES:
                raise Oversize
        raise Disconnected

    def _deliver(self, raw: bytearray) -> None:
        try:
            message = json.loads(raw.decode(errors="replace"))
            if "id" in message:
                if caller := self._waiting.pop(message["id"], None):
                    caller.send_nowait(message)
            elif listener := self.listeners.get(message.get("sessionId")):
                listener(message["method"], message.get("params", {}))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Disconnected from error


def _encode(number: int, method: str, session: str | None, params: object) -> bytes:
    address = {} if session is None else {"sessionId": session}
    return json.dumps({"id": number, **address, "method": method, "params": params}).encode()


def _spliced(message: bytes, body: bytes) -> Iterator[bytes]:
    """Put `body` into the empty string that ends `message`."""
    close = b'"}}'
    yield message.removesuffix(close)
    for start in range(0, len(body), _PIECE_BYTES):
        yield base64.b64encode(body[start : start + _PIECE_BYTES])
    yield close + b"\0"
