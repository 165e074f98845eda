"""`stampOptions` and `watermarkOptions`, which Gotenberg hands to pdfcpu, as a step's members."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from .values import number, object_of, shortened

T = TypeVar("T")
Members = dict[str, object]

DEFAULT_POINTS = 24
DEFAULT_SCALE = 0.5
# pdfcpu measures a text before turning it, and the step after. This is for upright paper.
_WIDTH_ON_DIAGONAL = 0.7
# How pdfcpu draws a mark that has no options.
_DEFAULTS: Members = {
    "position": "center",
    "margin": 0,
    "rotation": "diagonal",
    "opacity": 1,
    "color": "gray",
    "bold": False,
    "border": False,
}
_POSITIONS = {
    "tl": "top-left",
    "tc": "top",
    "tr": "top-right",
    "l": "left",
    "c": "center",
    "r": "right",
    "bl": "bottom-left",
    "bc": "bottom",
    "br": "bottom-right",
    "top-center": "top",
    "bottom-center": "bottom",
}
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
STANDARD_FONT = re.compile(r"(Helvetica|Times|Courier)(?:-Roman|-(Bold)?(Italic|Oblique)?)?")
_FAMILIES = {"Helvetica": "sans-serif", "Times": "serif", "Courier": "monospace"}


def appearance(given: object, *, is_text: bool) -> Members:
    members = dict(_DEFAULTS)
    # Gotenberg wants strings, but its Python client sends numbers too.
    options = {
        _full_name(name): str(value).strip()
        for name, value in object_of(object, given, "options").items()
    }
    if {"rotation", "diagonal"} <= options.keys():
        raise ValueError("give rotation or diagonal, not both")
    for name, text in options.items():
        try:
            members |= _OPTIONS[name](text)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return _sized(members, is_text)


def _full_name(prefix: str) -> str:
    """pdfcpu takes the start of a name, if only one name starts so."""
    match [name for name in _OPTIONS if name.startswith(prefix.lower())]:
        case [name]:
            return name
        case []:
            raise ValueError(f"Tympan does not support the option '{shortened(prefix)}'")
        case names:
            raise ValueError(f"'{prefix}' may stand for any of {', '.join(names)}")


def _sized(members: Members, is_text: bool) -> Members:
    """A mark fills half the page, unless it has a scale or is a text with a size in points."""
    if is_text and isinstance(factor := members.pop("zoom", None), float):
        points = members.get("font_size")
        members["font_size"] = factor * (points if isinstance(points, float) else DEFAULT_POINTS)
    elif "scale" in members or not is_text:
        members.pop("font_size", None)
    if members.keys() & {"zoom", "font_size"}:
        return members
    scale = members.get("scale", DEFAULT_SCALE)
    if is_text and isinstance(members["rotation"], str) and isinstance(scale, float):
        scale *= _WIDTH_ON_DIAGONAL
    return members | {"scale": scale}


def _scale(text: str) -> Members:
    factor, _, mode = text.partition(" ")
    member = _choice({"": "scale", "r": "scale", "rel": "scale", "a": "zoom", "abs": "zoom"}, mode)
    return {member: number(factor)}


def _font(text: str) -> Members:
    if standard := STANDARD_FONT.fullmatch(text):
        family, bold, italic = standard.groups()
        return {"font": _FAMILIES[family], "bold": bool(bold), "italic": bool(italic)}
    return {"font": text}


def _color(text: str) -> str:
    """Three numbers from 0 to 1, or else what CSS would take too, such as #808080 or red."""
    if len(parts := text.split()) == 3 and "(" not in text:
        if not all(0 <= number(part) <= 1 for part in parts):
            raise ValueError("each of red, green and blue must be from 0 to 1")
        return "#" + bytes(round(255 * number(part)) for part in parts).hex()
    return text


def _offset(text: str) -> Members:
    if len(parts := text.split()) != 2:
        raise ValueError("expected two numbers, such as '10 -20'")
    return {"offset_x": number(parts[0]), "offset_y": number(parts[1])}


def _choice(choices: Mapping[str, T], text: str) -> T:
    if text not in choices:
        raise ValueError(f"expected one of {', '.join(filter(None, choices))}")
    return choices[text]


def _only(*harmless: str) -> Callable[[str], Members]:
    """For an option that Tympan lacks, with the values that ask for nothing."""

    def parse(text: str) -> Members:
        if text.lower() not in harmless:
            raise ValueError(f"Tympan supports only {harmless[0]}")
        return {}

    return parse


def _sets(member: str, parse: Callable[[str], object]) -> Callable[[str], Members]:
    return lambda text: {member: parse(text)}


_OPTIONS: Mapping[str, Callable[[str], Members]] = {
    "aligntext": _sets("align", lambda text: _ALIGNMENTS.get(text, text)),
    "backgroundcolor": _sets("background", _color),
    "bgcolor": _sets("background", _color),
    "border": _only("0"),
    "color": _sets("color", _color),
    "diagonal": _sets("rotation", partial(_choice, {"1": "diagonal", "2": "antidiagonal"})),
    "fillcolor": _sets("color", _color),
    "fontname": _font,
    "margins": _only("0"),
    "mode": _only("0"),
    "offset": _offset,
    "opacity": _sets("opacity", number),
    "points": _sets("font_size", number),
    "position": _sets("position", lambda text: _POSITIONS.get(text, text)),
    "rendermode": _only("0"),
    "rotation": _sets("rotation", number),
    # The browser finds a text's direction from its letters.
    "rtl": _only("on", "off", "true", "false", "t", "f"),
    "scalefactor": _scale,
}
