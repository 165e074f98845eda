"""A run that is held between two files, while something happens to it."""

import signal

import pytest

from tests.in_process import until
from tests.months import THREE, reconcile
from tests.servers import ASYNC, refusal
from tympan.board.basics import DAY

UPLOADED = {"upload-0", "upload.json"}


def names_in_vault(server):
    found = server.sql("SELECT id, name FROM files")
    assert server.vault_files() == {file_id for file_id, _ in found}
    return {name for _, name in found}


async def go_on_to(holder, point):
    holder.release()
    holder.arm(point)
    await until(lambda: holder.reached)


async def held_run(serve_here, holder, **settings):
    """It has read the first of its three files."""
    server = await serve_here("reconcile", **settings)
    ada = await server.user()
    holder.arm("file read")
    job_id = (await reconcile(ada, headers=ASYNC)).json()["id"]
    await until(lambda: holder.reached)
    return server, ada, job_id


async def result_of(client, job_id):
    await client.ended(job_id)
    return (await client.read(f"/api/jobs/{job_id}/outputs/reconciliation.json"))["documents"]


async def test_the_rows_fill_in_as_the_files_are_read(serve_here, holder):
    _, ada, job_id = await held_run(serve_here, holder)
    path = f"/api/reconciliations/{job_id}"
    first = await ada.read(path)
    await go_on_to(holder, "file read")
    second = await ada.read(path, after=first["next"])
    holder.release()
    documents = await result_of(ada, job_id)

    for reply, document in zip((first, second), documents[:2], strict=True):
        [row] = reply["rows"]
        assert (row["file"], reply["next"]) == (document["file"], document["id"])
        assert row["documents"][0].items() <= document.items()
    assert (await ada.read(path))["rows"] == []


async def test_anothers_comparison_waits_for_one_document_at_most(serve_here, holder):
    server, ada, job_id = await held_run(serve_here, holder)
    bob = await server.user("bob")
    comparison = (await bob.compare(headers=ASYNC)).json()["id"]
    await bob.until_gate("compare", waiting=1)
    await go_on_to(holder, "file read")

    assert (await bob.job(comparison))["state"] == "succeeded"
    holder.release()
    assert len(await result_of(ada, job_id)) == len(THREE)


@pytest.mark.parametrize("point", ["file read", "limit proved", "draft stored"])
async def test_a_cancelled_run_has_no_result_and_keeps_only_its_upload(serve_here, holder, point):
    server, ada, job_id = await held_run(serve_here, holder)
    await go_on_to(holder, point)
    cancelling = server.begin(lambda: ada.post(f"/api/jobs/{job_id}/cancel"))
    await until(lambda: server.services.runner.runs[job_id].stopped_by)
    holder.release()

    job = (await cancelling.result()).json()
    assert (job["state"], job["outputs"]) == ("cancelled", [])
    assert names_in_vault(server) == UPLOADED
    await ada.delete(f"/api/jobs/{job_id}")
    assert names_in_vault(server) == set()


@pytest.mark.parametrize(
    ("signals", "words"),
    [
        ([signal.SIGSEGV], "aborted"),
        ([signal.SIGALRM], "took too long"),
        ([signal.SIGXCPU], "more processor time"),
        ([signal.SIGKILL] * 2, "killed twice"),
        ([signal.SIGKILL], None),
    ],
)
async def test_a_child_that_dies_costs_only_its_own_file(serve_here, holder, signals, words):
    server, ada, job_id = await held_run(serve_here, holder)
    for number in signals:
        await go_on_to(holder, "limit proved")
        server.signal_child(job_id, number)
    holder.release()

    first, second, third = await result_of(ada, job_id)
    assert (first["decision"], second["decision"]) == ("pay", "check" if words else "pay")
    assert not words or words in second["reasons"][0]["message"]
    assert third["number"]


async def test_a_run_stops_when_its_token_is_revoked(serve_here, holder):
    server, ada, job_id = await held_run(serve_here, holder)
    [token] = (await ada.read("/api/tokens"))["tokens"]
    await ada.delete(f"/api/tokens/{token['id']}")
    holder.release()

    job = await (await server.operator()).ended(job_id)
    assert (job["state"], job["error"]["code"]) == ("blocked", "authority_changed")
    await until(lambda: not server.sql("SELECT id FROM files WHERE state = 'doomed'"))
    assert names_in_vault(server) == UPLOADED


async def test_the_run_of_a_removed_user_goes_with_its_files(serve_here, holder, clock):
    server, _, _ = await held_run(serve_here, holder)
    olga = await server.operator()
    (await olga.delete("/api/users/ada")).raise_for_status()
    holder.release()
    await clock.jump(2)
    await until(lambda: not server.sql("SELECT id FROM files UNION SELECT id FROM jobs"))
    assert server.vault_files() == set()


async def test_retention_leaves_nothing_of_a_run(serve_here, clock):
    server = await serve_here("reconcile", compare_retention_days=1)
    ada = await server.user()
    job_id = (await reconcile(ada)).headers["Tympan-Job"]
    path = f"/api/reconciliations/{job_id}"
    await ada.put(f"{path}/documents/3/overrule", json={"decision": "pay", "reason": "Agreed"})
    assert "overrules.json" in {name for (name,) in server.sql("SELECT name FROM files")}

    await clock.jump(DAY + 1)
    await until(lambda: not server.sql("SELECT id FROM files"))
    assert server.vault_files() == set()
    assert refusal(await ada.get(path)) == (404, "not_found")
