"""What each slot is doing, who waits for one, and what its processes use.

One sampler serves every socket, and measures only while an operator listens. Nothing is queued: a
listener that falls behind gets the present state next.
"""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Literal, cast

import trio

from ...supervisor.usage import Meter, Usage
from ..basics import rfc3339
from ..logs import surviving
from ..shapes import Shape, Time
from ..store.ledger.jobs import Job
from ..waiting import Signal
from .dispatcher import Dispatcher
from .gates import Gate
from .kinds import Kind
from .run import Run, Stage, Worker
from .runner import Runner

LOOK_SECONDS = 0.25
MEASURE_SECONDS = 1
MAX_WAITING_OWNERS = 10


class SlotHolder(Shape):
    id: str
    owner: str
    started_at: Time | None
    stops_at: Time | None


class PublicUsage(Shape):
    processes: int
    memory_bytes: int
    cpu_percent: Annotated[int | None, "100 is one core"]


class PublicSlot(Shape):
    in_use: bool
    phase: str | None
    job: SlotHolder | None
    usage: Annotated[PublicUsage | None, "For operators only"]


class Waiting(Shape):
    owner: str
    count: int
    why: Literal["slots", "owner", "closed"]


class GateTelemetry(Shape):
    slots: list[PublicSlot]
    waiting: list[Waiting]


class PublicTelemetry(Shape):
    now: Time
    export: GateTelemetry
    compare: GateTelemetry


class Telemetry:
    def __init__(
        self,
        runner: Runner,
        gates: Mapping[str, Gate],
        kinds: Mapping[str, Kind],
        dispatchers: Mapping[str, Dispatcher],
    ) -> None:
        self._runner, self._gates, self._dispatchers = runner, gates, dispatchers
        self._slot_workers = {
            (kind.gate, number): worker
            for kind in kinds.values()
            for number, worker in enumerate(kind.slot_workers)
        }
        self._operators = 0
        self._operator_came = Signal()
        self._usage: dict[str, Usage] = {}  # By the tree's nonce.

    async def run(self) -> None:
        meters: dict[str, Meter] = {}
        while True:
            if not self._operators:
                meters, self._usage = {}, {}
                await self._operator_came.next.wait()
            of_runs = [run.worker for run in self._runner.runs.values()]
            workers = [*self._slot_workers.values(), *of_runs]
            trees = [worker.tree for worker in workers if worker and worker.tree]
            meters = {tree.nonce: meters.get(tree.nonce) or Meter(tree) for tree in trees}
            with surviving("measuring processes"):
                self._usage = await trio.to_thread.run_sync(_read, meters, abandon_on_cancel=True)
            await trio.sleep(MEASURE_SECONDS)

    async def follow(
        self, viewer: str | None, send: Callable[[PublicTelemetry], Awaitable[None]]
    ) -> None:
        """Send what that owner may see, now and as it changes. None is an operator."""
        self._operators += viewer is None
        if viewer is None:
            self._operator_came.notify()
        try:
            shown = None
            while True:
                export = self._of_gate(self._gates["export"], viewer)
                compare = self._of_gate(self._gates["compare"], viewer)
                if (export, compare) != shown:
                    shown = export, compare
                    await send({"now": rfc3339(time.time()), "export": export, "compare": compare})
                await trio.sleep(LOOK_SECONDS)
        finally:
            self._operators -= viewer is None

    def _of_gate(self, gate: Gate, viewer: str | None) -> GateTelemetry:
        runs = [run for run in self._runner.runs.values() if run.gate is gate]
        holders = {
            run.slot: run for run in runs if run.stage is not Stage.WAITING and not run.gave_way
        }
        workers = [self._slot_workers.get((gate, number)) for number in range(gate.limit)]
        slots = [self._of_slot(each, holders.get(n), viewer) for n, each in enumerate(workers)]
        # A slot whose tree is in doubt starts no other, so those without one are the kept ones.
        unheld = [number for number in range(gate.limit) if number not in holders]
        unheld.sort(key=lambda number: bool((worker := workers[number]) and worker.tree))
        for number in unheld[: gate.withheld]:
            slots[number] |= {"in_use": True, "phase": "unconfirmed", "usage": None}
        in_memory = [run.job for run in runs if run.stage is Stage.WAITING]
        waiting = self._dispatchers[gate.name].waiting() if gate.keeps_queue else in_memory
        return {"slots": slots, "waiting": _by_owner(gate, waiting, viewer) if gate.waiting else []}

    def _of_slot(self, resident: Worker | None, run: Run | None, viewer: str | None) -> PublicSlot:
        if viewer is not None and (run is None or run.job.owner_id != viewer):
            return {"in_use": run is not None, "phase": None, "job": None, "usage": None}
        worker = (run and run.worker) or resident
        tree = worker.tree if worker and viewer is None else None
        usage = tree and self._usage.get(tree.nonce)
        return {
            "in_use": run is not None,
            "phase": _phase(worker.phase if worker else "idle", run),
            "usage": cast(PublicUsage, asdict(usage)) if usage else None,
            "job": _holder(run) if run else None,
        }


def _read(meters: Mapping[str, Meter]) -> dict[str, Usage]:
    return {nonce: meter.read() for nonce, meter in meters.items()}


def _phase(of_worker: str, run: Run | None) -> str:
    if run is None:
        return of_worker
    if run.stage is Stage.STORING or run.product:
        return "storing"
    if run.stage is Stage.RECORDING or run.work_scope.cancel_called:
        return "stopping"
    return "starting" if of_worker == "idle" else of_worker


def _holder(run: Run) -> SlotHolder:
    return {
        "id": run.job.id,
        "owner": run.job.owner,
        "started_at": rfc3339(run.started_at),
        "stops_at": rfc3339(run.started_at + run.work.seconds),
    }


def _by_owner(gate: Gate, waiting: Sequence[Job], viewer: str | None) -> list[Waiting]:
    counts = Counter((job.owner_id, job.owner) for job in waiting if viewer in (None, job.owner_id))
    closed: Literal["closed"] | None = None if gate.state == "open" else "closed"
    return [
        {"owner": name, "count": count, "why": closed or gate.limit_in_the_way(owner_id) or "slots"}
        for (owner_id, name), count in list(counts.items())[:MAX_WAITING_OWNERS]
    ]
