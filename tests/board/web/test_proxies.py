"""What the server makes of a proxy's paths and headers. tests/deploy has a real nginx."""

import re
from http.cookies import SimpleCookie

import pytest
from websockets.sync.client import connect

from tests.board.web.wire import thread_server
from tests.servers import ASYNC, Socket, refusal
from tympan.board.problems import CannotStart
from tympan.board.settings import Settings, load_settings
from tympan.board.web.forwarded import original_client

SITE = "https://example.org"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    with thread_server(tmp_path_factory.mktemp("proxied"), public_url=f"{SITE}/tympan") as server:
        yield server


def cookie(response):
    (morsel,) = SimpleCookie(response.headers["Set-Cookie"]).values()
    return morsel["path"], bool(morsel["secure"])


def sign_in(client, headers, prefix=""):
    return client.post(f"{prefix}/api/session", json={"token": client.token}, headers=headers)


@pytest.mark.parametrize("prefix", ["", "/tympan"])
def test_the_path_may_be_stripped_or_passed_on(proxied, prefix):
    ada = proxied.user()
    assets = re.findall(r'(?:href|src)="(.+?)"', ada.get(f"{prefix}/").text)
    assert {asset.partition("/app/")[0] for asset in assets} == {"/tympan/static"}
    assert ada.get(prefix + assets[0].removeprefix("/tympan")).status_code == 200
    stored = ada.post(f"{prefix}/api/documents", json={"name": "a", "html": "x"})
    assert stored.headers["Location"] == f"/tympan/api/documents/{stored.json()['id']}"
    job = ada.compare(headers=ASYNC)
    assert job.headers["Location"] == f"/tympan/api/jobs/{job.json()['id']}"
    headers = {"Authorization": f"Bearer {ada.token}"}
    with connect(f"ws://127.0.0.1:{proxied.port}{prefix}/ws", additional_headers=headers) as ws:
        assert Socket(ws).call("job.get", id=job.json()["id"])["state"] == "queued"


def test_the_bare_path_gains_its_slash_and_a_longer_one_is_not_ours(proxied):
    ada = proxied.user()
    bare = ada.get("/tympan?job=a%20b")
    assert (bare.status_code, bare.headers["Location"]) == (308, "/tympan/?job=a%20b")
    for path in ("/tympanhealthz", "/tympani/healthz", "/tympan/tympan/healthz"):
        assert refusal(ada.get(path)) == (404, "not_found")


@pytest.mark.parametrize("path", ["/api", "/export", "/bl%C3%A5/a%20b"])
def test_a_path_may_be_spelled_like_a_route_or_need_escapes(tmp_path, path):
    with thread_server(tmp_path, public_url=SITE + path) as server:
        ada = server.user()
        for route in ("/api/jobs", "/export", "/"):
            assert ada.get(route).status_code == ada.get(path + route).status_code == 200
        assert cookie(sign_in(ada, {"Origin": SITE}, path)) == (path, True)


def test_the_cookie_is_narrowed_to_the_public_url_unless_the_browser_came_another_way(proxied):
    ada, public = proxied.user(), {"Origin": SITE, "Referer": f"{SITE}/tympan/cv"}
    assert cookie(sign_in(ada, public)) == ("/tympan", True)
    assert cookie(sign_in(ada, {"Host": "example.org"})) == ("/tympan", True)
    assert cookie(sign_in(ada, {}, "/tympan")) == ("/tympan", True)
    assert cookie(sign_in(ada, {"Origin": SITE, "Referer": f"{SITE}/"})) == ("/", True)
    direct = sign_in(ada, {"Origin": proxied.url})
    assert cookie(direct) == ("/", False)
    leaving = {**public, "Authorization": "", "X-Session-Context": direct.json()["context"]}
    assert cookie(ada.delete("/api/session", headers=leaving)) == ("/tympan", True)


@pytest.mark.parametrize(("trusted", "believed"), [("127.0.0.0/8", True), ("192.0.2.1", False)])
def test_forwarded_headers_count_only_from_a_trusted_proxy(tmp_path, trusted, believed):
    limits = {"sign_in_failures_per_minute": 1, "link_downloads_per_minute": 1}
    with thread_server(tmp_path, trusted_proxies=trusted, **limits) as server:
        ada, https = server.user(), {"X-Forwarded-Proto": "https"}
        assert cookie(sign_in(ada, https)) == ("/", believed)
        stored = ada.post("/api/documents", json={"name": "a", "html": "x"}).headers["Location"]
        link = ada.put(f"{stored}/publication", headers=https).json()["url"]
        assert link.startswith("https://") == believed

        def tries(hops):
            headers = {"X-Forwarded-For": hops}
            wrong = ada.post("/api/session", json={"token": "wrong"}, headers=headers)
            return wrong.status_code, ada.get("/p/guess.pdf", headers=headers).status_code

        assert tries("203.0.113.1") == (401, 404)
        assert tries("203.0.113.9, 203.0.113.1") == (429, 429)
        assert tries("203.0.113.2") == ((401, 404) if believed else (429, 429))


@pytest.mark.parametrize(
    ("peer", "headers", "client"),
    [
        ("192.0.2.1", ["203.0.113.1"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["192.0.2.7, 203.0.113.1 ,10.0.0.2"], "203.0.113.1"),
        ("10.0.0.1", ["192.0.2.7", "203.0.113.1", "10.0.0.2"], "203.0.113.1"),
        ("10.0.0.1", ["10.0.0.3, 10.0.0.2"], "10.0.0.3"),
        ("10.0.0.1", ["192.0.2.7, unknown, 10.0.0.2"], "10.0.0.2"),
        ("::ffff:10.0.0.1", ["203.0.113.1:4711"], "203.0.113.1"),
        ("::1", ["[2001:DB8:0::1]:4711"], "2001:db8::1"),
    ],
)
def test_the_client_is_the_rightmost_address_that_is_not_trusted(peer, headers, client):
    trusted = Settings(trusted_proxies="10.0.0.0/8, ::1").trusted_proxies
    assert original_client(peer, headers, trusted) == client


@pytest.mark.parametrize("entry", ["nginx", "*", "10.0.0.1/8", "10.0.0.0/33", [1], [True]])
def test_a_proxy_that_is_no_address_stops_the_start(entry):
    with pytest.raises(CannotStart, match="trusted_proxies"):
        load_settings({"trusted_proxies": entry}, {})
