"""Makes the appearance of a form field that has none, or whose own is out of date."""

import math
from typing import Any

import pikepdf
from pikepdf import FormFieldFlag, Matrix, Name, Object, Rectangle, Stream, String

from ..page_content import box_outline, inherited, items, member, new_form, numbers, written
from .fonts import Font, Fonts
from .text_boxes import FONT, LEADING, Style, TextBox, colour_of, plain

_SELECTED = "0.6 0.757 0.855 rg"
_PEN = "1 J 1 j 0.13 w"
# In a square from -0.5 to 0.5, by the letter of ZapfDingbats that a button asks for.
_SIGNS = {
    "4": f"{_PEN} -0.3 0 m -0.1 -0.25 l 0.3 0.28 l S",
    "8": f"{_PEN} -0.27 -0.27 m 0.27 0.27 l -0.27 0.27 m 0.27 -0.27 l S",
    "l": f"{box_outline(Rectangle(-0.27, -0.27, 0.27, 0.27), 1)} f",
    "n": "-0.27 -0.27 0.54 0.54 re f",
    "u": "0 -0.35 m 0.35 0 l 0 0.35 l -0.35 0 l f",
    "H": "0 0.4 m 0.235 -0.324 l -0.38 0.124 l 0.38 0.124 l -0.235 -0.324 l f",
}


def text_of(value: object) -> str:
    if isinstance(value, Stream):
        value = String(value.read_bytes())
    if isinstance(value, Name):
        return bytes(value)[1:].decode(errors="replace")
    return "" if value is None or isinstance(value, pikepdf.Array) else plain(str(value))


class Widget:
    """The place of a field on a page."""

    def __init__(self, pdf: pikepdf.Pdf, annotation: Object) -> None:
        self._pdf, self._annotation = pdf, annotation
        self.fits = True
        self._font: Font | None = None

    def _get(self, key: str) -> Any:
        value = inherited(self._annotation, key)
        return member(self._pdf.Root, "/AcroForm", key) if value is None else value

    def _has(self, flag: FormFieldFlag) -> bool:
        return bool(pikepdf.as_int(self._get("/Ff"), 0) & flag.value)

    @property
    def name(self) -> str:
        return text_of(self._get("/T"))[:100]

    @property
    def has_text(self) -> bool:
        return self._get("/FT") in (Name.Tx, Name.Ch)

    @property
    def has_value(self) -> bool:
        return any(self._values)

    @property
    def is_formatted_by_script(self) -> bool:
        return member(self._get("/AA"), "/F") is not None

    @property
    def is_toggle(self) -> bool:
        return self._get("/FT") == Name.Btn and not self._has(FormFieldFlag.btn_pushbutton)

    def state(self, *, by_value: bool) -> Name:
        """Of a check box or a radio button. The buttons of a group share a value."""
        shown, value = self._annotation.get("/AS"), self._get("/V")
        if isinstance(value, String):
            value = Name(f"/{value}") if str(value) else None
        states = member(self._annotation, "/AP", "/N")
        if isinstance(shown, Name) and not (by_value and isinstance(value, Name)):
            return shown
        if (
            isinstance(value, Name)
            and isinstance(states, pikepdf.Dictionary)
            and len(states.keys())
        ):
            if value in states:
                return value
            # With a list of options, the states are numbers, and the value may be an option's text.
            return shown if isinstance(shown, Name) and self._get("/Opt") else Name.Off
        if self._has(FormFieldFlag.btn_radio):
            return shown if isinstance(shown, Name) else Name.Off
        return value if isinstance(value, Name) else Name.Off

    def appearance(self, rect: Rectangle, fonts: Fonts, *, is_on: bool) -> Stream:
        """Raises `NoFont`."""
        looks = self._annotation.get("/MK")
        quarters = pikepdf.as_int(member(looks, "/R"), 0) // 90
        sides = (rect.height, rect.width) if quarters % 2 else (rect.width, rect.height)
        box, style = Rectangle(0, 0, *sides), Style.of(self._pdf, self._get("/DA"))
        edge, caption = line_width(self._annotation), text_of(member(looks, "/CA"))
        content = self._frame(box, edge)
        inner = inset(box, edge, edge)
        content += f"{written(inner.llx, inner.lly, inner.width, inner.height)} re W n\n"
        if self.is_toggle:
            usual = "l" if self._has(FormFieldFlag.btn_radio) else "4"
            side = min(inner.width, inner.height)
            where = written(side, 0, 0, side, box.width / 2, box.height / 2)
            colours = f"{style.colour} {style.colour.upper()}"
            content += f"{where} cm {colours} {_SIGNS.get(caption, _SIGNS[usual])}" * is_on
        elif self.has_text or caption:
            content += self._text(box, inset(inner, 1, 0), style, fonts, caption)
        resources = {"/Font": {FONT: self._font.resource}} if self._font else {}
        form = new_form(self._pdf, content, box, resources)
        form.Matrix = Matrix().rotated(90 * quarters).as_array()
        return form

    def _frame(self, box: Rectangle, edge: float) -> str:
        looks, kind = self._annotation.get("/MK"), member(self._annotation, "/BS", "/S")
        is_round = self.is_toggle and self._has(FormFieldFlag.btn_radio)
        radius, content = math.inf if is_round else 0, ""
        if fill := colour_of(member(looks, "/BG")):
            content += f"q {fill} {box_outline(box, radius)} f Q\n"
        if edge and (stroke := colour_of(member(looks, "/BC"), strokes=True)):
            path = box_outline(inset(box, edge / 2, edge / 2), radius)
            if kind == Name.U:
                path = f"0 {written(edge / 2)} m {written(box.width, edge / 2)} l"
            for cell in range(1, min(self._cells, 1000)):
                x = box.width * cell / self._cells
                path += f" {written(x)} 0 m {written(x, box.height)} l"
            content += f"q {stroke} {pen_of(self._annotation)} {path} S Q\n"
        return content

    @property
    def _cells(self) -> int:
        is_comb = self._get("/FT") == Name.Tx and self._has(FormFieldFlag.tx_comb)
        return max(pikepdf.as_int(self._get("/MaxLen"), 0), 0) if is_comb else 0

    @property
    def _values(self) -> list[str]:
        value = self._get("/V")
        return [text_of(each) for each in items(value) or [value]]

    @property
    def _options(self) -> list[tuple[str, str]]:
        """Each one's value, and what is shown for it."""
        pairs = (items(option) or [option] for option in items(self._get("/Opt")))
        return [(text_of(pair[0]), text_of(pair[-1]).replace("\n", " ")) for pair in pairs]

    def _text(
        self, box: Rectangle, room: Rectangle, style: Style, fonts: Fonts, caption: str
    ) -> str:
        is_choice = self._get("/FT") == Name.Ch
        is_list = is_choice and not self._has(FormFieldFlag.ch_combo) and bool(self._options)
        text, alignment = self._values[0], min(max(pikepdf.as_int(self._get("/Q"), 0), 0), 2) / 2
        if not self.has_text:
            text, alignment = caption, 0.5
        elif is_list:
            text = "".join(shown for _, shown in self._options)
        elif is_choice:
            text = dict(self._options).get(text, text)
        elif self._has(FormFieldFlag.tx_password):
            text = "*" * len(text)
        if not text:
            return ""
        own = member(self._annotation, "/AP", "/N", "/Resources")
        form_wide = member(self._pdf.Root, "/AcroForm", "/DR")
        self._font = style.font_for(text, fonts, self._get("/DR"), form_wide, own)
        setter = TextBox(room, self._font, style, alignment)
        if is_list:
            return self._list(setter)
        if self._get("/FT") == Name.Tx and self._has(FormFieldFlag.tx_multiline):
            content, self.fits = setter.paragraphs(text)
        elif self._cells:
            content, self.fits = setter.comb(text.replace("\n", " "), self._cells, box.width)
        else:
            content, self.fits = setter.one_line(text.replace("\n", " "))
        return content

    def _list(self, setter: TextBox) -> str:
        """It is scrolled so that the first of the chosen options is seen."""
        options, values, room = self._options, self._values, setter.box
        size = setter.style.size or 12
        pitch, count = size * LEADING, max(int(room.height / (size * LEADING)), 1)
        chosen = [at for at, option in enumerate(options) if {*option} & {*values} - {""}]
        top = max(pikepdf.as_int(self._get("/TI"), 0), 0)
        if chosen and not top <= chosen[0] <= chosen[-1] < top + count:
            top = min(chosen[0], max(chosen[-1] - count + 1, 0))
        self.fits = all(at < top + count for at in chosen)
        bars = (written(0, room.ury - (at - top + 1) * pitch, room.urx + 1, pitch) for at in chosen)
        shown = [text for _, text in options[top : top + count + 1]]
        return "".join(f"{_SELECTED} {bar} re f\n" for bar in bars) + setter.rows(shown, size)


def inset(box: Rectangle, across: float, up: float) -> Rectangle:
    across, up = min(across, box.width / 2), min(up, box.height / 2)
    return Rectangle(box.llx + across, box.lly + up, box.urx - across, box.ury - up)


def line_width(annotation: Object) -> float:
    older = numbers(annotation.get("/Border"))[2:3] or [1]
    return abs(pikepdf.as_float(member(annotation, "/BS", "/W"), older[0]))


def pen_of(annotation: Object) -> str:
    """The instructions that set the width and the dashes of its lines."""
    is_dashed = member(annotation, "/BS", "/S") == Name.D
    dashes = (numbers(member(annotation, "/BS", "/D")) or [3]) if is_dashed else []
    return f"{written(line_width(annotation))} w [{written(*dashes)}] 0 d"
