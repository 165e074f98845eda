"""Small JSON values cost far more memory than their bytes, so there is a limit to their number."""

import json

import pytest

from tympan.board.problems import TooLarge
from tympan.board.validation import MAX_JSON_VALUES, parse_json
from tympan.board.web import jsonrpc

CROWDS = {
    "numbers": [0] * MAX_JSON_VALUES,
    "members": dict.fromkeys(range(MAX_JSON_VALUES), 0),
    "nested lists": [[[[[0]]]]] * (MAX_JSON_VALUES // 4),
    "after a backslash and a quote": ["\\", '"', *[0] * MAX_JSON_VALUES],
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_too_many_values_are_refused(crowd):
    with pytest.raises(TooLarge):
        parse_json(json.dumps(CROWDS[crowd]))


@pytest.mark.parametrize(
    "value", [[0] * (MAX_JSON_VALUES - 1), {"html": '",[{\\' * MAX_JSON_VALUES}], ids=len
)
def test_the_most_values_and_any_punctuation_in_text_are_read(value):
    assert parse_json(json.dumps(value).encode()) == value


async def test_a_message_with_too_many_values_gets_a_reply():
    reply = await jsonrpc.answer(json.dumps(CROWDS["numbers"]), {}.get)
    assert reply["error"]["data"]["code"] == "too_large"
