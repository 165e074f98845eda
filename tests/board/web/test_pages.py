"""The web app's files, as they are served."""

import re

import httpx
import pytest

from tests.servers import refusal


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=server.url, verify=False) as client:
        yield client


@pytest.mark.parametrize("page", ["", "export", "cv", "compare", "reconcile", "account", "welcome"])
def test_every_page_is_the_app_under_a_strict_policy(stranger, page):
    reply = stranger.get(f"/{page}").raise_for_status()
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    policy = dict(
        part.split(" ", 1) for part in reply.headers["Content-Security-Policy"].split("; ")
    )
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert {policy[name] for name in ("default-src", "base-uri", "frame-ancestors")} == {"'none'"}
    assert set(policy.values()) == {"'none'", "'self'"}


def test_what_the_page_names_is_relative_and_served_as_its_type(stranger):
    types = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
    addresses = re.findall(r'(?:href|src)="(.*?)"', stranger.get("/").text)
    assert addresses
    for address in addresses:
        assert address.startswith("static/")
        reply = stranger.get(address).raise_for_status()
        assert reply.headers["Content-Type"].startswith(types[address.rpartition(".")[2]])


def test_a_file_is_sent_again_only_if_the_browser_has_another(stranger):
    script, page = stranger.get("/static/app/shell/main.js"), stranger.get("/")
    assert script.headers["Cache-Control"] == "no-cache"
    again = stranger.get(script.url, headers={"If-None-Match": script.headers["ETag"]})
    assert (again.status_code, again.content) == (304, b"")
    stale = stranger.get(script.url, headers={"If-None-Match": page.headers["ETag"]})
    assert stale.content == script.content


@pytest.mark.parametrize("name", ["app", "templates/cv/index.html", "%2e%2e/pyproject.toml"])
def test_nothing_else_is_served(stranger, name):
    assert refusal(stranger.get(f"/static/{name}")) == (404, "not_found")
