"""What a screenshot shows, and how it is saved."""

from dataclasses import dataclass, field
from typing import Literal

PictureFormat = Literal["png", "jpeg", "webp"]

MAX_VIEWPORT_SIDE = 16384


@dataclass(frozen=True)
class PictureOptions:
    format: PictureFormat = "png"
    viewport: tuple[int, int] = (1280, 720)  # in CSS pixels
    capture: Literal["page", "viewport"] = "page"
    element: str | None = field(default=None, repr=False)  # a selector, which overrules `capture`
    quality: int | None = None  # from 0 to 100, for JPEG and WebP
    quick: bool = False  # a larger file that takes less time to make
