"""The server's WebSocket, opened like any request, so with the same TLS, proxy and errors.

Nothing reads in the background. It therefore needs no task or thread, and a caller who falls
behind holds back the server rather than filling memory.
"""

import base64
import json
import os
from collections import deque
from contextlib import suppress
from typing import Any, Self

import httpcore
import httpx
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import Protocol, Side, State

from ._errors import TympanError, Unauthenticated
from ._replies import refusal, understanding
from ._wire import CONNECT_SECONDS, Request, Wire, exchange, failing_as_connection, no_answer

SIGNED_OUT = 4401
WRITE_SECONDS = 1  # Only a few small frames are ever sent.
BROKEN = (httpcore.NetworkError, httpcore.TimeoutException)


class Socket:
    def __init__(self, wire: Wire, upgraded: httpx.Response) -> None:
        self._wire, self.response = wire, upgraded
        self._protocol = Protocol(Side.CLIENT, state=State.OPEN)
        self._messages: deque[bytes] = deque()
        self._partial = self._unsent = b""
        self.heard_at = wire.now()

    @classmethod
    async def open(cls, wire: Wire) -> Self:
        headers = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
        }
        limit = {"timeout": wire.http.timeout.connect or CONNECT_SECONDS}
        response = await exchange(wire, Request("GET", "/ws", limit, headers))
        if response.status_code != httpx.codes.SWITCHING_PROTOCOLS:
            raise refusal(response)
        return cls(wire, response)

    def call(self, method: str, **params: object) -> None:
        """It goes out with the next `receive`. Its reply has the method's name for an id."""
        call = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
        self._protocol.send_text(json.dumps(call).encode())

    async def receive(self, seconds: float) -> Any:
        """The next message, or None if there is none yet. Cancelling it loses nothing."""
        if not self._messages:
            if self._protocol.state is not State.OPEN:
                raise self._why_closed()
            with failing_as_connection(self._wire, *BROKEN), suppress(httpcore.ReadTimeout):
                await self._flush()
                self._take(await self._wire.read(self.response, seconds))
        if not self._messages:
            return None
        with understanding(self.response):
            return json.loads(self._messages.popleft())

    async def close(self) -> None:
        try:
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            with suppress(*BROKEN):
                await self._flush()
        finally:
            await self._wire.hang_up(self.response)

    async def _flush(self) -> None:
        self._unsent += b"".join(self._protocol.data_to_send())
        if self._unsent:
            await self._wire.write(self.response, self._unsent, WRITE_SECONDS)
            self._unsent = b""

    def _take(self, data: bytes) -> None:
        self.heard_at = self._wire.now()
        if data:
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        for frame in self._protocol.events_received():
            if isinstance(frame, Frame) and frame.opcode in (Opcode.TEXT, Opcode.CONT):
                self._partial += frame.data
                if frame.fin:
                    self._messages.append(self._partial)
                    self._partial = b""

    def _why_closed(self) -> TympanError:
        close = self._protocol.close_rcvd
        if close and close.code == SIGNED_OUT:
            return Unauthenticated._saying("The token was revoked.", status=401)
        return no_answer(self._wire, f"the connection ended with {close or 'no reason given'}")
