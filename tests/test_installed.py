"""The wheel as an operator runs it: on the system's Python, as an ordinary user, sandbox on."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests.pdfs import text_of
from tests.servers import ENVIRONMENT, ROOT, Client, Server, refusal
from tests.supervisor.browser.support import GREEDY
from tests.supervisor.support import living

SYSTEM_PYTHON = "/usr/bin/python3"
USER = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(600),
    pytest.mark.skipif(sys.platform != "linux", reason="it looks at Linux's namespaces"),
]


def run(*command):
    done = subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def hand_over(folder):
    """Give the user a folder of our own making, but nothing that a link in it leads to."""
    for path in (folder, *folder.rglob("*")):
        os.lchown(path, USER.pw_uid, USER.pw_gid)


@pytest.fixture(scope="module")
def home():
    # Pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="tympan-home-", dir="/tmp") as name:
        home = Path(name)
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home)
        run(SYSTEM_PYTHON, "-m", "venv", "--without-pip", home / "venv")
        pip = [sys.executable, "-m", "pip", "--python", home / "venv/bin/python"]
        install = [*pip, "install", "--no-deps", "--no-compile"]
        run(*install, "--require-hashes", "-r", "requirements/run.txt")
        run(*install, *home.glob("*.whl"))
        yield home


def command_in(home):
    ids = [f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
    become = [] if os.geteuid() else ["setpriv", *ids]
    return [*become, "env", "-C", home, f"HOME={home}", home / "venv/bin/tympan"]


def status_of(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return {name: value.split() for name, _, value in (line.partition(":") for line in lines)}


def renderers(server):
    for process in server.descendants():
        with suppress(psutil.Error, OSError):
            if "--type=renderer" in " ".join(process.cmdline()):
                yield status_of(process)


@pytest.mark.parametrize("browser", ["chromium-headless-shell", "chromium"])
def test_an_ordinary_user_exports_with_every_layer_on(home, browser):
    assert shutil.which(browser)
    tympan = command_in(home)
    with closing(Server(home / browser, chromium=browser, export_memory_mb=900)) as server:
        hand_over(home)
        run(*tympan, "user", "add", "ada", "--data-dir", server.data)
        token = run(*tympan, "token", "create", "ada", "--data-dir", server.data)
        server.start(tympan)
        with Client(server, token) as ada:
            layers = ada.get("/api/status").json()["confinement"]
            assert {name: it["reason"] for name, it in layers.items() if not it["active"]} == {}
            assert {"browser_sandbox", "browser_network_namespace"} <= layers.keys()
            assert text_of(ada.export("<p>Blåbær").content) == "Blåbær"

            ours = status_of(server.process)
            found = list(renderers(server))
            assert {renderer["Uid"][0] for renderer in found} == {str(USER.pw_uid)}
            assert all(len(renderer["NSpid"]) > len(ours["NSpid"]) for renderer in found)
            assert any(renderer["Seccomp"] == ["2"] for renderer in found)

            greedy = ada.export(GREEDY, wait_for="never")
            assert refusal(greedy) == (422, "pdf_render_failed")
            assert greedy.json()["reason"] == "memory"
            assert text_of(ada.export("next").content) == "next"
            assert ada.compare().json()["verdict"] == "match"
        processes = server.descendants()
        assert server.stop() == 0
        assert not living(processes)
