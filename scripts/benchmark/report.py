"""Puts a whole run's figures between the markers in the manual and the README."""

import platform
import re
import subprocess
import textwrap
from importlib.metadata import version
from pathlib import Path

import psutil

from . import chart, invoice
from .findings import Finding, Passage, table

MARKED = re.compile(r"(?<=<!-- scripts/bench -->\n).*?(?=<!-- end -->)", re.DOTALL)


def listed(head: tuple[str, ...], findings: list[Finding]) -> str:
    return table(head, (each.cells()[: len(head)] for each in findings))


def machine(browser: str) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    chromium = subprocess.run([browser, "--version"], capture_output=True, text=True, timeout=30)
    tools = ", ".join(f"{name} {version(name)}" for name in ("Tympan", "Playwright", "pdfplumber"))
    return (
        f"Measured on {psutil.cpu_count()} cores ({model[1] if model else platform.machine()}) "
        f"with {psutil.virtual_memory().total / 2**30:.0f} GiB under {platform.system()}, with "
        f"Python {platform.python_version()}, {tools}, and `{Path(browser).name}` "
        f"{re.search(r'[0-9.]{5,}', chromium.stdout)[0]}."
    )


def tally(findings: list[Finding]) -> str:
    targets = sum(each.limit is not None for each in findings)
    missed = sum(each.missed for each in findings)
    return (
        f"Missed: {missed} of {targets} targets." if missed else f"All {targets} targets are met."
    )


def section(findings: list[Finding], browser: str) -> str:
    targets = [each for each in findings if each.limit is not None]
    others = [each for each in findings if each.limit is None]
    parts = [
        textwrap.fill(f"{tally(findings)} {machine(browser)}", 100, break_on_hyphens=False),
        f"![{chart.TITLE}](performance.svg)",
        listed(("measure", "Tympan", "beside", "figure", "at most", "target"), targets),
        listed(("with no target", "Tympan", "beside", "ratio"), others),
    ]
    return "\n\n".join(parts)


def headline(findings: list[Finding]) -> str:
    shares = {each.peer: each.figure for each in findings if each.name == invoice.NAME}
    comparing = next(each.figure for each in findings if each.peer == "pdfplumber")
    command = "`chromium --print-to-pdf`"
    return textwrap.fill(
        f"Over HTTP on {psutil.cpu_count()} cores, a 60-row invoice takes "
        f"{shares['Playwright']:.2f} of the time of in-process Playwright, and is "
        f"{1 / shares[command]:.0f} times as fast as {command}. A whole comparison takes "
        f"{comparing:.2f} of the time of pdfplumber's table extraction alone. {tally(findings)}",
        100,
        break_on_hyphens=False,
    )


def write(root: Path, results: list[Finding | Passage], browser: str) -> None:
    findings = [each for each in results if isinstance(each, Finding)]
    (root / "docs/performance.svg").write_text(chart.draw(findings))
    parts = {"docs/performance.md": section(findings, browser), "README.md": headline(findings)}
    parts |= {each.page: each.text for each in results if isinstance(each, Passage)}
    for name, text in parts.items():
        before, after = MARKED.split((root / name).read_text())
        (root / name).write_text(f"{before}\n{text}\n\n{after}")
