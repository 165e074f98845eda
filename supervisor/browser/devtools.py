"""A DevTools client for Chromium's pipe: JSON messages, each ended by a NUL byte."""

import base64
import itertools
import json
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import trio

from .long_messages import LONG_BYTES, LongMessage, LongString
from .messages import MAX_OUTPUT_BYTES

Json = dict[str, Any]
Answer = Callable[[], Awaitable[Json]]
Listener = Callable[[str, Json], None]

# The largest honest message is a PDF in base64.
MAX_MESSAGE_BYTES = MAX_OUTPUT_BYTES * 4 // 3 + 4096
_PIECE_BYTES = 3 * 2**16  # a multiple of 3, so that pieces of base64 can be joined
_MESSAGES_AT_ONCE = 8


class Refused(Exception):
    """The browser answered a command with an error."""


class Disconnected(Exception):
    """The pipe closed, or carried something that is not DevTools."""


class Oversize(Disconnected):
    """The browser sent an answer longer than any that we accept."""


class Connection:
    """Commands out, answers and events in. Nothing moves unless `send` and `receive` run.

    A call to a dead browser is never answered: whoever runs `receive` cancels the callers.
    """

    def __init__(self) -> None:
        self.listeners: dict[str | None, Listener] = {}  # by session; None is the browser's own
        self.keeps_bodies = False  # whether the long bodies of a page's requests are of use
        self._ids = itertools.count(1)
        self._waiting: dict[int, trio.MemorySendChannel[Json]] = {}
        self._post, self._outbox = trio.open_memory_channel[Iterable[bytes]](math.inf)

    async def call(self, method: str, session: str | None = None, /, **params: object) -> Json:
        with self.start(method, session, **params) as answer:
            return await answer()

    @contextmanager
    def start(
        self, method: str, session: str | None = None, /, **params: object
    ) -> Iterator[Answer]:
        """Send a command. Its answer can be awaited until the block ends."""
        number = next(self._ids)
        self._waiting[number], answers = trio.open_memory_channel[Json](1)

        async def answer() -> Json:
            if "error" in (message := await answers.receive()):
                raise Refused(message["error"]["message"])
            result: Json = message["result"]
            return result

        try:
            self._post.send_nowait(_encoded(number, method, session, params))
            yield answer
        finally:
            self._waiting.pop(number, None)

    def post(self, method: str, session: str | None = None, /, **params: object) -> None:
        """Send a command without waiting for its answer."""
        self._post.send_nowait(_encoded(next(self._ids), method, session, params))

    async def send(self, pipe: trio.abc.SendStream) -> None:
        async for message in self._outbox:
            for piece in message:
                try:
                    await pipe.send_all(piece)
                except trio.BrokenResourceError as error:
                    raise Disconnected from error

    async def receive(self, pipe: trio.abc.ReceiveStream) -> None:
        """Deliver what the browser says. Ends only by raising Disconnected."""
        begun, long = b"", None
        while data := await pipe.receive_some():
            *endings, beginning = bytes(data).split(b"\0")
            for count, ending in enumerate(endings, 1):
                self._deliver(begun + ending, long)
                begun, long = b"", None
                if count % _MESSAGES_AT_ONCE == 0:
                    await trio.lowlevel.checkpoint()
            begun += beginning
            if long:
                long.add(begun)
                begun = b""
                if long.is_answer and long.size > MAX_MESSAGE_BYTES:  # An event is not kept whole.
                    raise Oversize
            elif len(begun) > LONG_BYTES:
                begun, long = b"", LongMessage(begun, keeps_body=self.keeps_bodies)
        raise Disconnected

    def _deliver(self, ending: bytes, long: LongMessage | None) -> None:
        try:
            message = long.finish(ending) if long else json.loads(ending.decode(errors="replace"))
            if "id" in message:
                if caller := self._waiting.pop(message["id"], None):
                    caller.send_nowait(message)
            elif listener := self.listeners.get(message.get("sessionId")):
                listener(message["method"], message.get("params", {}))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Disconnected from error


def _encoded(number: int, method: str, session: str | None, params: Json) -> Iterator[bytes]:
    """A command, encoded only as fast as the browser reads it. Bytes are sent as base64."""
    large = {name: it for name, it in params.items() if isinstance(it, bytes | LongString)}
    small = {name: it for name, it in params.items() if name not in large}
    address = {} if session is None else {"sessionId": session}
    command = json.dumps({"id": number, **address, "method": method, "params": small})
    unsent, comma = command.removesuffix("}}"), "," if small else ""
    for name, value in large.items():
        yield f'{unsent}{comma}"{name}":"'.encode()
        data = value if isinstance(value, bytes) else value.getvalue()
        for start in range(0, len(data), _PIECE_BYTES):
            piece = data[start : start + _PIECE_BYTES]
            yield base64.b64encode(piece) if isinstance(value, bytes) else piece
        unsent, comma = '"', ","
    yield (unsent + "}}\0").encode()
