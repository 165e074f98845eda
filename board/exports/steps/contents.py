"""The steps that change what a PDF holds besides its pages, and how it is stored."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from ...validation import Line, Model
from .step import AssetPath, Step, added

MAX_PASSWORD_BYTES = 127  # AES-256 in PDF ignores the rest.
PERMISSIONS = ("printing", "copying", "modifying", "annotating", "filling_forms", "assembling")


class Bookmark(Model):
    title: Annotated[str, StringConstraints(min_length=1, max_length=1000)]
    page: int = Field(ge=1, le=999_999)
    children: tuple["Bookmark", ...] = ()


class Bookmarks(Step):
    """Set the bookmarks. An empty list removes them all."""

    op: Literal["bookmarks"]
    items: tuple[Bookmark, ...]
    keep: bool = Field(False, description="Add them after those that the PDF has")
    only: AssetPath | None = Field(None, description="The name of the one PDF that they are for")


class Attach(Step):
    """Put a file inside the PDF."""

    op: Literal["attach"]
    file: AssetPath = Field(description="The asset to attach")
    name: Line | None = Field(None, description="Its name in the PDF; else its own")
    description: Line | None = None
    media_type: (
        Annotated[str, StringConstraints(max_length=200, pattern=r"^[\w.+-]+/[\w.+-]+$")] | None
    ) = Field(None, description="Else the one that goes with its name")
    relationship: Literal["Source", "Data", "Alternative", "Supplement", "Unspecified"] = Field(
        "Unspecified", description="What it is to the document"
    )

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.file,)


class Flatten(Step):
    """Draw form fields and comments into the pages, so that they cannot be changed."""

    op: Literal["flatten"]


class Shrink(Step):
    """Store pictures in fewer bytes."""

    op: Literal["shrink"]
    quality: int = Field(80, ge=1, le=100, description="Of the JPEG")
    dpi: int | None = Field(150, ge=30, le=2400, description="Null keeps each picture's pixels")
    pictures: bool = added(True, description="False only packs the file, and changes no picture")


def _fits(password: str) -> str:
    if len(password.encode()) > MAX_PASSWORD_BYTES:
        raise ValueError(f"may have {MAX_PASSWORD_BYTES} bytes at most")
    if "\0" in password:
        raise ValueError("may not have the character NUL")
    return password


Password = Annotated[str, StringConstraints(max_length=MAX_PASSWORD_BYTES), AfterValidator(_fits)]


class Encrypt(Step):
    """Encrypt with AES-256."""

    op: Literal["encrypt"]
    user_password: Password = Field("", repr=False, description="Needed to open the PDF")
    owner_password: Password = Field("", repr=False, description="Lifts the restrictions")
    allow_printing: bool = True
    allow_copying: bool = True
    allow_modifying: bool = True
    allow_annotating: bool = True
    allow_filling_forms: bool = True
    allow_assembling: bool = True

    @model_validator(mode="after")
    def _has_a_password(self) -> Self:
        if not (self.user_password or self.owner_password):
            raise ValueError("give user_password, owner_password or both")
        return self

    @property
    def restricts(self) -> bool:
        return not all(getattr(self, f"allow_{name}") for name in PERMISSIONS)


class Describe(Step):
    """Give each PDF's pages, metadata, bookmarks and attachments as JSON, in place of the PDF."""

    op: Literal["describe"]
