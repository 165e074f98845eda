"""A kind that is declared in one file gets all that the built-in kinds get."""

import os
import signal
import sys

import pytest

from tests import standin
from tests.contract.documents import Messages, Routes
from tests.servers import Server, refusal, until
from tests.supervisor.support import living

COMMAND = [sys.executable, "-m", "tests.toy_kind"]
GATES = {"shout": "compare", "call": "export"}


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    server = Server(folder, chromium=standin.write_launcher(folder)).start(COMMAND)
    yield server
    server.close()


def submit(client, kind, text, **more):
    with client.socket() as socket:
        return socket.call(f"{kind}.submit", text=text, **more)["id"]


def at_work(client, kind):
    """The id of a job whose child is running, and will not finish."""
    job_id = submit(client, kind, "wait")
    until(lambda: client.job(job_id)["attempts"][0]["processes"])
    return job_id


@pytest.mark.parametrize("kind", GATES)
def test_it_runs_is_counted_and_expires(toys, kind):
    ada, olga = toys.user(f"ada-{kind}"), toys.operator()
    job = ada.ended(submit(ada, kind, "hello", idempotency_key="once"))
    assert (job["kind"], job["state"], job["proof"]) == (kind, "succeeded", "subreaper")
    assert job["details"] == {"label": "hello", "letters": 5}
    assert ada.get(output := f"/api/jobs/{job['id']}/outputs/loud.md").text == "HELLO"
    assert submit(ada, kind, "hello", idempotency_key="once") == job["id"]
    refused = ada.ended(submit(ada, kind, ""))
    assert refused["details"]["problem"]["detail"] == "There is nothing to shout."
    assert [each["id"] for each in ada.jobs(kind=kind)] == [refused["id"], job["id"]]
    assert (
        f'tympan_jobs_total{{kind="{kind}",outcome="succeeded"}} 1.0' in olga.get("/metrics").text
    )

    toys.sql("UPDATE jobs SET ended_at = ended_at - 3601 WHERE id = ?", job["id"])
    until(lambda: len(ada.jobs()) == 1)
    assert refusal(ada.get(output)) == (404, "not_found")
    until(lambda: not toys.sql("SELECT 1 FROM files WHERE holder = ?", job["id"]))


@pytest.mark.parametrize("kind", GATES)
def test_it_holds_its_gates_slot_until_it_is_cancelled(toys, kind):
    ada = toys.user()
    job_id = at_work(ada, kind)
    with toys.operator().socket() as socket:
        socket.call("board.subscribe")
        slot = until(
            lambda: (
                (slot := socket.next("telemetry")[GATES[kind]]["slots"][0])["phase"] == "shouting"
                and slot
            )
        )
    assert (slot["job"]["id"], ada.gate(GATES[kind])["active"]) == (job_id, 1)
    assert ada.post(f"/api/jobs/{job_id}/cancel").json()["state"] == "cancelled"
    assert (ada.job(job_id)["proof"], ada.gate(GATES[kind])["active"]) == ("subreaper", 0)


def test_it_is_recovered_after_a_crash(toys):
    ada = toys.user()
    running = [at_work(ada, kind) for kind in GATES]
    queued, children = submit(ada, "shout", "later"), toys.descendants()
    toys.kill()
    until(lambda: not living(children))
    toys.start(COMMAND)
    for job in map(ada.job, running):
        assert (job["state"], job["error"]["code"]) == ("failed", "interrupted")
        assert job["attempts"][0]["processes"]["cause"] == "lifeline"
    assert ada.ended(queued)["state"] == "succeeded"


def test_both_descriptions_and_the_status_know_it(toys):
    ada = toys.user()
    routes = Routes(ada.get("/openapi.json").json())
    messages = Messages(ada.get("/asyncapi.json").json())
    with ada.socket() as socket:
        reply = socket.reply_to("shout.submit", text="hello")
    messages.check(reply, answers="shout.submit")
    job = ada.ended(reply["result"]["id"])["id"]
    for path in ("status", "jobs?kind=shout", f"jobs/{job}/outputs/loud.md"):
        routes.check(ada.get(f"/api/{path}").raise_for_status())
    output = routes.document["paths"]["/api/jobs/{job_id}/outputs/{output}"]["get"]
    assert "`shout` has loud.md" in output["responses"]["200"]["description"]
    gates = {kind["name"]: kind["gate"] for kind in ada.get("/api/status").json()["kinds"]}
    assert gates.items() > (GATES | {"export": "export", "compare": "compare"}).items()


def test_a_long_job_goes_on_after_a_child_that_ran_out_of_its_own_time(toys):
    ada, bob = toys.user(), toys.user("bob")
    long = submit(ada, "chant", "one wait two")
    until(lambda: ada.job(long)["progress"])
    short, long = bob.ended(submit(bob, "shout", "hello")), ada.ended(long)
    assert long["started_at"] < short["started_at"] < short["ended_at"] < long["ended_at"]
    assert ada.get(f"/api/jobs/{long['id']}/outputs/loud.md").text == "ONE TWO"
    assert (long["progress"], long["proof"]) == ({"done": 3, "total": 3}, "subreaper")
    assert not list(toys.data.glob("witnesses/*.witness"))


def test_a_long_job_that_gave_way_is_settled_after_a_crash(toys):
    ada, olga = toys.user(), toys.operator()
    job_id = submit(ada, "chant", "word " * 5000)
    until(lambda: (ada.job(job_id)["progress"] or {}).get("done"))
    olga.post("/api/gates/compare/pause")
    until(lambda: not ada.gate("compare")["active"])
    assert (ada.job(job_id)["state"], ada.gate("compare")["waiting"]) == ("running", 1)
    toys.kill()
    toys.start(COMMAND)
    assert olga.post("/api/gates/compare/resume").json()["state"] == "open"
    assert ada.job(job_id)["error"]["code"] == "interrupted"


@pytest.mark.slow
def test_a_long_job_starts_no_child_after_one_whose_end_is_in_doubt(toys):
    ada = toys.user()
    job_id = submit(ada, "chant", "wait more")
    processes = until(lambda: ada.job(job_id)["attempts"][0]["processes"])
    os.kill(processes["warden_pid"], signal.SIGKILL)
    until(lambda: ada.job(job_id)["state"] == "unknown")
    assert ada.job(job_id)["attempts"][0]["processes"]["child_pid"] == processes["child_pid"]
    until(lambda: toys.operator().post("/api/gates/compare/recover").is_success)
