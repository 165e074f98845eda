"""The places in which the finder sees text. Each is a narrow band along a line's middle."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from .grey import Grey

MOST_BLOCKS = 3000  # The largest are kept. A page of noise may have many more.
THINNEST = 2  # Pixels.
LONG = 3  # A block so many times longer than thick shows the direction of its text.
# The band is narrower than the text, by this share of its thickness on each side.
MARGIN = 0.7


@dataclass(frozen=True, eq=False)
class Block:
    outline: NDArray[np.int32]  # Points, each as x and y.
    x: float  # Of its middle.
    y: float
    length: float
    thickness: float
    angle: float  # Degrees clockwise, from -90 to 90.

    @property
    def is_long(self) -> bool:
        return self.length > LONG * self.thickness

    @property
    def ends(self) -> tuple[float, float]:
        return float(self.outline[:, 0].min()), float(self.outline[:, 0].max())

    def cut_from(self, page: Grey) -> Grey:
        """Its text, turned to run from left to right. It may be upside down."""
        margins = 2 * MARGIN * self.thickness
        width, height = math.ceil(self.length + margins), math.ceil(self.thickness + margins)
        turn = cv2.getRotationMatrix2D((self.x, self.y), self.angle, 1)
        turn[:, 2] += (width / 2 - self.x, height / 2 - self.y)
        size = width, height
        return cv2.warpAffine(page, turn, size, borderMode=cv2.BORDER_REPLICATE)


def blocks_in(mask: Grey) -> list[Block]:
    """The longest come first."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    blocks = (_block(outline.reshape(-1, 2)) for outline in outlines)
    thick = (block for block in blocks if block.thickness >= THINNEST)
    return sorted(thick, key=lambda block: -block.length)[:MOST_BLOCKS]


def usual_thickness(blocks: list[Block]) -> float:
    return float(np.median([block.thickness for block in blocks]))


def covered_by(blocks: Iterable[Block], page: Grey) -> Grey:
    """A mask of the page's size."""
    mask = np.zeros_like(page)
    for block in blocks:
        cv2.fillPoly(mask, [block.outline], (1,))
    return mask


def written_area(blocks: list[Block], page: Grey, margin: float) -> Grey:
    """A mask around all the text. What lies beyond may be the table under the paper."""
    mask = np.zeros_like(page)
    lines = [block for block in blocks if block.length > 2 * block.thickness] or blocks
    points = np.concatenate([block.outline for block in lines])
    left, top = np.maximum(points.min(axis=0) - round(margin), 0)
    right, bottom = points.max(axis=0) + round(margin)
    mask[top:bottom, left:right] = 1
    return mask


def _block(outline: NDArray[np.int32]) -> Block:
    (x, y), (length, thickness), angle = cv2.minAreaRect(outline)
    if length < thickness:
        length, thickness, angle = thickness, length, angle + 90
    return Block(outline, x, y, length, thickness, (angle + 90) % 180 - 90)
