"""A fork server: a process that has one family's imports done, and forks a warden on request.

Its standard input is a socket to the server. There it first receives the family's setup, such as
the operator's templates. After that it receives only the lifeline of each next warden, which it
passes on unread. So every child starts from memory that has held no key and no document. It has
one thread, which makes forking safe.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

from .. import warden
from . import child, wire
from .messages import Task


def main() -> None:
    gc.disable()  # Importing makes little garbage.
    serve(importlib.import_module(sys.argv[-1]))


def serve(family: ModuleType) -> None:
    """Fork wardens until the server is gone."""
    channel = socket.socket(fileno=0)
    with channel.makefile("rb") as stream:
        setup = wire.read_payload(stream)
    if hasattr(family, "warm_up"):
        family.warm_up(setup)
    gc.enable()
    # A child that collected these objects would have to copy every page that they are on.
    gc.freeze()
    # A task keeps most of what it makes, so looking for garbage often finds little.
    gc.set_threshold(50_000)
    # The kernel reaps the wardens. What became of a tree is in its witness.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(ConnectionError):
        channel.sendall(b"+")
        while lifelines := socket.recv_fds(channel, 1, 1)[1]:
            # The receipt comes first, so a request without one can safely be made again.
            channel.sendall(b"+")
            _fork_warden(lifelines[0], family)


def _fork_warden(lifeline: int, family: ModuleType) -> None:
    def run_task(orders: warden.Orders) -> NoReturn:
        task = Task(**json.loads(orders.argv[0]))
        restrict = getattr(family, "restrict", child.restrict_wholly)
        child.run(task, getattr(family, task.function), restrict)

    # If there is no process to be had, the server sees the lifeline close.
    with suppress(OSError):
        if os.fork() == 0:
            try:
                os.setsid()
                os.dup2(lifeline, 0)
                os.close(lifeline)
                warden.guard(run_task)
            finally:
                os._exit(0)
    os.close(lifeline)
