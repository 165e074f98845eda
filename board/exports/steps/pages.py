"""The steps that decide which pages there are, in which files, and which way up."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .page_sets import PageSet
from .step import AssetPath, Step

MAX_JOINED = 100


class Merge(Step):
    """Join the PDFs into one, with their bookmarks, links, forms and attachments."""

    op: Literal["merge"]
    before: tuple[AssetPath, ...] = Field(
        (), max_length=MAX_JOINED, description="Assets to put in front, such as a cover"
    )
    after: tuple[AssetPath, ...] = Field(
        (), max_length=MAX_JOINED, description="Assets to put behind, such as the terms"
    )
    bookmarks: Literal["keep", "by_name", "by_title", "none"] = Field(
        "keep",
        description="by_name and by_title put each file's bookmarks under one for the file",
    )

    @property
    def assets(self) -> tuple[str, ...]:
        return (*self.before, *self.after)


class Split(Step):
    """Make several files of each PDF. With no member, each page becomes a file."""

    op: Literal["split"]
    every: int | None = Field(None, ge=1, le=999_999, description="This many pages to a file")
    parts: tuple[PageSet, ...] | None = Field(
        None, min_length=1, max_length=1000, description="The pages of each file"
    )
    from_zero: bool = Field(False, description="Name the files NAME_0 and on, not NAME-1 and on")

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if self.every and self.parts:
            raise ValueError("give every or parts, not both")
        return self


class Select(Step):
    """Keep these pages, in this order."""

    op: Literal["select"]
    pages: PageSet


class Rotate(Step):
    """Turn pages clockwise."""

    op: Literal["rotate"]
    angle: Literal[90, 180, 270, -90]
    pages: PageSet | None = Field(None, description="All, if left out")
