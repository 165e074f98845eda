"""The records that say what a run's blocks hold. They name users' files, so they are encrypted."""

from typing import Any, ClassVar, Self

import trio

from ...supervisor.month.messages import LONGEST_PATH
from ..validation import Model
from .blocks import RunFiles, Slice
from .drafts import Drafts


def shortened(path: str) -> str:
    """The end of a path is kept, as it tells files apart."""
    return path if len(path) <= LONGEST_PATH else "…" + path[1 - LONGEST_PATH :]


class Entry(Model):
    """One file of a run: an upload, or a member of an uploaded archive."""

    name: str
    content: Slice | None = None  # None if it did not arrive, or was too large to keep.
    is_archive: bool = False
    packed: dict[str, Any] | None = None  # How a child gets a member from its slice.
    problem: str | None = None  # Why it has no reading.
    reading: Slice | None = None
    pictures: dict[str, Slice] | None = None  # Only a recognised scan has these.


class Record(Model):
    file_name: ClassVar[str]

    async def save(self, drafts: Drafts, replacing: int = 0) -> None:
        text = await trio.to_thread.run_sync(self.model_dump_json)
        await drafts.put(self.file_name, text.encode(), replacing)

    @classmethod
    async def load(cls, files: RunFiles) -> Self:
        data = await files.whole(cls.file_name)
        return await trio.to_thread.run_sync(cls.model_validate_json, data)


class Contents(Record):
    """The files of a run as they have been read. With the overrules, it is all that decides."""

    file_name = "contents.json"

    entries: list[Entry]
    skipped: list[str]
    sheets: dict[str, Slice]  # By the name under which a task gets each.
    price_tolerance: str | None
    tolerance_limit: str | None
    columns: dict[str, str]


class Uploaded(Record):
    """The files of a run as they were sent."""

    file_name = "upload.json"

    contents: Contents
    credential_id: str  # The session or token that asked for the run.


class Overrules(Record):
    file_name = "overrules.json"

    by_document: dict[int, dict[str, str | int]] = {}  # noqa: RUF012  # Pydantic copies it.
