"""Where on a page a mark goes, and how large it is."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import pikepdf
from pikepdf import Matrix, Rectangle

from ...steps.marks import PRINTED_SIZE, Mark, Position, Watermark
from ..page_content import inherited, rectangle

_LETTER = (0, 0, 612, 792)  # What viewers take for a page that gives no size.


@dataclass(frozen=True)
class Drawing:
    """A form that draws a mark from the origin to this width and height."""

    kind: Literal["text", "picture", "page"]
    form: pikepdf.Stream
    width: float
    height: float

    @property
    def box(self) -> Rectangle:
        return Rectangle(0, 0, self.width, self.height)


@dataclass(frozen=True)
class View:
    """A page as a viewer shows it: upright, cropped, and measured in points."""

    width: float
    height: float
    to_page: Matrix

    @classmethod
    def of(cls, page: pikepdf.Page) -> Self:
        box = rectangle(inherited(page.obj, "/MediaBox"))
        if box is None or not (box.width and box.height):
            box = Rectangle(*_LETTER)
        if (crop := rectangle(inherited(page.obj, "/CropBox"))) and shared_area(box, crop):
            box &= crop
        unit = abs(page.obj.get_float("/UserUnit", 1.0)) or 1
        quarters = int(pikepdf.as_float(inherited(page.obj, "/Rotate"), 0)) // 90
        turn = Matrix().scaled(unit, unit).rotated(-90 * quarters)
        shown = turn.transform(box)
        to_view = turn @ Matrix().translated(-shown.llx, -shown.lly)
        return cls(shown.width, shown.height, to_view.inverse())

    @property
    def box(self) -> Rectangle:
        return Rectangle(0, 0, self.width, self.height)


def shared_area(one: Rectangle, other: Rectangle) -> float:
    across = min(one.urx, other.urx) - max(one.llx, other.llx)
    up = min(one.ury, other.ury) - max(one.lly, other.lly)
    return max(across, 0) * max(up, 0)


def place(step: Mark, drawing: Drawing, view: View) -> Matrix:
    """From the drawing's coordinates to the view's."""
    turn = Matrix().rotated(_degrees(step, view))
    if step.x is not None and step.y is not None:
        return _stretch(step, drawing) @ turn @ Matrix().translated(step.x, step.y)
    position = _position(step, drawing)
    turned = turn.transform(drawing.box)
    factor = _factor(step, drawing, view, turned)
    x = _start(view.width - turned.width * factor, step.margin, position, "left", "right")
    y = _start(view.height - turned.height * factor, step.margin, position, "bottom", "top")
    to_origin = Matrix().translated(-turned.llx, -turned.lly)
    return turn @ to_origin @ Matrix(factor, 0, 0, factor, x + step.offset_x, y + step.offset_y)


def _stretch(step: Mark, drawing: Drawing) -> Matrix:
    """For a mark at `x` and `y`. One of width and height alone keeps its proportions."""
    own = (step.font_size or 20) / PRINTED_SIZE if drawing.kind == "text" else step.zoom or 1
    across, up = (step.width or 0) / drawing.width, (step.height or 0) / drawing.height
    return Matrix().scaled(across or up or own, up or across or own)


def _position(step: Mark, drawing: Drawing) -> Position:
    if step.position:
        return step.position
    if isinstance(step, Watermark) or drawing.kind == "page":
        return "center"
    return "bottom" if step.is_page_number else "top-right"


def _rotation(step: Mark) -> float | str:
    if step.rotation is not None:
        return step.rotation
    is_across = isinstance(step, Watermark) and step.text and step.position in (None, "center")
    return "diagonal" if is_across else 0


def is_slanted(step: Mark) -> bool:
    return isinstance(rotation := _rotation(step), str) or rotation % 90 != 0


def _degrees(step: Mark, view: View) -> float:
    if not isinstance(rotation := _rotation(step), str):
        return rotation
    diagonal = math.degrees(math.atan2(view.height, view.width))
    return diagonal if rotation == "diagonal" else -diagonal


def _factor(step: Mark, drawing: Drawing, view: View, turned: Rectangle) -> float:
    """How many times its own size the mark is drawn. It is never larger than the page."""
    filling = min(view.width / turned.width, view.height / turned.height)
    is_watermark = isinstance(step, Watermark)
    if drawing.kind != "text":
        if step.zoom or step.scale:
            return min(step.zoom or math.inf, filling * (step.scale or 1))
        if drawing.kind == "page":
            # Programs round the same paper differently.
            return 1 if filling > 0.995 else filling
        return filling * (0.6 if is_watermark else 0.2)
    edges = 2 * min(step.margin, view.width / 4, view.height / 4)
    most = min((view.width - edges) / turned.width, (view.height - edges) / turned.height)
    if step.scale:
        most = min(most, filling * step.scale)
    if step.font_size:
        return min(most, step.font_size / PRINTED_SIZE)
    if step.scale:
        return most
    if is_watermark:
        return min(most, filling * 0.8)
    return min(most, (10 if step.is_page_number else 20) / PRINTED_SIZE)


def _start(spare: float, margin: float, position: Position, low: str, high: str) -> float:
    margin = min(margin, spare / 2)
    if low in position:
        return margin
    return spare - margin if high in position else spare / 2
