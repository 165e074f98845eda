"""The parser child: it limits itself, proves it, and only then reads one pair of sources."""

import errno
import mmap
import os
import resource
import signal
import socket
from collections.abc import Callable
from typing import NoReturn

from .. import confine, system
from . import wire
from .messages import MIB, Compared, Refused, Request

ADDRESS_SPACE = 256 * MIB
CPU_SECONDS = 10
ALARM_SECONDS = 30

Compare = Callable[[Request, bytes, bytes], Compared | Refused]


def run(compare: Compare) -> NoReturn:
    """Serve one comparison. A failure shows in the exit status alone, which quotes nothing."""
    status = wire.EXIT_CRASHED
    try:
        _limit_time()
        system.forbid_dumps()
        _converse(socket.socket(fileno=wire.CHANNEL), compare)
        status = 0
    except MemoryError:
        status = wire.EXIT_OUT_OF_MEMORY
    finally:
        os._exit(status)


def _converse(channel: socket.socket, compare: Compare) -> None:
    unproven = _limit_memory()
    _send(channel, [wire.encode_greeting(unproven, confine.confine())])
    if unproven:
        return
    try:
        request, invoice, order = wire.read_request(channel.makefile("rb"))
    except (EOFError, ConnectionError):
        _wait_for_warden()
    _send(channel, wire.encode_reply(compare(request, invoice, order)))


def _send(channel: socket.socket, parts: list[bytes]) -> None:
    try:
        for part in parts:
            channel.sendall(part)
    except ConnectionError:
        _wait_for_warden()


def _wait_for_warden() -> NoReturn:
    """The server is gone. Were we to exit, the witness would blame us and not the lifeline."""
    while True:
        signal.pause()


def _limit_time() -> None:
    # By their default action these end the process even while it is stuck in native code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    signal.alarm(ALARM_SECONDS)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))


def _limit_memory() -> str | None:
    """Set the limit and try it out. Returns the reason if it does not hold."""
    limit = f"an address-space limit of {ADDRESS_SPACE // MIB} MiB"
    try:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    except (ValueError, OSError):
        return f"this system refuses {limit}"
    if resource.getrlimit(resource.RLIMIT_AS) != (ADDRESS_SPACE, ADDRESS_SPACE):
        return f"this system does not keep {limit}"
    if not _can_map(ADDRESS_SPACE // 4):
        return f"{limit} leaves the parser no room on this system"
    if _can_map(ADDRESS_SPACE + MIB):
        return f"this system does not enforce {limit}"
    return None


def _can_map(size: int) -> bool:
    try:
        mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE).close()
    except OSError as error:
        if error.errno != errno.ENOMEM:
            raise
        return False
    return True
