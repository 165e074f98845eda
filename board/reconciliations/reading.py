"""Reads one file of a run, in a child of its own. No file can stop the run."""

from ...supervisor.month.messages import ALL_READINGS_BYTES, FILE, READING, READING_BYTES
from ...supervisor.parser.messages import PREVIEWS, SCAN, WORDS, Ocr
from ...supervisor.tasks.messages import Payload, Refused
from ..jobs.tasks import Step
from . import steps
from .blocks import BlockWriter, RunFiles
from .children import DEATHS, Children, cause_of
from .contents import Entry
from .steps import LONGEST_PROBLEM, Particulars, Reading, file_of, values_of

NO_ROOM = "The run has read as much as one run can hold. Put this file in another run."


class _Unread(Exception):
    """Its text is a sentence for the file's row."""


class FileReader:
    def __init__(
        self,
        children: Children,
        files: RunFiles,
        readings: BlockWriter,
        pictures: BlockWriter,
        ocr: Ocr,
    ) -> None:
        self._children, self._files, self._ocr = children, files, ocr
        self._readings, self._pictures = readings, pictures
        self._room = ALL_READINGS_BYTES

    async def read(self, entry: Entry) -> tuple[Entry, list[Particulars]]:
        """The entry with its reading or its problem, and the documents that it holds."""
        if entry.problem:
            return entry, []
        try:
            return await self._read(entry)
        except DEATHS as death:
            problem = cause_of(death)
        except _Unread as unread:
            problem = str(unread)
        return entry.model_copy(update={"problem": problem}), []

    async def _read(self, entry: Entry) -> tuple[Entry, list[Particulars]]:
        assert entry.content is not None
        values = {"ocr": self._ocr, "packed": entry.packed}
        inputs, recognised = {FILE: await self._files.read(entry.content)}, None
        reply = await self._call(steps.READING, Payload(values, inputs))
        if SCAN in reply.files and self._ocr == "on":
            scan = Payload({"previews": True}, {SCAN: reply.files[SCAN]})
            recognised = await self._call(steps.RECOGNISING, scan)
            inputs[WORDS] = file_of(steps.RECOGNISING, recognised, WORDS)
            reply = await self._call(steps.READING, Payload(values, inputs))
        reading = file_of(steps.READING, reply, READING, READING_BYTES)
        documents = values_of(steps.READING, Reading, reply.values).documents
        if len(reading) > self._room:
            raise _Unread(NO_ROOM)
        self._room -= len(reading)
        found = {
            "reading": await self._readings.append(reading),
            "pictures": recognised
            and {
                name: await self._pictures.append(picture)
                for name, picture in recognised.files.items()
                if name in PREVIEWS
            },
        }
        return entry.model_copy(update=found), documents

    async def _call(self, step: Step, inputs: Payload) -> Payload:
        reply = await self._children.call(step, inputs)
        if isinstance(reply, Refused):
            raise _Unread(reply.message[:LONGEST_PROBLEM] or "The file could not be read.")
        return reply
