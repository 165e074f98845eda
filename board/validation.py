"""Turns what a client sent into a model, or into an error that names the field."""

import base64
import json
import re
import string
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, TypeVar

import pydantic
import pydantic_core

from .problems import InvalidRequest, TooLarge

MAX_FAULTS = 10
MAX_MEMBERS = 1000
# A value of two bytes may cost a thousand in memory, so they are counted before they are read.
MAX_JSON_VALUES = 200_000
_UP_TO_A_VALUE = r'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+")*+[,\[{]'
_TOO_MANY_VALUES = re.compile(f"(?:{_UP_TO_A_VALUE}){{{MAX_JSON_VALUES}}}+")


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _has_few_members(cls, data: object) -> object:
        # Otherwise each unknown name would become a fault of its own.
        if isinstance(data, dict) and len(data) > MAX_MEMBERS:
            raise ValueError("has too many unknown names")
        return data


M = TypeVar("M", bound=pydantic.BaseModel)


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be one line of printable text")
    return text


Line = Annotated[
    str,
    pydantic.StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    pydantic.AfterValidator(_printable),
]


def _in_our_era(moment: datetime) -> datetime:
    if not 1971 <= moment.year <= 9000:
        raise ValueError("must be in a year from 1971 to 9000")
    return moment


Moment = Annotated[pydantic.AwareDatetime, pydantic.AfterValidator(_in_our_era)]

_BLANKS = str.maketrans("", "", string.whitespace)


def _from_base64(text: object) -> bytes:
    try:
        # Splitting at the blanks would make an object of every word.
        return base64.b64decode(str.translate(text, _BLANKS), validate=True)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("must be base64") from None


def _to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


Base64 = Annotated[
    bytes,
    pydantic.BeforeValidator(_from_base64, json_schema_input_type=str),
    pydantic.PlainSerializer(_to_base64),
]


def parse_json(data: bytes | str) -> Any:
    try:
        if isinstance(data, bytes):  # Windows' editors and shells write a mark, or UTF-16.
            data = data.decode(json.detect_encoding(data))
        if sum(map(data.count, ",[{")) >= MAX_JSON_VALUES and _TOO_MANY_VALUES.match(data):
            raise TooLarge(f"JSON may hold {MAX_JSON_VALUES:,} values at most.")
        return pydantic_core.from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidRequest(f"That is not JSON: {error}.") from None


def validate(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        faults = [
            {"field": ".".join(map(str, fault["loc"]))[:200], "message": _explain(fault)}
            for fault in _first_faults(error)
        ]
        detail = "; ".join(": ".join(filter(None, fault.values())) for fault in faults)
        raise InvalidRequest(detail, errors=faults) from None


def _first_faults(error: pydantic.ValidationError) -> Iterator[pydantic_core.ErrorDetails]:
    # A list of them all could take a hundred times the request's size. Their JSON takes far less.
    text, end = error.json(include_url=False, include_input=False, include_context=False), 0
    for _ in range(min(error.error_count(), MAX_FAULTS)):
        fault, end = json.JSONDecoder().raw_decode(text, end + 1)
        yield fault


def _explain(fault: pydantic_core.ErrorDetails) -> str:
    if fault["type"] == "extra_forbidden":
        return "unknown name"
    if fault["type"] in ("model_type", "dict_type"):
        return "expected a JSON object"
    if fault["type"] in ("tuple_type", "list_type"):
        return "expected a list"
    return fault["msg"].removeprefix("Value error, ")
