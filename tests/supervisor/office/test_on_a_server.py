"""LibreOffice beside a real server: when it is loaded, where a file goes, and how it all ends."""

import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.offices import docx, flat_odf, needs_libreoffice
from tests.pdfs import text_of
from tests.servers import ASYNC, ROOT, tympan, until
from tests.supervisor.support import living
from tympan.supervisor.office import installation
from tympan.supervisor.office.messages import FAMILY

slow = pytest.mark.slow


def with_libreoffice(server):
    found = []
    for process in server.descendants():
        with suppress(psutil.Error):
            found += [process] if FAMILY in process.cmdline() else []
    return found


def holding(mark, *folders):
    found = []
    for path in (path for folder in folders for path in folder.rglob("*")):
        with suppress(OSError):
            found += [path] if mark in path.name or mark.encode() in path.read_bytes() else []
    return found


@slow
@needs_libreoffice
def test_a_file_is_only_in_memory_and_kill_9_leaves_nothing(serve):
    server, mark = serve(), secrets.token_hex(8)
    ada = server.user()
    assert with_libreoffice(server) == []
    assert text_of(ada.post("/api/exports", files={"files": ("a.docx", docx("a"))}).content) == "a"

    long = flat_odf(f"<text:p>{mark} takes a while to lay out.</text:p>" * 200_000)
    ada.post("/api/exports", files={"files": (f"{mark}.fodt", long)}, headers=ASYNC)

    def at_work():
        children = (it for it in with_libreoffice(server) if not it.children())
        return next((it for it in children if it.cpu_times().user > 0.7), None)

    child = until(at_work)
    processes = with_libreoffice(server)
    [(nonce,)] = server.sql("SELECT tree FROM jobs WHERE state = 'running'")
    scratch = Path(f"/dev/shm/tympan-{nonce}")
    assert (scratch.is_dir(), child in processes) == (True, True)
    assert not [it for it in server.descendants() if mark in " ".join(it.cmdline())]
    assert holding(mark, server.data.parent) == []

    server.kill()
    until(lambda: not living(processes))
    assert not scratch.exists()
    assert holding(mark, server.data.parent) == []


@slow
@needs_libreoffice
@pytest.mark.parametrize("killed", ["the server", "the fork server"])
def test_nothing_stays_of_a_start_that_is_cut_short(killed):
    script = (
        "import os, time; from tympan.supervisor.office import standby\n"
        "with standby._in_memory_folder(): print(os.getcwd(), flush=True); time.sleep(30)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as starting:
        folder = Path(starting.stdout.readline().strip())
        assert folder.parent == Path("/dev/shm")
        if killed == "the server":
            starting.stdin.close()
        else:
            starting.kill()
        assert starting.wait(20) == -signal.SIGKILL
    until(lambda: not folder.exists())


@slow
@needs_libreoffice
def test_the_doctor_converts_for_real_and_fails_for_a_wrong_setting(tmp_path):
    examined = tympan("doctor", "--data-dir", tmp_path / "data")
    assert re.search(r"^ok +office +LibreOffice converted", examined.stdout, re.M), examined.stdout
    (tmp_path / "soffice").touch(0o755)
    (tmp_path / "libmergedlo.so").write_text("not a library")
    broken = tympan("doctor", "--data-dir", tmp_path / "d", "--libreoffice", tmp_path / "soffice")
    assert broken.returncode == 1
    assert re.search(r"^FAIL +office +.*could not be started", broken.stdout, re.M), broken.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="office files need Linux")
def test_it_is_found_through_a_link_and_a_wrapper_is_refused(tmp_path):
    (program := tmp_path / "program").mkdir()
    (program / "soffice").touch(0o755)
    (link := tmp_path / "soffice").symlink_to(program / "soffice")
    with pytest.raises(installation.NotInstalled, match="Snap"):
        installation.find(str(link))
    (program / "libmergedlo.so").touch()
    assert installation.find(str(link)).program == program
    with pytest.raises(installation.NotInstalled, match="scripts/install-extra office"):
        installation.find(str(tmp_path / "none"))


@pytest.mark.parametrize(
    ("arguments", "installs"),
    [
        ("export a.DOCX", True),
        ("export a.html -o a.docx.pdf", False),
        ("export a.DOCX --server=http://a.invalid", False),
        ("compare a.pdf a.DOCX", False),
    ],
)
def test_run_installs_it_for_an_office_file(tmp_path, arguments, installs):
    (scripts := tmp_path / "scripts").mkdir()
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("run", "install-extra", "setup.sh"):
        shutil.copy(ROOT / "scripts" / name, scripts)
    with (scripts / "setup.sh").open("a") as setup:
        setup.write("ensure_python() { :; }; ensure_browser() { :; }; has_ocr() { :; }\n")
        setup.write("has_office() { false; }; ensure_office() { echo installed; }\n")
    for name, line in ("python", f'exec {sys.executable} "$@"'), ("tympan", "echo ran"):
        (programs / name).write_text(f"#!/bin/sh\n{line}\n")
        (programs / name).chmod(0o755)
    for name in ("bash", "dirname"):
        (programs / name).symlink_to(shutil.which(name))
    (tmp_path / "a.DOCX").touch()
    command = [scripts / "run", *arguments.split()]
    said = subprocess.check_output(command, cwd=tmp_path, env={"PATH": str(programs)}, text=True)
    assert said.split() == ["installed"] * installs + ["ran"]
