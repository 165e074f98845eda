"""A PNG of a whole page, beside Playwright."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import mean, median

from PIL import Image, ImageChops
from playwright.sync_api import Browser

from tests.servers import Client

from . import documents
from .findings import Finding, require, spread, versus
from .printers import playwright_browser
from .stage import Stage, back_to_back, interleave
from .wire import Connection, request

Shots = tuple[float, list[bytes]]
# The foot of each page has a colour of its own, which shows that its picture is new and whole.
_FOOT = "<div style='height: 40px; background: rgb{}'></div>"


def with_tympan(user: Client, pages: Sequence[str]) -> Shots:
    path, headers = "/api/exports?format=png", {"Content-Type": "text/html"}
    requests = [request(user, "POST", path, content=page, headers=headers) for page in pages]
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, requests)
    return seconds, [reply.body for reply in replies]


def with_playwright(browser: Browser, pages: Sequence[str]) -> Shots:
    def shoot(html: str) -> bytes:
        with browser.new_context() as context:  # Its viewport is Tympan's: 1280 x 720.
            page = context.new_page()
            page.set_content(html)
            return page.screenshot(full_page=True)

    return back_to_back(shoot, pages)


def turn(shooter: Callable[[Sequence[str]], Shots], jobs: int) -> tuple[float, float]:
    """The seconds and the KiB of one picture."""
    colours = [tuple(documents.serial().to_bytes(3)) for _ in range(1 + jobs)]
    pages = [documents.invoice().html.decode() + _FOOT.format(colour) for colour in colours]
    seconds, pictures = shooter(pages)
    for colour, png in zip(colours, pictures, strict=True):
        require(png.startswith(b"\x89PNG"), f"not a PNG: {png[:300]!r}")
        image = Image.open(io.BytesIO(png)).convert("RGB")
        require(image.width == 1280 and image.height > 1400, f"the picture is {image.size}")
        require(image.getpixel((640, image.height - 25)) == colour, "the picture lacks its foot")
        last_rows = image.crop((0, image.height - 200, 200, image.height - 120))
        require(ImageChops.invert(last_rows).getextrema()[0][1] > 200, "the picture lacks text")
    return seconds, mean(map(len, pictures)) / 1024


def measure(stage: Stage) -> Iterator[Finding]:
    with stage.server() as server, playwright_browser(stage) as browser:
        shooters = partial(with_tympan, server.user()), partial(with_playwright, browser)
        turns = [partial(turn, shooter, stage.scaled(6)) for shooter in shooters]
        interleave(1, turns)
        results = interleave(stage.rounds(5), turns)
    (ours, our_sizes), (theirs, their_sizes) = (zip(*side, strict=True) for side in results)
    yield versus("a screenshot of the 60-row invoice", ours, "Playwright", theirs, 1)
    beside, ratio = (
        f"Playwright: {spread(their_sizes, 'KiB')}",
        median(our_sizes) / median(their_sizes),
    )
    yield Finding("the size of that PNG", spread(our_sizes, "KiB"), beside, ratio)
