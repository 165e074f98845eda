"""Pages that load from other hosts, through a real server and browser."""

import time

import pytest

from tests.hosts import hosting, silence
from tests.pdfs import text_of
from tests.servers import Server
from tests.supervisor.browser.support import FONT, red_png

CSS = {"Content-Type": "text/css"}


@pytest.fixture(scope="module")
def host():
    with hosting() as host:
        yield host


@pytest.fixture(scope="module", params=[None, pytest.param("chromium", marks=pytest.mark.slow)])
def server(request, tmp_path_factory, host):
    allowed = f"localhost,127.0.0.1:{host.port}"
    server = Server(tmp_path_factory.mktemp("allowing"), export_allow_hosts=allowed)
    yield server.start(**({"chromium": request.param} if request.param else {}))
    server.close()


@pytest.fixture(autouse=True)
def _forget(host):
    host.requests.clear()


def printed(user, page, **options):
    """The PDF, and each warning's code and message by its address."""
    response = user.export(page, **options).raise_for_status()
    warnings = user.job(response.headers["Tympan-Job"])["details"]["warnings"]
    return response.content, {
        each["url"]: f"{each['code']}: {each['message']}" for each in warnings
    }


def test_a_font_behind_a_redirect_is_fetched_once_for_each_owner(host, ada, bob):
    host.pages |= {
        "/latest.css": (301, {"Location": "/v2/font.css"}, b""),
        "/v2/font.css": (200, CSS, b"@font-face { font-family: Far; src: url(far.ttf) }"),
        "/v2/far.ttf": lambda it: (
            200,
            {"Access-Control-Allow-Origin": it.headers["Origin"]},
            FONT,
        ),
    }
    page = f"<link rel=stylesheet href={host.url}/latest.css><p style='font-family: Far'>text"
    for user, fetches in [(ada, 1), (ada, 1), (bob, 2)]:
        pdf, warnings = printed(user, page)
        assert (b"BitstreamVera" in pdf, warnings) == (True, {})
        assert len(host.requests) == 3 * fetches
    assert all("Chrome/" in headers["User-Agent"] for _, headers in host.requests)


def test_slow_data_is_awaited_under_the_hosts_own_cors_rules_and_without_cookies(host, ada):
    def slowly(handler):
        time.sleep(0.3)
        return 200, {"Access-Control-Allow-Origin": "*", "Set-Cookie": "a=1"}, b"open"

    host.pages |= {"/open": slowly, "/closed": b"closed"}
    page = f"""<p id=p><script type=module>for (const path of ['open', 'closed']) p.append(
        await fetch('{host.url}/' + path).then(it => it.text(), () => ' refused'))</script>"""
    assert text_of(printed(ada, page)[0]) == "open refused"
    [headers] = host.asked("/closed")
    assert not {"cookie", "referer"} & {name.lower() for name in headers}


def test_warnings_say_what_was_refused_and_why(server, host, ada):
    with hosting() as other:
        host.pages |= {
            "/away": (302, {"Location": f"{other.url}/moved"}, b""),
            "/odd": (599, {"X": "\xe6"}, b""),
        }
        private = f"http://localhost:{other.port}/private"
        page = f"""<img src={host.url}/away><img src={private}><img src={host.url}/gone>
            <img src={host.url}/odd><script>fetch('{host.url}/post', {{method: 'POST'}});
            new WebSocket('ws://127.0.0.1:{host.port}/socket')</script>"""
        _, warnings = printed(ada, page, delay=0.2)
        assert other.connections == 0
    assert "host is not in export_allow_hosts" in warnings[f"{other.url}/moved"]
    assert "private address" in warnings[private]
    assert warnings[f"{host.url}/gone"] == "asset_missing: Its host answered 404."
    assert "599" in warnings[f"{host.url}/odd"]
    assert "GET" in warnings[f"{host.url}/post"]
    assert {path for path, _ in host.requests} == {"/away", "/gone", "/odd"}
    assert "/away" not in server.log


def test_a_header_and_a_frame_may_load_but_the_page_may_not_leave(host, ada):
    host.pages |= {"/logo.png": red_png(), "/frame": (200, {"Content-Type": "text/html"}, b"far")}
    page = f"<iframe src={host.url}/frame></iframe>"
    pdf, warnings = printed(ada, page, header_html=f"<img src={host.url}/logo.png>")
    assert (text_of(pdf), b"/Subtype /Image" in pdf, warnings) == ("far", True, {})
    leaving = ada.export(f"<script>location = '{host.url}/frame'</script>")
    assert leaving.json()["reason"] == "navigated"


@pytest.mark.slow
def test_a_host_that_never_answers_costs_a_warning(host, ada):
    host.pages["/never"] = silence
    pdf, warnings = printed(ada, f"<script src={host.url}/never></script>body")
    assert text_of(pdf) == "body"
    assert warnings[f"{host.url}/never"].startswith("asset_stalled")
