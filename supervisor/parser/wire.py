"""The bytes between the server and a parser child.

A message is one line of JSON, followed by the blobs whose sizes it gives. The child greets with
what it has proved, the server sends a request, and the child replies and exits with 0.
A document may have taken the child over, so its reply is checked like any stranger's input.
"""

import json
import re
from dataclasses import asdict
from typing import Any, BinaryIO

from ..confine import LAYERS
from .messages import (
    MIB,
    OUTPUT_LIMITS,
    PARTICULARS,
    TOTAL_OUTPUT_LIMIT,
    Compared,
    Refused,
    Request,
)

CHANNEL = 3  # The child's descriptor for this conversation.
EXIT_CRASHED = 70
EXIT_OUT_OF_MEMORY = 71
LINE_LIMIT = 32 * 1024
REFUSAL_LIMIT = 2 * MIB  # A refusal may carry the rows as they were read.

_PREVIEWS = {f"page-{number}.png": TOTAL_OUTPUT_LIMIT for number in range(1, 101)}
_WORD = re.compile(r"[a-z][a-z0-9_]{0,63}")


class Malformed(Exception):
    """The child's bytes are not a message. What they were is not said: it may be a document."""


def encode_greeting(unproven: str | None, layers: dict[str, str | None]) -> bytes:
    return _line({"unproven": unproven, "layers": layers})


def decode_greeting(line: bytes) -> tuple[str | None, dict[str, str | None]]:
    """Why the child's memory limit, and each layer of its confinement, does not hold; or None."""
    match _parse(line, LINE_LIMIT):
        case {"unproven": str() | None as unproven, "layers": dict(layers)}:
            if tuple(layers) == LAYERS:
                return unproven, layers
    raise Malformed


def encode_request(request: Request, invoice: bytes, order: bytes) -> list[bytes]:
    line = _line({"request": asdict(request), "sizes": [len(invoice), len(order)]})
    return [line, invoice, order]


def read_request(stream: BinaryIO) -> tuple[Request, bytes, bytes]:
    """Raises EOFError unless all of it came."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    header = json.loads(line)
    invoice, order = map(stream.read, header["sizes"])
    if [len(invoice), len(order)] != header["sizes"]:
        raise EOFError
    return Request(**header["request"]), invoice, order


def encode_reply(reply: Compared | Refused) -> list[bytes]:
    if isinstance(reply, Refused):
        return [_line(asdict(reply))]
    sizes = {name: len(content) for name, content in reply.outputs.items()}
    line = _line({"verdict": reply.verdict, "sizes": sizes, **reply.particulars})
    return [line, *reply.outputs.values()]


def reply_limit(request: Request) -> int:
    outputs = min(sum(_allowed_outputs(request).values()), TOTAL_OUTPUT_LIMIT)
    return max(LINE_LIMIT + outputs, REFUSAL_LIMIT)


def decode_reply(data: bytes, request: Request) -> Compared | Refused:
    line, newline, blobs = data.partition(b"\n")
    match _parse(line, LINE_LIMIT if blobs else REFUSAL_LIMIT) if newline else None:
        case {"verdict": str(verdict), "sizes": dict(sizes), **particulars}:
            if _WORD.fullmatch(verdict):
                outputs = _split_outputs(blobs, sizes, request)
                return Compared(verdict, outputs, _checked_particulars(particulars))
        case {"code": str(code), "message": str(message), "extra": dict(extra)}:
            if _WORD.fullmatch(code) and not blobs:
                return Refused(code, message, extra)
    raise Malformed


def _checked_particulars(sent: dict[Any, Any]) -> dict[str, str]:
    if not all(name in PARTICULARS and isinstance(text, str) for name, text in sent.items()):
        raise Malformed
    return sent


def _allowed_outputs(request: Request) -> dict[str, int]:
    return OUTPUT_LIMITS[request.profile] | (_PREVIEWS if request.previews else {})


def _split_outputs(blobs: bytes, sizes: dict[str, Any], request: Request) -> dict[str, bytes]:
    limits = _allowed_outputs(request)
    if not OUTPUT_LIMITS[request.profile].keys() <= sizes.keys() <= limits.keys():
        raise Malformed
    outputs = {}
    offset = 0
    for name, size in sizes.items():
        if type(size) is not int or not 0 <= size <= limits[name]:
            raise Malformed
        outputs[name] = blobs[offset : offset + size]
        offset += size
    if offset != len(blobs) or offset > TOTAL_OUTPUT_LIMIT:
        raise Malformed
    return outputs


def _line(message: object) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def _parse(line: bytes, limit: int) -> object:
    if len(line) >= limit:
        raise Malformed
    try:
        message = json.loads(line)
        # Python reads NaN and lone surrogates, but the server could not pass them on.
        json.dumps(message, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Malformed from None
    return message
