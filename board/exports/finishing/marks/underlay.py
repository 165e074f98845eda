"""Draws between a page's background and its content, which needs no transparency."""

from collections.abc import Iterator, Sequence

import pikepdf
from pikepdf import Array, Matrix, Name, Rectangle

from ..page_content import (
    Instruction,
    balanced,
    bare,
    inherited,
    instructions_of,
    matrix_of,
    member,
    numbers,
    rectangle,
    with_matrices,
)
from .placement import shared_area

_FILLS = {"f", "F", "f*", "B", "B*", "b", "b*"}
_PATHS = {"m", "l", "c", "v", "y", "re"}
_OTHER_PAINTS = {"S", "s", "Tj", "TJ", "'", '"', "Do", "sh", "INLINE IMAGE"}
_TAGS = {"BMC", "BDC", "EMC"}
_BACKGROUND_SHARE = 0.2  # Of the page, for a fill that comes before all content.
_MOST_HIDDEN = 0.25  # Of the mark.
_MAX_DEPTH = 4


def draw_under(
    pdf: pikepdf.Pdf, page: pikepdf.Page, paper: Rectangle, area: Rectangle, content: str
) -> bool:
    """False, with nothing drawn, if too much of the `area` would be hidden, as by a scan."""
    instructions = balanced(instructions_of(page))
    resources = inherited(page.obj, "/Resources")
    backgrounds: set[int] = set()
    hidden, has_begun = 0.0, False
    for index, operator, box in _paints(instructions, resources, Matrix()):
        is_large = box and shared_area(box, paper) > _BACKGROUND_SHARE * paper.width * paper.height
        has_begun |= not (operator in _FILLS and is_large)
        if not has_begun:
            backgrounds.add(index)
        elif box and (hidden := hidden + shared_area(box, area)) > _MOST_HIDDEN * _size(area):
            return False
    first = instructions[: max(backgrounds, default=-1) + 1]
    below = balanced(each for each in first if str(each.operator) not in _TAGS)
    above = [bare("n") if at in backgrounds else each for at, each in enumerate(instructions)]
    parts = [b"/Artifact BMC q", pikepdf.unparse_content_stream(below), b"Q EMC"] * bool(below)
    parts += [content.encode(), pikepdf.unparse_content_stream(above)]
    page.obj.Contents = pdf.make_stream(b"\n".join(parts))
    return True


def _size(box: Rectangle) -> float:
    return box.width * box.height


def _paints(
    instructions: Sequence[Instruction], resources: object, start: Matrix, depth: int = 0
) -> Iterator[tuple[int, str, Rectangle | None]]:
    """Each that paints: its index, its operator and what it may hide, which for text is None."""
    points: list[float] = []
    for index, (operator, instruction, matrix) in enumerate(with_matrices(instructions, start)):
        if operator in _PATHS:
            values = numbers(Array(instruction.operands))
            if operator == "re" and len(values) == 4:
                values[2:] = values[0] + values[2], values[1] + values[3]
            points += values
            continue
        if operator in _FILLS and len(points) > 1:
            across, up = points[::2], points[1::2]
            box = Rectangle(min(across), min(up), max(across), max(up))
            yield index, operator, matrix.transform(box)
        elif operator == "Do" and instruction.operands:
            drawn = member(resources, "/XObject", instruction.operands[0])
            yield from (
                (index, operator, box) for box in _hidden_by(drawn, resources, matrix, depth)
            )
        elif operator == "INLINE IMAGE":
            yield index, operator, matrix.transform(Rectangle(0, 0, 1, 1))
        elif operator == "sh":  # It fills all that is not clipped.
            yield index, operator, Rectangle(-1e6, -1e6, 1e6, 1e6)
        elif operator in _OTHER_PAINTS:
            yield index, operator, None
        if operator in _FILLS or operator in ("S", "s", "n"):
            points = []


def _hidden_by(
    drawn: pikepdf.Object | None, resources: object, matrix: Matrix, depth: int
) -> Iterator[Rectangle | None]:
    yield None
    if not isinstance(drawn, pikepdf.Stream) or drawn.get("/ImageMask"):
        return
    if drawn.get("/Subtype") != Name.Form:
        yield matrix.transform(Rectangle(0, 0, 1, 1))
        return
    matrix = matrix_of(drawn.get("/Matrix")) @ matrix
    if depth < _MAX_DEPTH:
        inner = _paints(
            instructions_of(drawn), drawn.get("/Resources", resources), matrix, depth + 1
        )
        yield from (box for _, _, box in inner)
    elif box := rectangle(drawn.get("/BBox")):
        yield matrix.transform(box)
