"""Queued and running comparisons, with the parser held just before it gets its sources."""

import signal
from datetime import datetime

import pytest

from tests.in_process import Client, in_seconds, until
from tests.servers import ASYNC, refusal


def seconds_between(job, first, second):
    return (
        datetime.fromisoformat(job[second]) - datetime.fromisoformat(job[first])
    ).total_seconds()


async def submit(client, **choices):
    return (await client.compare(headers=ASYNC, **choices)).raise_for_status().json()["id"]


async def new_goal(client):
    return (await client.post("/api/goals", json={"name": "g"})).json()["id"]


async def submit_and_hold(holder, client, point="limit proved", **choices):
    """Gives the job's id once it waits at the point."""
    holder.arm(point)
    job_id = await submit(client, **choices)
    await until(lambda: holder.reached)
    return job_id


async def end_by_signal(holder, client, job_id, number):
    """Send the held job's parser a signal, and give the job as it ends."""
    client.server.signal_child(job_id, number)
    holder.release()
    return await client.ended(job_id)


async def test_owners_take_turns_whatever_the_priority_of_their_jobs(serve_here, holder):
    server = await serve_here("compare")
    flooder, bob, cy = [await server.user(name) for name in ("flooder", "bob", "cy")]
    await submit_and_hold(holder, flooder, priority=9)
    senders = [(flooder, 9)] * 3 + [(bob, 0), (bob, 0), (cy, 0)]
    queued = [(client, await submit(client, priority=priority)) for client, priority in senders]
    holder.release()
    ended = [await client.ended(job_id) for client, job_id in queued]
    ended.sort(key=lambda job: job["started_at"])
    assert [job["owner"] for job in ended] == ["bob", "cy", "flooder", "bob", "flooder", "flooder"]


async def test_a_killed_parser_may_be_retried_once_within_the_one_deadline(
    serve_here, holder, clock
):
    ada = await (await serve_here("compare")).user()
    job_id = await submit_and_hold(holder, ada)
    retry = f"/api/jobs/{job_id}/retry"
    assert refusal(await ada.post(retry)) == (409, "conflict")
    first = await end_by_signal(holder, ada, job_id, signal.SIGKILL)
    assert (first["state"], first["error"]["retryable"]) == ("failed", True)
    assert seconds_between(first, "started_at", "deadline_at") == pytest.approx(70, abs=0.002)

    holder.arm("limit proved")
    (await ada.post(retry)).raise_for_status()
    await until(lambda: holder.reached)
    second = await end_by_signal(holder, ada, job_id, signal.SIGKILL)
    assert (second["attempt"], second["deadline_at"]) == (2, first["deadline_at"])
    assert (second["state"], second["error"]["retryable"]) == ("failed", False)
    assert [step["attempt"] for step in second["timeline"]] == [1, 1, 1, 2, 2, 2]
    assert second["attempts"][0] == first["attempts"][0] != second["attempts"][1]
    assert first["attempts"][0]["processes"]["returncode"] == -signal.SIGKILL
    assert refusal(await ada.post(retry)) == (409, "conflict")

    late = await submit_and_hold(holder, ada)
    await end_by_signal(holder, ada, late, signal.SIGKILL)
    await clock.jump(36)
    assert refusal(await ada.post(f"/api/jobs/{late}/retry")) == (422, "deadline_too_close")


async def test_a_parser_that_exceeds_a_limit_or_aborts_is_blocked_for_good(serve_here, holder):
    ada = await (await serve_here("compare")).user()
    for number, code in [
        (signal.SIGXCPU, "limit_exceeded"),
        (signal.SIGALRM, "compare_timeout"),
        (signal.SIGABRT, "invoice_unsupported"),
    ]:
        job = await end_by_signal(holder, ada, await submit_and_hold(holder, ada), number)
        assert (job["state"], job["error"]["code"]) == ("blocked", code)


async def test_waiting_jobs_are_denied_when_their_authority_changes_or_time_runs_out(
    serve_here, holder, clock
):
    server = await serve_here("compare")
    ada, bob = await server.user(), await server.user("bob")
    goals = [await new_goal(ada) for _ in range(3)]
    await submit_and_hold(holder, await server.user("first"))
    postponed, deleted, renamed = [await submit(ada, goal=goal) for goal in goals]
    hurried = await submit(ada, deadline=in_seconds(50))
    browser = Client(server)
    session = (await browser.post("/api/session", json={"token": bob.token})).json()
    browser.headers["X-Session-Context"] = session["context"]
    signed_out = await submit(browser)
    for change in (
        await browser.delete("/api/session"),
        await ada.patch(f"/api/goals/{goals[0]}", json={"due_at": in_seconds(9999)}),
        await ada.delete(f"/api/goals/{goals[1]}"),
        await ada.patch(f"/api/goals/{goals[2]}", json={"name": "new"}),
    ):
        change.raise_for_status()

    for job in (await ada.ended(postponed), await ada.ended(deleted), await bob.ended(signed_out)):
        assert (job["state"], job["error"]["code"]) == ("blocked", "authority_changed")
    assert (await ada.job(hurried))["state"] == "queued"
    await clock.jump(15)  # An attempt needs 35 seconds.
    assert (await ada.ended(hurried))["error"]["code"] == "deadline_too_close"
    holder.release()
    assert (await ada.ended(renamed))["state"] == "succeeded"
    await ada.delete(f"/api/goals/{goals[2]}")
    assert (await ada.get(f"/api/jobs/{renamed}/outputs/report.md")).status_code == 200


@pytest.mark.parametrize(("point", "exit_code"), [("child recorded", -9), ("limit proved", 0)])
async def test_authority_is_checked_before_the_sources_go_and_before_a_result_is_kept(
    serve_here, holder, point, exit_code
):
    server = await serve_here("compare")
    ada = await server.user()
    goal = await new_goal(ada)
    job_id = await submit_and_hold(holder, ada, point, goal=goal)
    await ada.delete(f"/api/goals/{goal}")
    holder.release()
    job = await ada.ended(job_id)
    assert (job["error"]["code"], job["outputs"]) == ("authority_changed", [])
    query = "SELECT returncode FROM trees JOIN jobs ON nonce = tree WHERE id = ?"
    assert server.sql(query, job_id) == [(exit_code,)]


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
