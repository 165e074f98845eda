"""Request bodies are pulled by the route that wants them, within bounds of size and time.

Left to itself, Quart buffers a body whether or not anyone reads it, does not count a chunked one,
and spools large uploads to a plaintext file. So Quart is never shown a body.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import trio

from ..basics import KIB, MIB
from ..logs import as_problem
from ..problems import RateLimited, RequestTimeout, TooLarge
from ..settings import Settings

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Any, Any, Any], Awaitable[None]]

SCOPE_KEY = "tympan.body"
INVITE_KEY = "tympan.invite"  # The listener's way to say "100 Continue" to a client that waits.
SMALL = 64 * KIB


class Body:
    def __init__(self, guard: "Guard", scope: Message) -> None:
        headers, self._invite = dict(scope["headers"]), scope["state"][INVITE_KEY]
        self.limit = SMALL
        self.declared = int(headers.get(b"content-length", 0))
        self.has_arrived = not self.declared and b"transfer-encoding" not in headers
        self.held = 0
        self._guard, self._received = guard, 0
        self._deadline = trio.current_time() + guard.settings.upload_window_seconds
        self.inlet, self.outlet = trio.open_memory_channel[bytes](0)

    async def read_some(self) -> bytes:
        """The next bytes, or b"" at the end."""
        self._check_size()
        await self._invite()
        silence = self._guard.settings.upload_stall_seconds
        with trio.move_on_at(min(self._deadline, trio.current_time() + silence)):
            data = await anext(self.outlet, b"")
            self._received += len(data)
            self._check_size()
            return data
        raise RequestTimeout("The upload stalled, or took too long.")

    async def hold_some(self) -> bytes:
        """As `read_some`, for bytes that stay in memory until the request is answered."""
        # What could never fit is too large: trying again would not help.
        self.limit = min(self.limit, self._guard.settings.upload_buffer_mb * MIB)
        data = await self.read_some()
        # Small bodies are bounded by the number of connections, and must get through regardless.
        if self._received > SMALL:
            if len(data) > self._guard.room:
                raise RateLimited("The server is receiving too many uploads.", retry_after=3)
            self._guard.room -= len(data)
            self.held += len(data)
        return data

    async def read_all(self) -> bytes:
        pieces = []
        while data := await self.hold_some():
            pieces.append(data)
        return b"".join(pieces)

    def _check_size(self) -> None:
        if max(self.declared, self._received) > self.limit:
            size = f"{self.limit // MIB} MiB" if self.limit >= MIB else f"{self.limit // KIB} KiB"
            raise TooLarge(f"The body may be {size} at most.")


class Guard:
    """The ASGI layer between the listener and Quart."""

    def __init__(self, app: App, settings: Settings) -> None:
        self.settings, self.room = settings, settings.upload_buffer_mb * MIB
        self._app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await (self._http if scope["type"] == "http" else self._websocket)(scope, receive, send)
        except Exception as error:
            as_problem(error, "request")  # hypercorn would log its message, and answers with 500.

    async def _http(self, scope: Message, receive: Receive, send: Send) -> None:
        body = scope[SCOPE_KEY] = Body(self, scope)
        finishing = False

        async def pump() -> None:
            # Never stops receiving: hypercorn blocks, even while closing, if its queue is full.
            while (message := await receive())["type"] != "http.disconnect":
                more = message.get("more_body")
                body.has_arrived = body.has_arrived or not more
                with suppress(trio.BrokenResourceError):
                    if data := message.get("body"):
                        await body.inlet.send(data)
                if not more:
                    body.inlet.close()
            if not finishing:
                nursery.cancel_scope.cancel()

        async def guarded_send(message: Message) -> None:
            nonlocal finishing
            if message["type"] == "http.response.start":
                body.outlet.close()
                if not body.has_arrived:
                    message["headers"] = [*message["headers"], (b"connection", b"close")]
            # The last send tells of a disconnect, and must then go on to arm the idle timer.
            finishing = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(pump)
                try:
                    await self._app(scope, trio.sleep_forever, guarded_send)
                except trio.Cancelled as cancelled:
                    # It ends in a cycle, where the route's frames would keep their documents.
                    raise cancelled.with_traceback(None) from None
                nursery.cancel_scope.cancel()
        finally:
            self.room += body.held

    async def _websocket(self, scope: Message, receive: Receive, send: Send) -> None:
        async def guarded_send(message: Message) -> None:
            await send(message)
            await trio.lowlevel.checkpoint()  # A send that the kernel takes whole has none.

        await self._app(scope, receive, guarded_send)
