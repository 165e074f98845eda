import json
import time
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import pytest
import trio

from tests.servers import ASYNC, STUCK, Server, refusal, until
from tests.stepping import Stepper
from tympan.board.jobs import refusals, telemetry
from tympan.board.jobs.gates import Gate
from tympan.board.waiting import Signal

SECRET = "confidential"
ANONYMOUS = {"in_use": True, "phase": None, "job": None, "usage": None}


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("telemetry")
    stepper = Stepper(folder)
    server = Server(folder, export_slots=2, export_max_wait=20).start(stepper.command)
    yield server, stepper
    stepper.release()
    server.close()


def heard(socket, gate, condition):
    return until(lambda: condition(view := socket.next("telemetry")[gate]) and view)


def holder(view):
    return next((slot for slot in view["slots"] if slot["in_use"]), ANONYMOUS)


def test_an_operator_sees_a_stuck_export_and_a_user_only_their_own(busy):
    server, _ = busy
    ada, bob = server.user("ada"), server.user("bob")
    with server.operator().socket() as olga, ada.socket() as own, bob.socket() as other:
        olga.call("board.subscribe")
        job = ada.export(f"{SECRET}{STUCK}", ASYNC, filename=SECRET).json()
        view = heard(olga, "export", lambda view: holder(view)["phase"] == "loading")
        assert holder(view)["job"] == {
            **{name: job[name] for name in ("id", "owner", "started_at")},
            "stops_at": job["deadline_at"],
        }
        view = heard(
            olga, "export", lambda view: (holder(view)["usage"] or {}).get("cpu_percent") or 0
        )
        assert holder(view)["usage"]["processes"] > 1
        assert 10e6 < holder(view)["usage"]["memory_bytes"] < 1e9

        call = {"jsonrpc": "2.0", "method": "export.submit", "params": {"html": SECRET}}
        own.connection.send(json.dumps(call))
        view = heard(olga, "export", lambda view: view["waiting"])
        assert view["waiting"] == [{"owner": "ada", "count": 1, "why": "owner"}]
        assert SECRET not in json.dumps(view)

        own.call("board.telemetry")
        mine = own.next("telemetry")["export"]
        assert holder(mine) == {**holder(view), "usage": None}
        assert mine["waiting"] == view["waiting"]

        other.call("board.subscribe")
        assert other.call("board.telemetry") == {"on": True}
        assert not other.notifications
        theirs = other.next("telemetry")["export"]
        assert (holder(theirs), theirs["waiting"]) == (ANONYMOUS, [])
        assert sorted(slot["in_use"] for slot in theirs["slots"]) == [False, True]

        ada.post(f"/api/jobs/{job['id']}/cancel").raise_for_status()
        heard(olga, "export", lambda view: not any(slot["in_use"] for slot in view["slots"]))


def test_the_parser_child_is_measured_and_its_queue_shown(busy):
    server, stepper = busy
    stepper.arm("limit proved", "wait")
    first = server.user("cy").compare(headers=ASYNC).json()
    until(stepper.reached.exists)
    server.user("di").compare(headers=ASYNC).raise_for_status()
    with server.operator().socket() as olga:
        olga.call("board.subscribe")
        view = heard(olga, "compare", lambda view: holder(view)["usage"] and view["waiting"])
    stepper.release()
    [slot] = view["slots"]
    assert (slot["job"]["id"], slot["phase"]) == (first["id"], "comparing")
    assert slot["usage"]["processes"] == 1
    assert view["waiting"] == [{"owner": "di", "count": 1, "why": "slots"}]


async def test_one_sampler_measures_and_only_while_an_operator_listens(monkeypatch, autojump_clock):
    readings = []

    async def measure(*_, **__):
        readings.append(trio.current_time())
        return {}

    async def ignore(_):
        pass

    monkeypatch.setattr(trio.to_thread, "run_sync", measure)
    gates = {name: Gate(name, 1, 1, Signal()) for name in ("export", "compare")}
    sampler = telemetry.Telemetry(SimpleNamespace(runs={}), gates, {}, {})
    async with trio.open_nursery() as nursery:
        nursery.start_soon(sampler.run)
        nursery.start_soon(sampler.follow, "a user", ignore)
        await trio.sleep(10)
        with trio.move_on_after(2.5):
            async with trio.open_nursery() as operators:
                for _ in range(5):
                    operators.start_soon(sampler.follow, None, ignore)
        await trio.sleep(10)
        nursery.cancel_scope.cancel()
    assert readings == [10, 11, 12]


def total(activity, kind, name):
    return sum(period[name] for period in activity[kind])


def test_activity_counts_each_outcome_in_its_period_for_those_who_may_see_it(serve):
    server = serve()
    ada, bob, olga = server.user("ada"), server.user("bob"), server.operator()
    old, _ = (ada.export().headers["Tympan-Job"] for _ in range(2))
    ended = time.time() - 600
    server.sql("UPDATE jobs SET started_at = ?, ended_at = ? WHERE id = ?", ended - 7, ended, old)
    assert bob.compare(b"no invoice").status_code == 422
    assert [ada.reserve().status_code for _ in range(3)] == [201, 201, 429]
    for gate in ("export", "compare"):
        olga.post(f"/api/gates/{gate}/pause")
    for attempt in (ada.export, bob.export, bob.export, bob.compare):
        assert refusal(attempt()) == (503, "gate_closed")

    for client, counts in ((ada, [2, 1, 0, 1]), (bob, [0, 2, 1, 1]), (olga, [2, 3, 1, 2])):
        with client.socket() as socket:
            activity = socket.call("board.activity")
        exports, comparisons = (partial(total, activity, kind) for kind in ("export", "compare"))
        found = exports("succeeded"), exports("refused"), *map(comparisons, ("blocked", "refused"))
        assert list(found) == counts
    period = activity["export"][
        int(ended - datetime.fromisoformat(activity["start"]).timestamp()) // 60
    ]
    assert (period["succeeded"], period["mean_seconds"]) == (1, pytest.approx(7))

    with olga.socket() as socket:
        assert total(socket.call("board.activity", count=5), "export", "succeeded") == 1
        for wrong in ({"step": 15}, {"count": 0}, {"count": 121}):
            assert next(iter(wrong)) in str(socket.reply_to("board.activity", **wrong)["error"])


def test_the_oldest_refusals_are_forgotten(monkeypatch):
    monkeypatch.setattr(refusals, "MAX_ENTRIES", 2)
    kept = refusals.Refusals()
    for owner in "abc":
        kept.add("slots", owner)
    assert [kept.by_period(0, 10, owner).total() for owner in (*"abc", None)] == [0, 1, 1, 2]
