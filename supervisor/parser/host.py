"""The server's side of a comparison: a fresh, limited parser process for each pair of sources."""

import signal
import socket
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Literal

import trio

from ..children import role_command
from ..probes import Probe
from ..trees import LaunchFailed, Registry, Tree, oversee
from ..warden import Orders
from ..witness import PROOF_SUBREAPER, Binding, TreeRecord, Witness, WitnessFolder
from . import wire
from .forks import ForkServer
from .messages import Compared, Refused, Request

PROBE_SUBJECT = "parser-probe"
_PROBE_SECONDS = 10.0

Reason = Literal["memory", "cpu", "timeout", "output", "crashed", "killed", "unconfirmed"]

_REASON_BY_RETURNCODE: dict[int, Reason] = {
    0: "output",  # A clean exit is a failure only if no proper reply came before it.
    wire.EXIT_OUT_OF_MEMORY: "memory",
    -signal.SIGXCPU: "cpu",
    -signal.SIGALRM: "timeout",
    -signal.SIGKILL: "killed",
    -signal.SIGTERM: "killed",
    -signal.SIGINT: "killed",
    -signal.SIGHUP: "killed",
    -signal.SIGQUIT: "killed",
}


class LimitUnproven(Exception):
    """The child could not show that it is limited and confined, so it was given no document."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class ParserDied(Exception):
    """The child ended without a reply that can be believed."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Parser:
    """A child that has proved its limit and waits for one pair of sources."""

    def __init__(self, tree: Tree, stream: trio.SocketStream, deadline: float) -> None:
        self.tree = tree
        self.layers: list[Probe] = []
        self._stream = stream
        self._deadline = deadline

    async def compare(self, request: Request, invoice: bytes, order: bytes) -> Compared | Refused:
        """The child's reply, once it is known to have exited cleanly; else `ParserDied`."""
        limit = wire.reply_limit(request)
        received = bytearray()
        # If the conversation breaks off or runs out of time, the witness says why.
        with trio.move_on_at(self._deadline) as talk, suppress(trio.BrokenResourceError):
            for part in wire.encode_request(request, invoice, order):
                await self._stream.send_all(part)
            while len(received) <= limit and (data := await self._stream.receive_some()):
                received += data
        if len(received) > limit:
            self.tree.stop()
            raise ParserDied("output" if await self.tree.wait() else "unconfirmed")
        witness = await self.tree.wait()
        if witness is None or witness.returncode != 0:
            raise ParserDied(_reason(witness))
        if talk.cancelled_caught:
            raise ParserDied("timeout")
        try:
            return wire.decode_reply(bytes(received), request)
        except wire.Malformed:
            raise ParserDied("output") from None

    async def _hear_proof(self, required: set[str]) -> None:
        greeting = b""
        with trio.move_on_at(self._deadline), suppress(trio.BrokenResourceError):
            while not greeting.endswith(b"\n") and len(greeting) < wire.LINE_LIMIT:
                if not (data := await self._stream.receive_some(wire.LINE_LIMIT)):
                    break
                greeting += data
        try:
            unproven, layers = wire.decode_greeting(greeting)
        except wire.Malformed:
            reason = _reason(await self.tree.wait())
            if reason in ("timeout", "killed", "unconfirmed"):
                # These say nothing about what the system can enforce.
                raise ParserDied(reason) from None
            raise LimitUnproven("the parser failed while it set its limits") from None
        if unproven is not None:
            raise LimitUnproven(unproven)
        self.layers = [Probe(name, reason is None, reason) for name, reason in layers.items()]
        for layer in self.layers:
            if layer.name in required and not layer.active:
                raise LimitUnproven(f"{layer.name} held at start, but now {layer.reason}")


class ParserHost:
    """Launches parsers for as long as `run` runs. `command` starts the fork server."""

    def __init__(
        self, witnesses: WitnessFolder, registry: Registry, *, command: Sequence[str] | None = None
    ) -> None:
        self._witnesses = witnesses
        self._registry = registry
        self._fork_server = ForkServer(command or role_command("forkserver"))
        self._required_layers: set[str] = set()
        self.tree: TreeRecord | None = None  # That of the parser at work.

    @property
    def phase(self) -> str:
        return "comparing" if self.tree else "idle"

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keep a fork server until cancelled. If none will start, `probe` gives the reason."""
        await self._fork_server.run(task_status)

    async def probe(self) -> list[Probe]:
        """Launch a parser and end it. No comparison can run unless the first probe is active.

        Every later parser must have each layer of confinement that this one had.
        """
        try:
            async with self.launch(Binding(PROBE_SUBJECT, 0), kill_after=_PROBE_SECONDS) as parser:
                pass
            if parser.tree.witness is None:
                raise ParserDied("unconfirmed")
        except (LimitUnproven, LaunchFailed) as error:
            return [Probe("parser_memory_limit", False, str(error))]
        except ParserDied as error:
            return [Probe("parser_memory_limit", False, f"a trial parser failed: {error.reason}")]
        self._required_layers = {layer.name for layer in parser.layers if layer.active}
        adopts = parser.tree.witness.proof == PROOF_SUBREAPER
        weaker = "this system has no subreaper, so a process that detaches itself may be missed"
        return [
            Probe("parser_memory_limit", True),
            Probe("subreaper", adopts, None if adopts else weaker),
            *parser.layers,
        ]

    @asynccontextmanager
    async def launch(self, binding: Binding, *, kill_after: float) -> AsyncIterator[Parser]:
        """A registered parser with a proven limit, which its warden kills after `kill_after` s.

        Entering raises `LaunchFailed`, `LimitUnproven`, or `ParserDied` if the child is killed
        or out of time that early. Leaving ends the tree as `supervise` does.
        """
        orders = Orders(binding, [], {}, [wire.CHANNEL], deadline=time.monotonic() + kill_after)
        # A little after the warden's, so that a reply sent just in time is still read.
        deadline = trio.current_time() + kill_after + 1
        try:
            ours, theirs = socket.socketpair()
        except OSError as error:
            raise LaunchFailed(f"the parser could not start: {error.strerror}") from error
        with theirs, trio.socket.from_stdlib_socket(ours) as channel:
            async with oversee(
                self._fork_server.start_warden,
                orders,
                [theirs.fileno()],
                self._witnesses,
                self._registry,
            ) as tree:
                theirs.close()
                parser = Parser(tree, trio.SocketStream(channel), deadline)
                await parser._hear_proof(self._required_layers)
                self.tree = tree.record
                try:
                    yield parser
                finally:
                    self.tree = None


def reason_for_end(returncode: int, cause: str | None) -> Reason:
    """What a witness says of a child that gave no reply."""
    return "timeout" if cause == "deadline" else _REASON_BY_RETURNCODE.get(returncode, "crashed")


def _reason(witness: Witness | None) -> Reason:
    return reason_for_end(witness.returncode, witness.cause) if witness else "unconfirmed"
