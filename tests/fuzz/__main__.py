"""Fuzz Tympan's own parsers on seeded inputs. Exits with 1 if there is a finding."""

import argparse
import itertools
import sys
import time

import trio

from tests.fuzz.engine import case_of, fuzz
from tests.fuzz.targets import TARGETS


def numbers_for(seconds):
    end = time.monotonic() + seconds
    return itertools.takewhile(lambda _: time.monotonic() < end, itertools.count())


async def replay(target, seed, number):
    async with target() as make:
        case = case_of(make, seed, number)
        print(f"{len(case.data):,} bytes: {case.data[:2000]!r}", flush=True)
        print(await case.check())


async def run(name, seed, seconds):
    started = time.process_time()
    report = await fuzz(TARGETS[name], seed, numbers_for(seconds))
    spent = time.process_time() - started
    print(f"{name}: {report.outcomes.total():,} cases in {spent:.0f} s of CPU")
    print("  " + ", ".join(f"{kind} {count:,}" for kind, count in report.outcomes.most_common()))
    for fault, number in report.findings.items():
        print(f"  {fault}\n    scripts/fuzz {name} --seed {seed} --case {number}")
    sys.stdout.flush()
    return len(report.findings)


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("target", nargs="?", choices=TARGETS, help="default: each in turn")
    parser.add_argument("--seconds", type=float, default=60, help="for each target; default: 60")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="show this one case, and its traceback")
    options = parser.parse_args()
    if options.case is None:
        names = [options.target] if options.target else TARGETS
        findings = sum(trio.run(run, name, options.seed, options.seconds) for name in names)
        sys.exit(1 if findings else 0)
    if not options.target:
        parser.error("--case needs a target")
    trio.run(replay, TARGETS[options.target], options.seed, options.case)


main()
