"""The real server inside a test's own trio run, with a clock that the test can move.

The routes, gates, ledger, vault and children are all real. Only the port is missing: requests go
straight to the application. So a test of a queue, a quota or a time limit need not wait. It moves
the clock, and sees what the server does then.

A test whose subject is a process or a socket (a crash, a signal, a bad peer) needs `tests.servers`.
"""

import inspect
import json
import math
import signal
import time
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

import httpx
import psutil
import trio
import trio.testing

from tests.servers import INVOICE, ORDER, Installation, Requests
from tympan.board import failure_points, server
from tympan.board.settings import Settings
from tympan.board.web.app import make_app
from tympan.board.web.bodies import INVITE_KEY

PATIENCE_SECONDS = 30


def in_seconds(seconds):
    """A time as the server takes it. Unlike `datetime.now`, this follows the clock's jumps."""
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat()


async def until(condition):
    """Wait for `condition()`, which may be awaitable, to be true. Return its value."""
    with trio.fail_after(PATIENCE_SECONDS):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await trio.sleep(0.005)


async def at_once(calls):
    """The results of calls that are made side by side."""
    async with trio.open_nursery() as nursery:
        pending = [Pending(nursery, call) for call in calls]
    return [await each.result() for each in pending]


class Pending:
    """A call that goes on while the test does something else."""

    def __init__(self, nursery, call):
        self._scope, self._done = trio.CancelScope(), trio.Event()
        nursery.start_soon(self._run, call)

    async def _run(self, call):
        with self._scope:
            self._result = await call()
            self._done.set()

    async def result(self):
        with trio.fail_after(PATIENCE_SECONDS):
            await self._done.wait()
        return self._result

    def hang_up(self):
        """The caller goes away, and the server hears that its connection has closed."""
        self._scope.cancel()


class Clock(trio.abc.Clock):
    """Moves trio's clock and `time.time` together, since the server reads both.

    Between jumps it runs at the real rate, because real children need real time. It never jumps by
    itself: trio would take a server that waits for a child to be idle, and time the child out.
    `time.monotonic` is left alone, as the server and its wardens must agree on it.
    """

    def __init__(self, monkeypatch):
        self._mock_clock, self._ahead, real_time = trio.testing.MockClock(rate=1), 0, time.time
        self._strangers = set(psutil.Process().children())
        monkeypatch.setattr(time, "time", lambda: real_time() + self._ahead)

    def start_clock(self):
        self._mock_clock.start_clock()

    def current_time(self):
        return self._mock_clock.current_time()

    def deadline_to_sleep_time(self, deadline):
        return self._mock_clock.deadline_to_sleep_time(deadline)

    async def jump(self, seconds):
        """Let the server finish what it is doing, move the time, and let it do what falls due.

        Do not jump far past a running job's deadline. Its child would have no time left to be
        confirmed gone, and the gate would rightly be disabled.
        """
        await self._until_quiet()
        self._move(seconds)
        await self._until_quiet()

    async def jump_to(self, moment):
        """`moment` is a time as the server writes it, which is rounded to a millisecond."""
        await self._until_quiet()
        self._move(max(0, datetime.fromisoformat(moment).timestamp() + 0.001 - time.time()))
        await self._until_quiet()

    def _move(self, seconds):
        self._ahead += seconds
        self._mock_clock.jump(seconds)

    async def _until_quiet(self):
        # Twice, because a child may answer and fall asleep between the look at tasks and at it.
        for _ in range(2):
            await until(self._is_quiet)

    async def _is_quiet(self):
        await trio.testing.wait_all_tasks_blocked()
        with suppress(psutil.NoSuchProcess):
            children = set(psutil.Process().children()) - self._strangers
            family = children.union(*(child.children(recursive=True) for child in children))
            busy = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}
            return not trio.testing.active_thread_count() and busy.isdisjoint(
                process.status() for process in family
            )


class Holder:
    """Holds the next job that reaches a failure point. The points are in `tests/stepping.py`."""

    def __init__(self, monkeypatch):
        self._point, self.reached, self._released = None, False, trio.Event()
        monkeypatch.setattr(failure_points, "listener", self)

    def arm(self, point):
        self._point, self.reached, self._released = point, False, trio.Event()

    def release(self):
        self._released.set()

    async def in_task(self, point):
        if point == self._point and not self.reached:
            self.reached = True
            # Shielded, so that a cancellation lands where the product itself next allows one.
            with trio.CancelScope(shield=True):
                await self._released.wait()

    def in_thread(self, point):
        assert point != self._point, "a held thread would keep the clock from ever jumping"


class InProcessServer(Installation):
    """Only the named kinds of job are made ready. Settings are keyword arguments."""

    def __init__(self, nursery, folder, kinds, **settings):
        super().__init__(folder, **settings)
        self._nursery, self._kinds, self._clients = nursery, kinds, {}

    async def start(self, **settings):
        self.settings |= settings
        self._signals, signals = trio.open_memory_channel(math.inf)
        self._stopped = trio.Event()
        self._app = await self._nursery.start(self._run, signals)
        return self

    async def _run(self, signals, task_status):
        async with server.open_services(Settings(**self.settings)) as services:
            self.services = services

            async def main():
                task_status.started(make_app(services))
                await trio.sleep_forever()

            await server.run(services, self._kinds, main, signals)
        self._stopped.set()

    async def stop(self):
        """In the orderly way, as a signal would stop it."""
        self._signals.send_nowait(signal.SIGTERM)
        with trio.fail_after(PATIENCE_SECONDS):
            await self._stopped.wait()

    async def new_token(self, name, operator=False):
        return await trio.to_thread.run_sync(self.token, name, operator)

    async def user(self, name="ada", operator=False):
        """That user's client. The user and a token are made the first time."""
        if name not in self._clients:
            self._clients[name] = Client(self, await self.new_token(name, operator))
        return self._clients[name]

    async def operator(self):
        return await self.user("olga", operator=True)

    def begin(self, call):
        return Pending(self._nursery, call)

    def connect(self, protocol, request):
        """Open a connection, as the listener would. Gives the channels to and from the server."""
        scope = {
            "type": protocol,
            "asgi": {"spec_version": "2.3"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": request.url.scheme,
            "path": request.url.path,
            "raw_path": request.url.raw_path.partition(b"?")[0],
            "query_string": request.url.query,
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
            "client": ("127.0.0.1", 1),
            "subprotocols": [],
            "state": {INVITE_KEY: trio.lowlevel.checkpoint},
        }
        to_server, received = trio.open_memory_channel(math.inf)
        sent, from_server = trio.open_memory_channel(math.inf)

        async def converse():
            with sent:
                await self._app(scope, received.receive, sent.send)

        self._nursery.start_soon(converse)
        return to_server, from_server


class _Transport(httpx.AsyncBaseTransport):
    """Unlike httpx's own for ASGI, it tells the server when a caller goes away."""

    def __init__(self, server):
        self._server = server

    async def handle_async_request(self, request):
        to_server, from_server = self._server.connect("http", request)

        async def send_body():
            async for piece in request.stream:
                to_server.send_nowait({"type": "http.request", "body": piece, "more_body": True})
            to_server.send_nowait({"type": "http.request"})

        try:
            async with trio.open_nursery() as sending:
                sending.start_soon(send_body)
                head, *pieces = [message async for message in from_server]
                sending.cancel_scope.cancel()
        finally:
            to_server.send_nowait({"type": "http.disconnect"})
        content = b"".join(piece.get("body", b"") for piece in pieces)
        return httpx.Response(head["status"], headers=head["headers"], content=content)


class Client(Requests, httpx.AsyncClient):
    """As `tests.servers.Client`, but its calls are awaited. With no token it is a visitor."""

    def __init__(self, server, token=None):
        self.server, self.token = server, token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url="http://127.0.0.1", headers=headers, transport=_Transport(server))

    async def read(self, path, **params):
        return (await self.get(path, params=params)).raise_for_status().json()

    async def reserved_pair(self, **choices):
        return (await self.reserve(**choices)).raise_for_status().json()["id"]

    async def sealed_pair(self):
        pair_id = await self.reserved_pair()
        for side, content in (("invoice", INVOICE), ("order", ORDER)):
            (await self.upload(pair_id, side, content)).raise_for_status()
        return pair_id

    async def job(self, job_id):
        return await self.read(f"/api/jobs/{job_id}")

    async def jobs(self, **filters):
        return (await self.read("/api/jobs", **filters))["jobs"]

    async def gate(self, name):
        return (await self.read("/api/status"))["gates"][name]

    async def ended(self, job_id):
        async def look():
            return (job := await self.job(job_id))["ended_at"] and job

        return await until(look)

    async def until_gate(self, name, **figures):
        """Wait for the gate to show those figures, such as `waiting=1`."""

        async def look():
            return figures.items() <= (await self.gate(name)).items()

        await until(look)

    @asynccontextmanager
    async def socket(self):
        request = self.build_request("GET", "ws://127.0.0.1/ws")
        to_server, from_server = self.server.connect("websocket", request)
        try:
            to_server.send_nowait({"type": "websocket.connect"})
            assert (await from_server.receive())["type"] == "websocket.accept"
            yield Socket(to_server, from_server)
        finally:
            to_server.send_nowait({"type": "websocket.disconnect", "code": 1000})


class Socket:
    """JSON-RPC calls, one at a time. What comes before the awaited message is dropped."""

    def __init__(self, to_server, from_server):
        self._to_server, self._from_server = to_server, from_server

    async def reply_to(self, method, **params):
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._to_server.send_nowait({"type": "websocket.receive", "text": json.dumps(call)})
        return await self._first_with("id", 1)

    async def next(self, method):
        with trio.fail_after(PATIENCE_SECONDS):
            return (await self._first_with("method", method))["params"]

    async def _first_with(self, member, value):
        while True:
            message = json.loads((await self._from_server.receive())["text"])
            if message.get(member) == value:
                return message
