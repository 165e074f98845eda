"""Goes through all that a page draws, and divides it into stretches, tagged or not.

Marks that contradict the tags are mended on the way: those that no element holds, tagged content
inside an artifact, and artifacts inside tagged content.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Object, Rectangle, Stream

from ..page_content import listed
from ..tag_holders import is_form, member
from ..tag_tree import text_in
from .drawings import END, Drawing, Stretch, opening
from .elements import is_described
from .forms import SHOWS_TEXT, resources_of, used
from .geometry import IDENTITY, MOVES, Cursor, State, numbers, union
from .glyphs import Glyphs
from .languages import is_language
from .reading import PageContent

_PAINTS = ("S", "s", "f", "F", "f*", "B", "B*", "b", "b*", "sh")
_WORD_GAP = -200  # In thousandths of the font's size.
_RULE_PIXELS = 2  # Some programs draw a line as a picture that is this thin.


def read_page(page: pikepdf.Page, content: PageContent) -> None:
    instructions = list(pikepdf.parse_content_stream(page))
    drawing = Drawing(content.reading.pdf, page.obj, member(page.obj, "/Resources"), instructions)
    _Reader(content, drawing, State(), _Inside()).read()
    for annotation in listed(page.obj.get("/Annots")):
        if isinstance(annotation, Dictionary):
            shown = member(annotation, "/AP", "/N")
            for form in [shown] if isinstance(shown, Stream) else shown.values():
                _read_aside(content, form, Dictionary())


def _read_aside(page: PageContent, form: object, resources: Object) -> None:
    """A mask, a pattern or an annotation's look is no content, but its fonts count."""
    if isinstance(form, Stream) and form.objgen not in (reading := page.reading).as_artifacts:
        instructions = reading.forms.read(form, resources).instructions
        drawing = Drawing(reading.pdf, form, resources_of(form, resources), instructions)
        reading.as_artifacts[form.objgen] = drawing
        _Reader(page, drawing, State(), _Inside(is_artifact=True)).read()


@dataclass(frozen=True, slots=True)
class _Inside:
    """What the marks that are open say of the content."""

    stretch: Stretch | None = None
    is_artifact: bool = False
    meaning: str | None = None  # The text that stands for the glyphs.
    forms: tuple[tuple[int, int], ...] = ()


class _Reader:
    def __init__(self, page: PageContent, drawing: Drawing, state: State, inside: _Inside) -> None:
        self._page, self._drawing, self._inside = page, drawing, inside
        self._cursor, self._is_shared = Cursor(state), drawing.user is not None
        self._marks = page.marks.get(drawing.holder.objgen, {})
        self._outsides: list[_Inside] = []
        self._untagged: Stretch | None = None  # The one that the next instruction may join.
        self._path_start: int | None = None
        self._curves = 0

    def read(self) -> None:
        drawing, handlers = self._drawing, self._HANDLERS
        drawing.next_number = max(self._marks, default=-1) + 1
        for index, instruction in enumerate(drawing.instructions):
            if move := MOVES.get(operator := str(instruction.operator)):
                move(self._cursor, instruction.operands)
            if handler := handlers.get(operator):
                handler(self, index, instruction)
        if self._outsides:
            drawing.before[len(drawing.instructions)] += [END] * len(self._outsides)
        self._page.drawings.append(drawing)

    def _stretch(self, first: int, last: int, *, joins: bool) -> Stretch:
        """The stretch that these instructions belong to. It is a new one if no mark is open."""
        if stretch := self._inside.stretch:
            if stretch.mark is None and stretch.drawing is self._drawing:
                stretch.last = last
            return stretch
        if not (joins and self._untagged):
            self._untagged = Stretch(self._drawing, self._page.index, first, last)
            self._page.stretches.append(self._untagged)
        self._untagged.last = last
        return self._untagged

    def _end_untagged(self, index: int, instruction: Any) -> None:
        self._untagged = None

    def _set_graphics(self, index: int, instruction: Any) -> None:
        settings = used(self._drawing.resources, "/ExtGState", instruction)
        if "/SMask" in settings:
            _read_aside(self._page, member(settings, "/SMask").get("/G"), self._drawing.resources)
        if len(font := listed(settings.get("/Font"))) == 2 and isinstance(font[0], Dictionary):
            self._cursor.state.font = self._page.reading.glyphs(font[0])
            [self._cursor.state.font_size] = numbers(font[1:], 1)

    def _set_colour(self, index: int, instruction: Any) -> None:
        resources = self._drawing.resources
        _read_aside(self._page, used(resources, "/Pattern", instruction, -1), resources)

    def _add_line(self, index: int, instruction: Any) -> None:
        if self._path_start is None:
            self._path_start, self._curves = index, 0

    def _add_curve(self, index: int, instruction: Any) -> None:
        self._curves += 1

    def _paint(self, index: int, instruction: Any) -> None:
        first, self._path_start = index if self._path_start is None else self._path_start, None
        if not self._inside.is_artifact:
            last = self._untagged
            joins = bool(last and not last.texts and not last.has_picture)
            stretch = self._stretch(first, index, joins=joins)
            stretch.curves, self._curves = max(stretch.curves, self._curves), 0

    def _clip(self, index: int, instruction: Any) -> None:
        page, state, start, self._path_start = (
            self._page,
            self._cursor.state,
            self._path_start,
            None,
        )
        if start is None or state.is_clipped or self._inside.forms or self._inside.is_artifact:
            return
        if str((outline := self._drawing.instructions[start]).operator) == "re":
            x, y, width, height = numbers(outline.operands, 4)
            area = state.matrix.transform(Rectangle(x, y, x + width, y + height))
            if area.width * area.height < 0.98 * page.area:
                page.text_area, state.is_clipped = union(page.text_area, area), True

    def _set_font(self, index: int, instruction: Any) -> None:
        font = used(self._drawing.resources, "/Font", instruction)
        self._cursor.state.font = self._page.reading.glyphs(font)
        [self._cursor.state.font_size] = numbers(list(instruction.operands)[1:], 1)

    def _show(self, index: int, instruction: Any) -> None:
        inside, font = self._inside, self._cursor.state.font
        text = self._text(instruction.operands, font or self._page.reading.glyphs(Dictionary()))
        if inside.is_artifact:
            return
        if not ((stretch := inside.stretch) and stretch.mark and stretch.place):
            place, last = self._cursor.place, self._untagged
            joins = bool(last and last.place and last.place.shares_line(place))
            stretch = self._stretch(index, index, joins=joins)
            stretch.place = stretch.place or place
        if inside.meaning is None:
            # No space is drawn where a line was broken.
            earlier, stretch.baseline = stretch.baseline, self._cursor.baseline
            step = 0 if earlier is None else abs(stretch.baseline - earlier)
            stretch.texts.append(f" {text}" if step > 0.8 * self._cursor.state.font_size else text)

    def _text(self, operands: Any, font: Glyphs) -> str:
        text, inside = "", self._inside
        for part in listed(operands[-1]) if len(operands) else ():
            if not isinstance(part, pikepdf.String):
                text += " " * (numbers([part], 1)[0] < _WORD_GAP)
                continue
            read, is_known = font.read(shown := bytes(part))
            text += read
            if is_known:
                continue
            mark = inside.stretch and inside.stretch.mark
            if inside.is_artifact or inside.meaning is not None or (mark and is_described(mark)):
                font.complete(shown, inside.meaning or "")
            else:
                font.unreadable_on.add(self._page.index)
        return text

    def _open(self, index: int, instruction: Any) -> None:
        operands, inside, page = list(instruction.operands), self._inside, self._page
        self._outsides.append(inside)
        tag = operands[0] if operands and isinstance(operands[0], Name) else Name.Span
        properties = operands[-1] if operands else None
        if not isinstance(properties, Dictionary):
            properties = used(self._drawing.resources, "/Properties", instruction, 1)
        number, unwanted = properties.get("/MCID"), set[str]()
        mark = self._marks.get(number) if isinstance(number, int) else None
        if "/Lang" in properties and not is_language(text_in(properties, "/Lang")):
            unwanted.add("/Lang")
        if mark and mark not in page.found and not inside.is_artifact and tag != "/Artifact":
            page.found.add(mark)
            if self._is_shared:
                mark.form = self._drawing.own_holder()
            page.has_unclipped_marks |= not self._cursor.state.is_clipped
            page.stretches.append(stretch := Stretch(self._drawing, page.index, index, index, mark))
            if inside.stretch:
                inside.stretch.holds_marks = True
            self._inside = _Inside(stretch, False, inside.meaning, inside.forms)
        else:
            unwanted |= {"/MCID"} & properties.keys()
            # A mask makes Chromium draw a form twice, and its text must be read only once.
            is_repeat = mark in page.found and self._is_shared
            if (tag == "/Artifact" or is_repeat) and not inside.stretch:
                tag, self._inside = Name.Artifact, replace(inside, is_artifact=True)
            elif tag == "/Artifact":
                tag, unwanted = Name.Span, {*properties.keys(), "/Type"}
        if unwanted:
            kept = Dictionary({k: v for k, v in properties.items() if k not in unwanted})
            self._drawing.replaced[index] = [opening(tag, kept)]
        if "/ActualText" in properties and "/ActualText" not in unwanted:
            self._begin_meaning(index, properties.ActualText)
        else:
            self._untagged = None

    def _begin_meaning(self, index: int, stated: object) -> None:
        inside, meaning = self._inside, str(stated) if isinstance(stated, pikepdf.String) else ""
        if not inside.is_artifact and inside.meaning is None:
            joins = bool(self._untagged and self._untagged.texts)
            inside = replace(inside, stretch=(stretch := self._stretch(index, index, joins=joins)))
            stretch.texts.append(meaning)
        self._inside = replace(inside, meaning=meaning)

    def _close(self, index: int, instruction: Any) -> None:
        if not self._outsides:
            self._drawing.replaced[index] = []
            return
        stretch, self._inside = self._inside.stretch, self._outsides.pop()
        if stretch and stretch.mark is None and not self._inside.stretch:
            stretch.last = index
        else:
            self._untagged = None

    def _draw_inline(self, index: int, instruction: Any) -> None:
        self._draw_picture(index, instruction.iimage.obj)

    def _draw_picture(self, index: int, picture: Object) -> None:
        if not self._inside.is_artifact:
            sides = numbers([picture.get("/Width"), picture.get("/Height")], 2)
            self._stretch(index, index, joins=False).has_picture |= min(sides) > _RULE_PIXELS

    def _draw(self, index: int, instruction: Any) -> None:
        page, inside, self._untagged = self._page, self._inside, None
        drawn = used(self._drawing.resources, "/XObject", instruction)
        if drawn.objgen in page.wholes and not (inside.stretch or inside.is_artifact):
            stretch = self._stretch(index, index, joins=False)
            page.drawn_wholes.append((page.wholes.pop(drawn.objgen), stretch))
            inside = replace(inside, stretch=stretch)
        if not is_form(drawn):
            self._inside, outside = inside, self._inside
            self._draw_picture(index, drawn)
            self._inside = outside
        elif drawn.objgen not in inside.forms:
            self._draw_form(index, drawn, inside)
        self._untagged = None

    def _draw_form(self, index: int, form: Object, inside: _Inside) -> None:
        page, reading, resources = self._page, self._page.reading, self._drawing.resources
        page.has_outside_content |= "/Ref" in form
        if inside.is_artifact and (earlier := reading.as_artifacts.get(form.objgen)):
            if earlier.holder.objgen != form.objgen:
                self._drawing.draw_instead(index, earlier.holder)
            return
        read = reading.forms.read(form, resources)
        drawing = Drawing(reading.pdf, form, resources_of(form, resources), read.instructions)
        is_first_use = form.objgen in page.marks and form.objgen not in reading.changed_in_place
        if inside.is_artifact or not is_first_use:
            drawing.user = self._drawing, index
        else:
            reading.changed_in_place.add(form.objgen)
        if not (inside.is_artifact or inside.stretch or read.has_text or read.has_marks):
            inside = replace(inside, stretch=self._stretch(index, index, joins=False))
        own_matrix = Matrix(*numbers(listed(form.get("/Matrix", IDENTITY.as_array())), 6))
        state = replace(self._cursor.state, matrix=own_matrix @ self._cursor.state.matrix)
        _Reader(page, drawing, state, replace(inside, forms=(*inside.forms, form.objgen))).read()
        if inside.is_artifact:
            drawing.store()
            reading.as_artifacts[form.objgen] = drawing

    _HANDLERS: ClassVar[dict[str, Callable[["_Reader", int, Any], None]]] = {
        **dict.fromkeys(SHOWS_TEXT, _show),
        # A mark that is added must not reach across one of these.
        **dict.fromkeys(("q", "Q", "BT", "ET"), _end_untagged),
        **dict.fromkeys(("BDC", "BMC"), _open),
        **dict.fromkeys(("m", "re"), _add_line),
        **dict.fromkeys(("c", "v", "y"), _add_curve),
        **dict.fromkeys(("scn", "SCN"), _set_colour),
        **dict.fromkeys(_PAINTS, _paint),
        "gs": _set_graphics,
        "n": _clip,
        "Tf": _set_font,
        "EMC": _close,
        "Do": _draw,
        "INLINE IMAGE": _draw_inline,
    }
