"""What real applications need of a browser, through a real server."""

import base64
import gzip
import io
import time
import zlib

import pikepdf
import pytest

from tests.board.exports.urls.visiting import (
    HTML,
    SCRIPT,
    app,
    cookies_at,
    export,
    page,
    redirect,
    visit,
)
from tests.hosts import silence
from tests.pdfs import text_of
from tests.supervisor.browser.support import red_png

slow = pytest.mark.slow


def test_a_login_sets_cookies_on_its_way_and_the_page_runs_at_its_origin(ada, site):
    cookies = ["id=7; HttpOnly; Expires=Wed, 21 Oct 2099 07:28:00 GMT", "seen=1; SameSite=Strict"]
    site.pages = {
        "/login": redirect("/home", Set_Cookie=cookies),
        "/home": app(
            """show(location.href, document.cookie); document.cookie = 'own=2';
            show(await get('/data'))""",
            Set_Cookie="narrow=1; Path=/elsewhere",
        ),
        "/data": b"figures",
    }
    assert visit(ada, f"{site.url}/login#top") == (f"{site.url}/home#top seen=1 figures", {})
    assert cookies_at(site, "/data") == {"id=7", "seen=1", "own=2"}
    [headers] = site.asked("/data")
    assert headers["Referer"] == f"{site.url}/home"
    assert headers["Accept-Language"].startswith("en-US")
    assert site.connections == 1


def test_scripts_and_forms_send_any_method_and_body(ada, site):
    bodies = {}

    def keep(handler):
        bodies[handler.command, handler.headers.get_content_type()] = handler.body()
        return redirect("/done", 303) if handler.path == "/form" else b""

    site.pages = {
        "/": app("""const bytes = Uint8Array.from({length: 300000}, (_, n) => n % 251);
            const form = new FormData(); form.append('file', new Blob([bytes]), 'a.bin');
            await get('/keep', {method: 'PUT', body: bytes});
            await get('/keep', {method: 'POST', body: form});
            await get('/keep', {method: 'PATCH', body: 'blå'});
            await get('/keep', {method: 'DELETE'});
            document.body.innerHTML = '<form method=post action=/form><input name=a value=ø>';
            document.forms[0].submit()"""),
        "/keep": keep,
        "/form": keep,
        "/done": page("done"),
    }
    assert visit(ada, site.url) == ("done", {})
    sent = bytes(n % 251 for n in range(300000))
    assert sent in bodies.pop(("POST", "multipart/form-data"))
    assert bodies.pop(("PUT", "text/plain")) == sent
    assert bodies == {
        ("PATCH", "text/plain"): "blå".encode(),
        ("DELETE", "text/plain"): b"",
        ("POST", "application/x-www-form-urlencoded"): b"a=%C3%B8",
    }


def test_cors_is_the_browsers_own_with_preflights_and_statuses(ada, site, other):
    methods = []

    def granting(handler):
        methods.append((handler.command, handler.path))
        grant = {"Origin": site.url, "Methods": "PUT", "Headers": "x-key", "Credentials": "true"}
        headers = {f"Access-Control-Allow-{name}": value for name, value in grant.items()}
        return 200, headers if handler.path != "/closed" else {}, b"open"

    other.pages = dict.fromkeys(("/open", "/closed", "/with", "/without"), granting)
    site.pages["/"] = app(
        f"""const put = {{method: 'PUT', headers: {{'X-Key': '1'}}}}, api = '{other.url}';
        show(await get(api + '/open', put), await get(api + '/closed', put));
        await get(api + '/with', {{credentials: 'include'}}); await get(api + '/without');
        show((await fetch('/none')).status)""",
        Set_Cookie="id=7",
    )
    text, warnings = visit(ada, site.url)
    assert text == "open refused 404"
    assert methods[:3] == [("OPTIONS", "/open"), ("PUT", "/open"), ("OPTIONS", "/closed")]
    assert ("PUT", "/closed") not in methods
    assert (cookies_at(other, "/with"), cookies_at(other, "/without")) == ({"id=7"}, set())
    assert warnings[f"{other.url}/closed"]["cause"] == "cors"


@slow
def test_a_page_is_followed_by_meta_and_by_script_even_to_a_slow_host(ada, site, other):
    def slowly(handler):
        time.sleep(0.5)
        return page("<meta http-equiv=refresh content=2>arrived")

    far = f"http://localhost:{other.port}"
    site.pages = {
        "/": page("<meta http-equiv=refresh content='0; /2'>one"),
        "/2": page("two", Refresh="1; /3"),
        "/3": page(f"three<script>fetch('/poll'); location.replace('{far}/4')</script>"),
        "/poll": silence,
    }
    other.pages = {"/4": app("setTimeout(() => location = '/5', 300)"), "/5": slowly}
    assert visit(ada, site.url) == ("arrived", {})


@slow
@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"Content-Encoding": "gzip"}, gzip.compress("blå".encode() + b" " * 100_000)),
        ({"Content-Encoding": "deflate"}, zlib.compress("blå".encode())),
        ({"Content-Type": "text/html; charset=latin-1"}, b"bl\xe5"),
        ({}, b"<meta charset=windows-1252>bl\xe5"),
        ({"Content-Type": "text/plain"}, "blå".encode()),
    ],
    ids=["gzip", "deflate", "header", "meta", "text"],
)
def test_packing_and_charsets(ada, site, headers, body):
    site.pages["/"] = 200, HTML | headers, body
    assert visit(ada, site.url) == ("blå", {})


@slow
def test_a_pages_security_policy_holds_for_it_but_not_for_the_options(ada, site, other):
    other.pages = {"/shy": page("shy", X_Frame_Options="DENY"), "/bold": page("bold")}
    site.pages["/"] = page(
        f"""<script>document.write('ran')</script><p>text</p><img src=/red.png>
        <iframe src={other.url}/shy></iframe><iframe src={other.url}/bold></iframe>""",
        Content_Security_Policy=f"default-src 'none'; frame-src {other.url}",
    )
    options = {"wait_expression": "document.querySelector('p') !== null", "paper": "A5"}
    text, warnings = visit(ada, site.url, options=options)
    assert (text, site.asked("/red.png")) == ("text bold", [])
    assert "in a frame" in warnings[f"{other.url}/"]["message"]


@slow
def test_workers_load_and_a_service_worker_is_passed_by(ada, site):
    site.pages = {
        "/": app("""show(await get('/data'), localStorage.seen ?? 'new'); localStorage.seen = 'old';
            await navigator.serviceWorker.register('/service.js');
            await new Promise(done => navigator.serviceWorker.oncontrollerchange = done);
            show(await get('/data'));
            new Worker('/worker.js').onmessage = ({data}) => { show(data); document.title = 1 }"""),
        "/service.js": (
            200,
            SCRIPT,
            b"""onactivate = () => clients.claim();
            onfetch = event => event.request.url.endsWith('data') && event.respondWith(
              new Response('stale'))""",
        ),
        "/worker.js": (200, SCRIPT, b"fetch('/more').then(it => it.text()).then(postMessage)"),
        "/data": b"data",
        "/more": b"more",
    }
    for _ in range(2):
        found = visit(ada, site.url, options={"wait_expression": "document.title"})
        assert found == ("data new data more", {})


@slow
def test_late_data_is_awaited_and_an_endless_stream_gives_its_first_events(ada, site):
    def events(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        handler.wfile.write(b"data: first\n\ndata: second\n\ndata: unfini")
        silence(handler)

    site.pages = {
        "/": app("""await new Promise(done => setTimeout(done, 200)); show(await get('/late'));
            new EventSource('/events').onmessage = ({data}) => show(data)"""),
        "/late": lambda _: time.sleep(0.4) or b"late",
        "/events": events,
    }
    text, warnings = visit(ada, site.url)
    assert (text, list(warnings)) == ("late first second", [f"{site.url}/events"])


@slow
def test_links_stay_whole_and_a_header_shows_the_address_and_a_sent_picture(ada, site):
    site.pages = {"/": redirect("/a/b"), "/a/b": page("<a href=c?d>link</a>")}
    response = export(
        ada,
        site.url.replace("//", "//ada:secret@"),
        assets={"logo.png": base64.b64encode(red_png()).decode()},
        options={
            "header_html": "<img src=logo.png height=9><span class=url></span>",
            "strict": True,
        },
    ).raise_for_status()
    assert f"127.0.0.1:{site.port}/a/b" in text_of(response.content)
    assert (b"/Subtype /Image" in response.content, b"secret" in response.content) == (True, False)
    with pikepdf.open(io.BytesIO(response.content)) as pdf:
        assert f"{site.url}/a/c?d" == pdf.pages[0].Annots[0].A.URI


@slow
@pytest.mark.parametrize(
    ("answer", "members"),
    [
        (page("gone", 404), {"reason": "status", "http_status": 404}),
        (page("", 503), {"reason": "status", "http_status": 503}),
        ((200, {"Content-Type": "application/pdf"}, b"%PDF-"), {"reason": "not_a_page"}),
        ((200, {"Content-Type": "application/zip"}, b"PK"), {"reason": "not_a_page"}),
        (page("a", Content_Disposition="attachment"), {"reason": "not_a_page"}),
        (page("", 204), {"reason": "not_a_page"}),
        (redirect("/last"), {"net_error": "net::ERR_TOO_MANY_REDIRECTS"}),
        (redirect("file:///nothing"), {"reason": "unreachable"}),
        ((200, {"Content-Length": 9, "Connection": "close"}, b"half"), {"reason": "unreachable"}),
    ],
)
def test_what_is_no_page_fails_with_its_reason(ada, site, answer, members):
    site.pages = {"/": redirect("/last"), "/last": answer}
    response = export(ada, site.url)
    assert (response.status_code, members.items() <= response.json().items()) == (422, True), (
        response.text
    )


@pytest.mark.parametrize(
    "watch",
    [
        "new IntersectionObserver(done).observe(document.body)",
        pytest.param("new ResizeObserver(done).observe(document.body)", marks=slow),
        pytest.param("addEventListener('scroll', done); scrollTo(0, 9)", marks=slow),
    ],
)
def test_what_only_a_drawn_frame_tells_a_script_is_waited_for(ada, site, watch):
    done = "const done = () => { document.body.firstChild.data = 'seen' }"
    # The timer is brought forward, and so runs just before the page is judged to be at rest.
    start = f"<script>{done}; setTimeout(() => {{ {watch} }}, 390)</script>"
    site.pages["/"] = page(f"<body style='height: 900px'>unseen{start}")
    assert visit(ada, site.url) == ("seen", {})


@slow
def test_an_open_long_poll_is_not_taken_for_a_page_that_changes(ada, site):
    site.pages = {"/": page("text<script>fetch('/poll')</script>"), "/poll": silence}
    text, warnings = visit(ada, site.url)
    assert (text, [each["code"] for each in warnings.values()]) == ("text", ["asset_stalled"])
