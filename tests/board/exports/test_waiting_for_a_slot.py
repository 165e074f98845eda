"""Requests that wait at the export gate, as they may when `export_max_wait` is set."""

from functools import partial

from tests import standin
from tests.in_process import Client, in_seconds
from tests.servers import ASYNC, refusal

HANG = standin.marker("hang")


async def submit_by_socket(client):
    async with client.socket() as socket:
        return await socket.reply_to("export.submit", html="<p>x</p>")


async def test_a_waiter_whose_time_runs_out_gets_the_usual_refusal(serve_here, clock):
    server = await serve_here("export", export_max_wait=30)
    ada, bob = await server.user(), await server.user("bob")
    (await ada.export(HANG, ASYNC)).raise_for_status()
    by_http = [server.begin(partial(bob.export, headers=headers)) for headers in (None, ASYNC)]
    by_socket = server.begin(partial(submit_by_socket, bob))
    await bob.until_gate("export", waiting=3)
    await clock.jump(15)
    assert (await bob.gate("export"))["waiting"] == 3

    await clock.jump(15)
    for refused in [await waiter.result() for waiter in by_http]:
        assert refusal(refused) == (503, "pdf_capacity_exceeded")
        assert (refused.headers["Retry-After"], refused.json()["limit"]) == ("3", "slots")
    assert (await by_socket.result())["error"]["data"]["code"] == "pdf_capacity_exceeded"
    gate = await bob.gate("export")
    assert (await bob.jobs(), gate["waiting"], gate["refused"]) == ([], 0, 3)


async def test_the_wait_does_not_count_towards_the_timeout(serve_here, clock):
    server = await serve_here("export", export_max_wait=60, export_timeout=30)
    ada = await server.user()
    first = (await ada.export(HANG, ASYNC)).json()
    waiter = server.begin(ada.export)
    await ada.until_gate("export", waiting=1)
    await clock.jump_to(first["deadline_at"])
    second = await waiter.result()
    assert second.status_code == 200
    job = await ada.job(second.headers["Tympan-Job"])
    assert job["started_at"] >= first["deadline_at"]
    assert job["deadline_at"] > in_seconds(15)


async def test_a_links_visitor_waits_for_the_owners_allowance(serve_here):
    server = await serve_here("export", export_max_wait=60, export_slots=2)
    ada = await server.user()
    stored = (await ada.post("/api/documents", json={"name": "cv", "html": "<p>x</p>"})).json()
    link = (await ada.put(f"/api/documents/{stored['id']}/publication")).json()
    download = partial(Client(server).get, f"/p/{link['slug']}.pdf")
    held = (await ada.export(HANG, ASYNC)).json()

    leaver = server.begin(download)
    await ada.until_gate("export", waiting=1)
    leaver.hang_up()
    await ada.until_gate("export", waiting=0)

    visitor = server.begin(download)
    await ada.until_gate("export", waiting=1)
    (await ada.post(f"/api/jobs/{held['id']}/cancel")).raise_for_status()
    assert (await visitor.result()).content.startswith(b"%PDF")
    assert len(await ada.jobs()) == 2
