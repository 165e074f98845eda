"""Follows the drawing instructions of each page, and of all that they draw in turn."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Operator, Stream

from ..page_content import listed, name_text
from .colours import DEVICE_SPACES, RENDERING_INTENTS
from .images import check_inline_image, make_opaque
from .limits import check_length, may_exceed, operand_within_limits
from .review import ONLY_LATER_LEVELS, Review, dictionary_in, number
from .text import INVISIBLE, Texts, TextStyle

MAX_NESTING = 28
_Instructions = list[tuple[list[Any], str]]
_Key = tuple[int, int]

# The operators that no rule is about.
_HARMLESS = frozenset(
    "w J j M d i cm m l c v y h re n W W* BT ET Tz TL Ts Td TD Tm T* d0 d1 SC sc G g"  # noqa: SIM905
    " MP BMC EMC BX EX".split()
)
# For each operator that paints a path, the one that only fills it and the one that only strokes it.
_PAINTS = {"f": ("f", ""), "F": ("f", ""), "f*": ("f*", ""), "S": ("", "S"), "s": ("", "s")}
_PAINTS |= {"B": ("f", "S"), "B*": ("f*", "S"), "b": ("f", "s"), "b*": ("f*", "s")}
_PLAIN_SPACES = ("/DeviceGray", "/Pattern")
_ODD_HEX = re.compile(rb"<\s*+(?:[0-9A-Fa-f]\s*+[0-9A-Fa-f]\s*+)*+[0-9A-Fa-f]\s*+>")
_TRANSPARENT = f"something is drawn with transparency{ONLY_LATER_LEVELS}"


@dataclass(frozen=True)
class _State:
    text: TextStyle = TextStyle()  # noqa: RUF009
    fill_alpha: float = 1
    stroke_alpha: float = 1
    is_blended: bool = False
    is_masked: bool = False


class Drawings:
    """All the instructions of one PDF."""

    def __init__(self, review: Review) -> None:
        self.review, self.texts = review, Texts(review)
        self._followed: dict[tuple[_Key, _State], set[str]] = {}  # With the faults of each.
        self._rewritten: dict[_Key, bytes | None] = {}
        self._drawn_fonts: set[_Key] = set()

    def follow_page(self, page: Object) -> None:
        if not isinstance(page.get("/Resources"), Dictionary):
            self.review.put(page, "/Resources", pikepdf.Page(page).get_resources() or Dictionary())
        content = b"\n".join(part.read_bytes() for part in listed(page.get("/Contents")))
        if content and (new := _Drawing(self, page.Resources, page, _State()).run(page, content)):
            self.review.put(page, "/Contents", self.review.pdf.make_stream(new))
        for annotation in listed(page.get("/Annots")):
            normal = dictionary_in(annotation, "/AP").get("/N")
            for appearance in normal.values() if isinstance(normal, Dictionary) else [normal]:
                self.follow(appearance, page, _State())

    def follow(
        self, stream: object, page: Object, state: _State, owner: Object | None = None
    ) -> None:
        """`owner` has the resources, if the stream itself does not."""
        if not isinstance(stream, Stream):
            return
        review, key = self.review, (stream.objgen, state)
        if key not in self._followed:
            self._followed[key] = set()
            if not isinstance(
                (owner := stream if owner is None else owner).get("/Resources"), Dictionary
            ):
                review.put(owner, "/Resources", Dictionary())
            earlier, review.faults = review.faults, {}
            try:
                new = _Drawing(self, owner.Resources, page, state).run(stream, stream.read_bytes())
                if self._rewritten.setdefault(stream.objgen, new) != new:
                    review.fault(
                        "a drawing is used in several ways, and cannot be repaired for all"
                    )
            finally:
                self._followed[key], review.faults = set(review.faults), earlier
        for cause in sorted(self._followed[key]):
            review.fault(cause)

    def follow_glyphs(self, key: _Key, page: Object) -> None:
        """In a Type 3 font, they are drawing instructions too."""
        if key not in self._drawn_fonts:
            self._drawn_fonts.add(key)
            font = self.review.pdf.get_object(key)
            for drawing in dictionary_in(font, "/CharProcs").values():
                self.follow(drawing, page, _State(), font)

    def finish(self) -> None:
        for key, content in self._rewritten.items():
            if content is not None:
                self.review.write(self.review.pdf.get_object(key), content)
        self.texts.finish()


class _Drawing:
    """One stream of instructions. Each method returns what takes an instruction's place, if any."""

    def __init__(self, every: Drawings, resources: Object, page: Object, state: _State) -> None:
        self._every, self._review = every, every.review
        self._resources, self._page, self._state = resources, page, state
        self._saved: list[_State] = []

    def run(self, source: Object, content: bytes) -> bytes | None:
        """The repaired instructions, or None if they need no repair."""
        with warnings.catch_warnings(action="ignore"):  # Of operands at the end, which do nothing.
            instructions = pikepdf.parse_content_stream(source)
        checks_numbers, changes = may_exceed(content), dict[int, _Instructions]()
        for place, instruction in enumerate(instructions):
            if isinstance(instruction, pikepdf.ContentStreamInlineImage):
                check_inline_image(instruction.iimage.obj, self._review)
                self._check_opaque(fills=True)
                continue
            operator = instruction.operator.unparse().decode("latin-1")
            if operator in _HARMLESS and not checks_numbers:
                continue
            operands: list[Any] = list(instruction.operands)
            if method := _METHODS.get(operator):
                new = method(self, operator, operands)
            else:
                new = None if operator in _HARMLESS else []  # Viewers skip what they do not know.
            if checks_numbers:
                given = [(operands, operator)] if new is None else new
                new = [
                    ([operand_within_limits(o, self._review) for o in its], op) for its, op in given
                ]
            if new is not None:
                changes[place] = new
        if not changes and not _ODD_HEX.search(content):
            return None
        parts = (
            _written(changes[place]) if place in changes else pikepdf.unparse_content_stream([each])
            for place, each in enumerate(instructions)
        )
        return b"\n".join(parts) + b"\n"

    def _resource(self, category: str, operands: list[Any]) -> Object | None:
        """Old PDFs leave a drawing's resources to the page or the form, but PDF/A does not."""
        if not operands or not isinstance(name := operands[0], Name):
            return None
        key = bytes(name).decode(errors="surrogateescape")
        if (found := dictionary_in(self._resources, category).get(key)) is None:
            of_form = dictionary_in(dictionary_in(self._review.pdf.Root, "/AcroForm"), "/DR")
            others = (dictionary_in(each, category) for each in (self._page.Resources, of_form))
            if (found := next((each[key] for each in others if key in each), None)) is None:
                return None
            if not isinstance(self._resources.get(category), Dictionary):
                self._review.put(self._resources, category, Dictionary())
            self._review.put(self._resources[category], key, found)
        if category == "/Font" and isinstance(found, Dictionary) and not found.is_indirect:
            found = self._review.pdf.make_indirect(found)
            self._review.put(self._resources[category], key, found)
        return found

    def _check_opaque(self, *, fills: bool = False, strokes: bool = False) -> None:
        state = self._state
        if self._review.is_part_1 and (fills or strokes):
            is_faint = (fills and state.fill_alpha < 1) or (strokes and state.stroke_alpha < 1)
            if is_faint or state.is_blended or state.is_masked:
                self._review.fault(_TRANSPARENT)

    def _style(self, **changes: Any) -> None:
        self._state = replace(self._state, text=replace(self._state.text, **changes))

    def save(self, operator: str, operands: list[Any]) -> None:
        self._saved.append(self._state)
        if len(self._saved) > MAX_NESTING:
            self._review.fault(f"the drawing is nested more than {MAX_NESTING} deep")

    def restore(self, operator: str, operands: list[Any]) -> _Instructions | None:
        if not self._saved:
            return []
        self._state = self._saved.pop()
        return None

    def paint(self, operator: str, operands: list[Any]) -> _Instructions | None:
        if not self._review.is_part_1:
            return None
        # What is wholly transparent can be left out.
        fill, stroke = _PAINTS[operator]
        seen = (fill if self._state.fill_alpha else "", stroke if self._state.stroke_alpha else "")
        self._check_opaque(fills=bool(seen[0]), strokes=bool(seen[1]))
        return None if seen == (fill, stroke) else [([], seen[0] or seen[1] or "n")]

    def set_plain_colour(self, operator: str, operands: list[Any]) -> None:
        self._review.device_spaces.add("/DeviceCMYK" if operator in "kK" else "/DeviceRGB")

    def set_space(self, operator: str, operands: list[Any]) -> None:
        if (space := name_text(operands[0])) in DEVICE_SPACES:
            self._review.device_spaces.add(space)
        elif space not in _PLAIN_SPACES and self._resource("/ColorSpace", operands) is None:
            self._review.fault("a colour space is used but not defined")

    def set_colour(self, operator: str, operands: list[Any]) -> None:
        if operands and isinstance(operands[-1], Name):
            if (pattern := self._resource("/Pattern", operands[-1:])) is None:
                self._review.fault("a pattern is used but not defined")
            self._every.follow(pattern, self._page, _State())

    def set_intent(self, operator: str, operands: list[Any]) -> _Instructions | None:
        is_known = name_text(operands[0]) in RENDERING_INTENTS
        return None if is_known else [([Name.RelativeColorimetric], operator)]

    def set_parameters(self, operator: str, operands: list[Any]) -> _Instructions | None:
        if not isinstance(given := self._resource("/ExtGState", operands), Dictionary):
            return []
        state, mask, modes = self._state, given.get("/SMask"), listed(given.get("/BM"))
        self._state = _State(
            state.text,
            number(given.get("/ca"), state.fill_alpha),
            number(given.get("/CA"), state.stroke_alpha),
            name_text(modes[0]) not in ("/Normal", "/Compatible") if modes else state.is_blended,
            state.is_masked if mask is None else isinstance(mask, Dictionary),
        )
        if font := listed(given.get("/Font")):
            self._style(font=font[0].objgen, size=number(font[1]))
        if isinstance(mask, Dictionary):
            self._every.follow(mask.get("/G"), self._page, _State())
        return None

    def shade(self, operator: str, operands: list[Any]) -> _Instructions | None:
        self._check_opaque(fills=True)
        return [] if self._resource("/Shading", operands) is None else None

    def draw(self, operator: str, operands: list[Any]) -> _Instructions | None:
        thing = self._resource("/XObject", operands)
        if not isinstance(thing, Stream) or thing.get("/Subtype") not in (Name.Form, Name.Image):
            return []
        if thing.Subtype == Name.Form:
            self._every.follow(thing, self._page, self._state)
            self._check_opaque(fills="/Group" in thing)
        elif self._review.is_part_1:
            self._check_opaque(fills=True)
            if not make_opaque(thing, self._review):
                self._review.fault(
                    f"a picture or an emoji is partly transparent{ONLY_LATER_LEVELS}"
                )
        return None

    def mark(self, operator: str, operands: list[Any]) -> _Instructions | None:
        operand_within_limits(operands[-1], self._review)
        if isinstance(operands[-1], Name) and self._resource("/Properties", operands[-1:]) is None:
            return [(operands[:1], "BMC" if operator == "BDC" else "MP")]
        return None

    def set_font(self, operator: str, operands: list[Any]) -> _Instructions | None:
        font = self._resource("/Font", operands)
        is_there = isinstance(font, Dictionary) and len(operands) == 2
        self._style(font=font.objgen if font and is_there else None, size=number(operands[-1]))
        return None if is_there else []

    def set_text_style(self, operator: str, operands: list[Any]) -> None:
        self._style(**{_TEXT_STYLES[operator]: number(operands[0])})

    def show(self, operator: str, operands: list[Any]) -> _Instructions | None:
        before: _Instructions = [([], "T*")] if operator in "'\"" else []
        if operator == '"':
            self._style(word_spacing=number(operands[0]), character_spacing=number(operands[1]))
            before = [(operands[:1], "Tw"), (operands[1:2], "Tc"), *before]
        state, style = self._state, self._state.text
        given = listed(operands[-1]) if operands else []
        if not operands or any(each is None for each in (*operands, *given)):
            self._review.fault("the drawing instructions are damaged")
            return None
        if operator == "TJ" and isinstance(operands[-1], Array):
            check_length(operands[-1], self._review)
        pieces = self._every.texts.corrected(given, style)
        if style.font:
            self._every.follow_glyphs(style.font, self._page)
        new = None if pieces is None else [*before, *[([Array(pieces)], "TJ")] * bool(pieces)]
        if self._review.is_part_1 and style.mode == 0 and state.fill_alpha == 0:
            shown = [(operands, operator)] if new is None else new
            return [([INVISIBLE], "Tr"), *shown, ([0], "Tr")]
        if style.mode % 4 != INVISIBLE:
            self._check_opaque(fills=style.mode % 4 != 1, strokes=style.mode % 4 != 0)
        return new


def _written(instructions: _Instructions) -> bytes:
    return pikepdf.unparse_content_stream([(its, Operator(name)) for its, name in instructions])


_TEXT_STYLES = {"Tr": "mode", "Tc": "character_spacing", "Tw": "word_spacing"}
_METHODS: Mapping[str, Callable[[_Drawing, str, list[Any]], _Instructions | None]] = {
    "q": _Drawing.save,
    "Q": _Drawing.restore,
    "ri": _Drawing.set_intent,
    "gs": _Drawing.set_parameters,
    "sh": _Drawing.shade,
    "Do": _Drawing.draw,
    "Tf": _Drawing.set_font,
    **dict.fromkeys(_PAINTS, _Drawing.paint),
    **dict.fromkeys(("k", "K", "rg", "RG"), _Drawing.set_plain_colour),
    **dict.fromkeys(("cs", "CS"), _Drawing.set_space),
    **dict.fromkeys(("scn", "SCN"), _Drawing.set_colour),
    **dict.fromkeys(("BDC", "DP"), _Drawing.mark),
    **dict.fromkeys(_TEXT_STYLES, _Drawing.set_text_style),
    **dict.fromkeys(("Tj", "TJ", "'", '"'), _Drawing.show),
}
