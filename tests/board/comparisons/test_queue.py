"""Queued and running comparisons, with the parser held just before it gets its sources."""

import json
import os
import signal
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.servers import ASYNC, INVOICE, ORDER, Server, refusal, until
from tests.stepping import Stepper


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def seconds_between(job, first, second):
    return (
        datetime.fromisoformat(job[second]) - datetime.fromisoformat(job[first])
    ).total_seconds()


class Held:
    def __init__(self, folder):
        self.stepper = Stepper(folder)
        self.server = Server(folder, chromium="none").start(self.stepper.command)
        self.ada = self.server.user()

    def hold(self, start=None, step="limit proved"):
        """Start a job, and give its id once it waits at the step."""
        self.stepper.arm(step, "wait")
        response = start() if start else self.server.user("first").compare(headers=ASYNC)
        job_id = response.raise_for_status().json()["id"]
        until(self.stepper.reached.exists)
        return job_id

    def signal_child(self, job_id, number):
        query = "SELECT record FROM trees JOIN jobs ON nonce = tree WHERE id = ?"
        os.kill(json.loads(self.server.sql(query, job_id)[0][0])["child"]["pid"], number)
        self.stepper.release()


@pytest.fixture
def held(tmp_path):
    made = Held(tmp_path)
    yield made
    made.stepper.release()
    made.server.close()


def test_owners_take_turns_whatever_the_priority_of_their_jobs(held):
    flooder, bob, cy = (held.server.user(name) for name in ("flooder", "bob", "cy"))
    held.hold(lambda: flooder.compare(headers=ASYNC, priority=9))
    senders = [(flooder, 9)] * 3 + [(bob, 0), (bob, 0), (cy, 0)]
    queued = [(c, c.compare(headers=ASYNC, priority=p).json()["id"]) for c, p in senders]
    held.stepper.release()
    ended = sorted((client.ended(job) for client, job in queued), key=lambda job: job["started_at"])
    assert [job["owner"] for job in ended] == ["bob", "cy", "flooder", "bob", "flooder", "flooder"]


def test_the_queue_is_served_by_priority_then_age_and_survives_a_restart(held):
    ada, olga = held.ada, held.server.operator()
    held.hold()
    queued = [ada.compare(headers=ASYNC, priority=p).json()["id"] for p in (0, 9, 5, 9)]
    assert ada.compare(headers=ASYNC).json()["limit"] == "pair_mb_per_owner"
    until(lambda: ada.gate("compare")["waiting"] == 4)

    assert olga.post("/api/gates/compare/pause").json()["state"] == "paused"
    held.stepper.release()
    until(lambda: ada.gate("compare")["active"] == 0)
    held.server.kill()
    held.server.start()
    assert refusal(olga.compare()) == (503, "gate_closed")
    assert {job["state"] for job in ada.jobs()} == {"queued"}
    assert refusal(ada.post("/api/gates/compare/resume")) == (403, "forbidden")

    assert olga.post("/api/gates/compare/resume").json()["state"] == "open"
    started = sorted(queued, key=lambda job_id: ada.ended(job_id)["started_at"])
    assert started == [queued[1], queued[3], queued[2], queued[0]]


def test_a_killed_parser_may_be_retried_once_within_the_one_deadline(held):
    ada = held.ada
    job_id = held.hold(lambda: ada.compare(headers=ASYNC))
    assert refusal(ada.post(f"/api/jobs/{job_id}/retry")) == (409, "conflict")
    held.signal_child(job_id, signal.SIGKILL)
    first = ada.ended(job_id)
    assert (first["state"], first["error"]["retryable"]) == ("failed", True)
    assert seconds_between(first, "started_at", "deadline_at") == pytest.approx(70, abs=0.002)

    held.hold(lambda: ada.post(f"/api/jobs/{job_id}/retry"))
    held.signal_child(job_id, signal.SIGKILL)
    second = ada.ended(job_id)
    assert (second["attempt"], second["deadline_at"]) == (2, first["deadline_at"])
    assert (second["state"], second["error"]["retryable"]) == ("failed", False)
    assert [step["attempt"] for step in second["timeline"]] == [1, 1, 1, 2, 2, 2]
    assert second["attempts"][0] == first["attempts"][0] != second["attempts"][1]
    assert first["attempts"][0]["processes"]["returncode"] == -signal.SIGKILL
    assert refusal(ada.post(f"/api/jobs/{job_id}/retry")) == (409, "conflict")

    late = held.hold(lambda: ada.compare(headers=ASYNC))
    held.signal_child(late, signal.SIGKILL)
    ada.ended(late)
    held.server.sql("UPDATE jobs SET deadline_at = deadline_at - 36 WHERE id = ?", late)
    assert refusal(ada.post(f"/api/jobs/{late}/retry")) == (422, "deadline_too_close")


def test_a_parser_that_exceeds_a_limit_or_aborts_is_blocked_for_good(held):
    for number, code in [
        (signal.SIGXCPU, "limit_exceeded"),
        (signal.SIGALRM, "compare_timeout"),
        (signal.SIGABRT, "invoice_unsupported"),
    ]:
        job_id = held.hold(lambda: held.ada.compare(headers=ASYNC))
        held.signal_child(job_id, number)
        job = held.ada.ended(job_id)
        assert (job["state"], job["error"]["code"]) == ("blocked", code)


def test_waiting_jobs_are_denied_when_their_authority_changes_or_time_runs_out(held):
    ada = held.ada
    goals = [ada.post("/api/goals", json={"name": "g"}).json()["id"] for _ in range(3)]
    held.hold()
    postponed, deleted, renamed = (ada.compare(headers=ASYNC, goal=g).json()["id"] for g in goals)
    hurried = ada.compare(headers=ASYNC, deadline=in_seconds(37)).json()["id"]
    with httpx.Client(base_url=held.server.url, verify=False) as browser:
        bob = held.server.user("bob")
        session = browser.post("/api/session", json={"token": bob.token}).json()
        browser.headers.update({"X-Session-Context": session["context"], **ASYNC})
        files = {"invoice": INVOICE, "order": ORDER}
        signed_out = browser.post("/api/comparisons", files=files).json()["id"]
        browser.delete("/api/session").raise_for_status()
    ada.patch(f"/api/goals/{goals[0]}", json={"due_at": in_seconds(9999)}).raise_for_status()
    ada.delete(f"/api/goals/{goals[1]}").raise_for_status()
    ada.patch(f"/api/goals/{goals[2]}", json={"name": "new"}).raise_for_status()

    for job in (ada.ended(postponed), ada.ended(deleted), bob.ended(signed_out)):
        assert (job["state"], job["error"]["code"]) == ("blocked", "authority_changed")
    assert ada.ended(hurried)["error"]["code"] == "deadline_too_close"
    held.stepper.release()
    assert ada.ended(renamed)["state"] == "succeeded"
    ada.delete(f"/api/goals/{goals[2]}")
    assert ada.get(f"/api/jobs/{renamed}/outputs/report.md").status_code == 200


@pytest.mark.parametrize(("step", "exit_code"), [("child recorded", -9), ("limit proved", 0)])
def test_authority_is_checked_before_the_sources_go_and_before_a_result_is_kept(
    held, step, exit_code
):
    ada = held.ada
    goal = ada.post("/api/goals", json={"name": "g"}).json()["id"]
    job_id = held.hold(lambda: ada.compare(headers=ASYNC, goal=goal), step)
    ada.delete(f"/api/goals/{goal}")
    held.stepper.release()
    job = ada.ended(job_id)
    assert (job["error"]["code"], job["outputs"]) == ("authority_changed", [])
    query = "SELECT returncode FROM trees JOIN jobs ON nonce = tree WHERE id = ?"
    assert held.server.sql(query, job_id) == [(exit_code,)]


def test_a_goal_bounds_its_jobs_in_number_and_in_time(ada, bob):
    budget = {"jobs": 1, "ends_at": in_seconds(60)}
    goal = ada.post("/api/goals", json={"name": "Q4 <audit>", "budget": budget}).json()
    assert refusal(bob.compare(goal=goal["id"])) == (404, "not_found")
    assert refusal(bob.patch(f"/api/goals/{goal['id']}", json={})) == (404, "not_found")
    waiting = ada.sealed_pair(goal=goal["id"])

    job = ada.job(ada.compare(goal=goal["id"]).headers["Tympan-Job"])
    assert job["deadline_at"] == goal["budget"]["ends_at"]
    assert (
        refusal(ada.submit(waiting))
        == refusal(ada.compare(goal=goal["id"]))
        == (422, "budget_spent")
    )
    default, listed = ada.get("/api/goals").json()["goals"]
    assert (default["due_at"], listed["name"], listed["budget"]["used"]) == (None, "Q4 <audit>", 1)
    assert refusal(ada.delete("/api/goals/default")) == (409, "conflict")

    assert refusal(ada.compare(deadline=in_seconds(30))) == (422, "deadline_too_close")
    assert refusal(ada.compare(deadline="2030-01-01T00:00:00")) == (400, "invalid_request")
    assert len(ada.jobs()) == 1
    ada.delete(f"/api/pairs/{waiting}")
