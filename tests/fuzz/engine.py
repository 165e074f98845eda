"""Runs seeded cases of a target, and notes those that raise or cost too much.

A target is an async context manager that gives a function from a `Random` to a `Case`.
"""

import random
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tympan.board.basics import MIB

HANG_SECONDS = 20
# What a case may cost: a fixed allowance, and a share for each byte of its input.
SECONDS, SECONDS_A_BYTE = 1, 20 / MIB
MEMORY, MEMORY_A_BYTE = 100 * MIB, 500


@dataclass(frozen=True)
class Case:
    """`check` names the outcome, such as a refusal's reason, and raises if it is unsound."""

    data: bytes
    check: Callable[[], Awaitable[str]]


@dataclass
class Report:
    outcomes: Counter = field(default_factory=Counter)
    findings: dict = field(default_factory=dict)  # The first case's number, for each fault.


class Hang(BaseException):
    """Not an `Exception`, which the code under test might turn into a refusal."""


def case_of(make, seed, number):
    return make(random.Random(f"{seed}/{number}"))


async def fuzz(target, seed, numbers, *, timed=True):
    report = Report()
    async with target() as make:
        for number in numbers:
            case = case_of(make, seed, number)
            started, peak = time.process_time(), _peak_memory()
            try:
                with _interrupting(f"case {number} of seed {seed}"):
                    outcome = await case.check()
                if timed and time.process_time() - started > _seconds_for(case):
                    report.findings.setdefault(f"too slow for its size: {outcome}", number)
                if _peak_memory() - peak > MEMORY + MEMORY_A_BYTE * len(case.data):
                    report.findings.setdefault(f"too much memory for its size: {outcome}", number)
            except (Exception, Hang) as error:
                outcome = "fault"
                report.findings.setdefault(_describe(error), number)
            report.outcomes[outcome] += 1
    return report


def _seconds_for(case):
    return SECONDS + SECONDS_A_BYTE * len(case.data)


def _peak_memory():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _describe(error):
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {places}"


@contextmanager
def _interrupting(name):
    """Counts CPU time, so that a busy machine is not taken for a hang."""

    def interrupt(number, frame):
        raise Hang(name)

    before = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
