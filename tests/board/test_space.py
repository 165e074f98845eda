"""Retention, allowances, a full disk and damaged files."""

import base64
import os
import random
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests import servers, standin
from tests.in_process import until
from tests.servers import ASYNC, INVOICE, ORDER, refusal, tympan

FULL = (507, "storage_full")
HANG = standin.marker("hang")
HOUR = 3600


def output(client, response, name="document.pdf"):
    return client.get(f"/api/jobs/{response.headers['Tympan-Job']}/outputs/{name}")


async def test_ended_jobs_go_with_their_files_each_kind_in_its_time(serve_here, clock):
    server = await serve_here("export", "compare")
    ada = await server.user()
    exported, compared = [
        (await make()).headers["Tympan-Job"] for make in (ada.export, ada.compare)
    ]
    async with ada.socket() as socket:
        await socket.reply_to("board.subscribe")

        async def expect_removal(job_id, files_left):
            assert job_id in [job["id"] for job in await ada.jobs()]
            await clock.jump(50)
            assert (await socket.next("job.removed"))["id"] == job_id
            await until(lambda: len(server.vault_files()) == files_left)

        await clock.jump(24 * HOUR - 45)
        await expect_removal(exported, files_left=6)
        await clock.jump(6 * 24 * HOUR - 50)
        running = (await ada.export(HANG, ASYNC)).json()["id"]
        await expect_removal(compared, files_left=0)
    assert [job["id"] for job in await ada.jobs()] == [running]
    assert server.sql("SELECT id FROM pairs") == []


async def test_a_removed_users_things_are_deleted_and_a_namesake_inherits_nothing(
    serve_here, clock
):
    server = await serve_here("export", "compare")
    ada, olga = await server.user(), await server.operator()
    await ada.compare()
    await ada.sealed_pair()
    await ada.export(HANG, ASYNC)
    (await olga.delete("/api/users/ada")).raise_for_status()
    ada.headers["Authorization"] = f"Bearer {await server.new_token('ada')}"
    assert await ada.jobs() == []

    async def all_is_gone():
        await clock.jump(2)
        return not server.vault_files() and not await olga.jobs()

    await until(all_is_gone)


async def test_an_owner_past_the_allowance_is_told_what_to_delete(serve_here):
    server = await serve_here("export", "compare", storage_per_owner_mb=1)
    ada, bob = await server.user(), await server.user("bob")
    large = random.Random(0).randbytes(700_000)
    kept = (await ada.compare(large)).json()["job"]
    refused = await ada.compare(large)
    assert (refusal(refused), refused.json()["limit"]) == (FULL, "owner")
    assert "Delete" in refused.json()["detail"]
    assert refusal(await ada.reserve(large)) == FULL
    server.sql("UPDATE files SET length = length * 2")
    assert refusal(await ada.export()) == FULL
    assert (await bob.export()).status_code == 200
    (await ada.delete(f"/api/jobs/{kept}")).raise_for_status()
    assert (await ada.export()).status_code == 200


async def test_below_the_free_space_floor_work_is_refused_and_results_are_served(serve_here):
    server = await serve_here("export", "compare")
    ada = await server.user()
    stored = await ada.export()
    assert (await ada.get("/readyz")).status_code == 200
    await server.stop()
    await server.start(min_free_mb=10**9)
    assert {refusal(await each()) for each in (ada.export, ada.compare, ada.reserve)} == {FULL}
    assert refusal(await ada.get("/readyz")) == (503, "storage_full")
    assert (await output(ada, stored)).content == stored.content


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
    servers.until(lambda: ada.gate("export")["active"] == 0)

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
