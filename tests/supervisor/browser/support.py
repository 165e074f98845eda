"""A running slot for tests, and ways to look at what it prints."""

import io
import os
import shutil
import subprocess
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import psutil
import pypdfium2
import pytest
import trio
from PIL import Image

from tests import samples
from tests.supervisor.support import Registry, descendants
from tympan.supervisor.browser.messages import BrowserSettings, Document, PrintOptions
from tympan.supervisor.browser.probe import find_chromium
from tympan.supervisor.browser.slot import BrowserSlot
from tympan.supervisor.witness import WitnessFolder

FONT = samples.FONT.read_bytes()
# It stops at 1.6 GB, to spare the machine if the cap should fail.
GREEDY = """<script>const held = [];
    setInterval(() => held.length < 80 && held.push(new Uint8Array(2e7).fill(1)), 10)</script>"""
RED = (220, 20, 20)

both_browsers = pytest.mark.parametrize(
    "browser", [None, pytest.param("chromium", marks=pytest.mark.slow)], ids=["default", "full"]
)


def namespaces_allowed():
    trial = ["unshare", "--net", *(["--map-current-user"] if os.geteuid() else []), "true"]
    return bool(shutil.which("unshare")) and not subprocess.run(trial, check=False).returncode


async def _ignore(record):
    await trio.lowlevel.checkpoint()


class Rig:
    def __init__(self, slot, registry):
        self.slot = slot
        self.registry = registry

    async def print(
        self, html, files=(), *, owner="ada", on_tree=None, seconds=60, fetch=None, **options
    ):
        """Print with a deadline that only the warden enforces."""
        page = html.encode() if isinstance(html, str) else html
        return await self.slot.print(
            html if isinstance(html, Document) else Document({"index.html": page, **dict(files)}),
            PrintOptions(**options),
            owner=owner,
            deadline=trio.current_time() + seconds,
            on_tree=on_tree or _ignore,
            fetch=fetch,
        )

    async def text(self, *args, **kwargs):
        return " ".join(pages(await self.print(*args, **kwargs)))

    def processes(self):
        return descendants(self.slot.tree.warden.pid)

    def renderers(self):
        found = set()
        for process in self.processes():
            with suppress(psutil.Error):
                if "--type=renderer" in " ".join(process.cmdline()):
                    found.add(process)
        return found


@asynccontextmanager
async def running(folder, browser=None, *, registry=None, **settings):
    executable = str(browser) if isinstance(browser, Path) else find_chromium(browser)
    assert executable, f"{browser or 'a browser'} is not installed"
    settings = {"sandbox": os.geteuid() != 0, "memory_mb": 2048, "recycle_after": 200, **settings}
    registry = registry or Registry()
    with closing(WitnessFolder(folder / "witnesses")) as witnesses:
        slot = BrowserSlot("slot-1", BrowserSettings(executable, **settings), witnesses, registry)
        async with trio.open_nursery() as nursery:
            await nursery.start(slot.run)
            yield Rig(slot, registry)
            nursery.cancel_scope.cancel()


def pages(printed):
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def inches(printed):
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        return pytest.approx([points / 72 for points in pdf[0].get_size()], abs=0.03)


def box_of(printed, word):
    """Left, bottom, right and top of a word's first letter on the first page, in points."""
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        text = pdf[0].get_textpage()
        return text.get_charbox(text.search(word).get_next()[0])


def shows_red(printed, page=0):
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        picture = pdf[page % len(pdf)].render(scale=0.5).to_pil().convert("RGB")
    return RED in {colour for _, colour in picture.getcolors(2**24)}


def red_png():
    file = io.BytesIO()
    Image.new("RGB", (60, 60), RED).save(file, "PNG")
    return file.getvalue()


def problems(printed):
    return {(warning.code, warning.url) for warning in printed.warnings}
