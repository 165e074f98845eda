import json
import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.servers import ASYNC, STUCK, Server, refusal, tympan, until
from tests.stepping import Stepper
from tests.supervisor.support import living


class Rig:
    def __init__(self, folder):
        self.stepper = Stepper(folder)
        self.server = Server(folder).start(self.stepper.command)
        self.ada, self.olga = self.server.user(), self.server.operator()
        self.others = []

    def start_job(self, kind):
        """Gives the id of a job that does not end, and its tree's record."""
        if kind == "export":
            job_id = self.ada.export(STUCK, ASYNC).json()["id"]
        else:
            self.stepper.arm("limit proved", "wait")
            job_id = self.ada.compare(headers=ASYNC).json()["id"]
            until(self.stepper.reached.exists)
        query = "SELECT record FROM trees JOIN jobs ON nonce = tree WHERE id = ?"
        record = json.loads(until(lambda: self.server.sql(query, job_id))[0][0])
        self.warden = psutil.Process(record["warden"]["pid"])
        self.others = [self.warden, *self.warden.children(recursive=True)]
        return job_id, record

    def end_the_tree(self):
        for process in self.others:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: not living(self.others))

    def crash_with_the_warden(self):
        self.warden.suspend()
        self.server.kill()
        self.end_the_tree()
        self.stepper.release()


@pytest.fixture
def rig(tmp_path):
    made = Rig(tmp_path)
    yield made
    made.end_the_tree()
    made.stepper.release()
    made.server.close()


@pytest.mark.parametrize(
    ("kind", "other"),
    [("export", "compare"), pytest.param("compare", "export", marks=pytest.mark.slow)],
)
def test_with_no_witness_the_gate_stays_disabled_until_an_operator_recovers_it(rig, kind, other):
    server, ada = rig.server, rig.ada
    job_id, _ = rig.start_job(kind)
    rig.crash_with_the_warden()
    for _ in range(2):
        server.start()
        job, gate = ada.job(job_id), ada.gate(kind)
        assert (job["state"], job["ended_at"], job["proof"]) == ("unknown", None, None)
        assert (gate["state"], gate["active"]) == ("disabled", 1)
        assert f"tympan gate recover {kind}" in gate["reason"]
        assert refusal(getattr(ada, kind)()) == (503, "gate_closed")
        assert getattr(ada, other)().status_code == 200
        assert server.stop() == 0
    server.start()
    assert "CRITICAL" in server.log
    assert rig.olga.post(f"/api/gates/{kind}/resume").json()["state"] == "disabled"
    for method, path in (("DELETE", ""), ("POST", "/cancel"), ("POST", "/retry")):
        assert refusal(ada.request(method, f"/api/jobs/{job_id}{path}")) == (409, "conflict")
    assert refusal(ada.post(f"/api/gates/{kind}/recover")) == (403, "forbidden")

    done = tympan(
        "gate", "recover", kind, "--server", server.url, env={"TYMPAN_TOKEN": rig.olga.token}
    )
    assert (done.returncode, done.stdout) == (0, f"The {kind} gate is open.\n")
    job = ada.job(job_id)
    assert (job["state"], job["proof"], job["error"]["retryable"]) == ("failed", "operator", False)
    assert refusal(ada.post(f"/api/jobs/{job_id}/retry")) == (409, "conflict")
    assert getattr(ada, kind)().status_code == 200


def test_recover_refuses_while_a_process_lives_and_a_late_witness_needs_no_operator(rig):
    job_id, _ = rig.start_job("compare")
    rig.warden.suspend()
    rig.server.kill()
    rig.stepper.release()
    rig.server.start()
    refused = rig.olga.post("/api/gates/compare/recover")
    assert refusal(refused) == (409, "conflict")
    assert rig.warden.pid in refused.json()["pids"]
    assert rig.ada.job(job_id)["state"] == "unknown"

    rig.warden.resume()
    job = rig.ada.ended(job_id)
    assert (job["state"], job["error"]["retryable"]) == ("failed", True)
    until(lambda: rig.ada.gate("compare")["state"] == "open")


def test_a_warden_killed_under_a_running_server_disables_the_gate(rig):
    job_id, _ = rig.start_job("export")
    rig.warden.send_signal(signal.SIGKILL)
    until(lambda: rig.ada.job(job_id)["state"] == "unknown")
    assert rig.ada.job(job_id)["error"]["code"] == "termination_unconfirmed"
    assert rig.ada.gate("export")["state"] == "disabled"
    rig.end_the_tree()
    assert rig.olga.post("/api/gates/export/recover").json()["state"] == "open"
    assert rig.ada.export().status_code == 200


@pytest.mark.slow
def test_only_a_private_witness_with_every_binding_is_believed(rig, tmp_path):
    job_id, record = rig.start_job("compare")
    rig.crash_with_the_warden()
    path = rig.server.data / "witnesses" / f"{record['binding']['nonce']}.witness"
    true = {"record": record, "returncode": -9, "cause": "lifeline", "proof": "subreaper"}
    mismatched = {**true, "record": {**record, "binding": {**record["binding"], "generation": 2}}}

    def write(place, witness, mode=0o600):
        path.unlink(missing_ok=True)
        with open(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "w") as file:
            json.dump(witness, file)
        return place

    for forge in (
        lambda: write(path, mismatched),
        lambda: write(path, true).chmod(0o666),
        lambda: path.symlink_to(write(tmp_path / "elsewhere", true)),
        lambda: path.hardlink_to(write(tmp_path / "elsewhere", true)),
    ):
        forge()
        rig.server.start()
        assert rig.ada.job(job_id)["state"] == "unknown"
        rig.server.stop()
    write(path, true)
    rig.server.start()
    assert rig.ada.job(job_id)["state"] == "failed"
