"""Deletes what has had its time: old jobs with their files, lapsed pairs, and spent rows."""

import ctypes
import time

import sqlalchemy as sa
import trio

from .comparisons.pairs import Pairs
from .jobs.desk import Desk
from .logs import surviving
from .problems import Cancelled
from .store import Store
from .store.ledger import documents, events, facts, jobs, pairs, rates, trees, users
from .store.ledger.jobs import OPEN, Job

HOUR = 3600
EVENT_SECONDS = 24 * HOUR  # How long a cursor can be resumed from.
DEAD_PAIR_SECONDS = HOUR  # How long a client can still ask what became of a pair.
ROUND_SECONDS = 2
ROUNDS_BETWEEN_PRUNINGS = 30
BATCH = 200  # So that a backlog does not hold the write lock against running jobs.

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # Only glibc has it.


class Janitor:
    def __init__(self, store: Store, desk: Desk, pending: Pairs) -> None:
        self._store, self._ledger, self._settings = store, store.ledger, store.settings
        self._desk, self._pending = desk, pending

    async def run(self) -> None:
        chores = (
            self._pending.sweep,
            self._retire_jobs,
            self._clear_leftovers,
            self._store.vault.purge,
            _release_memory,
        )
        while True:
            with surviving("pruning"):
                await self._ledger.write(self._prune)
            for _ in range(ROUNDS_BETWEEN_PRUNINGS):
                for chore in chores:
                    with surviving("tidying"):
                        await chore()
                await trio.sleep(ROUND_SECONDS)

    async def _retire_jobs(self) -> None:
        # Read first, so that an idle server writes nothing.
        while await self._ledger.read(self._overdue):
            await self._ledger.write(lambda conn: _remove(conn, self._overdue(conn)))

    def _overdue(self, conn: sa.Connection) -> list[Job]:
        now, settings = time.time(), self._settings
        exports_before = now - settings.export_retention_hours * HOUR
        comparisons_before = now - settings.compare_retention_days * 24 * HOUR
        return [
            *jobs.ended_before(conn, "export", exports_before, BATCH),
            *jobs.ended_before(conn, "compare", comparisons_before, BATCH),
        ]

    async def _clear_leftovers(self) -> None:
        """Those of removed users. Their pairs lapse by themselves."""
        if not await self._ledger.read(facts.get, users.LEFTOVERS):
            return
        reason = Cancelled("The owner was removed.")
        ownerless = await self._ledger.read(jobs.ownerless, BATCH)
        stopped = [await self._desk.stop(job, reason) for job in ownerless]

        def clear(conn: sa.Connection) -> None:
            _remove(conn, [job for job in stopped if job.state not in OPEN])
            for document_id in documents.ownerless(conn, BATCH):
                documents.remove(conn, document_id)
            if not jobs.ownerless(conn, 1) and not documents.ownerless(conn, 1):
                facts.put(conn, users.LEFTOVERS, None)

        await self._ledger.write(clear)

    def _prune(self, conn: sa.Connection) -> None:
        now = time.time()
        events.prune(conn, now - EVENT_SECONDS)
        pairs.prune(conn, now - DEAD_PAIR_SECONDS)
        trees.prune(conn)
        rates.prune(conn, now)
        users.prune(conn, now, self._settings.session_idle_minutes * 60)


async def _release_memory() -> None:
    """Documents leave holes in the heap, which the allocator would otherwise keep for ever."""
    if _malloc_trim:
        await trio.to_thread.run_sync(_malloc_trim, 0)


def _remove(conn: sa.Connection, ended: list[Job]) -> None:
    for job in ended:
        jobs.remove(conn, job)
