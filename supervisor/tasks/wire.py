"""The bytes between the server and a task's child.

A message is one line of JSON, followed by the files whose sizes it gives. The child greets with
what it has proved, the server sends the inputs, and the child replies and exits with 0.
A document may have taken the child over, so its reply is checked like any stranger's input.
"""

import json
import re
from dataclasses import asdict
from typing import Any, BinaryIO

from .messages import KIB, MIB, REFUSAL_LIMIT, Payload, Refused

CHANNEL = 3  # The child's descriptor for this conversation.
EXIT_CRASHED = 70
EXIT_OUT_OF_MEMORY = 71
GREETING_LIMIT = 32 * KIB
LINE_LIMIT = 5 * MIB  # Enough for the names of a thousand files.
WORD = re.compile(r"[a-z][a-z0-9_]{0,63}")


class Malformed(Exception):
    """The child's bytes are not a message. What they were is not said: it may be a document."""


def encode_greeting(unproven: str | None, layers: dict[str, str | None]) -> bytes:
    return _line({"unproven": unproven, "layers": layers})


def decode_greeting(line: bytes) -> tuple[str | None, dict[str, str | None]]:
    """Why the child's memory limit, and each layer of its confinement, does not hold; or None."""
    match _parse(line, GREETING_LIMIT):
        case {"unproven": str() | None as unproven, "layers": dict(layers)}:
            if layers and all(map(WORD.fullmatch, layers)):
                return unproven, layers
    raise Malformed


def encode(message: Payload | Refused) -> list[bytes]:
    if isinstance(message, Refused):
        return [_line(asdict(message))]
    sizes = {name: len(content) for name, content in message.files.items()}
    return [_line({"values": message.values, "sizes": sizes}), *message.files.values()]


def read_payload(stream: BinaryIO) -> Payload:
    """What the server has sent. Raises EOFError unless all of it came."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    head = json.loads(line)
    files = {name: stream.read(size) for name, size in head["sizes"].items()}
    if any(len(files[name]) != size for name, size in head["sizes"].items()):
        raise EOFError
    return Payload(head["values"], files)


def decode_reply(data: bytes | bytearray) -> Payload | Refused:
    end = data.find(b"\n") + 1
    line, rest = memoryview(data)[:end], memoryview(data)[end:]
    match _parse(line, LINE_LIMIT):
        case {"values": dict(values), "sizes": dict(sizes)}:
            return Payload(values, _split_files(rest, sizes))
        case {"code": str(code), "message": str(message), "extra": dict(extra)}:
            if WORD.fullmatch(code) and not rest and end <= REFUSAL_LIMIT:
                return Refused(code, message, extra)
    raise Malformed


def _split_files(rest: memoryview, sizes: dict[str, Any]) -> dict[str, bytes]:
    files = {}
    for name, size in sizes.items():
        if type(size) is not int or not 0 <= size <= len(rest):
            raise Malformed
        files[name], rest = bytes(rest[:size]), rest[size:]
    if rest:
        raise Malformed
    return files


def _line(message: object) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def _parse(line: bytes | memoryview, limit: int) -> object:
    if len(line) >= limit:
        raise Malformed
    try:
        message = json.loads(bytes(line))
        # Python reads NaN and lone surrogates, but the server could not pass them on.
        json.dumps(message, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Malformed from None
    return message
