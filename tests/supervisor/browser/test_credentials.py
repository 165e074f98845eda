import random

import pytest

from tympan.supervisor.browser import credentials
from tympan.supervisor.browser.credentials import Credentials
from tympan.supervisor.browser.messages import Document, NotFetched, Request
from tympan.supervisor.browser.scopes import Scope
from tympan.supervisor.browser.visitor import Cookie, Header, Visitor


async def given(document, url):
    return (await Credentials(document).added_to(Request("GET", url, {}))).given


def visit(url, *headers):
    return Document({}, url=url, visitor=Visitor(headers))


async def test_a_header_goes_to_the_origin_and_follows_it_to_https_only():
    rng, key = random.Random(18), Header("X-Key", "1")
    parts = ["http://", "https://"], ["a.test", "b.a.test", "a.test.x"], ["", ":81"]
    for _ in range(200):
        own, asked = ("".join(map(rng.choice, parts)) for _ in range(2))
        is_meant = own == asked or (own, asked) == (own.split(":8")[0], own.replace(":", "s:", 1))
        assert bool(await given(visit(own, key), f"{asked}/{own}")) == is_meant


async def test_a_scope_cannot_be_met_by_a_name_in_another_hosts_path():
    document = visit("http://a.test/", Header("A", "1", r"api\.test/"), Header("B", "2", r"v\d/"))
    assert await given(document, "https://api.test/v1/") == {"a": "1"}
    assert await given(document, "http://a.test/v1/") == {"b": "2"}
    assert await given(document, "https://far.test/v1/?https://api.test/") == {}


async def test_a_scope_cannot_be_met_by_a_user_name():
    document = visit("http://a.test/", Header("A", "1", r"^https://api\.test:443"))
    assert await given(document, "https://api.test:443@far.test/") == {}


@pytest.mark.parametrize("scope", ["(?=a)", r"(a)\1", "(", "(a{30}){30}", "a" * 501, r"\pL"])
def test_a_scope_that_could_be_slow_is_refused(scope):
    with pytest.raises(ValueError, match="a scope"):
        Scope(scope)


async def test_scopes_never_backtrack_and_have_a_budget(monkeypatch):
    document, url = visit("http://a.test/", Header("A", "1", "(a+)+$")), "http://a.test/"
    assert await given(document, url + "a" * 8000 + "!") == {}
    monkeypatch.setattr(credentials, "SCOPE_SECONDS", -1)
    with pytest.raises(NotFetched, match="too long"):
        await given(document, url)


async def test_an_uploaded_page_gives_headers_to_the_hosts_that_it_names():
    page = b"<img src=https://api.test/a><img src='http://app.test:81'><a href=//cdn.test.x>"
    document = Document({"index.html": page}, visitor=Visitor((Header("A", "1"),)))
    for url in ("https://api.test/b", "http://app.test:81/"):
        assert await given(document, url) == {"a": "1"}
    for url in ("http://api.test/", "http://app.test/", "http://app.test:8/", "https://cdn.test/"):
        assert await given(document, url) == {}


async def test_an_uploaded_pages_cookies_go_by_domain_path_and_scheme():
    cookies = (
        Cookie("exact", "1", "a.test"),
        Cookie("below", "1", ".a.test"),
        Cookie("narrow", "1", "a.test", "/app", secure=True),
        Cookie("bound", "1", "a.test:81"),
    )
    document = Document({}, visitor=Visitor(cookies=cookies))
    for url, sent in [
        ("https://a.test/app/x", "exact=1; below=1; narrow=1"),
        ("https://a.test/apple", "exact=1; below=1"),
        ("http://a.test:81/app", "exact=1; below=1; bound=1"),
        ("http://b.a.test/", "below=1"),
        ("http://ba.test/", None),
    ]:
        assert (await given(document, url)).get("cookie") == sent
