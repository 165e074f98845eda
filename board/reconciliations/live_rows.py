"""What the runs on this node have read so far, for their owners to watch. It is never stored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from ...supervisor.month.messages import MOST_FILES
from ..jobs.queries import JobInFull
from ..shapes import Shape
from ..validation import Model
from .steps import Particulars

PAGE_ROWS = 500
MOST_DOCUMENTS = 4 * MOST_FILES  # After so many, the rows have only their files' names.


class RowsWanted(Model):
    after: int = Field(0, ge=0, lt=2**31, description="The `next` of the last reply")


class FileRead(Shape):
    file: str
    documents: Annotated[list[Particulars], "Empty if the file could not be read"]


class RunSoFar(Shape):
    job: JobInFull
    rows: Annotated[list[FileRead], "Empty once the job has ended, and on any node but its own"]
    next: Annotated[int, "Pass it as `after` for the files that are read after these"]


class LiveRows:
    def __init__(self) -> None:
        self._by_job: dict[str, list[FileRead]] = {}

    @contextmanager
    def of(self, job_id: str) -> Iterator[Callable[[str, list[Particulars]], None]]:
        """Gives a function that adds a row."""
        rows = self._by_job[job_id] = []
        room = MOST_DOCUMENTS

        def add(file: str, documents: list[Particulars]) -> None:
            nonlocal room
            rows.append({"file": file, "documents": documents[:room]})
            room = max(0, room - len(documents))

        try:
            yield add
        finally:
            self._by_job.pop(job_id, None)

    def page(self, job: JobInFull, after: int) -> RunSoFar:
        rows = self._by_job.get(job["id"], [])[after : after + PAGE_ROWS]
        return {"job": job, "rows": rows, "next": after + len(rows)}
