"""The server is killed at each point of a run, and started again."""

import signal

import httpx
import pytest

from tests.board.reconciliations.test_overrules import outputs, overrule
from tests.conftest import NO_BROWSER
from tests.months import CLEAN, reconcile
from tests.servers import Server, refusal, tympan, until
from tests.stepping import Stepper
from tympan.supervisor.month.messages import OUTPUTS

UPLOADED = ["upload-0", "upload.json"]
FINISHED = sorted([*UPLOADED, "readings-0", "contents.json", "index.json", *OUTPUTS])


@pytest.fixture
def stepper(tmp_path):
    return Stepper(tmp_path)


@pytest.fixture
def doomed(tmp_path, stepper):
    server = Server(tmp_path / "server", chromium=NO_BROWSER).start(stepper.command)
    yield server
    server.close()


def crash(server, stepper, point, request):
    stepper.arm(point, "die")
    with pytest.raises(httpx.TransportError):
        request()
    assert server.stop() == -signal.SIGKILL
    server.start(stepper.command)


def kept(server):
    """The names of the files that are left once the discarded ones have been deleted."""
    until(lambda: not server.sql("SELECT id FROM files WHERE state = 'doomed'"))
    found = server.sql("SELECT id, name FROM files")
    assert server.vault_files() == {file_id for file_id, _ in found}
    return sorted(name for _, name in found)


@pytest.mark.slow
@pytest.mark.parametrize(
    "point", ["upload-0 half written", "draft stored", "admission uncommitted"]
)
def test_a_crash_during_the_upload_leaves_nothing(doomed, stepper, point):
    ada = doomed.user()
    crash(doomed, stepper, point, lambda: reconcile(ada))
    assert (ada.jobs(), kept(doomed)) == ([], [])


@pytest.mark.parametrize(
    "point",
    [
        "file read",
        *(
            pytest.param(point, marks=pytest.mark.slow)
            for point in (
                "index.json not synced",
                "reconciliation.json published",
                "end uncommitted",
            )
        ),
    ],
)
def test_an_interrupted_run_has_no_result_until_it_is_retried(doomed, stepper, point):
    ada = doomed.user()
    crash(doomed, stepper, point, lambda: reconcile(ada))
    [job] = ada.jobs()
    assert (job["state"], job["error"]["code"], job["outputs"]) == ("failed", "interrupted", [])
    assert refusal(ada.get(f"/api/jobs/{job['id']}/outputs/{OUTPUTS[0]}")) == (404, "not_found")
    assert refusal(overrule(ada, job["id"], 1)) == (409, "conflict")

    ada.post(f"/api/jobs/{job['id']}/retry").raise_for_status()
    assert ada.ended(job["id"])["details"]["counts"]["dispute"] == 1
    assert kept(doomed) == FINISHED


@pytest.mark.slow
@pytest.mark.parametrize("point", ["register.csv not synced", "overrule uncommitted", "overruled"])
def test_a_crash_leaves_an_overrule_whole_or_not_at_all(doomed, stepper, point):
    ada, is_made = doomed.user(), point == "overruled"
    job_id = reconcile(ada).headers["Tympan-Job"]
    before = outputs(ada, job_id)
    crash(doomed, stepper, point, lambda: overrule(ada, job_id, 3))

    changed = {old != new for old, new in zip(before, outputs(ada, job_id), strict=True)}
    assert changed == {is_made}
    assert ada.job(job_id)["details"]["counts"]["pay"] == 2 + is_made
    assert kept(doomed) == sorted(FINISHED + ["overrules.json"] * is_made)


@pytest.mark.slow
def test_a_run_can_be_overruled_after_a_new_key_a_backup_and_a_restore(serve, tmp_path):
    server = serve(browser=None)
    ada = server.user()
    job_id = reconcile(ada).headers["Tympan-Job"]
    overrule(ada, job_id, 1, "hold")
    server.stop()
    tympan("key", "rotate", "--data-dir", server.data, check=True)
    tympan("backup", tmp_path / "backup.tar", "--data-dir", server.data, check=True)
    tympan("restore", tmp_path / "backup.tar", "--data-dir", tmp_path / "restored", check=True)
    server.start(data_dir=tmp_path / "restored")

    counts = overrule(ada, job_id, 3).json()["counts"]
    assert (counts["hold"], counts["pay"]) == (1, 2)
    assert ada.get(f"/api/reconciliations/{job_id}/documents/1/file").content == CLEAN
