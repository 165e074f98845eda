"""A server that is killed together with all its children comes back without an operator."""

from contextlib import closing

import pytest

from tests import standin
from tests.servers import ASYNC, TYMPAN, Server, until
from tests.supervisor.enclosures import (
    UNSHARE,
    WAITING_SHELL,
    cgroup,
    inside,
    kill_cgroup,
    kill_namespace,
    need_namespaces,
    remove_cgroup,
)


@pytest.fixture
def server(tmp_path):
    with closing(Server(tmp_path, chromium=standin.write_launcher(tmp_path))) as server:
        yield server
        # `unshare` ignores the signal that stops a server.
        if server.process:
            server.kill()


def begin_export(server):
    job = server.user().export(standin.marker("hang"), headers=ASYNC).raise_for_status().json()
    until(lambda: server.sql("SELECT tree FROM jobs WHERE id = ?", job["id"])[0][0])
    return job["id"]


def assert_recovered(server, job_id, proof):
    ada = server.user()
    job = ada.job(job_id)
    assert (job["state"], job["error"]["code"], job["proof"]) == ("failed", "interrupted", proof)
    assert [ada.gate(name)["state"] for name in ("export", "compare")] == ["open", "open"]
    assert ada.export().status_code == 200
    assert "CRITICAL" not in server.log


@pytest.mark.parametrize(
    ("before", "after"),
    [(UNSHARE, UNSHARE), ([*UNSHARE, *WAITING_SHELL],) * 2, (UNSHARE, [])],
    ids=["as init", "under a shell", "restarted outside"],
)
def test_a_killed_container(server, before, after):
    need_namespaces()
    job_id = begin_export(server.start(command=[*before, *TYMPAN]))
    kill_namespace(server.process)
    server.kill()
    assert_recovered(server.start(command=[*after, *TYMPAN]), job_id, "pid_namespace")


@pytest.mark.parametrize("version", [1, 2])
def test_a_killed_service(server, version):
    with cgroup(version) as folder:
        command = [*inside(folder), *TYMPAN]
        job_id = begin_export(server.start(command=command))
        kill_cgroup(folder)
        server.kill()
        remove_cgroup(folder)
        folder.mkdir()
        assert_recovered(server.start(command=command), job_id, "cgroup")
