"""Real documents with their fonts and pictures, beside Playwright."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tests.pdfs import page_sizes, text_of

from . import documents, printers
from .findings import Finding, require, versus
from .stage import Stage, files_in, interleave


def turn(printer: Callable[..., printers.Printed], page: Path) -> printers.Printed:
    return printer([documents.stamped(page) for _ in range(3)])


def check_alike(name: str, pdfs: list[bytes]) -> None:
    """Lines may break elsewhere, but each PDF must have the same paper and as much text."""
    shapes = [(page_sizes(pdf), len("".join(text_of(pdf).split()))) for pdf in pdfs]
    sheets, letters = shapes[0]
    for other_sheets, other_letters in shapes[1:]:
        alike = (
            math.dist(sheets[0], other_sheets[0]) < 2
            and math.isclose(len(sheets), len(other_sheets), rel_tol=0.05)
            and math.isclose(letters, other_letters, rel_tol=0.02)
        )
        require(
            alike, f"{name} was printed in two ways: {shapes[0]}, {other_sheets, other_letters}"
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
            check_alike(name, [pdf for _, pdfs in ours + theirs for pdf in pdfs])
            ours, theirs = ([seconds for seconds, _ in turns] for turns in (ours, theirs))
            yield versus(f"`{name}`", ours, "Playwright", theirs, 1)
