import base64
import random
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests import standin
from tests.app.conftest import visit  # noqa: F401
from tests.board.web.wire import Wire, head
from tests.deploy.nginx import Nginx
from tests.servers import ASYNC, refusal, until
from tympan.board.exports.bundles import MAX_BYTES

pytestmark = pytest.mark.slow

PASSING = {}
STRIPPING = {"http://tympan;": "http://tympan/;"}
# Hides whether the slash was there, and sends neither the Host nor the scheme.
CARELESS = {
    "location /tympan/ {": "location /tympan { rewrite ^/tympan/?(.*) /$1 break;",
    "proxy_set_header Host $http_host;": "",
    "proxy_set_header X-Forwarded-Proto $scheme;": "",
}


@pytest.fixture
def behind(serve, tmp_path):
    nginx = Nginx(tmp_path / "nginx")

    def start(changes=PASSING, **settings):
        server = serve(public_url=nginx.url, trusted_proxies="127.0.0.1", **settings)
        return nginx.start(server, changes)

    yield start
    nginx.close()


def connected(nginx):
    return nginx.certificate.trust().wrap_socket(Wire(nginx), server_hostname="localhost")


@pytest.mark.parametrize("changes", [PASSING, STRIPPING, CARELESS], ids=["pass", "strip", "bare"])
def test_an_operator_goes_from_the_printed_link_to_a_pdf_and_signs_out(behind, visit, changes):  # noqa: F811
    nginx = behind(changes, browser="real")
    link = nginx.server.read_line().split()[-1]
    page = visit(nginx, link.removeprefix(f"{nginx.url}/"), ignore_https_errors=True)
    page.get_by_label("Choose a password").fill("correct horse")
    page.keyboard.press("Enter")
    expect(page.locator("#connection")).to_have_text("Live")
    (cookie,) = page.context.cookies()
    assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/tympan", True, True)

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(nginx.url)
    expect(page.locator("#connection")).to_have_text("Live")
    assert page.url == f"{nginx.url}/"
    nginx.user().export().raise_for_status()
    expect(page.get_by_role("row").filter(has_text="ada")).to_be_visible()

    for name in ("cv", "compare", "account", "pdf", "export"):
        page.goto(f"{nginx.url}/{name}")
        expect(page.locator("#connection")).to_have_text("Live")
    page.locator(".export-tabs label:has([value=paste])").click()
    page.locator("[name=text]").fill("<h1>Hello</h1>")
    page.locator(".export-actions .primary").click()
    with page.expect_download() as started:
        page.locator(".pdf a[download]").click()
    assert started.value.path().read_bytes().startswith(b"%PDF")
    assert [url for url in asked if url.startswith("http") and not url.startswith(nginx.url)] == []

    page.get_by_role("button", name="Sign out").click()
    until(lambda: not page.context.cookies())


@pytest.mark.parametrize("changes", [PASSING, STRIPPING], ids=["pass", "strip"])
def test_a_program_follows_locations_and_a_socket_hears_the_stop(behind, changes):
    nginx = behind(changes)
    ada = nginx.user()
    with ada.socket(ssl=nginx.certificate.trust_over_tls_1_2()) as board:
        board.call("board.subscribe")
        accepted = ada.compare(headers=ASYNC)
        until(lambda: board.next("job")["job"]["state"] == "succeeded")
        place = accepted.url.join(accepted.headers["Location"])
        assert place == f"{nginx.url}/api/jobs/{accepted.json()['id']}"
        nginx.server.stop()
        assert until(lambda: board.connection.close_code) == 1001


def move_the_largest_documents(nginx):
    ada, noise = nginx.user(), random.Random(0).randbytes(MAX_BYTES - 100)
    files = {"page": ("index.html", b"<p>x</p>"), "asset": ("a.bin", noise)}
    assert ada.post("/api/exports", files=files).status_code == 200
    assert ada.export(iter([b"<p>chunked</p>", b" " * 5_000_000])).status_code == 200
    assert refusal(ada.compare(noise[: 8 << 20])) == (422, "invoice_unsupported")
    assets = {"a.bin": base64.b64encode(noise).decode()}
    stored = ada.post("/api/documents", json={"name": "a", "html": "x", "assets": assets}).json()
    # nginx would spool a reply only if its client were slower than the server, as the first is.
    with ada.stream("GET", path := f"/api/documents/{stored['id']}"):
        assert ada.get(path).json()["assets"] == assets
    return ada


def test_the_largest_documents_pass_and_never_touch_the_disk(behind):
    ada = move_the_largest_documents(nginx := behind())
    assert refusal(ada.export(b" " * 2 * MAX_BYTES)) == (413, "too_large")
    stranger = {"Authorization": "Bearer wrong"}
    assert refusal(ada.export(b" " * MAX_BYTES, stranger)) == (401, "unauthenticated")
    assert not nginx.has_spooled()


@pytest.mark.parametrize("line", ["proxy_request_buffering off;", "proxy_buffering off;"])
def test_without_either_buffering_line_they_would(behind, line):
    move_the_largest_documents(nginx := behind({line: ""}))
    assert nginx.has_spooled()


def test_a_caller_who_hangs_up_cancels_the_job(behind):
    nginx = behind()
    ada, page = nginx.user(), standin.marker("hang").encode()
    with connected(nginx) as caller:
        headers = {"Content-Type": "text/html", "Content-Length": len(page)}
        caller.sendall(head("POST /tympan/api/exports", headers, ada) + page)
        (job,) = until(ada.jobs)
    assert ada.ended(job["id"])["state"] == "cancelled"


def test_a_public_link_is_throttled_by_visitor_and_stays_out_of_the_access_log(behind):
    nginx = behind(link_downloads_per_minute=2)
    ada = nginx.user()
    stored = ada.post("/api/documents", json={"name": "a", "html": "x"}).json()
    publication = ada.put(f"/api/documents/{stored['id']}/publication").json()

    def download(address, claimed):
        transport = httpx.HTTPTransport(verify=nginx.certificate.trust(), local_address=address)
        with httpx.Client(transport=transport, timeout=60) as visitor:
            return visitor.get(publication["url"], headers={"X-Forwarded-For": claimed}).status_code

    assert [download("127.0.0.2", f"203.0.113.{n}") for n in range(3)] == [200, 200, 429]
    assert download("127.0.0.3", "127.0.0.2") == 200
    log = (nginx.folder / "tympan.log").read_text()
    assert re.search(r"127\.0\.0\.2 GET 429", log)
    assert publication["slug"] not in log
