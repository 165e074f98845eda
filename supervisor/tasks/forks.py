"""The server's side of a fork server. It keeps one running, and asks it for wardens."""

import array
import logging
import socket
from collections.abc import Sequence
from contextlib import suppress

import trio

from ..changes import Signal
from ..trees import LAUNCH_SECONDS, LaunchFailed, end_process, start_role
from . import wire
from .messages import Payload

RECEIPT_SECONDS = 5.0
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 10.0

logger = logging.getLogger(__name__)


class ForkServer:
    """Outlives any one fork server process. So do the trees, which have their own lifelines."""

    def __init__(self, command: Sequence[str], setup: Payload) -> None:
        self._command, self._setup = command, setup
        # What to use, or why there is nothing to use, or None during a start.
        self._state: _Connection | str | None = None
        self._changed = Signal()

    async def run(self) -> None:
        pause = _FIRST_PAUSE
        try:
            while True:
                try:
                    connection = await _Connection.open(self._command, self._setup)
                except LaunchFailed as error:
                    logger.error("fork server did not start reason=%s", error)
                    self._become(str(error))
                    pause = min(pause * 4, _LONGEST_PAUSE)
                else:
                    try:
                        self._become(connection)
                        returncode = await connection.process.wait()
                    finally:
                        self._become(None)
                        await connection.close()
                    logger.warning("fork server ended, starting another returncode=%d", returncode)
                    pause = _FIRST_PAUSE
                await trio.sleep(pause)
        finally:
            self._become("the fork server is not running")

    async def wait_for_start(self) -> None:
        """Returns once a start has succeeded or failed, which takes `LAUNCH_SECONDS` at most."""
        while self._state is None:
            await self._changed.next.wait()

    async def start_warden(self, lifeline: socket.socket) -> None:
        """Waits out a restart, within the time that the caller allows for a launch."""
        while True:
            state, changed = self._state, self._changed.next
            if isinstance(state, str):
                raise LaunchFailed(state)
            if state is not None and await state.hand_over(lifeline):
                return
            await changed.wait()

    def _become(self, state: "_Connection | str | None") -> None:
        self._state = state
        self._changed.notify()


class _Connection:
    """One fork server process. It sends a byte when it is ready, and one for each request."""

    def __init__(self, process: trio.Process, channel: trio.socket.SocketType) -> None:
        self.process = process
        self._channel = channel
        self._turn = trio.Lock()
        # Counted, because a cancelled request leaves its receipt for the next one to read.
        self._receipts_due = 1

    @classmethod
    async def open(cls, command: Sequence[str], setup: Payload) -> "_Connection":
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                process = await start_role(command, theirs)
                connection = cls(process, trio.socket.socket(fileno=ours.detach()))
        except OSError as error:
            raise LaunchFailed(f"the fork server could not start: {error.strerror}") from error
        ready = False
        try:
            with trio.move_on_after(LAUNCH_SECONDS), suppress(trio.BrokenResourceError):
                stream = trio.SocketStream(connection._channel)
                for part in wire.encode(setup):
                    await stream.send_all(part)
                ready = await connection._collect_receipts()
        finally:
            if not ready:
                await connection.close()
        if not ready:
            raise LaunchFailed("the fork server could not load its tasks")
        return connection

    async def hand_over(self, lifeline: socket.socket) -> bool:
        """False if the process ended without having forked."""
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [lifeline.fileno()]))
        async with self._turn:
            if self._channel.fileno() < 0:
                return False
            with trio.move_on_after(RECEIPT_SECONDS):
                try:
                    await self._channel.sendmsg([b"+"], [rights])
                except ConnectionError:
                    return False
                self._receipts_due += 1
                return await self._collect_receipts()
        self.process.kill()
        raise LaunchFailed("the fork server did not answer")

    async def close(self) -> None:
        await end_process(self.process)
        # Whoever has the turn is about to read either a last receipt or the end.
        with trio.CancelScope(shield=True):
            async with self._turn:
                self._channel.close()

    async def _collect_receipts(self) -> bool:
        while self._receipts_due:
            try:
                receipts = await self._channel.recv(self._receipts_due)
            except ConnectionError:
                return False
            if not receipts:
                return False
            self._receipts_due -= len(receipts)
        return True
