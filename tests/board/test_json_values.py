"""Small JSON values cost far more memory than their bytes, so there is a limit to their number."""

import json

import pytest

from tympan.board.problems import InvalidRequest, TooLarge
from tympan.board.validation import MAX_JSON_VALUES, Model, parse_json, validate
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


class Tally(Model):
    counts: dict[str, int]


def test_only_the_first_of_many_faults_are_told():
    with pytest.raises(InvalidRequest) as refusal:
        validate(Tally, {"counts": {f'"{number}}}': "x" for number in range(5000)}})
    fields = [fault["field"] for fault in refusal.value.members["errors"]]
    assert fields == [f'counts."{number}}}' for number in range(10)]


def test_very_many_unknown_names_are_one_fault():
    with pytest.raises(InvalidRequest, match=r"^has too many unknown names$"):
        validate(Tally, dict.fromkeys(map(str, range(5000))))
