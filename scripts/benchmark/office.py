"""A small Word file beside `soffice --convert-to pdf`, which starts LibreOffice for each file."""

import secrets
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

from tests.offices import docx
from tests.pdfs import text_of

from .findings import Finding, require, versus
from .stage import Stage, back_to_back, interleave
from .wire import Connection, request

NAME = "a Word file of two pages"
PARAGRAPH = "The quarter closed with orders ahead of plan, and with stock at its lowest. " * 20
PATIENCE = 120


def turn(convert: Callable[[bytes], bytes], jobs: int) -> float:
    """Each file has a mark of its own, which its PDF must show."""
    marks = [secrets.token_hex(4) for _ in range(1 + jobs)]
    seconds, pdfs = back_to_back(convert, [docx(PARAGRAPH, f"{it} {PARAGRAPH}") for it in marks])
    for mark, pdf in zip(marks, pdfs, strict=True):
        require(pdf.startswith(b"%PDF") and mark in text_of(pdf), f"not its PDF: {pdf[:200]!r}")
    return seconds


def measure(stage: Stage) -> Iterator[Finding]:
    if not (soffice := shutil.which("soffice")):
        print("office is skipped, as it needs an extra. Run: scripts/install-extra office")
        return
    folder = stage.folder()

    def with_command(content: bytes) -> bytes:
        (folder / "report.docx").write_bytes(content)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [soffice, profile, "--headless", "--convert-to", "pdf", "report.docx"]
        subprocess.run(command, cwd=folder, capture_output=True, timeout=PATIENCE, check=True)
        return (folder / "report.pdf").read_bytes()

    def with_tympan(content: bytes) -> bytes:
        asked = request(user, "POST", "/api/exports", files={"files": ("report.docx", content)})
        with Connection(server.port) as connection:
            return connection.ask(asked).body

    with stage.server() as server:
        user = server.user()
        # The untimed first file of a turn makes the command's profile, and loads ours.
        turns = [partial(turn, with_tympan, stage.scaled(8)), partial(turn, with_command, 2)]
        ours, theirs = interleave(stage.rounds(5), turns)
    yield versus(NAME, ours, "`soffice --convert-to pdf`", theirs, 1 / 2)
