"""The 60-row invoice beside `--print-to-pdf`, which starts a browser for each job."""

import shutil
from collections.abc import Iterator
from functools import partial

from . import printers
from .findings import CannotMeasure, Finding, versus
from .invoice import NAME, turn
from .stage import Stage, interleave

TIMES_FASTER = {"chromium": 20, "chromium-headless-shell": 5}


def measure(stage: Stage) -> Iterator[Finding]:
    if missing := [command for command in TIMES_FASTER if not shutil.which(command)]:
        raise CannotMeasure(f"{missing[0]} is not on PATH")
    with stage.server() as server:
        tympan = partial(turn, partial(printers.with_tympan, server.user()), stage.scaled(8))
        peers = [
            partial(turn, partial(printers.with_command, stage, command), 1)
            for command in TIMES_FASTER
        ]
        tympan()
        ours, *theirs = interleave(stage.rounds(5), [tympan, *peers])
    for (command, times), seconds in zip(TIMES_FASTER.items(), theirs, strict=True):
        yield versus(NAME, ours, f"`{command} --print-to-pdf`", seconds, 1 / times)
