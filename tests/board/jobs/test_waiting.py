import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import standin
from tests.servers import ASYNC, refusal, until
from tympan.board.jobs.gates import Gate
from tympan.board.jobs.waiting_line import MAX_WAITERS
from tympan.board.problems import Cancelled, Problem
from tympan.board.waiting import Signal

HANG = standin.marker("hang")
MAX_WAIT = 10


@dataclass(eq=False)
class Visit:
    """One request at a gate. `state` is waiting, running, done or a problem's code."""

    owner: str
    state: str = "waiting"

    async def run(self, gate):
        self.patience, self.finish = trio.CancelScope(), trio.Event()
        try:
            with ExitStack() as holder:
                with self.patience:
                    self.slot = await gate.claim_in_turn(self.owner, holder)
                if self.patience.cancel_called:
                    raise Cancelled
                self.state = "running"
                await self.finish.wait()
            self.state = "done"
        except Problem as problem:
            self.state = problem.code


async def arrive(nursery, gate, owner):
    nursery.start_soon((visit := Visit(owner)).run, gate)
    await trio.testing.wait_all_tasks_blocked()
    visit.due = trio.current_time() + MAX_WAIT
    return visit


STEPS = st.tuples(
    st.sampled_from(["arrive"] * 5 + ["finish", "finish", "leave", "both", "tick", "pause"]),
    st.integers(0, 11),
)


@settings(max_examples=120)
@given(st.integers(1, 3), st.integers(1, 2), st.lists(STEPS, min_size=15, max_size=50))
def test_no_order_of_events_breaks_a_limit_or_strands_a_waiter(limit, per_owner, steps):
    clock, visits = trio.testing.MockClock(), []
    gate = Gate("export", limit, per_owner, Signal(), MAX_WAIT)

    def those(state, owner=None):
        return [v for v in visits if v.state == state and owner in (None, v.owner)]

    async def play(nursery, step, number):
        running, waiting = those("running"), those("waiting")
        if step == "arrive":
            visits.append(await arrive(nursery, gate, "abc"[number % 3]))
        if step in ("finish", "both") and running:
            running[number % len(running)].finish.set()
        if step in ("leave", "both") and waiting:
            waiting[number % len(waiting)].patience.cancel()
        if step == "tick":
            clock.jump(number)
        if step == "pause":
            gate.close("paused", "asked") if number < 3 else gate.reopen("paused")
        await trio.testing.wait_all_tasks_blocked()
        for visit in waiting:
            if gate.state == "paused":
                assert visit.state == "gate_closed"
            elif visit.patience.cancel_called:
                assert visit.state == "cancelled"
            elif trio.current_time() >= visit.due:
                assert visit.state == "pdf_capacity_exceeded"
            else:
                assert visit.state in ("waiting", "running")

    async def main():
        async with trio.open_nursery() as nursery:
            for step in steps:
                await play(nursery, *step)
                running, waiting = those("running"), those("waiting")
                assert len({visit.slot for visit in running}) == len(running) <= limit
                assert (gate.public()["active"], gate.waiting) == (len(running), len(waiting))
                assert all(len(those("running", owner)) <= per_owner for owner in "abc")
                for visit in waiting:
                    own = those("running", visit.owner)
                    assert len(running) == limit or len(own) == per_owner
                    assert all(visits.index(other) < visits.index(visit) for other in own)
            nursery.cancel_scope.cancel()
        assert (gate.public()["active"], gate.waiting) == (0, 0)

    trio.run(main, clock=clock)


async def test_owners_are_served_in_turn_and_a_newcomer_goes_last(nursery, mock_clock):
    gate, served = Gate("export", 1, 1, Signal(), MAX_WAIT), ""
    with gate.claim("x"):
        visits = [await arrive(nursery, gate, owner) for owner in "aaabbc"]
    assert gate.limit_in_the_way("d") == "slots"  # Although no waiter has woken yet.
    visits.append(await arrive(nursery, gate, "d"))
    for _ in visits:
        (running,) = [visit for visit in visits if visit.state == "running"]
        served += running.owner
        running.finish.set()
        await trio.testing.wait_all_tasks_blocked()
    assert served == "abcadba"


async def test_the_queue_is_bounded(nursery, mock_clock):
    gate = Gate("export", 1, 1, Signal(), MAX_WAIT)
    with gate.claim("x"):
        states = [(await arrive(nursery, gate, "a")).state for _ in range(MAX_WAITERS + 1)]
        assert states == ["waiting"] * 64 + ["pdf_capacity_exceeded"]


async def test_one_owner_cannot_keep_others_out_of_the_queue(nursery, mock_clock):
    gate = Gate("export", 1, 1, Signal(), MAX_WAIT)
    with gate.claim("x"):
        first, second = [
            [await arrive(nursery, gate, owner) for _ in range(MAX_WAITERS)] for owner in "ab"
        ]
        for visits in (first, second):
            assert [v.state for v in visits] == ["waiting"] * 32 + ["pdf_capacity_exceeded"] * 32
        assert (await arrive(nursery, gate, "c")).state == "waiting"
        assert gate.waiting == MAX_WAITERS


async def test_a_gate_that_is_disabled_as_a_slot_is_handed_on_admits_nobody(nursery, mock_clock):
    gate = Gate("export", 1, 1, Signal(), MAX_WAIT)
    with gate.claim("x"):
        visits = [await arrive(nursery, gate, owner) for owner in "ab"]
    gate.withhold(1, "a child may live")
    await trio.testing.wait_all_tasks_blocked()
    assert [visit.state for visit in visits] == ["gate_closed"] * 2


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def until_waiting(client, count):
    until(lambda: client.gate("export")["waiting"] == count)


def submit_by_socket(client):
    with client.socket() as connection:
        return connection.reply_to("export.submit", html="<p>x</p>")


def test_every_door_waits_and_makes_no_job_meanwhile(pool, serve):
    server = serve(export_max_wait=60, export_slots=2)
    ada, olga = server.user(), server.operator()
    held = ada.export(HANG, ASYNC).json()

    for preference in ("wait", "respond-async"):
        with socket.create_connection(("127.0.0.1", server.port)) as leaver:
            leaver.sendall(
                f"POST /api/exports HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ada.token}\r\n"
                f"Prefer: {preference}\r\nContent-Type: text/html\r\n"
                "Content-Length: 1\r\n\r\nx".encode()
            )
            until_waiting(ada, 1)
        until_waiting(ada, 0)
    with ada.socket() as leaver:
        leaver.connection.send(
            '{"jsonrpc": "2.0", "id": 1, "method": "export.submit", "params": {"html": "x"}}'
        )
        until_waiting(ada, 1)
    until_waiting(ada, 0)

    paused = pool.submit(ada.export)
    until_waiting(ada, 1)
    olga.post("/api/gates/export/pause").raise_for_status()
    assert refusal(paused.result(10)) == (503, "gate_closed")
    olga.post("/api/gates/export/resume").raise_for_status()

    page = {"files": ("index.html", "<p>x</p>")}
    waiters = [
        pool.submit(ada.export),
        pool.submit(ada.export, headers=ASYNC),
        pool.submit(ada.post, "/forms/chromium/convert/html", files=page),
    ]
    by_socket = pool.submit(submit_by_socket, ada)
    until_waiting(ada, 4)
    assert [job["id"] for job in ada.jobs()] == [held["id"]]
    assert olga.export().status_code == 200  # The other slot is of no use to those who wait.
    ada.post(f"/api/jobs/{held['id']}/cancel").raise_for_status()
    assert [waiter.result().status_code for waiter in waiters] == [200, 202, 200]
    assert by_socket.result()["result"]["state"] == "running"

    ada.export(HANG, ASYNC).raise_for_status()
    last = pool.submit(ada.export)
    until_waiting(ada, 1)
    assert server.stop() == 0
    assert refusal(last.result(10)) == (503, "interrupted")
