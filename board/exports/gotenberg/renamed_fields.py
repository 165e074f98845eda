"""Turns the fields that Gotenberg 9 renamed into those of Gotenberg 8, which the routes read."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .form import INVALID, GotenbergForm
from .values import boolean, integer, number

PAPER_SIZES = {
    "A3": ("297mm", "420mm"),
    "A4": ("210mm", "297mm"),
    "A5": ("148mm", "210mm"),
    "B4": ("250mm", "353mm"),
    "B5": ("176mm", "250mm"),
    "Letter": ("8.5in", "11in"),
    "Legal": ("8.5in", "14in"),
    "Tabloid": ("11in", "17in"),
}
# Where Gotenberg 8 takes a number, 9 takes the word in that place of the list.
WORDS = {
    "initialView": ("default", "outline", "thumbnails"),
    "magnification": ("default", "fitWindow", "fitWidth", "fitVisible", "zoom"),
    "pageLayout": ("default", "singlePage", "oneColumn", "twoColumnRight"),
}


@dataclass(frozen=True)
class Renamed:
    """`convert` gives the old field's value of the new one's text, and `parse` of its own."""

    old: str
    parse: Callable[[str], object]
    convert: Callable[[str], object] | None = None


def _pages(text: str) -> str:
    return "".join(text.split())


def _is_pdfua(text: str) -> bool:
    if text != "PDF/UA-1":
        raise ValueError("wrong value, expected 'PDF/UA-1'")
    return True


def _tenths(degrees: str) -> int:
    """To Gotenberg 8 an angle of 0 is one that was left out, so a full turn stands for it."""
    return round(number(degrees) * 10) % 3600 or 3600


_OF_BOTH = {
    "nativePages": Renamed("nativePageRanges", _pages, str),
    "nativeTaggedPdf": Renamed("generateTaggedPdf", boolean),
}
OF_CHROMIUM = _OF_BOTH | {"nativeBookmarks": Renamed("generateDocumentOutline", boolean)}
OF_LIBREOFFICE = _OF_BOTH | {
    "nativeBookmarks": Renamed("exportBookmarks", boolean),
    "singlePage": Renamed("singlePageSheets", boolean),
    "nativePdfa": Renamed("pdfa", str),
    "nativePdfua": Renamed("pdfua", boolean, _is_pdfua),
    "nativeQuality": Renamed("quality", integer),
    "nativeLosslessImageCompression": Renamed("losslessImageCompression", boolean),
    "nativeReduceImageResolution": Renamed("reduceImageResolution", boolean),
    "nativeMaxImageResolution": Renamed("maxImageResolution", integer),
    "nativeWatermarkFontSize": Renamed("nativeWatermarkFontHeight", integer),
    "nativeWatermarkFont": Renamed("nativeWatermarkFontName", str),
    "nativeWatermarkRotation": Renamed("nativeWatermarkRotateAngle", integer, _tenths),
}


def rename_fields(form: GotenbergForm) -> None:
    if form.route.startswith("chromium/"):
        _wait_for_status(form)
    if form.route.startswith("chromium/convert/"):
        _rename(form, OF_CHROMIUM)
        _measure_paper(form)
    if form.route.startswith("libreoffice/"):
        _rename(form, OF_LIBREOFFICE)
        _measure_paper(form)
        _as_numbers(form)


def _rename(form: GotenbergForm, renamed: Mapping[str, Renamed]) -> None:
    for new, twin in renamed.items():
        value = form.read(new, twin.convert or twin.parse, None)
        if value is None:
            continue
        text = value if isinstance(value, str) else json.dumps(value)
        if form.read(twin.old, twin.parse, None) not in (None, twin.parse(text)):
            form.refuse(
                f"{INVALID}'{new}' is Gotenberg 9's name for '{twin.old}', "
                "and the two have different values"
            )
        form.replace(twin.old, text, new)


def _wait_for_status(form: GotenbergForm) -> None:
    """Gotenberg 8 ignores its `waitWindowStatus`, so waiting for that one might never end."""
    if status := form.read("waitForWindowStatus", str, ""):
        condition = f"window.status === {json.dumps(status)}"
        if expression := form.text("waitForExpression"):
            both = f"{condition} && (0, eval)({json.dumps(expression)})"
            form.replace("waitForExpression", both, "waitForExpression")
        else:
            form.replace("waitForExpression", condition, "waitForWindowStatus")


def _measure_paper(form: GotenbergForm) -> None:
    """A width or a height that is given as well overrides that of the size."""
    if sides := form.read("paperSize", _paper, None):
        for name, length in zip(("paperWidth", "paperHeight"), sides, strict=True):
            if not any(form.fields.get(name, ())[:1]):
                form.replace(name, length, "paperSize")


def _paper(text: str) -> tuple[str, str]:
    if (size := text.capitalize()) not in PAPER_SIZES:
        raise ValueError(f"wrong value, expected one of {', '.join(PAPER_SIZES)}")
    return PAPER_SIZES[size]


def _as_numbers(form: GotenbergForm) -> None:
    """These kept their names. Any other text in them is left for the route to judge."""
    for name in (*WORDS, "nativeWatermarkColor"):
        text, words = next(iter(form.fields.get(name, ())), ""), WORDS.get(name, ())
        if text in words:
            form.replace(name, str(words.index(text)), name)
        elif not words and re.fullmatch("#[0-9A-Fa-f]{6}", text):
            form.replace(name, str(int(text[1:], 16)), name)
