"""What the handling of jobs needs from other nodes.

A server on its own has none, and this class gives the answers for it. For a server that shares its
ledger, `nodes.shared_jobs` gives others.
"""

from collections.abc import Awaitable, Callable, Mapping

import sqlalchemy as sa
import trio

from ..problems import Cancelled
from ..store.ledger.jobs import Job
from .run import Run

Begin = Callable[[int], Awaitable[None]]


class OtherNodes:
    async def run(
        self, runs: Mapping[str, Run], task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
    ) -> None:
        """Stop those of `runs` that other nodes were asked to cancel."""
        task_status.started()

    async def admit(self, run: Run, waited: float, begin: Begin) -> None:
        """Claim a slot for the run, and begin its job in it."""
        await begin(await run.gate.claim_in_turn(run.job.owner_id, run.slot_holder, waited))

    def check_owner_limit(self, conn: sa.Connection, run: Run) -> None:
        """Raise if the owner's jobs on all nodes together leave no room for this one."""

    async def cancel(self, job: Job, reason: Cancelled) -> None:
        """Have the node that runs a job stop it, and wait a while for that."""
