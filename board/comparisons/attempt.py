"""One attempt at a comparison: what it checks, and what its child is given."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from ...supervisor.parser.messages import COMPARE, Request, check_reply
from ...supervisor.tasks.messages import Payload
from ...supervisor.tasks.wire import Malformed
from ..jobs.kinds import JobParts
from ..jobs.run import Product, Run, Work
from ..jobs.tasks import Step, Unconfined, outputs_of
from ..problems import CompareTimeout, DigestMismatch, InvoiceUnsupported, OutputLost
from ..store.ledger import files, pairs
from ..store.ledger.files import File
from ..store.ledger.jobs import Job
from ..store.ledger.pairs import Pair
from . import authority
from .current_authority import confirm_authority
from .pairs import SIDES

COMPARING = Step(COMPARE, "comparing", CompareTimeout, aborted=InvoiceUnsupported)


def sources_of(conn: sa.Connection, job: Job) -> tuple[Pair, list[File]]:
    pair = pairs.find(conn, job_id=job.id)
    held = files.held_by(conn, pair.id) if pair else {}
    if pair is None or set(held) != set(SIDES):
        raise DigestMismatch("The job's sources are missing.")
    return pair, [held[side] for side in SIDES]


class Attempt(Work):
    """The job's authority is confirmed at its start, before its child gets a byte, and after."""

    seconds = authority.LEASE_SECONDS

    def __init__(self, parts: JobParts, job: Job) -> None:
        self._store, self._tasks = parts.store, parts.tasks
        details = parts.records.details(job)
        self._request = Request(
            job.id,
            details["profile"],
            details["order_number"],
            details["previews"],
            details.get("columns", {}),
            details.get("same_items", {}),
        )

    def start(self, conn: sa.Connection, run: Run) -> Mapping[str, Any]:
        job = run.job
        assert job.allowed_until is not None
        self._pair, self._sources = sources_of(conn, job)
        self._deadline = authority.attempts_deadline(
            run.started_at, job.allowed_until, job.deadline_at
        )
        self._check_time_and_authority(conn)
        return {"deadline_at": self._deadline}

    async def perform(self, run: Run) -> Product:
        ledger = self._store.ledger
        sources = {file.name: await self._read(file) for file in self._sources}
        try:
            reply = await self._tasks.run(
                run,
                COMPARING,
                Payload(asdict(self._request), sources),
                generation=self._pair.generation,
                kill_margin=authority.WARDEN_MARGIN_SECONDS,
                before_sending=lambda: ledger.read(self._check_time_and_authority),
            )
        except Unconfined as problem:
            run.gate.close("unavailable", problem.detail)
            raise
        await ledger.read(confirm_authority, self._store.settings, self._pair)
        outputs = outputs_of(reply)
        try:
            check_reply(outputs, self._request)
        except Malformed:
            raise COMPARING.explain("output") from None
        return Product(outputs.files, outputs.values)

    def _check_time_and_authority(self, conn: sa.Connection) -> None:
        now = confirm_authority(conn, self._store.settings, self._pair).now
        authority.check_time_for_attempt(now, self._deadline)

    async def _read(self, source: File) -> bytes:
        try:
            return await self._store.vault.read(source)
        except OutputLost as damage:
            raise DigestMismatch(damage.detail) from None
