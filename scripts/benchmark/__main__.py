"""Time Tympan over HTTP beside its peers: every measure, or those named.

A missed target is reported. The exit status is 1 only if an output is wrong or something is
missing. docs/performance.md has the method.
"""

import argparse
import importlib
import resource
import shutil
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from tests.samples import SHARED
from tests.servers import ROOT

from . import report
from .findings import CannotMeasure, Finding, Passage, WrongOutput
from .stage import Stage

MEASURES = (
    "invoice",
    "owners",
    "commands",
    "pages",
    "animation",
    "url",
    "screenshot",
    "office",
    "archive",
    "mail_merge",
    "compare",
    "scans",
    "month",
    "refusals",
    "costs",
    "sockets",
    "startup",
    "ledger",
    "slots",
    "database",
)


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name.replace("-", "_"), value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    add("--quick", action="store_true", help="one small round of each: a trial, not a figure")
    add("--write", action="store_true", help="put the figures into the docs and the README")
    add("--pages", type=Path, default=SHARED / "pages", help="a folder of HTML documents")
    add("--invoices", type=Path, default=SHARED / "invoices", help="as for score-invoices")
    add("--chromium", default="chromium-headless-shell", help="for Tympan and Playwright")
    add(
        "--set",
        type=setting,
        action="append",
        default=[],
        metavar="SETTING=VALUE",
        help="for every server",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.measures if name not in MEASURES]:
        parser.error(f"no measure {unknown[0]}: choose from {', '.join(MEASURES)}")
    if arguments.write and (arguments.measures or arguments.quick or arguments.set):
        parser.error("--write takes a whole run with default settings")
    if not shutil.which(arguments.chromium):
        parser.error(f"no browser {arguments.chromium}: name one with --chromium")
    return arguments


def run(name: str, stage: Stage) -> list[Finding | Passage]:
    start = time.monotonic()
    findings = list(importlib.import_module(f".{name}", __package__).measure(stage))
    print(f"{name} ({time.monotonic() - start:.0f} s)")
    for finding in findings:
        if isinstance(finding, Passage):
            print(textwrap.indent(finding.text, "  "), flush=True)
            continue
        title, ours, beside, figure, limit, verdict = finding.cells()
        outcome = f"{figure}, target {limit}: {verdict.strip('*')}" if limit else figure
        print(f"  {title}:", " | ".join(filter(None, (ours, beside, outcome))), flush=True)
    return findings


def main() -> int:
    arguments = parse_arguments()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(max(soft, 1024), hard), hard))
    findings, failed = [], False
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as scratch:
        browser, folders = shutil.which(arguments.chromium), (arguments.pages, arguments.invoices)
        stage = Stage(Path(scratch), browser, *folders, arguments.quick, dict(arguments.set))
        for name in arguments.measures or MEASURES:
            try:
                findings += run(name, stage)
            except (CannotMeasure, WrongOutput) as fault:
                print(f"{name} was not measured: {fault}", file=sys.stderr)
                failed = True
    if arguments.write and not failed:
        report.write(ROOT, findings, browser)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
