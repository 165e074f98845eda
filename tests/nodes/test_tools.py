"""The commands, the client, the metrics and the API's descriptions, on several nodes."""

import json
import re

import httpx
import pytest

from tests.contract.documents import Messages, Routes
from tests.nodes.cluster import becomes, hang
from tests.servers import tympan
from tympan.board.client import Client, JobChanged

pytestmark = pytest.mark.slow


def described(node, kind):
    return httpx.get(f"{node.url}/{kind}.json").json()


def test_the_commands_steer_list_and_retire(cluster):
    a, b = cluster()
    olga = a.operator()

    def run(*arguments, status=0):
        done = tympan(*arguments, env={"TYMPAN_SERVER": a.url, "TYMPAN_TOKEN": olga.token})
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def rows(*arguments):
        return [line.split() for line in run(*arguments).splitlines()[2:]]

    a.user().export().raise_for_status()
    job_id = hang(b.user())
    assert "is paused on b." in run("gate", "pause", "export", "--node", "b")
    assert [row[:6] for row in rows("node", "list")] == [
        ["a", "serving", "open", "0/1", "open", "0/1"],
        ["b", "serving", "paused", "1/1", "open", "0/1"],
    ]
    assert [row[3:5] for row in rows("jobs", "list")] == [["running", "b"], ["succeeded", "a"]]
    assert "is serving" in run("node", "retire", "b", status=2)

    b.kill()
    becomes(olga, job_id, "unknown")
    assert rows("node", "list")[1][:4] == ["b", "silent", "-", "-"]
    assert "b is silent" in run("gate", "resume", "export", "--node", "b")
    counts = dict(re.findall(r'tympan_nodes{state="(\w+)"} (\d)', olga.get("/metrics").text))
    assert counts == {"serving": "1", "silent": "1", "stopped": "0", "retired": "0"}
    assert run("node", "retire", "b") == "The node b is retired.\n"
    assert [node["name"] for node in json.loads(run("node", "list", "--json"))["nodes"]] == ["a"]


def test_replies_are_as_described_with_and_without_the_database(cluster, postgres):
    a, b = cluster()
    routes, messages = Routes(described(a, "openapi")), Messages(described(a, "asyncapi"))
    olga = a.operator()
    olga.event_hooks["response"] = [routes.check]
    with (
        olga.socket() as socket,
        Client(a.url, olga.token) as client,
        client.board() as board,
    ):
        messages.check(socket.reply_to("board.subscribe"), answers="board.subscribe")
        while "nodes" not in messages.seen:
            messages.check(socket.receive())
        job_id = b.user().export().headers["Tympan-Job"]
        assert next(event for event in board if isinstance(event, JobChanged)).job.id == job_id
        assert client.status().node == "a"
    olga.post("/api/gates/export/pause").raise_for_status()
    assert olga.post("/api/gates/export/resume?node=b").status_code == 409
    b.stop()
    assert olga.get("/api/nodes").json()["nodes"][1]["state"] == "stopped"
    assert olga.post("/api/nodes/b/retire").status_code == 204

    bodies = {
        "sign_in": {"token": olga.token},
        "set_password": {"link": "spent", "password": "a long passphrase"},
    }
    with postgres.stopped():
        for method, path, operation in routes.operations():
            path = re.sub(r"{\w+}", "export", path.replace("{file}", "markdown.css"))
            reply = olga.request(method, path, json=bodies.get(operation["operationId"]))
            if operation["security"] or operation["operationId"] in bodies:
                assert reply.status_code == 503, (method, path)
