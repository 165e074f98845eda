"""Answers and pages that a browser puts up with, and which must not pass for a good print."""

import gzip
import zlib

import pytest

from tests.board.exports.urls.visiting import HTML, app, cookies_at, export, page, redirect, visit

pytestmark = pytest.mark.slow

XHTML = b'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>a</b></html>'


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (page("", 302), "pdf", "shows nothing"),
        (page("<div id=root style='height: 9cm'></div><p hidden>a"), "pdf", "shows nothing"),
        (page("<title>App</title><app-root></app-root>"), "png", "shows nothing"),
        ((200, {"Content-Type": "application/xhtml+xml"}, XHTML), "pdf", "not well-formed"),
        (page("<div style='height: 9px; background: red'></div>"), "pdf", None),
        (page("<p><template shadowrootmode=open>text</template>"), "pdf", None),
        (page("<canvas></canvas>"), "png", None),
    ],
)
def test_a_blank_or_broken_page_has_a_warning(ada, site, answer, kind, words):
    site.pages["/"] = answer
    response = export(ada, site.url, options={"format": kind})
    warnings = ada.job(response.headers["Tympan-Job"])["details"]["warnings"]
    found = [(warning["code"], words in warning["message"]) for warning in warnings]
    assert found == ([("print_differs", True)] if words else [])


def test_what_a_security_policy_blocks_is_named_unless_it_only_reports(ada, site):
    html = "<link rel=stylesheet href=/a.css><script src=/a.js></script><img src=/a.png>text"
    site.pages["/"] = page(html, Content_Security_Policy="default-src 'none'")
    _, warnings = visit(ada, site.url)
    assert set(warnings) == {f"{site.url}/a.{suffix}" for suffix in ("css", "js", "png")}
    for warning in warnings.values():
        assert (warning["code"], "security policy" in warning["message"]) == ("asset_blocked", True)
    site.pages["/"] = page(html, Content_Security_Policy_Report_Only="default-src 'none'")
    assert {it["code"] for it in visit(ada, site.url)[1].values()} == {"asset_missing"}


def test_a_body_is_sent_whole_or_refused_with_a_warning(ada, site):
    site.pages = {
        "/": app("""for (const size of [3e6, 2e7])
            show(await get('/zeros?' + size, {method: 'POST', body: new Uint8Array(size)}))"""),
        "/zeros?3000000": lambda handler: b"%d" % handler.body().count(0),
    }
    text, warnings = visit(
        ada, site.url, options={"wait_expression": "document.body.childNodes[2]"}
    )
    assert text == "3000000 refused"
    assert "16 MiB" in warnings[f"{site.url}/zeros?20000000"]["message"]


def test_each_packing_is_undone_or_named(ada, site):
    twice = gzip.compress(zlib.compress(b"text"))
    site.pages["/"] = 200, HTML | {"Content-Encoding": "deflate, gzip"}, twice
    assert visit(ada, site.url) == ("text", {})
    site.pages["/"] = 200, HTML | {"Content-Encoding": "UTF-8"}, b"text"
    assert visit(ada, site.url) == ("text", {})
    site.pages["/"] = 200, HTML | {"Content-Encoding": "br, gzip"}, twice
    assert "packed it with br" in export(ada, site.url).json()["detail"]


def test_one_header_in_latin_1_spoils_neither_an_address_nor_a_cookie(ada, site):
    # The host writes each character as one byte.
    cookie = "name=grü".encode().decode("latin-1")
    site.pages = {"/": redirect("/grü", Set_Cookie=cookie), "/gr%FC": page("text")}
    assert visit(ada, site.url) == ("text", {})
    assert cookies_at(site, "/gr%FC") == {cookie}


@pytest.mark.parametrize(
    ("answer", "words"), [(page("", 304), "nothing"), (redirect("myapp:open"), "another program")]
)
def test_what_is_no_download_is_not_called_one(ada, site, answer, words):
    site.pages["/"] = answer
    problem = export(ada, site.url).json()
    assert (problem["reason"], words in problem["detail"]) == ("not_a_page", True)


def test_no_message_repeats_the_query_of_the_page_and_no_stranger_sees_its_path(server, ada, site):
    site.pages["/private?key=s3cret"] = app("throw new Error('broken')")
    _, warnings = visit(ada, f"{site.url}/private?key=s3cret#s3cret")
    assert set(warnings) == {f"{site.url}/private"}
    problem = export(ada, f"{site.url}/private/gone?key=s3cret").json()
    assert f"{site.url}/private/gone was answered with 404" in problem["detail"]
    listed = server.user().get("/api/jobs")
    assert (listed.status_code, "/private" in listed.text + server.log) == (200, False)
