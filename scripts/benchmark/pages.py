"""Real documents with their fonts and pictures, beside Playwright."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

from tests.pdfs import page_sizes, text_of

from . import documents, printers
from .findings import Finding, require, versus
from .stage import Stage, files_in, interleave


def turn(printer: Callable[..., printers.Printed], page: Path) -> printers.Printed:
    return printer([documents.stamped(page) for _ in range(3)])


def shape_of(pdf: bytes) -> tuple[list[tuple[float, float]], int]:
    """The size of each sheet, and the number of letters."""
    return page_sizes(pdf), len("".join(text_of(pdf).split()))


def check_alike(name: str, ours: list[bytes], theirs: list[bytes]) -> None:
    """Lines may break elsewhere, but Tympan must print the same paper and at least as much text.

    It may print more, because it fills in tables of contents that Chromium alone leaves empty.
    """
    shapes = product(map(shape_of, ours), map(shape_of, theirs))
    for (sheets, letters), (other_sheets, other_letters) in shapes:
        alike = (
            math.dist(sheets[0], other_sheets[0]) < 2
            and math.isclose(len(sheets), len(other_sheets), rel_tol=0.05)
            and letters >= 0.98 * other_letters
        )
        require(
            alike,
            f"{name} was printed in two ways: {sheets, letters}, {other_sheets, other_letters}",
        )


def measure(stage: Stage) -> Iterator[Finding]:
    pages = files_in(stage.pages, "*.html")
    with stage.server() as server, printers.playwright_browser(stage) as browser:
        tympan = partial(printers.with_tympan, server.user())
        playwright = partial(printers.with_playwright, stage, browser)
        for printer in (tympan, playwright):
            turn(printer, pages[0])
        for page in pages:
            name = page.relative_to(stage.pages).as_posix()
            turns = [partial(turn, printer, page) for printer in (tympan, playwright)]
            ours, theirs = interleave(stage.rounds(3), turns)
            printed = ([pdf for _, pdfs in side for pdf in pdfs] for side in (ours, theirs))
            check_alike(name, *printed)
            ours, theirs = ([seconds for seconds, _ in turns] for turns in (ours, theirs))
            yield versus(f"`{name}`", ours, "Playwright", theirs, 1)
