"""Wipes dust off a page. A speck beside a digit would be read as a decimal mark.

The page's blank parts show what its specks are like. On a clean page, nothing is wiped.
"""

import cv2
import numpy as np

from .blocks import Block, covered_by, written_area
from .grey import WHITE, Grey, widened
from .segments import Segment, blank_runs

DARK = 60  # Levels of grey below white.
FEWEST_SPECKS = 15
THINNEST_DUST = 0.02  # Specks to the square em. Fewer will hardly fall into a figure.
USUAL, LEEWAY = 90, 1.35  # A percentile of the specks, and how far others may exceed it.
# In square ems of black. A full stop has more ink than the first, and a letter than the second.
MOST_INK_IN_TEXT, MOST_INK = 0.007, 0.03
# In ems.
ROOM_FOR_A_MARK = 0.28
MARK_REACH = 0.2  # Above and below the baseline.


def without_specks(page: Grey, blocks: list[Block], em: float) -> Grey:
    darkness = WHITE - page
    count, numbers = cv2.connectedComponents((darkness > DARK).astype(np.uint8))
    inked = numbers > 0
    owners, levels = numbers[inked], darkness[inked].astype(np.float64)
    ink = np.bincount(owners, levels, count) / (WHITE * em * em)
    darkest = np.ones(count)
    np.maximum.at(darkest, owners, levels)
    breadth = ink / darkest  # A pale full stop has little ink too, but is broader.

    blank = written_area(blocks, page, 0) > widened(covered_by(blocks, page), 3 * em, 1.5 * em)
    is_dust = (np.bincount(owners, ~blank[inked], count) == 0) & (ink > 0) & (ink < MOST_INK)
    if is_dust.sum() < max(FEWEST_SPECKS, THINNEST_DUST * blank.sum() / em**2):
        return page
    most_ink, broadest = (LEEWAY * np.percentile(each[is_dust], USUAL) for each in (ink, breadth))
    is_speck = (ink > 0) & (ink <= min(most_ink, MOST_INK_IN_TEXT)) & (breadth <= broadest)
    wiped = widened(is_speck[numbers].astype(np.uint8), 3, 3) > 0
    return np.where(wiped & (is_speck[numbers] | ~inked), np.uint8(WHITE), page)


def with_pale_marks(wiped: Grey, unwiped: Grey, segments: list[Segment], ink: Grey) -> Grey:
    """A pale full stop is no more than a speck, but the type leaves room for it. It is put back."""
    page = wiped.copy()
    for segment in segments:
        reach = MARK_REACH * segment.em
        rows = slice(max(round(segment.baseline - reach), 0), round(segment.baseline + reach))
        for left, right in blank_runs(ink, segment):
            if right - left >= ROOM_FOR_A_MARK * segment.em:
                page[rows, left:right] = unwiped[rows, left:right]
    return page
