import subprocess
import sys

import pytest

from tests.servers import ROOT

# A child can open no file, so a module that is first imported on the way would abort it. The tests
# beside this one take every way, but in a process that can import.
WATCHING = """
import builtins, sys
from tympan.supervisor.month import tasks
tasks.warm_up()
loaded, real_import = set(sys.modules), builtins.__import__

def watch(task):
    def refusing(name, globals=None, locals=None, fromlist=(), level=0):
        assert level or name in loaded, f"{name} is imported by a task"
        return real_import(name, globals, locals, fromlist, level)

    def watched(inputs):
        builtins.__import__ = refusing
        try:
            return task(inputs)
        finally:
            builtins.__import__ = real_import

    return watched

for name in ("list_archive", "unpack", "check_sheets", "read_file", "decide"):
    setattr(tasks, name, watch(getattr(tasks, name)))

import pytest
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_no_task_imports_what_its_family_has_not_loaded():
    arguments = [
        "-q",
        "tests/supervisor/month",
        "-k",
        "not test_confinement and not test_properties",
    ]
    ended = subprocess.run(
        [sys.executable, "-c", WATCHING, *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert ended.returncode == 0, ended.stdout[-3000:]
