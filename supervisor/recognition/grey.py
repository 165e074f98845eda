"""Grey pictures, as every stage takes and gives them."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Grey: TypeAlias = NDArray[np.uint8]  # Rows of pixels, from 0 for black to 255 for white.
Floats: TypeAlias = NDArray[np.float64]

WHITE = 255
WORKING_PIXELS = 5_500_000  # An A4 page at 240 dpi. More makes small print no easier to read.
LONGEST_SIDE = 8_000


@dataclass(frozen=True)
class Picture:
    """One page, as its file shows it."""

    pixels: Grey
    area: float | None  # In square points, if the file says.


def scale_for(width: float, height: float, pixels: float) -> float:
    """The scale at which a picture has that many pixels, or fewer if it is a long strip."""
    return min(math.sqrt(pixels / (width * height)), LONGEST_SIDE / max(width, height))


def resized(picture: Grey, width: float, height: float) -> Grey:
    size = max(round(width), 1), max(round(height), 1)
    method = cv2.INTER_AREA if width < 0.7 * picture.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=method)


def with_pixels(picture: Grey, pixels: float) -> Grey:
    height, width = picture.shape
    scale = scale_for(width, height, pixels)
    return resized(picture, width * scale, height * scale)


def opened(mask: Grey, width: float, height: float) -> Grey:
    """What is left of the light parts where a rectangle of this size fits in."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, _rectangle(width, height))


def closed(mask: Grey, width: float, height: float) -> Grey:
    """With the dark parts filled in where a rectangle of this size does not fit in."""
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _rectangle(width, height))


def widened(mask: Grey, width: float, height: float) -> Grey:
    return cv2.dilate(mask, _rectangle(width, height))


def _rectangle(width: float, height: float) -> Grey:
    # An even side has no middle, and would shift the picture.
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)
