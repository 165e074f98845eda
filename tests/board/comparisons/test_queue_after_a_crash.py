"""The queue is in the ledger, so it outlasts the server's process."""

import pytest

from tests.servers import ASYNC, Server, refusal, until
from tests.stepping import Stepper


class Held:
    """A server in a process of its own, whose one slot for comparisons can be kept busy."""

    def __init__(self, folder):
        self.stepper = Stepper(folder)
        self.server = Server(folder, chromium="none").start(self.stepper.command)
        self.ada = self.server.user()

    def hold(self, client):
        """Start a comparison, and give its id once its parser waits for the sources."""
        self.stepper.arm("limit proved", "wait")
        job_id = client.compare(headers=ASYNC).raise_for_status().json()["id"]
        until(self.stepper.reached.exists)
        return job_id


@pytest.fixture
def held(tmp_path):
    made = Held(tmp_path)
    yield made
    made.stepper.release()
    made.server.close()


def test_the_queue_is_served_by_priority_then_age_and_survives_a_restart(held):
    ada, olga = held.ada, held.server.operator()
    held.hold(held.server.user("first"))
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
