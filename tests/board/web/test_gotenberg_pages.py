"""Gotenberg's routes for URLs and screenshots, and its fields on a page's requests."""

import io
import json
import random
import socket

import pytest
from PIL import Image

from tests.gotenberg import parts_of
from tests.hosts import hosting
from tests.pdfs import text_of
from tests.servers import Server
from tympan.board.exports.gotenberg.chromium import ChromiumRoute, content_of
from tympan.board.exports.gotenberg.form import GotenbergForm
from tympan.board.problems import InvalidRequest
from tympan.board.web.routes.gotenberg.fields import LOADING_FIELDS, PICTURE_FIELDS

HTML = {"Content-Type": "text/html"}
RED, WHITE = (255, 0, 0, 255), (255, 255, 255, 255)
TALL = """<style>body { margin: 0 } @media print { div { display: none } }</style>
    <p style="height: 900px; margin: 0"><div style="width: 30px; height: 20px; background: red">"""


@pytest.fixture(scope="module")
def site():
    with hosting() as host:
        yield host


@pytest.fixture(scope="module")
def cdn():
    with hosting() as host:
        yield host


@pytest.fixture(scope="module")
def closed_port():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield deaf.getsockname()[1]


@pytest.fixture(scope="module")
def user(site, cdn, closed_port, tmp_path_factory):
    """Of a server that may visit those three, and that prints in spite of a blocked stylesheet."""
    hosts = ",".join(f"127.0.0.1:{port}" for port in (site.port, cdn.port, closed_port))
    settings = {"export_allow_hosts": hosts, "gotenberg_blocked_assets": "warn"}
    server = Server(tmp_path_factory.mktemp("pages"), **settings).start()
    yield server.user()
    server.close()


def post(user, route, page=None, headers=None, **fields):
    uploads = {"files": ("index.html", page)} if page else {}
    return user.post(f"/forms/chromium/{route}", files=parts_of(uploads | fields), headers=headers)


def screenshot(user, **fields):
    reply = post(user, "screenshot/html", TALL, **fields)
    assert reply.status_code == 200, reply.text
    return Image.open(io.BytesIO(reply.content)).convert("RGBA")


def test_a_screenshot_shows_the_page_the_window_or_an_element_on_a_screen(ada):
    whole = screenshot(ada)
    assert (whole.size, whole.getpixel((9, 909)), whole.getpixel((9, 9))) == (
        (800, 920),
        RED,
        WHITE,
    )
    window = screenshot(ada, width="200", height="100", clip="true", deviceScaleFactor="2")
    assert window.size == (400, 200)
    element = screenshot(ada, selector="div", optimizeForSpeed="true")
    assert (element.size, element.getcolors()) == ((30, 20), [(600, RED)])
    assert screenshot(ada, omitBackground="true", emulatedMediaType="print").getbbox() is None


def test_a_screenshot_is_named_by_its_format_and_says_what_had_no_effect(ada):
    name = {"Gotenberg-Output-Filename": "chart"}
    reply = post(ada, "screenshot/html", "x", name, format="jpeg", omitBackground="true")
    assert reply.headers["Content-Type"] == "image/jpeg"
    assert reply.headers["Content-Disposition"] == 'attachment; filename="chart.jpeg"'
    assert reply.headers["Tympan-Ignored-Fields"] == "omitBackground"
    missing = post(ada, "screenshot/html", "x", selector="#no")
    words = "The selector '#no' (selector) matched no element with a visible box"
    assert (missing.status_code, missing.text) == (400, words)


def test_a_wrong_field_of_these_routes_is_named_before_any_job(ada):
    for name, value in {
        "format": "pdf",
        "quality": "101",
        "width": "-1",
        "height": "tall",
        "deviceScaleFactor": "9",
        "userAgent": "two\nlines",
        "extraHttpHeaders": '{"X-A": "1;scope=("}',
        "cookies": '[{"name": "a", "value": "b", "domain": "a.example", "secure": "very"}]',
        "ignoreResourceHttpStatusDomains": "[1]",
        "stages": '[{"op": "flatten-form"}]',
    }.items():
        refused = post(ada, "screenshot/html", "x", **{name: value})
        assert (refused.status_code, name in refused.text) == (400, True), refused.text
    for url, words in {
        "": "form field 'url' is required",
        "FILE:///index.html": "file:// URLs are not accepted on this route",
        "data:text/html,x": "must be an http:// or https:// URL",
        "http://": "url: is not a valid address",
    }.items():
        refused = post(ada, "convert/url", url=url)
        assert (refused.status_code, words in refused.text) == (400, True), refused.text
    assert ada.jobs() == []


def test_any_mix_of_values_gives_content_or_a_refusal():
    chance = random.Random(18)
    atoms = [None, True, 499, -1, 1e99, "", " ", "a", "[", "*.a:1", "b;scope=(", "\ud800", "é\n"]
    members = ["name", "value", "domain", "path", "secure", "sameSite", "X-A", "a b"]

    def value(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(atoms)
        if chance.random() < 0.5:
            return [value(depth - 1) for _ in range(chance.randrange(3))]
        return {name: value(depth - 1) for name in chance.sample(members, chance.randrange(8))}

    outcomes = set()
    for _ in range(600):
        form, name = GotenbergForm(), chance.choice([*LOADING_FIELDS, *PICTURE_FIELDS])
        form.add_field("url", "https://app.example/")
        form.add_field(name, json.dumps(value(chance.randrange(3))))
        try:
            content = content_of(form, ChromiumRoute("screenshot", "url"), None, needs_code=True)
            outcomes.add(content.options.for_printing().picture.format)
        except InvalidRequest:
            outcomes.add("refused")
    assert outcomes == {"png", "refused"}


def test_names_in_another_script_stay_apart_for_a_client_that_reads_only_the_plain_name(ada):
    for name in ("請求書", "見積書"):
        reply = post(ada, "convert/html", "x", {"Gotenberg-Output-Filename": name.encode()})
        assert f'filename="{name}.pdf"' in reply.headers["Content-Disposition"]


def test_a_server_without_allowed_hosts_says_how_to_allow_one(ada):
    with hosting() as stranger:
        refused = post(ada, "convert/url", url=stranger.url)
    assert (refused.status_code, stranger.connections) == (403, 0)
    assert "export_allow_hosts" in refused.text


@pytest.mark.slow
def test_a_host_that_the_operator_left_out_is_forbidden_also_after_a_redirect(user, site):
    with hosting() as stranger:
        site.pages["/away"] = (302, {"Location": stranger.url}, b"")
        for url in (stranger.url, f"{site.url}/away"):
            refused = post(user, "screenshot/url", url=url)
            assert (refused.status_code, refused.text) == (403, "Forbidden")
            assert refused.headers["Tympan-Setting"] == "export_allow_hosts"
    assert stranger.connections == 0


@pytest.mark.slow
@pytest.mark.parametrize("source", ["url", "html"])
def test_headers_cookies_and_the_user_agent_go_where_they_were_meant_to(user, site, cdn, source):
    page = f'<img src="{site.url}/{source}.png"><img src="{cdn.url}/{source}.png">'
    site.pages["/page"] = (200, HTML, page.encode())
    headers = {"X-Own": "a; b", "X-Scoped": f"c; Scope = :{cdn.port}/"}
    cookies = [
        {"Name": "id", "value": "7", "domain": f"127.0.0.1:{site.port}", "sameSite": "lax"},
        {"name": "other", "value": "8", "domain": "other.example", "expires": 1, "path": ""},
    ]
    fields = {"extraHttpHeaders": json.dumps(headers), "cookies": json.dumps(cookies)}
    fields |= {"url": f"{site.url}/page"} if source == "url" else {"page": page}
    assert post(user, f"convert/{source}", userAgent="Lynx", **fields).status_code == 200
    (own,), (other,) = site.asked(f"/{source}.png"), cdn.asked(f"/{source}.png")
    names = ("User-Agent", "X-Own", "X-Scoped", "Cookie")
    assert [own[name] for name in names] == ["Lynx", "a; b", None, "id=7"]
    # An uploaded page has no host of its own, so there a header is for each one that it names.
    assert [other[name] for name in names] == ["Lynx", {"html": "a; b"}.get(source), "c", None]


@pytest.mark.slow
def test_the_status_of_a_page_fails_it_as_asked(user, site, closed_port):
    site.pages["/gone"] = (410, HTML, b"Gone away")
    url = f"{site.url}/gone"
    for codes in ("", "[499]", "[500, 410]"):
        failed = post(user, "convert/url", url=url, failOnHttpStatusCodes=codes)
        words = "Invalid HTTP status code from the main page: 410: Gone"
        assert (failed.status_code, failed.text) == (409, words)
    for codes in ("[]", "[404, 599]"):
        printed = post(user, "convert/url", url=url, failOnHttpStatusCodes=codes)
        assert text_of(printed.content) == "Gone away"
    site.pages["/file"] = (200, {"Content-Type": "application/zip"}, b"PK")
    assert post(user, "convert/url", url=f"{site.url}/file").status_code == 400
    assert post(user, "convert/html", "x", failOnHttpStatusCodes="[299]").status_code == 409
    down = post(user, "convert/url", url=f"http://127.0.0.1:{closed_port}/")
    assert (down.status_code, down.text) == (400, "Chromium returned net::ERR_CONNECTION_REFUSED")


@pytest.mark.slow
def test_an_asset_fails_a_page_only_as_asked(user, cdn, closed_port):
    with hosting() as stranger:
        sheets = (f"{cdn.url}/no.css", f"http://127.0.0.1:{closed_port}/", stranger.url, "own.css")
        page = "".join(f'<link rel="stylesheet" href="{url}">' for url in sheets) + "text"
        assert text_of(post(user, "convert/html", page).content) == "text"

        statuses = {"failOnResourceHttpStatusCodes": "[499]"}
        failed = post(user, "convert/html", page, **statuses)
        words = f"Invalid HTTP status code from resources:\n{cdn.url}/no.css - 404: Not Found"
        assert (failed.status_code, failed.text) == (409, words)
        statuses["ignoreResourceHttpStatusDomains"] = json.dumps([f" {cdn.url}/path"])
        assert post(user, "convert/html", page, **statuses).status_code == 200

        failed = post(user, "convert/html", page, failOnResourceLoadingFailed="true")
    assert (failed.status_code, failed.text.count("resource Stylesheet: net::ERR_")) == (409, 3)
    assert stranger.connections == 0
