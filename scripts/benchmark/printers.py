"""The contestants that print. Each takes documents, and gives the mean seconds of one."""

import base64
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tests.servers import Client
from tympan.supervisor.browser.launch import command_line
from tympan.supervisor.browser.messages import BrowserSettings

from .documents import Document, serial
from .findings import require
from .stage import Stage, back_to_back
from .wire import PATIENCE, Connection, export_request

SANDBOX = os.geteuid() != 0  # As in Tympan: Chromium has none as root.
# Tympan's defaults.
PDF_OPTIONS = {
    "format": "A4",
    "margin": dict.fromkeys(("top", "right", "bottom", "left"), "0.4in"),
    "prefer_css_page_size": True,
    "print_background": True,
    "tagged": False,
}

Printed = tuple[float, list[bytes]]


def checked(documents: Sequence[Document], printed: Printed) -> Printed:
    for document, pdf in zip(documents, printed[1], strict=True):
        document.check(pdf)
    return printed


def with_tympan(user: Client, documents: Sequence[Document]) -> Printed:
    requests = [export_request(user, document) for document in documents]
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, requests)
    return checked(documents, (seconds, [reply.body for reply in replies]))


@contextmanager
def playwright_browser(stage: Stage) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=stage.browser, chromium_sandbox=SANDBOX)


def pdf_of(page: Page, source: str | Path, wait: float = 0) -> bytes:
    if isinstance(source, Path):
        page.goto(source.as_uri())
    else:
        page.set_content(source)
    if wait:
        page.wait_for_timeout(wait * 1000)
    return page.pdf(**PDF_OPTIONS)


def with_playwright(
    stage: Stage, browser: Browser, documents: Sequence[Document], wait: float = 0
) -> Printed:
    def print_one(source: str | Path) -> bytes:
        with browser.new_context() as context:
            return pdf_of(context.new_page(), source, wait)

    # Assets come from disk, which is Playwright's quickest way to them.
    sources = on_disk(stage, documents) if documents[0].assets else texts(documents)
    return checked(documents, back_to_back(print_one, sources))


def texts(documents: Sequence[Document]) -> list[str]:
    return [document.html.decode() for document in documents]


def on_disk(stage: Stage, documents: Sequence[Document]) -> list[Path]:
    folder = stage.folder()
    if assets := documents[0].assets:
        shutil.copytree(assets, folder, dirs_exist_ok=True)
        folder.chmod(0o700)  # The copy of a read-only folder is read-only.
    paths = [folder / f"{serial()}.html" for _ in documents]
    for path, document in zip(paths, documents, strict=True):
        path.write_bytes(document.html)
    return paths


def with_command(stage: Stage, executable: str, documents: Sequence[Document]) -> Printed:
    flags = ["--headless", "--disable-gpu", "--no-pdf-header-footer", "--disable-pdf-tagging"]
    flags += [] if SANDBOX else ["--no-sandbox"]

    def print_one(page: Path) -> bytes:
        pdf = page.with_suffix(".pdf")
        command = [executable, *flags, f"--print-to-pdf={pdf}", page.as_uri()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        home = {"CHROME_CONFIG_HOME": str(stage.scratch)}
        subprocess.run(command, env=os.environ | home, timeout=PATIENCE, check=True, **quiet)
        return pdf.read_bytes()

    return checked(documents, back_to_back(print_one, on_disk(stage, documents)))


@contextmanager
def hot_tab(stage: Stage) -> Iterator[Callable[[Sequence[Document]], Printed]]:
    """The floor: Tympan's own browser flags, a bare DevTools pipe, one tab, nothing reset."""
    settings = BrowserSettings(stage.browser, SANDBOX, memory_mb=1024, recycle_after=200)
    command = command_line(settings, stage.folder())
    on_pipe = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command]
    with subprocess.Popen(on_pipe, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        answers, session = _messages(process), {}

        def call(method: str, **params: object) -> dict:
            message = {"id": serial(), "method": method, "params": params, **session}
            process.stdin.write(json.dumps(message).encode() + b"\0")
            process.stdin.flush()
            answer = next(each for each in answers if each.get("id") == message["id"])
            require("result" in answer, f"{method}: {answer}")
            return answer["result"]

        def print_one(html: str) -> bytes:
            call("Page.setDocumentContent", frameId=tab, html=html)
            options = {"preferCSSPageSize": True, "printBackground": True}
            pdf = call("Page.printToPDF", generateTaggedPDF=False, **options)
            return base64.b64decode(pdf["data"])

        try:
            tab = call("Target.createTarget", url="about:blank")["targetId"]
            session |= call("Target.attachToTarget", targetId=tab, flatten=True)
            yield lambda documents: checked(documents, back_to_back(print_one, texts(documents)))
        finally:
            process.terminate()


def _messages(process: subprocess.Popen) -> Iterator[dict]:
    rest = b""
    while data := process.stdout.read1(1 << 17):
        *whole, rest = (rest + data).split(b"\0")
        yield from map(json.loads, whole)
