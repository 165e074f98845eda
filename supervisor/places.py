"""Where a tree runs: the boot, the PID namespace and the cgroups that it cannot outlive.

A warden notes these at its start, so that a later run can tell whether one of them has ended.
Whatever cannot be found out is left out, and then proves nothing.
"""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from . import system

# The kernel gives this fixed inode to the namespace that contains all others.
ROOT_NAMESPACE = 0xEFFFFFFC

# Programs that start one child and exit when it does.
_INITS = {"docker-init", "tini", "tini-static", "dumb-init", "catatonit", "podman-init"}
_SHELLS = {"sh", "ash", "dash", "bash"}
_SHELL_CONTROL = {"while", "until", "for", "if", "case", "trap", "eval", "source", ".", "{"}
_SHELL_ENDINGS = {"exit", "true", ":"}
# The hierarchies in which service managers and container runtimes keep track of processes.
_HIERARCHIES = ("", "name=systemd", "pids")
_LONGEST_PATH = 400  # A record has to fit in its witness.


@dataclass(frozen=True)
class Namespace:
    """A PID namespace. Inodes are given out again, so the start time of its init goes with it."""

    inode: int
    init_started: str | None
    ends_with_server: bool = False

    @classmethod
    def here(cls, server: int | None = None) -> Self | None:
        try:
            if os.readlink("/proc/self") != str(os.getpid()):
                return None  # This /proc describes another namespace.
            inode = os.stat("/proc/self/ns/pid").st_ino
        except OSError:
            return None
        tied = server is not None and inode != ROOT_NAMESPACE and _takes_init_along(server)
        return cls(inode, None if _clock_is_shifted() else system.start_time(1), tied)


@dataclass(frozen=True)
class Cgroup:
    """A cgroup's folder, and the mount that it was seen through."""

    mount: str
    device: int
    mount_inode: int
    path: str
    inode: int


@dataclass(frozen=True)
class Place:
    boot_id: str | None = None
    namespace: Namespace | None = None
    cgroups: tuple[Cgroup, ...] = ()

    @classmethod
    def here(cls, server: int) -> Self:
        return cls(system.boot_id(), Namespace.here(server), tuple(_own_cgroups()))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        namespace = Namespace(**data["namespace"]) if data["namespace"] else None
        return cls(data["boot_id"], namespace, tuple(Cgroup(**group) for group in data["cgroups"]))


def ends_with_child(argv: list[str]) -> bool:
    """Whether a process with these arguments is sure to exit once the server under it has."""
    match [os.path.basename(argv[0]), *argv[1:]] if argv else []:
        case ["uv", "run", *_]:
            return True
        case [name, "-c" | "-ec", script, *_] if name in _SHELLS:
            return _ends_with_server(script)
        case [name, *_]:
            return name in _INITS
    return False


def _ends_with_server(script: str) -> bool:
    """Only a plain sequence of commands qualifies, with nothing to do after the server."""
    words = shlex.shlex(script.replace("\n", " ; "), posix=True, punctuation_chars=True)
    words.whitespace_split, words.commenters = True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in words:
            if word in (";", "&&"):
                commands.append([])
            elif word not in (">&", "<&") and (word in _SHELL_CONTROL or set(word) & set("&|(;`")):
                return False
            else:
                commands[-1].append(word)
    except ValueError:
        return False
    commands = [command for command in commands if command and command[0] not in _SHELL_ENDINGS]
    serving = [index for index, command in enumerate(commands) if "serve" in command]
    return len(commands) == 1 or serving == [len(commands) - 1]


def _takes_init_along(pid: int) -> bool:
    """Whether the server is the init, or every process up to the init only waits for it."""
    parent_of = system.parents() if pid != 1 else {}
    try:
        while pid != 1:
            parent = parent_of[pid]
            # An orphan that an init has adopted is younger than the child that it waits for.
            siblings = [other for other in parent_of if parent_of[other] == parent]
            if pid != min(siblings, key=system.start_order) or not _is_wrapper(parent):
                return False
            pid = parent
    except (KeyError, OSError):
        return False
    return True


def _is_wrapper(pid: int) -> bool:
    if ends_with_child(_read(f"/proc/{pid}/cmdline").split("\0")):
        return True
    # The one-file binary runs under a loader, which is the same file.
    return hasattr(sys, "frozen") and os.path.samefile(f"/proc/{pid}/exe", "/proc/self/exe")


def _clock_is_shifted() -> bool:
    """In a time namespace, start times cannot be compared with those read elsewhere."""
    with suppress(FileNotFoundError):
        return any(digit in _read("/proc/self/timens_offsets") for digit in "123456789")
    return False


def _own_cgroups() -> Iterator[Cgroup]:
    with suppress(OSError):
        memberships = [line.split(":", 2) for line in _read("/proc/self/cgroup").splitlines()]
        paths = {hierarchy: path for _, hierarchy, path in memberships if hierarchy in _HIERARCHIES}
        for line in _read("/proc/self/mountinfo").splitlines():
            if " - cgroup" not in line:
                continue
            _, _, _, root, mount, *_, kind, _, options = line.split(" ")
            for hierarchy in paths.keys() & ([""] if kind == "cgroup2" else options.split(",")):
                below = os.path.relpath(paths[hierarchy], root)
                path = os.path.join(mount, below)
                # The end of a cgroup shows only from above it.
                if below.startswith(".") or len(ascii(path)) > _LONGEST_PATH:
                    continue
                with suppress(OSError):
                    if str(os.getpid()) in _read(f"{path}/cgroup.procs").split():
                        top = os.stat(mount)
                        yield Cgroup(mount, top.st_dev, top.st_ino, below, os.stat(path).st_ino)
                        del paths[hierarchy]


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
