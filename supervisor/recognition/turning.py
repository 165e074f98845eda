"""Turns a page so that most of its text is upright."""

import math

import cv2
import numpy as np

from . import models
from .blocks import Block
from .grey import WHITE, Grey

SAME_DIRECTION = 10  # Degrees.
SLIGHT = 1.5  # Degrees. Levelling takes out so much, without enlarging the page.
VOTERS = 24


def angle_of_text(page: Grey, blocks: list[Block]) -> float:
    """By how many degrees the text is turned clockwise."""
    lines = [block for block in blocks if block.is_long] or blocks
    angles = np.array([line.angle for line in lines])
    # The roots keep one long line in the margin from outweighing the rest.
    weights = np.sqrt([line.length for line in lines])
    apart = (angles[np.newaxis] - angles[:, np.newaxis] + 90) % 180 - 90
    alike = np.abs(apart) < SAME_DIRECTION
    best = int((alike @ weights).argmax())
    angle = angles[best] + np.average(apart[best], weights=weights**4 * alike[best])
    voters = [line for line, is_alike in zip(lines, alike[best], strict=True) if is_alike]
    votes = [_vote_to_turn(page, line, angle) for line in voters[:VOTERS]]
    return float(angle + 180 * (sum(votes) > 0))


def _vote_to_turn(page: Grey, line: Block, angle: float) -> float:
    """Above 0 if the line would be upside down at this angle."""
    text = line.cut_from(page)
    vote = models.upside_down(text) - models.upside_down(text[::-1, ::-1])
    return vote if abs(line.angle - angle) < 90 else -vote


def turned_back(page: Grey, angle: float) -> Grey:
    quarters = round(angle / 90)
    page, rest = np.ascontiguousarray(np.rot90(page, quarters)), angle - 90 * quarters
    if abs(rest) < SLIGHT:
        return page
    height, width = page.shape
    cos, sin = (abs(part(math.radians(rest))) for part in (math.cos, math.sin))
    size = round(width * cos + height * sin), round(width * sin + height * cos)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rest, 1)
    turn[:, 2] += ((size[0] - width) / 2, (size[1] - height) / 2)
    return cv2.warpAffine(page, turn, size, flags=cv2.INTER_CUBIC, borderValue=(WHITE,))
