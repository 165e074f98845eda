"""Which rows belong to which line. Its text may wrap above, below or around its figures."""

from collections.abc import Sequence
from itertools import islice, pairwise

from .layout import Item
from .rows import Phrase, Row

# Gaps between rows, in lines.
WRAPPED = 0.75  # Up to here, text can be one paragraph.
DETACHED = 1.6  # From here, text is no longer the line's.
CLEARLY = 0.15
MAX_ROWS = 30
LONGEST_TITLE = 3  # In words.


def find_blocks(rows: Sequence[Row], lines: Sequence[Item], stops: set[Row]) -> list[list[Row]]:
    """The rows of each of one table's lines. `stops` are rows that no line's text runs past."""
    if not lines:
        return []
    index = {row: at for at, row in enumerate(rows)}
    anchors = [index[line.row] for line in lines]

    def gap_above(at: int) -> float:
        return rows[at - 1].gap_to(rows[at])

    def goes_on_below(at: int) -> bool:
        return at + 1 < len(rows) and rows[at + 1] not in stops and gap_above(at + 1) < WRAPPED

    # Figures on a row of their own, under their text: then the gaps need not tell anything.
    has_text_above = anchors[0] > 0 and gap_above(anchors[0]) >= 0
    text_comes_first = has_text_above and not any(line.row.has_a_name for line in lines)
    # Or on the last row of their text, which shows where a name begins in the middle of a sentence.
    if not text_comes_first and not goes_on_below(anchors[-1]):
        text_comes_first = any(
            at - 1 > previous and rows[at - 1] not in stops and _goes_on(rows[at - 1], rows[at])
            for previous, at in pairwise([-1, *anchors])
        )

    def start_of(previous: int, at: int) -> int:
        """Text above the figures is theirs if it is clearly nearer to them."""
        reach = range(max(previous + 1, at - MAX_ROWS, 1), at + 1)
        limit = WRAPPED
        if previous >= 0 and not text_comes_first:
            limit = min(limit, max(map(gap_above, reach)) - CLEARLY)

        start, highest = at, max(previous + 1, reach.start - 1)
        while start > highest and rows[start - 1] not in stops and gap_above(start) < limit:
            start -= 1
        if start == at or gap_above(start + 1) < 0:
            return start
        begins_a_section = start == 0 or rows[start - 1] in stops
        if begins_a_section and _is_a_title(rows[start], rows[start + 1]):
            return start + 1
        is_apart = previous < 0 and not goes_on_below(at) and gap_above(at) > WRAPPED / 2
        is_apart = is_apart and not _wraps(rows[at - 1])
        return at if is_apart and rows[at].has_a_name else start

    starts = [
        _start_of_sentence(rows, start_of(previous, at), range(previous + 1, at), stops)
        for previous, at in pairwise([-1, *anchors])
    ]
    blocks = []
    for start, at, limit in zip(starts, anchors, [*starts[1:], len(rows)], strict=False):
        end, furthest = at + 1, min(limit, at + MAX_ROWS)
        while end < furthest and rows[end] not in stops and gap_above(end) < DETACHED:
            end += 1
        blocks.append(list(rows[start:end]))
    return blocks


def _start_of_sentence(rows: Sequence[Row], start: int, free: range, stops: set[Row]) -> int:
    """A name does not begin in the middle of a sentence. `free` are the rows between two lines."""

    def continued(at: int) -> int | None:
        above = (each for each in (at - 1, at - 2) if each >= 0 and rows[each].has_a_name)
        return next((each for each in islice(above, 1) if _goes_on(rows[each], rows[at])), None)

    if not any(phrase.text[0].islower() for phrase in rows[start].phrases):
        return start
    first = start
    while (above := continued(first)) is not None:
        if above not in free or rows[above] in stops:  # It is the line before's sentence.
            return next((at for at in range(start, free.stop) if continued(at) is None), free.stop)
        first = above
    return first


def _name(row: Row) -> Phrase | None:
    return max((p for p in row.phrases if p.is_text), key=lambda p: len(p.text), default=None)


def _goes_on(above: Row, row: Row) -> bool:
    if not (second := _name(row)) or not second.text[0].islower() or not (first := _name(above)):
        return False
    return abs(first.left - second.left) < row.size and above.gap_to(row) < WRAPPED


def _wraps(row: Row) -> bool:
    """No heading or title ends in a comma or a small word."""
    last = row.words[-1].text
    return last.endswith(",") or (last.islower() and len(last) <= 3 and len(row.words) > 2)


def _is_a_title(row: Row, below: Row) -> bool:
    """Text that wraps fills its row, so a short one over a longer one did not wrap."""
    title, name = _name(row), _name(below)
    if not (title and name and below.has_a_name) or len(row.phrases) > 1 or _goes_on(row, below):
        return False
    is_short = len(title.words) <= LONGEST_TITLE and title.right + row.size < name.right
    return is_short and not _wraps(row)
