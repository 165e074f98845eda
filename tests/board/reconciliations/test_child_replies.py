"""A child that a document has taken over may reply with anything."""

import pytest

from tests.months import THREE, decisions, reconcile, zipped
from tests.servers import refusal
from tympan.board.reconciliations import steps
from tympan.board.reconciliations.children import Children
from tympan.supervisor.month.messages import INDEX, READING, READING_BYTES
from tympan.supervisor.parser.messages import SCAN
from tympan.supervisor.tasks.messages import Payload

MEMBER = {"name": "a.pdf", "start": 0, "length": 10, "packed": {}}
NO_DOCUMENTS = {"documents": []}


@pytest.fixture
def forge(monkeypatch):
    def replace_replies(step, change):
        async def call(self, called, inputs):
            reply = await real(self, called, inputs)
            return change(reply) if called is step else reply

        monkeypatch.setattr(Children, "call", call)

    real = Children.call
    return replace_replies


async def test_a_forged_listing_or_reading_costs_only_its_file(serve_here, forge):
    ada = await (await serve_here("reconcile")).user()
    archive = [("a.zip", zipped(THREE[:1]))]
    for wrong in ({"start": 10**6}, {"start": -1}, {"name": 7}, {"packed": {"a": "x" * 5000}}):
        forge(steps.LISTING, lambda _, wrong=wrong: Payload({"members": [MEMBER | wrong]}))
        assert decisions(await reconcile(ada, archive)) == [("a.zip", "check")]
    for reply in (
        Payload(NO_DOCUMENTS, {SCAN: b"recognition is off"}),
        Payload(NO_DOCUMENTS, {READING: bytes(READING_BYTES + 1)}),
        Payload({"documents": [{"supplier": []}]}, {READING: b""}),
    ):
        forge(steps.READING, lambda _, reply=reply: reply)
        assert decisions(await reconcile(ada, THREE[:1])) == [("01-clean.pdf", "check")]


async def test_a_forged_decision_gives_no_result(serve_here, forge):
    ada = await (await serve_here("reconcile")).user()
    for change in (
        lambda reply: Payload(reply.values, {**reply.files, INDEX: b"[[1, 1]]"}),
        lambda reply: Payload(reply.values, {INDEX: reply.files[INDEX]}),
        lambda reply: Payload({"pay": "all"}, reply.files),
    ):
        forge(steps.DECIDING, change)
        assert refusal(await reconcile(ada, THREE[:1])) == (422, "limit_exceeded")
