"""What the measures share: servers, a scratch folder, and taking turns."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from tests.servers import Server

from .findings import CannotMeasure

T = TypeVar("T")

QUIET_SECONDS = 0.1
CLOCK_TICK = 1 / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Stage:
    scratch: Path
    browser: str
    pages: Path
    invoices: Path
    quick: bool
    settings: dict[str, str]

    def rounds(self, full: int) -> int:
        return 1 if self.quick else full

    def scaled(self, full: int) -> int:
        """The size of a turn or of a load."""
        return full // 4 if self.quick else full

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @contextmanager
    def server(self, **settings: object) -> Iterator[Server]:
        """A started server with a data folder of its own."""
        settings = {"chromium": self.browser} | self.settings | settings
        with closing(Server(self.folder(), **settings)) as server:
            yield server.start()


def files_in(folder: Path, pattern: str) -> list[Path]:
    if not (found := sorted(folder.rglob(pattern))):
        raise CannotMeasure(f"{folder} holds no {pattern}")
    return found


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """With the time of the children that they have waited for."""
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def settle() -> None:
    """Wait until no contestant is still working, so that none is billed for another's work."""
    give_up = time.monotonic() + 5
    while time.monotonic() < give_up:
        processes = psutil.Process().children(recursive=True)
        before = cpu_seconds(processes)
        time.sleep(QUIET_SECONDS)
        if abs(cpu_seconds(processes) - before) < 1.5 * CLOCK_TICK:
            return


def interleave(rounds: int, turns: Sequence[Callable[[], T]]) -> list[list[T]]:
    """What each turn returned in each round. The order rotates, and every turn starts quiet."""
    results: list[list[T]] = [[] for _ in turns]
    for number in range(rounds):
        for place in range(len(turns)):
            index = (number + place) % len(turns)
            settle()
            results[index].append(turns[index]())
    return results


def back_to_back(work: Callable[[T], object], jobs: Sequence[T]) -> tuple[float, list]:
    """The mean seconds of a job, and all the outputs.

    The first job is not timed. It alone follows a pause, and leaves the second what the last
    leaves undone, so that work put off until after an answer is paid for.
    """
    outputs = [work(jobs[0])]
    start = time.perf_counter()
    outputs += [work(job) for job in jobs[1:]]
    return (time.perf_counter() - start) / (len(jobs) - 1), outputs
