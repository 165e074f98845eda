"""Which rows belong to which line. Its text may wrap above, below or around its figures."""

from collections.abc import Sequence
from itertools import pairwise

from .layout import Item
from .rows import Row

# Gaps between rows, in lines.
WRAPPED = 0.75  # Up to here, text can be one paragraph.
DETACHED = 1.6  # From here, text is no longer the line's.
CLEARLY = 0.15
MAX_ROWS = 30


def find_blocks(rows: Sequence[Row], lines: Sequence[Item], stops: set[Row]) -> list[list[Row]]:
    """The rows of each of one table's lines. `stops` are rows that no line's text runs past."""
    index = {row: at for at, row in enumerate(rows)}
    anchors = [index[line.row] for line in lines]

    def gap_above(at: int) -> float:
        return rows[at - 1].gap_to(rows[at])

    def goes_on_below(at: int) -> bool:
        return at + 1 < len(rows) and rows[at + 1] not in stops and gap_above(at + 1) < WRAPPED

    # Figures on a row of their own, under their text: then the gaps need not tell anything.
    text_comes_first = (
        bool(anchors)
        and anchors[0] > 0
        and gap_above(anchors[0]) >= 0
        and not any(line.row.has_a_name for line in lines)
    )

    def start_of(previous: int, at: int) -> int:
        """Text above the figures is theirs if it is clearly nearer to them."""
        reach = range(max(previous + 1, at - MAX_ROWS, 1), at + 1)
        limit = WRAPPED
        if previous >= 0 and not text_comes_first:
            limit = min(limit, max(map(gap_above, reach)) - CLEARLY)
        start = at
        while (
            start - 1 > previous
            and start in reach
            and rows[start - 1] not in stops
            and gap_above(start) < limit
        ):
            start -= 1
        is_a_title = previous < 0 and rows[at].has_a_name and not goes_on_below(at)
        return at if start < at and is_a_title and gap_above(at) > WRAPPED / 2 else start

    starts = [start_of(previous, at) for previous, at in pairwise([-1, *anchors])]
    blocks = []
    for start, at, limit in zip(starts, anchors, [*starts[1:], len(rows)], strict=False):
        end = at + 1
        while (
            end < min(limit, at + MAX_ROWS) and rows[end] not in stops and gap_above(end) < DETACHED
        ):
            end += 1
        blocks.append(list(rows[start:end]))
    return blocks
