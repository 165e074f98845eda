"""What is known of a page once its content has been read."""

import pikepdf
from pikepdf import Object, Rectangle

from ..page_content import listed
from ..tag_tree import Mark, Whole
from .drawings import Drawing, Stretch
from .forms import Forms
from .geometry import numbers
from .glyphs import Glyphs

_LEAST_TEXT_AREA = 0.3  # Of the page.


class Reading:
    """What the pages of one PDF share."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf, self.forms = pdf, Forms()
        self.fonts: dict[object, Glyphs] = {}
        self.as_artifacts: dict[tuple[int, int], Drawing] = {}
        self.changed_in_place: set[tuple[int, int]] = set()

    def glyphs(self, font: Object) -> Glyphs:
        key = font.objgen if font.is_indirect else font.unparse()
        if key not in self.fonts:
            self.fonts[key] = Glyphs(font)
        return self.fonts[key]


class PageContent:
    """`leaves` are what the tags say that the page has."""

    def __init__(
        self, reading: Reading, page: pikepdf.Page, index: int, leaves: list[Mark | Whole]
    ) -> None:
        self.reading, self.index = reading, index
        self.stretches: list[Stretch] = []  # In the order of drawing.
        self.drawings: list[Drawing] = []  # A form comes before the drawing that uses it.
        self.has_outside_content = False
        # Around the outermost clips that are smaller than the page.
        self.text_area: Rectangle | None = None
        self.has_unclipped_marks = False
        box = Rectangle(*numbers(listed(page.mediabox), 4))
        self.area = box.width * box.height
        self.marks: dict[tuple[int, int], dict[int, Mark]] = {}  # By their holder and number.
        for leaf in leaves:
            if isinstance(leaf, Mark):
                holder = page.obj if leaf.form is None else leaf.form
                self.marks.setdefault(holder.objgen, {}).setdefault(leaf.number, leaf)
        self.found: set[Mark] = set()
        self.wholes = {leaf.obj.objgen: leaf for leaf in leaves if isinstance(leaf, Whole)}
        self.drawn_wholes: list[tuple[Whole, Stretch]] = []

    def is_in_margin(self, stretch: Stretch) -> bool:
        """A browser clips the document to the area within the margins, and the header is beyond."""
        area, place = self.text_area, stretch.place
        if not (area and place) or self.has_unclipped_marks:
            return False
        is_inside = area.llx <= place.x <= area.urx and area.lly <= place.y <= area.ury
        return not is_inside and area.width * area.height >= _LEAST_TEXT_AREA * self.area

    def store(self) -> None:
        for drawing in self.drawings:
            drawing.store()
