"""A short stretch of what `scripts/fuzz` does, and proof that it notices a fault."""

from contextlib import asynccontextmanager

import pytest

from tests.fuzz import engine
from tests.fuzz.engine import Case, fuzz
from tests.fuzz.targets import TARGETS

CASES = {"orders": 400, "pdfs": 600, "rpc": 600, "uploads": 1500, "forms": 200, "invoices": 40}


@pytest.mark.parametrize("name", TARGETS)
async def test_mutated_input_is_refused_or_read_soundly(name):
    report = await fuzz(TARGETS[name], 0, range(CASES[name]), timed=False)
    assert report.findings == {}
    assert 0 < report.outcomes["accepted"] < CASES[name]


async def crash():
    raise KeyError


async def spin():
    while True:
        pass


@pytest.mark.parametrize(("check", "fault"), [(crash, "KeyError"), (spin, "Hang")])
async def test_a_crash_or_a_hang_is_a_finding(check, fault, monkeypatch):
    @asynccontextmanager
    async def target():
        yield lambda rng: Case(b"", check)

    monkeypatch.setattr(engine, "HANG_SECONDS", 0.2)
    report = await fuzz(target, 0, [7])
    assert [(name.split()[0], number) for name, number in report.findings.items()] == [(fault, 7)]
