"""Reads the values of fields as Go does. A wrong one raises `ValueError` in Go's words."""

import json
import re
from typing import Any, TypeVar

from ...problems import InvalidRequest
from ...validation import parse_json
from ..options import PER_INCH

T = TypeVar("T")

BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True) | dict.fromkeys(
    ("0", "f", "F", "false", "False", "FALSE"), False
)
SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
MAX_QUOTED = 200

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]{1,256}")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_JSON_WORDS = {word[0]: word for word in ("true", "false", "null")}
_JSON_PLACES = {
    "Expecting value": "looking for beginning of value",
    "Expecting property name enclosed in double quotes": (
        "looking for beginning of object key string"
    ),
    "Expecting ':' delimiter": "after object key",
    "Extra data": "after top-level value",
}


def shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}…"


def boolean(text: str) -> bool:
    if text not in BOOLEANS:
        raise _wrong_syntax("ParseBool", text)
    return BOOLEANS[text]


def integer(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        raise _wrong_syntax("Atoi", text)
    return int(text)


def bounded(text: str, least: int, most: int) -> int:
    if (value := integer(text)) < least:
        raise ValueError(f"value is inferior to {least}")
    if value > most:
        raise ValueError(f"value is superior to {most}")
    return value


def number(text: str) -> float:
    if not re.fullmatch(rf"[-+]?{_NUMBER}(?:[eE][-+]?[0-9]{{1,2}})?", text):
        raise _wrong_syntax("ParseFloat", text)
    return float(text)


def inches(text: str) -> float:
    unit = text[-2:]
    return number(text[:-2]) / PER_INCH[unit] if unit in PER_INCH else number(text)


def seconds(text: str) -> float:
    term = f"({_NUMBER})({'|'.join(SECONDS)})"
    if not re.fullmatch(rf"\+?(?:0|(?:{term}){{1,8}})", text):
        raise ValueError(f'time: invalid duration "{shortened(text)}"')
    return sum(float(amount) * SECONDS[unit] for amount, unit in re.findall(term, text))


def unmarshal(name: str, text: str) -> Any:
    """The JSON of the field with that name."""
    try:
        return parse_json(text)
    except InvalidRequest as problem:
        raise ValueError(f"unmarshal {name}: {_json_fault(text) or problem.detail}") from None


def list_of(kind: type[T], value: object, what: str) -> list[T]:
    """As in Go, JSON's null is an empty list."""
    items = [] if value is None else value
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise ValueError(f"expected a JSON list of {what}")
    return items


def object_of(kind: type[T], value: object, what: str) -> dict[str, T]:
    """As in Go, JSON's null is an empty object."""
    members = {} if value is None else value
    if not isinstance(members, dict) or not all(isinstance(m, kind) for m in members.values()):
        raise ValueError(f"expected a JSON object of {what}")
    return members


def is_header(name: str, value: str) -> bool:
    """Whether a request can carry it."""
    return bool(_HEADER_NAME.fullmatch(name)) and not _CONTROL.search(value)


def _wrong_syntax(function: str, text: str) -> ValueError:
    return ValueError(f'strconv.{function}: parsing "{shortened(text)}": invalid syntax')


def _json_fault(text: str) -> str | None:
    """None if it is not one of the common faults."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        rest, place = text[error.pos :], _JSON_PLACES.get(error.msg)
        if error.msg == "Expecting value" and (word := _JSON_WORDS.get(rest[:1])):
            right = max(size for size in range(len(word)) if rest.startswith(word[:size]))
            rest, place = rest[right:], f"in literal {word} (expecting {word[right]!r})"
        if not rest:
            return "unexpected end of JSON input"
        return place and f"invalid character {rest[0]!r} {place}"
    except (ValueError, RecursionError):
        pass
    return None
