"""Cuts the paper out of a photo, and takes shadows and tint out of it."""

import cv2
import numpy as np

from . import models
from .blocks import blocks_in
from .grey import (
    WHITE,
    WORKING_PIXELS,
    Floats,
    Grey,
    closed,
    opened,
    resized,
    with_pixels,
)

SMALL_PIXELS = 350_000  # Enough to see the paper and the light on it.
# Shares of the picture that the paper may cover. With more, there is nothing to cut away.
LEAST_PAPER, MOST_PAPER = 0.15, 0.93
LEAST_FIT = 0.96  # How well four corners must describe the light area.
LEAST_OF_OPPOSITE = 0.7  # A side's length, as a share of that of the side across from it.
EDGE = 0.09  # The share of its light that a picture loses within three small pixels at an edge.
SHADOW = 31  # Small pixels. A dark patch that is narrower than this is print.
DARKEST_PAPER = 40
INK_SHARE = 0.3  # Per cent of a page. At least so much of it is ink.


def cut_out(picture: Grey) -> Grey | None:
    """The paper as seen from straight above, if it lies on something darker."""
    small = with_pixels(picture, SMALL_PIXELS)
    corners = _corners(small)
    if corners is None or _has_text_outside(corners, small):
        return None
    corners *= picture.shape[1] / small.shape[1]
    top, right, bottom, left = _sides(corners)
    width, height = round(max(top, bottom)), round(max(left, right))
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    mapping = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
    return cv2.warpPerspective(picture, mapping, (width, height), flags=cv2.INTER_CUBIC)


def _corners(small: Grey) -> Floats | None:
    """Of the paper, clockwise from the top left."""
    shape = _smooth_area(small)
    if shape is None or len(hull := cv2.convexHull(shape)) < 4:
        return None
    corners = cv2.approxPolyN(hull, 4, ensure_convex=True).reshape(-1, 2)
    area = cv2.contourArea(corners)
    if len(corners) != 4 or not LEAST_PAPER < area / small.size < MOST_PAPER:
        return None
    across, down = (corners - corners.mean(axis=0)).T
    corners = corners[np.argsort(np.arctan2(down, across))].astype(np.float64)
    sides = _sides(corners)
    is_even = (sides / np.roll(sides, 2)).min() > LEAST_OF_OPPOSITE
    return corners if is_even and cv2.contourArea(shape) > LEAST_FIT * area else None


def _smooth_area(small: Grey) -> Floats | None:
    """The outline of the largest light area with no sharp edge across it. A shadow's is soft."""
    blank = cv2.GaussianBlur(closed(small, 7, 7), (3, 3), 0)
    step = cv2.morphologyEx(blank, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = opened((step < EDGE * blank).astype(np.uint8), 5, 5)
    count, areas = cv2.connectedComponents(smooth, connectivity=4)
    if count < 2:
        return None
    light = np.bincount(areas.ravel(), (blank.astype(np.float64) ** 2).ravel())
    largest = (areas == light[1:].argmax() + 1).astype(np.uint8)
    return cv2.findContours(largest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]


def _sides(corners: Floats) -> Floats:
    return np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)


def _has_text_outside(corners: Floats, small: Grey) -> bool:
    """Then they are the corners of a frame or a band, and not of the paper."""
    outline = corners.astype(np.float32)
    return any(
        block.is_long and cv2.pointPolygonTest(outline, (block.x, block.y), False) < 0
        for block in blocks_in(models.find_text(small, 1))
    )


def evenly_lit(picture: Grey) -> Grey:
    """At the working size, with white paper and black ink."""
    page = with_pixels(picture, WORKING_PIXELS)
    small = cv2.medianBlur(with_pixels(page, SMALL_PIXELS), 3)
    light = np.maximum(closed(small, SHADOW, SHADOW), DARKEST_PAPER)
    even = cv2.divide(page, resized(light, page.shape[1], page.shape[0]), scale=WHITE)
    black = min(float(np.percentile(even[::3, ::3], INK_SHARE)), WHITE * 0.6)
    levels = np.interp(np.arange(WHITE + 1), [black, WHITE], [0, WHITE]).astype(np.uint8)
    return cv2.LUT(even, levels)
