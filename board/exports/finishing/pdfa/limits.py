"""How large a number, a name, a text or a list may be."""

import hashlib
import re
from decimal import Decimal

import pikepdf
from pikepdf import Array, Dictionary, Name, String

from .review import ONLY_LATER_LEVELS, Review

MAX_STRING = 32_767
TOO_LONG = f"a piece of text is longer than {MAX_STRING:,} bytes"
_MAX_NAME = 127
_MAX_INTEGER = 2**31 - 1
_MAX_REAL_IN_PART_1 = 32_767
_MAX_ITEMS_IN_PART_1 = {Array: 8191, Dictionary: 4095}
_MIN_REAL, _MAX_REAL = Decimal("1.175e-38"), Decimal("3.4e38")
# Drawing instructions that have none of these need no look at each operand.
_LARGE_OR_TINY = re.compile(rb"[^\w.<]\d{5}(?:\d*\.|\d{5})|\.0{37}|/[^\s/<(\[]{128}")


def may_exceed(content: bytes) -> bool:
    return bool(_LARGE_OR_TINY.search(b" " + content))


def within_limits(value: object, review: Review) -> object:
    """The value itself, or one that has the same effect. It does not look inside containers."""
    if isinstance(value, int):
        return value if abs(value) <= _MAX_INTEGER else _too_large(Decimal(value), review)
    if isinstance(value, Decimal):
        if abs(value) > (_MAX_REAL_IN_PART_1 if review.is_part_1 else _MAX_REAL):
            # A whole number may be larger than a fraction, and differs by 0.002% at most.
            return round(value) if abs(value) < _MAX_INTEGER else _too_large(value, review)
        return 0 if 0 < abs(value) < _MIN_REAL else value
    if isinstance(value, Name):
        return _substitute(name) if len(name := bytes(value)) > _MAX_NAME else value
    if isinstance(value, String) and len(bytes(value)) > MAX_STRING:
        review.fault(TOO_LONG)
    return value


def operand_within_limits(value: object, review: Review) -> object:
    if isinstance(value, Array):
        check_length(value, review)
        return Array([operand_within_limits(item, review) for item in value.as_list()])
    if isinstance(value, Dictionary):
        items = value.items()
        return Dictionary({short_key(k): operand_within_limits(v, review) for k, v in items})
    return within_limits(value, review)


def check_length(container: pikepdf.Object, review: Review) -> None:
    if review.is_part_1:
        most = _MAX_ITEMS_IN_PART_1[Array if isinstance(container, Array) else Dictionary]
        if len(container if isinstance(container, Array) else container.keys()) > most:
            what = "a list, such as that of pages, tags or link targets,"
            review.fault(f"{what} has more than {most:,} entries{ONLY_LATER_LEVELS}")


def short_key(key: str) -> str:
    name = key.encode(errors="surrogateescape")
    return str(_substitute(name)) if len(name) > _MAX_NAME else key


def as_utf_8(name: bytes) -> Name | None:
    """A substitute for a name that people read, if it is in another encoding."""
    try:
        name.decode()
    except UnicodeDecodeError:
        return _substitute(name)
    return None


def _substitute(name: bytes) -> Name:
    """The same name always gets the same one, so that what refers to it still finds it."""
    start = re.sub(rb"[^\w+-]", b"", name)[:60].decode()
    return Name(f"/{start}-{hashlib.sha256(name).hexdigest()[:16]}")


def _too_large(value: Decimal, review: Review) -> object:
    """Programs write such numbers to mean "without bounds", and so does the largest allowed."""
    if review.is_part_1 or abs(value) > _MAX_REAL:
        return _MAX_INTEGER if value > 0 else -_MAX_INTEGER
    return pikepdf.Object.parse(b"%d.0" % int(value))
