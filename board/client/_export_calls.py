"""The calls that make a PDF or a picture, or change a PDF."""

# ruff: noqa: ASYNC109 - a blocking caller has no cancel scope to bound a call with.

from collections.abc import Callable
from typing import Unpack

import httpx

from ._job_calls import RUN_TIMEOUT, JobCalls, detached
from ._pdf_form import FinishOptions, Pdfs, to_finish
from ._records import Export, Job
from ._replies import (
    job_of,
    read,
    read_export,
)
from ._requests import (
    ExportOptions,
    Source,
    Steps,
    to_export,
)
from ._wire import DEFAULT_TIMEOUT

# A job has one of these.
EXPORT_OUTPUTS = (
    "document.pdf",
    "documents.zip",
    "description.json",
    "screenshot.png",
    "screenshot.jpeg",
    "screenshot.webp",
)


class ExportCalls(JobCalls):
    async def export(
        self,
        source: Source,
        *,
        on_progress: Callable[[Job], object] | None = None,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Export:
        """Make a PDF, or with `format` a picture.

        A busy gate is tried again for `wait` seconds, and then raises `Busy`.
        `on_progress` is given the job whenever it has changed.
        """
        request = await self._wire.offload(to_export, source, options)
        if on_progress is None:
            return await self._export(await self._start(request, wait, idempotency_key, webhook))
        job = read(Job, await self._start(detached(request), wait, idempotency_key, webhook))
        await self._attend(job.id, RUN_TIMEOUT, on_progress, idempotency_key or webhook)
        return await self.export_result(job.id)

    async def submit_export(
        self,
        source: Source,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Job:
        """As `export`, but give the job once it is admitted. It outlives this client."""
        request = await self._wire.offload(to_export, source, options)
        return read(Job, await self._start(detached(request), wait, idempotency_key, webhook))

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
        webhook: str | None = None,
        **options: Unpack[FinishOptions],
    ) -> Export:
        """Run steps on PDFs: one or a list, each as bytes or a path, or a mapping by name."""
        request = await self._wire.offload(to_finish, pdfs, steps, options)
        return await self._export(await self._start(request, wait, idempotency_key, webhook))

    async def submit_finish(
        self,
        pdfs: Pdfs,
        steps: Steps,
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Unpack[FinishOptions],
    ) -> Job:
        """As `finish`, but give the job once it is admitted. It outlives this client."""
        request = await self._wire.offload(to_finish, pdfs, steps, options)
        return read(Job, await self._start(detached(request), wait, idempotency_key, webhook))

    async def _export(self, response: httpx.Response) -> Export:
        has_warnings = response.headers.get("Tympan-Warnings") != "0"
        return read_export(response, await self.job(job_of(response)) if has_warnings else None)
