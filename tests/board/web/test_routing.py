"""A route that is declared outside the web package is served and described like any other."""

from typing import Annotated, NotRequired

import httpx
import pytest
from quart import Response

from tests.board.web.wire import thread_server
from tests.contract.documents import Routes
from tests.servers import refusal
from tympan.board.accounts.credentials import Caller
from tympan.board.problems import Conflict, NotFound
from tympan.board.shapes import Shape
from tympan.board.validation import Model
from tympan.board.web.contract import openapi
from tympan.board.web.routing import ROUTES, InPath, JsonBody, Query, Route


class Tone(Model):
    loud: bool = False


class Words(Model):
    text: str


class PublicNote(Shape):
    text: Annotated[str, "What was written"]
    desk: NotRequired[Annotated[str, "Where it lies"]]


async def own_desk(caller, name):
    if name != caller.user.name:
        raise NotFound
    return f"{name}'s desk"


# The parameters stand in the reverse of the order in which they are checked.
async def leave_note(
    words: JsonBody[Words],
    tone: Query[Tone],
    desk: Annotated[str, InPath("desk_id", "The desk's id", find=own_desk)],
    _: Caller,
) -> PublicNote:
    """Leave a note.

    It stays on
    the desk.
    """
    return {"text": words.text.upper() if tone.loud else words.text, "desk": desk}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    declared = Route("notes", "POST /api/desks/<desk_id>/notes", status=201, problems=[Conflict])
    declared(leave_note)
    try:
        with thread_server(tmp_path_factory.mktemp("routing")) as running:
            yield running
    finally:
        ROUTES.remove(declared)


def test_the_checks_come_in_their_order_whatever_the_signature_says(server):
    ada = server.user()
    mine, theirs = "/api/desks/ada/notes", "/api/desks/another/notes"
    wrong = {"params": {"loud": "very"}, "json": {}}
    with httpx.Client(base_url=server.url) as browser:
        assert refusal(browser.post(theirs, **wrong)) == (401, "unauthenticated")
        browser.post("/api/session", json={"token": ada.token}).raise_for_status()
        assert browser.post(theirs, **wrong).status_code == 428
    assert refusal(ada.post(theirs, **wrong)) == (404, "not_found")
    assert ada.post(mine, **wrong).json()["errors"][0]["field"] == "loud"
    assert ada.post(mine, json={}).json()["errors"][0]["field"] == "text"


def test_the_signature_gives_both_the_reply_and_its_description(server):
    ada, document = server.user(), openapi.document()
    reply = ada.post("/api/desks/ada/notes?loud=true", json={"text": "hello"})
    assert (reply.status_code, reply.json()) == (201, {"text": "HELLO", "desk": "ada's desk"})
    Routes(document).check(reply)

    operation = document["paths"]["/api/desks/{desk_id}/notes"]["post"]
    assert operation["operationId"] == "leave_note"
    assert operation["summary"] == "Leave a note"
    assert operation["description"] == "It stays on the desk."
    assert [(each["in"], each["name"]) for each in operation["parameters"]] == [
        ("path", "desk_id"),
        ("query", "loud"),
    ]
    assert {"201", "401", "404", "409", "413", "428"} <= {*operation["responses"]}
    assert document["components"]["schemas"]["Note"] == {
        "title": "Note",
        "type": "object",
        "properties": {
            "text": {"type": "string", "description": "What was written"},
            "desk": {"type": "string", "description": "Where it lies"},
        },
        "required": ["text"],
    }


async def with_a_bare_parameter(name: str) -> None:
    pass


async def with_an_undescribed_response() -> Response:
    pass


@pytest.mark.parametrize("handler", [with_a_bare_parameter, with_an_undescribed_response])
def test_a_handler_that_cannot_be_described_is_refused_at_once(handler):
    before = list(ROUTES)
    with pytest.raises(TypeError, match=handler.__name__):
        Route("notes", "GET /api/notes")(handler)
    assert before == ROUTES
