"""A page on a web server, with and without a script, beside Playwright."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from playwright.sync_api import Browser

from tests.hosts import Host, hosting
from tests.servers import Client

from . import documents
from .findings import Finding, versus
from .printers import PDF_OPTIONS, Printed, checked, playwright_browser
from .stage import Stage, back_to_back, interleave
from .wire import Connection, request

_LINK = b'<link rel="stylesheet" href="site.css">'
_SCRIPT_TAG = b'<script src="site.js" defer></script>'
_SCRIPT = b"document.body.append('Signed by ' + location.pathname.split('/')[1])"


def publish(host: Host, has_script: bool) -> tuple[str, documents.Document]:
    """A new invoice at a new address. Nothing of it can come from a cache."""
    invoice, folder = documents.invoice(), f"clerk{documents.serial()}"
    head = _LINK + _SCRIPT_TAG if has_script else _LINK
    for name, kind, body in (
        ("", "text/html", invoice.html.replace(b"<style>", head + b"<style>", 1)),
        ("site.css", "text/css", b"h1::after { content: 'Styled' }"),
        ("site.js", "text/javascript", _SCRIPT),
    ):
        host.pages[f"/{folder}/{name}"] = 200, {"Content-Type": kind}, body
    words = (*invoice.words, "Styled", *([f"Signedby{folder}"] if has_script else []))
    return f"{host.url}/{folder}/", replace(invoice, words=words)


def with_tympan(user: Client, urls: Sequence[str]) -> Printed:
    requests = [request(user, "POST", "/api/exports", json={"url": url}) for url in urls]
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, requests)
    return seconds, [reply.body for reply in replies]


def with_playwright(browser: Browser, urls: Sequence[str]) -> Printed:
    def print_one(url: str) -> bytes:
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url)
            return page.pdf(**PDF_OPTIONS)

    return back_to_back(print_one, urls)


def turn(
    printer: Callable[[Sequence[str]], Printed], host: Host, has_script: bool, jobs: int
) -> float:
    urls, invoices = zip(*(publish(host, has_script) for _ in range(1 + jobs)), strict=True)
    return checked(invoices, printer(urls))[0]


def measure(stage: Stage) -> Iterator[Finding]:
    with (
        hosting() as host,
        stage.server(export_allow_hosts=f"127.0.0.1:{host.port}") as server,
        playwright_browser(stage) as browser,
    ):
        printers = partial(with_tympan, server.user()), partial(with_playwright, browser)
        for has_script, loads in ((False, "a stylesheet"), (True, "a stylesheet and a script")):
            turns = [partial(turn, each, host, has_script, stage.scaled(6)) for each in printers]
            interleave(1, turns)
            ours, theirs = interleave(stage.rounds(9), turns)
            yield versus(f"a URL, with {loads}", ours, "Playwright", theirs, 1)
