"""The fork server: a process with the parser's imports done, which forks a warden on request.

Its standard input is a socket to the server. All that it ever receives there is the lifeline of
the next warden, which it passes on unread, so every parser starts from memory that has held no
key and no document. It has one thread, which makes forking safe.
"""

import gc
import os
import signal
import socket
from contextlib import suppress

from .. import warden
from . import child


def main() -> None:
    gc.disable()  # Importing makes little garbage.
    from .comparison import compare, warm_up

    warm_up()
    gc.enable()
    serve(compare)


def serve(compare: child.Compare) -> None:
    """Fork wardens until the server is gone."""
    # A child that collected these objects would have to copy every page that they are on.
    gc.freeze()
    # A reading keeps most of what it makes, so looking for garbage often finds little.
    gc.set_threshold(50_000)
    # The kernel reaps the wardens. What became of a tree is in its witness.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    channel = socket.socket(fileno=0)
    with suppress(ConnectionError):
        channel.sendall(b"+")
        while lifelines := socket.recv_fds(channel, 1, 1)[1]:
            # The receipt comes first, so a request without one can safely be made again.
            channel.sendall(b"+")
            _fork_warden(lifelines[0], compare)


def _fork_warden(lifeline: int, compare: child.Compare) -> None:
    # If there is no process to be had, the server sees the lifeline close.
    with suppress(OSError):
        if os.fork() == 0:
            try:
                os.setsid()
                os.dup2(lifeline, 0)
                os.close(lifeline)
                warden.guard(lambda _: child.run(compare))
            finally:
                os._exit(0)
    os.close(lifeline)
