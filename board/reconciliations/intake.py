"""Streams the files of a run into blocks as they arrive, and refuses a run that is too large."""

import hashlib
from collections.abc import AsyncGenerator
from dataclasses import dataclass

import trio

from ...supervisor.month.messages import (
    FILE_BYTES,
    LONGEST_REASON,
    MOST_BYTES,
    MOST_FILES,
    SHEET_BYTES,
    SHEET_NAMES,
    is_system_file,
)
from ..basics import MIB
from ..problems import InvalidRequest, TooLarge
from ..store.vault import Source
from .blocks import BlockWriter, Slice
from .choices import RunChoices, SubmittedRun
from .contents import Contents, Entry, shortened

# A Mac leaves one of its own files beside each file, and one in each folder.
MOST_SKIPPED = 2 * MOST_FILES
ARCHIVE_STARTS = (b"PK\x03\x04", b"PK\x05\x06")

TOO_MANY_FILES = f"A run may have {MOST_FILES:,} files at most. Split them over several runs."
TOO_MANY_BYTES = (
    f"The files of a run may be {MOST_BYTES // MIB:,} MiB in all. Split them over several runs."
)
FILE_TOO_LARGE = (
    f"The file is larger than {FILE_BYTES // MIB} MiB, so it was not read. Ask for a smaller "
    "copy, or check it by hand."
)


@dataclass(frozen=True)
class Part:
    """One part of a form."""

    field: str
    filename: str | None
    read: Source


async def parts_of(request: SubmittedRun) -> AsyncGenerator[Part, None]:
    """A run that came in one message, as if it had come in a form."""

    def part(field: str, filename: str, data: bytes) -> Part:
        pieces = iter([data])

        async def read() -> bytes:
            await trio.lowlevel.checkpoint()
            return next(pieces, b"")

        return Part(field, filename, read)

    for document in request.documents:
        yield part("documents", document.name, document.data)
    sheets = (request.orders, request.receipts, request.suppliers, request.register_)
    for name, data in zip(SHEET_NAMES, sheets, strict=True):
        if data is not None:
            yield part(name, name, data)


class Intake:
    """Without `blocks` nothing is kept, and the parts only give the request's `digest`."""

    def __init__(self, blocks: BlockWriter | None) -> None:
        self._blocks, self._received = blocks, 0
        self._entries: list[Entry] = []
        self._skipped: list[str] = []
        self._sheets: dict[str, Slice] = {}
        self.digest = hashlib.sha256()

    async def take(self, part: Part) -> None:
        name, before = shortened(part.filename or ""), self._received
        if part.field in SHEET_NAMES:
            await self._take_sheet(part)
        elif part.field not in ("documents", "unopened"):
            raise InvalidRequest(
                f"Unexpected part {part.field[:100]!r}. Send files named documents, "
                f"{', '.join(SHEET_NAMES)}, and put options in the query."
            )
        elif is_system_file(name):
            if len(self._skipped) >= MOST_SKIPPED:
                raise TooLarge(TOO_MANY_FILES)
            self._skipped.append(name)
        elif len(self._entries) >= MOST_FILES:
            raise TooLarge(TOO_MANY_FILES)
        elif part.field == "unopened":
            await self._take_unopened(part, name)
        else:
            await self._take_document(part, name)
        while await self._read(part):
            pass
        self.digest.update(ascii((part.field, name, self._received - before)).encode())

    def contents(self, choices: RunChoices) -> Contents:
        if "orders" not in self._sheets:
            raise InvalidRequest("The form has no file named orders. Send the export of orders.")
        if not self._entries:
            raise InvalidRequest("There are no documents. Send each as a file named documents.")
        return Contents(
            entries=self._entries,
            skipped=self._skipped,
            sheets=self._sheets,
            price_tolerance=choices.price_tolerance,
            tolerance_limit=choices.tolerance_limit,
            columns=choices.columns or {},
        )

    async def _take_sheet(self, part: Part) -> None:
        if part.field in self._sheets:
            raise InvalidRequest(f"The form has two files named {part.field}. Send one.")
        content = await self._keep(part, await self._read(part), SHEET_BYTES)
        if content is None:
            detail = f"The {part.field} file may be {SHEET_BYTES // MIB} MiB at most."
            raise TooLarge(detail, source=part.field)
        if content.length or part.filename:  # A browser sends an empty part if none was chosen.
            self._sheets[part.field] = content

    async def _take_document(self, part: Part, name: str) -> None:
        start = await self._start_of(part, len(ARCHIVE_STARTS[0]))
        if not (name or start):
            return
        name = name or f"document-{len(self._entries) + 1}"
        is_archive = start.startswith(ARCHIVE_STARTS)
        content = await self._keep(part, start, MOST_BYTES if is_archive else FILE_BYTES)
        problem = None if content else FILE_TOO_LARGE
        self._entries.append(
            Entry(name=name, content=content, is_archive=is_archive, problem=problem)
        )

    async def _take_unopened(self, part: Part, name: str) -> None:
        if not name:
            raise InvalidRequest("A part named unopened needs the file's name as its filename.")
        said = (await self._start_of(part, 4 * LONGEST_REASON)).decode(errors="replace")
        problem = said[:LONGEST_REASON].strip() or "The file could not be opened."
        self._entries.append(Entry(name=name, problem=problem))

    async def _start_of(self, part: Part, at_least: int) -> bytes:
        start = b""
        while len(start) < at_least and (data := await self._read(part)):
            start += data
        return start

    async def _keep(self, part: Part, data: bytes, limit: int) -> Slice | None:
        """Store `data` and the rest of the part. Gives None as soon as they pass the limit."""
        start, length = self._blocks.length if self._blocks else 0, 0
        while data:
            if (length := length + len(data)) > limit:
                return None
            if self._blocks:
                await self._blocks.append(data)
            data = await self._read(part)
        return Slice("upload", start, length)

    async def _read(self, part: Part) -> bytes:
        data = await part.read()
        self._received += len(data)
        if self._received > MOST_BYTES:
            raise TooLarge(TOO_MANY_BYTES)
        self.digest.update(data)
        return data
