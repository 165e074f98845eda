"""Makes a child that runs out of memory say so.

Left to itself, LibreOffice may abort, call the file damaged, or go on without a picture.
"""

import ctypes
import errno
import os
import resource
import signal

from ..tasks import wire
from ..tasks.child import can_map
from ..tasks.messages import KIB, MIB

_SET_NEW_HANDLER = "_ZSt15set_new_handlerPFvvE"  # What C++ calls if it cannot allocate.
_LEAST_FREE = 16 * MIB
_allowed_bytes = 0


def watch(allowed_bytes: int) -> None:
    global _allowed_bytes
    _allowed_bytes = allowed_bytes
    process = ctypes.CDLL(None)
    process[_SET_NEW_HANDLER](_ON_NO_MEMORY)
    for number in (signal.SIGABRT, signal.SIGSEGV):
        process.signal(number, _ON_CRASH)


def has_run_short() -> bool:
    """Whether the limit is the likely cause of a failure."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * KIB
    return peak > _allowed_bytes or not can_map(_LEAST_FREE)


def _exit_for_memory() -> None:
    os._exit(wire.EXIT_OUT_OF_MEMORY)


def _exit_for_crash(_: int) -> None:
    status = wire.EXIT_OUT_OF_MEMORY  # It stays so if there is no memory even to find out.
    try:
        if ctypes.get_errno() != errno.ENOMEM and not has_run_short():
            status = wire.EXIT_CRASHED
    finally:
        os._exit(status)


_ON_NO_MEMORY = ctypes.CFUNCTYPE(None)(_exit_for_memory)
_ON_CRASH = ctypes.CFUNCTYPE(None, ctypes.c_int, use_errno=True)(_exit_for_crash)
