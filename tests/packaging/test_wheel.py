"""The wheel and the git URL, on the system's Python."""

import os
import zipfile

import pytest

from tests.packaging.installations import build_wheel, check_everything, run
from tests.pdfs import text_of
from tests.servers import ROOT, refusal
from tests.supervisor.browser.support import GREEDY
from tests.supervisor.support import living
from tympan.board import __version__

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def check_server(server, ada):
    check_everything(server, ada)
    greedy = ada.export(GREEDY, wait_for="never")
    assert refusal(greedy) == (422, "pdf_render_failed")
    assert greedy.json()["reason"] == "memory"
    assert text_of(ada.export("next").content) == "next"
    processes = server.descendants()
    assert server.stop() == 0
    assert not living(processes)


def test_the_wheel_holds_only_its_own_name_with_its_licence_and_types(tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path)) as wheel:
        names = set(wheel.namelist())
    info = f"tympan-{__version__}.dist-info"
    assert {name.partition("/")[0] for name in names} == {"tympan", info}
    assert {f"{info}/licenses/LICENSE", "tympan/board/py.typed"} <= names
    assert not [name for name in names if name.endswith(".pyc")]


def test_the_wheel_works_with_the_pinned_libraries_and_the_full_browser(home, tmp_path):
    home.install_with_pip(
        ["--no-deps", "--require-hashes", "-r", "requirements/run.txt"],
        ["--no-deps", build_wheel(tmp_path)],
    )
    home.path += os.pathsep + os.defpath  # Debian starts this browser from a long script.
    with home.serving(chromium="chromium", export_memory_mb=900) as (server, ada):
        check_server(server, ada)


def test_a_git_url_brings_the_libraries_that_it_needs(home, tmp_path):
    # A repository of the files as they are now, committed or not.
    run("git", "init", "--quiet", tmp_path)
    git = ["git", f"--git-dir={tmp_path / '.git'}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All")

    home.install_with_pip([f"git+{tmp_path.as_uri()}"])
    home.add_browser()
    assert run(*home.tympan, "--version") == f"tympan, version {__version__}"
    with home.serving(export_memory_mb=900) as (server, ada):
        check_server(server, ada)
