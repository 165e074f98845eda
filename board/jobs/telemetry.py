"""What each slot is doing, who waits for one, and what its processes use.

One sampler serves every socket, and measures only while an operator listens. Nothing is queued: a
listener that falls behind gets the present state next.
"""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Protocol

import trio

from ...supervisor.usage import Meter, Usage
from ...supervisor.witness import TreeRecord
from ..basics import rfc3339
from ..logs import surviving
from ..store.ledger.jobs import Job, Kind
from ..waiting import Signal
from .gates import Gate
from .runner import Run, Runner

LOOK_SECONDS = 0.25
MEASURE_SECONDS = 1
MAX_WAITING_OWNERS = 10


class Slot(Protocol):
    @property
    def phase(self) -> str: ...

    @property
    def tree(self) -> TreeRecord | None: ...


class Telemetry:
    def __init__(
        self,
        runner: Runner,
        gates: Mapping[Kind, Gate],
        slots: Mapping[Kind, Sequence[Slot]],
        queued: Callable[[], Sequence[Job]],
    ) -> None:
        self._runner, self._gates, self._slots, self._queued = runner, gates, slots, queued
        self._operators = 0
        self._operator_came = Signal()
        self._usage: dict[str, Usage] = {}  # By the tree's nonce.

    async def run(self) -> None:
        meters: dict[str, Meter] = {}
        while True:
            if not self._operators:
                meters, self._usage = {}, {}
                await self._operator_came.next.wait()
            trees = [slot.tree for slots in self._slots.values() for slot in slots if slot.tree]
            meters = {tree.nonce: meters.get(tree.nonce) or Meter(tree) for tree in trees}
            with surviving("measuring processes"):
                self._usage = await trio.to_thread.run_sync(_read, meters, abandon_on_cancel=True)
            await trio.sleep(MEASURE_SECONDS)

    async def follow(
        self, viewer: str | None, send: Callable[[dict[str, Any]], Awaitable[None]]
    ) -> None:
        """Send what that owner may see, now and as it changes. None is an operator."""
        self._operators += viewer is None
        if viewer is None:
            self._operator_came.notify()
        try:
            shown = None
            while True:
                view: dict[str, Any] = {
                    kind: self._of_gate(gate, viewer) for kind, gate in self._gates.items()
                }
                if view != shown:
                    shown = view
                    await send({"now": rfc3339(time.time()), **view})
                await trio.sleep(LOOK_SECONDS)
        finally:
            self._operators -= viewer is None

    def _of_gate(self, gate: Gate, viewer: str | None) -> dict[str, Any]:
        runs = [run for run in self._runner.runs.values() if run.work.custody.gate is gate]
        holders = {run.slot: run for run in runs}
        slots = [
            self._of_slot(slot, holders.get(number), viewer)
            for number, slot in enumerate(self._slots[gate.name])
        ]
        # A slot whose tree is in doubt starts no other, so those without one are the kept ones.
        unheld = [number for number in range(len(slots)) if number not in holders]
        unheld.sort(key=lambda number: self._slots[gate.name][number].tree is not None)
        for number in unheld[: gate.impounded]:
            slots[number].update(in_use=True, phase="unconfirmed", usage=None)
        # An export waits in memory, and a comparison in the ledger.
        unadmitted = [run.work.job for run in runs if run.slot is None]
        waiting = self._queued() if gate.name == "compare" else unadmitted
        return {"slots": slots, "waiting": _by_owner(gate, waiting, viewer) if gate.waiting else []}

    def _of_slot(self, slot: Slot, run: Run | None, viewer: str | None) -> dict[str, Any]:
        view = {"in_use": run is not None, "phase": None, "job": None, "usage": None}
        job = run.work.job if run else None
        if viewer is not None and (job is None or job.owner_id != viewer):
            return view
        usage = self._usage.get(slot.tree.nonce) if slot.tree and viewer is None else None
        return {
            **view,
            "phase": _phase(slot, run),
            "usage": usage and asdict(usage),
            "job": job and _holder(job),
        }


def _read(meters: Mapping[str, Meter]) -> dict[str, Usage]:
    return {nonce: meter.read() for nonce, meter in meters.items()}


def _phase(slot: Slot, run: Run | None) -> str:
    if run is None:
        return slot.phase
    if run.is_storing:
        return "storing"
    if run.is_ending or run.scope.cancel_called:
        return "stopping"
    return "starting" if slot.phase == "idle" else slot.phase


def _holder(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "owner": job.owner,
        "started_at": rfc3339(job.started_at),
        "stops_at": rfc3339(job.lease_until),
    }


def _by_owner(gate: Gate, waiting: Sequence[Job], viewer: str | None) -> list[dict[str, Any]]:
    counts = Counter((job.owner_id, job.owner) for job in waiting if viewer in (None, job.owner_id))
    closed = None if gate.state == "open" else "closed"
    return [
        {"owner": name, "count": count, "why": closed or gate.limit_in_the_way(owner_id) or "slots"}
        for (owner_id, name), count in list(counts.items())[:MAX_WAITING_OWNERS]
    ]
