"""Reading what a page draws, and drawing more on it."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name, Object, Rectangle, Stream

Instruction = pikepdf.ContentStreamInstruction | pikepdf.ContentStreamInlineImage

_MAX_ANCESTORS = 100
_CLOSERS = {"q": "Q", "BT": "ET", "BMC": "EMC", "BDC": "EMC"}


def inherited(node: Object, key: str) -> Any:
    """A member of a page or a field, or of the nearest of its parents that has it."""
    for _ in range(_MAX_ANCESTORS):
        if (value := node.get(key)) is not None:
            return value
        if not isinstance(parent := node.get("/Parent"), Dictionary):
            break
        node = parent
    return None


def member(holder: object, *keys: Any) -> Any:
    """The value at that path of dictionaries, or None."""
    for key in keys:
        holder = holder.get(key) if isinstance(holder, Dictionary | Stream) else None
    return holder


def name_text(name: object) -> str:
    """With its slash, or empty for anything but a name. Its bytes need not be UTF-8."""
    return bytes(name).decode(errors="replace") if isinstance(name, Name) else ""


def items(array: object) -> list[Any]:
    """Empty if it is no array."""
    return list(array.as_list()) if isinstance(array, Array) else []


def listed(value: object) -> list[Any]:
    """The items of a member that may be an array, a single value or missing."""
    return items(value) if isinstance(value, Array) or value is None else [value]


def numbers(array: object) -> list[float]:
    return [number for each in items(array) if (number := pikepdf.as_float(each)) is not None]


def rectangle(array: object) -> Rectangle | None:
    """A PDF may give any two opposite corners."""
    if len(sides := numbers(array)) != 4:
        return None
    return Rectangle(min(sides[::2]), min(sides[1::2]), max(sides[::2]), max(sides[1::2]))


def matrix_of(array: object) -> Matrix:
    return Matrix(*values) if len(values := numbers(array)) == 6 else Matrix()


def written(*values: float) -> str:
    """Numbers as operands, which may have no exponent."""
    return " ".join(f"{value:.6f}".rstrip("0").rstrip(".") for value in values)


def placed(name: str, matrix: Matrix) -> str:
    return f"q {written(*matrix.shorthand)} cm {name} Do Q\n"


def new_form(
    pdf: pikepdf.Pdf, content: str | bytes, box: Rectangle, resources: Mapping[str, Any] | Object
) -> Stream:
    data = content.encode() if isinstance(content, str) else content
    return pdf.make_stream(
        data, Type=Name.XObject, Subtype=Name.Form, BBox=box.as_array(), Resources=resources
    )


def add_resource(page: pikepdf.Page, kind: str, resource: Object) -> str:
    """Its name on the page. Other pages may share the resources, so no name is ever replaced."""
    if not isinstance(resources := inherited(page.obj, "/Resources"), Dictionary):
        page.obj.Resources = Dictionary()
        resources = page.obj.Resources
    if not isinstance(resources.get(kind), Dictionary):
        resources[kind] = Dictionary()
    for attempt in itertools.count():
        taken = resources[kind].get(name := f"/Ty{resource.objgen[0]}_{attempt}")
        if taken is None or (isinstance(taken, Object) and taken.objgen == resource.objgen):
            break
    resources[kind][name] = resource
    return name


def instructions_of(drawing: pikepdf.Page | Object, operators: str = "") -> list[Instruction]:
    """Only those with these operators, if any are given."""
    if isinstance(drawing, pikepdf.Page) and "/Contents" not in drawing.obj:
        return []
    return pikepdf.parse_content_stream(drawing, operators)


def with_matrices(
    instructions: Iterable[Instruction], matrix: Matrix
) -> Iterator[tuple[str, Instruction, Matrix]]:
    """Each instruction with its operator, and the matrix that is in force there."""
    saved = []
    for instruction in instructions:
        operator = str(instruction.operator)
        if operator == "q":
            saved.append(matrix)
        elif operator == "Q" and saved:
            matrix = saved.pop()
        elif operator == "cm":
            matrix = matrix_of(Array(instruction.operands)) @ matrix
        yield operator, instruction, matrix


def balanced(instructions: Iterable[Instruction]) -> list[Instruction]:
    """They draw the same, but close all that they open, and nothing else."""
    kept, awaited = [], list[str]()
    for instruction in instructions:
        operator = str(instruction.operator)
        if operator in _CLOSERS:
            awaited.append(_CLOSERS[operator])
        elif operator in _CLOSERS.values():
            last = next((at for at in reversed(range(len(awaited))) if awaited[at] == operator), -1)
            if last < 0:
                continue
            del awaited[last]
        kept.append(instruction)
    return kept + [bare(operator) for operator in reversed(awaited)]


def bare(operator: str) -> Instruction:
    return pikepdf.ContentStreamInstruction([], pikepdf.Operator(operator))


def draw_over(pdf: pikepdf.Pdf, page: pikepdf.Page, content: str) -> None:
    """Draw in the page's own coordinates, whatever state its content leaves behind."""
    brackets = instructions_of(page, " ".join({*_CLOSERS, *_CLOSERS.values()}))
    if [each.operator for each in balanced(brackets)] != [each.operator for each in brackets]:
        streams = [pdf.make_stream(pikepdf.unparse_content_stream(balanced(instructions_of(page))))]
    elif isinstance(contents := page.obj.get("/Contents"), Stream):
        streams = [contents]
    else:
        streams = items(contents)
    # The array is a new one, since pages may share theirs.
    last = pdf.make_stream(f"\nQ\n{content}".encode())
    page.obj.Contents = Array([pdf.make_stream(b"q\n"), *streams, last])


def box_outline(box: Rectangle, radius: float) -> str:
    """The path of a box with round corners. With a large radius, it is an ellipse."""
    left, bottom, right, top = box.llx, box.lly, box.urx, box.ury
    across, up = min(radius, box.width / 2), min(radius, box.height / 2)
    x, y = across * 0.4477, up * 0.4477  # From a corner to the control points of a quarter circle.
    corners = (
        (right - across, bottom, right - x, bottom, right, bottom + y, right, bottom + up),
        (right, top - up, right, top - y, right - x, top, right - across, top),
        (left + across, top, left + x, top, left, top - y, left, top - up),
        (left, bottom + up, left, bottom + y, left + x, bottom, left + across, bottom),
    )
    sides = (f"{written(*corner[:2])} l {written(*corner[2:])} c" for corner in corners)
    return f"{written(left + across, bottom)} m {' '.join(sides)} h"


def grown(box: Rectangle, by: float) -> Rectangle:
    return Rectangle(box.llx - by, box.lly - by, box.urx + by, box.ury + by)
