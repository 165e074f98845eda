import base64
import json
import random
import signal

import pytest
from websockets.exceptions import ConnectionClosed

from tests import standin
from tests.board.web.wire import UPGRADE, Wire, head
from tests.servers import STUCK

MIB = 2**20
NOISE = """<canvas id=c width=600 height=600></canvas><script>
const pen = c.getContext("2d"), image = pen.createImageData(600, 600);
image.data.forEach((_, at) => image.data[at] = Math.random() * 256);
pen.putImageData(image, 0, 0)</script>"""


def code_of(reply):
    assert reply["error"]["code"] == -32000
    return reply["error"]["data"]["code"]


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.next("nothing")
    return closed.value.rcvd.code


def call(method, call_id=1, **params):
    return {"jsonrpc": "2.0", "id": call_id, "method": method, "params": params}


def test_an_export_by_websocket_alone(ada, bob):
    with bob.socket() as other:
        other_cursor = other.call("board.subscribe")["cursor"]
        with ada.socket() as socket:
            assert socket.call("board.subscribe")["jobs"] == []
            job = socket.call("export.submit", html=NOISE, idempotency_key="k")
            first = socket.next("job")
            assert first["job"] == job
        with ada.socket() as socket:
            socket.call("board.subscribe", since=first["cursor"])
            ended = socket.next("job")["job"]
            assert (ended["state"], ended["revision"]) == ("succeeded", job["revision"] + 1)
            assert socket.call("export.submit", html=NOISE, idempotency_key="k")["id"] == job["id"]

            output, pdf, piece = {"id": job["id"], "name": "document.pdf"}, b"", {"eof": False}
            while not piece["eof"]:
                piece = socket.call("job.output", **output, offset=len(pdf))
                pdf += base64.b64decode(piece["data"])
            assert piece["offset"] > 0
            assert pdf == ada.get(f"/api/jobs/{job['id']}/outputs/document.pdf").content
            for offset in random.Random(1).sample(range(len(pdf)), 4):
                data = base64.b64decode(socket.call("job.output", **output, offset=offset)["data"])
                assert data == pdf[offset : offset + MIB // 2]
            beyond = socket.reply_to("job.output", **output, offset=len(pdf) + 1)
            assert code_of(beyond) == "invalid_request"
            assert code_of(socket.reply_to("job.retry", id=job["id"])) == "conflict"

            socket.connection.send(json.dumps([call("job.output", n, **output) for n in (1, 2)]))
            while isinstance(replies := socket.receive(), dict):
                pass
            assert "result" in replies[0]
            assert code_of(replies[1]) == "too_large"

        for method in ("job.get", "job.cancel", "job.retry"):
            assert code_of(other.reply_to(method, id=job["id"])) == "not_found"
        assert code_of(other.reply_to("job.output", **output)) == "not_found"
        own = other.call("export.submit", html="<p>mine</p>")
        assert [other.next("job")["job"]["id"] for _ in range(2)] == [own["id"]] * 2
        other.call("board.subscribe", since=other_cursor)
        assert [other.next("job")["job"]["id"] for _ in range(2)] == [own["id"]] * 2
        assert [each["id"] for each in other.call("board.subscribe")["jobs"]] == [own["id"]]
        bob.delete(f"/api/jobs/{own['id']}").raise_for_status()
        assert other.next("job.removed")["id"] == own["id"]


def test_a_refused_client_hears_when_the_slot_is_free(ada, bob):
    with ada.socket() as holder, bob.socket() as refused:
        job = holder.call("export.submit", html=STUCK)
        reply = refused.reply_to("export.submit", html="<p>x</p>")
        holder.call("job.cancel", id=job["id"])
        assert code_of(reply) == "pdf_capacity_exceeded"
        while refused.next("gates")["export"]["active"]:
            pass
        job = refused.call("export.submit", html="<p>x</p>")
    assert bob.ended(job["id"])["state"] == "succeeded"


BAD_CALLS = {
    "": -32700,
    b"": -32700,
    b"\xff": -32700,
    "{": -32700,
    "[" * 5000: -32700,
    "[]": -32600,
    "7": -32600,
    json.dumps([0] * 17): -32600,
    '{"id": 1, "method": "job.get"}': -32600,
    '{"jsonrpc": "2.0", "id": 1e999, "method": "job.get"}': -32600,
    json.dumps(call("job.get", "x" * (MIB - 100))): -32600,
    json.dumps(call("job.get", [])): -32600,
    json.dumps(call("no.such")): -32601,
    json.dumps(call("job.get") | {"params": ["x"]}): -32602,
    json.dumps(call("job.get", id=7)): -32000,
    json.dumps(call("export.submit", html="x", colour="red")): -32000,
    json.dumps(call("job.get")).ljust(MIB): -32000,
}


def test_bad_calls_are_answered_and_the_socket_lives(ada):
    with ada.socket() as socket:
        socket.connection.send('{"jsonrpc": "2.0", "method": "asks.for.no.reply"}')
        for message, code in BAD_CALLS.items():
            socket.connection.send(message)
            error = socket.receive()["error"]
            assert (error["code"], error["data"]["code"]) == (code, "invalid_request"), message[:60]
        assert "Sec-WebSocket-Extensions" not in socket.connection.response.headers


def test_a_handshake_needs_a_caller_and_our_origin(server, ada):
    secret = ada.post("/api/session", json={"token": ada.token}).cookies["tympan_session"]
    cookie = UPGRADE | {"Cookie": f"tympan_session={secret}"}
    for headers, status in ((UPGRADE, 401), (cookie, 403), (cookie | {"Origin": "null"}, 403)):
        with Wire(server, head("GET /ws", headers)) as wire:
            assert wire.refusal()[0] == status
            assert wire.is_closed()
    with Wire(server, head("GET /ws", cookie | {"Origin": "http://localhost"})) as wire:
        assert wire.status_line() == "HTTP/1.1 101"
        context = {"Cookie": cookie["Cookie"]}
        with Wire(server, head("GET /api/session", context)) as page:
            context["X-Session-Context"] = json.loads(page.response().body)["context"]
            page.sendall(head("DELETE /api/session", context))
            assert page.response().status == 204
        assert wire.close_code() == 4401


def test_a_stop_sends_the_last_events_and_then_1001(serve):
    server = serve()
    ada = server.user()
    with ada.socket() as socket, ada.socket() as unsubscribed:
        cursor = socket.call("board.subscribe")["cursor"]
        socket.call("export.submit", html=standin.marker("hang"))
        server.process.send_signal(signal.SIGTERM)
        heard = [socket.next("job") for _ in range(2)]
        assert heard[1]["job"]["error"]["code"] == "interrupted"
        assert close_code(socket) == close_code(unsubscribed) == 1001
    assert server.process.wait(10) == 0
    server.stop()
    server.start()
    with ada.socket() as socket:
        socket.call("board.subscribe", since=cursor)
        assert [socket.next("job") for _ in range(2)] == heard
