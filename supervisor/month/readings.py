"""A reading is a file's documents as bytes, in which form they wait for the second stage.

It is compressed JSON and never a pickle, because the child that wrote it has met a stranger's file.
"""

import datetime
import json
import zlib
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from ..parser import model
from ..tasks.messages import MIB
from .documents import Document, unreadable
from .messages import READING_BYTES
from .reasons import Reason

LONGEST_UNPACKED = 32 * MIB
_CLASSES: dict[str, Any] = {
    each.__name__: each
    for each in (Document, Reason, *vars(model).values())
    if isinstance(each, type) and is_dataclass(each)
} | {"Decimal": Decimal, "date": datetime.date}


def encode(documents: list[Document]) -> bytes:
    text = json.dumps(documents, default=_tagged, separators=(",", ":")).encode()
    if len(text) < LONGEST_UNPACKED and len(reading := zlib.compress(text, 1)) <= READING_BYTES:
        return reading
    return encode([unreadable("The file holds too much text for a run. Compare it on its own.")])


def decode(reading: bytes) -> list[Document]:
    text = zlib.decompressobj().decompress(reading, LONGEST_UNPACKED)
    documents: list[Document] = json.loads(text, object_hook=_untagged)
    return documents


def _tagged(value: Any) -> dict[str, Any]:
    members: dict[str, Any]
    if isinstance(value, Decimal):
        members = {"value": str(value)}
    elif isinstance(value, datetime.date):
        members = {"year": value.year, "month": value.month, "day": value.day}
    else:
        own = ((each, getattr(value, each.name)) for each in fields(value))
        members = {each.name: member for each, member in own if member is not each.default}
    return {"": type(value).__name__, **members}


def _untagged(members: dict[str, Any]) -> object:
    kind = _CLASSES[members.pop("")]
    return kind(**{name: _tuples(member) for name, member in members.items()})


def _tuples(value: object) -> object:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
