"""A crash, and a cancellation, at every step of a job's way."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.pdfs import text_of
from tests.servers import INVOICE, ORDER, Server, refusal, until
from tests.stepping import POINTS, Stepper
from tests.supervisor.support import living
from tympan.supervisor.witness import TreeRecord

# The default run takes one step for each way in which a job can end. The slow run takes them all.
QUICK = {
    "export": {"admission uncommitted", "document.pdf half written", "ended"},
    "markdown": {"limit proved"},
    "compare": {
        "invoice half written",
        "queued",
        "limit proved",
        "result.json published",
        "manifest.json published",
    },
}


def case(kind, step, *how):
    marks = () if step in QUICK[kind] else pytest.mark.slow
    return pytest.param(kind, step, *how, id=": ".join([kind, step, *how]), marks=marks)


CASES = [(kind, step) for kind in POINTS for step in POINTS[kind]]
CRASHES = [case(kind, step) for kind, step in CASES]
CANCELLATIONS = [
    case(kind, step, how)
    for kind, step in CASES
    for how in (["cancel", "disconnect"] if POINTS[kind][step] else ["disconnect"])
]
OUTPUT = {"export": "document.pdf", "compare": "result.json"}
REQUESTS = {
    "export": ("/api/exports", {"json": {"html": "<p>hello</p>"}}),
    "markdown": ("/api/exports", {"json": {"markdown": "hello"}}),
    "compare": ("/api/comparisons", {"files": {"invoice": INVOICE, "order": ORDER}}),
}
GATES = {"export": "export", "markdown": "export", "compare": "compare"}


class Rig:
    """One data folder through all the steps, so that each also tries what the others left."""

    def __init__(self, folder):
        self.stepper = Stepper(folder)
        self.server = Server(folder).start(self.stepper.command)
        self.ada, self.acknowledged = self.server.user(), {}

    def succeed(self, kind):
        response = getattr(self.ada, kind)().raise_for_status()
        self.acknowledged[kind] = response.headers["Tympan-Job"], response.content

    def send(self, kind):
        """Send a job on a connection that the test can drop."""
        path, content = REQUESTS[kind]
        request = self.ada.build_request("POST", path, **content)
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        connection = socket.create_connection(("127.0.0.1", self.server.port))
        connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + request.read())
        return connection

    def job_after(self, earlier):
        newest = self.ada.jobs(limit=1)[0]
        return None if newest == earlier else newest

    def check(self, kind, job):
        server, ada, kind = self.server, self.ada, GATES[kind]
        until(lambda: not server.sql("SELECT id FROM jobs WHERE ended_at IS NULL"))
        for name, (job_id, content) in self.acknowledged.items():
            assert ada.get(f"/api/jobs/{job_id}/outputs/{OUTPUT[name]}").content == content

        if job:
            job = ada.job(job["id"])
            output = ada.get(f"/api/jobs/{job['id']}/outputs/{OUTPUT[kind]}")
            if job["state"] != "succeeded":
                assert (job["outputs"], refusal(output)) == ([], (404, "not_found"))
            elif kind == "export":
                assert text_of(output.content) == "hello"
            else:
                assert (output.json()["verdict"], len(job["outputs"])) == ("match", 4)

        until(
            lambda: not server.sql("SELECT id FROM pairs WHERE state NOT IN ('bound', 'deleted')")
        )
        until(lambda: not server.sql("SELECT id FROM files WHERE state != 'stored'"))
        assert server.vault_files() == {row[0] for row in server.sql("SELECT id FROM files")}
        assert not server.sql(
            "SELECT id FROM files WHERE holder NOT IN "
            "(SELECT id FROM jobs WHERE state = 'succeeded' "
            "UNION SELECT id FROM pairs WHERE job_id NOTNULL)"
        )
        assert not server.sql(
            "SELECT 1 FROM trees WHERE proof IS NULL AND record NOT LIKE '%export-0%'"
        )
        for (record,) in server.sql("SELECT record FROM trees WHERE proof IS NOT NULL"):
            assert not TreeRecord.from_json(json.loads(record)).child.is_alive()
        for name in OUTPUT:
            until(lambda name=name: ada.gate(name)["active"] == 0)
            assert ada.gate(name)["state"] == "open"
        self.succeed(kind)
        return job


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    made = Rig(tmp_path_factory.mktemp("steps"))
    for kind in OUTPUT:
        made.succeed(kind)
    yield made
    made.stepper.release()
    made.server.close()


def started_by(server):
    """The server's descendants, found by their temporary folder even after it has died."""
    found = []
    for process in psutil.process_iter(["environ", "cmdline"]):
        if str(server.temporary) in f"{process.info['environ']} {process.info['cmdline']}":
            found.append(process)
    return found


@pytest.mark.parametrize(("kind", "step"), CRASHES)
def test_a_crash(rig, kind, step):
    server, ada = rig.server, rig.ada
    earlier, children = ada.jobs(limit=1)[0], server.descendants()
    rig.stepper.arm(step, "die")
    with rig.send(kind):
        assert server.process.wait(30) == -signal.SIGKILL
    server.kill()
    rig.stepper.release()
    assert server.vault_files() <= {row[0] for row in server.sql("SELECT id FROM files")}
    until(lambda: not living(children + started_by(server)))

    server.start(rig.stepper.command)
    job = rig.check(kind, rig.job_after(earlier))
    assert (job and (job["error"] or {"code": "succeeded"})["code"]) == POINTS[kind][step]
    if job is None:
        return
    assert job["attempt"] == 1
    retried = ada.post(f"/api/jobs/{job['id']}/retry")
    if (kind, POINTS[kind][step]) == ("compare", "interrupted"):
        assert retried.json()["state"] == "queued"
        second = ada.ended(job["id"])
        assert (second["state"], second["attempt"]) == ("succeeded", 2)
        assert second["deadline_at"] == job["deadline_at"]
    else:
        assert refusal(retried) == (409, "conflict")
    if kind == "compare" and step in ("manifest.json published", "end uncommitted"):
        # Adopted: one parser ran, and recovery's revision follows that of the launch.
        parsers = server.sql("SELECT 1 FROM trees WHERE record LIKE ?", f"%{job['id']}%")
        assert (len(parsers), job["revision"], job["details"]["verdict"]) == (1, 3, "match")


@pytest.mark.parametrize(("kind", "step", "how"), CANCELLATIONS)
def test_a_cancellation(rig, kind, step, how):
    ada, stepper = rig.ada, rig.stepper
    earlier = ada.jobs(limit=1)[0]
    stepper.arm(step, "wait")
    with rig.send(kind) as connection, ThreadPoolExecutor() as pool:
        until(stepper.reached.exists)
        if how == "cancel":
            asked = pool.submit(ada.post, f"/api/jobs/{rig.job_after(earlier)['id']}/cancel")
            until(lambda: stepper.heard.exists() or asked.done())
        else:
            connection.close()
        ada.get("/healthz")  # The server has now had its turn to notice.
        stepper.release()
        if how == "cancel":
            assert asked.result().status_code in (200, 409)
    until(lambda: ada.gate(GATES[kind])["active"] == 0)
    job = rig.check(kind, rig.job_after(earlier))
    if how == "cancel":
        too_late = step in ("end uncommitted", "ended", "replying")
        assert job["state"] == ("succeeded" if too_late else "cancelled")
    elif job:
        assert job["state"] in ("cancelled", "succeeded")
