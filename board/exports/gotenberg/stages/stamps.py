"""The stages that draw a text, a picture or a page at a point."""

import math
import re
from typing import Any

from ...steps import AnyStep
from ...steps.marks import Stamp
from ..mark_options import STANDARD_FONT
from .stage import NUMBER, Operation, OptionType, Stage, lacking, quoted

# Gotenberg's point is on a text's baseline, and the step's is at the foot of its letters. These are
# the fonts that have the widths of the standard ones, and how far below the baseline they reach.
_FONTS = {
    "Helvetica": ("Arial", 0.212),
    "Times": ("Times New Roman", 0.216),
    "Courier": ("Courier New", 0.3),
}
_PLACE: dict[str, OptionType] = {
    "pages": str,
    **dict.fromkeys(("x", "y", "opacity", "rotation"), NUMBER),
}


def _stamp(stage: Stage, descent: float = 0, **members: Any) -> list[AnyStep]:
    given = stage.options
    rotation = given.get("rotation", 0) % 360
    members["x"] = given.get("x", 0) + descent * math.sin(math.radians(rotation))
    members["y"] = given.get("y", 0) - descent * math.cos(math.radians(rotation))
    members |= {"rotation": rotation, "opacity": given.get("opacity") or 1, "pages": stage.pages()}
    return [stage.step(Stamp, op="stamp", **members)]


def _text(stage: Stage) -> list[AnyStep]:
    given = stage.options
    font, color = given.get("font", "Helvetica"), given.get("color", "#000000")
    if "text" not in given:
        raise ValueError('"text" must not be empty')
    if not re.fullmatch("#[0-9A-Fa-f]{6}", color):
        raise ValueError(f'"color" must be a #rrggbb hexadecimal color, got {quoted(color)}')
    if font in ("Symbol", "ZapfDingbats"):
        raise lacking(f'the "font" {font}; write the characters themselves')
    if not (standard := STANDARD_FONT.fullmatch(font)):
        fonts = "one of the 14 standard PDF fonts, such as Helvetica or Times-Roman"
        raise ValueError(f'"font" must be {fonts}, got {quoted(font)}')
    (family, descent), size = _FONTS[standard[1]], given.get("fontSize") or 12
    # To Gotenberg {page} is plain text. A character of no width keeps it from becoming a number.
    text = given["text"].replace("{page", "{\N{WORD JOINER}page")
    look = {"font": family, "bold": bool(standard[2]), "italic": bool(standard[3]), "border": False}
    return _stamp(stage, descent * size, text=text, font_size=size, color=color, **look)


def _image(stage: Stage) -> list[AnyStep]:
    name = stage.options.get("image")
    if name and not name.lower().endswith((".png", ".jpg", ".jpeg")):
        raise ValueError(f'"image" must be a .png, .jpg or .jpeg file, got {quoted(name)}')
    width, height = (stage.options.get(side) or None for side in ("width", "height"))
    return _stamp(stage, file=stage.file("image", "an uploaded image"), width=width, height=height)


def _page(stage: Stage) -> list[AnyStep]:
    file, given = stage.file("source", "an uploaded PDF"), stage.options
    page, zoom = given.get("sourcePage") or 1, given.get("scale") or 1
    return _stamp(stage, file=file, file_page=page, zoom=zoom)


OPERATIONS = {
    "stamp-text": Operation(
        "Draw a text over pages",
        _text,
        {"text": str, "fontSize": NUMBER, "font": str, "color": str, **_PLACE},
    ),
    "stamp-image": Operation(
        "Draw a picture over pages",
        _image,
        {"image": str, "width": NUMBER, "height": NUMBER, **_PLACE},
    ),
    "stamp-pdf": Operation(
        "Draw a page of another PDF over pages",
        _page,
        {"source": str, "sourcePage": int, "scale": NUMBER, **_PLACE},
    ),
}
