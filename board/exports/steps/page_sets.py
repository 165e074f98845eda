"""Sets of pages as people write them, such as `1-3,7`, `5-`, `odd` or `2-last`.

`r2` is the second page from the end. A part after `!` takes pages away, as in `1-,!3`. A set that
opens with `among` means those of its pages that the PDF has, each once and in the PDF's order.
"""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StringConstraints

_PAGE = r"r?[1-9][0-9]{0,5}|last"
_RANGE = re.compile(rf"({_PAGE})?\s*(?:([-–])\s*({_PAGE})?)?")
_EVERY_SECOND = {"odd": 1, "even": 2}
_AMONG = "among "
_FORM = "give pages and rising ranges, such as 1-3,7 or 2-last, or odd or even"


def pages_of(text: str, count: int) -> list[int]:
    """The pages' indexes from 0, in the order given. A range stops at the last page.

    Raises `LookupError` with the number of a page that lies beyond the last. For one that lies
    before the first, the number is counted from the end, and negative.
    """
    parts, is_filter = _parts(text), text.lower().startswith(_AMONG)
    indexes = [*range(count)] if parts[0].startswith("!") else []
    for part in parts:
        if part.startswith("!"):
            unwanted = _indexes(part[1:], count)
            indexes = [index for index in indexes if index not in unwanted]
        elif is_filter:
            indexes = sorted({*indexes, *_indexes(part, count)})
        elif part not in _EVERY_SECOND and (first := _ends(part, count)[0]) > count:
            raise LookupError(first)
        elif part not in _EVERY_SECOND and (last := _ends(part, count)[1]) < 1:
            raise LookupError(last - count - 1)
        else:
            indexes += _indexes(part, count)
    return indexes


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.lower().removeprefix(_AMONG).split(",")]


def _indexes(part: str, count: int) -> range:
    if part in _EVERY_SECOND:
        return range(_EVERY_SECOND[part] - 1, count, 2)
    first, last = _ends(part, count)
    return range(max(first, 1) - 1, min(last, count))


def _ends(part: str, count: int) -> tuple[int, int]:
    found = _RANGE.fullmatch(part)
    if not found or not (found[1] or found[3]):
        raise ValueError(_FORM)
    first = found[1] or "1"
    last = found[3] or ("last" if found[2] else first)
    return _number(first, count), _number(last, count)


def _number(page: str, count: int) -> int:
    page = page.replace("last", "r1")
    return count + 1 - int(page[1:]) if page.startswith("r") else int(page)


def _checked(text: str) -> str:
    for part in (each.removeprefix("!") for each in _parts(text)):
        if part not in _EVERY_SECOND:
            first, last = _ends(part, 10**7)
            if first > last:
                raise ValueError(_FORM)
    return text


def _as_text(pages: object) -> object:
    return str(pages) if type(pages) is int else pages


PageSet = Annotated[
    str, StringConstraints(max_length=2000), BeforeValidator(_as_text), AfterValidator(_checked)
]
