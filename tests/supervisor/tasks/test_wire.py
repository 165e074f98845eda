import io
import json
import random

import pytest

from tympan.supervisor.parser.messages import (
    COMPARE,
    OUTPUT_LIMITS,
    TOTAL_OUTPUT_LIMIT,
    Compared,
    Request,
    check_reply,
)
from tympan.supervisor.tasks import wire
from tympan.supervisor.tasks.messages import REFUSAL_LIMIT, Payload, Refused

REQUEST = Request("job", "strict")
WITH_PREVIEWS = Request("job", "strict", previews=True)
LIMITS = OUTPUT_LIMITS["strict"]
OUTPUTS = {name: name.encode() + b"\n\xff" for name in LIMITS}


def encoded(reply):
    return b"".join(wire.encode(reply.as_payload() if isinstance(reply, Compared) else reply))


def decoded(data, request):
    """As the server takes a comparison's reply."""
    if isinstance(reply := wire.decode_reply(data), Refused):
        return reply
    check_reply(reply, request)
    return Compared(reply.values["verdict"], reply.files)


@pytest.mark.parametrize(
    "reply",
    [
        Compared("match", OUTPUTS),
        Compared("match", {name: bytes(limit) for name, limit in LIMITS.items()}),
        Refused("unsupported_input", "Zeile 2:\n„Größe“", {"page": 1}),
        Refused("unproven", "no", {"rows": ["x" * 1000] * 2000}),
    ],
)
def test_a_reply_arrives_whole(reply):
    assert len(encoded(reply)) <= COMPARE.reply_bytes
    assert decoded(encoded(reply), REQUEST) == reply


MALFORMED = {
    "nothing": b"",
    "cut short": encoded(Compared("match", OUTPUTS))[:-1],
    "with a tail": encoded(Compared("match", OUTPUTS)) + b"x",
    "unknown output": encoded(Compared("match", OUTPUTS | {"../x": b""})),
    "preview not asked for": encoded(Compared("match", OUTPUTS | {"page-1.png": b""})),
    "missing output": encoded(Compared("match", {"report.md": b""})),
    "large output": encoded(Compared("match", OUTPUTS | {"report.md": bytes(65537)})),
    "prose for a verdict": encoded(Compared("SKU A-1 differs", OUTPUTS)),
    "unknown particular": encoded(Compared("match", OUTPUTS, {"label": "x"})),
    "long particular": encoded(Compared("match", OUTPUTS, {"supplier": "x" * 201})),
    "prose for a code": encoded(Refused("SKU A-1", "no")),
    "refusal with a tail": encoded(Refused("no", "no")) + b"x",
    "long refusal": encoded(Refused("no", "x" * REFUSAL_LIMIT)),
    "not a number": encoded(Refused("no", "no", {"page": float("nan")})),
    "lone surrogate": b'{"code": "no", "message": "\\ud800", "extra": {}}\n',
    "deep": b"[" * 30000 + b"\n",
    "sizes that cancel out": json.dumps(
        {"values": {"verdict": "match"}, "sizes": dict(zip(LIMITS, [1, -1, 0, 0], strict=True))}
    ).encode()
    + b"\n",
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_reply_is_refused(name):
    with pytest.raises(wire.Malformed):
        decoded(MALFORMED[name], REQUEST)


def test_a_damaged_reply_is_malformed_or_within_its_limits():
    chance = random.Random(1)
    for _ in range(2000):
        data = bytearray(encoded(Compared("match", OUTPUTS)))
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            reply = decoded(bytes(data), REQUEST)
        except wire.Malformed:
            continue
        assert reply.outputs.keys() == LIMITS.keys()


def test_a_request_is_read_whole_or_not_at_all():
    sent = Payload({"order_number": "PO\n7"}, {"invoice": b"%PDF\n", "order": b"SKU\n"})
    data = b"".join(wire.encode(sent))
    assert wire.read_payload(io.BytesIO(data)) == sent
    for length in range(len(data)):
        with pytest.raises(EOFError):
            wire.read_payload(io.BytesIO(data[:length]))


def test_previews_may_fill_what_the_other_outputs_leave():
    room = TOTAL_OUTPUT_LIMIT - sum(map(len, OUTPUTS.values()))
    full = Compared("match", OUTPUTS | {"page-1.png": bytes(room - 1), "page-100.png": b"x"})
    assert len(encoded(full)) <= COMPARE.reply_bytes
    for reply in (full, Compared("match", OUTPUTS)):
        assert decoded(encoded(reply), WITH_PREVIEWS) == reply
    overfull = Compared("match", full.outputs | {"page-2.png": b"x"})
    with pytest.raises(wire.Malformed):
        decoded(encoded(overfull), WITH_PREVIEWS)


@pytest.mark.parametrize("name", ["page-0.png", "page-101.png", "page-01.png", "page-1.svg"])
def test_a_preview_has_one_of_a_hundred_names(name):
    with pytest.raises(wire.Malformed):
        decoded(encoded(Compared("match", OUTPUTS | {name: b""})), WITH_PREVIEWS)
