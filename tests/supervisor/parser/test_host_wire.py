import io
import json
import random

import pytest

from tympan.supervisor.parser import wire
from tympan.supervisor.parser.messages import OUTPUT_LIMITS, Compared, Refused, Request

LIMITS = OUTPUT_LIMITS["strict"]
OUTPUTS = {name: name.encode() + b"\n\xff" for name in LIMITS}


def encoded(reply):
    return b"".join(wire.encode_reply(reply))


@pytest.mark.parametrize(
    "reply",
    [
        Compared("match", OUTPUTS),
        Compared("match", {name: bytes(limit) for name, limit in LIMITS.items()}),
        Refused("unsupported_input", "Zeile 2:\n„Größe“", {"page": 1}),
    ],
)
def test_a_reply_arrives_whole(reply):
    assert len(encoded(reply)) <= wire.reply_limit("strict")
    assert wire.decode_reply(encoded(reply), "strict") == reply


MALFORMED = {
    "nothing": b"",
    "cut short": encoded(Compared("match", OUTPUTS))[:-1],
    "with a tail": encoded(Compared("match", OUTPUTS)) + b"x",
    "unknown output": encoded(Compared("match", OUTPUTS | {"../x": b""})),
    "missing output": encoded(Compared("match", {"report.md": b""})),
    "large output": encoded(Compared("match", OUTPUTS | {"report.md": bytes(65537)})),
    "prose for a verdict": encoded(Compared("SKU A-1 differs", OUTPUTS)),
    "prose for a code": encoded(Refused("SKU A-1", "no")),
    "refusal with a tail": encoded(Refused("no", "no")) + b"x",
    "long refusal": encoded(Refused("no", "x" * wire.LINE_LIMIT)),
    "not a number": encoded(Refused("no", "no", {"page": float("nan")})),
    "lone surrogate": b'{"code": "no", "message": "\\ud800", "extra": {}}\n',
    "deep": b"[" * 30000 + b"\n",
    "sizes that cancel out": json.dumps(
        {"verdict": "match", "sizes": dict(zip(LIMITS, [1, -1, 0, 0], strict=True))}
    ).encode()
    + b"\n",
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_reply_is_refused(name):
    with pytest.raises(wire.Malformed):
        wire.decode_reply(MALFORMED[name], "strict")


def test_a_damaged_reply_is_malformed_or_within_its_limits():
    chance = random.Random(1)
    for _ in range(2000):
        data = bytearray(encoded(Compared("match", OUTPUTS)))
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            reply = wire.decode_reply(bytes(data), "strict")
        except wire.Malformed:
            continue
        assert reply.outputs.keys() == LIMITS.keys()


def test_a_request_is_read_whole_or_not_at_all():
    sent = (Request("job", "strict", "PO\n7"), b"%PDF\n", b"SKU\n")
    data = b"".join(wire.encode_request(*sent))
    assert wire.read_request(io.BytesIO(data)) == sent
    for length in range(len(data)):
        with pytest.raises(EOFError):
            wire.read_request(io.BytesIO(data[:length]))
