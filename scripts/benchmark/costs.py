"""What one user's costliest requests take from the server process, and so from everyone else."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from tests.servers import Client
from tympan.board.basics import MIB

from .costly_requests import Load, loads
from .findings import Finding, Passage, require, table
from .stage import Stage, settle
from .wire import Connection, request

T = TypeVar("T")

PROBE_INTERVAL = 0.02
IDLE_SECONDS = 1  # For learning what the probing itself costs.
LEAST_SIZE = 16 * MIB  # Memory is judged against this at least, as a small body proves nothing.
QUICK_STRIDE = 7


@dataclass(frozen=True)
class Cost:
    name: str
    statuses: str
    size: int
    stall: float
    cpu: float
    growth: int

    @property
    def copies(self) -> float:
        return self.growth / max(self.size, LEAST_SIZE)

    def cells(self) -> tuple[str, ...]:
        times = (f"{seconds * 1000:,.0f} ms" for seconds in (self.stall, self.cpu))
        return self.name, self.statuses, *times, f"{self.growth / MIB:,.0f} MiB"


def probe(user: Client, done: threading.Event) -> list[float]:
    """The waits for /healthz, which is asked again and again until `done`."""
    waits, message = [], request(user, "GET", "/healthz")
    with Connection(user.server.port) as connection:
        while not (waits and done.wait(PROBE_INTERVAL)):
            start = time.perf_counter()
            require(connection.ask(message).status == 200, "/healthz failed")
            waits.append(time.perf_counter() - start)
    return waits


def probed(user: Client, work: Callable[[], T]) -> tuple[T, list[float], float]:
    """The work's result, the waits for /healthz meanwhile, and the server's CPU seconds."""
    process, done = psutil.Process(user.server.process.pid), threading.Event()
    cpu = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(1) as prober:
        waits = prober.submit(probe, user, done)
        try:
            result = work()
        finally:
            done.set()
    return result, waits.result(), sum(process.cpu_times()[:2]) - cpu


def peak_memory(process: Path) -> int:
    return int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def cost_of(stage: Stage, name: str, prepare: Callable[[Client], Load]) -> Cost:
    with stage.server() as server:
        user, process = server.operator(), Path(f"/proc/{server.process.pid}")
        user.export().raise_for_status()
        load = prepare(user)
        settle()
        _, idle_waits, idle_cpu = probed(user, lambda: time.sleep(IDLE_SECONDS))
        (process / "clear_refs").write_text("5")  # The peak starts anew.
        memory = peak_memory(process)
        statuses, waits, cpu = probed(user, load.run)
        growth = peak_memory(process) - memory
    cpu = max(cpu - idle_cpu * len(waits) / len(idle_waits), 0)
    return Cost(
        name, ", ".join(map(str, sorted(set(statuses)))), load.size, max(waits), cpu, growth
    )


def measure(stage: Stage) -> Iterator[Finding | Passage]:
    chosen = list(loads())[:: QUICK_STRIDE if stage.quick else 1]
    costs = [cost_of(stage, name, prepare) for name, prepare in chosen]
    head = ("one user sends", "answer", "longest wait for `/healthz`", "CPU", "growth in memory")
    yield Passage("docs/security.md", table(head, (cost.cells() for cost in costs)))
    worst = f"the worst of {len(costs)} costly requests"
    stall = max(costs, key=lambda cost: cost.stall)
    yield Finding(f"{worst}: `/healthz` waits", stall.name, "", stall.stall * 1000, 250, "ms")
    cpu = max(costs, key=lambda cost: cost.cpu)
    yield Finding(f"{worst}: the server's CPU", cpu.name, "", cpu.cpu * 1000, 1000, "ms")
    memory = max(costs, key=lambda cost: cost.copies)
    yield Finding(f"{worst}: memory over size", memory.name, "", memory.copies, 4)
