"""What a screenshot shows, and how it is saved."""

from dataclasses import dataclass, field
from typing import Literal

PictureFormat = Literal["png", "jpeg", "webp"]

MAX_VIEWPORT_SIDE = 16384
# Chromium needs about 16 bytes for each, which then fits a browser's usual 1 GiB.
MAX_PIXELS = 50 * 10**6
_LONGEST_SIDES = {"png": 200_000, "jpeg": 65_500, "webp": 16_383}


@dataclass(frozen=True)
class PictureOptions:
    format: PictureFormat = "png"
    viewport: tuple[int, int] = (1280, 720)  # in CSS pixels
    capture: Literal["page", "viewport"] = "page"
    element: str | None = field(default=None, repr=False)  # a selector, which overrules `capture`
    quality: int | None = None  # from 0 to 100, for JPEG and WebP
    quick: bool = True  # A PNG is then about a third larger, and the job a quarter cheaper.
    padding: int = 0  # CSS pixels around the content, unless the page chooses otherwise

    @property
    def reaches_beyond_viewport(self) -> bool:
        return self.capture == "page" or self.element is not None


def oversize(format: PictureFormat, width: float, height: float) -> str | None:
    """Why no picture can have this many pixels, if none can."""
    size = f"The picture would be {round(width):,} x {round(height):,} pixels"
    if round(max(width, height)) > (most := _LONGEST_SIDES[format]):
        return f"{size}, and in the format {format} a side can have {most:,} at most."
    if width * height > MAX_PIXELS:
        return f"{size}, and it may have {MAX_PIXELS // 10**6} million at most."
    return None
