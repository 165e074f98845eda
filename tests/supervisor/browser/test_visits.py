"""Options about statuses and the network, with a real browser and hosts that are only functions."""

import pytest
import trio

from tests.supervisor.browser.support import both_browsers, pages, running
from tympan.supervisor.browser import loading
from tympan.supervisor.browser.messages import Document, NotFetched, PrintFailed, Response
from tympan.supervisor.browser.visitor import Header, Visitor

pytestmark = pytest.mark.slow

HOME = Document({}, url="https://app.test/")


def web(html, status=200):
    async def fetch(request):
        if request.url == HOME.url:
            return Response(status, "text/html", html.encode())
        if "down." in request.url:
            raise NotFetched("asset_missing", "Down.", "net::ERR_CONNECTION_REFUSED")
        if "slow" in request.url:
            await trio.sleep(1)
            return Response(200, "text/html", b"slow")
        return Response(404, "text/html", b"none")

    return fetch


async def failure(printing):
    with pytest.raises(PrintFailed) as failed:
        await printing
    return failed.value


@both_browsers
async def test_statuses_and_lost_assets_fail_a_print_only_if_asked_to(tmp_path, browser):
    async with running(tmp_path, browser) as rig:
        only_500 = frozenset({500})
        assert await rig.text(HOME, fetch=web("gone", 410), failing_statuses=only_500) == "gone"
        failed = await failure(rig.print(HOME, fetch=web("", 500), failing_statuses=only_500))
        assert (failed.reason, failed.members) == ("status", {"http_status": 500})

        fetch = web("<link rel=icon href=data:,><img src=//a.cdn.test/x>text")
        options = {"fetch": fetch, "failing_asset_statuses": frozenset({404}), "needs_files": True}
        await rig.print(HOME, ignored_status_domains=("cdn.test",), **options)
        failed = await failure(rig.print(HOME, ignored_status_domains=("dn.test",), **options))
        assert str(failed).endswith("resources:\nhttps://a.cdn.test/x - 404: Not Found")

        fetch = web("<link rel=stylesheet href=//down.test/a>")
        failed = await failure(rig.print(HOME, fetch=fetch, needs_files=True))
        assert "resource Stylesheet: net::ERR_CONNECTION_REFUSED" in str(failed)
        failed = await failure(rig.print("<img src=https://far.test/a>", needs_files=True))
        assert "resource Image" in str(failed)


async def test_a_next_page_may_be_slower_than_an_asset(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "LOAD_PATIENCE", 0.5)
    async with running(tmp_path) as rig:
        printed = await rig.print(HOME, fetch=web("<script>location = '/slow'</script>"))
        assert pages(printed) == ["slow"]


async def test_an_idle_network_is_waited_for_by_the_real_clock(tmp_path):
    # Each pause is too long for the page to count as busy, but too short for an idle network.
    html = """<body><script>onload = () => setTimeout(() => fetch('/slow').then(
        () => document.body.append('late')), 450)</script>"""
    async with running(tmp_path) as rig:
        assert await rig.text(HOME, fetch=web(html), waits_for_idle_network=True) == "late"


async def test_an_uploaded_pages_visitor_ends_with_its_job(tmp_path):
    asked = []

    async def fetch(request):
        asked.append((request.headers["user-agent"], request.given.get("a"), request.part))
        return await web("")(request)

    files = {"index.html": b"<img src=https://api.test/a>"}
    async with running(tmp_path) as rig:
        visitor = Visitor((Header("A", "1"),), user_agent="Reporter/1")
        await rig.print(Document(files, visitor=visitor), fetch=fetch)
        await rig.print(Document(files), fetch=fetch)
    assert asked[0] == ("Reporter/1", "1", None)
    assert ("Chrome/" in asked[-1][0], asked[-1][1]) == (True, None)


@both_browsers
async def test_only_a_page_without_scripts_and_cookies_leaves_its_tab_to_the_next(
    tmp_path, browser
):
    asked, cookies = [], []

    async def fetch(request):
        asked.append(request.headers.get("cookie"))
        lasting = {"cache-control": "max-age=600"}
        if request.url.endswith(".css"):
            css = b"p::after { content: '%d' }" % len(tabs)
            return Response(200, "text/css", css, lasting, tuple(cookies))
        html = b"<link rel=icon href=data:,><link rel=stylesheet href=/a.css><p>"
        return Response(200, "text/html", html, lasting)

    async def note_tab(_):
        tabs.append(rig.slot._browser._lent)

    async def visit(url=HOME.url, **given):
        text = await rig.text(Document({}, url=url), fetch=fetch, on_tree=note_tab, **given)
        assert text == str(len(tabs))
        return len(tabs) > 1 and tabs[-1] is tabs[-2]

    tabs = []
    async with running(tmp_path, browser) as rig:
        assert [await visit(), await visit(), await visit(f"{HOME.url}#a")] == [False, True, True]
        assert not await visit("https://app.test:8443/")
        assert not await visit("https://app.test:8443/", owner="bob")
        cookies.append("id=7")
        assert [await visit(), await visit()] == [False, False]
    assert set(asked) == {None}
