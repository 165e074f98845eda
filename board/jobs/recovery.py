"""Settles the jobs and trees that a crash, or an unconfirmed end, has left open.

A missing process or an old lease proves nothing. A job is settled only once its tree has a proof.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa
import trio

from ...supervisor.proofs import prove_gone, survivors
from ...supervisor.trees import CONFIRM_SECONDS
from ...supervisor.witness import TreeRecord, WitnessFolder
from ..logs import log, surviving
from ..problems import Conflict, TerminationUnconfirmed
from ..store import Store
from ..store.ledger import jobs, nodes, trees
from ..store.ledger.jobs import STARTED, Fenced, Job, Kind, State
from ..store.ledger.nodes import Node
from ..store.ledger.trees import TreeRow
from .book import Book, Ending
from .custody import Custody, witnessed

# How a job ends whose tree is gone. It has no tree if no child was ever set to work for it.
Settle = Callable[[Job, TreeRow | None], Awaitable[Ending]]

WATCH_SECONDS = 1


class Recovery:
    def __init__(
        self,
        store: Store,
        book: Book,
        witnesses: WitnessFolder,
        custodies: Mapping[Kind, Custody],
        settlers: Mapping[Kind, Settle],
        is_in_hand: Callable[[str], bool],
    ) -> None:
        self._store, self._book, self._witnesses = store, book, witnesses
        self._custodies, self._settlers, self._is_in_hand = custodies, settlers, is_in_hand
        self._reviewing = trio.Lock()

    async def at_start(self) -> None:
        """Must be done before any child is started."""
        left_open = await self._store.ledger.read(trees.open_on, self._store.node)
        with trio.move_on_after(CONFIRM_SECONDS):
            # Another process's lock cannot be waited for with a bound.
            while await trio.to_thread.run_sync(self._any_warden_lives, left_open):  # noqa: ASYNC110
                await trio.sleep(0.02)
        for tree in left_open:
            if not await self._close_if_proven(tree):
                self._custodies[tree.gate].doubt(tree)
        await self._settle_jobs(STARTED)
        await trio.to_thread.run_sync(self._discard_all_but, {tree.nonce for tree in left_open})

    async def watch(self) -> None:
        """A witness may come late, and then no operator is needed."""
        while True:
            await trio.sleep(WATCH_SECONDS)
            with surviving("recovery"):
                await self._review()

    async def on_operators_word(self, gate: Kind) -> None:
        """Close the trees that have no proof, unless one of their processes is seen to live."""
        await self._review()
        custody = self._custodies[gate]
        async with self._reviewing:
            doubted = list(custody.unsettled.values())
            if living := await trio.to_thread.run_sync(self._survivors, doubted):
                raise Conflict(
                    f"These processes still live: {', '.join(map(str, living))}. End them first.",
                    pids=living,
                )
            for tree in doubted:
                await custody.close(replace(tree, proof="operator"))
                log.warning("tree closed on an operator's word gate=%s", gate)
            await self._settle_jobs(["unknown"])

    async def settle_retired(self, node: Node) -> None:
        """End the jobs of a node whose trees have all been closed."""

        def left(conn: sa.Connection) -> list[Job]:
            current = nodes.get(conn, node.name)
            if current and current.run != node.run:  # It has been started again after all.
                return []
            return [job for job in jobs.in_states(conn, STARTED) if job.node == node.name]

        while found := await self._store.ledger.read(left):
            for job in found:
                tree = await self._store.ledger.read(trees.get, job.tree)
                with suppress(Fenced):
                    await self._book.end(job, await self._settlers[job.kind](job, tree))

    async def _review(self) -> None:
        async with self._reviewing:
            for custody in self._custodies.values():
                for tree in list(custody.unsettled.values()):
                    await self._close_if_proven(tree)
            await self._settle_jobs(["unknown"])

    async def _close_if_proven(self, tree: TreeRow) -> bool:
        proven = await trio.to_thread.run_sync(self._with_proof, tree)
        if proven.proof:
            await self._custodies[tree.gate].close(proven)
        return proven.proof is not None

    def _with_proof(self, tree: TreeRow) -> TreeRow:
        record = TreeRecord.from_json(tree.record)
        if witness := self._witnesses.read(record):
            return witnessed(tree, witness)
        return replace(tree, proof=prove_gone(record, self._witnesses))

    async def _settle_jobs(self, states: Sequence[State]) -> None:
        for job in await self._store.ledger.read(jobs.in_states, states):
            # One that others took for lost, while this node was only silent, is still the runner's.
            if job.node == self._store.node and not self._is_in_hand(job.id):
                with suppress(Fenced):
                    await self._settle(job)
        for custody in self._custodies.values():
            custody.show()

    async def _settle(self, job: Job) -> None:
        tree = await self._store.ledger.read(trees.get, job.tree)
        if tree is None or tree.proof:
            await self._book.end(job, await self._settlers[job.kind](job, tree))
        elif job.state != "unknown":
            await self._book.end(job, Ending("unknown", TerminationUnconfirmed()))

    def _any_warden_lives(self, rows: list[TreeRow]) -> bool:
        return any(self._witnesses.warden_lives(TreeRecord.from_json(row.record)) for row in rows)

    def _survivors(self, rows: list[TreeRow]) -> list[int]:
        records = [TreeRecord.from_json(row.record) for row in rows]
        return sorted(pid for record in records for pid in survivors(record, self._witnesses))

    def _discard_all_but(self, nonces: set[str]) -> None:
        """Files of trees that were recorded as ended, or that died before they were recorded."""
        for nonce in self._witnesses.nonces() - nonces:
            self._witnesses.discard(nonce)
