"""The steps of one export: convert its content, print it, and finish the PDF.

Most exports need only the second step.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from ...supervisor.browser.messages import Fetch
from ..jobs.kinds import JobParts
from ..jobs.run import Product, Run, Work
from .content import INVOICE_XML, Content, Printable
from .converter import Converter
from .file_names import with_suffix
from .finished import OUTPUT
from .finisher import Finisher, Unfinished, check_assets, other_outputs
from .printer import Printer


class Export(Work):
    def __init__(
        self,
        parts: JobParts,
        converter: Converter,
        printer: Printer,
        finisher: Finisher,
        open_content: Callable[[], Awaitable[Content]],
        filename: str | None,
        fetch: Fetch | None,
    ) -> None:
        """`filename` is the PDF's, unless the content's options choose one."""
        self.seconds = parts.store.settings.export_timeout
        self._records, self._converter = parts.records, converter
        self._printer, self._finisher = printer, finisher
        self._open_content, self._filename, self._fetch = open_content, filename, fetch
        self.printable: Printable | None = None  # Known once it has been prepared.

    async def prepare(self, run: Run) -> None:
        if self.printable is None:  # A job that had to give its slot back prepares again.
            self.printable = await self._converter.convert(run, await self._open_content())
        document, options = self.printable.document, self.printable.options
        check_assets(options.steps, document.files)
        self.other_replies = other_outputs(options.steps, 1)
        self._filename = filename = options.filename or self._filename
        details = {"label": filename or document.entry, "filename": filename}
        run.job = replace(run.job, sealed_details=self._records.sealed_with(run.job, details))

    def start(self, conn: sa.Connection, run: Run) -> Mapping[str, Any]:
        tree = self._printer.tree(run)
        return {"tree": tree and tree.nonce}

    async def perform(self, run: Run) -> Product:
        assert self.printable is not None
        document, options = self.printable.document, self.printable.options
        printed = await self._printer.print(run, document, options.for_printing(), self._fetch)
        name = with_suffix(self._filename or OUTPUT, ".pdf")
        invoice_xml = document.files.get(INVOICE_XML) if options.factur_x else None
        return await self._finisher.finish(
            run,
            [Unfinished(name, printed, invoice_xml)],
            options.steps,
            document.files,
            warnings=[warning.as_json() for warning in printed.warnings],
            strict=options.strict,
        )
