"""The export page prints a web address."""

import pytest
from playwright.sync_api import expect

from tests.app.exporting import saved, stored_by, submit, use_source
from tests.app.visitors import barriers, requests_to
from tests.hosts import hosting
from tests.pdfs import text_of

HTML = {"Content-Type": "text/html"}
ADDRESSES = {
    "example.com": "https://example.com/",
    " Example.com:8443/a b?c=d#e ": "https://example.com:8443/a%20b?c=d#e",
    "localhost:3000": "https://localhost:3000/",
    "//example.com/a": "https://example.com/a",
    "[::1]:80/": "https://[::1]:80/",
    "blåbær.example": "https://xn--blbr-roah.example/",
    "example.com/?next=http://b.example": "https://example.com/?next=http://b.example",
    "HTTP://example.com": "http://example.com/",
    **dict.fromkeys(["two words", "mailto:a@example.com", "file:///a", "/a/b", "./a", "https://"]),
}


def give(page, address):
    use_source(page, "url")
    page.locator("[name=url]").fill(address)


def test_what_is_typed_is_read_as_it_is_meant(visit, server):
    def read(name, text):
        script = """async ([name, text]) => {
          const readers = await import("./static/app/export/web-address.js");
          return JSON.parse(JSON.stringify(readers[name](text)));
        }"""
        return page.evaluate(script, [name, text])

    page = visit(server)
    assert {typed: read("webAddress", typed) for typed in ADDRESSES} == ADDRESSES
    assert read("headersOf", "A: b: c\n\n X-Y:1 \nx-y: 2") == {"a": "b: c", "x-y": "1, 2"}
    cookies = read("cookiesOf", "Cookie: a=b==; c=\nd = e f;")
    assert [list(each.values()) for each in cookies] == [["a", "b=="], ["c", ""], ["d", "e f"]]
    assert [read("headersOf", "A: b\nBearer c"), read("cookiesOf", "a=b; c")] == [None, None]


def test_a_server_that_allows_no_host_says_what_to_ask_for(visit, server, ada, site):
    page = visit(server, "export", ada)
    give(page, site.url)
    expect(page.get_by_text("may not fetch any web page yet")).to_be_visible()
    page.locator(".export-more summary").click()
    expect(page.get_by_label("Address to notify")).to_be_hidden()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text(
        f"add 127.0.0.1:{site.port} to the setting export_allow_hosts"
    )
    use_source(page, "files")
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.slow
def test_a_sign_in_goes_to_its_site_and_is_kept_nowhere(visit, connected, site):
    page = visit(connected, "export", connected.user("signer"))
    with hosting() as other:
        pictures = f'<img src="{other.url}/a.png"><img src="{other.url}/b.png"><img src="/c.png">'
        site.pages["/report?key=s3cret"] = (200, HTML, f"<h1>Report</h1>{pictures}".encode())
        give(page, f"{site.url}/report?key=s3cret")
        expect(page.get_by_text("may not fetch any")).to_be_hidden()
        page.get_by_text("Headers, cookies and user agent").click()
        page.get_by_label("HTTP headers").fill("Bearer s3cret")
        page.get_by_label("Cookies").fill("a=s3cret; b=2")
        page.get_by_label("User agent").fill("s3cret/1")
        page.get_by_text("Headers, cookies and user agent").click()
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text("Name: value")
        expect(page.get_by_label("HTTP headers")).to_be_focused()
        page.get_by_label("HTTP headers").fill("Authorization: Bearer s3cret")
        page.get_by_label("Web address").press("Enter")
        assert "Report" in text_of(saved(page, "127.0.0.1-report.pdf"))
        [headers] = site.asked("/report?key=s3cret")
        assert (headers["Authorization"], headers["User-Agent"]) == ("Bearer s3cret", "s3cret/1")
        assert sorted(headers["Cookie"].split("; ")) == ["a=s3cret", "b=2"]
        advice = page.locator(".pdf-warnings p")
        assert (
            advice.filter(has_text="export_allow_hosts")
            .inner_text()
            .endswith(f"hosts: 127.0.0.1:{other.port}")
        )
        expect(advice.filter(has_text="from their site")).to_be_visible()
        expect(page.locator(".pdf-warnings li", has_text="c.png")).to_contain_text("404")
        assert barriers(page) == []

        sent = requests_to(page, "POST", "/api/exports")
        give(page, other.url)
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(f"were entered for {site.url}.")
        assert sent == []
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(f"add 127.0.0.1:{other.port} to")
        assert other.connections == 0

    assert "s3cret" not in stored_by(page)
    page.reload()
    for name in ("url", "headers", "cookies", "user_agent"):
        expect(page.locator(f"[name={name}]")).to_have_value("")


@pytest.mark.slow
def test_a_page_that_cannot_be_fetched_says_why(visit, connected, site):
    page = visit(connected, "export", connected.user("seeker"), locale="nb-NO", width=320)
    with hosting() as other:
        site.pages |= {
            "/locked": (401, HTML, b"Who?"),
            "/gone": (404, HTML, b"Gone"),
            "/file": (200, {"Content-Type": "application/zip"}, b"PK"),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/away": (302, {"Location": other.url}, b""),
        }
        for address, said in {
            "": "Oppgi en nettadresse først.",
            "two words": "Skriv adressen slik",
            f"{site.url}/locked": "401, så siden krever kanskje innlogging",
            f"{site.url}/gone": "svarte med feilen 404",
            f"{site.url}/file": "fører til en fil",
            f"{site.url}/loop": "videresender om og om igjen",
            f"{site.url}/away": f"legge 127.0.0.1:{other.port} til i innstillingen",
            f"127.0.0.1:{site.port}": "skriv http:// først",
        }.items():
            give(page, address)
            submit(page)
            expect(page.get_by_role("alert").last).to_contain_text(said)
    assert barriers(page) == []
