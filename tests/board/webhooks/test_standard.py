"""Tympan's own webhooks, on a server whose clock the test moves."""

import socket
import time
from datetime import datetime

import pytest
import trio

from tests import months, standin
from tests.board.webhooks.support import after_attempt, calls_at, hook, settled
from tests.in_process import until
from tests.receivers import HANG_UP, HOLD
from tests.servers import ASYNC, refusal
from tympan.board.basics import DAY
from tympan.board.webhooks import outbox, receivers, sender

HANGS = standin.marker("hang")


@pytest.fixture
async def site(serve_here, receiver):
    return await serve_here("export", "compare", webhook_allow_hosts=[receiver.host])


async def exported(user, headers):
    return (await user.export(headers=headers)).raise_for_status().headers["Tympan-Job"]


async def secret_of(user):
    return (await user.read("/api/webhook-secret"))["secret"]


async def test_a_signed_message_says_where_the_output_is(site, receiver):
    ada, bob, olga = await site.user(), await site.user("bob"), await site.operator()
    url = f"http://me:p%40ss@{receiver.host}/hook?key=private"
    reply = await ada.export(headers={"Tympan-Webhook": url}, filename="private.pdf")
    (call,) = await calls_at(receiver, "/hook?key=private")
    assert call.is_signed_with(secret := await secret_of(ada))
    assert not call.is_signed_with(await secret_of(bob))
    assert abs(int(call.headers["webhook-timestamp"]) - time.time()) < 60
    assert call.headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert b"private" not in call.body

    message, (job,) = call.json(), await ada.jobs()
    assert (message["type"], message["timestamp"]) == ("job.succeeded", job["ended_at"])
    assert job.items() <= message["data"].items()
    assert (await ada.get(message["data"]["output_urls"]["document.pdf"])).content == reply.content
    webhook = await settled(ada, job["id"])
    (delivery,) = webhook["deliveries"]
    assert (webhook["url"], webhook["state"]) == (url, "delivered")
    assert (delivery["id"], delivery["status"]) == (call.headers["webhook-id"], 200)
    assert (await olga.read(message["data"]["url"]))["webhook"] is None
    assert (await ada.job(await exported(ada, {})))["webhook"] is None
    metrics = (await olga.get("/metrics")).text
    assert 'tympan_webhook_attempts_total{result="delivered"} 1.0' in metrics
    stored = b"".join(path.read_bytes() for path in site.data.glob("ledger.sqlite3*"))
    assert not [word for word in ("private", receiver.host, secret[6:]) if word.encode() in stored]


async def test_every_way_to_submit_and_to_end_is_reported(site, receiver, holder):
    ada = await site.user()
    await ada.export(standin.marker("refuse"), hook(receiver, "/failed"))
    await ada.compare(b"no invoice", headers=hook(receiver, "/blocked"))
    async with ada.socket() as connection:
        reply = await connection.reply_to(
            "export.submit", html=HANGS, webhook=f"{receiver.url}/cancelled"
        )
    job_id = reply["result"]["id"]
    assert (await ada.job(job_id))["webhook"]["state"] == "waiting"
    await ada.post(f"/api/jobs/{job_id}/cancel")

    holder.arm("started")
    caller = site.begin(lambda: ada.export(headers=hook(receiver, "/succeeded")))
    await until(lambda: holder.reached)
    caller.hang_up()
    await trio.testing.wait_all_tasks_blocked()
    holder.release()
    for state in ("failed", "blocked", "cancelled", "succeeded"):
        (call,) = await calls_at(receiver, f"/{state}")
        assert (call.json()["type"], call.json()["data"]["state"]) == (f"job.{state}", state)
    assert receiver.at("/failed")[0].json()["data"]["error"]["code"] == "pdf_render_failed"


@pytest.mark.slow
async def test_a_pair_and_a_month_end_run_are_reported(serve_here, receiver):
    ada = await (
        await serve_here("reconcile", "compare", webhook_allow_hosts=[receiver.host])
    ).user()
    await ada.submit(await ada.sealed_pair(), hook(receiver, "/compare"))
    await months.reconcile(ada, months.THREE[:1], hook(receiver, "/reconcile"))
    for kind in ("compare", "reconcile"):
        (call,) = await calls_at(receiver, f"/{kind}")
        assert (call.json()["data"]["kind"], call.json()["type"]) == (kind, "job.succeeded")


async def test_a_message_is_repeated_until_it_is_accepted(clock, site, receiver, stranger):
    ada = await site.user()
    later = {"Retry-After": "600"}
    elsewhere = {"Location": f"{stranger.url}/hook", **later}
    receiver.answers = {"/hook": [(503, later), (307, elsewhere), HANG_UP], "/gone": [410]}
    first_secret, job_id = await secret_of(ada), await exported(ada, hook(receiver))
    delivery = await after_attempt(ada, job_id)
    assert (delivery["status"], delivery["error"]) == (503, "refused")
    assert datetime.fromisoformat(delivery["next_attempt_at"]).timestamp() > time.time() + 500
    new_secret = (await ada.post("/api/webhook-secret")).json()["secret"]
    for number, error in enumerate(["refused", "unreachable", None], 2):
        await clock.jump_to(delivery["next_attempt_at"])
        delivery = await after_attempt(ada, job_id, number)
        assert delivery["error"] == error
    first, *others = calls = receiver.at("/hook")
    assert (len(calls), len({(call.headers["webhook-id"], call.body) for call in calls})) == (4, 1)
    assert first.is_signed_with(first_secret)
    assert all(call.is_signed_with(new_secret) for call in others)
    assert (
        int(others[0].headers["webhook-timestamp"]) - int(first.headers["webhook-timestamp"]) > 500
    )

    gone = await settled(ada, await exported(ada, hook(receiver, "/gone")))
    assert (gone["state"], len(receiver.at("/gone")), stranger.calls) == ("failed", 1, [])


@pytest.mark.slow
async def test_a_deleted_jobs_message_is_still_sent_but_not_a_removed_users(clock, site, receiver):
    ada, bob, olga = await site.user(), await site.user("bob"), await site.operator()
    receiver.answers = {path: [(503, {"Retry-After": "600"})] for path in ("/ada", "/bob")}
    await after_attempt(ada, job_id := await exported(ada, hook(receiver, "/ada")))
    await after_attempt(bob, await exported(bob, hook(receiver, "/bob")))
    (await bob.export(HANGS, ASYNC | hook(receiver, "/bob"))).raise_for_status()
    (await ada.delete(f"/api/jobs/{job_id}")).raise_for_status()
    (await olga.delete("/api/users/bob")).raise_for_status()
    await clock.jump(3)
    await until(lambda: not site.sql("SELECT * FROM jobs"))
    await clock.jump(600)
    await calls_at(receiver, "/ada", 2)
    await until(lambda: not site.sql("SELECT * FROM deliveries"))
    assert (len(receiver.at("/bob")), len(site.sql("SELECT * FROM webhook_secrets"))) == (1, 1)


async def test_a_silent_receiver_delays_only_its_owner(clock, site, receiver, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_PENDING", most := sender.MOST_FOR_OWNER + 1)
    ada, bob = await site.user(), await site.user("bob")
    receiver.answers = {"/silent": [HOLD] * 100}
    first, *_ = [await exported(ada, hook(receiver, "/silent")) for _ in range(most)]
    assert refusal(await ada.export(headers=hook(receiver))) == (429, "rate_limited")
    await exported(ada, {})
    assert (await settled(bob, await exported(bob, hook(receiver))))["state"] == "delivered"
    assert len(await calls_at(receiver, "/silent", most - 1)) == sender.MOST_FOR_OWNER
    await clock.jump(receivers.ANSWER_SECONDS + 1)
    assert (await after_attempt(ada, first))["error"] == "timeout"


@pytest.mark.slow
async def test_a_message_is_given_up_after_a_day(clock, serve_here, receiver):
    site = await serve_here(
        "export", webhook_allow_hosts=[receiver.host], export_retention_hours=99
    )
    ada, receiver.answers = await site.user(), {"/hook": [500] * 100}
    delivery = await after_attempt(ada, job_id := await exported(ada, hook(receiver)))
    await clock.jump(DAY)
    while (delivery := await after_attempt(ada, job_id, delivery["attempts"]))["next_attempt_at"]:
        await clock.jump_to(delivery["next_attempt_at"])
    assert (delivery["state"], len(receiver.calls)) == ("failed", 5)


async def test_a_repeat_makes_no_second_message(site, receiver):
    ada = await site.user()
    for submit, path in ((ada.export, "/export"), (ada.compare, "/compare")):
        key = {"Idempotency-Key": path}
        replies = [await submit(headers=key | hook(receiver, path)) for _ in range(2)]
        (job_id,) = {reply.raise_for_status().headers["Tympan-Job"] for reply in replies}
        assert len((await settled(ada, job_id))["deliveries"]) == len(receiver.at(path)) == 1
        other = await submit(headers=key | hook(receiver, "/other"))
        assert refusal(other) == (422, "idempotency_mismatch")


async def test_an_address_that_is_not_allowed_makes_no_job(site, receiver, stranger):
    ada = await site.user()
    for submit in (ada.export, ada.compare, lambda headers: months.reconcile(ada, headers=headers)):
        refused = await submit(headers=hook(stranger))
        assert refusal(refused) == (403, "forbidden")
        assert "webhook_allow_hosts" in refused.json()["detail"]
    for url in ("hook", f"ftp://{receiver.host}/", "http://", "http://127.0.0.1:99999/", b"\xff"):
        assert refusal(await ada.export(headers={"Tympan-Webhook": url})) == (
            400,
            "invalid_request",
        )
    async with ada.socket() as connection:
        reply = await connection.reply_to("export.submit", html="a", webhook=stranger.url)
    assert reply["error"]["data"]["code"] == "forbidden"
    assert (await ada.jobs(), site.sql("SELECT * FROM files"), stranger.calls) == ([], [], [])


class Resolver(trio.abc.HostnameResolver):
    """Gives every name the address of the test's receivers."""

    async def getaddrinfo(self, host, port, *_, **__):
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    async def getnameinfo(self, *_):
        raise OSError


async def test_the_address_is_checked_again_at_each_attempt(clock, serve_here, receiver):
    trio.socket.set_custom_hostname_resolver(Resolver())
    site = await serve_here("export", webhook_allow_hosts=["hooks.test", receiver.host])
    ada, named = await site.user(), {"Tympan-Webhook": f"http://hooks.test:{receiver.port}/hook"}
    receiver.answers = {"/hook": [(503, {"Retry-After": "600"})]}
    delivery = await after_attempt(ada, job_id := await exported(ada, named))
    await site.stop()
    await site.start(webhook_allow_hosts=["hooks.test"])  # The name alone allows no such address.
    await clock.jump_to(delivery["next_attempt_at"])
    assert (await after_attempt(ada, job_id, 2))["error"] == "not_allowed"
    assert refusal(await ada.export(headers=named)) == (403, "forbidden")
    assert len(receiver.calls) == 1
