"""A task's child. It limits itself, proves that it has, and only then reads its inputs."""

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
from .messages import MIB, Payload, Refused, Task

Function = Callable[[Payload], Payload | Refused]
# Applies a task's limits. Gives why it must not run, and why each layer does not hold; or None.
Restrict = Callable[[Task], tuple[str | None, dict[str, str | None]]]


def restrict_wholly(task: Task) -> tuple[str | None, dict[str, str | None]]:
    """No files, no sockets and no threads. A family that needs more has its own `restrict`."""
    system.forbid_dumps()
    return limit_memory(task.memory_mb * MIB), confine.confine()


def run(task: Task, function: Function, restrict: Restrict) -> NoReturn:
    """Serve one call. A failure shows in the exit status alone, which quotes nothing."""
    status = wire.EXIT_CRASHED
    try:
        _limit_time(task)
        _converse(socket.socket(fileno=wire.CHANNEL), task, function, restrict)
        status = 0
    except MemoryError:
        status = wire.EXIT_OUT_OF_MEMORY
    finally:
        os._exit(status)


def _converse(channel: socket.socket, task: Task, function: Function, restrict: Restrict) -> None:
    unproven, layers = restrict(task)
    _send(channel, [wire.encode_greeting(unproven, layers)])
    if unproven and task.needs_memory_limit:
        return
    try:
        inputs = wire.read_payload(channel.makefile("rb"))
    except (EOFError, ConnectionError):
        _wait_for_warden()
    _send(channel, wire.encode(function(inputs)))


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


def _limit_time(task: Task) -> None:
    # By their default action these end the process even while it is stuck in native code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    signal.alarm(task.alarm_seconds)
    resource.setrlimit(resource.RLIMIT_CPU, (task.cpu_seconds, task.cpu_seconds + 1))


def limit_memory(size: int) -> str | None:
    """Set the limit and try it out. Returns the reason if it does not hold."""
    limit = f"an address-space limit of {size // MIB} MiB"
    try:
        resource.setrlimit(resource.RLIMIT_AS, (size, size))
    except (ValueError, OSError):
        return f"this system refuses {limit}"
    if resource.getrlimit(resource.RLIMIT_AS) != (size, size):
        return f"this system does not keep {limit}"
    if not can_map(size // 4):
        return f"{limit} leaves a task no room on this system"
    if can_map(size + MIB):
        return f"this system does not enforce {limit}"
    return None


def can_map(size: int) -> bool:
    try:
        mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE).close()
    except OSError as error:
        if error.errno != errno.ENOMEM:
            raise
        return False
    return True
