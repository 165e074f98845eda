"""The step that sets what a PDF says of itself."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from .step import Step

# The names that the format itself gives to a PDF's information, by the member that sets each.
STANDARD_NAMES = {
    "title": "Title",
    "author": "Author",
    "subject": "Subject",
    "keywords": "Keywords",
    "creator": "Creator",
    "producer": "Producer",
    "created": "CreationDate",
    "modified": "ModDate",
    "trapped": "Trapped",
    "copyright": "Copyright",  # Not the format's, but where ExifTool looks.
}
# Names that start so say that a PDF meets a standard, such as PDF/X.
LABEL_PREFIXES = ("GTS_", "ISO_")


def _unreserved(name: str) -> str:
    for member, standard in STANDARD_NAMES.items():
        if name == standard:
            raise ValueError(f"{name} is not a custom name: set it with {member}")
    if name.startswith(LABEL_PREFIXES):
        raise ValueError(f"{name} would label the PDF with a standard that it may not meet")
    return name


Value = Annotated[str, StringConstraints(max_length=8000)]
CustomName = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$"), AfterValidator(_unreserved)
]
Language = Annotated[
    str, StringConstraints(max_length=64, pattern=r"^([A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*)?$")
]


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
    marked: bool | None = Field(None, description="Whether rights to the document are reserved")
    language: Language | None = Field(None, description="Such as en-GB")
    created: datetime | None = None
    modified: datetime | None = None
    trapped: Literal["True", "False", "Unknown"] | None = None
    pdf_version: Annotated[str, StringConstraints(pattern=r"^(1\.[0-7]|2\.0)$")] | None = Field(
        None, description="The version that the metadata states. The file is not converted"
    )
    custom: dict[CustomName, Value] = Field({}, max_length=100, description="Any other names")
