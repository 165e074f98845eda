"""Webhooks across a stop, a crash, a backup and a move, and among several nodes."""

import shutil
import subprocess
import sys
from contextlib import closing, suppress

import httpx
import pytest
from gotenberg_client import SyncGotenbergClient

from tests import standin
from tests.board.care.support import flags
from tests.board.webhooks.support import hook
from tests.conftest import NO_BROWSER
from tests.nodes.cluster import Cluster, frozen
from tests.pdfs import text_of
from tests.receivers import HOLD
from tests.servers import ASYNC, Client, Server, at_once, tympan, until
from tests.stepping import Stepper

HANGS = standin.marker("hang")
pytestmark = pytest.mark.slow


def calls_at(receiver, path="/hook", count=1):
    until(lambda: len(receiver.at(path)) >= count)
    return receiver.at(path)


def delivered(user, job_id):
    return until(lambda: (now := user.job(job_id)["webhook"])["state"] == "delivered" and now)


def secret_of(user):
    return user.get("/api/webhook-secret").json()["secret"]


def test_a_delivery_and_a_running_job_are_reported_after_a_kill(serve, receiver):
    server = serve(webhook_allow_hosts=receiver.host)
    ada, receiver.answers = server.user(), {"/hook": [HOLD]}
    ended = ada.export(headers=hook(receiver)).headers["Tympan-Job"]
    ada.export(HANGS, ASYNC | hook(receiver, "/running")).raise_for_status()
    calls_at(receiver)
    server.kill()
    server.start()
    first, second = calls_at(receiver, count=2)
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert second.is_signed_with(secret_of(ada))
    assert calls_at(receiver, "/running")[0].json()["data"]["error"]["code"] == "interrupted"
    delivered(ada, ended)
    until(lambda: f"webhook attempted job={ended}" in server.log)
    assert receiver.host not in server.log


def test_a_stop_waits_for_no_receiver_and_loses_nothing(serve, receiver, tmp_path):
    server = serve(webhook_allow_hosts=receiver.host)
    ada, receiver.answers = server.user(), {"/result": [HOLD]}
    (page := tmp_path / "index.html").write_text("<p>hello</p>")
    with SyncGotenbergClient(server.url, auth=("ada", ada.token)) as client:
        client.add_webhook_url(f"{receiver.url}/result")
        client.add_error_webhook_url(f"{receiver.url}/error")
        client.set_webhook_http_method("PUT")
        client.set_error_webhook_http_method("PATCH")
        client.set_webhook_extra_headers({"X-Mine": "yes"})
        for _ in range(2):
            with client.chromium.html_to_pdf() as route:
                assert route.index(page).run().status_code == 204
            calls_at(receiver, "/result")
            page.write_text(HANGS)
    assert server.stop() == 0
    server.start()
    first, second = calls_at(receiver, "/result", 2)
    assert (second.method, second.headers["X-Mine"], second.body) == ("PUT", "yes", first.body)
    assert text_of(second.body)
    error = calls_at(receiver, "/error")[0]
    assert (error.method, error.json()["status"]) == ("PATCH", 503)


def test_each_end_of_a_retried_job_is_reported_through_crashes(tmp_path, receiver):
    stepper = Stepper(tmp_path)
    with closing(
        Server(tmp_path, chromium=NO_BROWSER, webhook_allow_hosts=receiver.host)
    ) as server:
        ada = server.start(stepper.command).user()
        stepper.arm("started", "die")
        with suppress(httpx.TransportError):
            ada.compare(headers=hook(receiver))
        server.kill()
        server.start(stepper.command)
        job_id = calls_at(receiver)[0].json()["data"]["id"]
        delivered(ada, job_id)
        stepper.arm("ended", "die")
        ada.post(f"/api/jobs/{job_id}/retry").raise_for_status()
        server.process.wait(60)
        server.kill()
        server.start()
        first, second = calls_at(receiver, count=2)[:2]
    told = [(call.json()["type"], call.json()["data"]["attempt"]) for call in (first, second)]
    assert told == [("job.failed", 1), ("job.succeeded", 2)]
    assert first.headers["webhook-id"] != second.headers["webhook-id"]


def test_a_delivery_survives_a_new_key_a_move_and_a_backup(serve, receiver, postgres, tmp_path):
    server = serve(None, webhook_allow_hosts=receiver.host)
    ada, receiver.answers = server.user(), {"/hook": [HOLD]}
    secret = secret_of(ada)
    ada.compare(headers=hook(receiver)).raise_for_status()
    calls_at(receiver)
    server.stop()
    (store := tmp_path / "store").mkdir()
    shared = flags({"database_url": postgres.new_database(), "storage_url": store.as_uri()})
    tympan("key", "rotate", "--data-dir", server.data, check=True)
    tympan("move", "--data-dir", server.data, *shared, check=True)
    tympan("backup", tmp_path / "all.tar", "--data-dir", server.data, *shared, check=True)
    shutil.copy(server.data / "master.key", key_file := tmp_path / "master.key")
    shutil.rmtree(server.data)
    tympan(
        "restore",
        tmp_path / "all.tar",
        "--data-dir",
        server.data,
        "--key-file",
        key_file,
        check=True,
    )
    server.start(key_file=key_file)
    first, second = calls_at(receiver, count=2)
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert second.is_signed_with(secret)


def test_one_node_sends_and_another_takes_over(tmp_path, postgres, receiver):
    (store := tmp_path / "store").mkdir()
    settings = {"database_url": postgres.new_database(), "storage_url": store.as_uri()}
    with closing(Cluster(tmp_path, webhook_allow_hosts=receiver.host, **settings)) as cluster:
        a, b = cluster.start("ab")
        users = {"a": a.user(), "b": b.user("bob")}
        receiver.answers = {"/held": [HOLD]}

        def several(user):
            return [(user, user.export(headers=hook(receiver))) for _ in range(5)]

        held = users["a"].export(headers=hook(receiver, "/held")).headers["Tympan-Job"]
        for replies in at_once([lambda user=user: several(user) for user in users.values()]):
            for user, reply in replies:
                delivered(user, reply.headers["Tympan-Job"])
        assert len({call.headers["webhook-id"] for call in receiver.at("/hook")}) == 10
        assert len(receiver.calls) == 11

        ((name,),) = a.sql("SELECT sender FROM deliveries WHERE state = 'pending'")
        holder, other = (a, b) if name == "a" else (b, a)
        with frozen(holder), Client(other, users["a"].token) as ada:
            (delivery,) = delivered(ada, held)["deliveries"]
        assert delivery["attempts"] == len(receiver.at("/held")) == 2


def test_the_server_starts_without_an_http_client():
    check = "import sys, tympan.board.server; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
