"""What a run may not be, and that a refused one leaves nothing behind."""

import random

import httpx
import trio

from tests.in_process import until
from tests.months import CLEAN, THREE, decisions, form, reconcile, zipped
from tests.servers import ASYNC, refusal
from tympan.board.reconciliations import intake, quotas, reading
from tympan.board.reconciliations.blocks import BLOCK_BYTES
from tympan.supervisor.month.messages import MOST_BYTES, MOST_FILES, SHEET_BYTES

LARGE = ("large.bin", random.Random(1).randbytes(3 * BLOCK_BYTES))
QUOTA = (429, "compare_quota_exceeded")


def is_empty(server):
    return not server.sql("SELECT id FROM files") and not server.vault_files()


def stalled_upload(client, **params):
    """Sends most of a form, and then nothing."""
    whole = httpx.Request("POST", "http://127.0.0.1", files=form([LARGE]))

    async def pieces():
        yield whole.read()[: 2 * BLOCK_BYTES]
        await trio.sleep_forever()

    headers = {"Content-Type": whole.headers["Content-Type"], **params.pop("headers", {})}
    return client.post("/api/reconciliations", content=pieces(), headers=headers, params=params)


async def test_a_wrong_request_is_told_what_is_wrong_and_leaves_nothing(serve_here):
    server = await serve_here("reconcile")
    ada = await server.user()
    for words, sent in {
        "no documents": {"documents": [(".DS_Store", LARGE[1])]},
        "no file named orders": {"documents": [LARGE], "orders": None},
        "Unexpected part 'order'": {"documents": [LARGE], "order": b"x"},
        "price_tolerance: give a percentage": {"params": {"price_tolerance": "101"}},
        "tolerance_limit: give an amount": {"params": {"tolerance_limit": "1,000"}},
        "columns: give a JSON object": {"params": {"columns": "qty"}},
    }.items():
        reply = await reconcile(ada, **sent)
        assert refusal(reply) == (400, "invalid_request")
        assert words in reply.json()["detail"]
    twice = await ada.post("/api/reconciliations", files=form() + form([]))
    assert "two files named orders" in twice.json()["detail"]
    assert refusal(await ada.post("/api/reconciliations", json={})) == (400, "invalid_request")
    assert is_empty(server)
    assert await ada.jobs() == []


async def test_tolerances_may_have_a_decimal_comma(serve_here):
    ada = await (await serve_here("reconcile")).user()
    chosen = {"price_tolerance": "2,5 %", "tolerance_limit": "25,50"}
    tolerance = (await reconcile(ada, THREE[:1], params=chosen)).json()["tolerance"]
    assert (float(tolerance["percent"]), float(tolerance["limit"])) == (2.5, 25.5)


async def test_a_run_that_is_too_large_is_refused_at_once(serve_here, monkeypatch):
    server = await serve_here("reconcile")
    ada = await server.user()
    too_many = [(f"{number}.pdf", b"x") for number in range(MOST_FILES + 1)]
    for words, reply in [
        ("2,500 files", await stalled_upload(ada, files=MOST_FILES + 1)),
        ("1,024 MiB", await stalled_upload(ada, headers={"Content-Length": str(2 * MOST_BYTES)})),
        ("2,500 files", await reconcile(ada, too_many)),
        ("register file", await reconcile(ada, register=bytes(SHEET_BYTES + 1))),
    ]:
        assert refusal(reply) == (413, "too_large")
        assert words in reply.json()["detail"]
    monkeypatch.setattr(intake, "MOST_BYTES", BLOCK_BYTES)
    assert refusal(await stalled_upload(ada)) == (413, "too_large")
    assert is_empty(server)


async def test_the_members_of_all_archives_count_before_any_is_read(serve_here):
    ada = await (await serve_here("reconcile")).user()
    half = zipped([(f"{number}.pdf", b"x") for number in range(MOST_FILES // 2)])
    reply = await reconcile(ada, [("a.zip", half), ("b.zip", half), ("one-more.pdf", CLEAN)])
    assert refusal(reply) == (422, "limit_exceeded")
    assert (await ada.job(reply.json()["job"]))["progress"] is None


async def test_the_storage_quota_stops_an_upload_while_it_arrives(serve_here):
    server = await serve_here("reconcile", storage_per_owner_mb=1)
    ada = await server.user()
    assert refusal(await reconcile(ada, [LARGE])) == (507, "storage_full")
    assert is_empty(server)
    assert decisions(await reconcile(ada))


async def test_an_owner_uploads_two_runs_at_most_and_a_broken_upload_is_deleted(serve_here):
    server = await serve_here("reconcile")
    ada, bob = await server.user(), await server.user("bob")
    uploads = [server.begin(lambda: stalled_upload(ada)) for _ in range(quotas.UPLOADS_PER_OWNER)]
    await until(lambda: len(server.vault_files()) == len(uploads))

    refused = await reconcile(ada)
    assert (refusal(refused), refused.json()["limit"]) == (QUOTA, "run_uploads_per_owner")
    await bob.delete(f"/api/jobs/{(await reconcile(bob)).raise_for_status().headers['Tympan-Job']}")
    for upload in uploads:
        upload.hang_up()
    await until(lambda: is_empty(server))
    assert decisions(await reconcile(ada))


async def test_unfinished_runs_are_limited_for_an_owner_and_for_the_host(
    serve_here, holder, monkeypatch
):
    monkeypatch.setattr(quotas, "RUNS_PER_HOST", quotas.RUNS_PER_OWNER + 1)
    server = await serve_here("reconcile")
    ada, bob = await server.user(), await server.user("bob")
    holder.arm("queued")
    for number in range(quotas.RUNS_PER_OWNER):
        key = {"Idempotency-Key": str(number)}
        assert (await reconcile(ada, headers=ASYNC | key)).status_code == 202

    assert (await reconcile(ada, headers=ASYNC | key)).status_code == 202
    assert (await reconcile(ada)).json()["limit"] == "runs_per_owner"
    assert (await reconcile(bob, headers=ASYNC)).status_code == 202
    assert (await reconcile(bob)).json()["limit"] == "runs_per_host"


async def test_files_that_the_run_has_no_room_for_are_left_to_check(serve_here, monkeypatch):
    monkeypatch.setattr(reading, "ALL_READINGS_BYTES", 1)
    reply = await reconcile(await (await serve_here("reconcile")).user(), THREE[:1])
    assert reading.NO_ROOM in reply.json()["documents"][0]["reasons"][0]["message"]


async def test_a_server_without_the_auto_profile_makes_no_run(serve_here):
    ada = await (await serve_here("reconcile", compare_profiles="strict")).user()
    assert "compare_profiles" in (await reconcile(ada)).json()["detail"]


async def test_a_command_that_only_reconciles_has_its_limits_proved(serve_here):
    ada = await (await serve_here("reconcile")).user()
    assert (await ada.read("/api/status"))["confinement"]["parser_memory_limit"]["active"]
