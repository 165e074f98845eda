"""The tasks of a run, and the checks of their replies.

A document may have taken its child over, so a reply is checked like a stranger's request. One that
is not as expected counts as that child's death.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import pydantic
from pydantic import Field, StringConstraints

from ...supervisor.month import messages as month
from ...supervisor.parser.messages import LONGEST_NAME
from ...supervisor.recognition.messages import RECOGNISE
from ...supervisor.tasks.messages import Payload, Task
from ...supervisor.workbooks.messages import READ_WORKBOOK
from ..basics import KIB
from ..jobs.tasks import Step
from ..problems import CompareTimeout, CsvInvalid, InternalError, InvoiceUnsupported, Problem
from ..shapes import Shape
from ..validation import Model

M = TypeVar("M", bound=Model)

LONGEST_PROBLEM = 2000
PACKING_BYTES = 4 * KIB
WARDEN_MARGIN_SECONDS = 5


def _step(task: Task, aborted: type[Problem], phase: str = "comparing") -> Step:
    return Step(task, phase, CompareTimeout, aborted=aborted)


LISTING = _step(month.LIST_ARCHIVE, InvoiceUnsupported)
CONVERTING = _step(READ_WORKBOOK, CsvInvalid)
CHECKING = _step(month.CHECK_SHEETS, CsvInvalid)
READING = _step(month.READ_FILE, InvoiceUnsupported)
RECOGNISING = _step(RECOGNISE, InvoiceUnsupported, "recognising")
DECIDING = _step(month.DECIDE, InternalError)
SHOWING = _step(month.SHOW_INVOICE, InvoiceUnsupported)
DRAWING = _step(month.DRAW_PAGE, InvoiceUnsupported)
UNPACKING = _step(month.UNPACK, InvoiceUnsupported)


def seconds_for(step: Step) -> float:
    """The child's own alarm comes first. This is for one that has turned it off."""
    return step.task.alarm_seconds + WARDEN_MARGIN_SECONDS


def _small(packed: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(packed)) > PACKING_BYTES:
        raise ValueError
    return packed


Count = Annotated[int, Field(ge=0, lt=2**53, strict=True)]
Short = Annotated[str, pydantic.AfterValidator(lambda text: text[:LONGEST_NAME])]
Sentence = Annotated[
    str, Field(min_length=1), pydantic.AfterValidator(lambda text: text[:LONGEST_PROBLEM])
]


class Member(Model):
    name: str
    start: Count
    length: Annotated[Count, Field(le=month.PACKED_BYTES)]
    packed: Annotated[dict[str, Any], pydantic.AfterValidator(_small)]


class UnreadableMember(Model):
    name: str
    problem: Sentence


class Listing(Model):
    problem: Sentence | None = None
    members: list[Member | UnreadableMember] = Field([], max_length=4 * month.MOST_FILES)


class Particulars(Shape):
    """What a document says of itself. Nothing is decided yet."""

    supplier: Short | None
    number: Short | None
    date: Short | None
    currency: Short | None
    amount_due: Short | None


class Reading(Model):
    documents: list[Particulars] = Field(max_length=100)


class Decided(Model):
    counts: dict[Annotated[str, StringConstraints(pattern="^[a-z_]{1,32}$")], Count] = Field(
        max_length=32
    )


def values_of(step: Step, model: type[M], values: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(values)
    except pydantic.ValidationError:
        raise step.explain("output") from None


def file_of(step: Step, reply: Payload, name: str, limit: int | None = None) -> bytes:
    content = reply.files.get(name)
    if content is None or len(content) > (limit or step.task.reply_bytes):
        raise step.explain("output")
    return content
