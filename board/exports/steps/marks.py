"""The steps that put a mark on pages: a text, a picture or a page of another PDF."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from .page_sets import PageSet
from .step import AssetPath, Step

Position = Literal[
    *("top-left", "top", "top-right"),
    *("left", "center", "right"),
    *("bottom-left", "bottom", "bottom-right"),
]


class Mark(Step):
    text: Annotated[str, StringConstraints(min_length=1, max_length=1000)] | None = Field(
        None, description="In any script, on one or more lines"
    )
    file: AssetPath | None = Field(None, description="The asset that is a picture or a PDF")
    pages: PageSet | None = Field(None, description="All, if left out")
    position: Position = "center"
    offset_x: float = Field(0, ge=-14400, le=14400, description="Points to the right")
    offset_y: float = Field(0, ge=-14400, le=14400, description="Points upwards")
    rotation: float | None = Field(None, ge=-360, le=360, description="Degrees, anticlockwise")
    opacity: float | None = Field(None, ge=0, le=1)
    scale: float | None = Field(None, gt=0, le=1, description="Its share of the page")
    font_size: float | None = Field(None, ge=1, le=1000, description="In points")
    font: Annotated[str, StringConstraints(max_length=100)] | None = None
    color: Annotated[str, StringConstraints(max_length=30)] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError("give either text or file")
        return self

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.file,) if self.file else ()


class Stamp(Mark):
    """Draw a mark over the pages' content."""

    op: Literal["stamp"]


class Watermark(Mark):
    """Draw a faint mark that leaves the pages' content readable."""

    op: Literal["watermark"]
