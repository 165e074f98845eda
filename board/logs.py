"""Logging that cannot block the event loop, fail a job or quote a document."""

import logging
import logging.handlers
import queue
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .problems import InternalError, Problem


class _Harmless(logging.LoggerAdapter[logging.Logger]):
    def log(self, level: int, msg: object, *args: object, **kwargs: Any) -> None:
        with suppress(Exception):
            super().log(level, msg, *args, **kwargs)


log = _Harmless(logging.getLogger("tympan"))


def as_problem(error: BaseException, action: str) -> Problem:
    """What to tell the user. A surprise is logged by type and place, as its text may be private."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Problem):
        return error
    frames = list(traceback.walk_tb(error.__traceback__))[-3:]
    places = ",".join(f"{Path(frame.f_code.co_filename).name}:{line}" for frame, line in frames)
    log.error("%s failed error=%s at=%s", action, type(error).__name__, places)
    return InternalError()


@contextmanager
def surviving(action: str) -> Iterator[None]:
    """For housekeeping that is tried again later, and must not take its caller down."""
    try:
        yield
    except Problem as problem:
        log.warning("%s failed code=%s", action, problem.code)
    except Exception as error:
        as_problem(error, action)


class _Dropping(logging.handlers.QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            super().enqueue(record)


@contextmanager
def logging_to_stderr(level: int) -> Iterator[None]:
    """Write from a thread, and drop lines when nobody reads them."""
    lines: queue.Queue[logging.LogRecord | None] = queue.Queue(10_000)
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    formatter.converter = time.gmtime

    def write() -> None:
        # Unbuffered, so that a blocked write holds no lock that the interpreter needs to exit.
        with suppress(OSError), open(sys.stderr.fileno(), "wb", 0, closefd=False) as stream:
            while record := lines.get():
                stream.write(f"{formatter.format(record)}\n".encode())

    writer = threading.Thread(target=write, name="log", daemon=True)
    writer.start()
    handler = _Dropping(lines)
    log.logger.addHandler(handler)
    log.logger.setLevel(level)
    try:
        yield
    finally:
        log.logger.removeHandler(handler)
        with suppress(queue.Full):
            lines.put_nowait(None)
        writer.join(0.3)
