"""The steps of one export: convert its content, print it, and finish the PDF.

Most exports need only the second step.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from ...supervisor.browser.messages import MAX_OUTPUT_BYTES, Fetch, Printed, PrintFailed
from ...supervisor.browser.slot import BrowserSlot
from ...supervisor.tasks.messages import Payload, Task
from ...supervisor.witness import TreeRecord
from ..basics import MIB
from ..failure_points import reach
from ..jobs.kinds import JobParts
from ..jobs.run import Product, Run, Work
from ..jobs.tasks import Step, outputs_of
from ..problems import RenderFailed, RenderTimeout
from .content import Content, Printable
from .converter import Converter

OUTPUT = "document.pdf"

_FINISH = Task(
    f"{__package__}.finishing.tasks",
    "finish",
    memory_mb=1024,
    cpu_seconds=20,
    reply_bytes=MAX_OUTPUT_BYTES + MIB,
    needs_memory_limit=False,
)
_FINISHING = Step(_FINISH, "finishing", RenderTimeout, RenderFailed, RenderFailed)


class Export(Work):
    def __init__(
        self,
        parts: JobParts,
        converter: Converter,
        browsers: Sequence[BrowserSlot],
        open_content: Callable[[], Awaitable[Content]],
        filename: str | None,
        fetch: Fetch | None,
    ) -> None:
        """`filename` is the PDF's, unless the content's options choose one."""
        self.seconds = parts.store.settings.export_timeout
        self._parts, self._converter, self._browsers = parts, converter, browsers
        self._open_content, self._filename, self._fetch = open_content, filename, fetch
        self.printable: Printable | None = None  # Known once it has been prepared.

    async def prepare(self, run: Run) -> None:
        if self.printable is None:  # A job that had to give its slot back prepares again.
            self.printable = await self._converter.convert(run, await self._open_content())
        filename = self.printable.options.filename or self._filename
        details = {"label": filename or self.printable.document.entry, "filename": filename}
        run.job = replace(run.job, sealed_details=self._parts.records.sealed_with(run.job, details))

    def start(self, conn: sa.Connection, run: Run) -> Mapping[str, Any]:
        tree = self._browsers[run.slot].tree
        return {"tree": tree and tree.nonce}

    async def perform(self, run: Run) -> Product:
        async def on_tree(tree: TreeRecord) -> None:
            await self._parts.tasks.note_tree(run, tree)
            await reach("browser lent")

        assert self.printable is not None
        try:
            printed = await self._browsers[run.slot].print(
                self.printable.document,
                self.printable.options.for_printing(),
                owner=run.job.owner_id,
                deadline=run.work_scope.deadline,
                on_tree=on_tree,
                fetch=self._fetch,
            )
        except PrintFailed as failure:
            warnings = [warning.as_json() for warning in failure.warnings]
            raise RenderFailed(str(failure), reason=failure.reason, warnings=warnings) from None
        warnings = [warning.as_json() for warning in printed.warnings]
        return Product({OUTPUT: await self._finished(run, printed)}, {"warnings": warnings})

    async def _finished(self, run: Run, printed: Printed) -> bytes:
        if not (printed.has_soft_hyphens or printed.bare_pages):
            return printed.pdf
        bare = {"bare_pages": printed.bare_pages} if printed.bare_pages else {}
        inputs = Payload(
            {"has_soft_hyphens": printed.has_soft_hyphens}, {"pdf": printed.pdf, **bare}
        )
        return outputs_of(await self._parts.tasks.run(run, _FINISHING, inputs)).files["pdf"]
