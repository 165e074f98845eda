"""Admitting comparisons, retrying them, and settling those whose worker was lost."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, Field, StringConstraints

from ...supervisor.parser.host import reason_for_end
from ...supervisor.parser.messages import (
    CAPABILITY,
    COLUMN_ROLES,
    JOB_TYPE,
    LEARNING,
    LONGEST_NAME,
    MOST_SAME_ITEMS,
    OPERATION,
    OUTPUT_LIMITS,
    particulars_of,
)
from ..accounts.credentials import Caller
from ..jobs.book import Book, Ending, move
from ..jobs.gates import Gate
from ..jobs.repeats import Repeats, Stamp
from ..problems import Conflict, Interrupted, OutputLost
from ..store import Store
from ..store.ledger import files, goals, jobs, pairs
from ..store.ledger.jobs import Job
from ..store.ledger.trees import TreeRow
from ..validation import Line, Model, Moment
from . import authority, quotas
from .attempt import sources_of, unsuccessful, why_it_died
from .pairs import owned_pair, usable_pair
from .standing import confirm_standing

# These choices are objects. In a query each is JSON text.
OBJECT_CHOICES = ("columns", "same_items")


def _known_roles(columns: dict[str, str]) -> dict[str, str]:
    if not columns.keys() <= set(COLUMN_ROLES):
        raise ValueError(f"a role must be one of {', '.join(COLUMN_ROLES)}")
    return columns


# Not a `Line`: a heading may hold a line break, and a key a no-break space.
Name = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_NAME)]
Heading = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]  # Empty: no column.
Columns = Annotated[
    dict[str, Heading],
    AfterValidator(_known_roles),
    Field(json_schema_extra={"propertyNames": {"enum": [*COLUMN_ROLES]}}),
]
SameItems = Annotated[dict[Name, Name], Field(max_length=MOST_SAME_ITEMS)]


class JobChoices(Model):
    priority: int = Field(0, ge=0, le=9, description="A higher one is started sooner")
    deadline: Moment | None = Field(None, description="When the job must have ended")
    previews: bool = Field(False, description="Also draw the invoice's pages, as page-N.png")
    order_number: Line | None = Field(None, description="Picks one order from a file of several")
    columns: Columns | None = Field(
        None, description="By role, the heading of the order file's column. Empty if it has none"
    )
    same_items: SameItems | None = Field(
        None, description="By an invoice item's key, the key of the order's item that it bills"
    )

    def identity(self, include: set[str] | None = None) -> dict[str, Any]:
        """What a repeat must share. A job's stored digest may predate the object choices."""
        unused = {name for name in OBJECT_CHOICES if not getattr(self, name)}
        return self.model_dump(mode="json", include=include, exclude=unused)


class NewComparison(JobChoices):
    pair: Line


class Comparisons:
    def __init__(self, store: Store, book: Book, gate: Gate, repeats: Repeats) -> None:
        self._store, self._book, self._gate, self._repeats = store, book, gate, repeats

    async def start(self, caller: Caller, request: NewComparison, key: str | None) -> Job:
        described = ["pair", request.identity(set(NewComparison.model_fields))]
        return await self._repeats.once(
            caller.id,
            key,
            described,
            lambda stamp: self.submit(caller, request.pair, request, stamp),
        )

    async def submit(
        self, caller: Caller, pair_id: str, choices: JobChoices, stamp: Stamp, label: str = ""
    ) -> Job:
        """Bind a sealed pair to a new job in the queue, and fix that job's deadline."""
        store = self._store
        profile = (await store.ledger.read(owned_pair, caller.id, pair_id)).profile
        details = {
            "label": label or "Comparison",
            "type": JOB_TYPE,
            "capability": CAPABILITY,
            "operation": OPERATION,
            "learning": LEARNING,
            "profile": profile,
            "pair": pair_id,
            "order_number": choices.order_number,
            "previews": choices.previews,
            **choices.identity(set(OBJECT_CHOICES)),
        }
        job = self._book.draft("compare", caller.user, details, priority=choices.priority, **stamp)
        requested = choices.deadline.timestamp() if choices.deadline else None

        def admit(conn: sa.Connection) -> Job:
            pair = usable_pair(conn, caller, pair_id)
            if pair.state != "sealed":
                raise Conflict("The pair is not sealed. Upload both files.", state=pair.state)
            standing = confirm_standing(conn, store.settings, pair)
            allowed_until = authority.admission_deadline(standing, pair.expires_at, requested)
            store.check_storage_quota(conn, caller.id)
            if pair.goal_id:
                goals.update(conn, pair.goal_id, jobs_used=standing.jobs_used + 1)
            pairs.update(conn, pair, state="bound", job_id=job.id)
            return jobs.insert(conn, replace(job, allowed_until=allowed_until))

        self._gate.check_open(caller.id)
        await store.check_disk()
        await store.vault.check_reachable()  # The queue would stand still, and its caller with it.
        return await store.ledger.write(admit)

    async def retry(self, job: Job) -> Job:
        """Queue an interrupted comparison again, under the deadline that it already has."""
        if job.kind != "compare":
            raise Conflict("An export is not retried. Submit it anew.")
        if not job.retryable:
            raise Conflict(
                "Only a comparison whose first attempt was interrupted, and whose processes are "
                "known to be gone, can be retried. Submit it anew."
            )
        self._gate.check_open(job.owner_id)

        def requeue(conn: sa.Connection) -> Job:
            if jobs.get(conn, job.id) != job:
                raise Conflict("The job has just been retried or deleted.")
            confirm_standing(conn, self._store.settings, sources_of(conn, job)[0])
            authority.check_time_for_attempt(time.time(), job.deadline_at or 0)
            quotas.check_charge(pairs.charged(conn), job.owner_id, self._store.settings)
            afresh = {
                "error": None,
                "retryable": False,
                "ended_at": None,
                "tree": None,
                "cancellation": None,
            }
            return move(
                conn, job, "queued", attempt=job.attempt + 1, earlier_tree=job.tree, **afresh
            )

        return await self._store.ledger.write(requeue)

    async def settle(self, job: Job, tree: TreeRow | None) -> Ending:
        if adopted := await self._adopt(job):
            return adopted
        if tree is None or tree.returncode is None:
            ending = unsuccessful(job, Interrupted("The comparison was interrupted."))
            # An operator's word frees the gate, but is not knowledge that the child is gone.
            return replace(ending, retryable=False) if tree and tree.proof == "operator" else ending
        if tree.returncode == 0:
            lost = OutputLost("The parser finished, but its outputs were not stored whole.")
            return unsuccessful(job, lost)
        return unsuccessful(job, why_it_died(reason_for_end(tree.returncode, tree.cause)))

    async def _adopt(self, job: Job) -> Ending | None:
        """Succeed without parsing again, if every output but the previews was written whole."""
        vault = self._store.vault
        reserved = await self._store.ledger.read(files.held_by, job.id, "reserved")
        required = OUTPUT_LIMITS[self._book.details(job)["profile"]]
        try:
            outputs = {name: await vault.adopt(reserved.pop(name)) for name in required}
            result = json.loads(await vault.read(outputs["result.json"]))
        except (OutputLost, KeyError):
            return None
        for name, preview in reserved.items():
            with suppress(OutputLost):
                outputs[name] = await vault.adopt(preview)
        details = {"verdict": result["verdict"], **particulars_of(result["invoice"])}
        return Ending("succeeded", outputs=[*outputs.values()], details=details)
