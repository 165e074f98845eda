import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.servers import ASYNC, STUCK, refusal, until
from tests.supervisor.support import living


def busy_renderers(server):
    found = []
    for process in server.descendants():
        with suppress(psutil.Error):  # Renderers come and go while a page is opened.
            if "--type=renderer" in " ".join(process.cmdline()) and process.cpu_times().user > 0.3:
                found.append(process)
    return found


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGKILL]
)
def test_stopping_amid_stuck_exports_leaves_nothing_and_loses_nothing(serve, number):
    server = serve("real", export_slots=2)
    ada, bob = server.user("ada"), server.user("bob")
    stored = ada.export()
    stuck = {owner: owner.export(STUCK, ASYNC).json()["id"] for owner in (ada, bob)}
    until(lambda: len(busy_renderers(server)) == 2)
    processes = server.descendants()

    if number == signal.SIGKILL:
        server.kill()
        until(lambda: not living(processes))
    else:
        assert server.stop(number) == 0
        assert living(processes) == []
        assert server.sql("SELECT id FROM jobs WHERE ended_at IS NULL") == []
    until(lambda: not list(server.temporary.iterdir()))

    server.start()
    for owner, job_id in stuck.items():
        job = owner.job(job_id)
        assert (job["state"], job["error"]["code"]) == ("failed", "interrupted")
    assert [ada.gate(name)["state"] for name in ("export", "compare")] == ["open", "open"]
    again = ada.get(f"/api/jobs/{stored.headers['Tympan-Job']}/outputs/document.pdf")
    assert again.content == stored.content
    assert bob.export().status_code == 200


def test_a_waiting_caller_hears_that_the_server_stopped(serve):
    server = serve("real")
    ada = server.user()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ada.export, STUCK)
        (job,) = until(ada.jobs)
        assert server.stop() == 0
        assert refusal(waiting.result()) == (503, "interrupted")
        assert waiting.result().json()["job"] == job["id"]
