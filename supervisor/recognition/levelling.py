"""Makes a page's rows level and its columns plumb, where the paper was skewed, tilted or curled.

The page is moved by smooth functions of the place. Their weights are those under which each line
of text is level and goes on in its neighbour, and under which the most lines begin or end alike.
"""

from itertools import product

import cv2
import numpy as np

from .blocks import Block, blocks_in, usual_thickness, written_area
from .grey import WHITE, Floats, Grey
from .ink import level_rules

# The powers of x and y in each term of the vertical shift, and how much it costs to use the term.
TERMS = {(1, 0): 0.001, (1, 1): 0.03, (2, 0): 0.1, (2, 1): 0.2, (1, 2): 0.5, (3, 0): 0.7}
STEEPEST = 12  # Degrees. A line that is steeper is a stamp.
# In thicknesses of a block.
SAMPLE_LENGTH = 4
SAME_ROW = (0.8, 0.6, 0.4, 0.4)  # In each round of the fit.
SAME_EDGE = 0.3
SHORTEST_RULE = 15
MOST_LINES = 400
LEANS = np.arange(-0.12, 0.121, 0.008)
CLEARLY_BETTER = 1.3
GRID = 16  # Pixels between the places at which the shift is worked out.


def levelled(page: Grey, mask: Grey, blocks: list[Block]) -> tuple[Grey, Grey]:
    """The page and the finder's mask of it, both moved alike."""
    lines = [b for b in blocks if abs(b.angle) < STEEPEST or not b.is_long][:MOST_LINES]
    if not lines:
        return page, mask
    height, width = page.shape
    middle, unit = np.array([width, height]) / 2, max(width, height) / 2
    usual = usual_thickness(lines)
    traces, rules = (
        [(_trace(block, usual) - middle) / unit for block in each]
        for each in (lines, _rules(page, lines, usual))
    )
    weights = _vertical_weights(traces, rules, usual / unit)
    ends = np.array([[(x, line.y) for x in line.ends] for line in lines])
    lean, spread = _leans((ends - middle) / unit, -weights[0], usual / unit)

    columns, rows = (np.linspace(0, side, max(side // GRID, 2) + 1) for side in (width, height))
    between = np.meshgrid((columns[1:] + columns[:-1]) / 2, (rows[1:] + rows[:-1]) / 2)
    target = (np.stack(between, axis=-1) - middle) / unit
    source = target.copy()
    for _ in range(4):  # The shifts are known by where a point comes from, which is what is sought.
        x, y = source[..., 0], source[..., 1]
        source = target - np.stack([(lean + spread * x) * y, _terms(source) @ weights], axis=-1)
    shifts = cv2.resize(((source - target) * unit).astype(np.float32), (width, height))
    across = shifts[..., 0] + np.arange(width, dtype=np.float32)
    down = shifts[..., 1] + np.arange(height, dtype=np.float32)[:, np.newaxis]
    return (
        cv2.remap(page, across, down, cv2.INTER_CUBIC, borderValue=(WHITE,)),
        cv2.remap(mask, across, down, cv2.INTER_NEAREST),
    )


def _rules(page: Grey, lines: list[Block], thickness: float) -> list[Block]:
    """Ruled lines show the page's shape more exactly than text does."""
    found = blocks_in(level_rules(page, thickness) & written_area(lines, page, thickness))[
        :MOST_LINES
    ]
    least = SHORTEST_RULE * thickness
    return [rule for rule in found if rule.length > least and rule.thickness < 2 * thickness]


def _trace(line: Block, thickness: float) -> Floats:
    """Points along the line's middle, from left to right."""
    left, right = line.ends
    count = max(int((right - left) / (SAMPLE_LENGTH * thickness)), 1)
    part = ((line.outline[:, 0] - left) * count / (right - left + 1)).astype(int)
    return np.array([line.outline[part == each].mean(axis=0) for each in range(count)])


def _terms(points: Floats) -> Floats:
    x, y = points[..., 0], points[..., 1]
    return np.stack([x**across * y**down for across, down in TERMS], axis=-1)


def _vertical_weights(traces: list[Floats], rules: list[Floats], thickness: float) -> Floats:
    level = [*traces, *rules]
    points = np.concatenate(level)
    centres = np.concatenate([np.tile(each.mean(axis=0), (len(each), 1)) for each in level])
    weights = _fit(points, centres, np.zeros(len(TERMS)), np.inf)
    lefts, rights = (np.array([trace[end] for trace in traces]) for end in (0, -1))
    for slack in SAME_ROW:
        ends, starts = _neighbours(rights, lefts, weights, slack * thickness)
        pairs = np.concatenate([points, ends]), np.concatenate([centres, starts])
        weights = _fit(*pairs, weights, slack * thickness / 2)
    return weights


def _neighbours(
    rights: Floats, lefts: Floats, weights: Floats, slack: float
) -> tuple[Floats, Floats]:
    """The end of each line that has another beside it in its row, and the start of that other."""
    end_levels, start_levels = (each[:, 1] + _terms(each) @ weights for each in (rights, lefts))
    gaps = lefts[np.newaxis, :, 0] - rights[:, np.newaxis, 0]
    is_beside = (gaps > 0) & (np.abs(start_levels - end_levels[:, np.newaxis]) < slack)
    nearest = np.where(is_beside, gaps, np.inf).argmin(axis=1)
    has_one = is_beside.any(axis=1)
    return rights[has_one], lefts[nearest[has_one]]


def _fit(ones: Floats, others: Floats, earlier: Floats, slack: float) -> Floats:
    """The weights that bring each pair of points level. Pairs that were far off count for less."""
    terms, drops = _terms(ones) - _terms(others), others[:, 1] - ones[:, 1]
    trust = 1 / (1 + ((terms @ earlier - drops) / slack) ** 2)
    costs = np.diag(list(TERMS.values())) / 10
    system = np.concatenate([terms * trust[:, np.newaxis], costs])
    wanted = np.concatenate([drops * trust, np.zeros(len(TERMS))])
    return np.linalg.lstsq(system, wanted)[0]


def _leans(ends: Floats, skew: float, thickness: float) -> tuple[float, float]:
    """How far columns lean in the page's middle, and how that changes from left to right.

    Unless the text clearly shows otherwise, they stand at right angles to the rows.
    """
    x, y = ends[..., 0], ends[..., 1]

    def alignment(lean: float, spread: float) -> float:
        edges = np.sort(x + (lean + spread * x) * y, axis=0)
        gaps = np.concatenate([edges[step:] - edges[:-step] for step in (1, 2, 3, 5)])
        return float(np.exp(-((gaps / (SAME_EDGE * thickness)) ** 2)).sum())

    lean, spread = max(product(skew + LEANS, 2 * LEANS), key=lambda each: alignment(*each))
    is_better = alignment(lean, spread) > CLEARLY_BETTER * alignment(skew, 0)
    return (float(lean), float(spread)) if is_better else (skew, 0)
