"""One attempt at a comparison: what it checks, and what its children are given."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from ...supervisor.parser.messages import (
    COMPARE,
    PREVIEWS,
    SCAN,
    SHEETS,
    WORDS,
    Ocr,
    Request,
    check_reply,
)
from ...supervisor.recognition.messages import RECOGNISE
from ...supervisor.tasks.messages import Payload
from ...supervisor.tasks.wire import Malformed
from ...supervisor.workbooks.messages import READ_WORKBOOK, is_workbook
from ..jobs.kinds import JobParts
from ..jobs.run import Product, Run, Work
from ..jobs.tasks import Step, Unconfined, outputs_of
from ..problems import CompareTimeout, CsvInvalid, DigestMismatch, InvoiceUnsupported, OutputLost
from ..store.ledger import files, jobs, pairs
from ..store.ledger.files import File
from ..store.ledger.jobs import Job
from ..store.ledger.pairs import Pair
from . import authority
from .current_authority import confirm_authority
from .pairs import SIDES

COMPARING = Step(COMPARE, "comparing", CompareTimeout, aborted=InvoiceUnsupported)
READING_WORKBOOK = Step(READ_WORKBOOK, "comparing", CompareTimeout, aborted=CsvInvalid)
RECOGNISING = Step(RECOGNISE, "recognising", CompareTimeout, aborted=InvoiceUnsupported)


def sources_of(conn: sa.Connection, job: Job) -> tuple[Pair, list[File]]:
    pair = pairs.find(conn, job_id=job.id)
    held = files.held_by(conn, pair.id) if pair else {}
    if pair is None or set(held) != set(SIDES):
        raise DigestMismatch("The job's sources are missing.")
    return pair, [held[side] for side in SIDES]


class Attempt(Work):
    """The job's authority is confirmed at its start, before each child gets a byte, and after."""

    seconds = authority.LEASE_SECONDS

    def __init__(self, parts: JobParts, job: Job, ocr: Ocr) -> None:
        self._store, self._tasks, self._has_begun = parts.store, parts.tasks, False
        details = parts.records.details(job)
        self._request = Request(
            job.id,
            details["profile"],
            details["order_number"],
            details["previews"],
            details.get("columns", {}),
            details.get("same_items", {}),
            details.get("invoice_asked_for"),
            ocr,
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
        inputs = {file.name: await self._read(file) for file in self._sources}
        if self._request.profile == "auto" and is_workbook(inputs["order"]):
            workbook = Payload(files={"order": inputs["order"]})
            sheets = await self._step(run, READING_WORKBOOK, workbook)
            inputs |= _only(sheets, READING_WORKBOOK, SHEETS)
        outputs = await self._step(run, COMPARING, Payload(asdict(self._request), inputs))
        if SCAN in outputs.files and self._request.ocr == "on":
            inputs |= await self._recognise(run, outputs.files[SCAN])
            outputs = await self._step(run, COMPARING, Payload(asdict(self._request), inputs))
        try:
            check_reply(outputs, self._request)
        except Malformed:
            raise COMPARING.explain("output") from None
        return Product(outputs.files, outputs.values)

    async def _recognise(self, run: Run, scan: bytes) -> dict[str, bytes]:
        """It may outlast the lease, but must leave time for the comparison before the deadline."""
        until = self._deadline
        run.extend(until)
        run.job = await self._store.ledger.write(
            lambda c: jobs.amend(c, run.job, lease_until=until)
        )
        inputs = Payload({"previews": self._request.previews}, {SCAN: scan})
        reply = await self._step(run, RECOGNISING, inputs, margins=2)
        pictures = {name: data for name, data in reply.files.items() if name in PREVIEWS}
        return _only(reply, RECOGNISING, WORDS) | pictures

    async def _step(self, run: Run, step: Step, inputs: Payload, margins: int = 1) -> Payload:
        ledger = self._store.ledger
        # Only the first child needs a whole lease ahead of it. The later ones share that lease.
        check = self._confirm_authority if self._has_begun else self._check_time_and_authority
        self._has_begun = True
        try:
            reply = await self._tasks.run(
                run,
                step,
                inputs,
                generation=self._pair.generation,
                kill_margin=margins * authority.WARDEN_MARGIN_SECONDS,
                before_sending=lambda: ledger.read(check),
            )
        except Unconfined as problem:
            if step is COMPARING:
                run.gate.close("unavailable", problem.detail)
            raise
        await ledger.read(self._confirm_authority)
        return outputs_of(reply)

    def _confirm_authority(self, conn: sa.Connection) -> None:
        confirm_authority(conn, self._store.settings, self._pair)

    def _check_time_and_authority(self, conn: sa.Connection) -> None:
        now = confirm_authority(conn, self._store.settings, self._pair).now
        authority.check_time_for_attempt(now, self._deadline)

    async def _read(self, source: File) -> bytes:
        try:
            return await self._store.vault.read(source)
        except OutputLost as damage:
            raise DigestMismatch(damage.detail) from None


def _only(reply: Payload, step: Step, name: str) -> dict[str, bytes]:
    """A child's reply is a stranger's, and must not replace a source."""
    if name not in reply.files:
        raise step.explain("output")
    return {name: reply.files[name]}
