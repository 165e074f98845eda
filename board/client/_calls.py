"""Every call, written once. The blocking client runs these same coroutines."""

# ruff: noqa: ASYNC109 - a blocking caller has no cancel scope to bound a call with.

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self, Unpack

import httpx

from ._board import AsyncBoard, pauses
from ._comparison import Comparison
from ._errors import Busy, StillRunning, TympanError, error_of
from ._folders import Documents
from ._month_form import ReconcileOptions, to_reconcile
from ._pdf_form import FinishOptions, Pdfs, to_finish
from ._reconciliation import Reconciliation
from ._records import Document, Export, Gate, Job, Node, Page, Publication, Status
from ._replies import (
    job_of,
    read,
    read_all,
    read_comparison,
    read_export,
    read_page,
    read_reconciliation,
    refusal,
    unexpected,
)
from ._requests import (
    CompareOptions,
    ExportOptions,
    File,
    Source,
    Steps,
    Storable,
    given,
    path_of,
    to_compare,
    to_export,
    to_store,
)
from ._wire import DEFAULT_TIMEOUT, Request, TrioWire, Wire, check_seconds, exchange, http_settings

DEFAULT_PATIENCE = 300
EXPORT_OUTPUTS = ("document.pdf", "documents.zip", "description.json")  # A job has one of these.
RUN_TIMEOUT = 24 * 3600  # A month of scans takes hours, and may have to wait for others.
PROGRESS_SECONDS = 0.25


class AsyncClient:
    """A client on trio, which tasks may share.

    `server` and `token` default to TYMPAN_SERVER and TYMPAN_TOKEN. `ca_file` holds the certificates
    to trust instead of the public ones. `timeout` is how long the server may be silent during a
    request, which includes the job's own time for `export` and `compare`.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self._wire: Wire = TrioWire(**http_settings(server, token, ca_file, timeout))

    @classmethod
    def _over(cls, wire: Wire) -> Self:
        client = cls.__new__(cls)
        client._wire = wire
        return client

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections."""
        await self._wire.close()

    async def export(
        self,
        source: Source,
        *,
        on_progress: Callable[[Job], object] | None = None,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Export:
        """Print a PDF. A busy gate is tried again for `wait` seconds, and then raises `Busy`.

        `on_progress` is given the job whenever it has changed.
        """
        request = await self._wire.offload(to_export, source, options)
        if on_progress is None:
            return await self._export(await self._start(request, wait, idempotency_key))
        job = read(Job, await self._start(_detached(request), wait, idempotency_key))
        await self._attend(job.id, RUN_TIMEOUT, on_progress, idempotency_key)
        return await self.export_result(job.id)

    async def submit_export(
        self,
        source: Source,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Job:
        """As `export`, but give the job once it is admitted. It outlives this client."""
        request = await self._wire.offload(to_export, source, options)
        return read(Job, await self._start(_detached(request), wait, idempotency_key))

    async def export_result(self, job_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> Export:
        """Wait for a submitted job, and return or raise what `export` or `finish` would have."""
        job = await self._success(job_id, timeout)
        name = next((name for name in EXPORT_OUTPUTS if name in job.outputs), EXPORT_OUTPUTS[0])
        return read_export(await self._ask("GET", "jobs", job_id, "outputs", name), job)

    async def finish(
        self,
        pdfs: Pdfs,
        steps: Steps,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[FinishOptions],
    ) -> Export:
        """Run steps on PDFs: one or a list, each as bytes or a path, or a mapping by name."""
        request = await self._wire.offload(to_finish, pdfs, steps, options)
        return await self._export(await self._start(request, wait, idempotency_key))

    async def submit_finish(
        self,
        pdfs: Pdfs,
        steps: Steps,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[FinishOptions],
    ) -> Job:
        """As `finish`, but give the job once it is admitted. It outlives this client."""
        request = await self._wire.offload(to_finish, pdfs, steps, options)
        return read(Job, await self._start(_detached(request), wait, idempotency_key))

    async def compare(
        self,
        invoice: File,
        order: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[CompareOptions],
    ) -> Comparison:
        """Compare an invoice PDF with an order CSV, each given as bytes or by its path."""
        request = await self._wire.offload(to_compare, invoice, order, options)
        response = await self._start(request, wait, idempotency_key)
        return await self._wire.offload(read_comparison, response)

    async def submit_compare(
        self,
        invoice: File,
        order: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[CompareOptions],
    ) -> Job:
        """As `compare`, but give the job once it is queued. It outlives this client."""
        request = await self._wire.offload(to_compare, invoice, order, options)
        return read(Job, await self._start(_detached(request), wait, idempotency_key))

    async def compare_result(self, job_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> Comparison:
        """Wait for a submitted comparison, and return or raise what `compare` would have."""
        await self._success(job_id, timeout)
        response = await self._ask("GET", "jobs", job_id, "outputs", "result.json")
        return await self._wire.offload(read_comparison, response)

    async def reconcile(
        self,
        documents: Documents,
        orders: File,
        *,
        on_progress: Callable[[Job], object] | None = None,
        timeout: float = RUN_TIMEOUT,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[ReconcileOptions],
    ) -> Reconciliation:
        """Decide a month's documents: paths of files, folders and ZIPs, or bytes by name.

        `on_progress` is given the job whenever it has changed. A caller that is cancelled or
        interrupted cancels the job, unless it gave a key.
        """
        check_seconds("timeout", timeout)
        # Submitted and then asked after, as a proxy would cut a request that is silent for hours.
        job = await self.submit_reconcile(
            documents, orders, wait=wait, idempotency_key=idempotency_key, **options
        )
        await self._attend(job.id, timeout, on_progress, idempotency_key)
        return await self.reconciliation(job.id)

    async def submit_reconcile(
        self,
        documents: Documents,
        orders: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        **options: Unpack[ReconcileOptions],
    ) -> Job:
        """As `reconcile`, but give the job once it is queued. It outlives this client."""
        request = await self._wire.offload(to_reconcile, documents, orders, options)
        return read(Job, await self._start(_detached(request), wait, idempotency_key))

    async def reconciliation(
        self, job_id: str, *, timeout: float = DEFAULT_TIMEOUT
    ) -> Reconciliation:
        """Wait for a submitted run, and return or raise what `reconcile` would have."""
        await self._success(job_id, timeout)
        response = await self._ask("GET", "jobs", job_id, "outputs", "reconciliation.json")
        return await self._wire.offload(read_reconciliation, job_id, response)

    async def overrule(
        self, job_id: str, document: int, decision: str, reason: str
    ) -> Reconciliation:
        """Set the decision on the document with that `id`. The later ones are decided anew."""
        body = {"json": {"decision": decision, "reason": reason}}
        response = await self._send(Request("PUT", _overrule_path(job_id, document), body))
        return await self._wire.offload(read_reconciliation, job_id, response)

    async def take_back_overrule(self, job_id: str, document: int) -> Reconciliation:
        """Let the run decide that document again."""
        response = await self._send(Request("DELETE", _overrule_path(job_id, document)))
        return await self._wire.offload(read_reconciliation, job_id, response)

    async def jobs(
        self,
        *,
        kind: str | None = None,
        state: str | None = None,
        owner: str | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> Page[Job]:
        """Your jobs, or for an operator everyone's."""
        query = {"kind": kind, "state": state, "owner": owner, "limit": limit, "after": after}
        return read_page(Job, "jobs", await self._ask("GET", "jobs", **query))

    async def job(self, job_id: str) -> Job:
        """The job as it stands, and for its owner its details."""
        return read(Job, await self._ask("GET", "jobs", job_id))

    async def wait(self, job_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> Job:
        """The job, once it is neither queued nor running. After `timeout`, `StillRunning`."""
        check_seconds("timeout", timeout)
        return await self._follow(job_id, timeout, longest_pause=1)

    async def output(self, job_id: str, name: str) -> bytes:
        """One of the files that a job's `outputs` names."""
        response = await self._ask("GET", "jobs", job_id, "outputs", name)
        job_of(response)  # Some other program's page is no output.
        return response.content

    async def cancel_job(self, job_id: str) -> Job:
        """Returns once the job's processes are gone."""
        return read(Job, await self._ask("POST", "jobs", job_id, "cancel"))

    async def retry_job(self, job_id: str) -> Job:
        """Queue a comparison again, if its error is `retryable`."""
        return read(Job, await self._ask("POST", "jobs", job_id, "retry"))

    async def delete_job(self, job_id: str) -> None:
        """Delete an ended job and its files."""
        await self._do("DELETE", "jobs", job_id)

    async def create_document(
        self, name: str, source: Storable, **options: Unpack[ExportOptions]
    ) -> Document:
        """Store a source with its options. A `Stored` source makes a tailored copy."""
        return await self._store("POST", path_of("documents"), name, source, options)

    async def update_document(
        self,
        document_id: str,
        source: Storable | None = None,
        *,
        name: str | None = None,
        if_match: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Document:
        """Rename a document, or replace its source and all its options, or both.

        `if_match` is the `etag` of the document as you read it. If it has changed since, this and
        the other calls that take one do nothing, and raise `DocumentChanged`.
        """
        path = path_of("documents", document_id)
        return await self._store("PUT", path, name, source, options, if_match)

    async def documents(
        self, *, limit: int | None = None, after: str | None = None
    ) -> Page[Document]:
        """Your stored documents."""
        response = await self._ask("GET", "documents", limit=limit, after=after)
        return read_page(Document, "documents", response)

    async def document(self, document_id: str) -> Document:
        """A stored document, whose `raw` also holds its source."""
        response = await self._ask("GET", "documents", document_id)
        return await self._wire.offload(read, Document, response)

    async def delete_document(self, document_id: str, *, if_match: str | None = None) -> None:
        """Delete a document and its public link."""
        await self._do("DELETE", "documents", document_id, if_match=if_match)

    async def publish(self, document_id: str, *, if_match: str | None = None) -> Publication:
        """Give a document a link at which anyone can download its PDF."""
        request = Request("PUT", path_of("documents", document_id, "publication"))
        return read(Publication, await self._send(_conditional(request, if_match)))

    async def unpublish(self, document_id: str, *, if_match: str | None = None) -> None:
        """End a document's link for good."""
        await self._do("DELETE", "documents", document_id, "publication", if_match=if_match)

    async def status(self) -> Status:
        """The server's version, gates and confinement."""
        return read(Status, await self._ask("GET", "status"))

    async def pause_gate(self, name: str, *, node: str | None = None) -> Gate:
        """For an operator: refuse new jobs at `export` or `compare`, on one node or all."""
        return read(Gate, await self._ask("POST", "gates", name, "pause", node=node))

    async def resume_gate(self, name: str, *, node: str | None = None) -> Gate:
        """For an operator: end a pause, on one node or all."""
        return read(Gate, await self._ask("POST", "gates", name, "resume", node=node))

    async def recover_gate(self, name: str, *, node: str | None = None) -> Gate:
        """For an operator: give your word that a disabled gate's processes are gone."""
        return read(Gate, await self._ask("POST", "gates", name, "recover", node=node))

    async def nodes(self) -> tuple[Node, ...]:
        """For an operator: every node with its gates, by name."""
        return read_all(Node, "nodes", await self._ask("GET", "nodes"))

    async def retire_node(self, name: str) -> None:
        """For an operator: give your word that a node and all its processes are gone for good."""
        await self._do("POST", "nodes", name, "retire")

    def board(self, *, since: str | None = None, patience: float = DEFAULT_PATIENCE) -> AsyncBoard:
        """The live board, for `async with`. It tries to reconnect for `patience` seconds."""
        return AsyncBoard(self._wire, since, patience)

    async def _start(self, request: Request, wait: float, key: str | None) -> httpx.Response:
        check_seconds("wait", wait)
        if key is not None:
            if not key.isprintable() or not key or key != key.strip():
                raise ValueError("An idempotency key is one line, with no blank at either end.")
            request = replace(request, headers={**request.headers, "Idempotency-Key": key.encode()})
        # Most jobs end long before the server's Retry-After, so the pauses only grow to that.
        give_up_at, delays = self._wire.now() + wait, pauses(0.2, 3)
        while True:
            try:
                return await self._send(request)
            except Busy:
                if (left := give_up_at - self._wire.now()) <= 0:
                    raise
            await self._wire.sleep(min(next(delays), left))

    async def _export(self, response: httpx.Response) -> Export:
        has_warnings = response.headers.get("Tympan-Warnings") != "0"
        return read_export(response, await self.job(job_of(response)) if has_warnings else None)

    async def _attend(
        self,
        job_id: str,
        timeout: float,
        on_progress: Callable[[Job], object] | None,
        key: str | None,
    ) -> None:
        """Wait for a submitted job. Unless it has a key, cancel it if the caller leaves."""
        try:
            await self._follow(job_id, timeout, PROGRESS_SECONDS, on_progress)
        except TympanError as error:
            raise error_of({**error.problem, "job": job_id}) from error.__cause__
        except BaseException:
            if key is None:
                with suppress(TympanError):
                    await self._wire.before_leaving(lambda: self.cancel_job(job_id))
            raise

    async def _follow(
        self,
        job_id: str,
        timeout: float,
        longest_pause: float,
        on_change: Callable[[Job], object] | None = None,
    ) -> Job:
        give_up_at, delays, seen = self._wire.now() + timeout, pauses(0.05, longest_pause), 0
        while True:
            job = await self.job(job_id)
            if on_change and job.revision != seen:
                on_change(job)
                seen = job.revision
            if job.state not in ("queued", "running"):
                return job
            if (left := give_up_at - self._wire.now()) <= 0:
                detail = f"The job is still {job.state} after {timeout:g} s."
                raise StillRunning._saying(detail, job=job_id)
            await self._wire.sleep(min(next(delays), left))

    async def _success(self, job_id: str, timeout: float) -> Job:
        job = await self.wait(job_id, timeout=timeout)
        if job.state == "succeeded":
            return job
        # An operator sees only the public error of another's job.
        raise error_of({**(job.details.get("problem") or job.raw["error"]), "job": job_id})

    async def _store(
        self,
        method: str,
        path: str,
        name: str | None,
        source: Storable | None,
        options: ExportOptions,
        if_match: str | None = None,
    ) -> Document:
        request = await self._wire.offload(to_store, method, path, name, source, options)
        return read(Document, await self._send(_conditional(request, if_match)))

    async def _do(self, method: str, *path: str, if_match: str | None = None) -> None:
        response = await self._send(_conditional(Request(method, path_of(*path)), if_match))
        if response.status_code != httpx.codes.NO_CONTENT:
            raise unexpected(response)

    async def _ask(self, method: str, *path: str, **query: object) -> httpx.Response:
        return await self._send(Request(method, path_of(*path), {"params": given(query)}))

    async def _send(self, request: Request) -> httpx.Response:
        response = await exchange(self._wire, request)
        if not response.is_success:
            raise refusal(response)
        return response


def _detached(request: Request) -> Request:
    return replace(request, headers={**request.headers, "Prefer": "respond-async"})


def _overrule_path(job_id: str, document: int) -> str:
    return path_of("reconciliations", job_id, "documents", str(document), "overrule")


def _conditional(request: Request, if_match: str | None) -> Request:
    return replace(request, headers={**request.headers, **given({"If-Match": if_match})})
