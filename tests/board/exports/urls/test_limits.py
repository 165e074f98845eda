"""Where a visit's requests and credentials may go, and what is left of it afterwards."""

import threading

import pytest

from tests.board.exports.urls.visiting import SCRIPT, app, cookies_at, export, page, redirect, visit
from tests.hosts import hosting
from tests.servers import ASYNC, until

slow = pytest.mark.slow


@pytest.fixture
def outsider():
    """A host that is not allowed."""
    with hosting() as host:
        yield host
        assert host.connections == 0


def test_no_script_reaches_a_host_that_is_not_allowed(server, ada, site, outsider):
    far = outsider.url
    site.pages = {
        "/": app(f"""await get('{far}/fetch', {{method: 'POST', mode: 'no-cors', body: 'a'}});
            await get('/away'); navigator.sendBeacon('{far}/beacon', 'a'); open('{far}/window');
            document.body.innerHTML = `<iframe src={far}/frame></iframe><iframe name=f></iframe>
              <form method=post target=f action={far}/form></form><link rel=preconnect href={far}>
              <link rel=prefetch href={far}/prefetch>`;
            document.forms[0].submit();
            await new Promise(done => new WebSocket('ws{far[4:]}/socket').onerror = done);
            await new Promise(done => new Worker('/worker.js').onmessage = done);
            document.title = 'tried'"""),
        "/away": redirect(f"{far}/redirect"),
        "/worker.js": (200, SCRIPT, f"fetch('{far}/worker').catch(() => postMessage(1))".encode()),
    }
    _, warnings = visit(ada, site.url, options={"wait_expression": "document.title"})
    for path in ("fetch", "redirect", "beacon", "frame", "form", "worker"):
        assert warnings[f"{far}/{path}"]["cause"] == "host"
    assert warnings[f"ws{far[4:]}/socket"]["cause"] == "websocket"
    assert str(outsider.port) not in server.log


@slow
def test_the_page_itself_is_refused_however_it_gets_there(ada, site, outsider):
    place, private = outsider.url.removeprefix("http://"), f"localhost:{outsider.port}"
    site.pages = {"/http": redirect(outsider.url), "/script": app(f"location = '{outsider.url}'")}
    for url, host in [
        (outsider.url, place),
        (f"http://{private}", private),
        (f"{site.url}/http", place),
        (f"{site.url}/script", place),
    ]:
        problem = export(ada, url).json()
        assert (problem["status"], problem["code"], problem["host"]) == (403, "forbidden", host)
        assert "export_allow_hosts" in problem["detail"]


def test_credentials_stay_with_their_origin_and_their_job(server, ada, site, other):
    site.pages = {
        "/": app(
            """await get('/own'); await get('/away', {mode: 'no-cors', credentials: 'include'});
            show(navigator.userAgent, document.cookie)"""
        ),
        "/own": (200, {"Cache-Control": "max-age=600", "Set-Cookie": "later=1; Path=/own"}, b""),
        "/away": redirect(f"{other.url}/there"),
    }
    other.pages["/there"] = b""
    cookies = [
        {"name": "own", "value": "s3cret", "http_only": True, "same_site": "strict"},
        {"name": "shared", "value": "1", "domain": "127.0.0.1"},
        {"name": "bound", "value": "1", "domain": f"127.0.0.1:{site.port}", "http_only": True},
        {"name": "foreign", "value": "1", "domain": "far.test"},
    ]
    given = {"headers": {"X-Key": "s3cret"}, "cookies": cookies, "user_agent": "Reporter/1"}
    text, warnings = visit(ada, site.url.replace("//", "//ada:p%40ss@"), **given)
    assert (text, warnings) == ("Reporter/1 shared=1", {})
    for path in ("/", "/own"):
        [headers] = site.asked(path)
        assert (headers["X-Key"], headers["Authorization"]) == ("s3cret", "Basic YWRhOnBAc3M=")
        assert cookies_at(site, path) == {"own=s3cret", "shared=1", "bound=1"}
    [headers] = other.asked("/there")
    assert (headers["X-Key"], headers["Authorization"]) == (None, None)
    assert (headers["User-Agent"], headers["Cookie"]) == ("Reporter/1", "shared=1")

    site.requests.clear()
    assert "Chrome" in visit(ada, site.url)[0]
    [headers] = site.asked("/own")
    assert (headers["X-Key"], headers["Authorization"], headers["Cookie"]) == (None, None, None)
    assert "s3cret" not in server.log


@slow
def test_https_has_secure_cookies_and_another_site_gets_no_lax_ones(ada, site, secure):
    secure.pages = {
        "/": redirect(site.url, Set_Cookie="strict=1; Secure; SameSite=Strict"),
        "/framed": page("framed"),
    }
    site.pages["/"] = page(f"<iframe src={secure.url}/framed></iframe>")
    cookies = [{"name": "__Host-id", "value": "7", "secure": True, "same_site": "Lax"}]
    assert visit(ada, secure.url, cookies=cookies) == ("framed", {})
    assert (cookies_at(secure, "/"), cookies_at(secure, "/framed")) == ({"__Host-id=7"}, set())
    refused = export(ada, site.url, cookies=[{"name": "__Host-id", "value": "7"}]).json()
    assert (refused["reason"], "__Host-id" in refused["detail"]) == ("options", True)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"url": "file:///nothing"}, "url: must begin with http"),
        ({"url": "http://a.test\\@b.test/"}, "url: is not a valid"),
        ({"url": "http://a.test:99999/"}, "url: is not a valid"),
        ({"html": "a"}, "exactly one"),
        ({"url": None, "html": "a", "user_agent": "b"}, "need a url"),
        ({"headers": {"A": "b\r\nC: d"}}, "headers.A: must be one line"),
        ({"headers": {"Host": "b"}}, "headers.Host: is set by"),
        ({"cookies": [{"name": "a", "value": "b; c=d"}]}, "cookies.0:"),
    ],
)
def test_a_malformed_visit_is_refused_by_name(server, site, members, words):
    response = export(server.user(), **{"url": site.url, **members})
    assert (response.status_code, words in response.json()["detail"]) == (400, True)


def test_a_url_is_not_stored_and_its_key_knows_its_credentials(ada, site):
    stored = ada.post("/api/documents", json={"name": "Report", "url": site.url})
    assert stored.json()["errors"][0]["field"] == "url"
    site.pages["/"] = page("text")
    statuses = [
        ada.post(
            "/api/exports",
            json={"url": site.url, "headers": {"X-Key": key}},
            headers={"Idempotency-Key": "one"},
        ).status_code
        for key in "aab"
    ]
    assert (statuses, len(site.asked("/"))) == ([200, 200, 422], 1)


@slow
def test_a_large_source_keeps_its_visitor(ada, site):
    site.pages["/"] = page("text")
    assets = {"large.bin": "AAAA" * 300_000}
    assert visit(ada, site.url, headers={"X-Key": "1"}, assets=assets) == ("text", {})
    assert site.asked("/")[0]["X-Key"] == "1"


@slow
def test_cancelling_hangs_up_on_a_silent_host(ada, site):
    hung_up = threading.Event()
    site.pages["/"] = lambda handler: handler.rfile.read(1) or hung_up.set()
    job = ada.post("/api/exports", json={"url": site.url}, headers=ASYNC).json()
    until(lambda: site.requests)
    ada.post(f"/api/jobs/{job['id']}/cancel").raise_for_status()
    assert hung_up.wait(20)
