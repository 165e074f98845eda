"""Gives a process a file system of its own, in which the host's other files do not exist."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from .. import confine, system

_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC = 1, 2, 4, 8
_REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1 << 5, 1 << 12, 1 << 14, 1 << 18
_MOST_FILES = 20_000


def enter(readable: Sequence[str], size: int) -> str | None:
    """Keep only `readable`, and an empty working folder of `size` bytes. Else gives the reason."""
    if not system.leave_mounts():
        return "this system refuses a mount namespace"
    root = Path("root")
    try:
        _mount("none", Path("/"), _RECURSIVE | _PRIVATE)
        root.mkdir()
        options = f"size={size},nr_inodes={_MOST_FILES},mode=700"
        _mount("tmpfs", root, _NO_SUID | _NO_DEVICES | _NO_EXEC, options)
        for path in readable:
            _bind(path, root / path.lstrip("/"))
        for mounted in _mounts_under(root):
            _make_read_only(mounted)
        (root / "work").mkdir()
        # LibreOffice knows its working folder by this name.
        (root / "proc/self").mkdir(parents=True)
        (root / "proc/self/cwd").symlink_to("/work")
        os.chroot(root)
    except OSError as error:
        return f"this system refuses mounts in a namespace ({error.strerror})"
    os.chdir("/work")
    return None


def _bind(source: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if os.path.isdir(source):
        target.mkdir()
    else:
        target.touch()
    _mount(source, target, _BIND | _RECURSIVE)


def _mounts_under(root: Path) -> list[Path]:
    """A folder that is bound brings along the mounts inside it, each with its own flags."""
    with open("/proc/self/mounts", "rb") as table:
        escaped = [line.split()[1] for line in table]
    points = (re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), it) for it in escaped)
    prefix = bytes(root.absolute()) + b"/"
    return [Path(os.fsdecode(point)) for point in points if point.startswith(prefix)]


def _make_read_only(target: Path) -> None:
    # In a user namespace, a mount must keep the restrictions that it came with.
    kept = os.statvfs(target).f_flag & (_NO_SUID | _NO_DEVICES | _NO_EXEC)
    _mount("none", target, _REMOUNT | _BIND | _READ_ONLY | kept)


def _mount(source: str, target: Path, flags: int, options: str = "") -> None:
    confine.call("mount", os.fsencode(source), bytes(target), b"tmpfs", flags, options.encode())
