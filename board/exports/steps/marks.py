"""The steps that put a mark on pages: a text, a picture or a page of another PDF."""

import hashlib
import re
import unicodedata
from dataclasses import astuple, dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator
from tinycss2.color3 import RGBA, parse_color

from .page_sets import PageSet
from .step import AssetPath, Step, added

MAX_LINES = 40
MAX_NUMBERED_CHARACTERS = 200
PAGE, PAGES = "{page}", "{pages}"
DIGITS = "0123456789"
PRINTED_SIZE = 48  # In points. The browser prints every text at this size, and a task scales it.

Position = Literal[
    "top-left", "top", "top-right",
    "left", "center", "right",
    "bottom-left", "bottom", "bottom-right",
]  # fmt: skip
Alignment = Literal["left", "center", "right"]

_NUMBER = re.compile(r"(\{pages?\})")
_LINE_POINTS = 540  # About what fits across A4 or Letter.
_LONGEST_LINE_EMS = 200  # About what fits on the paper that texts are printed on.


def _drawable(text: str) -> str:
    text = "\n".join(text.strip().splitlines()).replace("\t", " ")
    kinds = {unicodedata.category(character) for character in text.replace("\n", "")}
    if "Cc" in kinds:
        raise ValueError("may have no control characters")
    if not kinds - {"Zs", "Cf"}:
        raise ValueError("must have something to draw")
    if text.count("\n") >= MAX_LINES:
        raise ValueError(f"may have {MAX_LINES} lines at most")
    if _NUMBER.search(text) and len(text) > MAX_NUMBERED_CHARACTERS:
        raise ValueError(f"may have {MAX_NUMBERED_CHARACTERS} characters, if it has page numbers")
    return text


def _as_hex(color: str) -> str:
    parsed = parse_color(color)
    if not isinstance(parsed, RGBA) or parsed.alpha != 1:
        raise ValueError("give an opaque colour, such as red, #b00020 or rgb(176, 0, 32)")
    return "#" + bytes(round(255 * min(max(part, 0), 1)) for part in parsed[:3]).hex()


def _family(font: str) -> str:
    if not re.fullmatch(r"\w[\w .-]*", font):
        raise ValueError("give the name of one font, such as serif or Noto Sans")
    return font


Text = Annotated[str, StringConstraints(min_length=1, max_length=1000), AfterValidator(_drawable)]
Color = Annotated[str, StringConstraints(max_length=40), AfterValidator(_as_hex)]
Font = Annotated[str, StringConstraints(max_length=100), AfterValidator(_family)]


@dataclass(frozen=True)
class Lettering:
    """All that the browser needs in order to print a text."""

    text: str
    font: str
    color: str
    bold: bool
    italic: bool
    align: Alignment
    line_ems: int  # A longer line is broken.

    @property
    def key(self) -> str:
        return "text/" + hashlib.sha256(repr(astuple(self)).encode()).hexdigest()

    @property
    def is_numbered(self) -> bool:
        return bool(_NUMBER.search(self.text))

    @property
    def is_right_to_left(self) -> bool:
        directions = map(unicodedata.bidirectional, _NUMBER.sub("", self.text))
        return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"

    @property
    def lines(self) -> list[list[str]]:
        """A numbered text is cut at its numbers. Any other stays in one piece."""
        if not self.is_numbered:
            return [[self.text]]
        return [[*filter(None, _NUMBER.split(line))] or [" "] for line in self.text.split("\n")]

    @property
    def pieces(self) -> list[str]:
        """Each is printed on a page of its own, so that one print serves for every number."""
        words = [piece for line in self.lines for piece in line if piece not in (PAGE, PAGES)]
        return [*dict.fromkeys([*words, *(DIGITS if self.is_numbered else "")])]


def svg_key(path: str) -> str:
    return f"svg/{path}"


class Mark(Step):
    text: Text | None = Field(
        None, description="In any script, on one or more lines. {page} and {pages} become numbers"
    )
    file: AssetPath | None = Field(
        None, description="The asset that is a PNG, JPEG, WebP, GIF, SVG or PDF"
    )
    file_page: int = Field(1, ge=1, le=999_999, description="The page to take, if file is a PDF")
    pages: PageSet | None = Field(None, description="All, if left out")
    position: Position | None = Field(
        None, description="Else top-right for a stamp, bottom for page numbers, otherwise center"
    )
    margin: float = Field(18, ge=0, le=14400, description="Points to keep from the page's edge")
    offset_x: float = Field(0, ge=-14400, le=14400, description="Points to the right")
    offset_y: float = Field(0, ge=-14400, le=14400, description="Points upwards")
    x: float | None = added(
        None,
        ge=-14400,
        le=14400,
        description="With y, in place of position: points from the page's left edge to the mark's "
        "lower left corner. The mark turns around that corner, and is never made smaller to fit",
    )
    y: float | None = added(None, ge=-14400, le=14400, description="Points from the bottom edge")
    width: float | None = added(None, gt=0, le=14400, description="In points, with x and y")
    height: float | None = added(None, gt=0, le=14400, description="In points, with x and y")
    rotation: (
        Annotated[float, Field(ge=-360, le=360)] | Literal["diagonal", "antidiagonal"] | None
    ) = Field(None, description="Degrees, anticlockwise. A watermark's text is else diagonal")
    opacity: float | None = Field(
        None, ge=0, le=1, description="Else 0.3 for a watermark's text or picture, otherwise 1"
    )
    scale: float | None = Field(
        None, gt=0, le=1, description="The share of the page's width or height that it fills"
    )
    zoom: float | None = Field(
        None, ge=0.001, le=100, description="Times the file's own size, with a pixel as a point"
    )
    font_size: float | None = Field(
        None, ge=1, le=1000, description="In points. A text that would not fit is made smaller"
    )
    font: Font | None = Field(None, description="A font on the server; else sans-serif")
    color: Color | None = Field(
        None, description="As in CSS. Else red for a stamp, and grey for a watermark"
    )
    bold: bool | None = Field(None, description="Else true, but for page numbers")
    italic: bool = False
    align: Alignment = Field("center", description="Of the lines, if there are several")
    border: bool | None = Field(
        None, description="A frame around the text. A stamp has one, but for page numbers"
    )
    background: Color | None = Field(None, description="A colour behind the text")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError("give either text or file")
        return self

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        if self.x is None and (self.width or self.height):
            raise ValueError("width and height need x and y")
        if self.x is not None and (self.position or self.scale or self.offset_x or self.offset_y):
            raise ValueError("x and y take the place of position, scale and the offsets")
        return self

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.file,) if self.file else ()

    @property
    def is_page_number(self) -> bool:
        """Such a stamp looks like a footer, and not like a rubber stamp."""
        return isinstance(self, Stamp) and bool(_NUMBER.search(self.text or ""))

    @property
    def lettering(self) -> Lettering | None:
        if self.text is None:
            return None
        color = "#b3141c" if isinstance(self, Stamp) else "#808080"
        fitting = min(max(int(_LINE_POINTS / (self.font_size or 20)), 20), 100)
        return Lettering(
            self.text,
            self.font or "sans-serif",
            self.color or ("#000000" if self.is_page_number else color),
            not self.is_page_number if self.bold is None else self.bold,
            self.italic,
            self.align,
            fitting if self.x is None else _LONGEST_LINE_EMS,
        )


class Stamp(Mark):
    """Draw a mark over the pages' content."""

    op: Literal["stamp"]


class Watermark(Mark):
    """Draw a faint mark or a letterhead, which leaves the pages' content readable."""

    op: Literal["watermark"]
