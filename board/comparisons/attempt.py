"""One attempt at a comparison: what it checks, what its child is given, and how it can fail."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from ...supervisor.parser.host import LimitUnproven, ParserDied, ParserHost, Reason
from ...supervisor.parser.messages import LEARNING, OUTPUT_LIMITS, Compared, Refused, Request
from ...supervisor.trees import LaunchFailed
from ...supervisor.witness import Binding
from ..jobs.book import Ending, move
from ..jobs.custody import Custody
from ..jobs.runner import Product
from ..problems import (
    CompareTimeout,
    DigestMismatch,
    GateClosed,
    InternalError,
    Interrupted,
    InvoiceUnsupported,
    LimitExceeded,
    OutputLost,
    Problem,
    StorageFull,
    TerminationUnconfirmed,
)
from ..store import Store
from ..store.ledger import files, pairs
from ..store.ledger.files import File
from ..store.ledger.jobs import Job
from ..store.ledger.pairs import Pair
from . import authority
from .pairs import SIDES
from .standing import confirm_standing


def why_it_died(reason: Reason) -> Problem:
    match reason:
        case "memory" | "cpu" | "output":
            what = {"memory": "memory", "cpu": "processor time", "output": "output"}[reason]
            detail = f"Reading these documents needs more {what} than a comparison may use."
            return LimitExceeded(detail, reason=reason)
        case "timeout":
            return CompareTimeout()
        case "crashed":
            return InvoiceUnsupported("The parser aborted on these documents.", reason=reason)
        case "killed":
            return Interrupted("The comparison was interrupted.")
        case "unconfirmed":
            return TerminationUnconfirmed()


def unsuccessful(job: Job, problem: Problem) -> Ending:
    """The server's own troubles fail a job. Anything else is a refusal, and final."""
    problem.members["learning"] = LEARNING
    if isinstance(problem, Interrupted):
        return Ending("failed", problem, retryable=job.attempt < authority.MAX_ATTEMPTS)
    ours = isinstance(problem, StorageFull | GateClosed | InternalError)
    return Ending("failed" if ours else "blocked", problem)


def sources_of(conn: sa.Connection, job: Job) -> tuple[Pair, list[File]]:
    pair = pairs.find(conn, job_id=job.id)
    held = files.held_by(conn, pair.id) if pair else {}
    if pair is None or set(held) != set(SIDES):
        raise DigestMismatch("The job's sources are missing.")
    return pair, [held[side] for side in SIDES]


class Attempt:
    timeout: type[Problem] = CompareTimeout

    def __init__(
        self, store: Store, custody: Custody, parsers: ParserHost, job: Job, request: Request
    ) -> None:
        self.job, self.custody = job, custody
        self._store, self._parsers, self._request = store, parsers, request
        self._nonce = secrets.token_hex(16)

    async def begin(self, slot: int) -> None:
        store, job = self._store, self.job
        self._pair, self._sources = await store.ledger.read(sources_of, job)
        both = hashlib.sha256("".join(file.sha256 or "" for file in self._sources).encode())
        self._binding = Binding(job.id, self._pair.generation, both.hexdigest(), self._nonce)
        self.reserved = {
            name: store.vault.mint(job.owner_id, job.id, name)
            for name in OUTPUT_LIMITS[self._request.profile]
        }
        self.job = await store.ledger.write(self._launch)

    def has_begun(self, job: Job) -> bool:
        return job.tree == self._nonce

    async def perform(self, slot: int) -> Product:
        assert self.job.lease_until is not None
        sources = [await self._read(file) for file in self._sources]
        kill_after = self.job.lease_until - authority.WARDEN_MARGIN_SECONDS - time.time()
        try:
            async with self._parsers.launch(self._binding, kill_after=kill_after) as parser:
                await self._store.ledger.read(self._check_before_sending)
                reply = await parser.compare(self._request, *sources)
        except ParserDied as death:
            raise why_it_died(death.reason) from None
        except LaunchFailed:
            raise Interrupted("The parser could not be started.") from None
        except LimitUnproven as unproven:
            self.custody.gate.close("unavailable", unproven.reason)
            raise GateClosed(unproven.reason) from None
        return await self._accept(reply)

    def failure(self, problem: Problem) -> Ending:
        return unsuccessful(self.job, problem)

    def _launch(self, conn: sa.Connection) -> Job:
        job = self.job
        assert job.allowed_until is not None
        now = confirm_standing(conn, self._store.settings, self._pair).now
        deadline = authority.attempts_deadline(now, job.allowed_until, job.deadline_at)
        authority.check_time_for_attempt(now, deadline)
        running = move(
            conn,
            job,
            "running",
            node=self._store.node,
            started_at=now,
            deadline_at=deadline,
            lease_until=now + authority.LEASE_SECONDS,
            tree=self._nonce,
        )
        files.reserve(conn, self.reserved.values())  # Last, as only one node gets this far.
        return running

    def _check_before_sending(self, conn: sa.Connection) -> None:
        assert self.job.deadline_at is not None
        standing = confirm_standing(conn, self._store.settings, self._pair)
        authority.check_time_for_attempt(standing.now, self.job.deadline_at)

    async def _read(self, source: File) -> bytes:
        try:
            return await self._store.vault.read(source)
        except OutputLost as damage:
            raise DigestMismatch(damage.detail) from None

    async def _accept(self, reply: Compared | Refused) -> Product:
        await self._store.ledger.read(confirm_standing, self._store.settings, self._pair)
        if isinstance(reply, Refused):
            raise Problem.from_json({**reply.extra, "code": reply.code, "detail": reply.message})
        previews = {name: data for name, data in reply.outputs.items() if name not in self.reserved}
        return Product(reply.outputs, {"verdict": reply.verdict, **reply.particulars}, previews)
