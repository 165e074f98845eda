"""The instructions of a page or a form, and the marks that are put among them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Name, Object, Operator

from ..tag_holders import copy_of_form, own_drawings
from ..tag_tree import Mark
from .geometry import Place

END = ContentStreamInstruction([], Operator("EMC"))
ARTIFACT = ContentStreamInstruction([Name.Artifact], Operator("BMC"))


def opening(tag: Object, properties: Object) -> ContentStreamInstruction:
    return ContentStreamInstruction([tag, properties], Operator("BDC"))


@dataclass(eq=False)
class Drawing:
    """One use of a page's or a form's content. Changing it leaves the form's other uses alone."""

    pdf: pikepdf.Pdf
    holder: Object
    resources: Object
    instructions: list[Any]
    # The drawing that uses this form, and the index of that instruction, while the form is shared.
    user: "tuple[Drawing, int] | None" = None
    is_copy: bool = False
    next_number: int = 0
    replaced: dict[int, list[Any]] = field(default_factory=dict)
    before: dict[int, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def own_holder(self) -> Object:
        if self.user:
            (user, index), self.user = self.user, None
            self.holder, self.is_copy = copy_of_form(self.pdf, self.holder), True
            user.draw_instead(index, self.holder)
        return self.holder

    def draw_instead(self, index: int, form: Object) -> None:
        holder = self.own_holder()
        if "/Resources" not in holder:  # An old form may use those of its page.
            holder.Resources = self.resources
        own_drawings(holder)[name := Name(f"/Tagged{form.objgen[0]}")] = form
        self.replaced[index] = [ContentStreamInstruction([name], Operator("Do"))]

    def store(self) -> None:
        """The forms that it uses must be stored first."""
        if not (self.replaced or self.before or self.is_copy):
            return
        written, start = list[Any](), 0
        for index in sorted({*self.replaced, *self.before}):
            written += self.instructions[start:index]
            written += self.before.get(index, ())
            written += self.replaced.get(index, self.instructions[index : index + 1])
            start = index + 1
        content = pikepdf.unparse_content_stream(written + self.instructions[start:])
        if isinstance(holder := self.own_holder(), pikepdf.Stream):
            holder.write(content)
        else:
            holder.Contents = self.pdf.make_stream(content)


@dataclass(eq=False, slots=True)
class Stretch:
    """Instructions that belong together: a mark's, or else a line of text, shapes or a picture."""

    drawing: Drawing
    page: int
    first: int
    last: int
    mark: Mark | None = None
    texts: list[str] = field(default_factory=list)
    place: Place | None = None  # Where its text begins.
    baseline: float | None = None  # Of its last glyph.
    has_picture: bool = False
    curves: int = 0  # Of the shape that has the most.
    holds_marks: bool = False

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def tag(self, role: str) -> Mark:
        """Give it a number, by which an element can hold it."""
        drawing, number = self.drawing, self.drawing.next_number
        drawing.next_number += 1
        self._enclose(opening(Name(f"/{role}"), Dictionary(MCID=number)))
        holder = drawing.own_holder()
        self.mark = Mark(self.page, number, holder if isinstance(holder, pikepdf.Stream) else None)
        return self.mark

    def make_artifact(self, *, is_pagination: bool = False) -> None:
        """An artifact is what a screen reader leaves out."""
        if self.mark:
            self.drawing.replaced[self.first], self.mark = [ARTIFACT], None
        elif is_pagination:
            self._enclose(opening(Name.Artifact, Dictionary(Type=Name.Pagination)))
        else:
            self._enclose(ARTIFACT)

    def _enclose(self, start: ContentStreamInstruction) -> None:
        self.drawing.before[self.first].append(start)
        self.drawing.before[self.last + 1].insert(0, END)
