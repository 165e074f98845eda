"""Makes all text dark on white, takes ruled lines away, and finds each connected spot of ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from .blocks import Block, covered_by
from .grey import WHITE, Grey, closed, opened, widened

FAINTEST = 50  # Levels of grey between ink and its paper.
SHARE_OF_DARKEST = 0.45  # Ink is at least so dark, beside the darkest ink near it.
SAME_TINT = 25
PAPER = 200  # A ground that is lighter than this has no light text on it.
EDGE = 5  # Pixels.
# In ems of the page's usual text.
SMALLEST_CELL = (1.5, 0.75)  # Its width and its height.
LEVEL_RULE, UPRIGHT_RULE = 2.5, 1.5
LARGE_TEXT = 0.75  # The thickness of a block whose letters could pass for upright rules.


@dataclass(frozen=True, slots=True)
class Spot:
    """A box around ink, in pixels. `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def dark_on_white(page: Grey, blocks: list[Block], em: float) -> Grey:
    """Shaded cells become white, and so do dark ones, whose light text becomes dark."""
    page = _with_light_text_inverted(page, blocks, em)
    paper = closed(cv2.blur(page, (3, 3)), em, em)
    return cv2.divide(page, np.maximum(paper, 2 * FAINTEST), scale=WHITE)


def _with_light_text_inverted(page: Grey, blocks: list[Block], em: float) -> Grey:
    tints = {block: tint for block in blocks if (tint := _tint_under(block, page)) is not None}
    if not tints:
        return page
    # Dark text just beside a dark cell must not count as a part of it.
    on_paper = [b for b in blocks if b not in tints and np.median(b.cut_from(page)) > PAPER]
    is_on_paper = widened(covered_by(on_paper, page), em / 2, em / 2) > 0
    ground = opened(cv2.blur(np.where(is_on_paper, np.uint8(WHITE), page), (3, 3)), em / 2, em / 2)
    cells = np.zeros((page.shape[0] + 2, page.shape[1] + 2), np.uint8)
    only_marking = 4 | 1 << 8 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
    for block, tint in tints.items():
        x, y = map(int, block.outline.mean(axis=0))
        if not cells[y + 1, x + 1] and abs(int(ground[y, x]) - tint) < 2 * SAME_TINT:
            cv2.floodFill(ground, cells, (x, y), (0,), (WHITE,), (SAME_TINT,), only_marking)
    # The filling also runs along the rules that touch a cell, and into bold digits beside those.
    cells = opened(np.ascontiguousarray(cells[1:-1, 1:-1]), *(side * em for side in SMALLEST_CELL))
    room = np.maximum(WHITE - ground, 2 * FAINTEST)
    text = WHITE - cv2.divide(cv2.subtract(page, ground), room, scale=WHITE)
    # A cell's blurred edge is lighter than its ground, and would be left as a frame.
    text[widened(1 - cells, EDGE, EDGE) > 0] = WHITE
    return np.where(widened(cells, EDGE + 2, EDGE + 2) > 0, text, page)


def _tint_under(block: Block, page: Grey) -> float | None:
    """The grey of its ground, if its text is lighter than that."""
    dark, usual, light = np.percentile(block.cut_from(page), [15, 50, 97])
    is_light = light - usual > max(2 * (usual - dark), FAINTEST)
    return float(usual) if is_light else None


def ink_of(page: Grey, em: float) -> Grey:
    """A mask that is 1 on ink."""
    darkness = WHITE - cv2.GaussianBlur(page, (3, 3), 0)
    nearby = cv2.convertScaleAbs(widened(darkness, em / 2, em / 2), alpha=SHARE_OF_DARKEST)
    return (darkness > np.maximum(nearby, FAINTEST)).astype(np.uint8)


def level_rules(page: Grey, em: float) -> Grey:
    # Widening joins the steps of a rule that is thin and not quite level.
    return opened(widened(_any_ink(page), 1, 3), LEVEL_RULE * em, 1)


def without_rules(page: Grey, blocks: list[Block], em: float) -> Grey:
    """An upright rule beside a figure would be read as a 1, and a level one as a minus."""
    text, large = covered_by(blocks, page), np.zeros_like(page)
    for block in blocks:
        if block.thickness > LARGE_TEXT * em and 2 < block.length / block.thickness < 30:
            left, top, width, height = cv2.boundingRect(block.outline)
            rows = slice(max(top - height, 0), top + 2 * height)
            large[rows, max(left - height, 0) : left + width + height] |= width > height
    upright = opened(widened(_any_ink(page), 3, 1), 1, UPRIGHT_RULE * em) & (1 - large)
    # Within a line of text, it may be the feet of letters that touch.
    level = level_rules(page, em) & (1 - widened(text, em / 2, em / 4)) & (1 - large)
    return np.where(widened(upright, 3, 1) | level, np.uint8(WHITE), page)


def _any_ink(page: Grey) -> Grey:
    return (page < WHITE - FAINTEST).astype(np.uint8)


def spots_in(ink: Grey, smallest: float) -> list[Spot]:
    """Those that are at least `smallest` wide or high."""
    boxes = cv2.connectedComponentsWithStats(ink)[2][1:, :4]
    return [
        Spot(left, top, left + width, top + height)
        for left, top, width, height in boxes[boxes[:, 2:].max(axis=1) >= smallest].tolist()
    ]
