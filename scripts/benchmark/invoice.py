"""A 60-row invoice for one owner, back to back, beside Playwright and the floor."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median

from . import documents, printers
from .findings import Finding, spread, versus
from .stage import Stage, interleave

NAME = "60-row invoice, back to back"


def turn(printer: Callable[[Sequence[documents.Document]], printers.Printed], jobs: int) -> float:
    return printer([documents.invoice() for _ in range(1 + jobs)])[0]


def measure(stage: Stage) -> Iterator[Finding]:
    with (
        stage.server() as server,
        printers.playwright_browser(stage) as browser,
        printers.hot_tab(stage) as floor,
    ):
        tympan = partial(printers.with_tympan, server.user())
        playwright = partial(printers.with_playwright, stage, browser)
        turns = [partial(turn, printer, stage.scaled(8)) for printer in (tympan, playwright, floor)]
        interleave(1, turns)
        ours, theirs, least = interleave(stage.rounds(9), turns)
    yield versus(NAME, ours, "Playwright", theirs, 0.6)
    own = [job - bare for job, bare in zip(ours, least, strict=True)]
    beside = f"the floor: {spread(least)}"
    yield Finding("Tympan's own share of that job", spread(own), beside, median(own) / median(ours))
