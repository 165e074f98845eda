"""What a process tree uses just now. Measuring blocks."""

import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from .browser.processes import members, memory_of
from .witness import TreeRecord


@dataclass(frozen=True)
class Usage:
    processes: int
    memory_bytes: int
    cpu_percent: int | None  # Of one core, since the last reading. None for the first.


class Meter:
    """Reads one tree, again and again. Its warden is not counted."""

    def __init__(self, record: TreeRecord) -> None:
        self._record = record
        self._read_at: float | None = None
        self._cpu_seconds: dict[psutil.Process, float] = {}

    def read(self) -> Usage:
        now, cpu_seconds, memory = time.monotonic(), {}, 0
        for process in members(self._record):
            with suppress(psutil.Error):
                times = process.cpu_times()
                memory += memory_of(process)
                cpu_seconds[process] = times.user + times.system
        # By process, or one that has exited would take its time back out of the sum.
        spent = sum(total - self._cpu_seconds.get(each, 0) for each, total in cpu_seconds.items())
        percent = None if self._read_at is None else round(100 * spent / (now - self._read_at))
        self._read_at, self._cpu_seconds = now, cpu_seconds
        return Usage(len(cpu_seconds), memory, percent)
