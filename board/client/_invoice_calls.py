"""The calls that compare an invoice, or close a month."""

# ruff: noqa: ASYNC109 - a blocking caller has no cancel scope to bound a call with.

from collections.abc import Callable
from typing import Unpack

from ._comparison import Comparison
from ._folders import Documents
from ._job_calls import RUN_TIMEOUT, JobCalls, detached
from ._month_form import ReconcileOptions, to_reconcile
from ._reconciliation import Reconciliation
from ._records import Job
from ._replies import (
    read,
    read_comparison,
    read_reconciliation,
)
from ._requests import (
    CompareOptions,
    File,
    path_of,
    to_compare,
)
from ._wire import DEFAULT_TIMEOUT, Request, check_seconds


class InvoiceCalls(JobCalls):
    async def compare(
        self,
        invoice: File,
        order: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[CompareOptions],
    ) -> Comparison:
        """Compare an invoice PDF with an order CSV, each given as bytes or by its path."""
        request = await self._wire.offload(to_compare, invoice, order, options)
        response = await self._start(request, wait, idempotency_key, webhook)
        return await self._wire.offload(read_comparison, response)

    async def submit_compare(
        self,
        invoice: File,
        order: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[CompareOptions],
    ) -> Job:
        """As `compare`, but give the job once it is queued. It outlives this client."""
        request = await self._wire.offload(to_compare, invoice, order, options)
        return read(Job, await self._start(detached(request), wait, idempotency_key, webhook))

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
        webhook: str | None = None,
        **options: Unpack[ReconcileOptions],
    ) -> Reconciliation:
        """Decide a month's documents: paths of files, folders and ZIPs, or bytes by name.

        `on_progress` is given the job whenever it has changed. A caller that is cancelled or
        interrupted cancels the job, unless it gave a key or a webhook.
        """
        check_seconds("timeout", timeout)
        # Submitted and then asked after, as a proxy would cut a request that is silent for hours.
        job = await self.submit_reconcile(
            documents,
            orders,
            wait=wait,
            idempotency_key=idempotency_key,
            webhook=webhook,
            **options,
        )
        await self._attend(job.id, timeout, on_progress, idempotency_key or webhook)
        return await self.reconciliation(job.id)

    async def submit_reconcile(
        self,
        documents: Documents,
        orders: File,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[ReconcileOptions],
    ) -> Job:
        """As `reconcile`, but give the job once it is queued. It outlives this client."""
        request = await self._wire.offload(to_reconcile, documents, orders, options)
        return read(Job, await self._start(detached(request), wait, idempotency_key, webhook))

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


def _overrule_path(job_id: str, document: int) -> str:
    return path_of("reconciliations", job_id, "documents", str(document), "overrule")
