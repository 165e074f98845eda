"""How the extra is kept apart, installed and checked."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.servers import ROOT, tympan
from tympan.supervisor.recognition import messages

HEAVY = {"cv2", "numpy", "onnxruntime", "rapidocr"}


def pins(name):
    return dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements" / name).read_text(), re.M))


def test_the_core_has_none_of_the_extra_and_agrees_with_its_pins():
    extra, core = pins("ocr.txt"), pins("run.txt") | pins("test.txt") | pins("binary.txt")
    large = {"numpy", "onnxruntime", "opencv-python-headless", "rapidocr"}
    assert large <= extra.keys() - core.keys()
    assert "opencv-python" not in extra  # It needs libGL, which a server does not have.
    assert {name: core[name] for name in extra if name in core}.items() <= extra.items()


def test_neither_the_server_nor_a_comparison_loads_the_libraries():
    modules = f"{messages.__name__}, tympan.supervisor.parser.auto.scan"
    command = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    loaded = subprocess.check_output(command, text=True).split()
    assert messages.__name__ in loaded
    assert HEAVY.isdisjoint(loaded)


def test_the_binary_never_has_it(monkeypatch):
    monkeypatch.setattr(messages, "find_spec", lambda name: True)
    assert messages.is_installed()
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert not messages.is_installed()


@pytest.fixture
def run_script(tmp_path):
    """Runs scripts/run in a copy whose pip only takes notes. Gives how often it got the extra."""
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    (tmp_path / "scripts").mkdir()
    for name in ("run", "install-extra", "setup.sh"):
        shutil.copy(ROOT / "scripts" / name, tmp_path / "scripts")
    with (tmp_path / "scripts/setup.sh").open("a") as setup:
        setup.write("ensure_python() { :; }\nensure_browser() { :; }\n")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    pip = f'[ "$2" = pip ] || exec {sys.executable} "$@"; echo "$@" | tee -a pip.log; exit $STATUS'
    for name, script in ("python", pip), ("tympan", 'echo "$1"'):
        (tmp_path / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / ".venv/bin" / name).chmod(0o755)
    for value in ("on", "off"):
        (tmp_path / f"{value}.toml").write_text(f'port = 1\nocr = "{value}"')
    (tmp_path / "pip.log").touch()

    def run(arguments, **variables):
        environment = {"PATH": os.environ["PATH"], "STATUS": "0", **variables}
        command = [tmp_path / "scripts/run", "serve", *arguments.split()]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"serve\n"
        return (tmp_path / "pip.log").read_text().count("ocr.txt")

    return run


@pytest.mark.parametrize(
    ("arguments", "variables", "installs"),
    [
        ("", {}, 0),
        ("--ocr on", {}, 1),
        ("--ocr=on --port 1", {}, 1),
        ("", {"TYMPAN_OCR": "on"}, 1),
        ("--config on.toml", {}, 1),
        ("", {"TYMPAN_CONFIG": "on.toml"}, 1),
        ("--config=off.toml", {"TYMPAN_CONFIG": "on.toml"}, 0),
        ("--config on.toml", {"TYMPAN_OCR": "off"}, 0),
        ("--ocr off", {"TYMPAN_OCR": "on"}, 0),
        ("--config missing.toml", {}, 0),
    ],
)
def test_run_installs_it_the_first_time_that_ocr_is_on(run_script, arguments, variables, installs):
    assert [run_script(arguments, **variables) for _ in range(2)] == [installs, installs]


def test_run_goes_on_after_a_failed_install_and_tries_again(run_script):
    assert [run_script("--ocr on", STATUS="1") for _ in range(2)] == [1, 2]


@pytest.mark.slow
def test_the_doctor_tries_it_only_when_it_is_on(tmp_path):
    for value, verdicts in ("on", ["ok"]), ("off", []):
        result = tympan("doctor", "--data-dir", tmp_path / "data", "--ocr", value)
        assert re.findall(r"^(\w+) +ocr ", result.stdout, re.M) == verdicts
