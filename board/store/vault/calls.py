"""Runs a store's blocking methods in worker threads, for callers on the event loop.

A call to the machine's own disk is simply waited for. A call to a remote store may never return,
so it gets a time limit, which grows with the number of bytes that it moves.
"""

import math
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import trio

from ...basics import MIB
from ...logs import log
from .blobs import NO_ROOM, StoreFault

T = TypeVar("T")
Args = TypeVarTuple("Args")

CALL_SECONDS = 6  # What any call to a remote store may take.
SLOWEST_BYTES_A_SECOND = MIB  # A call also gets the time to move its bytes at this rate.
STOPPING_SECONDS = 1  # What all calls together may take once the server is stopping.
THREADS = 32
LATELY_SECONDS = 3
LOG_EVERY_SECONDS = 10


class StorageCalls:
    """On the machine's own disk a call is waited for."""

    failed_lately = False

    async def run(self, call: Callable[[*Args], T], *args: *Args, moving: int = 0) -> T:
        return await trio.to_thread.run_sync(call, *args)

    def shorten_waits(self) -> None:
        """The server is stopping, so calls that can be given up get only a moment more."""


class RemoteStorageCalls(StorageCalls):
    """A call that is late or cancelled is abandoned. Its thread runs on, and blocks nobody."""

    def __init__(self) -> None:
        self._threads = trio.CapacityLimiter(THREADS)
        self._waits: set[trio.CancelScope] = set()
        self._last_moment = math.inf
        self._failed_at = self._logged_at = -math.inf

    @property
    def failed_lately(self) -> bool:  # type: ignore[override]
        return trio.current_time() < self._failed_at + LATELY_SECONDS

    async def run(self, call: Callable[[*Args], T], *args: *Args, moving: int = 0) -> T:
        deadline = trio.current_time() + CALL_SECONDS + moving / SLOWEST_BYTES_A_SECOND
        self._waits.add(wait := trio.CancelScope(deadline=min(deadline, self._last_moment)))
        try:
            with wait:
                return await trio.to_thread.run_sync(
                    call, *args, abandon_on_cancel=True, limiter=self._threads
                )
            reason = "it does not answer"
        except StoreFault as fault:
            reason = fault.reason
        except OSError as error:
            if isinstance(error, FileExistsError) or error.errno in NO_ROOM:
                raise
            reason = error.strerror or type(error).__name__
        finally:
            self._waits.remove(wait)
        self._failed_at = trio.current_time()
        if self._failed_at > self._logged_at + LOG_EVERY_SECONDS:
            self._logged_at = self._failed_at
            log.warning("object store unreachable reason=%s", reason)
        raise StoreFault(reason)

    def shorten_waits(self) -> None:
        self._last_moment = min(self._last_moment, trio.current_time() + STOPPING_SECONDS)
        for wait in self._waits:
            wait.deadline = min(wait.deadline, self._last_moment)


def calls_to(remote: bool) -> StorageCalls:
    return RemoteStorageCalls() if remote else StorageCalls()
