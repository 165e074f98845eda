"""Overrules a decision of a finished run, or takes an overrule back.

The whole run is decided again, since what is paid for one document changes what is left for the
next. One transaction then replaces the overrules, the three outputs and the job's counts.
"""

import time
from weakref import WeakValueDictionary

import sqlalchemy as sa
import trio

from ...supervisor.month.messages import OUTPUTS, RESULT
from ...supervisor.tasks.messages import Payload
from ..accounts.credentials import Caller
from ..basics import rfc3339
from ..failure_points import reach, reach_in_thread
from ..problems import Conflict, NotFound
from ..store.ledger import files, jobs
from ..store.ledger.jobs import Job
from .choices import Overrule
from .contents import Contents, Overrules
from .deciding import Decisions, decisions_in, inputs_of
from .drafts import Drafts
from .kind import Reconciliations
from .results import Finished, Results
from .steps import DECIDING, seconds_for

REPLACED = (*OUTPUTS, Overrules.file_name)


class Overruling:
    def __init__(self, kind: Reconciliations, results: Results) -> None:
        self._kind, self._parts, self._results = kind, kind.parts, results
        self._turns: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()

    async def change(
        self, caller: Caller, job_id: str, document: int, wanted: Overrule | None
    ) -> Job:
        """None takes the document's overrule back. Changes to one run are made one at a time."""
        job = await self._results.owned(caller, job_id)
        async with self._turns.setdefault(job.id, trio.Lock()):
            run = await self._results.finished(caller, job.id)
            await run.place_of(document)
            has_any = Overrules.file_name in run.files.held
            made = dict((await Overrules.load(run.files)).by_document) if has_any else {}
            if wanted:
                signed = {"by": caller.user.name, "at": rfc3339(time.time())}
                made[document] = {"document": document, **wanted.model_dump(), **signed}
            elif not made.pop(document, None):
                return run.job
            overrules = Overrules(by_document=made)
            return await self._replace(run, overrules, await self._decide(run, overrules))

    async def _decide(self, run: Finished, overrules: Overrules) -> Decisions:
        contents = await Contents.load(run.files)

        async def load() -> Payload:
            return await inputs_of(run.files, contents, overrules)

        gate, owner_id, seconds = self._kind.gate, run.job.owner_id, seconds_for(DECIDING)
        reply = await self._parts.tasks.check(
            gate, owner_id, "slow_check", DECIDING, load, seconds=seconds
        )
        return await trio.to_thread.run_sync(decisions_in, reply, len(contents.entries))

    async def _replace(self, run: Finished, overrules: Overrules, decided: Decisions) -> Job:
        job, former = run.job, run.files.held
        sealed = self._parts.records.sealed_with(job, {"counts": decided.counts})
        drafts = Drafts(self._kind.drafts, job.owner_id)

        def commit(conn: sa.Connection) -> Job:
            if (current := jobs.get(conn, job.id)) is None:
                raise NotFound("The run has just been deleted.")
            if files.held_by(conn, job.id)[RESULT].id != former[RESULT].id:
                raise Conflict("The run has just been changed through another node. Try again.")
            for name in REPLACED:
                files.discard_named(conn, job.id, name)
            drafts.hand_over(conn, job.id)
            amended = jobs.amend(conn, current, sealed_details=sealed)
            reach_in_thread("overrule uncommitted")
            return amended

        replacing = sum(former[name].length or 0 for name in REPLACED if name in former)
        try:
            for name, content in decided.outputs.items():
                await drafts.put(name, content, replacing)
            await overrules.save(drafts, replacing)
            amended = await self._parts.store.ledger.write(commit)
        except BaseException:
            await drafts.release()
            raise
        # The former outputs are left to the janitor, as a download may be about to open one.
        await reach("overruled")
        return amended
