"""The bytes between the server and a parser child.

A message is one line of JSON, followed by the blobs whose sizes it gives. The child greets with
the outcome of its proof, the server sends a request, and the child replies and exits with 0.
A document may have taken the child over, so its reply is checked like any stranger's input.
"""

import json
import re
from dataclasses import asdict
from typing import Any, BinaryIO

from .messages import OUTPUT_LIMITS, Compared, Refused, Request

CHANNEL = 3  # The child's descriptor for this conversation.
EXIT_CRASHED = 70
EXIT_OUT_OF_MEMORY = 71
LINE_LIMIT = 32 * 1024

_WORD = re.compile(r"[a-z][a-z0-9_]{0,63}")


class Malformed(Exception):
    """The child's bytes are not a message. What they were is not said: it may be a document."""


def encode_greeting(unproven: str | None) -> bytes:
    return _line({"unproven": unproven})


def decode_greeting(line: bytes) -> str | None:
    """Why the child could not prove its limit, or None if it did."""
    match _parse(line):
        case {"unproven": str() | None as unproven}:
            return unproven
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
    return [_line({"verdict": reply.verdict, "sizes": sizes}), *reply.outputs.values()]


def reply_limit(profile: str) -> int:
    return LINE_LIMIT + sum(OUTPUT_LIMITS[profile].values())


def decode_reply(data: bytes, profile: str) -> Compared | Refused:
    line, newline, blobs = data.partition(b"\n")
    match _parse(line) if newline else None:
        case {"verdict": str(verdict), "sizes": dict(sizes)} if _WORD.fullmatch(verdict):
            return Compared(verdict, _split_outputs(blobs, sizes, OUTPUT_LIMITS[profile]))
        case {"code": str(code), "message": str(message), "extra": dict(extra)}:
            if _WORD.fullmatch(code) and not blobs:
                return Refused(code, message, extra)
    raise Malformed


def _split_outputs(blobs: bytes, sizes: dict[str, Any], limits: dict[str, int]) -> dict[str, bytes]:
    if sizes.keys() != limits.keys():
        raise Malformed
    outputs = {}
    offset = 0
    for name, size in sizes.items():
        if type(size) is not int or not 0 <= size <= limits[name]:
            raise Malformed
        outputs[name] = blobs[offset : offset + size]
        offset += size
    if offset != len(blobs):
        raise Malformed
    return outputs


def _line(message: object) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def _parse(line: bytes) -> object:
    if len(line) >= LINE_LIMIT:
        raise Malformed
    try:
        message = json.loads(line)
        # Python reads NaN and lone surrogates, but the server could not pass them on.
        json.dumps(message, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Malformed from None
    return message
