"""A page with one animated chart, beside Playwright with the wait that such a chart needs."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tests import samples
from tests.pdfs import bar_values

from . import documents, printers
from .findings import Finding, require, versus
from .stage import Stage, interleave

VALUES = (40, 70, 100)
WAIT_SECONDS = 1


def turn(printer: Callable[..., printers.Printed], page: Path) -> float:
    seconds, pdfs = printer([documents.stamped(page) for _ in range(3)])
    for bars in map(bar_values, pdfs):
        is_right = len(bars) == len(VALUES) and all(
            abs(bar - value) <= 1 for bar, value in zip(bars, VALUES, strict=True)
        )
        require(is_right, f"the chart shows {bars}")
    return seconds


def measure(stage: Stage) -> Iterator[Finding]:
    folder = stage.folder()
    shutil.copy(samples.LIBRARIES / "chart.umd.js", folder)
    page = Path(shutil.copy(samples.OWN / "prints/chart-animation/index.html", folder))
    with stage.server() as server, printers.playwright_browser(stage) as browser:
        tympan = partial(printers.with_tympan, server.user())
        playwright = partial(printers.with_playwright, stage, browser, wait=WAIT_SECONDS)
        turns = [partial(turn, printer, page) for printer in (tympan, playwright)]
        interleave(1, turns)
        ours, theirs = interleave(stage.rounds(5), turns)
    yield versus("an animated chart, Playwright waiting 1 s", ours, "Playwright", theirs, 1)
