"""Gathers ink into segments: stretches of one line of text with no wide gap in them.

The finder passes over some digits that stand alone, and often leaves a minus sign out of its
number. So all ink of the size of a character is put into a segment, whether it was found or not.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from .blocks import Block
from .grey import Grey
from .ink import Spot, spots_in

CAPITALS = 0.72  # Their height, in ems. All the distances below are in ems too.
SMALLEST_SPOT = 0.2
LOWEST_CHARACTER, TALLEST_CHARACTER = 0.4, 1.5
THICKEST_DASH, LONGEST_DASH = 0.2, 1.1
NEAR = 0.7  # Pieces of a line that are closer than this are read together.
REACH = 0.45  # A sign or a full stop is no further than this from its word.
WIDE_GAP = 1.3
TOO_TALL = 2.6  # For a letter of a block, in that block's thickness.
MOST_STRAYS = 600  # The largest are kept.


@dataclass(eq=False)
class Segment:
    left: int
    right: int
    top: float  # Of its tallest characters.
    baseline: float
    was_found: bool  # If not, it may be no text at all.

    @property
    def em(self) -> float:
        return (self.baseline - self.top) / CAPITALS

    @property
    def middle(self) -> float:
        return (self.top + self.baseline) / 2


def segments_of(ink: Grey, lines: list[Block], em: float) -> list[Segment]:
    owned, strays = _owners(spots_in(ink, SMALLEST_SPOT * em), lines, ink)
    found = []
    for line in lines:
        if _is_several_lines(line, owned[line]) or _is_part_of_one(line, owned[line], em):
            strays += owned[line]
        else:
            found.append(_of_line(line, owned[line]))
    characters = sorted((s for s in strays if _is_a_character(s, em)), key=lambda s: -s.height)
    alone = [Segment(s.left, s.right, s.top, s.bottom, False) for s in characters[:MOST_STRAYS]]
    segments = _joined([*found, *alone])
    dashes = [spot for spot in strays if _is_a_dash(spot, em)][:MOST_STRAYS]
    pieces = [*segments, *_of_dashes(dashes, segments)]
    segments = _joined([_with_its_marks(piece, ink) for piece in pieces])
    return [part for segment in segments for part in _split(segment, ink)]


def blank_runs(ink: Grey, segment: Segment) -> list[tuple[int, int]]:
    """Where each stretch with no ink begins and ends, between the segment's first ink and last."""
    rows = slice(max(round(segment.top), 0), round(segment.baseline + 0.1 * segment.em) + 1)
    inked = np.flatnonzero(ink[rows, segment.left : segment.right].any(axis=0)) + segment.left
    return [(one + 1, other) for one, other in pairwise(inked.tolist()) if other > one + 1]


def _owners(
    spots: list[Spot], lines: list[Block], ink: Grey
) -> tuple[dict[Block, list[Spot]], list[Spot]]:
    """The spots that each line runs through, and those that none does."""
    numbers = np.zeros(ink.shape, np.uint16)
    for number, line in enumerate(lines, 1):
        cv2.fillPoly(numbers, [line.outline], (number,))
    owned, strays = defaultdict(list), []
    for spot in spots:
        under = numbers[spot.top : spot.bottom, spot.left : spot.right]
        if under.any():
            owned[lines[np.bincount(under[under > 0]).argmax() - 1]].append(spot)
        else:
            strays.append(spot)
    return owned, strays


def _is_several_lines(line: Block, spots: list[Spot]) -> bool:
    """The finder may take a column of short numbers for one piece of text."""
    tall = [spot for spot in spots if spot.height > 0.6 * max(each.height for each in spots)]
    is_stacked = len(tall) > 1 and max(s.top for s in tall) >= min(s.bottom for s in tall)
    return is_stacked and np.ptp(line.outline[:, 1]) > 1.5 * max(spot.height for spot in tall)


def _is_part_of_one(line: Block, spots: list[Spot], em: float) -> bool:
    """Of a digit that stands alone, the finder may mark only a dot."""
    return bool(spots) and all(
        _is_a_character(spot, em) and spot.height >= TOO_TALL * line.thickness for spot in spots
    )


def _of_line(line: Block, spots: list[Spot]) -> Segment:
    """Spots that are far too tall have run into another line, or into a signature."""
    left, right = map(int, line.ends)
    thickness = min(line.thickness, float(np.ptp(line.outline[:, 1])))
    fitting = [spot for spot in spots if spot.height < TOO_TALL * thickness]
    letters = [spot for spot in fitting if spot.height > 0.55 * thickness]
    if not letters:
        return Segment(left, right + 1, line.y - 0.65 * thickness, line.y + 0.65 * thickness, True)
    tallest = max(spot.height for spot in letters)
    letters = [spot for spot in letters if spot.height > 0.5 * tallest]
    baseline = float(np.percentile([spot.bottom for spot in letters], 35, method="lower"))
    top = float(np.percentile([spot.top for spot in letters], 15, method="nearest"))
    inked = min(spot.left for spot in fitting), max(spot.right for spot in fitting)
    left = inked[0] if inked[0] < left + thickness else left
    right = inked[1] if inked[1] > right - thickness else right
    return Segment(left, right, min(top, baseline - 0.55 * thickness), baseline, True)


def _is_a_character(spot: Spot, em: float) -> bool:
    return LOWEST_CHARACTER * em < spot.height < TALLEST_CHARACTER * em and spot.width < 4 * em


def _is_a_dash(spot: Spot, em: float) -> bool:
    is_flat = spot.height <= THICKEST_DASH * em and spot.width >= 1.5 * spot.height
    return is_flat and spot.width < LONGEST_DASH * em


def _of_dashes(dashes: list[Spot], segments: list[Segment]) -> Iterator[Segment]:
    """Those at the height of a minus sign in some row, each as high as the text nearest to it."""
    for dash in dashes:
        beside = [s for s in segments if -0.1 * s.em < dash.middle - s.middle < 0.22 * s.em]
        if nearest := min(beside, key=lambda s: _gap(s, dash), default=None):
            yield Segment(dash.left, dash.right, nearest.top, nearest.baseline, False)


def _with_its_marks(segment: Segment, ink: Grey) -> Segment:
    """Widened over the ink just beyond its ends, however small that is."""
    reach, most = round(REACH * segment.em), round(segment.em)
    start = max(segment.left - most, 0)
    rows = slice(max(round(segment.top + 0.15 * segment.em), 0), round(segment.baseline))
    inked = (np.flatnonzero(ink[rows, start : segment.right + most].any(axis=0)) + start).tolist()
    left, right = segment.left, segment.right
    for x in reversed(inked):
        left = x if left - reach <= x < left else left
    for x in inked:
        right = x + 1 if right <= x < right + reach else right
    return replace(segment, left=left, right=right)


def _gap(one: Segment, other: Segment | Spot) -> int:
    return max(one.left, other.left) - min(one.right, other.right)


def _joined(pieces: list[Segment]) -> list[Segment]:
    segments: list[Segment] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        before = next((each for each in reversed(segments) if _goes_on(each, piece)), None)
        if before is None:
            segments.append(piece)
            continue
        chief = max(before, piece, key=lambda each: (each.was_found, each.right - each.left))
        before.top, before.baseline = chief.top, chief.baseline
        before.right, before.was_found = max(before.right, piece.right), chief.was_found
    return segments


def _goes_on(before: Segment, piece: Segment) -> bool:
    smaller, larger = sorted((before.em, piece.em))
    if piece.left - before.right > NEAR * smaller:
        return False
    if before.was_found and piece.was_found and piece.left >= before.right:
        return abs(before.baseline - piece.baseline) < 0.2 * smaller and larger < 1.5 * smaller
    return abs(before.middle - piece.middle) < 0.3 * larger and larger < 2 * smaller


def _split(segment: Segment, ink: Grey) -> Iterator[Segment]:
    """The reader would close a wide gap, or put only a space for it."""
    gaps = [run for run in blank_runs(ink, segment) if run[1] - run[0] > WIDE_GAP * segment.em]
    edges = [segment.left, *(edge for gap in gaps for edge in gap), segment.right]
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if right - left > 0.1 * segment.em or not gaps:
            yield Segment(left, right, segment.top, segment.baseline, segment.was_found)
