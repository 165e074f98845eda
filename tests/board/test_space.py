"""Retention, allowances, a full disk and damaged files."""

import base64
import os
import random
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests import standin
from tests.servers import ASYNC, INVOICE, ORDER, refusal, tympan, until

FULL = (507, "storage_full")


def output(client, response, name="document.pdf"):
    return client.get(f"/api/jobs/{response.headers['Tympan-Job']}/outputs/{name}")


@pytest.mark.slow
def test_ended_jobs_go_with_their_files_each_kind_in_its_time(serve):
    server = serve()
    ada = server.user()
    made = {"export": ada.export(), "compare": ada.compare()}
    running = ada.export(standin.marker("hang"), ASYNC).json()["id"]
    with ada.socket() as socket:
        socket.call("board.subscribe")
        for hours, kind, files_left in ((24.1, "export", 6), (6 * 24, "compare", 0)):
            server.sql("UPDATE jobs SET ended_at = ended_at - ?", hours * 3600)
            assert socket.next("job.removed")["id"] == made[kind].headers["Tympan-Job"]
            until(lambda count=files_left: len(server.vault_files()) == count)
    assert [job["id"] for job in ada.jobs()] == [running]
    assert server.sql("SELECT id FROM pairs") == []


def test_a_removed_users_things_are_deleted_and_a_namesake_inherits_nothing(serve):
    server = serve()
    ada = server.user()
    ada.compare()
    ada.sealed_pair()
    ada.export(standin.marker("hang"), ASYNC)
    server.operator().delete("/api/users/ada").raise_for_status()
    ada.headers["Authorization"] = f"Bearer {server.token('ada')}"
    assert ada.jobs() == []
    until(lambda: not server.vault_files() and not server.operator().jobs())


def test_an_owner_past_the_allowance_is_told_what_to_delete(serve):
    server = serve(storage_per_owner_mb=1)
    ada = server.user()
    large = random.Random(0).randbytes(700_000)
    kept = ada.compare(large).json()["job"]
    refused = ada.compare(large)
    assert (refusal(refused), refused.json()["limit"]) == (FULL, "owner")
    assert "Delete" in refused.json()["detail"]
    assert refusal(ada.reserve(large)) == FULL
    server.sql("UPDATE files SET length = length * 2")
    assert refusal(ada.export()) == FULL
    assert server.user("bob").export().status_code == 200
    ada.delete(f"/api/jobs/{kept}").raise_for_status()
    assert ada.export().status_code == 200


def test_below_the_free_space_floor_work_is_refused_and_results_are_served(serve):
    server = serve()
    ada = server.user()
    stored = ada.export()
    assert ada.get("/readyz").status_code == 200
    server.stop()
    server.start(min_free_mb=10**9)
    assert {refusal(each) for each in (ada.export(), ada.compare(), ada.reserve())} == {FULL}
    assert refusal(ada.get("/readyz")) == (503, "storage_full")
    assert output(ada, stored).content == stored.content


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.slow
def test_a_disk_that_fills_under_a_job_fails_it_and_harms_nothing(small_disk, serve):
    server = serve("real", min_free_mb=1)
    server.stop()
    server.data = server.settings["data_dir"] = small_disk / "data"
    ada = server.start().user()
    stored, compared = ada.export(), ada.compare()
    job_id = ada.export("<p>late</p>", ASYNC, delay=1).json()["id"]
    with suppress(OSError), open(small_disk / "filler", "wb", 0) as filler:
        while True:
            filler.write(bytes(4096))
    until(lambda: ada.gate("export")["active"] == 0)

    assert refusal(ada.export()) == FULL
    assert output(ada, stored).content == stored.content
    assert output(ada, compared, "result.json").content == compared.content
    (small_disk / "filler").unlink()
    job = ada.ended(job_id)
    assert (job["state"], job["error"]["code"], job["outputs"]) == ("failed", "storage_full", [])
    assert (ada.export().status_code, ada.compare().status_code) == (200, 200)
    assert server.sql("PRAGMA integrity_check") == [("ok",)]


def flip_a_byte(server, holder, name):
    ((file_id,),) = server.sql("SELECT id FROM files WHERE holder = ? AND name = ?", holder, name)
    path = server.data / "vault" / file_id
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_flipped_byte_is_an_error_for_that_file_alone(server, ada):
    compared = ada.compare()
    flip_a_byte(server, compared.headers["Tympan-Job"], "report.md")
    damaged = output(ada, compared, "report.md")
    assert refusal(damaged) == (500, "output_lost")
    assert "damaged" in damaged.json()["detail"]
    assert output(ada, compared, "result.json").content == compared.content

    pair_id = ada.sealed_pair(INVOICE, ORDER)
    flip_a_byte(server, pair_id, "order")
    refused = ada.submit(pair_id)
    assert refusal(refused) == (422, "digest_mismatch")
    assert ada.job(refused.json()["job"])["state"] == "blocked"


@pytest.mark.slow
def test_a_wrong_or_missing_master_key_stops_the_start_and_changes_nothing(serve, tmp_path):
    server = serve(None)
    compared = server.user().compare()
    server.stop()
    (tmp_path / "wrong.key").write_bytes(base64.b64encode(os.urandom(32)))
    for name in ("wrong.key", "missing.key"):
        failed = tympan(
            "serve", "--port=0", "--data-dir", server.data, "--key-file", tmp_path / name
        )
        assert failed.returncode != 0
        assert "master key" in failed.stderr
        assert "Traceback" not in failed.stderr
    assert not (tmp_path / "missing.key").exists()
    assert output(server.start().user(), compared, "result.json").content == compared.content
