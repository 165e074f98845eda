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


def exceeds(record: TreeRecord, limit_bytes: int) -> bool:
    """Whether the tree holds more memory than the limit, counting shared pages once."""
    resident = {}
    for process in members(record):
        with suppress(psutil.Error):
            resident[process] = process.memory_info()
    # Resident sizes overstate, but cost far less to read than the true shares.
    if sum(memory.rss for memory in resident.values()) <= limit_bytes:
        return False
    total = 0
    for process, memory in resident.items():
        try:
            share = process.memory_full_info()
            total += getattr(share, "pss", share.uss) + getattr(share, "swap", 0)
        except psutil.AccessDenied:  # a sandboxed process hides its mappings
            total += memory.rss - getattr(memory, "shared", 0)
        except psutil.Error:
            continue
    return total > limit_bytes


def runs_with(record: TreeRecord, flag: str) -> bool:
    """Whether any process of the tree has the flag, which a wrapper script may have added."""
    for process in members(record):
        # Chromium rewrites its arguments as one string.
        with suppress(psutil.Error):
            if flag in " ".join(process.cmdline()).split():
                return True
    return False
