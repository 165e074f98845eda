"""Our own accept loop around hypercorn's connection class.

Under hypercorn's stock trio server, one malformed connection ends the process, and a peer that
stops reading holds a task for ever. Here each connection fails alone, and every wait on a peer is
bounded. This is the only module that uses hypercorn's internals, which is why it is pinned.
"""

import errno
import json
import resource
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any, Self

import h11
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.events import Closed, RawData
from hypercorn.protocol.events import Data, Event
from hypercorn.protocol.h11 import H11Protocol
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework

from ..basics import KIB, MIB
from ..logs import log
from ..problems import CannotStart, InvalidRequest, Problem, RateLimited, RequestTimeout, TooLarge
from ..settings import Settings

IDLE_SECONDS = 7  # For a request's head to arrive. Longer than clients keep idle connections.
SEND_SECONDS = 15  # For a peer to take one piece.
LINGER_SECONDS = 10
LINGER_SILENCE_SECONDS = 1
CLOSING_SECONDS = 0.5
SEND_PIECE = 64 * KIB
MAX_MESSAGE = MIB
MAX_TURNED_AWAY = 64
WEBSOCKET_CLOSE = b"\x88"

GONE = (trio.BrokenResourceError, trio.ClosedResourceError, OSError)


class Listener:
    def __init__(self, sockets: list[trio.SocketListener], settings: Settings) -> None:
        self.address = settings.address(sockets[0].socket.getsockname()[1])
        self._sockets, self._limit = sockets, settings.max_connections
        self._peers: set[_Peer] = set()
        self._turned_away = 0
        self._closing = trio.Event()

    @classmethod
    @asynccontextmanager
    async def bind(cls, settings: Settings) -> AsyncIterator[Self]:
        _allow_descriptors(2 * settings.max_connections + 256)
        try:
            sockets = await trio.open_tcp_listeners(settings.port, host=settings.host)
        except OSError as error:
            where = f"{settings.host}:{settings.port}"
            raise CannotStart(f"Cannot listen on {where}: {error.strerror}.") from None
        try:
            yield cls(sockets, settings)
        finally:
            for listening in sockets:
                listening.socket.close()

    def close(self) -> None:
        """Have `serve` return, after a moment for the replies that are on their way."""
        self._closing.set()

    async def serve(self, app: ASGIFramework) -> None:
        config, context = Config(), WorkerContext(None)
        config.keep_alive_timeout = IDLE_SECONDS
        config.keep_alive_max_requests = 1_000_000
        config.websocket_max_message_size = MAX_MESSAGE
        config.include_server_header = False

        async def accept(listening: trio.SocketListener) -> None:
            while True:
                try:
                    stream = await listening.accept()
                except OSError as error:  # Out of descriptors or memory, for the moment.
                    log.warning("accept failed error=%s", errno.errorcode.get(error.errno or 0))
                    await trio.sleep(0.1)
                    continue
                if len(self._peers) < self._limit:
                    self._peers.add(peer := _Peer(stream))
                    server = _Connection(ASGIWrapper(app), config, context, {}, peer)  # type: ignore[arg-type]
                    connections.start_soon(self._converse, server, peer)
                elif self._turned_away < MAX_TURNED_AWAY:
                    self._turned_away += 1
                    connections.start_soon(self._turn_away, _Peer(stream))
                else:
                    stream.socket.close()

        async with trio.open_nursery() as connections:
            async with trio.open_nursery() as accepting:
                for listening in self._sockets:
                    accepting.start_soon(accept, listening)
                await self._closing.wait()
                accepting.cancel_scope.cancel()
            await context.terminated.set()  # Closes idle connections now, others when they are.
            connections.cancel_scope.relative_deadline = CLOSING_SECONDS
            for peer in self._peers:
                peer.hurry(connections.cancel_scope.deadline)

    async def _converse(self, server: "_Connection", peer: "_Peer") -> None:
        try:
            try:
                with peer.scope:
                    await server.run()
            except Exception as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                log.info("connection dropped error=%s", type(error).__name__)
                await peer.refuse(InvalidRequest("The request is malformed."))
            await peer.linger()
        finally:
            self._peers.discard(peer)
            peer.socket.close()

    async def _turn_away(self, peer: "_Peer") -> None:
        try:
            await peer.refuse(RateLimited("The server has too many connections.", retry_after=1))
            await peer.linger()
        finally:
            self._turned_away -= 1
            peer.socket.close()


class _Peer:
    """The stream that hypercorn is given: its sends are bounded, and its closing is ours to do."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.socket, self.scope = stream.socket, trio.CancelScope()
        self._stream = stream
        self._sending = trio.CancelScope()
        self._last_moment = float("inf")
        self._answered = False

    async def receive_some(self, max_bytes: int) -> bytes:
        return await self._stream.receive_some(max_bytes)

    async def send_all(self, data: bytes) -> None:
        # hypercorn shields its writes, so only a scope inside of this call can end one.
        self._answered = True
        for start in range(0, len(data), SEND_PIECE):
            deadline = min(trio.current_time() + SEND_SECONDS, self._last_moment)
            with trio.move_on_at(deadline) as self._sending:
                await self._stream.send_all(data[start : start + SEND_PIECE])
            if self._sending.cancelled_caught:
                self.socket.close()
                self.scope.cancel()
                raise trio.BrokenResourceError

    async def send_eof(self) -> None:
        pass

    async def aclose(self) -> None:
        self.scope.cancel()

    def hurry(self, last_moment: float) -> None:
        self._last_moment = last_moment
        self._sending.deadline = min(self._sending.deadline, last_moment)

    async def refuse(self, problem: Problem) -> None:
        """Answer outside of any HTTP library, unless that could break into another answer."""
        if not self._answered:
            with suppress(*GONE):
                await self.send_all(_raw_response(problem))

    async def linger(self) -> None:
        """Closing with unread input resets the connection, which destroys an unread refusal."""
        with trio.move_on_after(LINGER_SECONDS), suppress(trio.TooSlowError, *GONE):
            await self._stream.send_eof()
            while True:
                with trio.fail_after(LINGER_SILENCE_SECONDS):
                    if not await self._stream.receive_some(256 * KIB):
                        return


class _Http1(H11Protocol):
    async def _check_protocol(self, event: h11.Request) -> None:
        """Never switch to cleartext HTTP/2."""

    async def _create_stream(self, request: h11.Request) -> None:
        # Never compress a WebSocket: a message's size is checked only after it is inflated.
        headers = [item for item in request.headers if item[0] != b"sec-websocket-extensions"]
        if len(headers) < len(request.headers):
            request = h11.Request(
                method=request.method,
                target=request.target,
                headers=headers,
                http_version=request.http_version,
            )
        await super()._create_stream(request)

    async def stream_send(self, event: Event) -> None:
        await super().stream_send(event)
        if isinstance(event, Data) and event.data.startswith(WEBSOCKET_CLOSE):
            # Or hypercorn would go on buffering the oversize message that it has just refused.
            await self.send(Closed())

    async def _send_error_response(self, status_code: int) -> None:
        if status_code == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
            await self.refuse(TooLarge("The request's headers are too large."))
        else:
            await self.refuse(InvalidRequest("That is not a well-formed HTTP/1.1 request."))

    async def refuse(self, problem: Problem) -> None:
        await self.send(RawData(_raw_response(problem)))


class _Connection(TCPServer):
    async def _read_data(self) -> None:
        outer: Any = self.protocol
        self._http = outer.protocol = _Http1(
            *(outer.app, outer.config, outer.context, outer.task_group, outer.state),
            *(outer.ssl, outer.client, outer.server, outer.send),
        )
        await super()._read_data()
        await self.stream.aclose()

    async def _initiate_server_close(self) -> None:
        head_begun = self._http.connection.trailing_data[0]
        if head_begun and not self.context.terminated.is_set():
            await self._http.refuse(RequestTimeout("The request's headers took too long."))
        await self.stream.aclose()


def _raw_response(problem: Problem) -> bytes:
    body = json.dumps(problem.to_json())
    head = [
        f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}",
        "Content-Type: application/problem+json",
        f"Content-Length: {len(body)}",
        "Connection: close",
    ]
    if wait := problem.members.get("retry_after"):
        head.append(f"Retry-After: {wait}")
    return "\r\n".join([*head, "", body]).encode()


def _allow_descriptors(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard)
            )
