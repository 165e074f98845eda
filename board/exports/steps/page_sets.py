"""Sets of pages as people write them, such as `1-3,7`, `5-`, `odd` or `2-last`."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StringConstraints

_PAGE = r"[1-9][0-9]{0,5}|last"
_RANGE = re.compile(rf"({_PAGE})?\s*(?:([-–])\s*({_PAGE})?)?")
_EVERY_SECOND = {"odd": 1, "even": 2}
_FORM = "give pages and rising ranges, such as 1-3,7 or 2-last, or odd or even"


def pages_of(text: str, count: int) -> list[int]:
    """The pages' indexes from 0, in the order given. A range stops at the last page.

    Raises `LookupError` with the number of a page that lies beyond the last.
    """
    indexes: list[int] = []
    for part in _parts(text):
        if part in _EVERY_SECOND:
            indexes += range(_EVERY_SECOND[part] - 1, count, 2)
            continue
        first, last = _ends(part, count)
        if first > count:
            raise LookupError(first)
        indexes += range(first - 1, min(last, count))
    return indexes


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.lower().split(",")]


def _ends(part: str, count: int) -> tuple[int, int]:
    found = _RANGE.fullmatch(part)
    if not found or not (found[1] or found[3]):
        raise ValueError(_FORM)
    first = found[1] or "1"
    last = found[3] or ("last" if found[2] else first)
    return (count if first == "last" else int(first)), (count if last == "last" else int(last))


def _checked(text: str) -> str:
    for part in _parts(text):
        if part not in _EVERY_SECOND:
            first, last = _ends(part, 10**6)
            if first > last:
                raise ValueError(_FORM)
    return text


def _as_text(pages: object) -> object:
    return str(pages) if type(pages) is int else pages


PageSet = Annotated[
    str, StringConstraints(max_length=2000), BeforeValidator(_as_text), AfterValidator(_checked)
]
