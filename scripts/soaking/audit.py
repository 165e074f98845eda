"""The checks that are made when the storm is over. Each yields what is wrong."""

import hashlib
import time
from collections import defaultdict

from tests.servers import ASYNC, STUCK

from . import papers


def eventually(condition, seconds):
    give_up = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < give_up:
        time.sleep(0.05)
    return value


def all_jobs(client):
    jobs, query = [], {"limit": 1000}
    while True:
        page = client.get("/api/jobs", params=query).raise_for_status().json()
        jobs += page["jobs"]
        if not page["next"]:
            return jobs
        query["after"] = page["next"]


def stuck_gates(stage):
    """A gate must say that it is idle, and then really give out every slot."""
    operator = stage.operator

    def is_idle(name):
        gate = operator.gate(name)
        return gate["state"] != "open" or gate["active"] == gate["waiting"] == 0

    for name in ("export", "compare"):
        if not eventually(lambda name=name: is_idle(name), 70):
            yield f"the {name} gate never came to rest: {operator.gate(name)}"
    shares = stage.owners * stage.limits.export_per_owner
    replies = [owner.export(STUCK, ASYNC) for owner in shares[: stage.limits.export_slots]]
    for reply in replies:
        if reply.is_success:
            operator.post(f"/api/jobs/{reply.json()['id']}/cancel")
        else:
            yield f"a free slot was refused: {reply.json()['code']}"
    for owner in stage.owners:
        for reply in (owner.export(), owner.compare()):
            if reply.is_error and reply.json()["code"] != "pdf_render_timeout":
                yield f"an idle server answered {reply.json()['code']}"
    for job in all_jobs(operator):
        if not job["ended_at"]:
            yield f"job {job['id']} is still {job['state']}"


class Results:
    """Fetches every acknowledged result again, and opens it."""

    def __init__(self):
        self.opened = 0
        self._spans = defaultdict(list)

    def losses(self, receipts, final):
        jobs = {job["id"]: job for job in final}
        for job_id, receipt in receipts.items():
            job = jobs.get(job_id)
            if job is None:
                yield f"job {job_id} was acknowledged, and is gone"
            elif receipt.state not in (None, job["state"]):
                yield f"job {job_id} was {receipt.state}, and is now {job['state']}"
            elif job["state"] == "succeeded" and (wrong := self._open(job, receipt)):
                yield f"the result of job {job_id} {wrong}"

    def overlaps(self, limits):
        everyone = [span for spans in self._spans.values() for span in spans]
        if (most := papers.most_at_once(everyone)) > limits.export_slots:
            yield f"by their own clocks, {most} pages were open at once"
        for owner, spans in self._spans.items():
            if (most := papers.most_at_once(spans)) > limits.export_per_owner:
                yield f"by their own clocks, {most} pages of {owner} were open at once"

    def _open(self, job, receipt):
        name = "document.pdf" if job["kind"] == "export" else "result.json"
        reply = receipt.client.get(f"/api/jobs/{job['id']}/outputs/{name}")
        if reply.is_error:
            return f"cannot be fetched: {reply.json()['code']}"
        if receipt.digest not in (None, hashlib.sha256(reply.content).digest()):
            return "is not what its caller was given"
        self.opened += 1
        if job["kind"] == "compare":
            is_own = papers.is_comparison_of(receipt.number, receipt.pair, reply.content)
        elif is_own := papers.read_export(receipt.number, reply.content):
            self._spans[job["owner"]].append(is_own)
        return None if is_own else "does not have its own content"


def leftovers(server):
    """Once the server has stopped."""
    for path in (*server.temporary.iterdir(), *(server.data / "witnesses").iterdir()):
        yield f"{path.parent.name}/{path.name} was left behind"
    known = {file_id for (file_id,) in server.sql("select id from files")}
    for name in server.vault_files() - known:
        yield f"vault/{name} belongs to nothing"


def complaints(log):
    for line in log.splitlines():
        if " ERROR " in line or " CRITICAL " in line or line.startswith("Traceback"):
            yield f"the server logged: {line}"
