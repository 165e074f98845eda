"""Prints the records of a mail merge, in the one slot of its job."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...supervisor.browser.messages import (
    MAX_OUTPUT_BYTES,
    MAX_WARNINGS,
    Fetch,
    Printed,
    PrintOptions,
    PrintWarning,
)
from ..basics import MIB
from ..jobs.run import Run
from ..jobs.tasks import Tasks
from ..problems import RenderFailed, RenderTimeout
from .content import Printable
from .file_names import names_in_zip
from .finisher import Section, Unfinished
from .printer import Printer
from .records import said_of

# Before they are joined, each print has its own copy of the fonts and the pictures.
MAX_PRINTED_BYTES = 2 * MAX_OUTPUT_BYTES


class MailMerge:
    def __init__(
        self, run: Run, tasks: Tasks, printer: Printer, printable: Printable, fetch: Fetch | None
    ) -> None:
        self._run, self._tasks, self._printer = run, tasks, printer
        self._printable, self._fetch = printable, fetch
        self._options, self._total = printable.options.for_printing(), len(printable.records)
        self._names = names_in_zip(record.name for record in printable.records)
        self._done = self._size = 0
        self._warned: defaultdict[PrintWarning, list[int]] = defaultdict(list)

    async def print(self) -> list[Unfinished]:
        pdfs = []
        await self._tasks.note_progress(self._run, 0, self._total)
        with self._printer.one_job(self._run):
            while self._done < self._total:
                pdf, count = await self._print_group() or (await self._print_record(), 1)
                pdfs.append(pdf)
                self._done += count
                self._count_bytes(pdf)
                await self._tasks.note_progress(self._run, self._done, self._total)
        return pdfs

    @property
    def warnings(self) -> list[dict[str, object]]:
        """One that many records share is given once, so that it leaves room for the others."""
        return [
            replace(warning, message=said_of(indexes, self._total, warning.message)).as_json()
            for warning, indexes in self._warned.items()
        ]

    def timeout(self) -> RenderTimeout:
        done, total, seconds = self._done, self._total, self._run.work.seconds
        if done == total:
            how_far = f"All {total} records were printed, but their PDFs were not finished."
        else:
            how_far = f"{done} of {total} records were printed, and none of them is kept."
        advice = "Send fewer records at a time"
        if done < total:
            advice += f", and see whether record {done + 1} (data.{done}) prints on its own"
        return RenderTimeout(f"The mail merge passed its {seconds:g} s. {how_far} {advice}.")

    async def _print_group(self) -> tuple[Unfinished, int] | None:
        """The next records in one print, and how many they are, if they can be had so."""
        start, printable = self._done, self._printable
        if not (group := printable.groups.get(start)):
            return None
        options = replace(self._options, has_sections=True, strict=False, strict_assets=False)
        indexes = range(start, start + len(group.headings))
        printed = await self._print(group.page, options, indexes)
        # Only a print of each shows which record a warning is about.
        if printed.warnings or len(printed.section_pages) != len(indexes):
            return None
        sections = [
            Section(
                self._names[at], it.title, it.language, pages, printable.records[at].invoice_xml
            )
            for at, it, pages in zip(indexes, group.headings, printed.section_pages, strict=True)
            if printable.options.separate
        ]
        return Unfinished(self._names[start], printed, sections=sections), len(indexes)

    async def _print_record(self) -> Unfinished:
        index = self._done
        record = self._printable.records[index]
        printed = await self._print(record.page, self._options, [index])
        for warning in printed.warnings:
            if warning in self._warned or len(self._warned) < MAX_WARNINGS:
                self._warned[warning].append(index)
        return Unfinished(self._names[index], printed, record.invoice_xml)

    async def _print(self, page: bytes, options: PrintOptions, indexes: Sequence[int]) -> Printed:
        shared = self._printable.document
        document = replace(shared, files={**shared.files, shared.entry: page})
        try:
            return await self._printer.print(self._run, document, options, self._fetch)
        except RenderFailed as failure:
            warnings = [
                {**warning, "message": said_of(indexes, self._total, warning["message"])}
                for warning in failure.members["warnings"]
            ]
            detail = said_of(indexes, self._total, failure.detail)
            raise RenderFailed(detail, **failure.members | {"warnings": warnings}) from None

    def _count_bytes(self, pdf: Unfinished) -> None:
        assert isinstance(pdf.content, Printed)
        self._size += len(pdf.content.pdf) + len(pdf.content.bare_pages or b"")
        if self._size > MAX_PRINTED_BYTES:
            raise RenderFailed(
                f"The first {self._done} of {self._total} records' PDFs are larger than "
                f"{MAX_PRINTED_BYTES // MIB} MiB in all. Send fewer records at a time, or use "
                "smaller pictures.",
                reason="too_large",
            )
