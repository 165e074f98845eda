"""Gotenberg's webhook headers."""

import io
import json
import random
import re

import pikepdf
import pytest

from tests import standin
from tests.board.webhooks.support import after_attempt, calls_at, settled
from tests.gotenberg import engine, lettered, words_by_name
from tests.in_process import until
from tests.receivers import HOLD
from tests.servers import ASYNC

URL, EXTRA = "Gotenberg-Webhook-Url", "Gotenberg-Webhook-Extra-Http-Headers"
ERROR_URL, EVENTS_URL = "Gotenberg-Webhook-Error-Url", "Gotenberg-Webhook-Events-Url"


@pytest.fixture
async def site(serve_here, receiver):
    return await serve_here("export", "pdf", webhook_allow_hosts=[receiver.host])


def hooks(receiver, under=""):
    paths = {URL: "result", ERROR_URL: "error", EVENTS_URL: "event"}
    return {name: f"{receiver.url}{under}/{path}" for name, path in paths.items()}


def convert(user, headers, page="<p>hello</p>", **fields):
    files = {"files": ("index.html", page.encode())}
    return user.post("/forms/chromium/convert/html", files=files, data=fields, headers=headers)


async def test_the_result_is_sent_and_then_the_event(site, receiver):
    ada = await site.user()
    extra = {"X-Mine": "yes", "content-type": "text/plain", "Host": "other", "Content-Length": "1"}
    chosen = {"Gotenberg-Webhook-Method": "put", "Gotenberg-Output-Filename": "foo"}
    chosen["traceparent"] = f"00-{'a' * 32}-{'b' * 16}-01"
    reply = await convert(ada, hooks(receiver) | chosen | {EXTRA: json.dumps(extra)})
    assert (reply.status_code, reply.content) == (204, b"")
    await calls_at(receiver, "/event")
    (result, event), (job,) = receiver.calls, await ada.jobs()
    stored = await ada.get(f"/api/jobs/{job['id']}/outputs/document.pdf")
    assert reply.headers["Tympan-Job"] == job["id"]
    assert (result.method, result.path, result.body) == ("PUT", "/result", stored.content)
    assert {name.lower(): value for name, value in result.headers.items()} == {
        "host": receiver.host,
        "user-agent": "Gotenberg",
        "x-mine": "yes",
        "traceparent": chosen["traceparent"],
        "content-type": "application/pdf",
        "content-length": str(len(stored.content)),
        "content-disposition": 'attachment; filename="foo.pdf"',
        "gotenberg-trace": (trace := reply.headers["Gotenberg-Trace"]),
    }
    assert (event.method, event.headers["X-Mine"]) == ("POST", "yes")
    assert event.json() == {
        "event": "webhook.success",
        "correlationId": trace,
        "timestamp": event.json()["timestamp"],
    }
    purposes = [each["purpose"] for each in (await settled(ada, job["id"]))["deliveries"]]
    assert purposes == ["result", "event"]

    await convert(ada, hooks(receiver, "/own") | {EXTRA: '{"content-disposition": "inline"}'})
    (own,) = await calls_at(receiver, "/own/result")
    assert own.headers.get_all("Content-Disposition") == ["inline"]


async def test_an_error_goes_to_the_error_url_and_not_to_the_caller(site, receiver):
    ada, pdf = await site.user(), {"a.pdf": lettered("a")}
    requests = {
        "/form": lambda headers: convert(ada, headers, paperWidth="wide"),
        "/job": lambda headers: convert(ada, headers, standin.marker("refuse")),
        "/step": lambda headers: engine(ada, "flatten", {"a.pdf": b"no PDF"}, headers),
    }
    for under, request in requests.items():
        direct = await request({})
        method = {"Gotenberg-Webhook-Error-Method": "PATCH"}
        assert (await request(hooks(receiver, under) | method)).status_code == 204
        (error,), (event,) = [await calls_at(receiver, under + to) for to in ("/error", "/event")]
        text = re.sub(r" \(\w+\)\n$", "", direct.text)
        assert error.json() == event.json()["error"] == {"status": 400, "message": text}
        assert (error.method, event.json()["event"]) == ("PATCH", "webhook.error")

    assert (await engine(ada, "metadata/read", pdf, hooks(receiver))).status_code == 204
    (error,) = await calls_at(receiver, "/error")
    assert error.json()["message"].endswith("routes that results in output files")
    assert not [call for call in receiver.calls if call.path.endswith("/result")]


async def test_wrong_headers_and_a_busy_gate_are_refused_at_once(site, receiver, stranger):
    ada, good = await site.user(), hooks(receiver)
    refusals = {
        f"At least one of '{ERROR_URL}' or '{EVENTS_URL}' headers must be provided": {
            ERROR_URL: "",
            EVENTS_URL: "",
        },
        "Invalid 'Gotenberg-Webhook-Method' header value: expected 'POST', 'PATCH' or 'PUT', but "
        "got 'GET'": {"Gotenberg-Webhook-Method": "get"},
        f"Invalid '{EXTRA}' header value: unexpected end of JSON input": {EXTRA: '{"a":'},
        f"Invalid '{EXTRA}' header value: 'a' is not a valid header": {EXTRA: r'{"a":"1\r\nb: 2"}'},
        f"Give either '{URL}' or 'Tympan-Webhook', and not both": {"Tympan-Webhook": receiver.url},
    }
    for text, wrong in refusals.items():
        reply = await convert(ada, good | wrong)
        assert (reply.status_code, reply.text) == (400, text)
    for name in good:
        reply = await convert(ada, good | {name: stranger.url})
        assert (reply.status_code, reply.text) == (403, "Forbidden")
    assert await ada.jobs() == []
    (await ada.export(standin.marker("hang"), ASYNC)).raise_for_status()
    busy = await convert(ada, good)
    assert (busy.status_code, busy.headers["Retry-After"]) == (503, "3")
    assert site.sql("SELECT * FROM deliveries") == receiver.calls == stranger.calls == []


async def test_headers_that_lack_the_url_of_the_result_are_named_as_ignored(site, receiver):
    reply = await convert(await site.user(), hooks(receiver) | {URL: ""})
    assert reply.status_code == 200
    assert reply.headers["Tympan-Ignored-Fields"] == f"{ERROR_URL}, {EVENTS_URL}"


async def test_a_result_that_cannot_be_delivered_is_an_error(clock, site, receiver):
    ada, later = await site.user(), (503, {"Retry-After": "600"})
    receiver.answers = {"/result": [later, 404], "/deleted/result": [later]}
    for under in ("", "/deleted"):
        await convert(ada, hooks(receiver, under))
        await after_attempt(ada, job_id := (await ada.jobs())[0]["id"])
    await ada.delete(f"/api/jobs/{job_id}")
    await clock.jump(601)
    for under, reason in (("", "404"), ("/deleted", "deleted")):
        (error,), (event,) = [await calls_at(receiver, under + to) for to in ("/error", "/event")]
        assert (error.json()["status"], event.json()["error"]) == (500, error.json())
        assert reason in error.json()["message"]
    first, second = receiver.at("/result")
    assert (first.body, first.headers.items()) == (second.body, second.headers.items())


@pytest.mark.slow
async def test_a_zip_and_a_large_file_arrive_whole(site, receiver):
    ada, noise = await site.user(), ("noise.bin", random.Random(1).randbytes(3 * 2**20))
    split = {"splitMode": "intervals", "splitSpan": "1"}
    await engine(ada, "split", {"a.pdf": lettered("one", "two")}, hooks(receiver, "/zip"), **split)
    (archive,) = await calls_at(receiver, "/zip/result")
    assert archive.headers["Content-Type"] == "application/zip"
    assert words_by_name(archive.body) == {"a_0.pdf": ["one"], "a_1.pdf": ["two"]}
    await engine(ada, "embed", {"a.pdf": lettered("a")}, hooks(receiver), embeds=noise)
    (result,) = await calls_at(receiver, "/result")
    assert result.headers["Content-Disposition"] == 'attachment; filename="a.pdf"'
    with pikepdf.open(io.BytesIO(result.body)) as pdf:
        assert pdf.attachments["noise.bin"].get_file().read_bytes() == noise[1]


async def test_in_the_synchronous_mode_the_answer_follows_the_event(serve_here, receiver):
    site = await serve_here(
        "export", webhook_allow_hosts=[receiver.host], gotenberg_webhook_sync="on"
    )
    ada, receiver.answers = await site.user(), {"/result": [HOLD]}

    async def paths_at_the_answer(**fields):
        assert (await convert(ada, hooks(receiver), **fields)).status_code == 204
        return sorted(call.path for call in receiver.calls)

    pending = site.begin(paths_at_the_answer)
    await until(lambda: receiver.calls)
    await ada.until_gate("export", active=0)
    receiver.release()
    assert await pending.result() == ["/event", "/result"]
    assert await paths_at_the_answer(scale="big") == ["/error", "/event", "/event", "/result"]
