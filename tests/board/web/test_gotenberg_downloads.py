"""`downloadFrom`, with a real server and hosts of the tests' own."""

import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import httpx
import pikepdf
import pytest

from tests.gotenberg import engine, lettered, stage
from tests.hosts import hosting, silence
from tests.pdfs import text_of
from tests.servers import Server, until

MIB = 2**20


@pytest.fixture(scope="module")
def hosts():
    """The first two are allowed."""
    with hosting() as first, hosting() as second, hosting() as unlisted:
        yield first, second, unlisted


@pytest.fixture(scope="module")
def user(hosts, tmp_path_factory):
    allowed = ",".join(f"127.0.0.1:{host.port}" for host in hosts[:2])
    settings = {"export_allow_hosts": allowed, "upload_buffer_mb": 2, "upload_stall_seconds": 2}
    with closing(Server(tmp_path_factory.mktemp("downloads"), **settings)) as server:
        yield server.start().user()


def file(name, content, **headers):
    return 200, {"Content-Disposition": f'attachment; filename="{name}"', **headers}, content


def redirect(url):
    return 302, {"Location": url}, b""


def merge(user, *entries, pdfs=None, **fields):
    entries = [{"url": entry} if isinstance(entry, str) else entry for entry in entries]
    return engine(user, "merge", pdfs or {}, downloadFrom=json.dumps(entries), **fields)


def test_downloads_count_as_uploads_in_their_fields(user, hosts):
    (host := hosts[0]).pages |= {
        "/1": file("../3.pdf", gzip.compress(lettered("c")), **{"Content-Encoding": "gzip"}),
        "/2": (200, {"Content-Disposition": "inline; filename*=UTF-8''1%C3%A6.pdf"}, lettered("a")),
        "/note": file("note.txt", b"note"),
        "/seal": file("seal.pdf", lettered("seal")),
    }
    reply = merge(
        user,
        f"{host.url}/1",
        {"URL": f"{host.url}/2", "extraHttpHeaders": None, "retries": 3},
        {"url": f"{host.url}/note", "embedded": True},
        {"url": f"{host.url}/seal", "field": "stamp"},
        pdfs={"2.pdf": lettered("b")},
        stampSource="pdf",
        stampPages="3",
        stampOptions='{"rotation": "0"}',
    )
    assert text_of(reply.content).split() == ["a", "b", "c", "seal"]
    assert reply.headers["Tympan-Ignored-Fields"] == "downloadFrom.retries"
    with pikepdf.open(io.BytesIO(reply.content)) as pdf:
        assert pdf.attachments["note.txt"].get_file().read_bytes() == b"note"
    named = stage(user, "info", {}, downloadFrom=json.dumps([{"url": f"{host.url}/2"}]))
    assert [*named.json()] == ["1æ.pdf"]


def test_a_download_that_is_no_pdf_is_skipped_and_named_but_never_left_out_of_a_merge(user, hosts):
    hosts[0].pages["/scan"] = file("scan.jpg", b"picture")
    pdfs, url = {"a.pdf": lettered("a")}, f"{hosts[0].url}/scan"
    reply = engine(user, "flatten", pdfs, downloadFrom=json.dumps([{"url": url}]))
    assert (reply.status_code, reply.headers["Tympan-Ignored-Fields"]) == (200, "scan.jpg")
    assert merge(user, url, pdfs=pdfs).text.endswith("'scan.jpg' does not end in .pdf")


def test_credentials_go_only_to_the_origin_that_they_were_given_for(user, hosts):
    first, second, _ = hosts
    first.pages |= {"/start": redirect("/near"), "/near": redirect(f"{second.url}/far")}
    second.pages["/far"] = file("a.pdf", lettered("far"))
    url = f"http://ada:secret@127.0.0.1:{first.port}/start"
    reply = merge(user, {"url": url, "extraHttpHeaders": {"X-Key": "k", "User-Agent": "mine"}})
    assert text_of(reply.content).split() == ["far"]
    seen = [*first.asked("/start"), *first.asked("/near"), *second.asked("/far")]
    assert [(it["X-Key"], it["Authorization"], it["User-Agent"]) for it in seen] == [
        *[("k", "Basic YWRhOnNlY3JldA==", "mine")] * 2,
        (None, None, "Gotenberg"),
    ]
    assert "secret" not in user.server.log


def test_no_host_is_reached_that_is_not_allowed_or_for_a_stranger(user, hosts, ada):
    host, _, unlisted = hosts
    host.pages["/away"] = redirect(f"{unlisted.url}/a.pdf")
    for url in (f"{unlisted.url}/a.pdf", f"{host.url}/away"):
        reply = merge(user, url)
        assert (reply.status_code, reply.text) == (403, "Forbidden")
        assert reply.headers["Tympan-Setting"] == "export_allow_hosts"
    assert "not in export_allow_hosts" in merge(ada, unlisted.url).text
    with httpx.Client(base_url=user.server.url) as stranger:
        assert merge(stranger, f"{host.url}/unasked").status_code == 401
    assert (unlisted.connections, host.asked("/unasked")) == (0, [])


def test_a_failed_download_is_refused_in_gotenbergs_words(user, hosts):
    (host := hosts[0]).pages |= {
        "/bare": b"a",
        "/nameless": (200, {"Content-Disposition": "attachment"}, b"a"),
        "/circle": redirect("/circle"),
        "/short": file("a.pdf", b"a", **{"Content-Length": 9}),
        "/cut": file("a.pdf", gzip.compress(b"a")[:-4], **{"Content-Encoding": "gzip"}),
    }
    for path, words in {
        "/gone": "Unable to download file from '{}': got status: '404 Not Found'",
        "/bare": "No 'Content-Disposition' header from '{}'",
        "/nameless": "Invalid 'Content-Disposition' header 'attachment' from '{}': no filename",
        "/circle": "Unable to download file from '{}': stopped after 10 redirects",
        "/short": "Unable to download file from '{}': its host sent no complete answer",
        "/cut": "Unable to download file from '{}': its gzip data is cut short",
    }.items():
        reply = merge(user, host.url + path)
        assert (reply.status_code, reply.text) == (400, words.format(host.url + path))
    for text, words in {
        "foo": "value: invalid character 'o' in literal false (expecting 'a')",
        '[{"url": " "}]': "entry 0: URL must be set",
        json.dumps([{}] * 1001): "value: too many entries, the maximum is 1000",
        json.dumps([{"url": host.url, "extraHttpHeaders": {"A": "b\r\nC: d"}}]): (
            "entry 0: invalid header 'A' in extraHttpHeaders"
        ),
    }.items():
        reply = engine(user, "merge", {}, downloadFrom=text)
        assert reply.text == f"Invalid 'downloadFrom' form field {words}"


def test_a_host_that_fails_for_a_moment_is_asked_again(user, hosts):
    answers = iter([(503, {}, b""), file("a.pdf", lettered("again"))])
    hosts[0].pages["/flaky"] = lambda _: next(answers)
    assert text_of(merge(user, f"{hosts[0].url}/flaky").content).split() == ["again"]


def test_downloads_share_the_limits_of_uploads_and_give_their_room_back(user, hosts):
    padded = lettered("a") + b" " * (MIB * 3 // 2)
    (host := hosts[0]).pages |= {
        "/large": file("a.pdf", padded),
        "/bomb": file("a.pdf", gzip.compress(bytes(20 * MIB)), **{"Content-Encoding": "gzip"}),
    }
    for _ in range(2):
        assert merge(user, f"{host.url}/bomb").status_code == 413
        assert merge(user, f"{host.url}/large", pdfs={"b.pdf": bytes(MIB)}).status_code == 413
        assert merge(user, f"{host.url}/large").status_code == 200


def test_a_slow_download_holds_no_slot(user, hosts):
    go_on = Event()
    hosts[0].pages["/slow"] = lambda _: go_on.wait(30) and file("a.pdf", lettered("slow"))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(merge, user, f"{hosts[0].url}/slow")
        until(lambda: hosts[0].asked("/slow"))
        gate = user.gate("export")
        go_on.set()
        assert (gate["active"], slow.result().status_code) == (0, 200)


@pytest.mark.slow
def test_a_host_that_stays_silent_is_given_up(user, hosts):
    hosts[0].pages["/silent"] = silence
    assert merge(user, f"{hosts[0].url}/silent").text.endswith("did not send it in time")


@pytest.mark.slow
def test_every_route_that_takes_a_form_downloads(user, hosts):
    paths = [path for path in user.get("/openapi.json").json()["paths"] if "/forms/" in path]
    assert len(paths) > 40
    for path in paths:
        entries = json.dumps([{"url": hosts[0].url + path}])
        assert "404 Not Found" in user.post(path, files={"downloadFrom": (None, entries)}).text
