"""A job's events on their way to 500 subscribed sockets."""

import json
import selectors
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from tests.servers import Client

from . import documents
from .findings import Finding, percentile, require, spread
from .stage import Stage, settle
from .wire import PATIENCE, Connection, export_request

SOCKETS = 500
STAMPS = {"running": "started_at", "succeeded": "ended_at"}


class Watcher:
    """A subscribed socket. It notes when bytes arrive, and parses them only when asked."""

    def __init__(self, user: Client) -> None:
        self.socket = socket.create_connection(("127.0.0.1", user.server.port), PATIENCE)
        self._protocol = ClientProtocol(parse_uri(user.server.socket_url))
        self._arrivals: list[tuple[float, bytes]] = []
        handshake = self._protocol.connect()
        handshake.headers["Authorization"] = f"Bearer {user.token}"
        self._protocol.send_request(handshake)
        self._flush()
        while not self._protocol.events_received():
            self._protocol.receive_data(self.socket.recv(4096))

    def close(self) -> None:
        self.socket.close()

    def subscribe(self) -> dict:
        call = {"jsonrpc": "2.0", "id": 1, "method": "board.subscribe", "params": {}}
        self._protocol.send_text(json.dumps(call).encode())
        self._flush()
        while True:
            self.read_some()
            for _, message in self.messages():
                if "id" in message:
                    return message["result"]

    def read_some(self) -> None:
        require(data := self.socket.recv(1 << 17), "the server closed a socket")
        self._arrivals.append((time.time(), data))

    def has_heard(self, word: bytes) -> bool:
        return word in b"".join(data for _, data in self._arrivals[-2:])

    def messages(self) -> list[tuple[float, dict]]:
        found = []
        for at, data in self._arrivals:
            self._protocol.receive_data(data)
            frames: list[Frame] = self._protocol.events_received()
            found += [(at, json.loads(each.data)) for each in frames if each.opcode is Opcode.TEXT]
        self._arrivals.clear()
        self._flush()
        return found

    def _flush(self) -> None:
        self.socket.sendall(b"".join(self._protocol.data_to_send()))


def one_job(user: Client, watchers: list[Watcher]) -> list[float]:
    """The seconds from each change, by the job's own record, to its arrival at each socket."""
    document = documents.invoice()
    with (
        selectors.DefaultSelector() as selector,
        Connection(user.server.port) as connection,
        ThreadPoolExecutor(1) as pool,
    ):
        for watcher in watchers:
            selector.register(watcher.socket, selectors.EVENT_READ, watcher)
        reply = pool.submit(connection.ask, export_request(user, document))
        give_up = time.monotonic() + PATIENCE
        while selector.get_map():
            require(time.monotonic() < give_up, "a socket never heard of the job's success")
            for key, _ in selector.select(1):
                key.data.read_some()
                if key.data.has_heard(b'"succeeded"'):
                    selector.unregister(key.fileobj)
        document.check(reply.result().body)
    delays = []
    for watcher in watchers:
        heard = [(at, m["params"]["job"]) for at, m in watcher.messages() if m["method"] == "job"]
        require([job["state"] for _, job in heard] == [*STAMPS], "an event was missed or repeated")
        for at, job in heard:
            delays.append(at - datetime.fromisoformat(job[STAMPS[job["state"]]]).timestamp())
    return delays


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server() as server, ExitStack() as stack:
        user, delays = server.user(), []
        watchers = [stack.enter_context(closing(Watcher(user))) for _ in range(SOCKETS)]
        for watcher in watchers:
            watcher.subscribe()
        for _ in range(stage.rounds(15)):
            settle()
            delays += one_job(user, watchers)
    name, count = f"an event reaching {SOCKETS} sockets, p99", f"{len(delays):,} deliveries"
    yield Finding(name, spread(delays), count, percentile(delays, 99) * 1000, 250, "ms")
