"""Finds how large each picture of a PDF is drawn."""

import math
from collections.abc import Iterator

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Object, Stream

from .page_content import (
    Instruction,
    inherited,
    instructions_of,
    items,
    matrix_of,
    member,
    with_matrices,
)

Key = tuple[int, int]

_MAX_VISITS = 200_000
_MAX_DEPTH = 30


class DrawnSizes:
    """Each picture that a page draws, with its largest width and height in points.

    The sizes are infinite if the picture is also drawn in a way that is not measured.
    """

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pictures: dict[Key, tuple[Stream, float, float]] = {}
        self._instructions: dict[Key, list[Instruction]] = {}
        self._visited: set[object] = set()
        self._unmeasured: set[Key] = set()
        self._scanned: set[Key] = set()
        for page in pdf.pages:
            unit = abs(page.obj.get_float("/UserUnit", 1.0)) or 1
            resources = inherited(page.obj, "/Resources")
            self._walk(_placings(page), resources, Matrix().scaled(unit, unit), page.obj.objgen, 0)
            for annotation in items(page.obj.get("/Annots")):
                self._give_up_on(member(annotation, "/AP"))
        for key in self._unmeasured & self.pictures.keys():
            self.pictures[key] = (self.pictures[key][0], math.inf, math.inf)

    def _walk(
        self,
        instructions: list[Instruction],
        resources: Object,
        start: Matrix,
        owner: Key,
        depth: int,
    ) -> None:
        """`owner` is the page or form that the resources belong to."""
        if owner not in self._scanned:
            self._scanned.add(owner)
            for holder in _unmeasured_drawings(resources):
                self._give_up_on(holder)
        for operator, instruction, matrix in with_matrices(instructions, start):
            if not (instruction.operands and isinstance(name := instruction.operands[-1], Name)):
                continue
            drawn = member(resources, "/XObject" if operator == "Do" else "/Pattern", name)
            if not isinstance(drawn, Stream):
                continue
            if drawn.get("/Subtype") == Name.Image:
                _, width, height = self.pictures.get(drawn.objgen, (drawn, 0, 0))
                width = max(width, math.hypot(matrix.a, matrix.b))
                height = max(height, math.hypot(matrix.c, matrix.d))
                self.pictures[drawn.objgen] = (drawn, width, height)
            else:  # A pattern is placed by the matrix that the content began with.
                self._enter(drawn, resources, matrix if operator == "Do" else start, owner, depth)

    def _enter(
        self, form: Stream, resources: Object, matrix: Matrix, owner: Key, depth: int
    ) -> None:
        matrix = matrix_of(form.get("/Matrix")) @ matrix
        if "/Resources" in form:
            resources, owner = form.Resources, form.objgen
        visit = (form.objgen, owner, *(f"{part:.3g}" for part in matrix.shorthand[:4]))
        if visit in self._visited:
            return
        if depth > _MAX_DEPTH or len(self._visited) > _MAX_VISITS:
            self._give_up_on(resources)
            return
        self._visited.add(visit)
        if form.objgen not in self._instructions:
            self._instructions[form.objgen] = _placings(form)
        self._walk(self._instructions[form.objgen], resources, matrix, owner, depth + 1)

    def _give_up_on(self, start: object) -> None:
        """Note all that can be reached from there."""
        waiting = [start]
        while waiting:
            thing = waiting.pop()
            if not isinstance(thing, Dictionary | Stream) or thing.objgen in self._unmeasured:
                continue
            if thing.is_indirect:
                self._unmeasured.add(thing.objgen)
            if thing.get("/Type") != Name.Page:
                waiting += thing.values()


def _placings(drawing: pikepdf.Page | Object) -> list[Instruction]:
    return instructions_of(drawing, "q Q cm Do scn SCN")


def _unmeasured_drawings(resources: object) -> Iterator[object]:
    """Soft masks, and the glyphs of fonts that are drawings."""
    for kind, key in (("/ExtGState", "/SMask"), ("/Font", "/Resources")):
        if isinstance(listed := member(resources, kind), Dictionary):
            for each in listed.values():
                yield member(each, key)
                if member(each, "/Subtype") == Name.Type3 and member(each, key) is None:
                    yield member(resources, "/XObject")
