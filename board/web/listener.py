"""Our own accept loop around hypercorn's connection class.

Under hypercorn's stock trio server, one malformed connection ends the process, and a peer that
stops reading holds a task for ever. Here each connection fails alone, and every wait on a peer is
bounded. This is the only module that uses hypercorn's internals, which is why it is pinned.
"""

import errno
import logging
import math
import resource
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import h11
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.events import Closed, RawData, Updated
from hypercorn.events import Event as ConnectionEvent
from hypercorn.protocol.events import Data, Event, Response, StreamClosed
from hypercorn.protocol.h11 import H11Protocol
from hypercorn.protocol.ws_stream import WSStream
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework, H11SendableEvent
from wsproto.events import CloseConnection
from wsproto.frame_protocol import CloseReason

from ..basics import KIB
from ..logs import log
from ..problems import (
    CannotStart,
    InternalError,
    InvalidRequest,
    Problem,
    RateLimited,
    RequestTimeout,
    TooLarge,
)
from ..settings import Settings
from ..waiting import EagerLock
from .bodies import INVITE_KEY
from .jsonrpc import MAX_MESSAGE
from .peers import Peer, raw_response
from .tls import load_certificate

IDLE_SECONDS = 7  # For a request's head to arrive. Longer than clients keep idle connections.
PING_SECONDS = 20  # Only a write finds out that a WebSocket's peer has vanished.
CLOSING_SECONDS = 0.5
MAX_TURNED_AWAY = 64
FRAMES_PIECE = 8 * KIB
WEBSOCKET_CLOSE = b"\x88"
HYPERCORNS_OWN_REFUSAL = [(b"content-length", b"0"), (b"connection", b"close")]


class Listener:
    def __init__(
        self, sockets: list[trio.SocketListener], settings: Settings, tls: ssl.SSLContext | None
    ) -> None:
        self.address = settings.address(sockets[0].socket.getsockname()[1])
        self._sockets, self._limit, self._tls = sockets, settings.max_connections, tls
        self._peers: set[Peer] = set()
        self._turned_away = 0
        self._closing = trio.Event()

    @classmethod
    @asynccontextmanager
    async def bind(cls, settings: Settings) -> AsyncIterator[Self]:
        cert, key = settings.tls_cert, settings.tls_key
        tls = await trio.to_thread.run_sync(load_certificate, cert, key) if cert or key else None
        _allow_descriptors(2 * settings.max_connections + 256)
        try:
            sockets = await trio.open_tcp_listeners(settings.port, host=settings.host)
        except OSError as error:
            where = f"{settings.host}:{settings.port}"
            raise CannotStart(f"Cannot listen on {where}: {error.strerror}.") from None
        try:
            yield cls(sockets, settings, tls)
        finally:
            for listening in sockets:
                listening.socket.close()

    def close(self) -> None:
        """Have `serve` return, after a moment for the replies that are on their way."""
        self._closing.set()

    async def serve(self, app: ASGIFramework) -> None:
        config, context = Config(), WorkerContext(None)
        config.keep_alive_max_requests = 1_000_000
        config.websocket_max_message_size = MAX_MESSAGE
        config.websocket_ping_interval = PING_SECONDS
        config.include_server_header = False
        config.errorlog = logging.getLogger("hypercorn")  # Or it writes to stderr by itself.

        async def accept(listening: trio.SocketListener) -> None:
            while True:
                try:
                    stream = await listening.accept()
                except OSError as error:  # Out of descriptors or memory, for the moment.
                    log.warning("accept failed error=%s", errno.errorcode.get(error.errno or 0))
                    await trio.sleep(0.1)
                    continue
                if len(self._peers) < self._limit:
                    self._peers.add(peer := Peer(stream))
                    server = _Connection(ASGIWrapper(app), config, context, {}, peer)
                    connections.start_soon(self._converse, server, peer)
                elif self._turned_away < MAX_TURNED_AWAY:
                    self._turned_away += 1
                    connections.start_soon(self._turn_away, Peer(stream))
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

    async def _converse(self, server: "_Connection", peer: Peer) -> None:
        try:
            try:
                with peer.scope:
                    if not self._tls or await peer.secure(self._tls):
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

    async def _turn_away(self, peer: Peer) -> None:
        try:
            if not self._tls or await peer.secure(self._tls):
                crowded = RateLimited("The server has too many connections.", retry_after=1)
                await peer.refuse(crowded)
            await peer.linger()
        finally:
            self._turned_away -= 1
            peer.socket.close()


class _Http1(H11Protocol):
    async def handle(self, event: ConnectionEvent) -> None:
        if not (isinstance(event, RawData) and event.data and self._is_accepted_websocket()):
            await super().handle(event)
            return
        # One read may hold thousands of tiny frames, which hypercorn parses without a pause.
        for start in range(0, len(event.data), FRAMES_PIECE):
            if start:
                await trio.lowlevel.checkpoint()
            await super().handle(RawData(event.data[start : start + FRAMES_PIECE]))

    async def _check_protocol(self, event: h11.Request) -> None:
        """Never switch to cleartext HTTP/2."""

    async def _create_stream(self, request: h11.Request) -> None:
        _check_address(request)
        self.connection_state[INVITE_KEY] = self._invite_body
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

    async def _send_h11_event(self, event: H11SendableEvent) -> None:
        # hypercorn says "100 Continue" at once, even to a request that is about to be refused.
        if not (isinstance(event, h11.InformationalResponse) and event.status_code == 100):
            await super()._send_h11_event(event)

    async def _invite_body(self) -> None:
        if self.connection.they_are_waiting_for_100_continue:
            await super()._send_h11_event(h11.InformationalResponse(status_code=100, headers=[]))

    async def stream_send(self, event: Event) -> None:
        if isinstance(event, Response) and event.headers == HYPERCORNS_OWN_REFUSAL:
            handshake = InvalidRequest("That is not a well-formed WebSocket handshake.")
            await self.refuse(handshake if event.status_code == 400 else InternalError())
            await self.send(Closed())
            return
        if isinstance(event, StreamClosed) and self._is_accepted_websocket():
            # After a malformed frame hypercorn hangs up without a word. Otherwise this is a no-op.
            stream: Any = self.stream
            await stream._send_wsproto_event(CloseConnection(CloseReason.PROTOCOL_ERROR))
        await super().stream_send(event)
        if isinstance(event, Data) and event.data.startswith(WEBSOCKET_CLOSE):
            # Or hypercorn would go on buffering the oversize message that it has just refused.
            await self.send(Closed())

    def _is_accepted_websocket(self) -> bool:
        return isinstance(self.stream, WSStream) and self.stream.handshake.accepted

    async def _send_error_response(self, status_code: int) -> None:
        if status_code == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
            await self.refuse(TooLarge("The request's headers are too large."))
        else:
            await self.refuse(InvalidRequest("That is not a well-formed HTTP/1.1 request."))

    async def refuse(self, problem: Problem) -> None:
        await self.send(RawData(raw_response(problem)))


class _Connection(TCPServer):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.send_lock = EagerLock()  # type: ignore[assignment]
        self._idle = trio.CancelScope(deadline=trio.current_time() + IDLE_SECONDS)

    async def _read_data(self) -> None:
        outer: Any = self.protocol
        peer: Any = self.stream
        self._http = outer.protocol = _Http1(
            *(outer.app, outer.config, outer.context, outer.task_group, outer.state),
            *(peer.is_secure, outer.client, outer.server, outer.send),
        )
        await super()._read_data()
        await self.stream.aclose()

    async def protocol_send(self, event: ConnectionEvent) -> None:
        if isinstance(event, Updated) and event.idle:
            patience = 0 if self.context.terminated.is_set() else IDLE_SECONDS
            self._idle.deadline = trio.current_time() + patience
        elif isinstance(event, Updated):  # The next request has begun.
            peer: Any = self.stream
            peer.answered, self._idle.deadline = False, math.inf
        elif not isinstance(event, RawData) or event.data:  # A declared length needs no ending.
            await super().protocol_send(event)

    async def _idle_timeout(self) -> None:
        """One task with a moving deadline. hypercorn would start another after each request."""
        with self._idle:
            await self.context.terminated.wait()
            if self._idle.deadline == math.inf:
                await trio.sleep_forever()
        with trio.CancelScope(shield=True):
            await self._initiate_server_close()

    async def _initiate_server_close(self) -> None:
        head_begun = self._http.connection.trailing_data[0]
        if head_begun and not self.context.terminated.is_set():
            await self._http.refuse(RequestTimeout("The request's headers took too long."))
        await self.stream.aclose()


def _check_address(request: h11.Request) -> None:
    """Raises ValueError for what Quart would fail on before it has an error handler."""
    dict(request.headers).get(b"host", b"").decode("ascii").partition(":")[0].encode("idna")
    target = unquote(request.target.decode().partition("?")[0])
    if target.startswith("/"):
        return
    # Splitting normalises the host's name, which takes quadratic time on a run of accents.
    if not "".join(target.split("/", 3)[:3]).isascii():
        raise ValueError("The target's host is not ASCII.")
    if not urlsplit(target).path.startswith("/"):
        raise ValueError("The target has no path.")


def _allow_descriptors(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        allowed = count if hard < 0 else min(count, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
