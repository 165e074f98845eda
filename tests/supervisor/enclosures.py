"""PID namespaces and cgroups that a test makes for itself."""

import functools
import os
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.servers import until
from tests.supervisor.support import descendants, living
from tympan.supervisor.places import ROOT_NAMESPACE, Namespace

UNSHARE = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
# Inits for a namespace: one that ends with its child, and one that lives on.
WAITING_SHELL = ["sh", "-c", '"$@"; exit', "sh"]
LASTING_SHELL = ["sh", "-c", '"$@"; sleep 100', "sh"]


@functools.cache
def _can_unshare():
    return shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"]).returncode


def need_namespaces():
    if not _can_unshare() or Namespace.here().inode != ROOT_NAMESPACE:
        pytest.skip("needs to make PID namespaces from the root one")


def kill_together(processes):
    """Stop them all first, so that no warden gets to write a witness."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
    until(lambda: not living(processes))


def kill_namespace(unshare):
    """As `docker kill` does. The kernel kills the rest in no order, so they are stopped first."""
    init, *others = descendants(unshare.pid)
    for process in others:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    init.kill()
    unshare.wait(30)


@contextmanager
def cgroup(version):
    """A new cgroup below our own."""
    hierarchy = "" if version == 2 else "name=systemd"
    try:
        lines = Path("/proc/self/cgroup").read_text().splitlines()
        own = dict(line.split(":", 2)[1:] for line in lines)[hierarchy]
        mount = next(
            each.mountpoint
            for each in psutil.disk_partitions(all=True)
            if (each.fstype == "cgroup2" if version == 2 else hierarchy in each.opts)
        )
        folder = Path(mount + own, f"tympan-test-{uuid.uuid4().hex}")
        folder.mkdir()
    except (OSError, KeyError, StopIteration):
        pytest.skip(f"needs to make cgroups of version {version}")
    try:
        yield folder
    finally:
        if folder.exists():
            kill_cgroup(folder)
            remove_cgroup(folder)


def inside(folder):
    """A prefix that runs a command in a cgroup."""
    return ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', str(folder)]


def kill_cgroup(folder):
    while pids := (folder / "cgroup.procs").read_text().split():
        kill_together([process for process in psutil.process_iter() if str(process.pid) in pids])


def remove_cgroup(folder):
    def removed():
        with suppress(OSError):
            os.rmdir(folder)
        return not folder.exists()

    until(removed)
