"""What the system says about a browser's processes. These functions block."""

from contextlib import suppress

import psutil

from ..witness import TreeRecord


def members(record: TreeRecord) -> list[psutil.Process]:
    """The processes under the warden, which also adopts the tree's orphans."""
    try:
        return psutil.Process(record.warden.pid).children(recursive=True)
    except psutil.Error:
        return []


def unreaped_forks(among: list[psutil.Process]) -> set[psutil.Process]:
    """Zombies of their parent's own program. What a wrapper script leaves is not among them."""
    found = set()
    for process in among:
        with suppress(psutil.Error):
            parent = process.parent() if process.status() == psutil.STATUS_ZOMBIE else None
            if parent and parent.name().startswith(process.name()):  # a zombie's name is cut short
                found.add(process)
    return found


class MemoryWatch:
    """Looks at one tree's memory, many times a second."""

    def __init__(self, record: TreeRecord) -> None:
        self._record = record
        self._pids: list[int] = []
        self._members: list[psutil.Process] = []

    def exceeds(self, limit_bytes: int) -> bool:
        """Whether the tree holds more memory than the limit, counting shared pages once."""
        # Finding the members means reading about every process on the host.
        if (pids := psutil.pids()) != self._pids or not self._members:
            self._pids, self._members = pids, members(self._record)
        resident = total = 0
        for process in self._members:
            with suppress(psutil.Error):
                resident += process.memory_info().rss
        # Resident sizes overstate, but cost far less to read than the true shares.
        if resident <= limit_bytes:
            return False
        for process in self._members:
            with suppress(psutil.Error):
                total += memory_of(process)
        return total > limit_bytes


def memory_of(process: psutil.Process) -> int:
    """Its own pages, and its share of those that it has in common with others."""
    try:
        share = process.memory_full_info()
        return int(getattr(share, "pss", share.uss) + getattr(share, "swap", 0))
    except psutil.AccessDenied:  # a sandboxed process hides its mappings
        memory = process.memory_info()
        return int(memory.rss - getattr(memory, "shared", 0))


def runs_with(record: TreeRecord, flag: str) -> bool:
    """Whether any process of the tree has the flag, which a wrapper script may have added."""
    for process in members(record):
        # Chromium rewrites its arguments as one string.
        with suppress(psutil.Error):
            if flag in " ".join(process.cmdline()).split():
                return True
    return False
