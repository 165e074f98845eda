"""Gives empty figures their pictures back.

LibreOffice 7.4 tags a text's picture as a figure, with its place and its description, and then
draws it as decoration. A screen reader would never hear of it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Object, Rectangle

from ..page_content import grown, matrix_of, member, rectangle, with_matrices
from ..tag_tree import Element, Mark
from .drawings import opening
from .elements import Attributes
from .forms import used
from .geometry import numbers, union

_SLACK = 2  # In points.
_POINTS = {"m": 2, "l": 2, "v": 4, "y": 4, "c": 6, "re": 4}
_PAINTS = frozenset(("S", "s", "f", "F", "f*", "B", "B*", "b", "b*"))
_UNIT = Rectangle(0, 0, 1, 1)


def fill_empty_figures(pdf: pikepdf.Pdf, top: Element, attributes: Attributes) -> None:
    """A figure gets the decoration that lies wholly within its box."""
    empty = defaultdict[tuple[int, int], list[tuple[Element, Rectangle]]](list)
    for each in top.elements():
        if each.role in ("Figure", "Formula") and not each.kids:
            box = rectangle(attributes.of(each, "/Layout").get("/BBox"))
            holder = each.obj.get("/Pg")
            if box and isinstance(holder, Dictionary):
                empty[holder.objgen].append((each, grown(box, _SLACK)))
    if not empty:
        return
    free = 1 + max((leaf.number for leaf in top.leaves() if isinstance(leaf, Mark)), default=0)
    for index, page in enumerate(pdf.pages):
        if not (figures := empty.get(page.obj.objgen)):
            continue
        instructions, number = list[Any](pikepdf.parse_content_stream(page)), free
        for start, area in list(_decorations(instructions, member(page.obj, "/Resources"))):
            if around := [(figure, box) for figure, box in figures if area <= box]:
                figure, _ = min(around, key=lambda it: it[1].width * it[1].height)
                instructions[start] = opening(Name.Figure, Dictionary(MCID=number))
                figure.add([Mark(index, number)])
                number += 1
        page.obj.Contents = pdf.make_stream(pikepdf.unparse_content_stream(instructions))


def _decorations(instructions: Sequence[Any], resources: Object) -> Iterator[tuple[int, Rectangle]]:
    """Where each outermost artifact begins, and the area of its pictures and shapes."""
    depth, start = 0, None
    area: Rectangle | None = None
    path: Rectangle | None = None
    for index, (operator, instruction, matrix) in enumerate(with_matrices(instructions, Matrix())):
        operands = instruction.operands
        if operator in ("BMC", "BDC"):
            if depth == 0 and [*operands] == [Name.Artifact]:
                start, area = index, None
            depth += 1
        elif operator == "EMC" and (depth := max(depth - 1, 0)) == 0:
            if start is not None and area is not None:
                yield start, area
            start = None
        elif operator == "Do":
            drawn = used(resources, "/XObject", instruction)
            own = matrix_of(drawn.get("/Matrix")) @ matrix
            area = union(area, own.transform(rectangle(drawn.get("/BBox")) or _UNIT))
        elif operator in _POINTS:
            x, y, *rest = numbers([*operands], _POINTS[operator])
            width, height = rest if operator == "re" else (0, 0)
            path = union(path, matrix.transform(Rectangle(x, y, x + width, y + height)))
        elif operator in _PAINTS or operator == "n":
            if path is not None and operator != "n":  # That one only ends a clip.
                area = union(area, path)
            path = None
