"""Gotenberg's two main clients, unmodified, through every route that they have."""

import base64
import io
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import gotenberg_client
import pikepdf
import pytest
from gotenberg_client import GotenbergClient
from gotenberg_client.constants import A4
from gotenberg_client.options import CookieJar, PdfAFormat, RotateAngle, WatermarkStampSource
from PIL import Image

from tests.gotenberg import lettered
from tests.hosts import hosting
from tests.offices import docx, needs_libreoffice
from tests.pdfs import page_sizes, text_of
from tests.servers import Server

pytestmark = [pytest.mark.slow, needs_libreoffice]

CHROMIUMLY = Path(sys.prefix, "chromiumly")
BLUE_PAGE = "<body style='background: blue'>"


@pytest.fixture(scope="module")
def host():
    def greeting(handler):
        words = " ".join(handler.headers[name] for name in ("User-Agent", "X-Tenant", "Cookie"))
        return 200, {"Content-Type": "text/html"}, f"{BLUE_PAGE}{words}".encode()

    with hosting() as site:
        site.pages["/"] = greeting
        yield site


@pytest.fixture(scope="module")
def user(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    server = Server(folder, export_allow_hosts=f"127.0.0.1:{host.port}").start()
    yield server.user()
    server.close()


@pytest.fixture
def folder(tmp_path):
    for name, content in {
        "index.html": f"{BLUE_PAGE}Blåbær".encode(),
        "wrapper.html": (BLUE_PAGE + '{{ toHTML "file.md" }}').encode(),
        "file.md": "# Smørbrød".encode(),
        "a.docx": docx("first", "second"),
        "a.pdf": lettered("one", "two"),
        "b.pdf": lettered("three", title="Terms", bookmark="Start"),
        "blank.pdf": lettered(""),
        "invoice.xml": b"<invoice/>",
    }.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def opened(pdf, **options):
    return pikepdf.open(io.BytesIO(pdf), **options)


def check(results, user_agent):
    """Both clients make the same calls, under the same names."""
    for name, words in {
        "html": "Blåbær",
        "markdown": "Smørbrød",
        "url": f"{user_agent} 7 user=ada",
        "office": "second",
        "merge": "one two three",
        "split": "two",
        "flatten": "one two",
        "stamp": "one PAID two PAID",
        "watermark": "DRAFT one DRAFT two",
    }.items():
        assert text_of(results[name]).split() == words.split(), name
    for kind in ("png", "jpeg", "webp"):
        picture = Image.open(io.BytesIO(results[kind]))
        assert (picture.format, picture.size) == (kind.upper(), (320, 200))
        assert picture.convert("RGB").getpixel((300, 180)) == pytest.approx((0, 0, 255), abs=5)
    with opened(results["rotate"]) as turned, opened(results["embed"]) as carrier:
        assert (turned.pages[0].Rotate, [*carrier.attachments]) == (90, ["invoice.xml"])
    with opened(results["encrypt"], password="secret") as locked:
        assert locked.is_encrypted
    with opened(results["archive"]) as archive, opened(results["titled"]) as titled:
        assert (archive.open_metadata().pdfa_status, titled.docinfo.Title) == ("2B", "Plan")
    with opened(results["marked"]) as marked:
        assert [item.title for item in marked.open_outline().root] == ["End"]
    assert results["tags"]["b.pdf"]["Title"] == "Terms"
    assert results["bookmarks"] == {"b.pdf": [{"title": "Start", "page": 1}]}


def test_the_python_client_works_on_every_route_that_it_has(user, host, folder):
    a, b, text = folder / "a.pdf", folder / "b.pdf", WatermarkStampSource("text")
    index, wrapper, notes = (folder / name for name in ("index.html", "wrapper.html", "file.md"))

    def visit(route):
        route.url(host.url).user_agent("Python").headers({"X-Tenant": "7"})
        return route.cookies([CookieJar("user", "ada", "127.0.0.1", same_site="Lax")])

    def framed(route, kind):
        return route.output_format(kind).width(320).height(200).clip_to_dimensions()

    with GotenbergClient(user.server.url, auth=("", user.token), timeout=60) as client:
        pages = client.chromium
        routes = {
            "html": pages.html_to_pdf().index(index),
            "markdown": pages.markdown_to_pdf().index(wrapper).markdown_file(notes),
            "url": visit(pages.url_to_pdf()).use_network_idle(),
            "png": framed(pages.screenshot_html().index(index), "png"),
            "jpeg": framed(pages.screenshot_markdown().index(wrapper).resource(notes), "jpeg"),
            "webp": framed(visit(pages.screenshot_url()), "webp"),
            "office": client.libre_office.to_pdf().convert(folder / "a.docx").page_ranges("2"),
            "merge": client.merge.merge().merge([a, b]),
            "split": client.split.split().split(a).split_mode("pages").split_span("2"),
            "flatten": client.flatten.flatten().flatten(a),
            "rotate": client.rotate.rotate().add_file(a).rotate(RotateAngle("90")),
            "stamp": client.stamp.stamp().add_file(a).stamp_source(text).stamp_expression("PAID"),
            "watermark": client.watermark.watermark().add_file(a).watermark_source(text),
            "encrypt": client.encrypt.encrypt().add_file(a).user_password("secret"),
            "embed": client.embed.embed().add_pdf(a).embed(folder / "invoice.xml"),
            "archive": client.pdf_convert.to_pdfa().convert(folder / "blank.pdf"),
            "titled": client.metadata.write().write(a).metadata(title="Plan"),
            "marked": client.bookmarks.write().add_file(a).bookmarks([{"title": "End", "page": 2}]),
            "tags": client.metadata.read().read(b),
            "bookmarks": client.bookmarks.read().read(b),
        }
        routes["watermark"].watermark_expression("DRAFT")
        routes["archive"].pdf_format(PdfAFormat.A2b)
        results = {}
        for name, route in routes.items():
            with closing(route):
                answer = route.run()
            results[name] = answer if isinstance(answer, dict) else answer.content
        health, version = client.health.health(), client.version.get()

    check(results, "Python")
    assert (health.chromium.status, health.uno.status, version) == ("up", "up", "8.36.0-tympan")
    source = "".join(map(Path.read_text, Path(gotenberg_client.__file__).parent.rglob("*.py")))
    asked = {route.ENDPOINT_URL for route in routes.values()} | {"/health", "/version"}
    assert set(re.findall(r'= "(/[a-z][^"]*)"', source)) == asked


def test_the_calls_of_paperless_ngx_make_an_archive_of_a_mail_and_a_document(user, folder):
    """It has a setting for the address only, so the token is in that."""
    address = user.server.url.replace("//", f"//paperless:{user.token}@")
    (folder / "mail.html").write_text('<link rel="stylesheet" href="output.css"><p>Dear')
    (folder / "output.css").write_text("p::after { content: ' Ada' }")
    mail, document = folder / "mail.pdf", folder / "document.pdf"
    with GotenbergClient(host=address, timeout=60) as client:
        with client.chromium.html_to_pdf() as route:
            route.pdf_format(PdfAFormat.A2b).index(folder / "mail.html").size(A4).scale(1.0)
            route.resource(folder / "output.css").run().to_file(mail)
        with client.libre_office.to_pdf() as route:
            route.pdf_format(PdfAFormat.A2b).update_indexes(update_indexes=False)
            route.convert(folder / "a.docx").run().to_file(document)
        with client.merge.merge() as route:
            both = route.pdf_format(PdfAFormat.A2b).merge([mail, document]).run().content
    assert text_of(both).split() == ["Dear", "Ada", "first", "second"]
    for pdf in (mail.read_bytes(), document.read_bytes(), both):
        with opened(pdf) as archive:
            assert archive.open_metadata().pdfa_status == "2B"


def test_chromiumly_works_on_every_route_that_it_has(user, host, folder):
    assert CHROMIUMLY.exists(), "chromiumly is missing: scripts/test --all installs it"
    script = Path(__file__).with_name("chromiumly_calls.js")
    printed = subprocess.check_output(
        ["node", script, CHROMIUMLY, user.server.url, host.url],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "TOKEN": user.token},
        timeout=240,
    )
    report = json.loads(printed)
    assert sorted(report["asked"]) == sorted(report["offered"])
    # Gotenberg has no /debug either, unless it is turned on.
    errors = report["errors"]
    assert [*errors] == ["debug", "nameless"], errors
    assert "Status: 404" in errors["debug"]
    assert "any user name that is not empty" in errors["nameless"]

    results = {name: base64.b64decode(result) for name, result in report["results"].items()}
    results |= {name: json.loads(results[name]) for name in ("tags", "bookmarks", "health")}
    check(results, "Node")
    assert page_sizes(results["html"]) == [(102, 152)]
    with opened(results["invoice"]) as invoice:
        assert [*invoice.attachments] == ["factur-x.xml"]
    assert [*results["health"]["details"]] == ["chromium", "libreoffice"]
    assert results["version"] == results["keyed"] == b"8.36.0-tympan"
    assert b"\ngotenberg_chromium_requests_queue_size 0\n" in results["metrics"]
