"""Runs the children of one attempt, and lets others have the gate between documents."""

import time

import sqlalchemy as sa
import trio

from ...supervisor.tasks.messages import Payload, Refused
from ..accounts.credentials import expiry
from ..jobs.kinds import JobParts
from ..jobs.run import Run
from ..jobs.tasks import Killed, Step, Unconfined
from ..problems import AuthorityChanged, CompareTimeout, InvoiceUnsupported, LimitExceeded, Problem
from ..store.ledger import users
from .steps import READING, seconds_for

ACCESS_CHECK_SECONDS = 0.5

# What one document can do to its child. Anything else is the server's trouble, and ends the run.
DEATHS = (LimitExceeded, CompareTimeout, InvoiceUnsupported, Killed)


def cause_of(death: Problem) -> str:
    """What the row of a file says if its child has died."""
    if isinstance(death, Killed):
        return "The process that read the file was killed twice. Run it again, or check it by hand."
    if isinstance(death, CompareTimeout):
        cause = "Reading the file took too long"
    elif isinstance(death, LimitExceeded):
        wanted = {"memory": "memory", "cpu": "processor time"}.get(death.members["reason"], "room")
        cause = f"Reading the file needs more {wanted} than one document may use"
    else:
        cause = "The process that read the file aborted, so it may be damaged"
    return f"{cause}. Ask for another copy, or check it by hand."


class Children:
    def __init__(self, parts: JobParts, run: Run, credential_id: str) -> None:
        self._store, self._tasks = parts.store, parts.tasks
        self._run, self._credential_id = run, credential_id
        self._access_checked_at = float("-inf")

    async def give_way(self) -> None:
        """Call it between documents."""
        await self._run.give_way()
        if trio.current_time() - self._access_checked_at >= ACCESS_CHECK_SECONDS:
            await self.confirm_access()

    async def confirm_access(self) -> None:
        await self._store.ledger.read(self._check_access)
        self._access_checked_at = trio.current_time()

    async def call(self, step: Step, inputs: Payload) -> Payload | Refused:
        """A child that someone else has killed says nothing of its document, so it is run again."""
        try:
            return await self._call_once(step, inputs)
        except Killed:
            return await self._call_once(step, inputs)

    async def _call_once(self, step: Step, inputs: Payload) -> Payload | Refused:
        try:
            return await self._tasks.run(self._run, step, inputs, seconds=seconds_for(step))
        except Unconfined as problem:
            if step is READING:
                self._run.gate.close("unavailable", problem.detail)
            raise

    def _check_access(self, conn: sa.Connection) -> None:
        held = users.by_ids(conn, [self._credential_id])
        if not held or expiry(held[0][0], self._store.settings) <= time.time():
            raise AuthorityChanged("The session or token that started the run has ended.")
