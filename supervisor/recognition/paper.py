"""Cuts the paper out of a photo, and takes shadows and tint out of it."""

import cv2
import numpy as np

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

SMALL_PIXELS = 250_000  # Enough to see the paper and the light on it.
# Shares of the picture that the paper may cover. With more, there is nothing to cut away.
LEAST_PAPER, MOST_PAPER = 0.15, 0.93
LEAST_FIT = 0.96  # How well four corners must describe the light area.
SHADOW = 25  # Small pixels. A dark patch that is narrower than this is print.
DARKEST_PAPER = 40
INK_SHARE = 0.3  # Per cent of a page. At least so much of it is ink.


def cut_out(picture: Grey) -> Grey | None:
    """The paper as seen from straight above, if it lies on something darker."""
    small = with_pixels(picture, SMALL_PIXELS)
    corners = _corners(small)
    if corners is None:
        return None
    corners *= picture.shape[1] / small.shape[1]
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width, height = round(max(top, bottom)), round(max(left, right))
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    mapping = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
    return cv2.warpPerspective(picture, mapping, (width, height), flags=cv2.INTER_CUBIC)


def _outline(small: Grey) -> Floats | None:
    """The corners of the largest light area, if it has four."""
    blank = cv2.GaussianBlur(closed(small, 7, 7), (5, 5), 0)
    light = cv2.threshold(blank, 0, 1, cv2.THRESH_OTSU)[1]
    shapes = cv2.findContours(opened(light, 5, 5), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not shapes:
        return None
    shape = max(shapes, key=cv2.contourArea)
    hull = cv2.convexHull(shape)
    if len(hull) < 4:
        return None
    corners = cv2.approxPolyN(hull, 4, ensure_convex=True).reshape(-1, 2)
    area = cv2.contourArea(corners)
    is_paper = LEAST_PAPER < area / small.size < MOST_PAPER
    fits = len(corners) == 4 and cv2.contourArea(shape) > LEAST_FIT * area
    return corners.astype(np.float64) if is_paper and fits else None


def _corners(small: Grey) -> Floats | None:
    """Clockwise from the top left. None if cutting along them could cut off a part of the page."""
    corners = _outline(small)
    if corners is None:
        return None
    # A shadow or a dark band also bounds a light area, and then there is print beyond it.
    inside = np.zeros_like(small)
    cv2.fillConvexPoly(inside, corners.astype(np.int32), (1,))
    outside = cv2.dilate(inside, np.ones((9, 9), np.uint8)) == 0
    detail = cv2.absdiff(small, cv2.medianBlur(small, 7)) > 0.2 * cv2.medianBlur(small, 7) + 6
    if (detail & outside).sum() > 0.01 * (detail & (inside > 0)).sum():
        return None
    across, down = (corners - corners.mean(axis=0)).T
    return corners[np.argsort(np.arctan2(down, across))]


def evenly_lit(picture: Grey) -> Grey:
    """At the working size, with white paper and black ink."""
    page = with_pixels(picture, WORKING_PIXELS)
    small = cv2.medianBlur(with_pixels(page, SMALL_PIXELS), 3)
    light = np.maximum(closed(small, SHADOW, SHADOW), DARKEST_PAPER)
    even = cv2.divide(page, resized(light, page.shape[1], page.shape[0]), scale=WHITE)
    black = min(float(np.percentile(even[::3, ::3], INK_SHARE)), WHITE * 0.6)
    levels = np.interp(np.arange(WHITE + 1), [black, WHITE], [0, WHITE]).astype(np.uint8)
    return cv2.LUT(even, levels)
