"""What the one-file binary must do about its loader.

The process that a user starts is PyInstaller's loader. It unpacks the program into a temporary
folder, runs it as a child, passes signals on, and removes the folder. After SIGKILL it can do
neither of the last two.
"""

import fcntl
import os
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from . import system

# Other programs unpack into folders of the same name.
_MARK = "claimed-by-tympan"
_POLL_SECONDS = 0.1


def die_with_loader() -> None:
    """Make `kill -9` of the loader a `kill -9` of this process, which the wardens then notice."""
    loader = os.getppid()
    if not system.die_with_parent():
        threading.Thread(target=_die_when_orphaned, args=[loader], daemon=True).start()
    if not _parent_is_loader():  # It was killed while Python started.
        system.kill(os.getpid())


def claim_folder() -> None:
    """Lock our folder for as long as we live, and remove those of runs that were killed."""
    ours = Path(os.environ["_PYI_APPLICATION_HOME_DIR"])
    # The lock also keeps systemd-tmpfiles from ageing a long-lived server's files away.
    with suppress(OSError):
        fcntl.flock(os.open(ours, os.O_RDONLY), fcntl.LOCK_EX)
        (ours / _MARK).touch()
    for folder in ours.parent.glob("_MEI*"):
        with suppress(OSError):
            _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    held = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(held).st_uid == os.geteuid() and _MARK in os.listdir(held):
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(held)


def _parent_is_loader() -> bool:
    try:
        return psutil.Process(os.getppid()).exe() == psutil.Process().exe()
    except psutil.Error:
        return False


def _die_when_orphaned(loader: int) -> None:
    while os.getppid() == loader:
        time.sleep(_POLL_SECONDS)
    system.kill(os.getpid())
