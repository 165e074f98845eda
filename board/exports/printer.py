"""Prints a page for a job, with the browser of the job's slot."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from ...supervisor.browser.messages import Document, Fetch, Printed, PrintFailed, PrintOptions
from ...supervisor.browser.slot import BrowserSlot
from ...supervisor.witness import TreeRecord
from ..failure_points import reach
from ..jobs.kinds import JobParts
from ..jobs.run import Run
from ..problems import Forbidden, RenderFailed


class Printer:
    def __init__(self, parts: JobParts, browsers: Sequence[BrowserSlot]) -> None:
        self._tasks, self._browsers = parts.tasks, browsers

    def tree(self, run: Run) -> TreeRecord | None:
        """The record of the slot's browser, if it has one now."""
        return self._browsers[run.slot].tree

    def one_job(self, run: Run) -> AbstractContextManager[None]:
        """For a job that prints many times, and should not wait for a new browser each time."""
        return self._browsers[run.slot].one_job()

    async def print(
        self, run: Run, document: Document, options: PrintOptions, fetch: Fetch | None = None
    ) -> Printed:
        async def on_tree(tree: TreeRecord) -> None:
            await self._tasks.note_tree(run, tree)
            await reach("browser lent")

        try:
            return await self._browsers[run.slot].print(
                document,
                options,
                owner=run.job.owner_id,
                deadline=run.work_scope.deadline,
                on_tree=on_tree,
                fetch=fetch,
            )
        except PrintFailed as failure:
            detail, members = str(failure), failure.members
            if failure.reason == "forbidden":
                raise Forbidden(detail, setting="export_allow_hosts", **members) from None
            warnings = [warning.as_json() for warning in failure.warnings]
            raise RenderFailed(
                detail, reason=failure.reason, warnings=warnings, **members
            ) from None
