"""What can be known of a tree that left no witness. These functions block.

That its processes cannot be found proves nothing, since one may have detached itself. A proof
is the end of something that no process of the tree can outlive.

The caller must hold the data folder: that is how the server that made a record is known to be
either the caller itself or dead.
"""

import os
from contextlib import suppress
from pathlib import Path

from . import system
from .places import ROOT_NAMESPACE, Cgroup, Namespace, Place
from .witness import Identity, TreeRecord, WitnessFolder

PROOF_BOOT_ID = "boot_id"
PROOF_PID_NAMESPACE = "pid_namespace"
PROOF_CGROUP = "cgroup"


def prove_gone(record: TreeRecord, witnesses: WitnessFolder) -> str | None:
    """The name of a proof that nothing of the tree is left, if there is one."""
    place = record.place
    if witnesses.warden_lives(record):
        return None
    if _rebooted(place):
        return PROOF_BOOT_ID
    if place.namespace and _namespace_ended(place.namespace):
        proof = PROOF_PID_NAMESPACE
    elif any(map(_cgroup_ended, place.cgroups)):
        proof = PROOF_CGROUP
    else:
        return None
    # A process can be moved out of a cgroup, and a namespace takes a moment to empty.
    return None if survivors(record, witnesses) else proof


def survivors(record: TreeRecord, witnesses: WitnessFolder) -> list[int]:
    """The processes of the tree that are seen to live, by their pids in our own namespace.

    A warden that shows by its lock alone is given by its recorded pid.
    """
    theirs = record.place.namespace
    if _rebooted(record.place):
        warden, others = None, set[int]()
    elif theirs is None or _is_ours(theirs):
        warden, others = _seen_here(record)
    else:
        warden, others = _seen_from_above(record, theirs)
    if warden is None and witnesses.warden_lives(record):
        warden = record.warden.pid
    return sorted(others if warden is None else {warden, *others})


def _rebooted(place: Place) -> bool:
    now = system.boot_id()
    return None not in (now, place.boot_id) and now != place.boot_id


def _is_ours(theirs: Namespace) -> bool:
    ours = Namespace.here()
    if ours is None or ours.inode != theirs.inode:
        return False
    inits = (ours.init_started, theirs.init_started)
    return None in inits or ours.init_started == theirs.init_started


def _namespace_ended(theirs: Namespace) -> bool:
    """When an init exits, the kernel kills all else in its namespace and admits nothing new."""
    ours = Namespace.here()
    if ours is None or theirs.inode == ROOT_NAMESPACE or _is_ours(theirs):
        return False
    if theirs.inode in _own_namespace_inodes():
        return True  # Namespaces of all kinds draw on one pool of inodes, which has this one back.
    # From the root namespace every init shows, unless /proc hides other users' processes.
    if ours.inode == ROOT_NAMESPACE and ours.init_started and theirs.init_started:
        with suppress(OSError):
            return not _find_nested(Identity(1, theirs.init_started))
    return theirs.ends_with_server


def _own_namespace_inodes() -> set[int]:
    inodes = set()
    for link in Path("/proc/self/ns").iterdir():
        with suppress(OSError):
            inodes.add(link.stat().st_ino)
    return inodes


def _cgroup_ended(cgroup: Cgroup) -> bool:
    """The kernel removes only an empty cgroup, and one made in its place has another inode."""
    folder = Path(cgroup.mount, cgroup.path)
    try:
        top = os.stat(cgroup.mount)
        if (top.st_dev, top.st_ino) != (cgroup.device, cgroup.mount_inode):
            return False  # We see another part of the hierarchy, as a new container does.
        if folder.exists() and folder.stat().st_ino == cgroup.inode:
            return "populated 0" in (folder / "cgroup.events").read_text()
        # In version 1 it may merely have been renamed.
        return not _holds_folder(cgroup.mount, cgroup.inode)
    except OSError:
        return False


def _holds_folder(parent: str, inode: int) -> bool:
    with suppress(FileNotFoundError), os.scandir(parent) as entries:
        folders = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        return any(entry.inode() == inode or _holds_folder(entry.path, inode) for entry in folders)
    return False


def _seen_here(record: TreeRecord) -> tuple[int | None, set[int]]:
    warden, child = record.warden, record.child
    others = {child.pid} if child.is_alive() else set()
    # A pid is given out again only once the session of that number is empty.
    if system.start_time(warden.pid) in (warden.started, None):
        others.update(filter(system.is_running, system.followers(warden.pid)))
    return warden.pid if warden.is_alive() else None, others


def _seen_from_above(record: TreeRecord, theirs: Namespace) -> tuple[int | None, set[int]]:
    """Finds nothing unless their namespace lives and lies within ours."""
    others: set[int] = set()
    warden = None
    with suppress(OSError):
        if theirs.init_started and not _find_nested(Identity(1, theirs.init_started)):
            return None, others
        warden = next(iter(_find_nested(record.warden)), None)
        others.update(_find_nested(record.child))
        for pid in filter(system.is_running, system.parents()):
            with suppress(OSError):
                inside = os.stat(f"/proc/{pid}/ns/pid").st_ino == theirs.inode
                if inside and _nested_id(pid, "NSsid") == record.warden.pid:
                    others.add(pid)
    return warden, others


def _find_nested(process: Identity) -> list[int]:
    """Our pids for a living process that was recorded in a namespace below ours."""
    return [
        pid
        for pid in system.parents()
        if system.start_time(pid) == process.started
        and _nested_id(pid, "NSpid") == process.pid
        and system.is_running(pid)
    ]


def _nested_id(pid: int, field: str) -> int | None:
    """A process's id or session in its own namespace; None if that is ours, or if it is gone."""
    try:
        status = Path(f"/proc/{pid}/status").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return None
    for name, *ids in filter(None, map(bytes.split, status.splitlines())):
        if name == f"{field}:".encode():
            return int(ids[-1]) if len(ids) > 1 else None
    raise OSError(f"this kernel does not show {field}")
