"""The live board, followed across lost connections by its cursor."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import uniform
from typing import Any, Self

from ._errors import ConnectionFailed, TympanError, UnexpectedReply, error_of
from ._records import Gate, Job
from ._replies import parse, understanding
from ._socket import Socket
from ._wire import Wire, check_seconds, no_answer

SILENCE_SECONDS = 45  # Three heartbeats.
GLANCE_SECONDS = 0.01  # Enough to take what has already arrived.
SUBSCRIBE = "board.subscribe"


@dataclass(frozen=True)
class JobChanged:
    job: Job


@dataclass(frozen=True)
class JobRemoved:
    id: str


@dataclass(frozen=True)
class GatesChanged:
    gates: Mapping[str, Gate]


Event = JobChanged | JobRemoved | GatesChanged


def pauses(first: float, longest: float) -> Iterator[float]:
    """Ever longer, and uneven, so that clients that failed together do not return together."""
    while True:
        yield first * uniform(0.5, 1)
        first = min(2 * first, longest)


class AsyncBoard:
    """Every change of a job, once and in order. Get one from `AsyncClient.board`."""

    jobs: tuple[Job, ...]  # Open and recent ones, as it was opened. Empty with `since`.
    gates: Mapping[str, Gate]  # As last heard of.
    cursor: str  # The place after the last event given. Pass it as `since` to go on from there.

    _retry_at: float
    _give_up_at: float
    _pauses: Iterator[float]

    def __init__(self, wire: Wire, since: str | None, patience: float) -> None:
        check_seconds("patience", patience)
        self._wire, self._patience = wire, patience
        self.jobs, self.gates, self.cursor = (), {}, since or ""
        self._socket: Socket | None = None
        self._is_open = self._is_subscribed = False
        self._forget_trouble()

    async def __aenter__(self) -> Self:
        """Only a board that has once been open tries again, so a wrong address fails at once."""
        try:
            while not (self._socket and self._is_subscribed):
                await self._listen(math.inf)
        except BaseException:
            await self._drop()
            raise
        self._is_open = True
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._is_open = False
        await self._drop()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        while (event := await self.receive(SILENCE_SECONDS)) is None:
            pass
        return event

    async def receive(self, timeout: float) -> Event | None:  # noqa: ASYNC109
        """The next event, or None if `timeout` seconds bring none."""
        check_seconds("timeout", timeout)
        if not self._is_open:
            raise RuntimeError("A board is read inside its `with` block.")
        until = self._wire.now() + timeout
        while True:
            await self._wire.sleep(max(0, min(self._retry_at, until) - self._wire.now()))
            try:
                if self._wire.now() >= self._retry_at and (event := await self._listen(until)):
                    return event
            except TympanError as error:
                await self._drop()
                self._plan_retry(error)
            if self._wire.now() >= until:
                return None

    async def _listen(self, until: float) -> Event | None:
        """Takes messages until one is an event, confirms the subscription, or fails to come."""
        if self._socket is None:
            self._socket, self._is_subscribed = await Socket.open(self._wire), False
            self._socket.call("board.telemetry", on=False)
            self._socket.call(SUBSCRIBE, since=self.cursor or None)
        socket = self._socket
        while True:
            silent_at = socket.heard_at + SILENCE_SECONDS
            seconds = max(min(until, silent_at) - self._wire.now(), GLANCE_SECONDS)
            if (message := await socket.receive(seconds)) is None:
                if self._wire.now() >= socket.heard_at + SILENCE_SECONDS:
                    raise no_answer(self._wire, f"no heartbeat for {SILENCE_SECONDS} s")
                return None
            # Nothing is awaited from here to the caller, so a cancellation cannot lose an event.
            with understanding(socket.response):
                if "id" in message and message["id"] == SUBSCRIBE:
                    return self._subscribed(message)
                if "method" in message and (event := self._notified(message)):
                    return event

    def _subscribed(self, reply: Any) -> Event | None:
        if "error" in reply:
            raise error_of(reply["error"]["data"])
        result = reply["result"]
        if "jobs" in result:
            self.jobs = parse(tuple[Job, ...], result["jobs"])
        self.cursor, self._is_subscribed = result["cursor"], True
        self._forget_trouble()
        return self._note_gates(result["gates"])

    def _notified(self, message: Any) -> Event | None:
        params = message["params"]
        event: Event | None = None
        match message["method"]:
            case "gates":
                return self._note_gates(params)
            case "job":
                event = JobChanged(parse(Job, params["job"]))
            case "job.removed":
                event = JobRemoved(params["id"])
            case "heartbeat":  # Its cursor keeps a quiet board's place from expiring.
                pass
            case _:
                return None
        self.cursor = params["cursor"]
        return event

    def _note_gates(self, sent: object) -> GatesChanged | None:
        before, self.gates = self.gates, parse(dict[str, Gate], sent)
        return None if self.gates == before else GatesChanged(self.gates)

    def _plan_retry(self, error: TympanError) -> None:
        """Raises the error, unless it may pass and there is patience left."""
        now = self._wire.now()
        self._give_up_at = min(self._give_up_at, now + self._patience)
        is_server_error = (error.status or 0) >= 500
        may_pass = is_server_error or isinstance(error, ConnectionFailed | UnexpectedReply)
        if not may_pass or now >= self._give_up_at:
            self._forget_trouble()
            raise error
        self._retry_at = min(now + next(self._pauses), self._give_up_at)

    def _forget_trouble(self) -> None:
        self._retry_at = -math.inf
        self._give_up_at = math.inf
        self._pauses = pauses(0.1, 3)

    async def _drop(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()
