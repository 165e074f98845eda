"""Makes the appearance of a comment, a highlight or a shape that has none."""

import math
from collections.abc import Callable, Mapping

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Object, Rectangle, Stream

from ..page_content import box_outline, items, member, name_text, new_form, numbers, written
from .fields import inset, line_width, pen_of, text_of
from .fonts import Fonts
from .text_boxes import FONT, Style, TextBox, colour_of

_YELLOW = "1 0.9 0.2 rg"
_ARROWS = (Name.OpenArrow, Name.ClosedArrow)


def comment_appearance(
    pdf: pikepdf.Pdf, annotation: Object, rect: Rectangle, fonts: Fonts
) -> tuple[Stream, bool] | None:
    """With whether its text fits. None if it is of a kind that is not drawn. Raises `NoFont`."""
    kind, resources, fits = name_text(annotation.get("/Subtype")), Dictionary(), True
    if kind == "/FreeText":
        content, fits = _free_text(pdf, annotation, rect, fonts, resources)
    elif draw := _DRAWINGS.get(kind):
        stroke = colour_of(annotation.get("/C"), strokes=True)
        fill = colour_of(annotation.get("/IC"))
        content = f"{stroke} {fill} {pen_of(annotation)}\n{draw(annotation, rect)}"
    else:
        return None
    if (opacity := annotation.get_float("/CA", 1.0)) < 1 or kind == "/Highlight":
        blend = Name.Multiply if kind == "/Highlight" else Name.Normal
        resources.ExtGState = Dictionary(Blend=Dictionary(ca=opacity, CA=opacity, BM=blend))
        content = f"/Blend gs {content}"
    return new_form(pdf, content, rect, resources), fits


def _free_text(
    pdf: pikepdf.Pdf, annotation: Object, rect: Rectangle, fonts: Fonts, resources: Object
) -> tuple[str, bool]:
    style, text = Style.of(pdf, annotation.get("/DA")), text_of(annotation.get("/Contents"))
    font = style.font_for(text, fonts, member(pdf.Root, "/AcroForm", "/DR"))
    resources.Font = Dictionary({FONT: font.resource})
    edge, content = line_width(annotation), ""
    outline = box_outline(inset(rect, edge / 2, edge / 2), 0)
    if fill := colour_of(annotation.get("/C")):
        content += f"{fill} {outline} f\n"
    if edge:
        content += f"{style.colour.upper()} {pen_of(annotation)} {outline} S\n"
    alignment = min(max(annotation.get_int("/Q", 0), 0), 2) / 2
    drawn, fits = TextBox(inset(rect, edge + 1, edge + 1), font, style, alignment).paragraphs(text)
    return content + drawn, fits


def _path(values: list[float]) -> str:
    points = zip(values[::2], values[1::2], strict=False)
    return " ".join(f"{written(*point)} {'l' if at else 'm'}" for at, point in enumerate(points))


def _paint(annotation: Object) -> str:
    """An empty colour stands for transparent."""
    colour = annotation.get("/C")
    strokes = line_width(annotation) and (colour is None or numbers(colour))
    if numbers(annotation.get("/IC")):
        return "B" if strokes else "f"
    return "S" if strokes else "n"


def _marked_runs(annotation: Object, rect: Rectangle) -> list[str]:
    """For each run of marked text, the instruction that makes it the unit square."""
    whole = [rect.llx, rect.ury, rect.urx, rect.ury, rect.llx, rect.lly, rect.urx, rect.lly]
    values, runs = numbers(annotation.get("/QuadPoints")) or whole, []
    for start in range(0, len(values) - 7, 8):
        a, b, c, d = (complex(*values[at : at + 2]) for at in range(start, start + 8, 2))
        # Most programs give the upper corners first, but the standard goes round from below.
        origin, top = (c, a) if ((d - c) * (b - a).conjugate()).real > 0 else (a, d)
        along, up = b - a, top - origin
        runs.append(
            f"{written(along.real, along.imag, up.real, up.imag, origin.real, origin.imag)} cm"
        )
    return runs


def _marking(shape: str) -> Callable[[Object, Rectangle], str]:
    def draw(annotation: Object, rect: Rectangle) -> str:
        usual = _YELLOW if annotation.Subtype == Name.Highlight else "0 g"
        runs = (f"q {run} {shape} f Q\n" for run in _marked_runs(annotation, rect))
        return f"{colour_of(annotation.get('/C')) or usual} {''.join(runs)}"

    return draw


def _shape(annotation: Object, rect: Rectangle) -> str:
    half, radius = line_width(annotation) / 2, math.inf if annotation.Subtype == Name.Circle else 0
    return f"{box_outline(inset(rect, half, half), radius)} {_paint(annotation)}"


def _line(annotation: Object, rect: Rectangle) -> str:
    values = numbers(annotation.get("/L") or annotation.get("/Vertices"))
    if len(values) < 4:
        return ""
    content = f"{_path(values)} S\n"
    ends = ((values[:2], values[2:4]), (values[-2:], values[-4:-2]))
    for ending, (tip, before) in zip(items(annotation.get("/LE")), ends, strict=False):
        if ending in _ARROWS:
            angle = math.degrees(math.atan2(before[1] - tip[1], before[0] - tip[0]))
            turn, size = Matrix().translated(*tip).rotated(angle), 3 * line_width(annotation) + 3
            head = _path([size, size / 2, 0, 0, size, -size / 2])
            paint = "S" if ending == Name.OpenArrow else f"h {_paint(annotation)}"
            content += f"q {written(*turn.shorthand)} cm {head} {paint} Q\n"
    return content


def _polygon(annotation: Object, rect: Rectangle) -> str:
    path = _path(numbers(annotation.get("/Vertices")))
    return path and f"{path} h {_paint(annotation)}"


def _ink(annotation: Object, rect: Rectangle) -> str:
    strokes = (_path(numbers(stroke)) for stroke in items(annotation.get("/InkList")))
    return "1 J 1 j " + "".join(f"{stroke} S\n" for stroke in strokes if stroke)


def _note(annotation: Object, rect: Rectangle) -> str:
    side = min(rect.width, rect.height, 20)
    where = f"{written(side, 0, 0, side, rect.llx, rect.ury - side)} cm"
    sheet = box_outline(Rectangle(0.05, 0.05, 0.95, 0.95), 0.15)
    lines = " ".join(_path([0.25, y, 0.75, y]) for y in (0.3, 0.5, 0.7))
    return f"{where} {colour_of(annotation.get('/C')) or _YELLOW} 0 G 0.05 w {sheet} B {lines} S"


_UNDERLINE = _marking("0 0.04 1 0.07 re")
_DRAWINGS: Mapping[str, Callable[[Object, Rectangle], str]] = {
    "/Highlight": _marking("0 0 1 1 re"),
    "/Underline": _UNDERLINE,
    "/Squiggly": _UNDERLINE,
    "/StrikeOut": _marking("0 0.42 1 0.07 re"),
    "/Square": _shape,
    "/Circle": _shape,
    "/Line": _line,
    "/PolyLine": _line,
    "/Polygon": _polygon,
    "/Ink": _ink,
    "/Text": _note,
}
