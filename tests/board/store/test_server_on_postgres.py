"""A whole server, and the commands, with the ledger on PostgreSQL."""

import json
import subprocess
import sys
import time

import httpx
import pytest

from tests.engines.postgres import PASSWORD
from tests.servers import ASYNC, INVOICE, ORDER, STUCK, refusal, tympan, until

slow = pytest.mark.slow


@slow
def test_a_server_does_all_its_work_there(serve, postgres):
    url = postgres.new_database()
    server = serve(browser="real", database_url=url)
    added = tympan("user", "add", "Åse", env={"TYMPAN_DATABASE_URL": url})
    assert added.stderr.startswith(f"Database: {url.replace(f':{PASSWORD}', '')}\n")
    with httpx.Client(base_url=server.url, verify=False) as browser:
        password = {"password": "a long enough password"}
        link = {"link": added.stdout.split("#")[-1].strip()}
        browser.post("/api/password", json=link | password).raise_for_status()
        browser.post("/api/session", json={"name": "Åse"} | password).raise_for_status()
        assert browser.get("/api/jobs").json()["jobs"] == []

    ada = server.user()
    assert ada.export().content.startswith(b"%PDF")
    assert ada.compare().raise_for_status().json()
    stored = ada.post("/api/documents", json={"name": "Kept", "html": "<p>kept"})
    path = f"/api/documents/{stored.raise_for_status().json()['id']}"
    public = ada.put(f"{path}/publication").raise_for_status().json()["url"]
    assert httpx.get(public, timeout=70, verify=False).content.startswith(b"%PDF")
    with ada.socket() as socket:
        periods = socket.call("board.activity")
    assert sum(period["succeeded"] for period in periods["export"]) == 2
    assert sum(period["succeeded"] for period in periods["compare"]) == 1

    assert server.stop() == 0
    server.start()
    for job in ada.jobs():
        ada.delete(f"/api/jobs/{job['id']}").raise_for_status()
    ada.delete(path).raise_for_status()
    until(lambda: not server.sql("SELECT id FROM files"))
    assert not list(server.data.glob("ledger*"))
    assert PASSWORD not in server.log
    assert " ERROR " not in server.log


def answers_to_odd_text(server):
    olga, answers = server.operator(), {}
    for odd in ("olga%00", "%ED%A0%80", "%FF"):
        for call in (
            "GET /api/jobs/{}",
            "POST /api/jobs/{}/cancel",
            "GET /api/jobs?owner={}",
            "GET /api/documents/{}",
            "DELETE /api/pairs/{}",
            "GET /api/goals/{}",
            "DELETE /api/users/{}",
            "DELETE /api/tokens/{}",
            "GET /p/{}.pdf",
        ):
            answers[call, odd] = olga.request(*call.format(odd).split()).status_code
    for odd in ("olga\0", "\ud800"):
        for path, body in (
            ("session", {"name": odd, "password": "a long enough password"}),
            ("session", {"token": odd}),
            ("users", {"name": odd}),
            ("tokens", {"label": odd}),
            ("goals", {"name": odd}),
            ("comparisons", {"pair": odd}),
        ):
            headers = {"Content-Type": "application/json"}
            reply = olga.post(f"/api/{path}", content=json.dumps(body), headers=headers)
            answers[path, *body, odd] = reply.status_code
    with olga.socket() as socket:
        answers["socket"] = socket.reply_to("job.get", id="olga\0")["error"]["data"]["status"]
    return answers


@slow
def test_odd_text_gets_the_answers_that_it_gets_on_sqlite(serve, postgres):
    answers = answers_to_odd_text(serve(database_url=postgres.new_database()))
    assert answers == answers_to_odd_text(serve())
    assert {call for call, status in answers.items() if status >= 500} == set()


@slow
def test_a_server_stops_in_time_while_the_database_is_frozen(serve, postgres):
    server = serve(browser="real", database_url=postgres.new_database())
    server.user().export(STUCK, headers=ASYNC).raise_for_status()
    with postgres.frozen():
        began = time.monotonic()
        assert server.stop() == 0
        assert time.monotonic() - began < 7
    assert "Traceback" not in server.log


@slow
def test_requests_are_refused_while_the_database_is_away(serve, postgres):
    ada = serve(database_url=postgres.new_database()).user()
    with postgres.stopped():
        assert refusal(ada.export()) == (503, "gate_closed")
    assert ada.jobs() == []
    assert PASSWORD not in ada.server.log


def test_a_command_without_a_server_ignores_what_nodes_share(tmp_path):
    (tmp_path / "invoice.pdf").write_bytes(INVOICE)
    (tmp_path / "order.csv").write_bytes(ORDER)
    shared = {"TYMPAN_DATABASE_URL": "not even a URL", "TYMPAN_STORAGE_URL": "nor this"}
    compared = tympan("compare", "invoice.pdf", "order.csv", cwd=tmp_path, env=shared)
    assert compared.returncode == 0, compared.stderr


def test_the_server_loads_no_driver_that_it_does_not_need():
    check = "import sys, tympan.board.server; sys.exit('psycopg' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], timeout=60).returncode == 0
