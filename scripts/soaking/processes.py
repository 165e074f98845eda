"""What the kernel says of the server's processes. The server is not asked.

The soak is a subreaper, so whatever the server starts stays among the soak's descendants, however
its parents die.
"""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.supervisor.support import living

LINGER_SECONDS = 5
LOOK_EVERY = 0.2
FORKED = "--tympan-child=forkserver tympan.supervisor.parser"


@dataclass(frozen=True)
class Seen:
    process: psutil.Process
    parent: int
    command: str
    is_zombie: bool


def census(root=None):
    """The descendants of `root`, or else of this process, by their ids."""
    found = {}
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(root).children(recursive=True):
            with suppress(psutil.Error, OSError), process.oneshot():
                is_zombie = process.status() == psutil.STATUS_ZOMBIE
                command = "" if is_zombie else " ".join(process.cmdline())
                found[process.pid] = Seen(process, process.ppid(), command, is_zombie)
    return found


def browsers(seen):
    """One process of each browser. A browser is known by its profile."""
    profiles = {}
    for one in seen.values():
        if profile := re.search(r"--user-data-dir=(\S+)", one.command):
            profiles.setdefault(profile[1], one.process)
    return list(profiles.values())


def browser_parts(seen):
    return [
        one.process for one in seen.values() if re.search("--(type|user-data-dir)=", one.command)
    ]


def parsers(seen):
    """A parser is a fork of a warden, which is a fork of the parsers' fork server."""
    forks = {pid: one for pid, one in seen.items() if FORKED in one.command}
    wardens = {pid for pid, one in forks.items() if one.parent in forks}
    return [one.process for one in forks.values() if one.parent in wardens]


class Watch:
    def __init__(self, stage):
        self._stage = stage
        self._suspects = {}
        self.most = {"browsers": 0, "parsers": 0}
        self.longest_stray = 0.0

    def run(self):
        while True:
            self.look()
            self._stage.pause(LOOK_EVERY)

    def look(self):
        seen = census()
        self._count("browsers", browsers(seen), self._stage.limits.export_slots)
        self._count("parsers", parsers(seen), 1)
        now, suspects = time.monotonic(), {}
        for pid, one in seen.items():
            is_stray = one.parent == os.getpid() and pid != self._server_pid()
            if is_stray and one.is_zombie:
                with suppress(ChildProcessError):  # Reaping these is init's work, and so ours.
                    os.waitpid(pid, os.WNOHANG)
            elif is_stray or one.is_zombie:
                suspect = ("an orphan" if is_stray else "a zombie", one.process)
                since = suspects[suspect] = self._suspects.get(suspect, now)
                if is_stray:
                    self.longest_stray = max(self.longest_stray, now - since)
                # A browser that has lost a process is replaced only between two jobs.
                grace = 0 if is_stray else self._stage.limits.export_timeout
                if now - since > LINGER_SECONDS + grace:
                    self._stage.fault("processes", f"{pid}, under {one.parent}, is {suspect[0]}")
        self._suspects = suspects

    def clear(self):
        """Once the server has stopped: whatever stays is a fault, and is then killed."""
        give_up = time.monotonic() + LINGER_SECONDS
        while census() and time.monotonic() < give_up:
            self.look()
            time.sleep(LOOK_EVERY)
        left = census()
        for pid, one in left.items():
            self._stage.fault("processes", f"{pid} outlived the server: {one.command[-80:]}")
            with suppress(psutil.NoSuchProcess):
                one.process.kill()
        psutil.wait_procs([one.process for one in left.values()], LINGER_SECONDS)

    def _server_pid(self):
        process = self._stage.server.process
        return process and process.pid

    def _count(self, name, processes, limit):
        # A census takes time. Those that still live after it have all lived at one moment.
        together = len(living(processes))
        self.most[name] = max(self.most[name], together)
        if together > limit:
            self._stage.fault("limits", f"{together} {name} at once, with {limit} allowed")
