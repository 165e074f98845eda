"""A node is killed, and then the database, in the middle of work on real browsers and S3."""

import io
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pypdf
import pytest

from tests.pairs import strict_csv, strict_pdf
from tests.servers import ASYNC, until

pytestmark = pytest.mark.slow

OPEN = ("queued", "running", "unknown")
OUTPUTS = {"export": "document.pdf", "compare": "result.json"}


def work(user, stop, numbers, acknowledged):
    """Notes each job that was accepted, with its number and what was answered for it."""
    while not stop.is_set():
        number = next(numbers)
        headers, lines = ASYNC if number % 3 == 0 else None, [(f"N{number}", 1, "1.00")]
        with suppress(httpx.TransportError):
            if number % 2:
                reply = user.export(f"<p>N{number}.", headers)
            else:
                reply = user.compare(strict_pdf(lines), strict_csv(lines), headers)
            if reply.is_success:
                answer = reply.content if reply.status_code == 200 else None
                acknowledged[reply.headers["Tympan-Job"]] = user, number, answer
                continue
            assert reply.status_code in (429, 503) or "unconfirmed" in reply.text, reply.text
        stop.wait(0.1)


@pytest.mark.timeout(400)
def test_nothing_that_was_acknowledged_is_lost(cluster, postgres, s3):
    store = s3.new_url()
    a, b = cluster(browser="real", storage_url=store, env=s3.environment, uploads_per_host=8)
    users = [node.user(f"{name}-{node.settings['node']}") for node in (a, b) for name in "xy"]
    stop, numbers, acknowledged, olga = threading.Event(), itertools.count(), {}, b.operator()

    def let_more_be_done():
        goal = len(acknowledged) + 15
        until(lambda: len(acknowledged) >= goal or any(each.done() for each in workers), 120)

    with olga.socket(max_queue=None) as board, ThreadPoolExecutor(len(users)) as pool:
        board.call("board.subscribe")
        board.call("board.telemetry", on=False)
        workers = [pool.submit(work, user, stop, numbers, acknowledged) for user in users]
        try:
            let_more_be_done()
            a.kill()
            let_more_be_done()
            a.start()
            for mode in ("immediate", "fast"):
                let_more_be_done()
                postgres.stop(mode)
                postgres.start()
            let_more_be_done()
        finally:
            stop.set()
        for each in workers:
            each.result()
        until(lambda: not any(olga.jobs(state=state) for state in OPEN), 90)
        final = {job["id"]: job for job in olga.jobs(limit=1000)}
        heard = {job_id: [] for job_id in final}
        for _ in range(sum(job["revision"] for job in final.values())):
            job = board.next("job")["job"]
            heard[job["id"]].append(job["revision"])
    assert heard == {job_id: [*range(1, job["revision"] + 1)] for job_id, job in final.items()}

    for job_id, (user, number, answer) in acknowledged.items():
        job = final[job_id]
        if job["state"] != "succeeded":
            assert answer is None
            assert job["error"]["code"] in ("interrupted", "output_lost")
            continue
        output = user.get(f"/api/jobs/{job_id}/outputs/{OUTPUTS[job['kind']]}").raise_for_status()
        assert answer in (None, output.content)
        if job["kind"] == "export":
            assert (
                f"N{number}." in pypdf.PdfReader(io.BytesIO(output.content)).pages[0].extract_text()
            )
        else:
            assert output.json()["rows"][0]["key"] == f"N{number}"

    for user in users:
        until(lambda: user.export().status_code == user.compare().status_code == 200)  # noqa: B023
    until(lambda: a.sql("SELECT DISTINCT state FROM files") == [("stored",)])
    known = {name for (name,) in a.sql("SELECT id FROM files")}
    assert len(set(s3.objects(store)) - known) <= 1  # The store's own mark.
