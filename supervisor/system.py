"""The questions about processes that Linux and macOS answer differently.

Linux is asked directly, because importing psutil would slow every warden's start.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress

if sys.platform == "linux":
    _PR_SET_PDEATHSIG = 1
    _PR_SET_DUMPABLE = 4
    _PR_SET_CHILD_SUBREAPER = 36
    _CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
    _libc_unshare = ctypes.CDLL(None).unshare
    _libc_prctl = ctypes.CDLL(None).prctl
    _libc_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

    with open("/proc/sys/kernel/random/boot_id") as _file:
        _BOOT_ID = _file.read().strip()

    def _prctl(option: int, value: int) -> bool:
        return bool(_libc_prctl(option, value, 0, 0, 0) == 0)

    def _stat(pid: int) -> list[bytes]:
        """The fields that follow the command's name, which may itself hold any character."""
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return []

    def boot_id() -> str | None:
        """A token that changes with each boot, and only then."""
        return _BOOT_ID

    def start_order(pid: int) -> tuple[int, int]:
        """A key that sorts older processes first."""
        return int(fields[19]) if (fields := _stat(pid)) else sys.maxsize, pid

    def start_time(pid: int) -> str | None:
        """When a process started, as a token to compare; None if there is no such process."""
        # Ticks since boot do not move with the wall clock, but they recur after a reboot.
        return f"{_BOOT_ID}+{int(fields[19])}" if (fields := _stat(pid)) else None

    def is_running(pid: int) -> bool:
        fields = _stat(pid)
        # A process whose first thread has ended looks like a zombie while its others run on.
        return bool(fields) and (fields[0] not in b"ZX" or int(fields[17]) > 1)

    def parents() -> dict[int, int]:
        """The parent of every process."""
        pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
        return {pid: int(fields[1]) for pid in pids if (fields := _stat(pid))}

    def adopt_orphans() -> bool:
        """Become the parent of every descendant that loses its own, if the system can."""
        return _prctl(_PR_SET_CHILD_SUBREAPER, 1)

    def die_with_parent() -> bool:
        """Only for the child of a single-threaded process: it is the thread that is watched."""
        return _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def forbid_dumps() -> bool:
        """Keep our memory from a crash collector, which pays no heed to RLIMIT_CORE."""
        return _prctl(_PR_SET_DUMPABLE, 0)

    def leave_network() -> bool:
        """Move a single-threaded process into a network namespace with no working interface."""
        return _unshare(_CLONE_NEWNET)

    def leave_mounts() -> bool:
        """Give a single-threaded process a mount namespace of its own."""
        return _unshare(_CLONE_NEWNS)

    def _unshare(namespace: int) -> bool:
        if _libc_unshare(namespace) == 0:
            return True
        # Without privilege it takes a user namespace. We keep our own ids in it, because
        # Chromium's sandbox starts neither for root nor for a user who is not mapped.
        user, group = os.geteuid(), os.getegid()
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        if _libc_unshare(_CLONE_NEWUSER | namespace) != 0:
            return False
        try:
            for name, line in maps.items():
                with open(f"/proc/self/{name}", "w") as file:
                    file.write(line)
        except OSError:
            return False
        return True

else:
    import psutil

    def boot_id() -> str | None:
        # The time of boot will not do, because it moves when the clock is set.
        value = ctypes.create_string_buffer(64)
        size = ctypes.c_size_t(len(value))
        failed = ctypes.CDLL(None).sysctlbyname(
            b"kern.bootsessionuuid", value, ctypes.byref(size), None, ctypes.c_size_t(0)
        )
        return None if failed else value.value.decode()

    def start_order(pid: int) -> tuple[int, int]:
        return int(float(start_time(pid) or sys.maxsize)), pid

    def start_time(pid: int) -> str | None:
        try:
            return f"{psutil.Process(pid).create_time():.6f}"
        except psutil.Error:
            return None

    def is_running(pid: int) -> bool:
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def parents() -> dict[int, int]:
        return {process.pid: process.info["ppid"] for process in psutil.process_iter(["ppid"])}

    def adopt_orphans() -> bool:
        return False

    def die_with_parent() -> bool:
        return False

    def forbid_dumps() -> bool:
        return False

    def leave_network() -> bool:
        return False

    def leave_mounts() -> bool:
        return False


def followers(leader: int) -> set[int]:
    """Every process that can still be traced to a session's leader, alive or not, but itself."""
    parent_of = parents()
    found = {pid for pid in parent_of if _session(pid) == leader}
    while more := {pid for pid, parent in parent_of.items() if parent in found} - found:
        found |= more
    return found - {leader}


def kill(pid: int) -> None:
    """SIGKILL a process, or a group by its negated id. That it is gone must be shown apart."""
    try:
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def bytes_under(folder: str) -> int:
    """What a folder's files take just now. An empty one costs memory too, so it counts a page."""
    total, folders = 0, [folder]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return total


def _session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None
