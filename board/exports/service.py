"""The export gate, its browsers, and the one call by which anything is printed."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import asdict, replace

import sqlalchemy as sa
import trio

from ...supervisor.browser.messages import BrowserSettings, Document, Fetch, PrintFailed
from ...supervisor.browser.probe import find_chromium, probe_browser
from ...supervisor.browser.slot import BrowserSlot
from ...supervisor.probes import Probe
from ...supervisor.witness import TreeRecord, WitnessFolder
from ..jobs import allowance
from ..jobs.book import Book, Ending
from ..jobs.custody import Custody
from ..jobs.repeats import Repeats, Stamp
from ..jobs.runner import Product, Run, Runner
from ..problems import Interrupted, Problem, RenderFailed, RenderTimeout, Unreachable
from ..store import Store
from ..store.ledger import files, jobs
from ..store.ledger.jobs import Job
from ..store.ledger.trees import TreeRow
from ..store.ledger.users import User
from ..waiting import on_trio_clock
from .options import Options

OUTPUT = "document.pdf"
ESSENTIAL_PROBES = ("browser", "browser_network_cut")
NO_BROWSER = (
    "No Chromium was found. Install one (on Debian: apt install chromium-headless-shell), or name "
    "it with the setting chromium."
)


class Exports:
    def __init__(
        self,
        store: Store,
        book: Book,
        runner: Runner,
        repeats: Repeats,
        custody: Custody,
        witnesses: WitnessFolder,
    ) -> None:
        self._repeats = repeats
        self._store, self._book, self._runner, self._custody = store, book, runner, custody
        settings = store.settings
        self._chromium = find_chromium(settings.chromium)
        browser = BrowserSettings(
            executable=self._chromium or "",
            # Chromium refuses to start its sandbox as root.
            sandbox=settings.chromium_sandbox == "on" and os.geteuid() != 0,
            memory_mb=settings.export_memory_mb,
            recycle_after=settings.export_recycle_after,
        )
        self.slots = [
            BrowserSlot(f"export-{number}", browser, witnesses, custody)
            for number in range(settings.export_slots)
        ]
        self._fetcher = None
        if settings.export_allow_hosts:
            from .fetcher import Fetcher  # Few servers need an HTTP client, and it loads slowly.

            self._fetcher = Fetcher(settings.export_allow_hosts)
        self.probes: list[Probe] = []

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Owns the browsers. It has started once the gate has its real state."""
        async with trio.open_nursery() as nursery:
            for slot in self.slots:
                await nursery.start(slot.run)
            self.probes = [Probe("browser", False, NO_BROWSER)]
            if self._chromium:
                self.probes = await probe_browser(self.slots[0])
            if self._custody.has_missed_a_start:  # The probe would blame this host, for good.
                raise Unreachable
            failed = [p for p in self.probes if p.name in ESSENTIAL_PROBES and not p.active]
            if failed:
                self._custody.gate.close("unavailable", failed[0].reason or failed[0].name)
            else:
                for slot in self.slots:
                    slot.settings = self.slots[0].settings  # as the probe left them
                    slot.warm()
            task_status.started()

    def submit(
        self,
        owner: User,
        document: Document,
        options: Options,
        stamp: Stamp,
        waited: float = 0,
        proviso: Callable[[sa.Connection], None] | None = None,
    ) -> Run:
        """`proviso` may refuse the job, by raising in the transaction that admits it."""
        details = {"label": options.filename or document.entry, "filename": options.filename}
        job = self._book.draft("export", owner, details, **stamp)
        fetch = self._fetcher.for_job(owner.id) if self._fetcher else None
        work = _Export(
            self._store, self._custody, self.slots, job, document, options, fetch, proviso
        )
        return self._runner.submit(work, waited)

    async def start(
        self, owner: User, document: Document, options: Options, idempotency_key: str | None
    ) -> Job:
        """Admit an export that outlives its caller."""
        asked_at = trio.current_time()

        async def admit(stamp: Stamp) -> Job:
            waited = trio.current_time() - asked_at  # Behind others with the same key.
            return await self.submit(owner, document, options, stamp, waited).admitted()

        def describe() -> object:
            digests = {
                path: hashlib.sha256(data).hexdigest() for path, data in document.files.items()
            }
            return ["export", document.entry, digests, options.model_dump()]

        request = await trio.to_thread.run_sync(describe) if idempotency_key else None
        return await self._repeats.once(owner.id, idempotency_key, request, admit)

    async def settle(self, job: Job, tree: TreeRow | None) -> Ending:
        return Ending("failed", Interrupted("The export was interrupted. Submit it again."))


class _Export:
    timeout: type[Problem] = RenderTimeout

    def __init__(
        self,
        store: Store,
        custody: Custody,
        slots: list[BrowserSlot],
        job: Job,
        document: Document,
        options: Options,
        fetch: Fetch | None,
        proviso: Callable[[sa.Connection], None] | None,
    ) -> None:
        self.job, self.custody, self._fetch, self._proviso = job, custody, fetch, proviso
        self._store, self._slots, self._document, self._options = store, slots, document, options

    async def begin(self, slot: int) -> None:
        store, now, tree = self._store, time.time(), self._slots[slot].tree
        self._deadline = now + store.settings.export_timeout
        self.reserved = {OUTPUT: store.vault.mint(self.job.owner_id, self.job.id, OUTPUT)}
        job = replace(
            self.job,
            started_at=now,
            deadline_at=self._deadline,
            lease_until=self._deadline,
            tree=tree.nonce if tree else None,
        )

        def admit(conn: sa.Connection) -> Job:
            if self._proviso:
                self._proviso(conn)
            allowance.check(conn, store, job.owner_id)
            store.check_storage_quota(conn, job.owner_id)
            files.reserve(conn, self.reserved.values())
            return jobs.insert(conn, job)

        await store.check_disk()
        self.job = await store.ledger.write(admit)

    def has_begun(self, job: Job) -> bool:
        return True  # An export has one attempt, under an id that was made for it.

    async def perform(self, slot: int) -> Product:
        try:
            printed = await self._slots[slot].print(
                self._document,
                self._options.for_printing(),
                owner=self.job.owner_id,
                deadline=on_trio_clock(self._deadline),
                on_tree=self._note_tree,
                fetch=self._fetch,
            )
        except PrintFailed as failure:
            warnings = [asdict(warning) for warning in failure.warnings]
            raise RenderFailed(str(failure), reason=failure.reason, warnings=warnings) from None
        warnings = [asdict(warning) for warning in printed.warnings]
        return Product({OUTPUT: printed.pdf}, {"warnings": warnings})

    def failure(self, problem: Problem) -> Ending:
        return Ending("failed", problem)

    async def _note_tree(self, tree: TreeRecord) -> None:
        if tree.nonce != self.job.tree:
            self.job = await self._store.ledger.write(
                lambda conn: jobs.amend(conn, self.job, tree=tree.nonce)
            )
