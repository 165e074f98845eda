import socket
from functools import partial

import httpx
import pytest

from tests import standin
from tests.pdfs import text_of
from tests.servers import ASYNC, STUCK, at_once, refusal, until
from tests.supervisor.support import living

HANG = standin.marker("hang")


@pytest.mark.slow
def test_a_burst_admits_as_many_as_there_are_slots_and_they_recover(serve):
    server = serve("real", export_slots=2, export_timeout=4)
    owners = [server.user(name) for name in "abc"]
    burst = at_once([partial(owner.export, STUCK, ASYNC) for owner in owners * 4])

    admitted = [response.json() for response in burst if response.status_code == 202]
    assert len({job["owner"] for job in admitted}) == len(admitted) == 2
    for refused in (response for response in burst if response.status_code != 202):
        assert refusal(refused) == (503, "pdf_capacity_exceeded")
        assert (refused.headers["Retry-After"], refused.headers["Cache-Control"]) == (
            "3",
            "no-store",
        )
        assert refused.json()["limit"] in ("slots", "owner")
        assert "job" not in refused.json()

    # All that is wrong with a request is found before the gate is asked.
    other = server.user("d")
    assert other.export().json()["limit"] == "slots"
    assert refusal(other.export(headers={"Authorization": ""})) == (401, "unauthenticated")
    with httpx.Client(base_url=server.url, verify=False) as browser:
        browser.post("/api/session", json={"token": other.token}).raise_for_status()
        unnamed = browser.post("/api/exports", json={"html": "x"})
    assert refusal(unnamed) == (428, "session_context_required")
    assert refusal(other.post(f"/api/jobs/{admitted[0]['id']}/cancel")) == (404, "not_found")
    assert refusal(other.export(colour="red")) == (400, "invalid_request")

    for job in admitted:
        assert server.user(job["owner"]).ended(job["id"])["error"]["code"] == "pdf_render_timeout"
    assert len(server.operator().jobs()) == 2
    assert other.gate("export")["refused"] == 11

    both = at_once([partial(owner.export, "<p>again</p>", delay=0.3) for owner in owners[:2]])
    assert [text_of(response.content) for response in both] == ["again", "again"]
    assert {other.export(f"<p>{number}</p>").status_code for number in range(50)} == {200}


async def test_an_owners_limit_holds_across_their_tokens(serve_here):
    server = await serve_here("export", export_slots=2)
    ada, bob = await server.user(), await server.user("bob")
    (await ada.export(HANG, ASYNC)).raise_for_status()
    second = await ada.export(headers={"Authorization": f"Bearer {await server.new_token('ada')}"})
    assert second.json()["limit"] == "owner"
    assert (await bob.export()).status_code == 200


def test_a_timeout_is_answered_only_when_the_whole_tree_is_gone(serve):
    server = serve("real", export_timeout=2)
    ada = server.user()
    browser = [process for process in server.descendants() if "chrom" in process.name()]
    response = ada.export(STUCK)
    assert browser
    assert living(browser) == []
    assert refusal(response) == (504, "pdf_render_timeout")
    job = ada.job(response.json()["job"])
    assert (job["state"], job["outputs"]) == ("failed", [])
    assert job["proof"]
    assert server.vault_files() == set()


def raw_export(client, body, length=None):
    connection = socket.create_connection(("127.0.0.1", client.server.port))
    connection.sendall(
        f"POST /api/exports HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {client.token}\r\n"
        f"Content-Type: text/html\r\nContent-Length: {length or len(body)}\r\n\r\n{body}".encode()
    )
    return connection


def test_a_caller_who_disconnects_cancels_the_job(ada):
    with raw_export(ada, STUCK):
        (job,) = until(ada.jobs)
    assert ada.ended(job["id"])["state"] == "cancelled"
    assert ada.export().status_code == 200


def test_a_slow_upload_holds_no_slot(ada):
    with raw_export(ada, "<p>the first half", length=100):
        assert ada.export().status_code == 200


def test_whoever_sees_a_job_end_finds_its_slot_free(serve):
    ada = serve().user()
    with ada.socket() as socket:
        socket.call("board.subscribe")
        for _ in range(30):
            socket.call("export.submit", html="<p>x</p>")
            while socket.next("job")["job"]["state"] != "succeeded":
                pass


async def test_no_fault_of_the_browser_strands_a_slot_or_leaves_a_file(serve_here):
    server = await serve_here("export")
    ada = await server.user()
    for fault, reason in standin.PRINT_FAULTS.items():
        before = server.vault_files()
        failed = await ada.export(standin.marker(fault))
        assert (refusal(failed), failed.json()["reason"]) == ((422, "pdf_render_failed"), reason)
        assert server.vault_files() == before
        assert (await ada.export()).content.startswith(b"%PDF")
    for fault in ("flood", "reset_refuse"):
        assert (await ada.export(standin.marker(fault))).status_code == 200
        assert (await ada.export()).status_code == 200
    assert (await ada.gate("export"))["active"] == 0


@pytest.mark.parametrize("fault", ["launch_exit", "launch_garbage"])
async def test_a_failed_launch_fails_one_job(serve_here, fault):
    server = await serve_here("export")
    ada, launcher = await server.user(), server.settings["chromium"]
    standin.set_fault(launcher, fault)
    await ada.export(standin.marker("crash"))
    assert refusal(await ada.export()) == (422, "pdf_render_failed")
    standin.set_fault(launcher, None)
    assert (await ada.export()).status_code == 200
