"""Writes what was read as `words.json`, in points, and each page as a preview."""

import json
from typing import Any

import cv2

from .blocks import Block
from .grey import WHITE, resized
from .pages import ReadPage
from .spelling import ReadWord

ASCENT, DESCENT = 0.8, 0.2  # As for the words of a PDF.
PREVIEW_SCALE = 1.5  # 108 dpi, at which small print can be read.
PREVIEW_STEP = 17  # Sixteen greys look the same on a page of text, and compress far better.
NEARLY_WHITE = 225


def described(page: ReadPage, number: int) -> dict[str, Any]:
    """A page as `parser.auto.scan.pages_from` takes it."""

    def points(*pixels: float) -> list[float]:
        return [round(each * page.points_per_pixel, 2) for each in pixels]

    def box(word: ReadWord) -> list[float]:
        top, bottom = word.baseline - ASCENT * word.em, word.baseline + DESCENT * word.em
        return points(word.left, top, word.right, bottom)

    def stamp(block: Block, text: str) -> list[Any]:
        left, top, width, height = cv2.boundingRect(block.outline)
        return [text, *points(2 * block.thickness, left, top, left + width, top + height)]

    height, width = points(*page.picture.shape)
    return {
        "number": number,
        "width": width,
        "height": height,
        "words": [[w.text, *box(w), round(w.confidence, 3)] for w in page.words if w.text],
        "unread": [box(word) for word in page.words if not word.text],
        "stamps": [stamp(block, text) for block, text in page.stamps.items()],
    }


def words_json(pages: list[dict[str, Any]]) -> bytes:
    return json.dumps({"pages": pages}, ensure_ascii=False, separators=(",", ":")).encode()


def preview(page: ReadPage) -> bytes:
    height, width = (side * page.points_per_pixel * PREVIEW_SCALE for side in page.picture.shape)
    small = resized(page.picture, width, height)
    levels = small // PREVIEW_STEP * PREVIEW_STEP
    levels[small > NEARLY_WHITE] = WHITE
    return cv2.imencode(".png", levels, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes()
