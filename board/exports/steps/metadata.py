"""The step that sets what a PDF says of itself."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from .step import Step

Value = Annotated[str, StringConstraints(max_length=8000)]
CustomName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$")]


class Metadata(Step):
    """Set the title, the author and so on. An empty text removes a value."""

    op: Literal["metadata"]
    title: Value | None = None
    author: Value | None = None
    subject: Value | None = None
    keywords: tuple[Value, ...] | Value | None = None
    creator: Value | None = Field(None, description="The program that the document was written in")
    producer: Value | None = Field(None, description="The program that made the PDF")
    copyright: Value | None = None
    language: Value | None = Field(None, description="Such as en-GB")
    created: datetime | None = None
    modified: datetime | None = None
    trapped: Literal["True", "False", "Unknown"] | None = None
    custom: dict[CustomName, Value] = Field({}, max_length=100, description="Any other names")
