"""Confines the child that converts a file. Unlike other tasks, it needs threads and some files.

seccomp takes away the network and other processes. Landlock and a mount namespace each leave only
what LibreOffice itself is made of, to read, and the scratch folder. One of those two must hold.
"""

import ctypes
import os
import resource
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import confine, system
from ..tasks.child import limit_memory
from ..tasks.messages import MEMORY_FOLDER, MIB, Task
from . import calls, mounts
from .messages import LANDLOCK, MOUNT_NAMESPACE, NO_FILES, NO_NETWORK, SECCOMP

# Libraries, and the data that LibreOffice and its libraries read. Fonts are added to these.
_SYSTEM_PATHS = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/etc/libreoffice", "/usr/share/libreoffice", "/var/lib/libreoffice"),
    *("/etc/fonts", "/etc/alternatives", "/usr/share/fontconfig", "/var/cache/fontconfig"),
    *("/usr/share/liblangtag", "/usr/share/libexttextcat", "/usr/share/icu", "/usr/share/zoneinfo"),
    *("/usr/share/hyphen", "/usr/share/hunspell", "/usr/share/myspell", "/usr/share/libthai"),
    *("/etc/crypto-policies", "/usr/share/crypto-policies", "/dev/urandom"),
)
# Landlock's rights.
_WRITE_FILE, _READ_FILE, _READ_FOLDER = 1 << 1, 1 << 2, 1 << 3
_REMOVE, _MAKE_FOLDER, _MAKE_FILE = 1 << 4 | 1 << 5, 1 << 7, 1 << 8
_MOVE, _TRUNCATE = 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_FOLDER
_CHANGE = _WRITE_FILE | _REMOVE | _MAKE_FOLDER | _MAKE_FILE | _MOVE | _TRUNCATE

_IN_MEMORY = (0x01021994, 0x858458F6)  # The file systems tmpfs and ramfs.
_CAPABILITY_VERSION = 0x20080522
_MOST_OPEN_FILES = 1024


def readable_paths(program: Path, font_folders: Sequence[str]) -> list[str]:
    """What a child may read. No path is under another."""
    wanted = {*_SYSTEM_PATHS, str(program.parent), *font_folders, *_linked_fonts(font_folders)}
    found = [Path(path) for path in sorted(wanted) if os.path.exists(path)]
    return [str(path) for path in found if not set(path.parents).intersection(found)]


def _linked_fonts(font_folders: Sequence[str]) -> Iterator[str]:
    """Packages such as TeX's keep hundreds of fonts elsewhere, so their folders are taken whole."""
    for folder in font_folders:
        for link in filter(Path.is_symlink, Path(folder).glob("*")):
            target = Path(os.path.realpath(link))
            yield str(
                target.parent if target.parent.parent.is_relative_to("/usr/share") else target
            )


def restrict(task: Task, readable: Sequence[str]) -> tuple[str | None, dict[str, str | None]]:
    """Confine this process to its working folder. The result is a `child.Restrict`'s."""
    parent, scratch_bytes = os.getppid(), task.scratch_mb * MIB
    with open("/proc/self/statm") as sizes:
        loaded = int(sizes.read().split()[0]) * resource.getpagesize()
    namespace = mounts.enter(readable, scratch_bytes)
    system.forbid_dumps()  # Not before, since it bars the files that set up a user namespace.
    confine.call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    unlimited = limit_memory(loaded + task.memory_mb * MIB)
    _lower(resource.RLIMIT_FSIZE, scratch_bytes)
    _lower(resource.RLIMIT_NOFILE, _MOST_OPEN_FILES)

    granted = {path: _READ if os.path.isdir(path) else _READ_FILE for path in readable}
    granted["."] = _READ | _CHANGE
    landlock = confine.apply_layer("Landlock", lambda: confine.restrict_files(granted), _list_root)
    seccomp = confine.apply_layer(
        "seccomp",
        lambda: confine.install_filter(calls.filter_program(os.uname().machine, os.getpid())),
        lambda: os.kill(parent, 0),
    )
    network = None if confine.has_no_sockets() else f"LibreOffice could use the network: {seccomp}"
    files = landlock and namespace and f"LibreOffice could read any file: {landlock}; {namespace}"
    disk = None if _is_in_memory(".") else f"{MEMORY_FOLDER} is not in memory"
    layers = {
        NO_NETWORK: network,
        NO_FILES: files,
        SECCOMP: seccomp,
        LANDLOCK: landlock,
        MOUNT_NAMESPACE: namespace,
    }
    return network or seccomp or files or disk or unlimited, layers


def _lower(limit: int, value: int) -> None:
    if (hard := resource.getrlimit(limit)[1]) != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def _list_root() -> None:
    os.listdir("/")


def _is_in_memory(folder: str) -> bool:
    facts = (ctypes.c_ulong * 32)()  # The first field of a `statfs` is the kind of file system.
    confine.call("statfs", os.fsencode(folder), ctypes.addressof(facts))
    return facts[0] in _IN_MEMORY
