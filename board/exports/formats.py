"""The formats that an export can have, and which options apply to each."""

import re
from typing import Literal, get_args

from ...supervisor.browser.picture_options import MAX_VIEWPORT_SIDE, PictureFormat

Format = Literal["pdf", "png", "jpeg", "webp"]
PICTURE_FORMATS: tuple[PictureFormat, ...] = get_args(PictureFormat)

_OF_PDFS = (
    *("paper", "landscape", "margin", "scale", "fit_width", "page_ranges", "background"),
    *("header_html", "footer_html", "header_from", "tagged", "outline"),
    *("pdfa", "pdfua", "factur_x", "finish", "separate", "record_name"),
)
# An option that is not named here applies to every format.
APPLIES_TO: dict[str, tuple[Format, ...]] = {
    **dict.fromkeys(_OF_PDFS, ("pdf",)),
    **dict.fromkeys(("viewport", "capture", "element"), PICTURE_FORMATS),
    "quality": ("jpeg", "webp"),
    "transparent": ("pdf", "png", "webp"),
}


def check_applies(option: str, chosen: Format) -> None:
    if chosen not in (formats := APPLIES_TO[option]):
        listed = " or ".join(filter(None, (", ".join(formats[:-1]), formats[-1])))
        raise ValueError(f"does not apply to the format {chosen}, only to {listed}")


def format_named(name: object) -> object:
    """As a file's suffix may spell it."""
    if not isinstance(name, str):
        return name
    return "jpeg" if (name := name.strip().lower()) == "jpg" else name


def viewport_size(viewport: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})\s*[x× ]\s*([0-9]{1,9})(?:px)?", viewport.strip().lower())
    if not found:
        raise ValueError("give a width and a height in pixels, such as 1280x720")
    width, height = int(found[1]), int(found[2])
    if not (1 <= width <= MAX_VIEWPORT_SIDE and 1 <= height <= MAX_VIEWPORT_SIDE):
        raise ValueError(f"each side must be from 1 to {MAX_VIEWPORT_SIDE} pixels")
    return width, height
